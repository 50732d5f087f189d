"""Which means are compared with which, and the correction for doing so."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations, product
from typing import Literal

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, suggest
from wordcost.models.formula.contrasts import level_name

Adjustment = Literal["tukey", "holm", "none"]
MAX_DIFFERENCES = 5000
# Beyond this, the studentised range's distribution is that of infinite degrees of freedom.
_MANY_DF = 1e6


def holm_corrected(values: np.ndarray) -> np.ndarray:
    """Holm's (1979) p-values. A missing value is no test."""
    order = np.argsort(values)[: np.isfinite(values).sum()]
    corrected = np.full(len(values), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def pairs(at: pd.DataFrame, by: Sequence[str]) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Each pair of rows that agree in `by`: its labels, its weights, and the number of its family."""
    for name in by:
        if name not in at:
            raise ModelError(f"These means do not vary by {name!r}.", remedy=suggest(name, at.columns))
    if not (compared := [name for name in at if name not in by]):
        raise ModelError("Nothing is left to compare.", remedy="Leave a factor out of by.")
    families = list(at.groupby(list(by), sort=False).indices.values()) if by else [np.arange(len(at))]
    _check_size(sum(len(rows) * (len(rows) - 1) // 2 for rows in families))
    names = [" ".join(map(_label, compared, row)) for row in at[compared].to_numpy(dtype=object).tolist()]
    number, first, second = np.array([(i, *two) for i, rows in enumerate(families) for two in combinations(rows, 2)]).T
    labels = at[list(by)].iloc[first].reset_index(drop=True)
    labels.insert(0, "contrast", [f"{names[a]} - {names[b]}" for a, b in zip(first, second, strict=True)])
    weights = np.zeros((len(first), len(at)))
    weights[np.arange(len(first)), first], weights[np.arange(len(first)), second] = 1, -1
    return labels, weights, number


def differences_of_differences(at: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """One for each combination of a pair of levels from every factor: its labels and its weights."""
    if at.shape[1] < 2:
        raise ModelError("An interaction needs two factors or more.", remedy="Ask for the means over both.")
    by_factor = [
        [
            (f"{_label(name, a)} - {_label(name, b)}", 1.0 * (at[name] == a).to_numpy() - (at[name] == b).to_numpy())
            for a, b in combinations(at[name].unique(), 2)
        ]
        for name in at
    ]
    _check_size(int(np.prod([len(own) for own in by_factor])))
    every = list(product(*by_factor))
    labels = pd.DataFrame([[label for label, _ in parts] for parts in every], columns=at.columns)
    return labels, np.array([reduce(np.multiply, [weights for _, weights in parts]) for parts in every])


def _label(name: str, value: object) -> str:
    """A bare number would read as part of the subtraction."""
    return (
        f"{name}={value:.4g}"
        if isinstance(value, int | float | np.number) and not isinstance(value, bool)
        else level_name(value)
    )


def _check_size(n: int) -> None:
    if not 0 < n <= MAX_DIFFERENCES:
        raise ModelError(f"That makes {n:,} differences; 1 to {MAX_DIFFERENCES:,} can be given.", remedy="Use by.")


def adjusted(inferred: dict[str, np.ndarray], families: np.ndarray, how: str, level: float) -> dict[str, np.ndarray]:
    """The same with `p_adjusted` over each family of pairs. Tukey's method widens the intervals too."""
    if how not in ("tukey", "holm", "none"):
        raise ModelError(f"Unknown adjustment {how!r}.", remedy=suggest(how, ("tukey", "holm", "none")))
    inferred = {name: values.copy() for name, values in inferred.items()} | {"p_adjusted": inferred["p_value"].copy()}
    for family in np.unique(families) if how != "none" else ():
        rows = np.flatnonzero((families == family) & np.isfinite(inferred["p_value"]))
        if how == "holm" or len(rows) < 2:
            inferred["p_adjusted"][rows] = holm_corrected(inferred["p_value"][rows])
            continue
        from scipy.stats import studentized_range

        n_means, df = (1 + np.sqrt(1 + 8 * len(rows))) / 2, np.fmin(inferred["df"][rows], _MANY_DF)
        inferred["p_adjusted"][rows] = studentized_range.sf(np.abs(inferred["statistic"][rows]) * 2**0.5, n_means, df)
        # Quantiles are slow to find, and nearly linear in 1/df.
        ends = np.unique(np.quantile(1 / df, [0, 0.5, 1]).round(7))
        quantiles = np.interp(1 / df, ends, studentized_range.ppf(level, n_means, 1 / ends))
        margin, estimate = inferred["std_error"][rows] * quantiles / 2**0.5, inferred["estimate"][rows]
        inferred["lower"][rows], inferred["upper"][rows] = estimate - margin, estimate + margin
    return inferred
