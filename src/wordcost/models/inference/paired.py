"""The paired test of two models of which neither contains the other (Vuong 1989).

Rows of one participant, or of one item, are not independent, so the standard error is clustered by all such units at
once (Cameron, Gelbach & Miller 2011).
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse, special

from wordcost.models.fit.model import row_scale
from wordcost.models.fit.result import Fit


@dataclass(frozen=True)
class PairedTest:
    """`gain` is in nats for each row, with its 95% interval and a two-sided p."""

    gain: float
    std_error: float
    df: int
    lower: float
    upper: float
    p_value: float


def row_scores(fit: Fit, known: Collection[str]) -> np.ndarray:
    """Each row's log-likelihood from the fixed effects and the `known` groups' own, averaged over the other groups'.

    A word's own intercept would make up for whatever a model's predictors of words miss. The scores are less half a
    nat for each coefficient, which is what fitting one gains by chance.
    """
    fitted = fit._fitted
    design, estimate = fitted.coder.design(fitted.rows), fitted.estimate
    eta, unseen = design.X[:, fitted.kept] @ estimate.beta + design.offset, np.zeros(fit.n_rows)
    for block, modes, covariance in zip(design.blocks, estimate.modes, estimate.covariances, strict=True):
        if block.group in known:
            eta += block.effect(modes)
        else:
            unseen += block.variance(covariance)
    scale = row_scale(fitted.family, estimate, fitted.coder, fitted.rows)
    scores = fitted.family.predictive_density(fitted.coder.response(fitted.rows), eta, unseen, scale)
    return scores - (len(estimate.beta) - (1 - estimate.freedom[0]).sum()) / 2 / fit.n_rows


def clustered_variance(values: np.ndarray, codes: np.ndarray) -> float:
    """That of the mean of the values, if only those with the same code, counted from 0, are correlated."""
    totals = np.bincount(codes, values - values.mean())
    return float(totals @ totals * len(totals) / (len(totals) - 1) / len(values) ** 2)


def sums_by(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sums of the rows with each code, counted from 0."""
    return np.asarray(sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes))))) @ values)


class Clusters:
    """Several ways of grouping the same rows, each with at least two levels."""

    def __init__(self, groupings: Sequence[np.ndarray]) -> None:
        def crossed(one: np.ndarray, other: np.ndarray) -> np.ndarray:
            return pd.factorize(one * (other.max() + 1) + other)[0]

        self.groupings, self.df = groupings, int(min(codes.max() for codes in groupings))
        self._ways = [way for size in range(len(groupings)) for way in combinations(range(len(groupings)), size + 1)]
        self._signed = [(-((-1) ** len(way)), reduce(crossed, (groupings[i] for i in way))) for way in self._ways]

    def covariance(self, influences: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """That of some estimates, given how far the rows of each level of a grouping move them.

        What each grouping adds to those before it is kept from being negative in any direction.
        """
        added: dict[int, np.ndarray] = {}
        for way, (sign, codes) in zip(self._ways, self._signed, strict=True):
            own = influences(codes)
            added[way[-1]] = added.get(way[-1], 0) + sign * own.T @ own * len(own) / (len(own) - 1)
        sizes = np.sqrt(np.diag(added[0]) + np.finfo(float).tiny)
        parts = (np.linalg.eigh(part / np.outer(sizes, sizes)) for part in added.values())
        return np.asarray(sum(axes * values.clip(min=0) @ axes.T for values, axes in parts) * np.outer(sizes, sizes))

    def test(self, gains: np.ndarray) -> PairedTest:
        """Whether the mean is zero. The degrees of freedom are those of the grouping with the fewest levels."""
        variances = [sign * clustered_variance(gains, codes) for sign, codes in self._signed]
        error = float(np.sqrt(max(sum(variances), *variances[: len(self.groupings)])))
        gain, df = float(gains.mean()), self.df
        margin, p_value = (
            error * special.stdtrit(df, 0.975),
            2 * special.stdtr(df, -abs(gain) / error) if error else 1.0,
        )
        return PairedTest(gain, error, df, float(gain - margin), float(gain + margin), float(p_value))
