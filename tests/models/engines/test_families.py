"""Every family, weights, offsets, dispersions and smooths, against their definitions and against R."""

import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import crossed, quiet, responses
from scipy import stats

import wordcost
from wordcost.models.engines.native import estimate, layout, likelihood
from wordcost.models.families import FAMILIES
from wordcost.models.fit.model import Model
from wordcost.models.fit.result import rebuild
from wordcost.models.formula.terms import parse_formula

pytestmark = quiet
RANDOM = "(x | participant) + (1 | item)"
MODELS = [
    (f"y ~ x + offset(z) + {RANDOM}", {"weights": "n", "dispersion": "~ f + z"}),
    ("y ~ s(x, k = 5) + s(x, participant, bs = 'fs', k = 4) + (1 | sentence/item)", {"reml": True}),
    (f"time ~ te(x, z, k = 3) + {RANDOM}", {"family": "lognormal", "dispersion": "~ z", "reml": True}),
    (f"time ~ s(x, by = f, k = 4) + f + {RANDOM}", {"family": "gamma", "weights": "n", "dispersion": "~ f"}),
    (f"cbind(yes, n - yes) ~ x + {RANDOM}", {"family": "binomial"}),
    (f"count ~ x + offset(log(n)) + {RANDOM}", {"family": "poisson"}),
    (f"count ~ x + {RANDOM}", {"family": "negative_binomial", "dispersion": "~ z"}),
    (f"rating ~ x + {RANDOM}", {"family": "ordinal"}),
]
RESPONSES = {
    "gaussian": "y",
    "lognormal": "time",
    "gamma": "time",
    "binomial": "hit",
    "ordinal": "rating",
    "poisson": "events",
}


