"""Tables that are well formed and yet wrong, and the remedies for ordinary mistakes."""

import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import SHARED

import wordcost
from wordcost import Corpus, InputError, StudyError, WordcostWarning

READING = SHARED / "data" / "reading"


def times(participants=4, texts=5):
    keys = pd.MultiIndex.from_product(
        [range(participants), range(texts), range(1, 7)], names=["participant", "text_id", "position"]
    ).to_frame(index=False)
    word = np.array(["The", "old", "dog", "saw", "a", "cat."])[keys["position"] - 1]
    return keys.assign(word=word, total=np.random.default_rng(0).lognormal(5.6, 0.3, len(keys)).round())


def fixations():
    random = np.random.default_rng(1)
    keys = pd.MultiIndex.from_product(
        [range(3), range(4), range(12)], names=["participant", "text_id", "fix_index"]
    ).to_frame(index=False)
    position = keys["fix_index"] // 2 + random.integers(1, 4, len(keys))
    return keys.assign(position=position, duration=random.integers(100, 400, len(keys)))


def load(folder, table, format="table", **options):
    table.to_csv(folder / "t.csv", index=False)
    return wordcost.load_corpus(format, path=folder / "t.csv", language="en", **options)


def one_warning(message, **tables):
    with pytest.warns(WordcostWarning, match=message) as caught:
        Corpus.from_tables(**tables)
    assert len(caught) == 1


def test_ordinary_tables_draw_no_warning():
    table = times()
    Corpus.from_tables(table.assign(code=table["position"] % 2 * 2 - 1, residual=table["total"] - 300, list="a"))
    Corpus.from_tables(table.assign(total=np.arange(len(table)) + 900))
    Corpus.from_tables(fixations=fixations().assign(eye=lambda table: table["participant"] % 2))


@pytest.mark.parametrize(("factor", "unit"), [(0.001, "seconds"), (1000, "µs")])
def test_times_in_another_unit(factor, unit):
    one_warning(unit, readings=times().assign(total=lambda t: t["total"] * factor, go_past=lambda t: t["total"]))
    one_warning(unit, fixations=fixations().assign(duration=lambda t: t["duration"] * factor))


@pytest.mark.parametrize(
    ("column", "code", "rows"),
    [("total", 9999, 1), ("total", 999, 9), ("gaze", 99999, 2), ("gaze", -1, 9), ("gaze", -999, 1)],
)
def test_a_code_for_missing(column, code, rows):
    table = times().assign(gaze=lambda table: table["total"])
    table.loc[: rows - 1, column] = code
    one_warning(f"{column} is {code} on {rows} rows.*empty those cells", readings=table)


def test_fixations_that_are_repeated():
    table = fixations().drop(columns="fix_index")
    one_warning("144 of 288 fixations repeat", fixations=pd.concat([table, table]).assign(trial=1))
    one_warning(
        "96 of 240 fixations repeat", fixations=table.loc[table.index.repeat(1 + 2 * (table["participant"] == 1))]
    )
    both = pd.concat([table.assign(Eye="L"), table.assign(Eye="R", duration=table["duration"] + 2)])
    one_warning("one eye", fixations=both.sort_index(kind="stable"))
    one_warning("one eye", fixations=both.assign(trial=1))


def test_fixations_that_are_out_of_order():
    by_word = fixations().sort_values("position", kind="stable").sort_values(["participant", "text_id"], kind="stable")
    one_warning('order = "fix_index"', fixations=by_word)
    one_warning('order = "onset"', fixations=fixations().rename(columns={"fix_index": "onset"})[::-1])
    one_warning("sorted by word", fixations=by_word.drop(columns="fix_index"))
    Corpus.from_tables(fixations=by_word.assign(order=by_word["fix_index"]))


def test_people_numbered_alike_in_two_lists(tmp_path):
    table = pd.concat([times().assign(List=name, item=lambda t: t["text_id"]) for name in "AB"])
    with pytest.raises(InputError, match="If two people have the same number"):
        load(tmp_path, table)
    one_warning("4 of 4 participants .* List", readings=table.assign(text_id=table["List"] + table["text_id"].map(str)))
    people = table[["List", "participant"]].drop_duplicates().assign(age=range(20, 28))
    people.to_csv(tmp_path / "people.csv", index=False)
    corpus = load(
        tmp_path, table, columns={"participant": ["List", "participant"]}, participants=tmp_path / "people.csv"
    )
    assert (corpus.n_participants, corpus.participants.set_index("participant")["age"]["B-1"]) == (8, 25)


