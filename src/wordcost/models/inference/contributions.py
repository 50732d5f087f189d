"""Questions about one predictor of a fitted model: does it add anything of its own, and is its effect linear?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError, suggest
from wordcost.core.progress import track
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit
from wordcost.models.formula.algebra import Term
from wordcost.models.formula.expression import Node
from wordcost.models.inference.comparison import holm, is_nested, likelihood_ratio


def unique_contributions(fit: Fit, *, predictors: Sequence[str] | None = None) -> pd.DataFrame:
    """What is lost without each predictor, its lags and its interactions. The random effects stay.

    Args:
        fit: The model with all the predictors.
        predictors: The columns to test; by default all.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"x": range(24), "y": [x + x * x % 7 for x in range(24)], "text_id": list("abcd") * 6})
    >>> unique_contributions(wordcost.fit(table, "y ~ x + text_id"))["df"].tolist()
    [1, 3]
    """
    return drop_each(fit, Fitter.like(fit), predictors)


def linearity(fit: Fit, *, predictors: Sequence[str] | None = None, df: int = 4) -> pd.DataFrame:
    """What is gained when each predictor and its lags become natural splines. A small p speaks against a line.

    Args:
        fit: A model in which the predictors have plain slopes.
        predictors: The columns to test; by default all that can bend.
        df: The degrees of freedom of each spline.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"x": range(24), "y": [x + x * x % 7 for x in range(24)], "text_id": list("abcd") * 6})
    >>> linearity(wordcost.fit(table, "y ~ x"))[["predictor", "df"]].values.tolist()
    [['x', 3]]
    """
    return bend_each(fit, Fitter.like(fit), predictors, df)


def drop_each(fit: Fit, fitter: Fitter, predictors: Sequence[str] | None) -> pd.DataFrame:
    """`unique_contributions` with a given fitter."""
    fit, rows = _by_maximum_likelihood(fit, fitter), []
    for name in track(_chosen(predictors, fit._fitted.formula.fixed.variables), "Unique contributions"):
        kept = [t for t in fit._fitted.formula.fixed.terms if not any(_uses(node, name) for node in t)]
        rows.append(_test(name, _refit(fit, fitter, kept), fit))
    return _table(rows)


def bend_each(fit: Fit, fitter: Fitter, predictors: Sequence[str] | None, df: int = 4) -> pd.DataFrame:
    """`linearity` with a given fitter."""
    fit, rows, lines = _by_maximum_likelihood(fit, fitter), [], linear_terms(fit)
    for name in track(_chosen(predictors, lines), "Splines"):
        bent = [(Node.of(line),) for line in lines if _uses(Node.of(line), name)]
        terms = [
            (Node("call", "ns", (term[0], Node("number", str(df)))),) if term in bent else term
            for term in fit._fitted.formula.fixed.terms
        ]
        rows.append(_test(name, fit, _refit(fit, fitter, terms)))
    return _table(rows)


def linear_terms(fit: Fit) -> list[Variable]:
    """The columns that enter as plain slopes and have enough distinct values to bend."""
    rows = fit._fitted.rows
    plain = [term[0].variable for term in fit._fitted.formula.fixed.terms if len(term) == 1 and term[0].variable]
    numbers = {variable: rows[variable.name] for variable in plain if rows[variable.name].dtype.kind in "iuf"}
    return [variable for variable, x in numbers.items() if x.min() < x.quantile(0.25) <= x.quantile(0.75) < x.max()]


def _uses(node: Node, predictor: str) -> bool:
    return any(predictor in (variable.name, variable.column) for variable in node.variables())


def _chosen(predictors: Sequence[str] | None, variables: list[Variable]) -> list[str]:
    known = list(dict.fromkeys(variable.column for variable in variables))
    for name in predictors or ():
        if name not in known and Variable.named(name) not in variables:
            raise ModelError(f"{name!r} is not a predictor that this test applies to.", remedy=suggest(name, known))
    return known if predictors is None else list(predictors)


def _by_maximum_likelihood(fit: Fit, fitter: Fitter) -> Fit:
    return fitter.fit(fit._fitted.rows, fit._fitted.formula) if fit.reml else fit


def _refit(fit: Fit, fitter: Fitter, terms: list[Term]) -> Fit:
    return fitter.fit(fit._fitted.rows, fit._fitted.formula.with_terms(terms))


def _test(name: str, small: Fit, large: Fit) -> dict[str, Any]:
    test = (
        vars(likelihood_ratio(small, large))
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
