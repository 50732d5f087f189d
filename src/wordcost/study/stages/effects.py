"""The size and shape of each tested predictor's effect."""

from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.columns import lag_of
from wordcost.models.fit.result import Fit, records
from wordcost.models.formula.expression import quote
from wordcost.study.plan.planning import Plan

Rows = list[dict[str, Any]]
_BINS = 12


def total_effects(plan: Plan, model: str, fit: Fit, rows: pd.DataFrame) -> Rows:
    """For each tested slope, its sum with its spill-over: what one more unit on one word costs in all."""
    effects = []
    for predictor in _slopes(plan, model, fit):
        terms, sd = [quote(name) for name in _with_lags(predictor, fit)], _spread(plan, predictor, rows)
        total = fit.contrast(dict.fromkeys(terms, 1.0))
        row = {"model": model, "predictor": predictor, "terms": terms}
        effects.append(row | total | {"per_sd": total["estimate"] * sd, "sd": sd})
    return effects


def _spread(plan: Plan, predictor: str, rows: pd.DataFrame) -> float:
    """Its SD where it applies. The zeros elsewhere are the indicator's to explain, and would inflate the effect."""
    indicator = plan.applies.get(predictor)
    own = rows[predictor][rows[indicator] != 0] if indicator in rows else rows[predictor]
    return float(own.std())


def describe_effects(plan: Plan, fits: dict[str, Fit], rows: pd.DataFrame, *, named: bool) -> dict[str, Rows]:
    """The totals in every model, and each predictor's details from the first model that tests it.

    Unless `named`, nothing tells which participant has which effect.
    """
    effects = [effect for model in plan.tested for effect in total_effects(plan, model, fits[model], rows)]
    details: dict[str, Rows] = {"spillover": [], "partial_effects": [], "participant_effects": []}
    first = {effect["predictor"]: effect["model"] for effect in reversed(effects)}
    for model in plan.tested:
        fit, own = fits[model], [name for name in plan.predictors(model) if first.get(name) == model]
        if not own:
            continue
        tables = {name: {"spillover": _by_lag(name, fit)} for name in own}
        if plan.family == "gaussian":
            y = np.log(rows[plan.measure]) if plan.transform == "log" else rows[plan.measure]
            marginal, conditional = y - fit.predict(random=False), fit.residuals()
            for name in own:
                tables[name]["partial_effects"] = _partial(name, fit, rows[name].astype(float), y.mean(), marginal)
                by_participant = _by_participant(name, fit, rows, conditional)
                tables[name]["participant_effects"] = by_participant.drop(columns=[] if named else "participant")
        for name, parts in tables.items():
            for key, table in parts.items():
                details[key] += records(table.assign(model=model, predictor=name))
    return {"effects": effects} | details


def _by_lag(predictor: str, fit: Fit) -> pd.DataFrame:
    lags = {lag_of(name)[1] - lag_of(predictor)[1]: quote(name) for name in _with_lags(predictor, fit)}
    table = pd.DataFrame([{"lag": lag} | fit.contrast({term: 1}) for lag, term in lags.items()])
    return table[["lag", "estimate", "lower", "upper"]]


def _partial(predictor: str, fit: Fit, x: pd.Series, mean: float, residuals: pd.Series) -> pd.DataFrame:
    """Binned responses with the other fixed effects taken out, beside the fitted line and its slope's 95% band.

    Random effects stay in, since intercepts by word would pull every bin onto the line.
    """
    slope = fit.contrast({quote(predictor): 1})
    table = (
        pd.DataFrame({"x": x, "observed": residuals - residuals.mean()})
        .groupby(_bins(x).to_numpy())
        .mean()
        .sort_values("x")
    )
    centred = table["x"] - x.mean()
    line = mean + slope["estimate"] * centred
    margin = centred.abs() * (np.nan if slope["upper"] is None else slope["upper"] - slope["estimate"])
    return table.assign(observed=table["observed"] + line, fitted=line, lower=line - margin, upper=line + margin)


def _bins(x: pd.Series) -> pd.Series:
    """Equally filled bins. A value that would fill several, such as 0 where a predictor does not apply, gets one."""
    if x.nunique() <= _BINS:
        return x
    shares = x.value_counts(normalize=True)
    rest = x.where(x != shares.index[0]) if shares.iloc[0] > 2 / _BINS else x
    return pd.qcut(rest, _BINS, labels=False, duplicates="drop").fillna(-1)


def _by_participant(predictor: str, fit: Fit, rows: pd.DataFrame, residuals: pd.Series) -> pd.DataFrame:
    """Each participant's own least-squares total, with the model's other effects taken out. Nothing is shrunk."""
    columns = _with_lags(predictor, fit)
    terms, total = [quote(name) for name in columns], np.r_[0, np.ones(len(columns))]
    modes = fit.modes()
    own = modes[(modes["group"] == "participant") & modes["term"].isin(terms)].groupby("level")["mode"].sum()
    overall = fit.contrast(dict.fromkeys(terms, 1.0))["estimate"]
    X, y = np.column_stack([np.ones(len(rows)), rows[columns].to_numpy(dtype=float)]), residuals.to_numpy()
    found = []
    for participant, at in rows.groupby("participant", observed=True).indices.items():
        slopes, squares, rank, _ = np.linalg.lstsq(X[at], y[at])
        if rank == X.shape[1] < len(at):
            variance = squares[0] / (len(at) - rank) * total @ np.linalg.solve(X[at].T @ X[at], total)
            found.append((participant, overall + own.get(participant, 0.0) + total @ slopes, np.sqrt(variance)))
    table = pd.DataFrame(found, columns=["participant", "estimate", "std_error"])
    return table.sort_values("estimate")


def _with_lags(predictor: str, fit: Fit) -> list[str]:
    columns, terms = fit._fitted.formula.fixed.columns, set(fit.fixed["term"])
    own = [name for name in columns if name == predictor or (lag_of(name)[0] == predictor and lag_of(name)[1] > 0)]
    return [name for name in own if quote(name) in terms]


def _slopes(plan: Plan, model: str, fit: Fit) -> list[str]:
    """Predictors with one slope. Within an interaction a coefficient is not the effect, so those are left out."""
    terms = plan.formulas[model].fixed.terms
    uses = [name for term in terms for node in term for name in node.columns()]
    return [name for name in plan.predictors(model) if quote(name) in set(fit.fixed["term"]) and uses.count(name) == 1]