@pytest.mark.parametrize(("formula", "options"), MODELS)
def test_the_gradient_is_the_derivative(formula, options):
    parsed = parse_formula(formula).given(options.get("weights"), options.get("dispersion"))
    model = Model(
        responses(), parsed, family=FAMILIES[options.get("family", "gaussian")], reml=options.get("reml", False)
    )
    deviance = likelihood(model.scaling.problem(model.y, inference=False)[0])
    size = len(deviance.start) if hasattr(deviance, "start") else deviance.parameters.size + deviance.D.shape[1]
    x = np.random.default_rng(1).normal(size=size) / 2
    expected = [
        (deviance.evaluate(x + h).deviance - deviance.evaluate(x - h).deviance) / 2e-5 for h in 1e-5 * np.eye(size)
    ]
    np.testing.assert_allclose(deviance.evaluate(x).gradient, expected, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize(
    ("formula", "options", "distribution"),
    [
        (
            "y ~ x",
            {"weights": "n", "dispersion": "~ z"},
            lambda t, mean, s: stats.norm(mean, s / np.sqrt(t["n"])).logpdf(t["y"]),
        ),
        (
            "time ~ x",
            {"family": "lognormal", "dispersion": "~ z"},
            lambda t, mean, s: stats.lognorm(s, 0, mean).logpdf(t["time"]),
        ),
        (
            "time ~ x",
            {"family": "gamma", "dispersion": "~ z"},
            lambda t, mean, k: stats.gamma(k, 0, mean / k).logpdf(t["time"]),
        ),
        (
            "count ~ x + offset(log(n))",
            {"family": "poisson"},
            lambda t, mean, _: stats.poisson(mean).logpmf(t["count"]),
        ),
        (
            "count ~ x",
            {"family": "negative_binomial", "dispersion": "~ z"},
            lambda t, mean, k: stats.nbinom(k, k / (k + mean)).logpmf(t["count"]),
        ),
        (
            "cbind(yes, n - yes) ~ x",
            {"family": "binomial"},
            lambda t, mean, _: stats.binom(t["n"], mean).logpmf(t["yes"]),
        ),
    ],
)
def test_the_likelihood_has_all_its_constants(formula, options, distribution):
    table = responses()
    fit = wordcost.fit(table, formula, **options)
    scale = (
        np.exp(fit.dispersion["estimate"] @ np.array([np.ones(len(table)), table["z"]])) if len(fit.dispersion) else 1
    )
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(distribution(table, fit.predict(), scale).sum(), abs=1e-6)


@pytest.mark.parametrize("family", FAMILIES)
def test_simulated_responses_give_the_fitted_parameters_back(family):
    fit = wordcost.fit(responses(), f"{RESPONSES.get(family, 'count')} ~ x + (1 | participant)", family=family)
    draws = wordcost.bootstrap(fit, n=12).query("term == 'x' or term.isna()")
    assert ((draws["lower"] + draws["upper"]) / 2 - draws["estimate"]).abs().le(1.5 * draws["std_error"]).all()
    assert 0.4 < draws["std_error"].iloc[0] / fit.fixed["std_error"].iloc[-1] < 2


@pytest.mark.parametrize("family", FAMILIES)
def test_held_out_gain_finds_the_planted_predictor_and_no_other(family):
    null = f"{RESPONSES.get(family, 'count')} ~ (1 | participant)"
    real, idle = (
        wordcost.held_out_gain(responses(), null, f"{null} + {x}", by="sentence", folds=2, family=family) for x in "xf"
    )
    assert real.p_value < 0.05 < idle.p_value


def test_held_out_gains_compare_between_lognormal_and_a_log_response():
    one, other = (
        wordcost.held_out_gain(responses(), f"{y} ~ 1", f"{y} ~ x", family=family, weights="n")
        for y, family in (("time", "lognormal"), ("log(time)", "gaussian"))
    )
    assert one.gain == pytest.approx(other.gain)


def test_two_ratings_are_a_logistic_model():
    ordinal, logistic = (wordcost.fit(crossed(), "hit ~ x + (1 | item)", family=f) for f in ("ordinal", "binomial"))
    assert (ordinal.log_likelihood, ordinal.n_parameters) == (
        pytest.approx(logistic.log_likelihood),
        logistic.n_parameters,
    )
    assert ordinal.thresholds["estimate"][0] == pytest.approx(-logistic.fixed["estimate"][0], abs=1e-4)
    assert ordinal.thresholds["std_error"][0] == pytest.approx(logistic.fixed["std_error"][0], rel=1e-3)
    np.testing.assert_allclose(ordinal.predict(), logistic.predict(), atol=1e-4)


@pytest.mark.r
@pytest.mark.parametrize("random", ["(1 | participant) + (1 | item)", "(x | participant)"])
def test_ratings_are_fitted_as_by_rs_ordinal(tmp_path, random):
    table, formula = responses(1, 25, 20), f"rating ~ x + z + {random}"
    table.to_csv(tmp_path / "rows.csv")
    script = f"""d <- read.csv("rows.csv"); for (n in c("rating", "participant", "item")) d[[n]] <- factor(d[[n]])
        m <- ordinal::clmm({formula}, data = d); cat(logLik(m), coef(summary(m))[, 1:2])"""
    printed = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    theirs, fit = np.array(printed.split(), dtype=float), wordcost.fit(table, formula, family="ordinal")
    ours, (estimates, errors) = pd.concat([fit.thresholds, fit.fixed]), theirs[1:].reshape(2, -1)
    assert fit.log_likelihood == pytest.approx(theirs[0], abs=0.001)
    assert np.abs((ours["estimate"] - estimates) / errors).max() < 0.01
    np.testing.assert_allclose(ours["std_error"], errors, rtol=0.01)


@pytest.mark.parametrize("engine", ["statsmodels", pytest.param("pymer4", marks=pytest.mark.r)])
def test_other_engines_agree_or_say_that_they_cannot(engine):
    groups = " + (1 | participant)" if engine == "pymer4" else ""
    for formula, options in [
        ("time ~ x + offset(z / 10) + (1 | participant)", {"family": "lognormal", "weights": "n", "reml": True}),
        (f"count ~ x + offset(log(n)){groups}", {"family": "poisson"}),
        (f"cbind(yes, n - yes) ~ x{groups}", {"family": "binomial"}),
    ]:
        one, other = (wordcost.fit(responses(), formula, engine=e, **options) for e in ("native", engine))
        assert other.log_likelihood == pytest.approx(one.log_likelihood, abs=1e-3)
        np.testing.assert_allclose(
            other.fixed[["estimate", "std_error"]], one.fixed[["estimate", "std_error"]], atol=1e-3
        )
    for formula, options in [("time ~ x", {"family": "gamma"}), ("y ~ s(x)", {}), ("y ~ x", {"dispersion": "~ f"})]:
        with pytest.raises(wordcost.ModelError, match=f"The {engine} engine cannot fit"):
            wordcost.fit(responses(), formula, engine=engine, **options)


@pytest.mark.parametrize("reml", [False, True])
@pytest.mark.parametrize("random", ["(x | participant) + (1 | item)", "(x + z || participant) + (1 | item) + (1 | f)"])
def test_the_path_of_large_models_gives_the_same_fit(monkeypatch, random, reml):
    table = crossed(0, 210, 240, keep=0.1)
    monkeypatch.setattr(layout, "_LARGE_DENSE", 10**9)
    small = wordcost.fit(table, f"y ~ x + z + {random}", reml=reml)
    monkeypatch.setattr(layout, "_LARGE_DENSE", 0)
    large = wordcost.fit(table, f"y ~ x + z + {random}", reml=reml)
    assert (large.converged, large.singular) == (True, small.singular)
    assert large.log_likelihood == pytest.approx(small.log_likelihood, abs=1e-3)
    np.testing.assert_allclose(
        large.fixed[["estimate", "std_error"]], small.fixed[["estimate", "std_error"]], atol=1e-3
    )
    np.testing.assert_allclose(large.fixed["df"], small.fixed["df"], rtol=0.02)


def test_a_warm_start_ends_where_a_cold_one_does():
    small, large = (rebuild(wordcost.fit(crossed(), f"y ~ x{more} + {RANDOM}")) for more in ("", " + f"))
    near = small.estimate(estimate)[0]
    moved = replace(near, covariances=[2 * matrix for matrix in near.covariances])
    cold, warm = large.estimate(estimate)[0], large.estimate(estimate, near=moved)[0]
    assert warm.log_likelihood == pytest.approx(cold.log_likelihood, abs=1e-6)


def test_counts_that_do_not_suit_their_family_say_so():
    table = responses(0, 20, 60)
    said = {
        name: " ".join(wordcost.fit(table.assign(y=y), "y ~ x + (1 | item)", family=family).notes)
        for name, y, family in [
            ("wide", table["count"], "poisson"),
            ("narrow", 3 + table["hit"], "poisson"),
            ("bound", 3 + table["hit"], "negative_binomial"),
            ("right", np.random.default_rng(0).poisson(np.exp(table["z"] / 3)), "poisson"),
        ]
    }
    assert "Use the negative_binomial family" in said["wide"]
    assert "lose power" in said["narrow"]
    assert "The size has no upper bound" in said["bound"]
    assert "did not converge" not in said["bound"]
    assert said["right"] == ""


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("I(y - 10) ~ x", {"family": "gamma"}, "above 0"),
        ("log(time) ~ x", {"family": "lognormal"}, "takes the logarithm itself"),
        ("time ~ x", {"family": "poisson"}, "whole numbers"),
        ("time ~ x", {"family": "ordinal"}, "from 2 to 30"),
        ("rating ~ 0 + f", {"family": "ordinal"}, "thresholds"),
        ("count ~ x", {"family": "poisson", "weights": "n"}, "takes no weights"),
        ("hit ~ x", {"family": "binomial", "dispersion": "~ f"}, "no dispersion"),
        ("cbind(yes, n) ~ x", {}, "needs the binomial family"),
        ("cbind(yes, yes - n) ~ x", {"family": "binomial"}, "negative number"),
        ("I(yes / n) ~ x", {"family": "binomial"}, r"cbind\(n_yes, n_no\)"),
        ("y ~ x", {"weights": "yes"}, "is 0 or has a negative"),
        ("y ~ x", {"weights": "f"}, "text where numbers"),
        ("y ~ x", {"dispersion": "~ (1 | item)"}, "fixed terms only"),
        ("y ~ x", {"df": "kenward-roger"}, "REML"),
        ("y ~ s(x) + (1 | item)", {"df": "kenward-roger", "reml": True}, "without smooths"),
        ("y ~ x:offset(z)", {}, "Add it by itself"),
        ("y ~ s(x):f", {}, "by = group"),
        ("y ~ s(x, z)", {}, r"use te\(\)"),
        ("y ~ s(kind)", {}, "5 distinct values"),
        ("y ~ s(x, bs = 'cc')", {}, "lacks this basis"),
        ("y ~ (s(x) | item)", {}, 'bs = "fs"'),
        ("y ~ s(x, item, bs = 're')", {}, "hold numbers"),
        ("y ~ c(x, z)", {}, "a smooth's setting"),
    ],
)
def test_mistakes_are_named(formula, options, message):
    with pytest.raises(wordcost.ModelError, match=message):
        wordcost.fit(responses(), formula, **options)


@pytest.mark.parametrize(
    "written", ["s(x, who, bs = 're')", "s(who, x, bs = 're')", "s(factor(participant), x, bs = 're')"]
)
def test_mgcvs_random_effects_are_lme4s(written):
    table = crossed().assign(who=lambda table: "p" + table["participant"].astype(str))
    one, other = (wordcost.fit(table, f"y ~ x + s(item, bs = 're') + {term}") for term in (written, "(0 + x | who)"))
    assert one.log_likelihood == pytest.approx(other.log_likelihood)
