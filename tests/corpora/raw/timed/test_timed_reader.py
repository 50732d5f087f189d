"""From any program's files to a study's rows: the design, the ledger, and what a maze leaves out."""

import pytest
from helpers import ledger, quiet
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from recorded import (
    dmdx,
    expected,
    experiment,
    found,
    ibex,
    ibex_raw,
    jspsych,
    linger,
    motr,
    pcibex,
    psychopy,
    rows_used,
)

from wordcost import InputError, StudyError, WordcostError, load_corpus, read_raw

pytestmark = quiet
PEOPLE = experiment(n_participants=6)
PATTERN = "exp{item}_{condition}"
WRITERS = {
    "ibex": ("ibex", ibex),
    "ibex without comments": ("ibex", lambda people: ibex(people, "none")),
    "raw_results": ("ibex", ibex_raw),
    "pcibex": ("pcibex", pcibex),
    "keys": ("pcibex", lambda people: pcibex(people, "keys")),
    "linger": ("linger", linger),
    "jspsych": ("jspsych", jspsych),
    "json": ("jspsych", lambda people: jspsych(people, "spr", "json")),
    "psychopy": ("psychopy", psychopy),
}
quick = settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])


def changed(people, label, **fields):
    """With other fields in the first participant's trial of that label."""
    return [[trial._replace(**fields) if trial.label == label else trial for trial in people[0]], *people[1:]]


@pytest.mark.parametrize("name", WRITERS)
@quick
@given(seed=st.integers(0, 999), verb=st.text("ab7é猫,;%'\"#?-.", min_size=1, max_size=6))
def test_any_word_and_its_time_come_back(saved, name, seed, verb):
    format, write = WRITERS[name]
    people = experiment(seed, 2, 2, verb)
    assert found(read_raw(saved(write(people)), format=format)) == expected(people)


@pytest.mark.parametrize("name", WRITERS)
@quick
@given(share=st.floats(0, 1))
def test_a_file_that_ends_anywhere_gives_no_word_that_it_did_not_hold(saved, name, share):
    format, write = WRITERS[name]
    text, whole = write(PEOPLE[:2]), [row[:4] for row in expected(PEOPLE[:2])]
    try:
        rows = [row[:4] for row in found(read_raw(saved(text[: int(share * len(text))]), format=format))]
    except WordcostError:
        rows = []
    assert rows == whole[: len(rows)]


def test_a_pattern_gives_the_design_and_fillers_get_none(saved):
    corpus = load_corpus("ibex", path=saved(ibex(PEOPLE)), language="en", pattern="{kind}{item}_{condition}")
    design = corpus.texts.set_index("text_id")[["item", "condition"]]
    assert design.loc["exp2_b"].tolist() == ["2", "b"]
    assert design.loc[["filler1", "practice1"]].isna().all(axis=None)


def test_a_pattern_that_fits_nothing_shows_the_labels(saved):
    with pytest.raises(StudyError, match=r"No label fits the pattern 'RRC\{item\}'.*practice1"):
        read_raw(saved(ibex(PEOPLE)), pattern="RRC{item}")


@pytest.mark.parametrize(("counted", "accuracy"), [("all", 2 / 3), ("items", 1), ("fillers", 0)])
def test_accuracy_is_taken_before_fillers_go_and_never_from_practice(saved, counted, accuracy):
    people = [[trial._replace(answer=int(trial.kind == "exp")) for trial in PEOPLE[0]]]
    keys = {"pattern": PATTERN, "keep_fillers": False, "accuracy_on": counted}
    corpus = load_corpus("ibex", path=saved(ibex(people)), language="en", **keys)
    assert corpus.participants["participant_accuracy"].tolist() == [pytest.approx(accuracy)]
    assert (len(corpus.readings), corpus.dropped) == (20, (("filler, practice or another experiment", 7),))


def test_every_row_is_used_or_is_in_the_ledger(saved, tmp_path):
    people = changed(PEOPLE, "exp2_a", times=[300, -2080, 0, 300, 300])
    people = changed(people, "exp4_a", words=["The", "jugde", "left,", "we", "think."])
    text = linger([*people, PEOPLE[1][:1]]) + "7 exp 1 a 0\n"
    analysis = rows_used(tmp_path, format="linger", path=saved(text))
    assert ledger(analysis) == {
        "ragged or cut-off row": 1,
        "incomplete submission (under 50% of the usual trials)": 2,
        "negative time": 1,
        "word spelt otherwise than for most readers": 1,
        "no reading_time": 1,
    }
    assert len(analysis.table) == len(expected(PEOPLE)) - 3


def mazes():
    """Only the first participant makes a wrong choice, at the third word of one sentence."""
    people = [[trial._replace(choices=[1] * 5) for trial in trials if trial.kind == "exp"] for trials in PEOPLE]
    return changed(people, "exp2_a", choices=[1, 1, 0, 1, 1])


@pytest.mark.parametrize(
    ("keys", "left_out"),
    [
        ({}, {"first word of a maze": 24, "wrong choice": 1}),
        ({"wrong_choices": "rest"}, {"first word of a maze": 24, "wrong choice": 1, "after a wrong choice": 2}),
        ({"wrong_choices": "keep", "keep_first_word": True}, {}),
    ],
)
def test_a_maze_loses_its_first_words_and_wrong_choices(saved, tmp_path, keys, left_out):
    assert ledger(rows_used(tmp_path, format="jspsych", path=saved(jspsych(mazes(), "maze")), **keys)) == left_out


@pytest.mark.parametrize(
    ("format", "text", "keys", "lost"),
    [
        ("jspsych", jspsych(mazes(), "maze"), {"columns": {"item": "item"}}, ["middle"]),
        ("jspsych", jspsych(mazes(), "maze"), {"wrong_choices": "rest"}, ["middle", "end"]),
        ("ibex", ibex(mazes(), maze=True), {}, ["middle", "end"]),
        ("dmdx", dmdx(mazes()), {}, ["middle", "end"]),
    ],
    ids=["word", "rest", "ibex", "dmdx"],
)
def test_a_region_is_never_the_sum_of_just_some_of_its_words(saved, tmp_path, format, text, keys, lost):
    spans = {"middle": (2, 3), "end": (4, 5)}
    regions = {"kind": "position", "at": {name: list(span) for name, span in spans.items()}}
    for label, (first, last) in spans.items():
        own = regions | {"at": {label: regions["at"][label]}}
        table = rows_used(tmp_path, own, format=format, path=saved(text), **keys).table
        trials = [trial for trials in mazes() for trial in trials if label not in lost or all(trial.choices)]
        assert sorted(table["reading_time"]) == sorted(sum(trial.times[first - 1 : last]) for trial in trials)


@pytest.mark.parametrize(("delimiter", "time"), [(";", "1.390"), (";", "1 390"), ("\t", "1,390")])
@pytest.mark.parametrize("write", [ibex, lambda people: jspsych(people, "self-paced-reading-1"), lambda p: motr(p[0])])
def test_a_mark_between_thousands_is_refused(saved, write, delimiter, time):
    people = changed(experiment(verb="left"), "exp2_a", times=[300, 1390, 300, 300, 300], choices=[1] * 5)
    with pytest.raises(InputError, match="mark between thousands"):
        read_raw(saved(write(people).replace(",", delimiter).replace("1390", time)))
