"""Convolution, against a worked example and brute force."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost.models.inference.paired import Clusters
from wordcost.models.timing.clustered import ClusteredFit
from wordcost.models.timing.convolution import convolve, kernel_basis, onsets_of


def test_an_exponential_kernel_on_three_events():
    values, onsets = np.array([[2.0, 1], [10, 1], [4, 1]]), np.array([0, 0.3, 0.5])
    found = convolve(values, onsets, np.zeros(3), lambda d: 2 * np.exp(-2 * d)[:, None], 9, np.arange(3))
    assert pytest.approx(np.array([[4, 22.195, 22.878], [2, 3.098, 4.076]]), abs=1e-3) == found[:, :, 0].T


@given(st.integers(0, 10**6), st.floats(-100, 100))
def test_it_sums_the_history_of_each_run_whenever_that_began(seed, shift):
    random, basis = np.random.default_rng(seed), kernel_basis(2)
    runs, values = np.sort(random.integers(0, 4, 40)), random.normal(size=(40, 2))
    onsets, at = onsets_of(random.uniform(0.05, 0.9, 40), runs), np.flatnonzero(random.random(40) < 0.7)
    delays = onsets[:, None] - onsets
    counts = (runs[:, None] == runs) & (delays >= 0) & (delays <= 2)
    expected = np.einsum("ij,jc,ijb->icb", counts, values, basis(delays.ravel()).reshape(40, 40, -1))
    assert convolve(values, onsets + shift, runs, basis, 2, at) == pytest.approx(expected[at], abs=1e-3)


def test_even_events_with_an_indicator_for_each_lag_are_spill_over():
    x, runs = np.arange(1.0, 7), np.array([0, 0, 0, 0, 1, 1])
    onsets, lags = onsets_of(np.full(6, 0.25), runs), lambda d: 1.0 * (d[:, None] == [0, 0.25, 0.5])
    found = convolve(x[:, None], onsets, runs, lags, 0.5, np.arange(6))[:, 0]
    assert found.T.tolist() == [pd.Series(x).groupby(runs).shift(k, fill_value=0).tolist() for k in range(3)]


def test_clustered_least_squares_matches_statsmodels():
    import statsmodels.api as sm

    random, readers = np.random.default_rng(0), np.repeat(np.arange(12), 30)
    X = random.normal(size=(360, 2))
    y = X @ [1, 2] + random.normal(size=12)[readers] * (1 + X[:, 0]) + random.normal(size=360)
    theirs = sm.OLS(y, np.hstack([X, np.eye(12)[readers]])).fit(
        cov_type="cluster", cov_kwds={"groups": readers, "use_correction": False}
    )
    ours = ClusteredFit.of(np.column_stack([np.ones(360), X]), y, readers, Clusters([readers])).part(range(1, 3))
    assert ours.beta == pytest.approx(theirs.params[:2])
    assert ours.covariance == pytest.approx(theirs.cov_params()[:2, :2] * 12 / 11)


def test_a_smooth_of_numbered_columns_sums_over_them():
    random = np.random.default_rng(0)
    delays, x = random.uniform(0, 2, (600, 3)), random.normal(size=(600, 3))
    table = pd.DataFrame(np.hstack([delays, x]), columns=[f"{name}_{i}" for name in ("delay", "x") for i in range(3)])
    table["y"] = (x * np.exp(-delays)).sum(axis=1) + random.normal(0, 0.05, 600)
    (smooth,) = wordcost.fit(table, "y ~ s(delay, by = x, k = 6)", reml=True).smooths.itertuples()
    grid = pd.DataFrame(smooth.grid)
    assert smooth.term == "s(delay):x"
    assert grid["fit"].to_numpy() == pytest.approx(np.exp(-grid["delay"].to_numpy()), abs=0.03)
    with pytest.raises(wordcost.ModelError, match="as many columns"):
        wordcost.fit(table.drop(columns="x_2"), "y ~ s(delay, by = x)")
