"""PCIbex: columns that change, controllers, choices and key presses."""

import re

import pytest
from recorded import expected, experiment, found, pcibex

from wordcost import InputError, StudyError, WordcostWarning, load_corpus, read_raw

PEOPLE = experiment()


@pytest.mark.parametrize("comments", ["changes", "whole", "groups", "none"])
@pytest.mark.parametrize("layout", ["controller", "selector", "keys"])
def test_each_layout_gives_the_times_and_the_answers(saved, layout, comments):
    assert found(read_raw(saved(pcibex(PEOPLE, layout, comments)))) == expected(PEOPLE)


@pytest.mark.parametrize("comments", ["changes", "groups"])
def test_item_and_condition_come_from_the_logged_columns(saved, comments):
    trials = read_raw(saved(pcibex(PEOPLE, comments=comments)), table="trials")
    assert trials[["item", "condition"]].fillna("").to_numpy().tolist() == [
        [str(trial.item), trial.condition or ""] for trials in PEOPLE for trial in trials
    ]


def test_a_controller_may_have_any_name(saved):
    assert found(read_raw(saved(pcibex(PEOPLE).replace("DashedSentence", "OurWindow")))) == expected(PEOPLE)


@pytest.mark.parametrize("comments", ["changes", "none"])
def test_a_maze_is_read(saved, comments):
    trial = PEOPLE[0][0]._replace(words=list("abc"), times=[900, 700, 800], choices=[1, 0, 1])
    readings = read_raw(saved(pcibex([[trial]], "maze", comments)))
    assert readings[["position", "reading_time", "correct"]].fillna(-1).to_numpy().tolist() == [
        [1, 900, 1],
        [2, 700, 0],
        [3, -1, -1],
    ]


def test_rows_that_are_logged_twice_are_marked_and_analysed_once(saved):
    path = saved(re.sub(r"(.*,DashedSentence,1,Try,.*\n)", r"\1\1", pcibex(PEOPLE)))
    assert read_raw(path)["repeated"].sum() == 4
    corpus = load_corpus("pcibex", path=path, language="en")
    assert (len(corpus.readings), corpus.dropped) == (len(expected(PEOPLE)), (("repeated row", 4),))


@pytest.mark.parametrize(
    ("right", "wrong"), [("correct", "incorrect"), ("isCorrect", "isIncorrect"), ("CORRECT", "not_correct")]
)
def test_a_selected_element_is_right_by_its_name(saved, right, wrong):
    text = pcibex(PEOPLE, "selector").replace("answer_correct", right).replace("foil", wrong)
    assert found(read_raw(saved(text))) == expected(PEOPLE)


def test_other_names_give_no_accuracy_until_the_right_one_is_named(saved):
    path = saved(pcibex(PEOPLE, "selector").replace("answer_correct", "right").replace("foil", "wrong"))
    assert read_raw(path)["accuracy"].isna().all()
    assert found(read_raw(path, right_answer="right")) == expected(PEOPLE)
    with pytest.raises(StudyError, match="No answer is right by right_answer = 'rihgt'"):
        read_raw(path, right_answer="rihgt")


def test_the_right_answer_may_be_in_a_logged_column(saved):
    people = [[trial._replace(condition="b", answer=1) for trial in PEOPLE[0][:2]]]
    text = pcibex(people, "selector").replace("answer_correct", "A", 1).replace("answer_correct", "B")
    assert read_raw(saved(text), table="trials", right_answer="condition")["accuracy"].tolist() == [0, 1]


def test_a_number_that_a_line_break_takes_leaves_no_gap(saved):
    text = pcibex(PEOPLE, "keys").replace(",4-think", ",5-think").replace(",3-we", ",4-we")
    assert found(read_raw(saved(text))) == expected(PEOPLE)


def test_a_lost_key_press_is_not_added_to_the_next_segment(saved):
    with pytest.warns(WordcostWarning, match=r"row \(1\); key press in a trial that has a ragged|no timed sentence"):
        readings = read_raw(saved(pcibex(PEOPLE, "keys").replace("0-Try,", "0-Try,,", 1)), table="readings")
    assert found(readings) == expected(PEOPLE)[2:]


def test_without_a_first_press_the_study_says_what_a_key_does(saved):
    path = saved(re.sub(".*-start,.*\n", "", pcibex([PEOPLE[0][:1]], "keys")))
    with pytest.raises(InputError, match="set key_shows"):
        read_raw(path)
    time = PEOPLE[0][0].times[1]
    assert read_raw(path, key_shows=False)["reading_time"].fillna(-1).tolist() == [-1, time]
    assert read_raw(path, key_shows=True)["reading_time"].fillna(-1).tolist() == [time, -1]


def test_event_times_that_excel_has_rounded_are_refused(saved):
    with pytest.raises(InputError, match="has rounded EventTime"):
        read_raw(saved(re.sub(",1600000[0-9]{6},", ",1.6E+12,", pcibex(PEOPLE, "keys"))))
