"""The usual tables for the cells of some factors."""

from collections.abc import Sequence

import pandas as pd

from wordcost.core.errors import warn
from wordcost.models.fit.result import Fit


def means_tables(fit: Fit, factors: Sequence[str]) -> dict[str, pd.DataFrame]:
    """`means` and `pairwise`; with several factors also `nested`, for the first within the others, and `interaction`.

    Where the model's scale is not the measure's, each has a twin in the measure's units, ending in `_response`.
    """
    means = fit.means(*factors)
    others, scale = list(means.at.columns[1:]), means._scale
    tables = {}
    for key, how in (("", "model"), ("_response", "response")) if scale.inverses else (("", "model"),):
        tables[f"means{key}"], tables[f"pairwise{key}"] = means.table(scale=how), means.pairs(scale=how)  # type: ignore[arg-type]
        if others:
            tables[f"nested{key}"] = means.pairs(by=others, scale=how)  # type: ignore[arg-type]
            tables[f"interaction{key}"] = means.interactions(scale=how)  # type: ignore[arg-type]
    if lost := int(tables["means"]["estimate"].isna().sum()):
        warn(
            f"{lost} of the means cannot be estimated, because a cell that they need has no rows. They are left empty."
        )
    # That a mean differs from zero is no finding.
    return tables | {"means": tables["means"].drop(columns=["statistic", "p_value"])}
