"""Lexical predictors, and the user's own values."""

import numpy as np
import pytest
import wordfreq
from helpers import quiet

import wordcost
from wordcost import InputError, WordcostWarning

WORDS = wordcost.split_words({"a": "The cat sat.", "b": "NA cat"})
NAN = np.nan


def from_file(tmp_path, kind, content, **options):
    (tmp_path / "own.csv").write_text(content, "utf-8")
    return wordcost.score(WORDS, {"my": {"kind": kind, "path": tmp_path / "own.csv", **options}}, lexical=False)


def test_length_and_frequency():
    with pytest.warns(WordcostWarning, match="1 of 3 words are not in the frequency list"):
        words = wordcost.score(wordcost.split_words("« Château, zxqvw pain !", language="fr"))
    assert words["length"].tolist() == [9, 5, 5]
    assert words["log_frequency"].tolist() == [
        wordfreq.zipf_frequency("château", "fr"),
        1,
        wordfreq.zipf_frequency("pain", "fr"),
    ]


def test_own_values_are_joined_by_key_and_not_by_order(tmp_path):
    content = "story,position,word,v\nb,1,NA,4\nother,1,x,9\na,3,sat.,3\na,1,The,1\n"
    with pytest.warns(WordcostWarning, match="3 of 5 words"):
        words = from_file(tmp_path, "table", content, values="v", columns={"text_id": "story"})
    np.testing.assert_array_equal(words["my_v"], [1, NAN, 3, 4, NAN])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1,The,1\na,2,sat.,2", "line 3: The text differs at text_id a, position 2: 'sat.' here, but 'cat'"),
        ("a,1,The,1\na,1,The,2", "line 3: Duplicate key"),
        ("a,0,The,1", "line 2: text_id a, position 0 is not in the corpus"),
        ("1,1,The,1", "is not in the corpus"),
    ],
)
def test_own_values_for_another_text_are_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        from_file(tmp_path, "table", f"text_id,position,word,v\n{rows}\n", values=["v"])


def test_norms_are_looked_up_by_word_with_their_coverage(tmp_path):
    content = "Word,count\ncat,5\nNA,7\nsat,1\nCat,2\n"
    with pytest.raises(InputError, match="line 5: Duplicate key: word cat"):
        from_file(tmp_path, "norms", content, values="count")
    with pytest.warns(WordcostWarning, match=r"4 of 5 words \(80.0%\); the rest are missing"):
        words = from_file(tmp_path, "norms", content, values="count", duplicates="sum")
    np.testing.assert_array_equal(words["my_count"], [NAN, 7, 1, 7, 7])


@quiet
def test_cloze_counts_are_smoothed(tmp_path):
    header = "text_id,position,word,count,total\n"
    words = from_file(tmp_path, "cloze", header + "a,2,cat,0,3\na,3,sat.,3,3\nb,1,NA,0,0\n")
    np.testing.assert_allclose(words["my_surprisal"], [NAN, 3, -np.log2(7 / 8), NAN, NAN])
    assert words["my_logit"][1] == pytest.approx(-np.log(7))
    with pytest.raises(InputError, match=r"line 2: .*not proportions"):
        from_file(tmp_path, "cloze", header + "a,2,cat,0.4,30\n")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda words: words["position"], "no table"),
        (lambda words: words.assign(w=1), "no numbers called 'v'"),
        (lambda words: words.assign(v=np.inf), "infinite"),
        (lambda words: words.assign(v=1, position=1), "Duplicate key"),
    ],
)
def test_a_users_predictor_is_held_to_its_declaration(function, message):
    wordcost.register_predictor("faulty", function, columns=[wordcost.Column(name="v")])
    with pytest.raises(InputError, match=message):
        wordcost.score(WORDS, {"my": {"kind": "faulty"}})


def test_a_name_that_starts_with_a_tilde_is_a_files_and_no_users():
    with pytest.raises(wordcost.WordcostError, match="no such file"):
        wordcost.score(wordcost.split_words("A cat"), {"my": {"kind": "norms", "path": "~$own.xlsx", "values": "v"}})
