"""Node counts and depth: worked examples, and small grammars whose every tree can be listed."""

import itertools
import math

import numpy as np
import pytest
from grammars import random_rules
from helpers import MATERIAL, quiet

import wordcost
from wordcost.annotation.trees import Tree
from wordcost.syntax.analyses import best_tree
from wordcost.syntax.grammar import Terminal
from wordcost.syntax.nodes import COUNTS, node_counts, spans_of
from wordcost.syntax.parser import PrefixParser

CHASED = "(S (NP (DT the) (NN dog)) (VP (VBD chased) (NP (DT a) (NN cat))))"


def from_trees(tmp_path, trees, text):
    (path := tmp_path / "trees.mrg").write_text(trees, "utf-8")
    table = wordcost.score(wordcost.split_words(text), {"n": {"kind": "nodes", "trees": path}}, lexical=False)
    return table.filter(like="n_").drop(columns="sentence_position", errors="ignore").rename(columns=lambda c: c[2:])


@pytest.mark.parametrize(
    ("trees", "text"),
    [
        (CHASED, "the dog chased a cat"),
        (
            "(ROOT (S (`` ``) (NP-SBJ (DT The) (NN dog)) (, ,) (VP (VBD chased) (NP (-NONE- *T*)) (NP (DT a) (NN cat)))"
            " (. .) ('' '')))",
            "“The dog, chased a cat.”",
        ),
    ],
)
def test_counts_leave_out_tags_traces_and_punctuation(tmp_path, trees, text):
    counts = from_trees(tmp_path, trees, text)[list(COUNTS)]
    assert counts.T.values.tolist() == [[2, 0, 1, 1, 0], [0, 1, 0, 0, 3], [1, 1, 1, 1, 0]]


def test_a_centre_embedding_deepens_the_stack_and_its_end_is_a_fall(tmp_path):
    tree = "(S (X (T the) (X (T rat) (X (X (T the) (T cat)) (T chased)))) (T died))"
    table = from_trees(tmp_path, tree, "the rat the cat chased died")
    assert table["depth"].tolist() == [1, 1, 2, 1, 1, 0]
    assert table["depth_fall"].tolist() == [0, 0, 0, 1, 0, 1]


@pytest.mark.parametrize("spans", [[(i, 6) for i in range(5)], [(0, i) for i in range(6, 1, -1)], [(0, 6)]])
def test_a_tree_that_branches_one_way_never_passes_depth_one(spans):
    assert node_counts(spans, [True] * 6)[:, 3].tolist() == [1, 1, 1, 1, 1, 0]


def test_a_text_that_the_trees_lack_is_named(tmp_path):
    with pytest.raises(wordcost.InputError, match="They part at 'bit"):
        from_trees(tmp_path, CHASED, "the dog bit a cat")


def every_tree(rules, symbol):
    for rule in rules:
        if rule.left == symbol and rule.right and isinstance(rule.right[0], Terminal):
            yield rule.probability, Tree(symbol, word=rule.right[0].text), rule.right[0].text
        elif rule.left == symbol:
            for parts in itertools.product(*(every_tree(rules, child) for child in rule.right)):
                chances, children, words = zip(*parts, strict=True) if parts else ((), (), ())
                yield rule.probability * math.prod(chances), Tree(symbol, children), "".join(words)


@pytest.mark.parametrize("seed", range(12))
def test_expectations_and_best_trees_are_those_of_all_trees_listed(seed):
    rules = random_rules(seed, finite=True)
    parser, trees = PrefixParser(rules), [tree for tree in every_tree(rules, "S") if tree[2]]
    counts = [node_counts(spans_of(tree), [True] * len(words))[:, :3] for _, tree, words in trees]
    sentence = max(words for *_, words in trees if len(words) == max(len(tree[2]) for tree in trees))
    tokens = [parser.network.lexicon[word] for word in sentence]
    for i, expected in enumerate(parser.expected_counts(tokens)):
        agreeing = [k for k, (*_, words) in enumerate(trees) if words.startswith(sentence[: i + 1])]
        mean = np.average([counts[k][i] for k in agreeing], axis=0, weights=[trees[k][0] for k in agreeing])
        assert expected == pytest.approx(mean)
    rivals = [(chance, spans_of(tree)) for chance, tree, words in trees if words == sentence]
    assert best_tree(parser.network, tokens) in [spans for p, spans in rivals if p == pytest.approx(max(rivals)[0])]


def test_left_recursion_gives_the_sum_of_its_series(tmp_path):
    (grammar := tmp_path / "g.pcfg").write_text("S -> S 'b' [0.25] | 'a' 'c' [0.75]", "utf-8")
    table = wordcost.score(wordcost.split_words("a c b"), {"n": {"kind": "nodes", "syntax": {"grammar": grammar}}})
    assert table["n_expected_top_down"].tolist() == pytest.approx([4 / 3, 0, 0])
    assert table["n_expected_left_corner"].tolist() == pytest.approx([1, 0.25, 0.25])
    assert table["n_top_down"].tolist() == [2, 0, 0]


@pytest.mark.parametrize("markov", [None, 0, 1])
def test_the_symbols_of_markovisation_are_no_nodes(tmp_path, markov):
    tree = "(S (NP (DT the) (JJ old) (NN dog)) (VP (VBD chased) (NP (NNS cats))) (. .))"
    given = from_trees(tmp_path, tree * 3, "the old dog chased cats.")
    keys = {"kind": "nodes", "syntax": {"treebank": tmp_path / "trees.mrg", "markov": markov, "parent": True}}
    parsed = wordcost.score(wordcost.split_words("the old dog chased cats."), {"n": keys})
    assert parsed[[f"n_{name}" for name in given]].values.tolist() == given.values.tolist()
    assert parsed["n_expected_top_down"].round().tolist() == given["top_down"].tolist()


def test_a_sentence_with_no_tree_has_no_counts_and_a_warning(tmp_path):
    (grammar := tmp_path / "g.pcfg").write_text("S -> 'a' 'c' [1]", "utf-8")
    with pytest.warns(wordcost.WordcostWarning, match="1 of 1 sentences have no tree"):
        table = wordcost.score(wordcost.split_words("a a"), {"n": {"kind": "nodes", "syntax": {"grammar": grammar}}})
    assert table[["n_top_down", "n_depth"]].isna().all(axis=None)
    assert table["n_expected_top_down"].isna().tolist() == [False, True]


@quiet
@pytest.mark.parametrize("terminals", ["words", "tags"])
def test_later_words_change_no_expectation(terminals):
    words = ["Le", "facteur", "n'a", "pas", "de", "lettre."]
    cuts = wordcost.split_words([" ".join(words[:n]) for n in range(1, 7)], language="fr")
    syntax = {"treebank": MATERIAL / "trees-fr.mrg", "markov": 0, "terminals": terminals}
    expected = wordcost.score(cuts, {"n": {"kind": "nodes", "syntax": syntax}}).filter(like="expected")
    assert expected.notna().all(axis=None)
    np.testing.assert_allclose(expected, expected.tail(6).iloc[cuts["position"] - 1])
