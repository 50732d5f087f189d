"""Words, sentences and offsets."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordcost import InputError, WordcostWarning, read_words, split_words
from wordcost.corpora.words import complete_words, texts_of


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
    (tmp_path / "words.txt").write_text("text_id\tposition\tword\n007\t2\tnull\n007\t1\tNA\n", "utf-8")
    assert read_words(tmp_path / "words.txt")[["text_id", "word"]].to_numpy().tolist() == [
        ["007", "NA"],
        ["007", "null"],
    ]


def test_prose_that_mentions_column_names_is_prose(tmp_path):
    (tmp_path / "text.txt").write_text("Each word, position, text, and so on.", "utf-8")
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
    (tmp_path / "words.csv").write_text(f"text_id,position,word\n{rows}\n", "utf-8")
    with pytest.raises(InputError, match=message):
        read_words(tmp_path / "words.csv")


def listed(words, language="en", **columns):
    words = words.split("|")
    table = pd.DataFrame({"text_id": "a", "position": range(1, len(words) + 1), "word": words, **columns})
    return texts_of(complete_words(table, language, "the words"))["text"][0]


@pytest.mark.parametrize(
    ("language", "words", "text"),
    [
        ("en", "He|did|n't|(|yet|)|,|no|.", "He didn't (yet), no."),
        ("en", 'She|said|"|go|"|and|"|stay|.|"', 'She said "go" and "stay."'),
        ("en", "the|boys|'|dog|’s|'|toy|'|–|5|%", "the boys' dog’s 'toy' – 5%"),
        ("en", '"Go|home|.|"|Then|"stay,"|and|"|wait', '"Go home." Then "stay," and "wait'),
        ("fr", "«|L’|a|-t-il|vu|?|»|,|dit|-elle|.", "« L’a-t-il vu ? », dit-elle."),
        ("de", "Er|rief|„|Halt|!|“|laut", "Er rief „Halt!“ laut"),
        ("hi", "वह|आया|।|ठीक", "वह आया। ठीक"),
        ("zh", "他|在|New|York|工作|。", "他在New York工作。"),
        ("th", "ฉัน|กิน|ข้าว", "ฉันกินข้าว"),
        ("en", "猫|が|いる。", "猫がいる。"),
        ("ko", "나는|간다.", "나는 간다."),
    ],
)
def test_a_list_of_words_is_spaced_as_its_language_is_written(language, words, text):
    assert listed(words, language) == text
    assert all(text.startswith(listed(words.rsplit("|", n)[0], language)) for n in range(1, words.count("|")))


def test_running_text_and_given_offsets_keep_their_spaces(tmp_path):
    assert texts_of(split_words("It fell ."))["text"][0] == "It fell ."
    (tmp_path / "w.csv").write_text("text_id,position,word,start\na,2,来,3\na,1,我,1\na,3,了,4\n", "utf-8")
    assert texts_of(read_words(tmp_path / "w.csv", language="zh"))["text"][0] == "我 来了"


def test_a_start_that_is_no_offset_is_not_used(tmp_path):
    (tmp_path / "w.csv").write_text("text_id,position,word,start\na,1,It,0\na,2,fell,350\n", "utf-8")
    with pytest.warns(WordcostWarning, match="column start of w.csv is left out"):
        assert read_words(tmp_path / "w.csv")["start"].tolist() == [0, 3]
    with pytest.raises(InputError, match="start is not an offset"):
        listed("It|fell", start=[0, 1])


def test_spaces_only_divide_the_words_of_a_language_that_has_none():
    assert texts_of(split_words("我 来 了。", language="zh"))["text"][0] == "我来了。"
    with pytest.warns(WordcostWarning, match="Chinese is written without spaces"):
        split_words("我来了，你走了。", language="zh")


@pytest.mark.parametrize(
    "header", ["Text ID\tPosition\tWord", '"Text ID","Position","Word"', "Text ID;Position;Word;My Note"]
)
def test_a_table_is_known_by_a_header_with_spaces(tmp_path, header):
    separator = next(mark for mark in "\t,;" if mark in header)
    row = separator.join(["1", "1", "Go", "x"][: header.count(separator) + 1])
    (tmp_path / "w.txt").write_text(f"{header}\n{row}\n", "utf-8")
    assert read_words(tmp_path / "w.txt")["word"].tolist() == ["Go"]


def test_fillers_among_the_texts_need_no_item_or_condition(tmp_path):
    (tmp_path / "t.csv").write_text("text_id,item,condition,text\n1,4,None,Go.\n2.0,,,Stay.\n", "utf-8")
    words = read_words(tmp_path / "t.csv").fillna("missing")
    assert words[["text_id", "item", "condition"]].values.tolist() == [["1", "4", "None"], ["2", "missing", "missing"]]