def test_a_text_may_be_identified_by_two_columns(tmp_path, cli):
    table = times().assign(story=lambda t: t["text_id"] // 3, part=lambda t: t["text_id"] % 3).drop(columns="text_id")
    corpus = load(tmp_path, table, columns={"text_id": ["story", "part"]})
    assert corpus.texts["text_id"].tolist() == ["0-0", "0-1", "0-2", "1-0", "1-1"]
    assert "story" in corpus.readings
    flags = ["--format=table", "--column=text_id=story", "--column=text_id=part"]
    assert "\t1-1\t" in cli("measures", tmp_path / "t.csv", *flags).out
    clashing = table.head(2).assign(story=["a-b", "a"], part=["c", "b-c"])
    with pytest.raises(InputError, match=r"line 3: .*the same text_id"):
        load(tmp_path, clashing, columns={"text_id": ["story", "part"]})
    with pytest.raises(StudyError, match="word is one column"):
        load(tmp_path, table, columns={"word": ["story", "part"]})


def test_a_gap_in_a_few_texts_costs_only_those(tmp_path):
    with pytest.warns(WordcostWarning, match=r"1 of 5 texts .*text_id 2\)"):
        corpus = load(tmp_path, times().query("text_id != 2 or position != 3"))
    assert (len(corpus.texts), len(corpus.readings), corpus.dropped[0][1]) == (4, 96, 20)
    with pytest.raises(InputError, match="texts option"):
        load(tmp_path, times().query("text_id < 2 or position != 3"))


@pytest.mark.parametrize(("format", "make"), [("table", times), ("fixations", fixations)])
def test_positions_that_count_in_another_way(tmp_path, format, make):
    table = make()
    with pytest.raises(InputError, match="first_position = 0"):
        load(tmp_path, table.assign(position=table["position"] - 1), format)
    with pytest.raises(InputError, match="start again in each sentence"):
        load(tmp_path, table.assign(sentence=table["text_id"], text_id="story"), format)


def test_truth_values_fillers_and_identifiers_with_a_point(tmp_path):
    table = times(2, 2).assign(
        accuracy="TRUE", previous_fixated="FALSE", condition=lambda t: t["text_id"].map({0: "x"})
    )
    table["participant"] = table["participant"].map(str) + table["text_id"].map({0: "", 1: ".0"})
    corpus = load(tmp_path, table)
    assert corpus.readings[["accuracy", "previous_fixated"]].mean().tolist() == [1, 0]
    assert (corpus.n_participants, corpus.readings["condition"].isna().sum()) == (2, 12)
    with pytest.raises(InputError, match=r"line 2: .*marks a missing value"):
        load(tmp_path, table.assign(participant=["nan", *table["participant"][1:]]))


ZUCO = {"participant": "subject", "text_id": "sentence", "position": "Word_ID", "first_pass": "GD", "total": "TRT"}
HINDI = {
    "participant": "subj",
    "text_id": ["expt", "item"],
    "trial": "session",
    "position": "roi",
    "word": "word_lex",
    "first_pass": "FPRT",
}


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "path", "options"),
    [
        ("ucl-eyetracking", None, {}),
        ("ucl-self-paced", None, {}),
        ("natural-stories", None, {}),
        ("popeye", "meco/l2_english_turkish_readers.csv.gz", {"language": "en"}),
        ("copco", "copco/FIX_report_P09.txt.gz", {}),
        ("onestop", "onestop-sample/fixations.csv.gz", {}),
        ("table", "zuco1-sentiment/words.csv.gz", {"language": "en", "columns": ZUCO, "first_position": 0}),
        ("table", "hindi-potsdam-allahabad/hindi.csv.gz", {"language": "hi", "columns": HINDI}),
    ],
)
def test_real_corpora_are_plausible(name, path, options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        wordcost.load_corpus(name, **options | ({"path": READING / path} if path else {}))
    true = ("3 of 157 texts have a word with no row", "on areas after a screen's last word")
    assert [str(one.message) for one in caught if not any(part in str(one.message) for part in true)] == []
