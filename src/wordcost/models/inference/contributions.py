"""Questions about one predictor of a fitted model: does it add anything of its own, and is its effect linear?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.columns import lag_of
from wordcost.core.errors import ModelError, suggest
from wordcost.core.progress import track
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit
from wordcost.models.formula.expression import Node
from wordcost.models.formula.terms import Term
from wordcost.models.inference.comparison import holm, is_nested, likelihood_ratio


def unique_contributions(fit: Fit, *, predictors: Sequence[str] | None = None) -> pd.DataFrame:
    """What is lost without each predictor, its lags and its interactions. The random effects stay."""
    return drop_each(fit, Fitter.like(fit), predictors)


def linearity(fit: Fit, *, predictors: Sequence[str] | None = None, df: int = 4) -> pd.DataFrame:
    """What is gained when each predictor and its lags become natural splines. A small p speaks against a line."""
    return bend_each(fit, Fitter.like(fit), predictors, df)


def drop_each(fit: Fit, fitter: Fitter, predictors: Sequence[str] | None) -> pd.DataFrame:
    """`unique_contributions` with a given fitter."""
    fit, rows = _by_maximum_likelihood(fit, fitter), []
    for name in track(_chosen(predictors, fit._fitted.formula.fixed.columns), "Unique contributions"):
        kept = [t for t in fit._fitted.formula.fixed.terms if not any(_uses(node, name) for node in t)]
        rows.append(_test(name, _refit(fit, fitter, kept), fit))
    return _table(rows)


def bend_each(fit: Fit, fitter: Fitter, predictors: Sequence[str] | None, df: int = 4) -> pd.DataFrame:
    """`linearity` with a given fitter."""
    fit, rows, lines = _by_maximum_likelihood(fit, fitter), [], linear_terms(fit)
    for name in track(_chosen(predictors, lines), "Splines"):
        bent = [(Node("name", column),) for column in lines if _uses(Node("name", column), name)]
        terms = [
            (Node("call", "ns", (term[0], Node("number", str(df)))),) if term in bent else term
            for term in fit._fitted.formula.fixed.terms
        ]
        rows.append(_test(name, fit, _refit(fit, fitter, terms)))
    return _table(rows)


def linear_terms(fit: Fit) -> list[str]:
    """The columns that enter as plain slopes and have enough distinct values to bend."""
    rows = fit._fitted.rows
    plain = [term[0].value for term in fit._fitted.formula.fixed.terms if len(term) == 1 and term[0].kind == "name"]
    numbers = [name for name in plain if rows[name].dtype.kind in "iuf"]
    return [
        name
        for name in numbers
        if rows[name].min() < rows[name].quantile(0.25) <= rows[name].quantile(0.75) < rows[name].max()
    ]


def _uses(node: Node, predictor: str) -> bool:
    return any(predictor in (column, lag_of(column)[0]) for column in node.columns())


def _chosen(predictors: Sequence[str] | None, columns: list[str]) -> list[str]:
    known = list(dict.fromkeys(lag_of(column)[0] for column in columns))
    for name in predictors or ():
        if name not in known and name not in columns:
            raise ModelError(f"{name!r} is not a predictor that this test applies to.", remedy=suggest(name, known))
    return known if predictors is None else list(predictors)


def _by_maximum_likelihood(fit: Fit, fitter: Fitter) -> Fit:
    return fitter.fit(fit._fitted.rows, fit._fitted.formula) if fit.reml else fit


def _refit(fit: Fit, fitter: Fitter, terms: list[Term]) -> Fit:
    return fitter.fit(fit._fitted.rows, fit._fitted.formula.with_terms(terms))


def _test(name: str, small: Fit, large: Fit) -> dict[str, Any]:
    test = (
        likelihood_ratio(small, large)
        if is_nested(small, large)
        else {"chi_square": np.nan, "df": 0, "p_value": np.nan}
    )
    flags = {"converged": small.converged and large.converged, "singular": small.singular or large.singular}
    return {"predictor": name, "aic_gain": small.aic - large.aic} | test | flags


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(
        rows, columns=["predictor", "aic_gain", "chi_square", "df", "p_value", "converged", "singular"]
    )
    table.insert(5, "p_holm", holm(table["p_value"]))
    return table
