"""PsychoPy's loops over words, and its lists of key presses."""

import csv
import io
import re

import pytest
from recorded import as_csv, expected, experiment, found, psychopy

from wordcost import InputError, WordcostWarning, read_raw

PEOPLE = experiment()


def records(layout):
    return list(csv.DictReader(io.StringIO(psychopy(PEOPLE, layout))))


def without(rows, *names):
    return as_csv([{name: cell for name, cell in row.items() if name not in names} for row in rows])


@pytest.mark.parametrize("layout", ["rows", "lists", "masked"])
def test_each_layout_gives_durations_in_ms(saved, layout):
    readings = read_raw(saved(psychopy(PEOPLE, layout), encoding="utf-8-sig"), columns={"label": "kind"})
    assert found(readings) == expected(PEOPLE)
    assert readings.groupby("label").size().to_dict() == {"exp": 80, "filler": 20, "practice": 8}


@pytest.mark.parametrize("lacking", ["word", "sentence"])
def test_the_words_come_from_either_column(saved, lacking):
    assert found(read_raw(saved(without(records("rows"), lacking)))) == expected(PEOPLE)


def test_a_column_named_word_may_be_the_critical_word(saved):
    for layout in ("rows", "lists"):
        assert found(read_raw(saved(as_csv([row | {"word": "left"} for row in records(layout)])))) == expected(PEOPLE)


def test_a_loop_over_words_may_store_all_keys(saved):
    rows = [row | {"space.rt": row["space.rt"] and f"[{row['space.rt']}]"} for row in records("rows")]
    rows[1]["space.rt"] = rows[1]["space.rt"].replace("]", ", 0.9]")
    assert found(read_raw(saved(as_csv(rows)))) == expected(PEOPLE)


def test_a_script_may_store_durations_in_ms(saved):
    trials = (trial for trials in PEOPLE for trial in trials)
    rows = [row | {"times": next(trials).times} for row in records("lists") if row["space.rt"]]
    assert found(read_raw(saved(as_csv(rows)), columns={"reading_time": "times"})) == expected(PEOPLE)


def test_a_stray_press_costs_its_sentence_and_shifts_no_time(saved):
    rows = records("lists")
    rows[1]["space.rt"] = rows[1]["space.rt"].replace("]", ", 0.1]")
    with pytest.warns(WordcostWarning, match=r"more or fewer key presses than words \(3\)"):
        assert found(read_raw(saved(as_csv(rows)))) == expected(PEOPLE)[2:]


def test_a_sentence_is_divided_at_its_marks(saved):
    text = as_csv([{"sentence": "The cat / sat.", "key.rt": [0.5, 0.8], "psychopyVersion": "2024"}])
    readings = read_raw(saved(text), region_mark="/")
    assert readings[["word", "reading_time"]].to_numpy().tolist() == [["The cat", 500], ["sat.", 300]]


def test_semicolons_and_decimal_commas_are_read(saved):
    rows = [[re.sub(r"^([0-9])\.", r"\1,", cell) for cell in row] for row in csv.reader(io.StringIO(psychopy(PEOPLE)))]
    csv.writer(text := io.StringIO(), delimiter=";").writerows(rows)
    assert found(read_raw(saved(text.getvalue()))) == expected(PEOPLE)


def test_what_cannot_be_told_is_asked_for(saved):
    with pytest.raises(InputError, match=r"may be those of reading\. Name one"):
        read_raw(saved(as_csv([row | {"mask.rt": row["space.rt"]} for row in records("rows")])))
    with pytest.raises(InputError, match="No column is known to hold the text"):
        read_raw(saved(without(records("rows"), "word", "sentence")))
