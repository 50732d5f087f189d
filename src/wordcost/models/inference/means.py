"""The usual tables for the cells of some factors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.models.fit.result import Fit

_TESTS = ["statistic", "p_value", "p_adjusted"]


def means_tables(
    fit: Fit, factors: Sequence[str], labels: Mapping[str, Mapping[float, str]] | None = None
) -> dict[str, pd.DataFrame]:
    """`means` and `pairwise`; with several factors also `nested`, for the first within the others, and `interaction`.

    Where the model's scale is not the measure's, each has a twin in the measure's units, ending in `_response`. That
    has no tests, which are the model's. `labels` names the values of factors that are coded as numbers.
    """
    means = fit.means(*factors)
    means = replace(
        means, at=means.at.assign(**{name: means.at[name].map(own) for name, own in (labels or {}).items()})
    )
    others, tables = list(means.at.columns[1:]), dict[str, pd.DataFrame]()
    # In a model without the interaction, transforming back would make one that the data never had a say in.
    interacts = (
        bool(others) and not (means.interactions()["std_error"] < 1e-9 * np.nanmax(means.table()["std_error"])).all()
    )
    for has_twin in (False, True) if means._scale.inverses else (False,):
        end = "_response" if has_twin else ""
        own = {
            "means": means.table(scale="response" if has_twin else "model").drop(columns=_TESTS, errors="ignore"),
            "pairwise": means.pairs(scale="response" if has_twin else "model"),
        }
        if others:
            own["nested"] = means.pairs(by=others, scale="response" if has_twin else "model")
        if interacts:
            own["interaction"] = means.interactions(scale="response" if has_twin else "model")
        tables |= {key + end: one.drop(columns=_TESTS if has_twin else [], errors="ignore") for key, one in own.items()}
    if lost := int(tables["means"]["estimate"].isna().sum()):
        warn(
            f"{lost} of the means cannot be estimated, because a cell that they need has no rows. They are left empty."
        )
    return tables
