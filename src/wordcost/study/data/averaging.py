"""Each region's mean over its readers, in place of their own rows."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from wordcost.core.measures import Measure
from wordcost.core.options import OptionError
from wordcost.corpora.corpus import MEAN_READER
from wordcost.models.formula.matrices import parents


def as_mean(measure: Measure) -> Measure:
    """The mean of a count, or of a yes or no, is neither."""
    if measure.kind in ("duration", "amplitude"):
        return measure
    return replace(measure, kind="amplitude", family="gaussian")


def averaged(rows: pd.DataFrame, regions: np.ndarray, needed: Collection[str]) -> pd.DataFrame:
    """One row for each of the `regions`, which are numbered as they first occur. Numbers that differ are averaged."""
    means = rows.iloc[np.unique(regions, return_index=True)[1]].reset_index(drop=True)
    for name, values in rows.items():
        if name in ("participant", "trial"):
            means[name] = pd.Categorical([MEAN_READER if name == "participant" else "1"] * len(means))
        elif parents(regions, pd.factorize(values, use_na_sentinel=False)[0]) is not None:
            continue
        elif pd.api.types.is_numeric_dtype(values):
            means[name] = values.astype(float).groupby(regions).mean()
        elif name in needed:
            cause = f"{name} differs between the readers of one word, and is no number, so it has no mean."
            raise OptionError(
                cause, remedy="Take it out of the models, or do not average.", keys=("analysis", "average")
            )
        else:
            del means[name]
    return means
