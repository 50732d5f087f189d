"""Specifications, and the same numbers on one core, on two and on a cluster."""

import io
import os
import shutil
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import pytest
from helpers import MATERIAL, quiet, readings, small_study

import wordcost
from wordcost import StudyError, UnavailableError
from wordcost.core.execution import Execution
from wordcost.core.progress import track
from wordcost.report.sections import answer

pytestmark = [quiet, pytest.mark.usefixtures("no_figures")]
NGRAMS = {
    name: {"kind": "ngram", "train": MATERIAL / "texts-en.txt", "order": n} for name, n in (("bi", 2), ("uni", 1))
}


def study(folder, alternatives=None, **analysis):
    table = readings().assign(total=lambda t: t["reading_time"] * 1.5 + t["position"] % 7)
    options = {
        "models": {"seen": "+ bi_surprisal"},
        "spillover": 0,
        "participant_slopes": True,
        "measures": "reading_time",
    }
    return small_study(folder, table, robustness=alternatives, **options | analysis) | {
        "predictors": NGRAMS,
        "table_formats": "csv",
    }


def test_every_combination_gives_what_it_would_as_a_study_of_its_own(tmp_path):
    alternatives = {
        "measures": ["reading_time", "total"],
        "regions": ["word", "pairs"],
        "transforms": ["none", "log"],
        "predictors": ["bi", "uni"],
        "exclude": {"usual": {}, "strict": {"outlier_sd": 2}},
    }
    regions = {"regions": {"pairs": {"kind": "window", "left": 1, "right": 0}}}
    exclude = {"sentence_first": True}
    results = wordcost.run(
        study(tmp_path, alternatives, exclude=exclude, measures="total", participant_slopes=False) | regions
    )
    found = results.robustness.set_index(["measure", "region_set", "transform", "predictor", "exclusions"])
    assert (len(found), found.index.is_unique, found["aic_gain"].nunique()) == (32, True, 32)
    own = {"models": {"seen": "+ uni_surprisal"}, "transform": "log", "exclude": exclude | {"outlier_sd": 2}}
    for key, alone in (
        (("total", "pairs", "none", "bi", "usual"), results.analyses[0]),
        (
            ("reading_time", "word", "log", "uni", "strict"),
            wordcost.run(study(tmp_path, participant_slopes=False, **own)).analyses[0],
        ),
    ):
        test, effect = alone.to_dict()["tests"][0], alone.effects.iloc[0]
        expected = [len(alone.table), test["aic_gain"], test["p_value"], effect["estimate"], effect["upper"]]
        assert found.loc[key, ["n_rows", "aic_gain", "p_value", "estimate", "upper"]].tolist() == pytest.approx(
            expected
        )
    response = alone.fits["seen"].predict() + alone.fits["seen"].residuals()
    assert found.loc[key, "standardised"] == pytest.approx(effect["per_sd"] / response.std())
    sentence = answer.robustness(results._record.robustness[0])
    assert f"in {(found['aic_gain'] > 0).sum()} of 32 specifications" in sentence
    assert f"includes zero in {(found['lower'] * found['upper'] < 0).sum()}." in sentence


def test_a_specification_that_cannot_be_fitted_is_counted_and_the_others_stand(tmp_path):
    alternatives = {"exclude": {"all": {"min_duration": 5000}, "none": {}}}
    results = wordcost.run(study(tmp_path, alternatives, models={"kinds": "+ factor(length > 4)"}))
    (curve,) = results.to_dict()["robustness"]
    assert [row["error"] and row["error"][:6] for row in curve["specifications"]] == ["No row", None]
    assert (curve["column"], answer.robustness(results._record.robustness[0])[-32:]) == (
        None,
        "Of all 2, 1 could not be fitted.",
    )
    assert len(results.figures["lab-robustness-1-curve"].data) == 1


