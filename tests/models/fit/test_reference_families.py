"""Families, weights, tests of terms, means, Kenward-Roger, profiles and smooths, against R's published values."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import SHARED, quiet
from scipy.interpolate import RegularGridInterpolator

import wordcost

pytestmark = [quiet, pytest.mark.shared]
REFERENCE = SHARED / "reference" / "model-families"
EVERY = json.loads((REFERENCE / "expected.json").read_text("utf-8")) if REFERENCE.is_dir() else []
CASES = [case for case in EVERY if not case["name"].startswith("pooling")]


def cases(chosen):
    return pytest.mark.parametrize("case", [pytest.param(c, id=c["name"]) for c in CASES if chosen(c)] or [None])


def fitted(cli, case):
    options = case["options"]
    flags = [
        f"--{key}={options[key]}" for key in ("family", "weights", "dispersion", "df", "intervals") if key in options
    ]
    flags += ["--reml"] * case["reml"] + ([f"--means={','.join(options['means'])}"] if "means" in options else [])
    return json.loads(cli("fit", REFERENCE / case["table"], case["formula"], "--json", *flags).out)["models"][0]


def assert_estimates(ours, theirs, error=0.01, df=0.02):
    for one, other in zip(ours, theirs, strict=True):
        assert one["estimate"] == pytest.approx(other["estimate"], abs=0.01 * other["std_error"])
        assert one["std_error"] == pytest.approx(other["std_error"], rel=error)
        if df and "df" in other:
            assert one["df"] == (other["df"] and pytest.approx(other["df"], rel=df))
        for end in {"lower", "upper"} & set(other):
            assert one[end] == pytest.approx(other[end], abs=0.03 * other["std_error"])


def assert_deviations(model, case):
    ours, theirs = ({(row["group"], row["term"]): row["sd"] for row in side["random"]} for side in (model, case))
    assert ours == pytest.approx(theirs, rel=0.01)


@cases(lambda case: "smooths" not in case)
def test_the_command_line_gives_rs_values(cli, case):
    model, is_exact = fitted(cli, case), case["options"].get("df") == "kenward-roger"
    assert (model["converged"], model["n_rows"], model["n_parameters"]) == (True, case["n_rows"], case["n_parameters"])
    assert model["log_likelihood"] == pytest.approx(case["log_likelihood"], abs=0.001)
    assert model["sigma"] == (case["sigma"] and pytest.approx(case["sigma"], rel=0.001))
    assert [row["term"] for row in model["fixed"]] == [row["term"] for row in case["fixed"]]
    # glmmTMB has no degrees of freedom for a linear model with a dispersion formula.
    df = 0.002 if is_exact else None if case["name"] == "dispersion-gaussian" else 0.02
    assert_estimates(model["fixed"], case["fixed"], 0.001 if is_exact else 0.01, df)
    assert_estimates(model["dispersion"], case.get("dispersion", []), df=None)
    assert_deviations(model, case)
    ours, theirs = (
        {(r["group"], *r["terms"]): r["correlation"] for r in side["correlations"]} for side in (model, case)
    )
    assert ours == pytest.approx(theirs, abs=0.02)
    for one, other in zip(model["terms"], case.get("type3", []), strict="type3" in case):
        assert (one["term"], one["df"]) == (other["term"], other["df1"])
        assert one["statistic"] == pytest.approx(
            other.get("f", other.get("chi_square")), rel=0.002 if is_exact else 0.02
        )
        assert one["df_denominator"] == (other.get("df2") and pytest.approx(other["df2"], rel=df))
    if "means" in case:
        assert_estimates(
            in_order(model["means"], case["means"]["cells"], case["options"]["means"]), case["means"]["cells"]
        )
    limits = {
        f"sd_{r['term']}|{r['group']}" if r["kind"] == "sd" else r["term"] or "sigma": r
        for r in model.get("profile", [])
    }
    for other in case.get("profile", []):
        ends = [limits[other["name"]][end] for end in ("lower", "upper")]
        assert ends == pytest.approx([other["lower"], other["upper"]], abs=0.005 * (other["upper"] - other["lower"]))


def in_order(ours, theirs, keys):
    by_key = {tuple(row[key] for key in keys): row for row in ours}
    assert len(by_key) == len(theirs)
    return [by_key[tuple(row[key] for key in keys)] for row in theirs]


@cases(lambda case: "means" in case)
def test_means_and_their_differences_are_those_of_emmeans(case):
    fit = wordcost.fit(REFERENCE / case["table"], case["formula"], family=case["family"], reml=case["reml"])
    (a, b), expected = case["options"]["means"], case["means"]
    cells, margin = fit.means(a, b), fit.means(b)
    tables = {
        "cells_response": (cells.table(scale="response"), [a, b]),
        "margin": (margin.table(), [b]),
        "margin_response": (margin.table(scale="response"), [b]),
        "margin_proportional": (fit.means(b, weights="proportional").table(), [b]),
        "margin_pairwise_tukey": (margin.pairs(), ["contrast"]),
        "nested": (cells.pairs(by=b, adjust="none"), ["contrast", b]),
        "nested_reverse_tukey": (cells.pairs(by=a), ["contrast", a]),
        "nested_ratio": (cells.pairs(by=b, adjust="none", scale="ratio"), ["contrast", b]),
        "nested_response_difference": (cells.pairs(by=b, scale="response"), ["contrast", b]),
        "interaction": (
            cells.interactions().rename(columns={a: f"{a}_pairwise", b: f"{b}_pairwise"}),
            [f"{b}_pairwise"],
        ),
    }
    # emmeans varies its first factor fastest, so its pairs come in the order of means(b, a).
    pairs = {
        f"pairwise{end}": fit.means(b, a).pairs(adjust=how)
        for end, how in (("", "none"), ("_tukey", "tukey"), ("_holm", "holm"))
    }
    for name, (table, keys) in (tables | {name: (table, None) for name, table in pairs.items()}).items():
        rows = table.replace({np.nan: None}).to_dict("records")
        rows = in_order(rows, expected[name], keys) if keys else rows
        if name != "pairwise_holm":
            assert_estimates(rows, expected[name])
        for one, other in zip(rows, expected[name], strict=True):
            if "p_value" in other:
                assert one.get("p_adjusted", one["p_value"]) == pytest.approx(other["p_value"], rel=0.05, abs=1e-5)


@cases(lambda case: "smooths" in case)
def test_smooths_are_mgcvs(cli, case):
    model = fitted(cli, case)
    assert (model["converged"], model["singular"], model["n_parameters"]) == (True, False, case["n_parameters"])
    assert model["log_likelihood"] == pytest.approx(case["log_likelihood"], abs=0.001)
    assert model["sigma"] == pytest.approx(case["sigma"], rel=0.001)
    assert_estimates(model["fixed"], case["fixed"], 0.02, df=None)  # mgcv's are the residuals' degrees of freedom.
    assert_deviations(model, case)
    for one, other in zip(model["smooths"], case["smooths"], strict=True):
        assert one["term"] == other["term"]
        assert [one["edf"], one["df"]] == pytest.approx([other["edf"], other["reference_df"]], abs=0.05)
        assert one["statistic"] == pytest.approx(other["f"], rel=0.02)
        assert 0.5 < max(one["p_value"], 1e-6) / max(other["p_value"], 1e-6) < 2
        ours, theirs, names = pd.DataFrame(one["grid"]), pd.DataFrame(other["grid"]), list(other["knots"])
        axes = [ours[name].unique() for name in names]
        fit, error = (
            RegularGridInterpolator(axes, ours[key].to_numpy().reshape(list(map(len, axes))), "cubic")(theirs[names])
            for key in ("fit", "std_error")
        )
        assert np.abs((fit - theirs["fit"]) / theirs["std_error"]).max() < 0.05
        np.testing.assert_allclose(error, theirs["std_error"], rtol=0.02)


def test_aics_compare_among_densities_and_among_counts():
    table, random = pd.read_csv(REFERENCE / "words.csv.gz"), "length + (1 | participant)"
    fits = {
        family: wordcost.fit(table, f"rt ~ {random}", family=family) for family in ("gaussian", "lognormal", "gamma")
    }
    assert wordcost.compare(fits).sort_values("aic")["name"].tolist() == ["gamma", "lognormal", "gaussian"]
    assert wordcost.compare(fits)["p_value"].isna().all()
    counts = [
        wordcost.fit(table, f"n_fixations ~ {random}", family=f) for f in ("poisson", "negative_binomial", "gaussian")
    ]
    assert len(wordcost.compare(counts[:2])) == 2
    with pytest.raises(wordcost.ModelError, match="one is a density"):
        wordcost.compare(counts)
