"""Grammar files, grammars from treebanks, and the tokens of displayed words."""

import gzip
import io
import math
import tarfile
import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from helpers import MATERIAL, SHARED, quiet
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost.predictors.training import read_trees
from wordcost.syntax.estimate import Estimation, estimate_grammar
from wordcost.syntax.grammar import Grammar, Rule, Terminal
from wordcost.syntax.grammar_file import read_grammar, write_grammar
from wordcost.syntax.tokens import Tokeniser

TREES = """( (S (NP-SBJ-1 (DT The) (NN cat)) (VP (VBD slept) (NP (-NONE- *T*-1))) (. .)) )
( (CODE <TURN>) )
(ROOT (S (NP-SBJ (PRP It))
   (VP (VBD saw) (NP (DT the) (JJ old) (JJ grey) (NN dog))) ('' ") (. .)))
"""


def write(tmp_path, text, name="g.pcfg"):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def estimated(tmp_path, trees=TREES, name="trees.mrg", **options):
    wordcost.train_grammar([write(tmp_path, trees, name)], tmp_path / "g.pcfg", **options)
    return {str(rule): rule.probability for rule in read_grammar(tmp_path / "g.pcfg").rules}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S -> 'a' [0.4]\nS -> S S [0.6]", r"line 2: The grammar is inconsistent.*S -> S S \[0.6\]"),
        ("S -> 'a' [0.5]\nS -> S S [0.5]", r"line 2: The grammar is inconsistent"),
        ("S -> 'a' [0.9] | A [0.1]\nA -> B [1]\nB -> A 'b' [1]", r"line 2: The grammar is inconsistent.*A -> B"),
        ("S -> NP 'a' [1]", "line 1: The rule S -> NP 'a' uses NP, which has no rule"),
        ("S -> ‘a’ [1]", "straight quotes"),
        ("\nS -> 'a' [0.5]\nS -> 'b' [0.2]", "line 2: The probabilities of the rules for S sum to 0.7"),
        ("S -> 'a' [0.5]\nS -> 'a' [0.5]", "line 2: The rule S -> 'a' is also on line 1"),
        ("S -> 'a'", "line 1: This rule for S has no probability"),
        ("S -> 'a' | 'b' [1]", "line 1: '|' is out of place"),
        ("S -> 'a [1]", "line 1: .* is out of place"),
        ("S -> 'a' [nan]", r"\[nan\] is not a probability"),
        ("S -> 'a' [-1] | 'b' [2]", r"\[-1\] is not a probability"),
        ("S 'a' [1]", "line 1: .* does not start with one symbol and an arrow"),
        ("# nothing", "There are no rules"),
        ("# wordcost format: 2\nS -> 'a' [1]", "line 1: This file has format 2"),
        ("# wordcost rules: 2\nS -> 'a' [1]", "has 1 rules, and says that it has 2"),
    ],
)
def test_a_wrong_grammar_is_named(tmp_path, text, message):
    with pytest.raises(wordcost.InputError, match=message):
        read_grammar(write(tmp_path, text))


def test_near_sums_and_unused_symbols_warn(tmp_path):
    with pytest.warns(wordcost.WordcostWarning, match="sum to 0.99. They are renormalised"):
        grammar = read_grammar(write(tmp_path, "S -> 'a' [0.33] | 'b' [0.33] | [0.33]"))
    assert [rule.probability for rule in grammar.rules] == pytest.approx([1 / 3] * 3)
    with pytest.warns(wordcost.WordcostWarning, match="start symbol, NP .* never leads to S"):
        read_grammar(write(tmp_path, "NP -> 'a' [1]\nS -> NP NP [1]"))


def test_a_grammar_as_people_type_it(tmp_path):
    clean = read_grammar(write(tmp_path, "S -> S' '#' [0.5]\nS -> [0.5]\nS' -> \"l'\" [1.0]")).rules
    (tmp_path / "typed").write_bytes(
        "# mine\r\nS→S'\t\"#\"[0,5] | [.5] # two\r\n\r\n S'-->'l\\''\xa0[1] ".encode("utf-16")
    )
    assert [rule[:3] for rule in read_grammar(tmp_path / "typed").rules] == [rule[:3] for rule in clean]


@given(st.text("ab'\"\\#|[] é>-", min_size=1))
def test_any_word_survives_the_file(tmp_path_factory, word):
    path = tmp_path_factory.getbasetemp() / "word.pcfg.gz"
    write_grammar(Grammar([Rule("S", (Terminal(word),), 1.0)], language="en"), path)
    assert read_grammar(path).rules[0].word == word


