"""The size and shape of each tested predictor's effect."""

from typing import Any

import numpy as np
import pandas as pd

from wordcost.models.expression import quote
from wordcost.models.result import Fit, records
from wordcost.study.plan import Plan
from wordcost.tables import lag_of

_BINS = 12


def total_effects(plan: Plan, fits: dict[str, Fit], rows: pd.DataFrame) -> pd.DataFrame:
    """For each tested slope, its sum with its spill-over: what one more unit on one word costs in all."""
    effects = []
    for model in plan.tested:
        for predictor in _slopes(plan, model, fits[model]):
            own = [
                quote(name)
                for name in rows.columns
                if name == predictor or (lag_of(name)[0] == predictor and lag_of(name)[1] > 0)
            ]
            terms = [term for term in fits[model].fixed["term"] if term in own]
            total = fits[model].contrast(dict.fromkeys(terms, 1.0))
            per_sd = total["estimate"] * rows[predictor].std()
            effects.append({"model": model, "predictor": predictor, "terms": terms} | total | {"per_sd": per_sd})
    return pd.DataFrame(effects)


def partial_effects(plan: Plan, fits: dict[str, Fit], rows: pd.DataFrame) -> list[dict[str, Any]]:
    """Binned responses with the other fixed effects taken out, beside the fitted line.

    Random effects stay in, since intercepts by word would pull every bin onto the line.
    """
    points: dict[str, list[dict[str, Any]]] = {}
    for model in plan.tested if plan.family == "gaussian" else ():
        fit = fits[model]
        y = np.log(rows[plan.measure]) if plan.transform == "log" else rows[plan.measure]
        residuals = y - fit.predict(random=False)
        for predictor in set(_slopes(plan, model, fit)) - set(points):
            x = rows[predictor].astype(float)
            line = y.mean() + fit.contrast({quote(predictor): 1})["estimate"] * (x - x.mean())
            table = pd.DataFrame({"x": x, "observed": line + residuals - residuals.mean(), "fitted": line})
            bins = x if x.nunique() <= _BINS else pd.qcut(x, _BINS, labels=False, duplicates="drop")
            points[predictor] = records(table.groupby(bins).mean().assign(model=model, predictor=predictor))
    return [point for predictor in sorted(points) for point in points[predictor]]


def _slopes(plan: Plan, model: str, fit: Fit) -> list[str]:
    """Predictors with one slope. Within an interaction a coefficient is not the effect, so those are left out."""
    terms = plan.formulas[model].fixed.terms
    uses = [name for term in terms for node in term for name in node.columns()]
    return [name for name in plan.predictors(model) if quote(name) in set(fit.fixed["term"]) and uses.count(name) == 1]
