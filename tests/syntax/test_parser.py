"""The prefix parser against reference values, enumeration and a fixed-point calculation."""

import io
import itertools
import math
import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from grammars import WORDS, all_trees, by_intersection, random_rules
from helpers import ROOT, SHARED, quiet

import wordcost
from wordcost.syntax import chart
from wordcost.syntax.analyses import partial_analyses
from wordcost.syntax.parser import PrefixParser


def parse(parser, words):
    return parser.parse([parser.network.lexicon.get(word, []) for word in words])


def scored(tmp_path, grammar, text):
    (tmp_path / "g.pcfg").write_text(grammar, "utf-8")
    words = wordcost.split_words(text, sentence_per_line=True)
    return wordcost.score(words, {"g": {"kind": "pcfg", "grammar": tmp_path / "g.pcfg"}}, lexical=False)


@quiet
@pytest.mark.shared
def test_the_reference_values(cli, tmp_path):
    folder = SHARED / "reference" / "pcfg"
    table = pd.read_csv(folder / "expected.tsv", sep="\t")
    assert table["grammar"].nunique() == 3
    for (grammar, sentence), expected in table.groupby(["grammar", "sentence"]):
        (tmp_path / "text.txt").write_text(sentence, "utf-8")
        outcome = cli("score", tmp_path / "text.txt", "--grammar", folder / f"{grammar}.pcfg", "--sentence-per-line")
        found, names = pd.read_csv(io.StringIO(outcome.out), sep="\t"), ["surprisal", "entropy", "entropy_reduction"]
        np.testing.assert_allclose(found[[f"pcfg_{name}" for name in names]], expected[names], atol=1e-6, rtol=0)


@quiet
@pytest.mark.shared
def test_the_figures_that_seminck_takes_from_hale(tmp_path):
    grammar = (SHARED / "reference" / "pcfg" / "relative-clauses.pcfg").read_text("utf-8")
    found = scored(tmp_path, grammar, "the man who saw\nthe man who you")["g_surprisal"]
    assert found[[3, 7]].round(3).tolist() == [0.203, 4.517]


def test_a_determiner_against_a_name(tmp_path):
    grammar = "NP -> Det N [0.7] | Name [0.3]\nDet -> 'the' [1]\nN -> 'cat' [1]\nName -> 'Nora' [1]"
    found = scored(tmp_path, grammar, "the cat\nNora")
    assert found["g_surprisal"].round(2).tolist() == [0.51, 0, 1.74]
    assert found["g_entropy_reduction"].round(3).tolist() == [0.881, 0, 0.881]


@pytest.mark.parametrize("seed", range(25))
def test_recursive_grammars_agree_with_a_fixed_point(seed):
    rules = random_rules(seed)
    parser, words = PrefixParser(rules), ""
    for _ in range(4):
        possible = [word for word in WORDS if np.isfinite(parse(parser, words + word).surprisal[-1])]
        for word in set(WORDS).difference(possible):
            assert math.isnan(by_intersection(rules, words + word)[0])
        words += "".join(possible[(seed + len(words)) % max(len(possible), 1) :][:1])
    found = parse(parser, words)
    logs, entropies = np.transpose([by_intersection(rules, words[:n]) for n in range(len(words) + 1)])
    np.testing.assert_allclose(np.cumsum(found.surprisal), -logs[1:], atol=1e-7)
    np.testing.assert_allclose(found.entropy, entropies, atol=1e-6)


@pytest.mark.parametrize("seed", range(40))
def test_the_next_words_and_the_end_sum_to_one(seed):
    parser, checked = PrefixParser(random_rules(seed)), 0
    for prefix in (*WORDS, *map("".join, itertools.product(WORDS, repeat=3))):
        if np.isfinite(parse(parser, prefix).surprisal[-1]):
            onward = [parse(parser, prefix + word) for word in WORDS]
            total = np.nansum([2 ** -one.surprisal[-1] for one in onward]) + onward[0].ending[-1]
            assert total == pytest.approx(1, abs=1e-9)
            checked += 1
    assert checked


@pytest.mark.parametrize("seed", range(20))
def test_finite_grammars_agree_with_enumeration(seed):
    rules = random_rules(seed, finite=True)
    trees, parser = list(all_trees(rules, "S")), PrefixParser(rules)
    words = [word for _, word, _ in max(trees, key=lambda tree: len(tree[1]))[1]]
    found, before = parse(parser, words), 1.0
    for n in range(1, len(words) + 1):
        matching = [tree for tree in trees if [word for _, word, _ in tree[1][:n]] == words[:n]]
        chances = np.array([tree[0] for tree in matching])
        without_emission = sum(chance / leaves[n - 1][2] for chance, leaves, _ in matching)
        shares = chances / chances.sum()
        assert found.surprisal[n - 1] == pytest.approx(math.log2(before / chances.sum()), abs=1e-9)
        assert found.syntactic[n - 1] == pytest.approx(math.log2(before / without_emission), abs=1e-9)
        assert found.entropy[n] == pytest.approx(-shares @ np.log2(shares), abs=1e-8)
        before = chances.sum()

        expected = defaultdict(float)
        for chance, _, brackets in matching:
            expected[brackets[: list(re.finditer(r"\([TU] .\)", brackets))[n - 1].end()]] += chance
        choices = [parser.network.lexicon[word] for word in words[:n]]
        analyses = list(partial_analyses(parser.network, choices, words))
        assert [2**weight for weight, _ in analyses] == pytest.approx(sorted(expected.values(), reverse=True))
        opened = {re.sub(r"(\([TU] .\))(\)| …)*$", r"\1", text): 2**weight for weight, text in analyses}
        assert opened == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
