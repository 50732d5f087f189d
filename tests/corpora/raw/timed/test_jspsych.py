"""jsPsych's plugins for self-paced reading and Maze, as CSV and as JSON."""

import json

import pytest
from recorded import as_csv, expected, experiment, found, jspsych, jspsych_records

from wordcost import InputError, StudyError, WordcostWarning, read_raw

PEOPLE = experiment()
OWN = {"columns": {"word": "stimulus"}, "screens": {"task": "reading"}}


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize("plugin", ["self-paced-reading", "self-paced-reading-1", "spr", "maze", "maze-events"])
def test_each_plugin_gives_the_times_and_the_answers(saved, plugin, form):
    readings = read_raw(saved(jspsych(PEOPLE, plugin, form)))
    assert found(readings) == expected(PEOPLE)
    assert readings.groupby("condition").size().to_dict() == {"a": 40, "b": 40}
    if "maze" in plugin:
        assert readings["correct"].tolist() == [mark for trials in PEOPLE for trial in trials for mark in trial.choices]


def test_a_screen_for_each_word_is_read_once_the_screens_are_named(saved):
    path = saved(jspsych(PEOPLE, "own"))
    with pytest.raises(InputError, match="Your own columns are named with columns"):
        read_raw(path)
    with pytest.raises(StudyError, match="Say which screens are words"):
        read_raw(path, columns=OWN["columns"])
    assert found(read_raw(path, **OWN)) == expected(PEOPLE)


def test_sentences_that_nothing_names_are_parted_by_other_screens(saved):
    unnamed = [
        {name: cell for name, cell in record.items() if name not in ("type", "item", "condition")}
        for record in jspsych_records(PEOPLE, "own")
    ]
    assert found(read_raw(saved(json.dumps(unnamed)), **OWN)) == expected(PEOPLE)


def test_sessions_with_no_participant_are_told_apart_by_file_or_by_trial_index(saved, tmp_path):
    sessions = [jspsych([trials], saved="json").replace("prolific_pid", "code") for trials in PEOPLE]
    for number, text in enumerate(sessions):
        saved(text, f"data/run{number}.json")
    assert found(read_raw(tmp_path / "data")) == expected(PEOPLE)
    assert found(read_raw(saved("\n".join(sessions)))) == expected(PEOPLE)


def test_joined_files_may_order_their_columns_differently(saved):
    records = jspsych_records(PEOPLE, "spr")
    half = [record["trial_index"] for record in records].index(0, 1)
    backwards = [dict(reversed(record.items())) for record in records[half:]]
    text = as_csv(records[:half], json.dumps) + as_csv(backwards, json.dumps)
    assert found(read_raw(saved(text))) == expected(PEOPLE)


def test_a_long_first_screen_does_not_hide_the_format(saved):
    records = [{"stimulus": "Consent. " * 2000, "trial_type": "x", "trial_index": 0}, *jspsych_records(PEOPLE, "spr")]
    assert found(read_raw(saved(json.dumps(records)))) == expected(PEOPLE)


def test_lists_that_do_not_tally_are_counted_and_their_question_goes_to_no_other_sentence(saved):
    people = [[trial._replace(answer=1 - i) for i, trial in enumerate(PEOPLE[0][:2])]]
    records = jspsych_records(people, "self-paced-reading")
    [record for record in records if "spr_rts" in record][1]["spr_rts"].pop()
    with pytest.warns(WordcostWarning, match=r"more or fewer times than words|follow no timed sentence"):
        readings = read_raw(saved(json.dumps(records)))
    assert found(readings) == expected([people[0][:1]])


def maze(**more):
    return {"trial_type": "maze", "trial_index": 1, "words": ["A", "cat", "sat."], "correct": [1, 1, 1]} | more


def test_a_maze_that_ends_at_a_wrong_choice_has_no_later_times(saved):
    readings = read_raw(saved(json.dumps([maze(rt=[900, 700], correct=[1, 0])])))
    assert readings[["reading_time", "correct"]].fillna(-1).to_numpy().tolist() == [[900, 1], [700, 0], [-1, -1]]


def test_a_maze_may_have_a_record_for_each_word(saved):
    records = [
        {"trial_type": "x", "trial_index": i, "item": 1, "word": word, "foil": "of", "rt": 700, "correct": i == 0}
        for i, word in enumerate(["A", "cat."])
    ]
    assert read_raw(saved(as_csv(records)))["correct"].tolist() == [1, 0]


def test_a_trial_knows_the_label_of_its_context(saved):
    kinds = [("setup", 1), ("1-context", 1), ("NP", 1), ("VP", 2)]
    records = [maze(rt=[9, 8, 7], type=kind, item=item) for kind, item in kinds]
    trials = read_raw(saved(json.dumps(records)), table="trials")
    assert trials["previous_label"].fillna("").tolist() == ["", "setup", "1-context", ""]


def test_an_expected_answer_is_not_taken_for_accuracy(saved):
    text = jspsych(PEOPLE, saved="json").replace('"correct": true', '"correct": "yes"')
    assert read_raw(saved(text.replace('"correct": false', '"correct": "no"')))["accuracy"].isna().all()


def test_a_maze_must_say_which_choices_were_right(saved):
    text = jspsych(PEOPLE, "maze")
    right = read_raw(saved(text))["correct"]
    assert read_raw(saved(text.replace("correct", "Correct", 1)))["correct"].equals(right)
    path = saved(text.replace("correct", "hits", 1))
    with pytest.raises(InputError, match="which choices were right"):
        read_raw(path)
    assert read_raw(path, columns={"correct": "hits"})["correct"].equals(right)
