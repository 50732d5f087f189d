"""Mistakes in a few rows, and what a table says of a first pass."""

import numpy as np
import pandas as pd
import pytest
from helpers import SHARED

import wordcost
from wordcost import Corpus, InputError
from wordcost.corpora.registry import parse_reader

HEAD = "participant,text_id,position,word,first_pass\n"
ROWS = "p,a,1,Teh,200\np,a,2,cat,210\nq,a,1,The,220\nq,a,2,cat,-5\nq,b,1,Dogs,230\n"
WORDS = pd.DataFrame({"text_id": "a", "position": [1, 2], "word": ["The", "cat"]})


def read(folder, content, **options):
    (folder / "t.csv").write_text(content, "utf-8")
    return parse_reader({"path": "t.csv", "language": "en"} | options, folder, ()).load()


def test_a_reader_records_a_changed_spelling_and_a_negative_time(tmp_path):
    corpus = read(tmp_path, HEAD + ROWS)
    spelling, negative = corpus.faults
    assert (spelling.error.line, spelling.measure) == (4, None)
    assert spelling.rows.to_numpy().tolist() == [["p", "a", "1", 1], ["q", "a", "1", 1]]
    assert (negative.error.line, negative.measure) == (5, "first_pass")
    assert negative.rows.to_numpy().tolist() == [["q", "a", "1", 2]]
    assert corpus.readings["first_pass"].min() == -5
    with pytest.raises(InputError, match="The text differs"):
        Corpus.from_tables(pd.read_csv(tmp_path / "t.csv"))


def test_a_word_that_no_reader_saw_as_the_texts_have_it_stops_at_once(tmp_path):
    (tmp_path / "texts.csv").write_text("text_id,text\na,The cat\nb,Dogs\n", "utf-8")
    assert read(tmp_path, HEAD + ROWS, texts="texts.csv").faults[0].error.line == 2
    with pytest.raises(InputError, match="line 6: The text differs"):
        read(tmp_path, HEAD + ROWS.replace("Dogs", "Cats"), texts="texts.csv")


def test_fixations_have_the_same_faults(tmp_path):
    WORDS.to_csv(tmp_path / "texts.csv", index=False)
    content = HEAD.replace("first_pass", "duration") + ROWS.removesuffix("q,b,1,Dogs,230\n")
    spelling, negative = read(tmp_path, content, format="fixations", texts="texts.csv").faults
    assert spelling.rows.to_numpy().tolist() == [["p", "a", "1", 1], ["q", "a", "1", 1]]
    assert negative.rows.to_numpy().tolist() == [["q", "a", "1", 1], ["q", "a", "1", 2]]


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("first_pass,regression_out", ["0,0", ",0", "200,0", "200,1"], [np.nan, np.nan, 0, 1]),
        ("skipped,regression_out", ["1,0", "0,0", "0,-", "0,None"], [np.nan, 0, np.nan, np.nan]),
        ("skipped,first_pass,regression_out", ["0,,1", "1,200,1", "1,,0"], [1, 1, np.nan]),
    ],
)
def test_there_is_no_regression_out_without_a_first_pass(tmp_path, header, cells, expected):
    rows = "".join(f"p,a,{position},w,{row}\n" for position, row in enumerate(cells, 1))
    corpus = read(tmp_path, HEAD.replace("first_pass", header) + rows)
    np.testing.assert_array_equal(corpus.readings["regression_out"], expected)


def test_none_in_a_column_of_blinks_is_no_blink(tmp_path):
    corpus = read(tmp_path, HEAD.replace("first_pass", "blink") + "p,a,1,The,NONE\np,a,2,cat,AFTER\n")
    assert corpus.readings["blink"].tolist() == [0, 1]


@pytest.mark.shared
def test_regressions_out_in_mouse_tracking_are_a_share_of_first_passes():
    files = sorted((SHARED / "data/experiments/motr-russian").glob("*.csv.gz"))
    table = pd.concat([pd.read_csv(path).assign(participant=path.name) for path in files], ignore_index=True)
    readings = table[["participant"]].assign(
        text_id=table.index, position=1, word="w", first_pass=table["gaze_duration"], regression_out=table["FPReg"]
    )
    assert Corpus.from_tables(readings, language="ru").readings["regression_out"].mean() == pytest.approx(
        0.067, abs=5e-4
    )


def test_tables_can_say_all_that_a_built_in_corpus_can():
    readings = WORDS.assign(participant=1, total=[200, 250])
    fixations = WORDS.assign(participant=1, duration=[200, 250], list="x")
    trials = pd.DataFrame({"participant": [1], "text_id": "a", "accuracy": 1.0})
    details = {"conventions": "dundee", "exclude": {"blinks": True}, "citation": "Our corpus.", "licence": "CC0."}
    corpus = Corpus.from_tables(
        readings, fixations=fixations, trials=trials, dropped={"lost": 2}, notes="Hm.", **details
    )
    assert {name: getattr(corpus, name) for name in details} == details
    assert (corpus.dropped, corpus.notes) == ((("lost", 2),), ("Hm.",))
    assert corpus.trials[["participant", "trial", "accuracy", "list"]].to_numpy().tolist() == [["1", "1", 1.0, "x"]]
    assert wordcost.measures(corpus)["first_pass"].tolist() == [200, 250]
    with pytest.raises(InputError, match="participant 1, text_id a, trial 1 is not in the trials"):
        Corpus.from_tables(readings, trials=trials.assign(participant=2))
