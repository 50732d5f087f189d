"""The command leaves a folder alone only when it would write the same again."""

import json

import numpy as np
import pytest
from helpers import readings

import wordcost

STUDY = """
format = 2
corpora.lab = { path = "times.csv", language = "en", simulated = true }
predictors.own = { kind = "drawn" }
[analysis]
baseline = "length + (1 | participant)"
spillover = 0
models.more = "+ own_value"
"""
UNCHANGED = "Nothing has changed"


@pytest.fixture
def rerun(cli, tmp_path, no_figures):
    def drawn(words):
        return words.assign(value=np.random.default_rng(0).normal(size=len(words)))

    wordcost.register_predictor("drawn", drawn, columns=[wordcost.Column(name="value")])
    readings().to_csv(tmp_path / "times.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY, "utf-8")
    return lambda *flags: cli("run", tmp_path / "study.toml", "--out", tmp_path / "out", *flags)


def test_an_unchanged_run_prints_the_same_and_warns_again(rerun):
    first, second = rerun(), rerun()
    assert UNCHANGED not in first.err
    assert UNCHANGED in second.err
    assert (second.status, second.out) == (0, first.out)
    warnings = [[line for line in one.err.splitlines() if line.startswith("Warning")] for one in (first, second)]
    assert warnings[0] == warnings[1]


def test_any_change_of_inputs_or_outputs_runs_it_again(rerun, tmp_path):
    out = tmp_path / "out"
    rerun("--no-report")
    changes = [
        lambda: None,  # The report is asked for now.
        lambda: readings(seed=1).to_csv(tmp_path / "times.csv", index=False),
        lambda: (tmp_path / "study.toml").write_text(STUDY + "reml = false\n", "utf-8"),
        lambda: (out / "report.html").write_text("edited", "utf-8"),
        lambda: (out / json.loads((out / "results.json").read_text("utf-8"))["files"][-1]).unlink(),
    ]
    for change in changes:
        change()
        outcome = rerun()
        assert outcome.status == 0
        assert UNCHANGED not in outcome.err
    assert UNCHANGED in rerun().err
