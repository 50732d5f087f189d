"""Tests of terms, means, Kenward-Roger and profiles, against closed forms."""

import json

import numpy as np
import pytest
from helpers import crossed, quiet, responses
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import wordcost

pytestmark = quiet


def two_factors(seed=0):
    table = responses(seed)
    return table.assign(g=np.where(np.random.default_rng(seed).random(len(table)) < 0.3, "p", "q"))


@settings(max_examples=6)
@given(st.integers(0, 999), st.sampled_from(["C(f, sum)", "C(f, helmert)", "relevel(f, 'b')"]))
def test_the_coding_changes_no_test_and_no_mean(seed, coded):
    one, other = (
        wordcost.fit(two_factors(seed), f"y ~ {f} * g * x + (1 | participant)", reml=True) for f in ("f", coded)
    )
    np.testing.assert_allclose(one.terms["statistic"], other.terms["statistic"], rtol=1e-4)
    first, second = (fit.means("f", "g").table().sort_values(["f", "g"])["estimate"] for fit in (one, other))
    np.testing.assert_allclose(first, second, rtol=1e-5)


def test_a_terms_test_is_that_of_dropping_its_columns_under_sum_contrasts():
    table = two_factors().assign(sign=lambda table: np.where(table["g"] == "p", 1, -1))
    whole = wordcost.fit(table, "y ~ C(f, sum) * sign")
    squares, X = (whole.residuals() ** 2).sum(), np.delete(whole._fitted.coder.design(table).X, 3, axis=1)
    expected = (np.linalg.lstsq(X, table["y"])[1][0] - squares) / squares * (len(table) - 6)
    assert wordcost.fit(table, "y ~ f * g").terms.set_index("term")["statistic"]["g"] == pytest.approx(expected)


def test_an_empty_cell_leaves_its_means_and_tests_empty():
    fit = wordcost.fit(two_factors().query("f != 'a' or g != 'p'"), "y ~ f * g")
    assert fit.terms["p_value"].isna().all()
    assert fit.means("f", "g").table()["estimate"].isna().sum() == 1
    assert fit.means("f").table().set_index("f")["estimate"].isna().to_dict() == {"a": True, "b": False, "C": False}
    assert fit.means("f", "g").pairs(by="f")["p_adjusted"].isna().tolist() == [True, False, False]


def test_a_term_tested_far_from_the_data_warns():
    with pytest.warns(wordcost.WordcostWarning, match=r"f is tested where z is 0.*center\(z\)"):
        assert len(wordcost.fit(crossed(), "y ~ f * z").terms) == 3


def test_tukeys_test_is_scipys():
    table = crossed()
    ours = wordcost.fit(table, "y ~ f").means("f").pairs()
    theirs, upper = stats.tukey_hsd(*(table["y"][table["f"] == level] for level in "abC")), np.triu_indices(3, 1)
    np.testing.assert_allclose(ours["p_adjusted"], theirs.pvalue[upper], atol=1e-6)
    np.testing.assert_allclose(ours["lower"], theirs.confidence_interval().low[upper], atol=1e-4)


@pytest.mark.parametrize(
    ("response", "family", "centre"),
    [
        ("log10(time)", "gaussian", stats.gmean),
        ("time", "lognormal", stats.gmean),
        ("time", "gamma", np.mean),
        ("I(-1000/time)", "gaussian", stats.hmean),
        ("hit", "binomial", np.mean),
    ],
)
def test_means_come_back_in_the_measures_units(response, family, centre):
    table = responses()
    means = wordcost.fit(table, f"{response} ~ f", family=family).means("f")
    back, expected = (
        means.table(scale="response"),
        table.groupby("f")["hit" if response == "hit" else "time"].agg(centre),
    )
    np.testing.assert_allclose(back["estimate"], expected[back["f"]], rtol=1e-4)
    assert (back["lower"] < back["estimate"]).all()
    assert means.pairs(scale="response")["estimate"][0] == pytest.approx(expected["a"] - expected["b"], rel=1e-2)


