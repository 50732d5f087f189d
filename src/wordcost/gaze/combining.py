"""A region's value from those of its words."""

import numpy as np

from wordcost.core.measures import OverWords

_REDUCTIONS = {
    "sum": np.add,
    "mean": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "any": np.maximum,
    "all": np.minimum,
}


def combine_words(
    values: np.ndarray, sizes: np.ndarray, rule: OverWords, *, absent_is_zero: bool = False
) -> np.ndarray:
    """`values` holds each region's words in turn, `sizes` of them. One without a value leaves the region without one.

    >>> combine_words(np.array([1.0, 2.0, 5.0, np.nan, 4.0]), np.array([2, 1, 2]), "mean").tolist()
    [1.5, 5.0, nan]
    """
    starts = np.cumsum(sizes) - sizes
    if rule in ("first", "last"):
        return values[starts if rule == "first" else starts + sizes - 1]
    combined = _REDUCTIONS[rule].reduceat(np.nan_to_num(values) if absent_is_zero else values, starts)
    if absent_is_zero:
        combined[np.logical_and.reduceat(np.isnan(values), starts)] = np.nan
    if rule in ("any", "all"):
        return np.sign(combined)
    return combined / sizes if rule == "mean" else combined
