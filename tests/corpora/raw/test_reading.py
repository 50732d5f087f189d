"""`wordcost read`, and raw files that are given as something else."""

import io

import pandas as pd
import pytest
from recorded import dmdx, expected, experiment, found, ibex, ibex_raw, jspsych, linger, motr, pcibex, psychopy

from wordcost import InputError, load_corpus, read_raw
from wordcost.files.recognition import raw_format

PEOPLE = experiment()
FILES = [
    *(("ibex", text) for text in (ibex(PEOPLE), ibex(PEOPLE, "none", maze=True), ibex_raw(PEOPLE))),
    *(("pcibex", pcibex(PEOPLE, comments=comments)) for comments in ("changes", "none")),
    *(("jspsych", jspsych(PEOPLE, saved=form)) for form in ("csv", "json")),
    ("linger", linger(PEOPLE)),
    ("psychopy", psychopy(PEOPLE)),
    ("dmdx", dmdx(PEOPLE)),
    ("motr", motr(PEOPLE[0])),
]


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "results").write_text(ibex(PEOPLE), "utf-8")
    return path


@pytest.mark.parametrize(("format", "text"), FILES, ids=[format for format, _ in FILES])
def test_a_raw_file_given_as_a_table_is_named(cli, path, format, text):
    path.write_text(text, "utf-8")
    assert raw_format(path) == raw_format(path.parent) == format
    with pytest.raises(InputError, match=f'format = "{format}".*wordcost read results --format {format}'):
        load_corpus("table", path=path, language="en")
    outcome = cli("fit", path, "time ~ 1 + (1 | participant)")
    assert outcome.status == 2
    assert f"--format {format}" in outcome.err


@pytest.mark.parametrize(
    "text",
    [
        "participant,text_id,position,word,reading_time\np1,a,1,Dogs,310\n",
        "subj expt item cond pos word region rt\n1 gap 4 a 0 The NP 412\n1 gap 4 a 1 dog NP 380\n",
        "1 2 3 4 0 6 7 8\n1 2 3 4 1 6 7 8\n",
        "[[1, 2], [3, 4]]",
        "",
    ],
)
def test_an_ordinary_table_is_not_taken_for_a_raw_file(path, text):
    path.write_text(text, "utf-8")
    assert raw_format(path) is None
    with pytest.raises(InputError, match="format was not recognised"):
        read_raw(path)


def test_a_wrong_format_names_the_right_one(cli, path):
    assert "Its format is ibex." in cli("read", path, "--format", "linger").err
    assert "Its files have the format ibex." in cli("read", path.parent, "--format", "linger").err
    assert "Did you mean 'ibex'?" in cli("read", path, "--format", "ibx").err


def test_read_prints_what_read_raw_returns(cli, path):
    outcome = cli("read", path, "--pattern", "exp{item}_{condition}")
    text = dict.fromkeys(["participant", "item"], "str")
    printed = pd.read_csv(io.StringIO(outcome.out), sep="\t", dtype=text, keep_default_na=False, na_values=[""])
    assert (outcome.status, outcome.err, found(printed)) == (0, "", expected(PEOPLE))
    assert printed[["item", "condition"]].equals(read_raw(path, pattern="exp{item}_{condition}")[["item", "condition"]])


def test_trials_are_in_the_order_of_presentation(cli, path):
    trials = pd.read_csv(io.StringIO(cli("read", path, "--table", "trials").out), sep="\t")
    assert trials[["label", "presentation_order"]].to_numpy().tolist() == [
        [trial.label, order] for trials in PEOPLE for order, trial in enumerate(trials, 1)
    ]


def test_any_key_of_the_format_can_be_given(cli, path):
    path.write_text(dmdx(PEOPLE), "utf-8")
    assert cli("read", path, "--key", "parts=100", "--table", "trials").out.split("\n")[1].split("\t")[1] == "20"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--table", "fixations"], "hold no fixations"),
        (["--table", "trial"], "Did you mean 'trials'"),
        (["--key", "pattern"], "Write a name, = and its value"),
        (["--key", "patern=x"], "Did you mean 'pattern'"),
        (["--pattern", "{item"], "in braces"),
    ],
)
def test_a_mistake_gets_one_message(cli, path, arguments, message):
    outcome = cli("read", path, *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