@pytest.mark.parametrize(
    ("alternatives", "message"),
    [
        ({"transform": "log"}, "Did you mean 'transforms'"),
        ({"measures": ["totl"]}, "Did you mean 'total'"),
        ({"regions": ["words"]}, "Unknown region set 'words'"),
        ({"models": ["sen"]}, "Did you mean 'seen'"),
        ({"predictors": ["uni", "bi"]}, "No model uses 'uni'"),
        ({"exclude": {"a": {"digit": True}}}, r"'digit' in \[analysis.robustness.exclude.a\]"),
        ({"exclude": {str(i): {} for i in range(5001)}}, "5,001 specifications"),
    ],
)
def test_a_wrong_alternative_is_refused_before_any_fit(tmp_path, monkeypatch, alternatives, message):
    monkeypatch.setattr("wordcost.study.pipeline.run_analyses", None)
    with pytest.raises(StudyError, match=message):
        wordcost.run(study(tmp_path, alternatives))


@dataclass
class Dying:
    """Does its work, but the first process to get a logarithm's specification dies with it in hand."""

    work: object
    mark: Path

    def __call__(self, *arguments):
        if arguments[-1].plan.transform == "log" and not self.mark.exists():
            self.mark.touch()
            os._exit(9)
        return self.work(*arguments)


def numbers(folder, monkeypatch, *, kill=False, **how):
    """All of results.json but the timings, from an empty cache."""

    def untimed(value):
        if isinstance(value, dict):
            return {key: untimed(one) for key, one in value.items() if key != "seconds"}
        return list(map(untimed, value)) if isinstance(value, list) else value

    shutil.rmtree(Path(os.environ["WORDCOST_CACHE"]) / "fits", ignore_errors=True)
    alternatives = {"transforms": ["none", "log"], "predictors": ["bi", "uni"]}
    checks = {"held_out": True, "folds": 2, "bootstrap": True, "simulations": 4, "participant_slopes": "per_comparison"}
    with monkeypatch.context() as patch:
        if kill:
            plain = Execution.map

            def dying(execution, work, items, description):
                is_chosen = description == "Specifications"
                return plain(execution, Dying(work, folder / "died") if is_chosen else work, items, description)

            patch.setattr(Execution, "map", dying)
        found = untimed(wordcost.run(study(folder, alternatives, **checks), **how).to_dict())
    assert (folder / "died").exists() == kill
    as_written = found["robustness"][0]["specifications"][0]
    assert as_written["aic_gain"] == found["analyses"][0]["tests"][0]["aic_gain"]
    return found


def test_two_cores_give_the_numbers_of_one_though_a_worker_dies(tmp_path, monkeypatch):
    assert numbers(tmp_path, monkeypatch) == numbers(tmp_path, monkeypatch, kill=True, jobs=2)


@pytest.mark.cluster
def test_a_cluster_gives_the_numbers_of_one_core_though_a_worker_dies(tmp_path, monkeypatch):
    from distributed import LocalCluster

    expected = numbers(tmp_path, monkeypatch)
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with (
        warnings.catch_warnings(action="ignore"),
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
    ):
        address = cluster.scheduler_address
        assert numbers(tmp_path, monkeypatch, kill=True, scheduler=address) == expected
        monkeypatch.setattr("wordcost.core.cluster.__version__", "0")
        with pytest.raises(UnavailableError, match="Install wordcost 0 on every worker"):
            wordcost.run(study(tmp_path), scheduler=address)
        monkeypatch.setattr("wordcost.core.cluster.TIMEOUT_SECONDS", 0.5)
    with pytest.raises(UnavailableError, match="No Dask scheduler answers"):
        wordcost.run(study(tmp_path), scheduler=address)


def test_bars_show_on_a_terminal_only(monkeypatch):
    for is_terminal in (False, True):
        stream = io.StringIO()
        stream.isatty = lambda answer=is_terminal: answer
        monkeypatch.setattr(sys, "stderr", stream)
        monkeypatch.setenv("TERM", "xterm")
        assert [(a, b) for a in track("ab", "[b]Outer") for b in track(iter([1]), "Inner", 1)] == [("a", 1), ("b", 1)]
        assert ("[b]Outer" in stream.getvalue(), sys.stderr) == (is_terminal, stream)
        assert bool(stream.getvalue()) == is_terminal
