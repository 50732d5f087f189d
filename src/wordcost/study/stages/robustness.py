"""Fitting every specification, and gathering the results into curves (Simonsohn, Simmons & Nelson 2020)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError
from wordcost.core.parallel import spread
from wordcost.core.progress import track
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.rows import needed_columns
from wordcost.study.data.exclusions import describe_exclusions, exclude
from wordcost.study.data.privacy import number_forms
from wordcost.study.plan.planning import Plan
from wordcost.study.plan.specifications import Specification
from wordcost.study.spec.settings import AnalysisOptions
from wordcost.study.stages.cache import CachedEngine
from wordcost.study.stages.effects import total_effects
from wordcost.study.stages.pairs import fit_pair

_TEST = ("n_rows", "aic_gain", "chi_square", "df", "p_value", "converged", "singular", "error")
_EFFECT = ("estimate", "lower", "upper", "per_sd", "standardised", "standardised_lower", "standardised_upper")
# The standard deviation of the logistic distribution, which is a yes-or-no response's on the scale of log-odds.
_LOGISTIC_SD = np.pi / np.sqrt(3)


@dataclass(frozen=True)
class _Task:
    """All specifications of a region set share one table, so each carries only which of its rows it uses."""

    model: str
    plan: Plan
    table: str
    used: np.ndarray
    error: str | None = None


def curves(
    specifications: list[Specification], options: AnalysisOptions, *, show_text: bool, jobs: int
) -> list[dict[str, Any]]:
    """One curve for each model and each slope that it tests. A model that tests no plain slope gets one of AIC."""
    columns: dict[str, dict[str, pd.Series]] = {}
    tasks = []
    for one in track(specifications, "Exclusions"):
        needed = needed_columns(list(one.plan.pair(one.model).values()))
        own = columns.setdefault(one.join.regions.name, {})
        own |= {name: one.join.column(name) for name in needed if name not in own}
        try:
            used, error = exclude(one.join, one.plan.measure, needed, one.exclusions)[0], None
        except ModelError as failure:
            used, error = np.zeros(0, dtype=bool), failure.cause
        tasks.append(_Task(one.model, one.plan, one.join.regions.name, np.packbits(used), error))
    tables = {name: pd.DataFrame({key: values.array for key, values in own.items()}) for name, own in columns.items()}
    outcomes = spread(partial(_fit, tables, options, show_text), tasks, jobs, "Specifications")
    by_model: dict[str, list[tuple[Specification, dict[str, Any]]]] = {}
    for one, outcome in zip(specifications, outcomes, strict=True):
        by_model.setdefault(one.model, []).append((one, outcome))
    return [curve for model, own in by_model.items() for curve in _curves(model, own)]


def _fit(tables: dict[str, pd.DataFrame], options: AnalysisOptions, show_text: bool, task: _Task) -> dict[str, Any]:
    """A specification that cannot be fitted says why, and the others stand."""
    if task.error:
        return {"error": task.error}
    table, formulas = tables[task.table], list(task.plan.pair(task.model).values())
    used = np.unpackbits(task.used, count=len(table)).astype(bool)
    rows = table.loc[used, needed_columns(formulas)].reset_index(drop=True)
    rows = rows if show_text else number_forms(rows, formulas)
    plan = task.plan.on(rows)
    fitter = Fitter(options.engine, CachedEngine(options.engine), plan.family)
    try:
        pair = fit_pair(plan, fitter, rows, options.simplify, task.model)
    except ModelError as error:
        return {"n_rows": len(rows), "error": error.cause}
    response = _LOGISTIC_SD if plan.family == "binomial" else pair.fit._fitted.coder.response(rows).std(ddof=1)
    effects = {}
    for effect in total_effects(plan, task.model, pair.fit, rows):
        if effect["lower"] is not None:
            scaled = [float(effect[key] * effect["sd"] / response) for key in _EFFECT[:3]]
            effects[effect["predictor"]] = effect | dict(zip(_EFFECT[4:], scaled, strict=True))
    return pair.test() | {"n_rows": len(rows), "effects": effects}


def _curves(model: str, fitted: list[tuple[Specification, dict[str, Any]]]) -> list[dict[str, Any]]:
    def row(one: Specification, outcome: dict[str, Any], column: str | None) -> dict[str, Any]:
        effect = outcome.get("effects", {}).get(one.swapped.get(column or "", column), {})
        return one.choices | {key: outcome.get(key) for key in _TEST} | {key: effect.get(key) for key in _EFFECT}

    first = fitted[0][0]
    rows = {column: [row(*pair, column) for pair in fitted] for column in [*first.plan.predictors(model), None]}
    sloped = [column for column, own in rows.items() if any(one["estimate"] is not None for one in own)]
    rules = {one.choices["exclusions"]: describe_exclusions(one.exclusions, one.join) for one, _ in reversed(fitted)}
    shared = {"model": model, "against": first.plan.references[model], "exclusions": dict(reversed(rules.items()))}
    return [shared | {"column": column, "specifications": rows[column]} for column in sloped or [None]]
