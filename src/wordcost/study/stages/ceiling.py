"""How much of the regions' means any model could explain, and how much each does."""

import numpy as np
import pandas as pd

from wordcost.models.fit.result import Fit
from wordcost.results.fits import Ceiling
from wordcost.study.data.join import REGION_ID
from wordcost.study.stages.fitted import FittedAnalysis

_SPLITS = 20
_FEWEST_READERS, _FEWEST_REGIONS = 4, 10


def noise_ceiling(analysis: FittedAnalysis) -> Ceiling | None:
    """The correlation between the means of two random halves of the readers, raised by Spearman and Brown's formula.

    Each reader's own mean is taken out first, as a model's intercepts do. Word means that were averaged here keep it.
    """
    plan, measure = analysis.plan, analysis.plan.measure.name
    if plan.design or not plan.family.link.inverse:
        return None
    coder, rows = analysis.fits[analysis.chosen]._fitted.coder, analysis.rows
    if plan.options.average:
        rows = analysis.selection.readings([measure, "participant", REGION_ID])
    readers, regions = (pd.factorize(rows[name])[0] for name in ("participant", REGION_ID))
    y = rows[measure].to_numpy(dtype=float) if plan.options.average else _within(coder.response(rows), readers)
    if readers.max() + 1 < _FEWEST_READERS:
        return None
    random = np.random.default_rng(analysis.seed)
    halves = [_halves(y, regions, random.permutation(readers.max() + 1)[readers] % 2) for _ in range(_SPLITS)]
    if np.isnan(r := np.mean(halves)):
        return None
    return Ceiling(reliability=max(2 * r / (1 + r), 0), n_regions=int(regions.max()) + 1, n_splits=_SPLITS)


def explained(fit: Fit, rows: pd.DataFrame) -> float:
    """The squared correlation between the regions' means and those that the fixed effects predict."""
    readers, regions = (pd.factorize(rows[name])[0] for name in ("participant", REGION_ID))
    fitted, sizes = fit._fitted, np.bincount(regions)
    assert fitted.family.link.inverse
    both = (fitted.coder.response(rows), fitted.family.link.inverse(fitted.eta(random=False)))
    observed, predicted = (np.bincount(regions, _within(values, readers)) / sizes for values in both)
    return _correlation(observed, predicted) ** 2 if predicted.std() > 1e-9 * observed.std() else 0.0


def _within(values: np.ndarray, readers: np.ndarray) -> np.ndarray:
    return values - (np.bincount(readers, values) / np.bincount(readers))[readers]


def _halves(y: np.ndarray, regions: np.ndarray, sides: np.ndarray) -> float:
    cells, n = 2 * regions + sides, 2 * (regions.max() + 1)
    sums, sizes = (np.bincount(cells, weights, n).reshape(-1, 2) for weights in (y, None))
    in_both = sizes.all(axis=1)
    return _correlation(*(sums[in_both] / sizes[in_both]).T) if in_both.sum() >= _FEWEST_REGIONS else np.nan


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.corrcoef(one, other)[0, 1]) if one.std() and other.std() else np.nan
