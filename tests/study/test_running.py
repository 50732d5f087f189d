"""Mistakes found early, the cache, interrupted runs, and what the outputs hold."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from helpers import quiet, readings, small_study

import wordcost
from wordcost import Column
from wordcost.demo.example import recovery, run_demo

pytestmark = quiet
STUDY = """format = 1
[corpora.lab]
path = "times.csv"
language = "en"
[predictors.slow]
kind = "slow"
[predictors.own]
kind = "table"
path = "own.csv"
values = ["v"]
[analysis]
spillover = 1
baseline = "length + (1 | participant)"
[analysis.models]
more = "+ slow_v + own_v"
[analysis.exclude]
sentence_first = true
"""


def register_slow(version="1"):
    calls = []

    def slow(words, factor=1):
        calls.append(factor)
        return words.assign(v=words["position"] % 7 * factor)

    wordcost.register_predictor("slow", slow, columns=[Column(name="v")], version=version)
    return calls


@pytest.fixture
def folder(tmp_path, monkeypatch, no_figures):
    monkeypatch.setenv("WORDCOST_CACHE", str(tmp_path / "cache"))
    table = readings()
    table.to_csv(tmp_path / "times.csv", index=False)
    table.query("participant == 'p0'").rename(columns={"reading_time": "v"}).to_csv(tmp_path / "own.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY, "utf-8")
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "study.toml",
            "spillover",
            "spilover",
            "line 12: Unknown key 'spilover' in [analysis]. Did you mean 'spillover'?",
        ),
        ("study.toml", "sentence_first", "sentence_frist", "line 17: Unknown key 'sentence_frist'"),
        (
            "study.toml",
            "language",
            "langauge",
            "line 4: Unknown key 'langauge' in [corpora.lab]. Did you mean 'language'?",
        ),
        ("study.toml", "[analysis]", "[analyses]", "line 11: Unknown key 'analyses'"),
        ("study.toml", '"table"', '"tabel"', "line 8: Unknown kind of predictor 'tabel'. Did you mean 'table'?"),
        ("study.toml", "slow_v", "slow_w", "line 15: There is no column 'slow_w'. Did you mean 'slow_v'?"),
        ("study.toml", "(1 | participant)", "(1 | participant", "line 13: In the formula"),
        ("study.toml", "spillover = 1", "spillover = 1\nspillover = 2", "line 13: Duplicate key"),
        ("study.toml", "spillover = 1", 'spillover = "one"', "line 12: spillover = 'one' in [analysis] is not allowed"),
        ("study.toml", "spillover = 1", 'measures = ["go_past"]', "line 12: There is no column 'go_past'"),
        ("study.toml", "sentence_first", "line_first", "line 17: line_first needs a column 'line'"),
        (
            "study.toml",
            "sentence_first = true",
            'where.participant = "P1"',
            "participant is never 'P1'. Did you mean 'p1'?",
        ),
        ("study.toml", "format = 1", "format = 3", "line 1: This study has format 3"),
        ("study.toml", "own.csv", "onw.csv", "There is no such file. Did you mean 'own.csv'?"),
        ("own.csv", ",v", ",w", "own.csv: There is no column 'v'"),
        ("times.csv", "1,2,ferry", "1,1,The", "times.csv, line 3: Duplicate key"),
    ],
)
def test_a_mistake_gives_one_error_before_any_slow_work(cli, folder, file, old, new, message):
    calls = register_slow()
    edit(folder / file, old, new)
    outcome = cli("run", folder / "study.toml")
    assert (outcome.status, outcome.out, calls) == (2, "", [])
    assert message in outcome.err.splitlines()[-1]
    assert not (folder / "results").exists()


def test_one_odd_word_in_a_table_is_named_and_another_text_stops_the_run_before_any_slow_work(cli, folder):
    calls, table = register_slow(), pd.read_csv(folder / "own.csv")
    table.assign(word=table["word"].where(table["position"] < 2, "fairy")).to_csv(folder / "own.csv", index=False)
    outcome = cli("run", folder / "study.toml")
    assert (outcome.status, outcome.out, calls) == (2, "", [])
    assert "own.csv, line 3: The text differs at text_id 1, position 2" in outcome.err.splitlines()[-1]
    table.to_csv(folder / "own.csv", index=False)
    edit(folder / "own.csv", "ferry", "fairy")
    assert "left out ('fairy' on line 3)" in cli("run", folder / "study.toml").err


def test_the_cache_follows_content_options_and_version(folder):
    def likelihood():
        return wordcost.run(folder / "study.toml").analyses[0].fits["more"].log_likelihood

    calls, first = register_slow(), likelihood()
    edit(folder / "study.toml", "length", "log_frequency")
    assert likelihood() != first
    edit(folder / "study.toml", "log_frequency", "length")
    assert (likelihood(), calls) == (first, [1])
    for path in (folder / "cache").rglob("*.npz"):
        path.write_bytes(path.read_bytes()[:60])
    assert (likelihood(), calls) == (first, [1, 1])
    edit(folder / "study.toml", 'kind = "slow"', 'kind = "slow"\nfactor = 2')
    likelihood()
    for name in ("times.csv", "own.csv"):
        (folder / name).write_text((folder / name).read_text("utf-8").replace("ferry", "boat"), "utf-8")
    likelihood()
    assert calls == [1, 1, 2, 2]
    for version, expected in (("2", [2]), (None, [2, 2])):
        calls = register_slow(version)
        likelihood(), likelihood()
        assert calls == expected


def test_a_warning_from_a_cached_stage_is_given_again(tmp_path, no_figures):
    (tmp_path / "train.txt").write_text("The ferry left.", "utf-8")
    study = small_study(tmp_path) | {"predictors": {"n": {"kind": "ngram", "train": tmp_path / "train.txt"}}}
    first, second = (wordcost.run(study).to_dict()["corpora"][0]["notes"] for _ in range(2))
    assert first == second
    assert any("vocabulary" in note for note in first)


KILLED = """
import os, sys, wordcost, wordcost.report.document as document
wordcost.register_predictor("slow", lambda words, factor: words.assign(v=words["position"] % 7 * factor),
                            columns=[wordcost.Column(name="v")], version="1")
