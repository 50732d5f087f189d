"""Tables of values that join a text by aligning their words."""

import pandas as pd
import pytest
from helpers import SHARED, quiet
from hypothesis import given
from hypothesis import strategies as st

import wordcost

WORDS = wordcost.split_words("The cat saw the dog, and the dog saw the old cat run up a tall tree in the rain.")
TABLE = WORDS[["text_id", "position", "word"]].assign(value=WORDS["position"])


def joined(folder, table, words=WORDS, **keys):
    table.to_csv(folder / "norms.csv", index=False)
    keys = {"kind": "table", "path": folder / "norms.csv", "values": "value"} | keys
    return wordcost.score(words, {"n": keys}, lexical=False)["n_value"]


@quiet
@given(st.integers(0, 19), st.integers(-1, 3), st.booleans())
def test_no_slip_puts_a_value_on_another_word(tmp_path_factory, at, slip, is_lost):
    table = TABLE.assign(position=TABLE["position"] + slip * (TABLE.index >= at))
    values = joined(tmp_path_factory.mktemp("norms"), table.drop(index=[at] * is_lost))
    assert (values.dropna() == WORDS["position"][values.notna()]).all()
    assert values.count() >= len(WORDS) - 2 * is_lost


def test_the_words_that_differ_are_named(tmp_path):
    table = pd.concat([TABLE, TABLE[:2]]).replace({"word": {"tall": "small", "dog,": "dog"}})
    with pytest.warns(wordcost.WordcostWarning) as notes:
        values = joined(tmp_path, table)
    assert WORDS["word"][values.isna()].tolist() == ["tall"]
    assert "left out ('small' on line 17)" in str(notes[0].message)
    assert "punctuation ('dog' on line 6)" in str(notes[0].message)


def test_another_text_or_two_values_for_one_word_still_stop_the_run(tmp_path):
    with pytest.raises(wordcost.InputError, match="The text differs"):
        joined(tmp_path, TABLE.assign(word=TABLE["word"].to_numpy()[::-1]))
    with pytest.raises(wordcost.InputError, match="occurs twice"):
        joined(tmp_path, pd.concat([TABLE, TABLE[:1].assign(value=0)]))


def test_texts_can_be_matched_by_their_words(tmp_path):
    other = TABLE.assign(word=TABLE["word"].to_numpy()[::-1], value=0)
    table = pd.concat([other, TABLE.assign(text_id="rain")])
    assert joined(tmp_path, table, match_texts="words").tolist() == WORDS["position"].tolist()


@quiet
@pytest.mark.shared
def test_provos_norms_reach_its_texts_through_their_gaps_and_repeats():
    folder = SHARED / "data" / "reading" / "provo-cloze"
    texts, norms = pd.read_csv(folder / "texts.csv"), pd.read_csv(folder / "cloze.csv.gz", keep_default_na=False)
    words = wordcost.split_words(dict(zip("text " + texts["text_id"].astype(str), texts["text"], strict=True)))
    found = wordcost.score(words, {"c": {"kind": "cloze", "name": "provo-cloze", "smoothing": 1e-9}}, lexical=False)
    assert 2590 <= found["c_probability"].count() <= 2602
    assert found["c_probability"].mean() == pytest.approx(0.2122, abs=1e-3)
    slipped = norms.query("text_id == 13 and cp != 'NA'")
    own = found.query("text_id == 'text 13'").dropna()
    assert own["c_probability"].tolist() == pytest.approx(slipped["cp"].astype(float).tolist(), abs=1e-6)


@quiet
@pytest.mark.shared
def test_the_ucl_ratings_reach_the_eye_tracking_corpus_under_its_own_numbers():
    words = wordcost.load_corpus("ucl-eyetracking").words
    found = wordcost.score(words, {"r": {"kind": "table", "name": "ucl-word-means", "values": "rating_mean"}})
    table = pd.read_csv(SHARED / "data" / "reading" / "ucl" / "devarda_all_measures.csv.gz")
    assert sorted(found["r_rating_mean"].dropna()) == pytest.approx(sorted(table["rating_mean"]))
