"""The three engines, against lme4's published values and against each other."""

import json

import numpy as np
import pytest
from helpers import SHARED, crossed, quiet

import wordcost

pytestmark = quiet
REFERENCE = SHARED / "reference" / "mixed-models"
CASES = json.loads((REFERENCE / "expected.json").read_text("utf-8")) if REFERENCE.is_dir() else []
OTHERS = ["statsmodels", pytest.param("pymer4", marks=pytest.mark.r)]


def near(value, share):
    return None if value is None else pytest.approx(value, rel=share)


def reference_runs():
    if not CASES:
        return [pytest.param(None, None)]
    small = [case for case in CASES if case["n_rows"] < 10_000]
    runs = [(case, "native") for case in CASES] + [(case, "pymer4") for case in small]
    runs += [(case, "statsmodels") for case in small if case["family"] == "gaussian"]
    return [pytest.param(c, e, id=f"{c['name']}-{e}", marks=[pytest.mark.r] * (e == "pymer4")) for c, e in runs]


@pytest.mark.shared
@pytest.mark.parametrize(("case", "engine"), reference_runs())
def test_the_command_line_gives_lme4s_values(cli, case, engine):
    flags = ["--engine", engine, "--family", case["family"], "--json"] + ["--reml"] * case["reml"]
    result = json.loads(cli("fit", REFERENCE / case["table"], case["formula"], *flags).out)
    (model,) = result["models"]
    assert (result["n_rows"], model["n_parameters"]) == (case["n_rows"], case["n_parameters"])
    assert (model["converged"], model["singular"]) == (True, case["singular"])
    assert model["log_likelihood"] == pytest.approx(case["log_likelihood"], abs=0.001)
    assert model["aic"] == pytest.approx(case["aic"], abs=0.002)
    assert model["sigma"] == near(case["sigma"], 0.001)
    assert [row["term"] for row in model["fixed"]] == [row["term"] for row in case["fixed"]]
    for ours, theirs in zip(model["fixed"], case["fixed"], strict=True):
        assert ours["estimate"] == pytest.approx(theirs["estimate"], abs=0.01 * theirs["std_error"])
        assert ours["std_error"] == pytest.approx(theirs["std_error"], rel=0.01)
        assert ours["df"] == near(None if engine == "statsmodels" else theirs["df"], 0.01)
    deviations = [{(row["group"], row["term"]): row["sd"] for row in side["random"]} for side in (model, case)]
    assert deviations[0] == pytest.approx(deviations[1], rel=0.01, abs=1e-3)
    correlations = [{tuple(row["terms"]): row["correlation"] for row in side["correlations"]} for side in (model, case)]
    assert correlations[0] == pytest.approx(correlations[1], abs=0.01)


def assert_same(one, other):
    assert other.converged
    assert other.log_likelihood == pytest.approx(one.log_likelihood, abs=1e-3)
    assert other.n_parameters == one.n_parameters
    np.testing.assert_allclose(other.fixed[["estimate", "std_error"]], one.fixed[["estimate", "std_error"]], atol=3e-3)
    np.testing.assert_allclose(other.predict(), one.predict(), atol=5e-3)


@pytest.mark.parametrize("engine", OTHERS)
@pytest.mark.parametrize("reml", [False, True])
@pytest.mark.parametrize(
    "random",
    ["0 + f", "(x | participant)", "(x || participant) + (1 | item)", "(x | participant) + (1 | participant:sentence)"],
)
def test_engines_agree(engine, random, reml):
    assert_same(*(wordcost.fit(crossed(), f"y ~ x + {random}", engine=e, reml=reml) for e in ("native", engine)))


@pytest.mark.parametrize("engine", OTHERS)
def test_engines_agree_on_logistic_regression(engine):
    assert_same(*(wordcost.fit(crossed(), "hit ~ x + f", engine=e, family="binomial") for e in ("native", engine)))


@pytest.mark.r
@pytest.mark.parametrize(("response", "family"), [("y", "gaussian"), ("hit", "binomial")])
def test_lme4_agrees_on_crossed_slopes_and_their_degrees_of_freedom(response, family):
    formula = f"{response} ~ x + z + (x | participant) + (1 | sentence/item)"
    ours, theirs = (wordcost.fit(crossed(1, 25, 30), formula, engine=e, family=family) for e in ("native", "pymer4"))
    assert_same(ours, theirs)
    for field in ("estimate", "std_error", "df"):
        assert ours.contrast({"x": 1, "z": 1})[field] == near(theirs.contrast({"x": 1, "z": 1})[field], 0.01)


@pytest.mark.r
def test_r_is_asked_which_method_it_used(monkeypatch):
    from wordcost.models.engines import with_lme4

    lmer = with_lme4.tidystats.lmer
    monkeypatch.setattr(with_lme4.tidystats, "lmer", lambda *args, **options: lmer(*args, **options | {"REML": True}))
    with pytest.raises(wordcost.ModelError, match="ML or REML"):
        wordcost.fit(crossed(), "y ~ x + (1 | participant)", engine="pymer4")


@pytest.mark.r
def test_r_squared_is_that_of_the_performance_package():
    import rpy2.robjects as ro

    table, formula = crossed(), "y ~ x + (x | participant) + (1 | item)"
    frame = ro.DataFrame({name: ro.FloatVector(table[name]) for name in ("y", "x", "participant", "item")})
    theirs = ro.r(f"function(d) unlist(performance::r2_nakagawa(lme4::lmer({formula}, d)))")(frame)
    fit = wordcost.fit(table, formula, reml=True)
    assert [fit.r2_conditional, fit.r2_marginal] == pytest.approx(list(theirs), abs=1e-3)


@pytest.mark.parametrize(
    ("formula", "family"), [("y ~ (x | participant) + (1 | item)", "gaussian"), ("hit ~ (1 | item)", "binomial")]
)
def test_statsmodels_refuses_what_it_cannot_express(formula, family):
    with pytest.raises(wordcost.ModelError, match="Use the native engine"):
        wordcost.fit(crossed(), formula, engine="statsmodels", family=family)


def test_statsmodels_warns_before_a_slow_fit(monkeypatch):
    monkeypatch.setattr("wordcost.models.engines.with_statsmodels.MixedLM", None)
    with pytest.warns(wordcost.WordcostWarning, match="takes minutes"), pytest.raises(TypeError, match="not callable"):
        wordcost.fit(crossed(0, 30, 400), "y ~ (1 | participant) + (1 | item)", engine="statsmodels")


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(wordcost.UnavailableError, match=r'pip install ".\[r\]"'):
        wordcost.fit(crossed(), "y ~ x", engine="pymer4")
    with pytest.raises(wordcost.UnavailableError, match=r'pip install ".\[neural\]"'):
        wordcost.score(wordcost.split_words("Hi."), {"lm": {"kind": "language-model", "model": "any"}})