def test_means_hold_the_offset_and_average_over_a_smooths_factor():
    table = two_factors()
    fit = wordcost.fit(table, "y ~ g + f + s(x, by = f, k = 4) + offset(z)")
    cells = table[["f", "g"]].drop_duplicates().assign(x=table["x"].mean(), z=table["z"].mean())
    np.testing.assert_allclose(fit.means("g").estimate, fit.predict(cells).groupby(cells["g"]).mean())


def test_kenward_roger_gives_the_exact_test_of_a_balanced_design():
    table = crossed(n_items=3, keep=1, n_participants=7)
    fit = wordcost.fit(table, "y ~ factor(item) + (1 | participant)", reml=True, df="kenward-roger")
    exact = wordcost.fit(table, "y ~ factor(item) + factor(participant)").terms.iloc[0]
    assert fit.terms.iloc[0, 2:].tolist() == pytest.approx(exact.iloc[2:].tolist(), rel=1e-4)


@pytest.mark.parametrize(("response", "family"), [("y", "gaussian"), ("count", "negative_binomial")])
def test_a_profile_limit_costs_the_chi_square_quantile(response, family):
    table, random = responses(), "(1 | participant) + (1 | item)"
    fit = wordcost.fit(table, f"{response} ~ x + {random}", family=family)
    for limit in wordcost.profile(fit).query("term == 'x'")[["lower", "upper"]].iloc[0]:
        held = wordcost.fit(table.assign(o=limit * table["x"]), f"{response} ~ offset(o) + {random}", family=family)
        assert 2 * (fit.log_likelihood - held.log_likelihood) == pytest.approx(3.8415, abs=0.005)


def test_the_profile_of_an_sd_is_that_of_the_closed_form():
    table = crossed(keep=1)
    y = table["y"].to_numpy().reshape(12, 24)
    within, between = ((y.T - y.mean(axis=1)) ** 2).sum(), 24 * 12 * y.mean(axis=1).var()

    def deviance(sd):
        def at(s):
            return 12 * 23 * np.log(s) + within / s + 12 * np.log(s + 24 * sd**2) + between / (s + 24 * sd**2)

        return optimize.minimize_scalar(at, bounds=(0.1, 100)).fun

    row = wordcost.profile(wordcost.fit(table, "y ~ (1 | participant)")).iloc[1]
    assert [deviance(row[end]) - deviance(row["estimate"]) for end in ("lower", "upper")] == pytest.approx(
        [3.8415] * 2, abs=0.005
    )


def test_a_profile_stops_at_the_bounds():
    table = wordcost.profile(
        wordcost.fit(crossed(), "y ~ x + z + (1 + z | participant) + (0 + x | participant) + (1 | item)")
    )
    assert table[["lower", "upper"]].notna().all(axis=None)
    assert table.query("kind == 'correlation'")[["lower", "upper"]].abs().max(axis=None) == 1
    assert wordcost.profile(wordcost.fit(crossed(), "y ~ x + (1 | f)"))["lower"][2] == 0


def test_the_command_prints_every_table(cli, tmp_path):
    two_factors().to_csv(tmp_path / "rows.csv")
    flags = ["--family", "lognormal", "--means", "f, g", "--intervals", "profile"]
    arguments = ["fit", tmp_path / "rows.csv", "time ~ (1 | participant)", "time ~ f * g + (1 | participant)", *flags]
    text = cli(*arguments).out
    assert all(title in text for title in ("Tests of terms", "Marginal means, transformed back", "Profile-likelihood"))
    small, large = json.loads(cli(*arguments, "--json").out)["models"]
    assert (small["means"], len(large["means"]), len(large["nested_response"]), len(large["terms"])) == ([], 6, 6, 3)
    assert "No model has the factors h" in cli(*arguments[:4], "--means", "h").err


def test_a_model_without_an_interaction_reports_none(cli, tmp_path):
    two_factors().to_csv(tmp_path / "rows.csv")
    printed = cli(
        "fit", tmp_path / "rows.csv", "log(time) ~ f + g", "log(time) ~ f * g", "--means", "f,g", "--json"
    ).out
    additive, full = json.loads(printed)["models"]
    assert {"interaction", "interaction_response"} == set(full) - set(additive)