def test_analyses_of_recursive_grammars_come_in_order_and_within_the_prefix(seed):
    parser = PrefixParser(random_rules(seed))
    words = min(
        itertools.product(WORDS, repeat=2), key=lambda w: np.nan_to_num(parse(parser, w).surprisal.sum(), nan=99)
    )
    found = partial_analyses(parser.network, [parser.network.lexicon[word] for word in words], words)
    weights, texts = zip(*itertools.islice(found, 300), strict=True)
    assert (np.diff(weights) < 1e-8).all()
    assert len(set(texts)) == len(texts)
    assert 0.2 < sum(2 ** (np.array(weights) + parse(parser, words).surprisal.sum())) < 1 + 1e-9


def test_a_prefix_far_below_the_smallest_number_does_not_underflow(tmp_path):
    found = scored(tmp_path, "S -> S 'a' [1e-9] | S 'b' [0.499999999] | 'c' [0.5]", "c" + " a" * 199)
    np.testing.assert_allclose(found["g_surprisal"][1:], math.log2(1e9), atol=1e-8)
    np.testing.assert_allclose(found["g_entropy"], found["g_entropy"][0], atol=1e-8)


def test_a_word_of_several_tokens_is_clipped_once(tmp_path):
    grammar = """S -> 'go' ',' R [0.5] | 'stay' [0.5]\nR -> 'a' [0.25] | 'b' [0.25] | 'c' [0.25] | 'd' [0.25]"""
    apart, together = scored(tmp_path, grammar, "go , a"), scored(tmp_path, grammar, "Go,a.")
    assert apart["g_entropy_change"].tolist() == [0, 0, -2]
    assert together[["g_surprisal", "g_entropy", "g_entropy_reduction"]].values.tolist() == [[3, 0, 2]]


def test_words_that_a_phrase_gives_directly_share_one_tag(tmp_path):
    found = scored(tmp_path, "S -> 'you' [0.25] | 'me' [0.25] | 'the' 'cat' [0.5]", "you")
    assert found[["g_syntactic_surprisal", "g_lexical_surprisal"]].values.tolist() == [[1, 1]]


def test_the_rest_of_a_sentence_with_no_parse_is_missing(tmp_path):
    message = r"4 of 8 words, in 2 of 3 .*'zebra' \(sentence 1 of text 1\) is not in the grammar; 'a' .* cannot come"
    with pytest.warns(wordcost.WordcostWarning, match=message):
        found = scored(tmp_path, "S -> 'a' 'b' 'b' [1]", "a zebra b\na a b\na b")
    missing = found.filter(regex="surprisal|entropy").isna()
    assert missing.all(axis=1).tolist() == missing.any(axis=1).tolist() == [0, 1, 1, 0, 1, 1, 0, 0]


def test_limits_are_refused(tmp_path):
    with pytest.raises(wordcost.InputError, match="501 tokens in sentence 1 of text 1"):
        scored(tmp_path, "S -> 'a' S [0.5] | 'a' [0.5]", "a " * 501)


def test_explain_shows_the_garden_path(cli, tmp_path):
    (tmp_path / "text.txt").write_text("the horse raced past the barn fell", "utf-8")
    arguments = ("explain", tmp_path / "text.txt", "--grammar", ROOT / "analyses" / "hale" / "garden-path.pcfg")
    found = pd.read_csv(io.StringIO(cli(*arguments, "--position", 7).out), sep="\t").query("rank == 1")
    assert found["word"].tolist() == ["barn", "fell"]
    assert ["(VBN raced)" in text for text in found["analysis"]] == [False, True]
    assert cli(*arguments, "--position", 8).status == 2


@pytest.mark.parametrize("seed", range(5))
def test_a_small_job_in_python_gives_the_compiled_values(monkeypatch, seed):
    parser = PrefixParser(random_rules(seed))
    sentences = [
        [parser.network.lexicon.get(word, []) for word in words] for words in itertools.product(WORDS, repeat=4)
    ]

    def values(filler):
        monkeypatch.setattr(parser, "_filler", lambda _: filler)
        return [
            np.c_[parser.parse(one).surprisal, parser.parse(one).entropy[1:], parser.expected_counts(one)]
            for one in sentences
        ]

    compiled = values(chart.fill_chart)
    assert np.isfinite(compiled).any()
    np.testing.assert_allclose(values(chart.fill_chart.py_func), compiled, rtol=1e-12, atol=1e-12)
