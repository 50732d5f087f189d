"""Posteriors and Bayes factors, against quadrature over the definition. benchmarks/bayes.py has the larger checks."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import crossed, quiet, responses
from scipy import special, stats

import wordcost
from wordcost.models.bayes.marginal import _correlations

pytestmark = quiet
PRIORS = {"(Intercept)": "normal(5, 1)", "x": "normal(0.05, 0.2)", "sd": "normal(0, 0.5)", "sigma": "normal(0, 1)"}


def test_the_posterior_and_the_bayes_factor_are_those_of_quadrature():
    table = responses(0, 5, 6)
    y, X = np.log(table["time"]).to_numpy(), np.column_stack([np.ones(len(table)), table["x"]])
    same = np.equal.outer(*[table["participant"].to_numpy()] * 2)

    def integrated(mean, variances):
        logs, slopes = [], []
        for sd, sigma in product(np.arange(0.02, 1.6, 0.04), np.arange(0.25, 1.8, 0.04)):
            V = X @ np.diag(variances) @ X.T + sd**2 * same + np.diag(sigma**2 / table["n"])
            solved = np.linalg.solve(V, y - X @ mean)
            logs.append(-(np.linalg.slogdet(V)[1] + solved @ (y - X @ mean) + (sd / 0.5) ** 2 + sigma**2) / 2)
            slopes.append(mean[1] + variances[1] * X[:, 1] @ solved)
        return special.logsumexp(logs), special.softmax(logs) @ slopes

    (evidence, slope), wider, null = (
        integrated(*prior) for prior in (([5, 0.05], [1, 0.04]), ([5, 0.05], [1, 0.64]), ([5, 0], [1, 0]))
    )
    fit = wordcost.fit(table, "time ~ x + (1 | participant)", family="lognormal", weights="n")
    row = wordcost.posterior(fit, PRIORS).iloc[1]
    assert row["mean"] == pytest.approx(slope, abs=0.03 * row["sd"])
    assert row["bayes_factor"] == pytest.approx(np.exp(evidence - null[0]), rel=0.05)
    assert row["curve"][5] == pytest.approx({"prior_sd": 0.8, "bayes_factor": np.exp(wider[0] - null[0])}, rel=0.05)


def test_a_bayes_factor_is_steady_when_either_slope_could_take_up_the_effect():
    random, (participant, item) = np.random.default_rng(0), np.divmod(np.arange(16 * 16), 16)
    x = (participant + item) % 2 - 0.5
    y = random.normal(400 + x * (200 + random.normal(0, 10, 16)[participant]), 30)
    table = pd.DataFrame({"participant": participant, "item": item, "x": x, "y": y})
    fit, priors = wordcost.fit(table, "y ~ x + (0 + x | participant) + (0 + x | item)"), {"x": "normal(0, 200)"}
    factors = [wordcost.posterior(fit, priors, seed=seed)["bayes_factor"][1] for seed in range(3)]
    assert max(factors) / min(factors) < 1.1


def test_correlations_have_the_lkj_prior():
    points = np.random.default_rng(0).normal(0, 0.7, (40_000, 6))
    factors, log_prior = _correlations(points, 4)
    weights = special.softmax(log_prior - stats.norm(0, 0.7).logpdf(points).sum(axis=1))
    squares = np.tensordot(weights, (factors @ factors.mT) ** 2, 1)
    np.testing.assert_allclose(squares, np.where(np.eye(4), 1, 1 / 7), atol=0.01)  # Each is Beta(3, 3) on (-1, 1).


def test_the_command_gives_evidence_for_an_effect_and_for_none(cli, tmp_path):
    crossed().to_csv(tmp_path / "rows.csv")
    arguments = [
        "fit",
        tmp_path / "rows.csv",
        "y ~ x + f + (1 | participant)",
        "--bayes",
        "--prior",
        "f = normal(0, 5)",
    ]
    outcome = cli(*arguments, "--json")
    rows = {row["term"]: row for row in json.loads(outcome.out)["models"][0]["posterior"]}
    assert rows["(Intercept)"]["bayes_factor"] is None
    assert max(rows["fb"]["bayes_factor"], rows["fC"]["bayes_factor"]) < 1 / 3 < 1000 < rows["x"]["bayes_factor"]
    assert rows["fb"]["prior"] == "normal(0, 5)"
    assert "No prior was given for x," in outcome.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--bayes", "--prior", "x = flat"], "A flat prior has no Bayes factor"),
        (["--bayes", "--prior", "x = normal(0, 0)"], "SD above 0"),
        (["--bayes", "--prior", "xx = normal(0, 1)"], "has a term 'xx'"),
        (["--bayes", "--prior", "normal(0, 1)"], "names no term"),
        (["--prior", "x = normal(0, 1)"], "Add --bayes"),
        (["--bayes", "--family", "gamma"], "--brms"),
    ],
)
def test_mistakes_are_named(cli, tmp_path, flags, message):
    responses().to_csv(tmp_path / "rows.csv")
    outcome = cli("fit", tmp_path / "rows.csv", "time ~ x", *flags)
    assert outcome.status == 2
    assert message in outcome.err


def test_a_prior_in_ms_for_log_times_warns():
    with pytest.warns(wordcost.WordcostWarning, match="far wider than the response's own spread"):
        wordcost.posterior(wordcost.fit(responses(), "time ~ x", family="lognormal"), {"x": "normal(0, 20)"})


def test_a_simple_effect_is_not_left_to_pass_for_a_main_effect():
    fit = wordcost.fit(crossed(), "y ~ x * f")
    with pytest.warns(wordcost.WordcostWarning, match=r"of x is for the effect where f is 'a'.*C\(f, sdif\)"):
        assert wordcost.posterior(fit, {"f:x": "normal(0, 3)"})["prior"].iloc[-1] == "normal(0, 3)"