@quiet
@given(st.lists(st.sampled_from(["S", "A", "->", "'a'", "[1]", "[0.5]", "|", "\n", "'", "#"]), max_size=14))
def test_any_text_is_a_grammar_or_an_error(tmp_path_factory, pieces):
    try:
        grammar = read_grammar(write(tmp_path_factory.getbasetemp(), " ".join(["S ->", *pieces])))
    except wordcost.InputError:
        return
    assert sum(rule.probability for rule in grammar.rules if rule.left == "S") == pytest.approx(1)


def test_rules_are_relative_frequencies(tmp_path):
    phrases = {rule: value for rule, value in estimated(tmp_path, terminals="tags").items() if "'" not in rule}
    assert phrases == pytest.approx(
        {"ROOT -> S": 1, "S -> NP VP .": 0.5, "S -> NP VP -RQ- .": 0.5, "VP -> VBD": 0.5, "VP -> VBD NP": 0.5}
        | dict.fromkeys(["NP -> DT NN", "NP -> PRP", "NP -> DT JJ JJ NN"], 1 / 3)
    )


@pytest.mark.parametrize(
    ("options", "rule", "value"),
    [
        ({"functions": True}, "NP-SBJ -> PRP", 0.5),
        ({"traces": True}, "NP -> -NONE-", 0.25),
        ({"traces": True}, "-NONE- ->", 1),
        ({"parent": True}, "NP^VP -> DT JJ JJ NN", 1),
        ({"markov": 1}, "@NP|JJ -> JJ @NP|JJ", 0.5),
        ({"markov": 0}, "@NP -> NN", 0.5),
    ],
)
def test_each_option_changes_the_rules(tmp_path, options, rule, value):
    assert estimated(tmp_path, **options)[rule] == value
    assert rule not in estimated(tmp_path)


def test_french_compounds_are_split_in_brackets_and_in_xml(tmp_path):
    rules = estimated(tmp_path, "( (SENT (CS parce_qu') (VN (CLS-SUJ il) (V pleut))))")
    assert rules["MWCS -> CS.first CS.next"] == 1
    assert 'CS.next -> "qu\'"' in rules
    xml = '<t><SENT><w cat="ADV"><w catint="P">sans</w><w catint="N">doute</w></w><w cat="D"/></SENT></t>'
    rules = estimated(tmp_path, xml, "trees.xml")
    assert rules["SENT -> MWADV"] == rules["MWADV -> P N"] == 1


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ("(S (NP the dog))", r"line 5: \(NP the dog\)"),
        ("(S\n(NN))", r"line 5: \(NN\)"),
        ("(S (NN a)", "line 5: .*never closed"),
    ],
)
def test_a_malformed_tree_is_named(tmp_path, tree, message):
    with pytest.raises(wordcost.InputError, match=message):
        estimated(tmp_path, TREES + tree)
    assert not (tmp_path / "g.pcfg").exists()


def test_archives_give_the_same_grammar_and_inputs_are_kept(cli, tmp_path):
    trees = write(tmp_path, TREES, "trees.mrg")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as tar, zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        tar.add(trees, "./bank/trees.mrg")
        tar.add(trees, "./bank/._trees.mrg")
        zipped.writestr("bank/trees.mrg.gz", gzip.compress(TREES.encode("utf-16")))
        zipped.writestr("README", "Not (a tree")
    saved = set()
    for name in ("trees.mrg", "a.tar.gz", "a.zip"):
        assert cli("grammar", tmp_path / name, "--out", tmp_path / "g.pcfg").status == 0
        saved.add((tmp_path / "g.pcfg").read_text("utf-8"))
    assert len(saved) == 1
    assert cli("grammar", trees, "--out", trees).status == 2
    assert cli("grammar", tmp_path, "--out", trees).status == 2
    assert cli("grammar", trees, "--out", tmp_path / "g.pcfg", "--language", "english").status == 2
    assert trees.read_text("utf-8") == TREES


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "“Don’t,” Mr. Lee's boys' 'U.K.' can't…", "\" Do n't , \" Mr. Lee 's boys ' \" U.K. \" ca n't ..."),
        ("en", "$1,000.50 (half-way)—cannot end.", "$ 1,000.50 ( half-way ) -- can not end ."),
        ("fr", "« Qu’a-t-il dit aujourd'hui\xa0? » L'après-midi", "\" Qu' a -t-il dit aujourd' hui ? \" L' après-midi"),
    ],
)
def test_tokens(language, text, expected):
    tokeniser = Tokeniser({"Mr.", "<unk>"}, language, False)
    words = wordcost.split_words(text, language=language)["word"]
    assert [token for word in words for token in tokeniser.split(word)] == expected.split()


