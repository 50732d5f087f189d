"""Form answers, workers' IDs and addresses reach no output."""

import json

import pandas as pd
import pytest
from helpers import quiet
from recorded import (
    MAIL,
    NAME,
    PRIVATE,
    WORKER,
    dmdx,
    experiment,
    ibex,
    ibex_raw,
    jspsych,
    jspsych_records,
    motr,
    pcibex,
    psychopy,
)

import wordcost
from wordcost import StudyError, read_raw

WRITERS = {
    "ibex": ibex,
    "ibex, raw": ibex_raw,
    "pcibex": pcibex,
    "pcibex, keys": lambda people: pcibex(people, "keys"),
    "jspsych": jspsych,
    "jspsych, maze": lambda people: jspsych(people, "maze", "json"),
    "psychopy": lambda people: psychopy(people).replace(",1,Ottilie", f",{WORKER},Ottilie"),
    "dmdx": dmdx,
    "motr": lambda people: motr(people[0]),
}


def leaked(text):
    return [secret for secret in PRIVATE if secret in text]


@pytest.mark.parametrize("n_participants", [1, 4])
@pytest.mark.parametrize("name", WRITERS)
def test_read_prints_nothing_private(cli, saved, name, n_participants):
    text = WRITERS[name](experiment(n_participants=n_participants))
    assert leaked(text)
    for table in ("readings", "trials"):
        outcome = cli("read", saved(text), "--table", table)
        assert (outcome.status, leaked(outcome.out + outcome.err)) == (0, [])


@pytest.mark.parametrize("name", WRITERS)
def test_no_error_quotes_anything_private(cli, saved, name):
    path = saved(WRITERS[name](experiment()))
    others = [["--format", format] for format in ("linger", "dmdx", "motr", "psychopy") if format not in name]
    for arguments in (*others, ["--pattern", "none{item}"], ["--column", "size=absent"]):
        outcome = cli("read", path, *arguments)
        assert (outcome.status, leaked(outcome.out + outcome.err)) == (2, [])
    outcome = cli("fit", path, "time ~ 1 + (1 | participant)")
    assert (outcome.status, leaked(outcome.out + outcome.err)) == (2, [])


@quiet
@pytest.mark.parametrize("name", ["ibex", "pcibex", "jspsych"])
def test_a_study_writes_nothing_private(saved, tmp_path, monkeypatch, no_figures, name):
    monkeypatch.setenv("WORDCOST_CACHE", str(tmp_path / "out" / "cache"))
    corpus = {"format": name, "path": saved(WRITERS[name](experiment())), "language": "en"}
    analysis = {"baseline": "length + (1 | participant)", "models": {"more": "+ sentence_position"}}
    wordcost.run({"output": tmp_path / "out" / "results", "corpora": {"lab": corpus}, "analysis": analysis})
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert "report.html" in [path.name for path in files]
    for path in files:
        table = pd.read_parquet(path) if path.suffix == ".parquet" else None
        assert leaked(path.read_text("latin-1") if table is None else table.to_csv()) == [], path


def with_column(people, name, value_of):
    records = jspsych_records(people, "spr")
    return json.dumps([record | {name: value_of(record)} for record in records])


@pytest.mark.parametrize("n_participants", [1, 4])
def test_a_column_about_the_texts_is_kept_and_one_that_was_typed_is_not(saved, n_participants):
    people = experiment(n_participants=n_participants)
    about = with_column(people, "verb class", lambda record: f"v{record.get('item', 0) % 2}")
    assert set(read_raw(saved(about))["verb_class"]) == {"v0", "v1"}
    typed = with_column(people, "recall", lambda record: f"{NAME} {record['trial_index']} {record['prolific_pid']}")
    assert "recall" not in read_raw(saved(typed))
    once = with_column(
        people, "contact", lambda record: record["prolific_pid"] if record["trial_index"] > 4 else "none"
    )
    assert "contact" not in read_raw(saved(once))


def test_a_column_is_shown_if_it_is_named(saved):
    path = saved(pcibex(experiment(n_participants=1)).replace(WORKER, MAIL))
    assert set(read_raw(path, columns={"participant": "id"})["participant"]) == {MAIL}
    with pytest.raises(StudyError, match="no column 'itme' for set"):
        read_raw(path, columns={"set": "itme"})
    with pytest.raises(StudyError, match="wordcost makes trial itself"):
        read_raw(path, columns={"trial": "id"})
