"""Fitting every specification, and gathering the results into curves (Simonsohn, Simmons & Nelson 2020)."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError
from wordcost.core.execution import Execution
from wordcost.core.progress import track
from wordcost.results.curves import Curve, SpecificationRecord
from wordcost.results.effects import Slope
from wordcost.results.fits import Test
from wordcost.study.data.averaging import averaged
from wordcost.study.data.exclusions import describe_exclusions
from wordcost.study.data.join import REGION_ID
from wordcost.study.data.privacy import number_forms
from wordcost.study.plan.plan import Plan
from wordcost.study.plan.random_effects import settle
from wordcost.study.plan.specifications import Specification
from wordcost.study.stages.effects import Effects
from wordcost.study.stages.engine import fitter_for
from wordcost.study.stages.fitted import selected
from wordcost.study.stages.pairs import fit_pair

_TEST = {"aic_gain", "chi_square", "df", "p_value", "converged", "singular"}
_INTERVAL = {"estimate": "standardised", "lower": "standardised_lower", "upper": "standardised_upper"}


@dataclass(frozen=True)
class _Task:
    """All specifications of a region set share one table, so each carries only which of its rows it uses.

    Residual times depend on the transform and the bounds, so a task carries its own `residuals`.
    """

    model: str
    plan: Plan
    table: str
    used: np.ndarray
    error: str | None = None
    residuals: np.ndarray | None = None


@dataclass(frozen=True)
class _Outcome:
    """`spread` is the response's SD, by which `slopes` are standardised."""

    n_rows: int | None = None
    error: str | None = None
    test: Test | None = None
    slopes: dict[str, Slope] = field(default_factory=dict)
    spread: float = np.nan


def curves(corpus: str, specifications: list[Specification], execution: Execution, *, show_text: bool) -> list[Curve]:
    """One curve for each model and each slope that it tests. A model that tests no plain slope gets one of AIC."""
    columns: dict[str, dict[str, pd.Series]] = {}
    tasks = []
    for one in track(specifications, "Exclusions"):
        needed, own = one.plan.only(one.model).needed, columns.setdefault(one.join.regions.name, {})
        try:
            selection = selected(one.plan.only(one.model), one.join, one.exclusions)
        except ModelError as failure:
            tasks.append(_Task(one.model, one.plan, one.join.regions.name, np.zeros(0), failure.cause))
            continue
        own[one.plan.measure.name] = selection.values
        own |= {name: one.join.column(name) for name in (*needed, *one.plan.units) if name not in own}
        residuals = selection.values.to_numpy()[selection.used] if one.plan.options.residual_times else None
        tasks.append(_Task(one.model, one.plan, one.join.regions.name, np.packbits(selection.used), None, residuals))
    tables = {name: pd.DataFrame({key: values.array for key, values in own.items()}) for name, own in columns.items()}
    outcomes = execution.map(partial(_fit, tables, show_text), tasks, "Specifications")
    by_model: dict[str, list[tuple[Specification, _Outcome]]] = {}
    for one, outcome in zip(specifications, outcomes, strict=True):
        by_model.setdefault(one.model, []).append((one, outcome))
    found = [curve for own in by_model.values() for curve in _curves(corpus, own)]
    return [curve.changed(id=f"{corpus}-robustness-{number}") for number, curve in enumerate(found, 1)]


def _fit(tables: dict[str, pd.DataFrame], show_text: bool, task: _Task) -> _Outcome:
    """A specification that cannot be fitted says why, and the others stand."""
    if task.error:
        return _Outcome(error=task.error)
    table, plan = tables[task.table], task.plan.only(task.model)
    used = np.unpackbits(task.used, count=len(table)).astype(bool)
    rows = table.loc[used, list(dict.fromkeys([*plan.needed, *plan.units]))].reset_index(drop=True)
    rows = rows if task.residuals is None else rows.assign(**{plan.measure.name: task.residuals})
    rows = averaged(rows, pd.factorize(rows[REGION_ID])[0], plan.needed) if plan.options.average else rows
    rows = rows if show_text else number_forms(rows, plan.formulas.values())
    try:
        plan = settle(plan, rows)
        pair = fit_pair(plan, fitter_for(plan), rows, (task.model, plan.references[task.model]))
    except ModelError as error:
        return _Outcome(len(rows), error.cause)
    effects = Effects(plan, task.model, pair.reported, rows)
    slopes = {slope.predictor: slope for slope in map(effects.total, effects.slopes()) if slope.lower is not None}
    return _Outcome(len(rows), None, pair.test(), slopes, plan.family.spread(pair.fit._fitted.coder.response(rows)))


def _record(specification: Specification, outcome: _Outcome, column: str | None) -> SpecificationRecord:
    fields = specification.choices.model_dump() | (outcome.test.model_dump(include=_TEST) if outcome.test else {})
    if slope := outcome.slopes.get(specification.swapped.get(column or "", column or "")):
        fields |= slope.model_dump(include={*_INTERVAL, "per_sd"})
        fields |= {scaled: getattr(slope, key) * slope.sd / outcome.spread for key, scaled in _INTERVAL.items()}
    return SpecificationRecord(n_rows=outcome.n_rows, error=outcome.error, **fields)


def _curves(corpus: str, fitted: list[tuple[Specification, _Outcome]]) -> list[Curve]:
    first = fitted[0][0]
    names = [variable.name for variable in first.plan.predictors(first.model)]
    rows = {column: [_record(*pair, column) for pair in fitted] for column in [*names, None]}
    sloped = [column for column, own in rows.items() if any(one.estimate is not None for one in own)]
    rules = {one.choices.exclusions: describe_exclusions(one.exclusions, one.join) for one, _ in reversed(fitted)}
    return [
        Curve(
            id=corpus,
            corpus=corpus,
            simulated=first.join.corpus.simulated,
            model=first.model,
            against=first.plan.references[first.model],
            exclusions=dict(reversed(rules.items())),
            column=column,
            specifications=rows[column],
        )
        for column in sloped or [None]
    ]
