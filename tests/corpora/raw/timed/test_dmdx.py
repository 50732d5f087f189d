"""Maze in DMDX, with and without its words."""

import pytest
from helpers import quiet
from recorded import dmdx, experiment

from wordcost import InputError, WordcostWarning, load_corpus, read_raw, run

TRIAL = experiment()[0][0]._replace(kind="exp", condition="a", times=[900, 700, 800], choices=[1, 1, 1])
PEOPLE = [[TRIAL], [TRIAL._replace(times=[950, 650, 600], choices=[1, 0, 1])]]
ROWS = [["1", 1, 900, 1], ["1", 2, 700, 1], ["1", 3, 800, 1], ["2", 1, 950, 1], ["2", 2, 650, 0]]


def rows(readings):
    return readings[["participant", "position", "reading_time", "correct"]].to_numpy().tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_negative_time_is_a_wrong_choice_whatever_the_encoding(saved, encoding):
    readings = read_raw(saved(dmdx(PEOPLE).replace("LAB", "LABÖ"), "a.azk", encoding))
    assert rows(readings) == ROWS
    assert set(readings["item"]) == {"12"}


def test_the_clock_on_time_may_follow_and_a_cut_row_is_counted(saved):
    with pytest.warns(WordcostWarning, match=r"ragged or cut-off row \(1\)"):
        assert rows(read_raw(saved(dmdx(PEOPLE).replace(".00\n", ".00  1234.50\n") + "13000   7"))) == ROWS


def test_codes_may_have_fewer_digits_for_the_word(saved):
    assert rows(read_raw(saved(dmdx(PEOPLE).replace(" 1200", "  120")), parts=100)) == ROWS


def test_without_texts_there_are_positions_and_no_words(saved):
    corpus = load_corpus("dmdx", path=saved(dmdx(PEOPLE)), language="en")
    assert (corpus.has_words, corpus.words["position"].tolist()) == (False, [1, 2, 3])


def test_texts_give_the_words_the_design_and_the_regions(saved):
    texts = saved("text_id,item,condition,text\n12,3,high,The cat / sat.\n", "texts.csv")
    corpus = load_corpus("dmdx", path=saved(dmdx(PEOPLE)), language="en", texts=texts, region_mark="/")
    assert corpus.words[["word", "segment"]].to_numpy().tolist() == [["The", "1"], ["cat", "1"], ["sat.", "2"]]
    assert corpus.trials[["item", "condition"]].to_numpy().tolist() == [["3", "high"]] * 2


def test_texts_with_other_numbers_are_refused(saved):
    with pytest.raises(InputError, match="12"):
        read_raw(saved(dmdx(PEOPLE)), texts=saved("text_id,text\n5,The cat sat.\n", "texts.csv"))


@quiet
def test_a_study_without_words_tests_a_predictor_and_writes_its_report(saved, tmp_path, no_figures):
    corpus = {"format": "dmdx", "path": saved(dmdx(experiment(n_participants=6))), "language": "en"}
    analysis = {"baseline": "1 + (1 | participant)", "models": {"later": "+ position"}}
    results = run({"format": 2, "output": tmp_path / "out", "corpora": {"lab": corpus}, "analysis": analysis})
    assert results.analyses[0].effects["predictor"].tolist() == ["position"]
    assert "first word of a maze" in (tmp_path / "out" / "report.html").read_text("utf-8")