document.write_report = lambda *_, **__: os._exit(9)
wordcost.run(sys.argv[1])
"""


def test_a_killed_run_leaves_earlier_results_whole_and_resumes(folder, monkeypatch):
    def outputs():
        return {
            p: p.read_bytes() for p in (folder / "results").rglob("*") if p.is_file() and "unfinished" not in str(p)
        }

    calls = register_slow()
    wordcost.run(folder / "study.toml")
    (folder / "results/tables/mine.txt").write_text("the user's own", "utf-8")
    before = outputs()
    edit(folder / "study.toml", 'kind = "slow"', 'kind = "slow"\nfactor = -3')
    assert subprocess.run([sys.executable, "-c", KILLED, folder / "study.toml"], capture_output=True).returncode == 9
    assert outputs() == before
    monkeypatch.setattr("wordcost.study.stages.engine.load_engine", None)
    wordcost.run(folder / "study.toml")
    assert calls == [1]
    assert outputs().keys() == before.keys()
    assert outputs() != before
    assert not list((folder / "results").glob(".*"))


def test_the_demo_recovers_what_was_planted_and_finds_nothing_in_noise(tmp_path):
    results = run_demo(tmp_path)
    table = recovery(results)
    assert len(table) == 20
    # A 95% interval misses one time in twenty, so this allows three standard errors.
    assert ((table["estimate"] - table["planted"]).abs() < 0.77 * (table["upper"] - table["lower"])).all()
    assert (table.query("planted > 0")["lower"] > 0).mean() > 0.9
    stored = json.loads((tmp_path / "results.json").read_text("utf-8"))
    assert (stored["format"], [corpus["languages"] for corpus in stored["corpora"]]) == (1, [["en"], ["fr"]])
    for analysis in stored["analyses"]:
        assert {
            "id",
            "corpus",
            "region_set",
            "measure",
            "transform",
            "family",
            "n_rows_read",
            "n_rows",
            "ledger",
            "models",
        } <= set(analysis)
        p = {row["name"]: row["p_value"] for row in analysis["comparison"]}
        assert p["ngram"] < 1e-6 < 0.05 < p["with noise"]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Simulated data." in page
    assert page.count('src="data:image/svg') == page.count("src=") >= 2 * 9
    assert len(list((tmp_path / "figures").glob("*-aic.*"))) == 3 * len(results.analyses)
    assert all(pd.read_csv(path)["simulated"].all() for path in (tmp_path / "tables").glob("*.csv"))


def test_init_writes_a_study_that_runs_and_overwrites_nothing(cli, tmp_path, no_figures):
    assert cli("init", tmp_path).status == 0
    assert "english-word-first_pass (simulated data)" in cli("run", tmp_path / "study.toml", "--jobs", 2).out
    (tmp_path / "study.toml").write_text("mine", "utf-8")
    assert (cli("init", tmp_path).status, (tmp_path / "study.toml").read_text("utf-8")) == (2, "mine")


def test_help_imports_nothing_heavy():
    code = "import sys, wordcost.cli; print({'pandas', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, encoding="utf-8").strip() == "set()"
