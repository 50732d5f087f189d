"""What a fitted term says, in terms of the data and not of its coding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from wordcost.core.errors import ModelError
from wordcost.models.engines.problem import Estimate

EffectKind = Literal["slope", "curve", "means", "contrast"]
_NO_LIMIT = 1e12


def infer_contrasts(estimate: Estimate, contrasts: np.ndarray, level: float = 0.95) -> dict[str, np.ndarray]:
    """Estimate, test and interval for each row of weights: Satterthwaite's t where the engine allows, else z."""
    if not 0 < level < 1:
        raise ModelError(f"An interval's level cannot be {level}.", remedy="Give a fraction, such as 0.95.")

    def form(matrix: np.ndarray) -> np.ndarray:
        return np.einsum("ij,jk,ik->i", contrasts, matrix, contrasts)

    value, variance = contrasts @ estimate.beta, form(estimate.covariance)
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(variance)
        df = 2 * variance**2 / sum((form(J) ** 2 for J in estimate.jacobians), np.zeros(len(value)))
        statistic = value / error
    margin = error * special.stdtrit(np.minimum(df, _NO_LIMIT), (1 + level) / 2)
    return {
        "estimate": value,
        "std_error": error,
        "df": np.where(np.isinf(df), np.nan, df),
        "statistic": statistic,
        "p_value": 2 * special.stdtr(np.minimum(df, _NO_LIMIT), -np.abs(statistic)),
        "lower": value - margin,
        "upper": value + margin,
    }


@dataclass(frozen=True, eq=False, repr=False)
class Effect:
    """Slopes, a curve, a set of means or a contrast, from `Fit.effect`.

    Attributes:
        term: What it is the effect of.
        kind: `slope` (for one unit of a column), `curve`, `means` or `contrast`.
        scale: What its values are in: the formula's response, as in `log(rt)`, or `log-odds`.
        at: One row for each value, with the levels and numbers at which it holds.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"rt": [300, 310, 352, 358], "kind": ["easy", "easy", "hard", "hard"]})
    >>> means = wordcost.fit(table, "rt ~ C(kind, sum)").effect("kind")
    >>> means.estimate.round().tolist(), means.contrast([-1, 1]).estimate.round().tolist()
    ([305.0, 355.0], [50.0])
    """

    term: str
    kind: EffectKind
    scale: str
    at: pd.DataFrame
    # Each value is a weighted sum of the coefficients. The weights of one that the data cannot tell are missing.
    _weights: np.ndarray
    _fit: Estimate

    @property
    def estimate(self) -> np.ndarray:
        """The values. One that the data cannot tell, such as the mean of an empty cell, is missing."""
        return self._weights @ self._fit.beta

    @property
    def covariance(self) -> np.ndarray:
        """Their sampling covariance."""
        return self._weights @ self._fit.covariance @ self._weights.T

    def table(self, *, level: float = 0.95) -> pd.DataFrame:
        """`at`, with `estimate`, `std_error`, `df`, `statistic`, `p_value`, `lower` and `upper`.

        Args:
            level: That of the intervals.

        >>> import pandas as pd, wordcost
        >>> table = pd.DataFrame({"rt": [300, 310, 352, 358], "kind": ["easy", "easy", "hard", "hard"]})
        >>> wordcost.fit(table, "rt ~ kind").effect("kind").table(level=0.9)[["kind", "estimate", "lower"]].round()
           kind  estimate  lower
        0  easy     305.0  293.0
        1  hard     355.0  343.0
        """
        return pd.concat([self.at, pd.DataFrame(self._inferred(level))], axis=1)

    def _inferred(self, level: float = 0.95) -> dict[str, np.ndarray]:
        return infer_contrasts(self._fit, self._weights, level)

    def contrast(self, weights: Sequence[float]) -> "Effect":
        """A weighted sum of its values, such as the difference between two means.

        Args:
            weights: One for each row of `at`.

        >>> import pandas as pd, wordcost
        >>> table = pd.DataFrame({"rt": [300, 310, 352, 358], "kind": ["easy", "easy", "hard", "hard"]})
        >>> wordcost.fit(table, "rt ~ kind").effect("kind").contrast([-1, 1]).estimate.round().tolist()
        [50.0]
        """
        row = np.asarray(weights, dtype=float)
        if row.shape != (len(self.at),):
            raise ModelError(f"This effect has {len(self.at)} values.", remedy="Give a weight for each.")
        summed = row[row != 0] @ self._weights[row != 0]
        return replace(self, kind="contrast", at=pd.DataFrame(index=range(1)), _weights=summed[None])

    def __add__(self, other: "Effect") -> "Effect":
        """Value by value, as an effect and its spill-over add up. Both must come from one fit."""
        if other._fit is not self._fit or len(other.at) != len(self.at):
            raise ModelError("These effects cannot be added.", remedy="Take two of the same shape from one fit.")
        return replace(self, _weights=self._weights + other._weights)

    def __repr__(self) -> str:
        shown = self.table().dropna(axis=1, how="all").to_string(index=False, float_format="{:.5g}".format)
        return f"{self.term}: {self.kind}, in {self.scale}\n{shown}"
