"""Words, sentences and offsets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordcost import InputError, read_words, split_words
from wordcost.corpora.words import texts_of


def test_a_blank_line_separates_texts_and_a_line_break_is_a_space():
    words = split_words("One two\r\nthree.\r\n \r\n\r\nFour.")
    assert words[["text_id", "position", "word"]].to_numpy().tolist() == [
        ["1", 1, "One"],
        ["1", 2, "two"],
        ["1", 3, "three."],
        ["2", 1, "Four."],
    ]


def test_sentence_per_line_overrules_punctuation():
    words = split_words("Yes. No\nmaybe so", sentence_per_line=True)
    assert words["sentence"].tolist() == [1, 1, 2, 2]
    assert words["sentence_position"].tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize("space", [" ", "\xa0", "\u202f"])
def test_french_punctuation_stays_with_its_word(space):
    words = split_words(f"M. Roy dit{space}: «{space}Où{space}?{space}» Il part.", language="fr")
    assert words["word"].tolist() == ["M.", "Roy", "dit :", "« Où ? »", "Il", "part."]
    assert words["sentence"].tolist() == [1, 1, 1, 1, 2, 2]


@given(st.text("aB.!«» \xa0\t-'", min_size=1).filter(lambda text: text.split()))
def test_offsets_lead_back_to_the_words_and_no_character_is_lost(text):
    words = split_words(text)
    whole = texts_of(words)["text"][0]
    assert whole == " ".join(text.split())
    assert [whole[a:b] for a, b in zip(words["start"], words["end"], strict=True)] == words["word"].tolist()


def test_a_word_table_is_ordered_by_position_and_keeps_its_spellings(tmp_path):
    (tmp_path / "words.txt").write_text("text_id\tposition\tword\n007\t2\tnull\n007\t1\tNA\n")
    assert read_words(tmp_path / "words.txt")[["text_id", "word"]].to_numpy().tolist() == [
        ["007", "NA"],
        ["007", "null"],
    ]


def test_prose_that_mentions_column_names_is_prose(tmp_path):
    (tmp_path / "text.txt").write_text("Each word, position, text, and so on.")
    assert len(read_words(tmp_path / "text.txt")) == 7


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1,x\na,1,y", r"line 3: Duplicate key.*also on line 2"),
        ("a,1,x\na,3,y", "line 3: .*3 where 2"),
        ("a,0,x", "from 1"),
    ],
)
def test_a_word_table_with_wrong_positions_is_refused(tmp_path, rows, message):
    (tmp_path / "words.csv").write_text(f"text_id,position,word\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_words(tmp_path / "words.csv")
