"""What a fitted term says, in terms of the data and not of its coding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, suggest
from wordcost.models.engines.problem import Estimate
from wordcost.models.fit.differences import Adjustment, adjusted, differences_of_differences, pairs
from wordcost.models.fit.scales import Scale
from wordcost.models.fit.wald_tests import infer_contrasts

EffectKind = Literal["slope", "curve", "means", "contrast"]


@dataclass(frozen=True, eq=False, repr=False)
class Effect:
    """Slopes, a curve, a set of means or a contrast, from `Fit.effect` or `Fit.means`.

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
    # What the formula's offsets add to each value.
    _shift: np.ndarray
    _scale: Scale

    @property
    def estimate(self) -> np.ndarray:
        """The values. One that the data cannot tell, such as the mean of an empty cell, is missing."""
        return self._weights @ self._fit.beta + self._shift

    @property
    def covariance(self) -> np.ndarray:
        """Their sampling covariance."""
        return self._weights @ self._fit.covariance @ self._weights.T

    def table(self, *, level: float = 0.95, scale: Literal["model", "response"] = "model") -> pd.DataFrame:
        """`at`, with `estimate`, `std_error`, `df`, `statistic`, `p_value`, `lower` and `upper`.

        Args:
            level: That of the intervals.
            scale: With `response`, means and curves are transformed back, as from log times to ms, and have no tests.

        >>> import pandas as pd, wordcost
        >>> table = pd.DataFrame({"rt": [300, 310, 352, 358], "kind": ["easy", "easy", "hard", "hard"]})
        >>> wordcost.fit(table, "rt ~ kind").effect("kind").table(level=0.9)[["kind", "estimate", "lower"]].round()
           kind  estimate  lower
        0  easy     305.0  293.0
        1  hard     355.0  343.0
        """
        inferred = self._inferred(level)
        if self._choose(scale, "response") == "response":
            lower, upper = (self._scale.back(inferred[end]) for end in ("lower", "upper"))
            inferred = {
                "estimate": self._scale.back(self.estimate),
                "std_error": inferred["std_error"] * np.abs(self._scale.slopes(self.estimate)),
                "df": inferred["df"],
                "lower": np.minimum(lower, upper),
                "upper": np.maximum(lower, upper),
            }
        return pd.concat([self.at, pd.DataFrame(inferred)], axis=1)

    def pairs(
        self,
        *,
        by: str | Sequence[str] = (),
        adjust: Adjustment = "tukey",
        scale: Literal["model", "ratio", "response"] = "model",
        level: float = 0.95,
    ) -> pd.DataFrame:
        """The difference between each two of its values, with `p_adjusted` beside the plain `p_value`.

        Args:
            by: Compare only within each level of these factors, and correct within each.
            adjust: `tukey`, which widens the intervals too, `holm` or `none`.
            scale: `ratio` for ratios, of odds under a logit; `response` for differences in the measure's own units,
                by the delta method.
            level: That of the intervals.

        >>> import pandas as pd, wordcost
        >>> table = pd.DataFrame({"rt": [300, 310, 352, 358], "kind": ["easy", "easy", "hard", "hard"]})
        >>> means = wordcost.fit(table, "log(rt) ~ kind").means("kind")
        >>> means.pairs(scale="response")[["contrast", "estimate"]].round()
              contrast  estimate
        0  easy - hard     -50.0
        """
        labels, weights, families = pairs(self.at, [by] if isinstance(by, str) else by)
        inferred = adjusted(self._combined(weights, scale, level), families, adjust, level)
        if scale == "ratio":
            labels["contrast"] = labels["contrast"].str.replace(" - ", " / ")
        return self._as_table(labels, inferred, scale)

    def interactions(
        self, *, scale: Literal["model", "ratio", "response"] = "model", level: float = 0.95
    ) -> pd.DataFrame:
        """The differences of differences, for each pair of levels of every factor. They are not corrected.

        Args:
            scale: As for `pairs`.
            level: That of the intervals.

        >>> import pandas as pd, wordcost
        >>> table = pd.DataFrame({"rt": [1, 2, 3, 4, 5, 6, 17, 18], "a": list("ppppqqqq"), "b": list("xxyyxxyy")})
        >>> wordcost.fit(table, "rt ~ a * b").means("a", "b").interactions()["estimate"].round().tolist()
        [10.0]
        """
        labels, weights = differences_of_differences(self.at)
        return self._as_table(labels, self._combined(weights, scale, level), scale)

    def _choose(self, scale: str, *others: str) -> str:
        if scale not in ("model", *others):
            raise ModelError(f"Unknown scale {scale!r}.", remedy=suggest(scale, ("model", *others)))
        if scale != "model" and self.kind not in ("means", "curve"):
            raise ModelError(f"A {self.kind} cannot be transformed back.", remedy="Transform means, and compare those.")
        if scale == "ratio" and not self._scale.base:
            raise ModelError(f"A difference in {self.scale} is no ratio.", remedy='Use scale = "response".')
        return scale

    def _combined(self, weights: np.ndarray, scale: str, level: float) -> dict[str, np.ndarray]:
        """The inference about weighted sums of its values."""
        values, rows = self.estimate, self._weights
        if self._choose(scale, "ratio", "response") == "response":
            values, rows = self._scale.back(values), rows * self._scale.slopes(values)[:, None]
        summed = weights @ np.nan_to_num(rows)
        summed[(weights != 0) @ np.isnan(values)] = np.nan
        return infer_contrasts(self._fit, summed, level, weights @ np.nan_to_num(values) - summed @ self._fit.beta)

    def _as_table(self, labels: pd.DataFrame, inferred: dict[str, np.ndarray], scale: str) -> pd.DataFrame:
        if scale == "ratio" and (base := self._scale.base):
            inferred |= {name: base ** inferred[name] for name in ("estimate", "lower", "upper")}
            inferred["std_error"] = inferred["std_error"] * inferred["estimate"] * np.log(base)
        return pd.concat([labels, pd.DataFrame(inferred)], axis=1)

    def _inferred(self, level: float = 0.95) -> dict[str, np.ndarray]:
        return infer_contrasts(self._fit, self._weights, level, self._shift)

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
        return replace(
            self,
            kind="contrast",
            at=pd.DataFrame(index=range(1)),
            _weights=summed[None],
            _shift=row[None] @ self._shift,
        )

    def __add__(self, other: "Effect") -> "Effect":
        """Value by value, as an effect and its spill-over add up. Both must come from one fit."""
        if other._fit is not self._fit or len(other.at) != len(self.at):
            raise ModelError("These effects cannot be added.", remedy="Take two of the same shape from one fit.")
        return replace(self, _weights=self._weights + other._weights, _shift=self._shift + other._shift)

    def __repr__(self) -> str:
        shown = self.table().dropna(axis=1, how="all").to_string(index=False, float_format="{:.5g}".format)
        return f"{self.term}: {self.kind}, in {self.scale}\n{shown}"
