"""Held-out gain and the test of linearity, when readers differ."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from designs import only, run, sentences, study, told
from helpers import quiet
from scipy import stats

pytestmark = quiet


@pytest.mark.parametrize(("format", "slopes"), [(1, True), (1, "per_comparison"), (2, "per_comparison")])
def test_the_held_out_reference_holds_no_trace_of_the_predictor(tmp_path, format, slopes):
    """A slope of 20 beside a residual SD of 20 doubles the variance of a model that lacks it."""
    table = sentences().assign(reading_time=lambda t: t["reading_time"] + 20 * t["x"] / t["x"].std())
    options = {"models": {"x": "+ x"}, "participant_slopes": slopes, "add_intercepts": False, "folds": 5}
    results = run(study(tmp_path, table, format, held_out=True, **options))
    (row,) = results.analyses[0].to_dict()["held_out"]
    assert row["gain"] == pytest.approx(np.log(2) / 2, abs=0.07)
    assert "do not confirm" not in told(results)


def test_held_out_gain_has_an_uncertainty_over_texts_and_one_over_participants(tmp_path):
    table = sentences().assign(reading_time=lambda t: t["reading_time"] + 10 * t["x"])

    def score(formula, text):
        fit, held = smf.ols(formula, table[table["text_id"] != text]).fit(), table[table["text_id"] == text]
        return pd.Series(stats.norm.logpdf(held["reading_time"], fit.predict(held), fit.scale**0.5), held.index)

    texts = table["text_id"].unique()
    gains = pd.concat([score("reading_time ~ x", text) - score("reading_time ~ 1", text) for text in texts])
    (row,) = only(study(tmp_path, table, 1, baseline="1", models={"x": "+ x"}, held_out=True))["held_out"]
    expected = [gains.mean(), *(gains.groupby(table[unit]).mean().sem() for unit in ("text_id", "participant"))]
    assert [row["gain"], row["std_error"], row["participant_std_error"]] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("shared", [0, 40])
def test_readers_own_curves_around_a_line_are_no_curve(tmp_path, format, shared):
    table = sentences(n_participants=12)
    own = np.random.default_rng(1).normal(0, 15, 12)
    table["reading_time"] += (shared + np.repeat(own - own.mean() + 3, 60)) * table["x"] ** 2
    pooled = [smf.ols(f"reading_time ~ participant + {x}", table).fit() for x in ("x + I(x ** 2)", "x")]
    assert pooled[0].compare_f_test(pooled[1])[1] < 0.01
    assert (stats.ttest_1samp(shared + own - own.mean() + 3, 0).pvalue < 0.05) == bool(shared)
    options = {"models": {"x": "+ x"}, "linearity": True, "add_intercepts": False}
    (row,) = only(study(tmp_path, table, format, **options))["linearity"]
    assert (row["p_value"] < 0.05) == bool(shared)


@pytest.mark.parametrize(("format", "slopes"), [(1, True), (2, "per_comparison")])
def test_slopes_that_differ_around_zero_give_no_held_out_gain(tmp_path, format, slopes):
    table = sentences(n_participants=12)
    table["reading_time"] += np.repeat([-30, 30] * 6, 60) * table["x"]
    options = {"models": {"x": "+ x"}, "participant_slopes": slopes, "add_intercepts": False, "folds": 5}
    (row,) = only(study(tmp_path, table, format, held_out=True, **options))["held_out"]
    assert row["gain"] < 0.01
    assert row["p_value"] > 0.05