def test_a_stray_full_stop_in_the_treebank_does_not_swallow_a_sentences_end():
    tokeniser = Tokeniser({"week.", "week", "I.", "I", "Inc.", "it", "'s", "."}, "en", False)
    found = [tokeniser.split(word) for word in ("week.", "I.", "Inc.", "itʼs")]
    assert found == [["week", "."], ["I", "."], ["Inc."], ["it", "'s"]]


def test_given_tags_may_be_penns_and_the_text_is_still_recognised(tmp_path):
    words = wordcost.split_words('It saw the old grey dog."').assign(pos=["PRP", "VBD", "DT", "JJ", "JJ", "NN '' ."])
    section = {"kind": "pcfg", "treebank": write(tmp_path, TREES, "t.mrg"), "terminals": "tags", "tags": "pos"}
    with pytest.warns(wordcost.WordcostWarning, match="trained on the text"):
        assert wordcost.score(words, {"g": section})["g_surprisal"].notna().all()


def test_a_capital_is_another_word_only_with_other_tags(tmp_path):
    trees = "(S (DT The) (DT the) (DT The) (NNP The) (NNP May) (MD may))"
    rules = estimated(tmp_path, trees)
    assert {"DT -> 'the'", "NNP -> 'May'"} <= set(rules)
    assert "NNP -> 'The'" not in rules


@quiet
def test_a_tag_grammar_tags_from_left_to_right(cli, tmp_path):
    estimated(tmp_path, TREES * 11, terminals="tags")
    table = "text_id,position,word,gold\n1,1,The,DT\n1,2,dog,NN\n1,3,slept.,VBD .\n"
    arguments = ("score", write(tmp_path, table, "words.csv"), "--grammar", tmp_path / "g.pcfg")
    own, given_tags = (
        pd.read_csv(io.StringIO(cli(*arguments, *more).out), sep="\t") for more in ([], ["--tags", "gold"])
    )
    pd.testing.assert_frame_equal(own, given_tags)
    assert own["pcfg_surprisal"].tolist() == pytest.approx([math.log2(3 / 2), 1, 2])
    assert "--tags word" in cli("score", write(tmp_path, "DT NN", "tags.txt"), *arguments[2:]).err


def test_the_treebanks_own_text_and_another_language_are_noticed():
    section = {"g": {"kind": "pcfg", "treebank": MATERIAL / "trees-en.mrg"}}
    with pytest.warns(wordcost.WordcostWarning, match="trained on the text that it scores"):
        wordcost.score(wordcost.split_words("The town stands at the end of a long river."), section)
    with pytest.raises(wordcost.InputError, match="The grammar is for en, and the text is in fr"):
        wordcost.score(wordcost.split_words("Il pleut.", language="fr"), section)


@pytest.mark.shared
def test_sequoia_gives_the_reference_grammar():
    # Compounds stay whole in the reference, as they do in English.
    found = estimate_grammar(read_trees(["sequoia"]), Estimation(terminals="tags"), "en").rules
    expected = read_grammar(SHARED / "reference" / "pcfg" / "sequoia-tags.pcfg").rules
    assert len(found) == len(expected) == 3405
    assert {str(r).lower(): r.probability for r in found} == pytest.approx(
        {str(r).lower(): r.probability for r in expected}
    )


@quiet
@pytest.mark.shared
@pytest.mark.parametrize(("treebank", "language"), [("masc", "en"), ("sequoia", "fr")])
def test_public_treebanks_parse_plain_text(tmp_path, treebank, language):
    wordcost.train_grammar(treebank, tmp_path / "g.pcfg")
    words = wordcost.read_words(MATERIAL / f"texts-{language}.txt", language=language)
    found = wordcost.score(words, {"g": {"kind": "pcfg", "grammar": tmp_path / "g.pcfg"}})
    assert found["g_surprisal"].notna().all()
    assert Counter(found["g_unknown"])[1] < len(words) / 4
    assert np.corrcoef(found["g_lexical_surprisal"], found["log_frequency"])[0, 1] < -0.7
