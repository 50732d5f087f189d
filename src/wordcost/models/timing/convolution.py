"""Continuous-time deconvolution as a linear model (Shain & Schuler 2018): each basis function gives a column."""

from collections.abc import Callable

import numpy as np

from wordcost.models.formula.smooths import Spline

# A kernel's knots, as shares of its length. Effects change fastest at first.
_KNOTS = np.array([0, 1 / 8, 1 / 4, 1 / 2, 1])
MAX_HISTORY = 100


def kernel_basis(seconds: float) -> Spline:
    """Natural cubic splines whose coefficients are the kernel's values at their knots."""
    return Spline(seconds * _KNOTS, np.eye(len(_KNOTS)))


def onsets_of(durations: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """When each event began: the sum of the earlier durations in its run, without its own.

    >>> onsets_of(np.array([0.3, 0.2, 0.4, 0.5, 0.1]), np.array([0, 0, 0, 1, 1])).round(1).tolist()
    [0.0, 0.3, 0.5, 0.0, 0.5]
    """
    before = np.cumsum(durations) - durations
    return before - np.maximum.accumulate(np.where(np.diff(runs, prepend=runs[0] - 1) != 0, before, 0))


def convolve(
    values: np.ndarray,
    onsets: np.ndarray,
    runs: np.ndarray,
    basis: Callable[[np.ndarray], np.ndarray],
    seconds: float,
    at: np.ndarray,
) -> np.ndarray:
    """For the events `at`, each column of `values` times each basis function of its delay, summed over the history.

    The history is the event itself, and those of its run that began within `seconds` before it. Events are in time
    order, with each run together. The result has a row for each event, then an axis for the columns, then the basis.
    """
    summed = values[at][:, :, None] * basis(np.zeros(1))
    reaching = np.arange(len(at))
    for back in range(1, MAX_HISTORY + 1):
        reaching = reaching[at[reaching] >= back]
        now = at[reaching]
        delays = (onsets[now] - onsets[now - back]).round(6)
        is_inside = (runs[now] == runs[now - back]) & (delays <= seconds)
        reaching = reaching[is_inside]
        if not len(reaching):
            break
        distinct, places = np.unique(delays[is_inside], return_inverse=True)
        heights, earlier = basis(distinct)[places], now[is_inside] - back
        for column in range(values.shape[1]):
            summed[reaching, column] += values[earlier, column, None] * heights
    return summed
