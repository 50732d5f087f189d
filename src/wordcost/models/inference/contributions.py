"""Questions about one predictor of a fitted model: does it add anything of its own, and is its effect linear?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError, suggest
from wordcost.core.progress import track
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit
from wordcost.models.formula.algebra import Term, Terms
from wordcost.models.formula.design import Coder
from wordcost.models.formula.expression import Node
from wordcost.models.formula.terms import Formula, RandomTerm
from wordcost.models.inference.comparison import holm, is_nested
from wordcost.models.inference.wald import NestedTest, nested_test, reml_refit

_COLUMNS = ["predictor", "aic_gain", "chi_square", "df", "p_value", "converged", "singular"]
SPLINE_DF = 4


@dataclass(frozen=True)
class Contribution:
    """The test of one predictor."""

    predictor: str
    aic_gain: float
    test: NestedTest
    converged: bool
    singular: bool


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
    tests = PredictorTests(fit._fitted.rows, Fitter.like(fit), known=fit)
    names = chosen(predictors, fit._fitted.formula.fixed.variables)
    return _table([tests.drop(fit._fitted.formula, name) for name in track(names, "Unique contributions")])


def linearity(fit: Fit, *, predictors: Sequence[str] | None = None, df: int = SPLINE_DF) -> pd.DataFrame:
    """What is gained when each predictor and its lags become natural splines. A small p speaks against a line.

    Wherever a predictor has a random slope, both models let its curvature vary too.

    Args:
        fit: A model in which the predictors have plain slopes.
        predictors: The columns to test; by default all that can bend.
        df: The degrees of freedom of each spline.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"x": range(24), "y": [x + x * x % 7 for x in range(24)]})
    >>> linearity(wordcost.fit(table, "y ~ x"))[["predictor", "df"]].values.tolist()
    [['x', 3]]
    """
    tests, formula = PredictorTests(fit._fitted.rows, Fitter.like(fit), known=fit), fit._fitted.formula
    names = chosen(predictors, tests.lines(formula))
    return _table([tests.bend(formula, name, df) for name in track(names, "Splines")])


def terms_of(formula: Formula, predictor: str) -> list[Term]:
    """Those that read a predictor or its lags."""
    return [term for term in formula.fixed.terms if any(_uses(node, predictor) for node in term)]


def chosen(predictors: Sequence[str] | None, variables: list[Variable]) -> list[str]:
    """The predictors that were asked for, or else all, lags aside."""
    known = list(dict.fromkeys(variable.column for variable in variables))
    for name in predictors or ():
        if name not in known and Variable.named(name) not in variables:
            raise ModelError(f"{name!r} is not a predictor that this test applies to.", remedy=suggest(name, known))
    return known if predictors is None else list(predictors)


@dataclass(frozen=True)
class PredictorTests:
    """Tests on one set of rows; with `reml`, by F. A `known` fit is not fitted again."""

    rows: pd.DataFrame
    fitter: Fitter
    reml: bool = False
    known: Fit | None = None

    def drop(self, formula: Formula, predictor: str) -> Contribution:
        """The model against itself without the predictor."""
        gone = terms_of(formula, predictor)
        return self._test(
            predictor, self.rows, formula.with_terms([t for t in formula.fixed.terms if t not in gone]), formula
        )

    def lines(self, formula: Formula) -> list[Variable]:
        """The columns that enter as plain slopes and have enough distinct values to bend."""
        plain = [term[0].variable for term in formula.fixed.terms if len(term) == 1 and term[0].variable]
        numbers = {one: self.rows[one.name] for one in plain if self.rows[one.name].dtype.kind in "iuf"}
        return [one for one, x in numbers.items() if x.min() < x.quantile(0.25) <= x.quantile(0.75) < x.max()]

    def bend(self, formula: Formula, predictor: str, df: int, also_by: Sequence[str] = ()) -> Contribution:
        """The model with splines against itself with lines.

        Readers may each bend their own way around a line, so the curvature varies by every group that the slope
        varies by, and by the groups `also_by`.
        """
        lines = [Node.of(line) for line in self.lines(formula) if _uses(Node.of(line), predictor)]
        splines: dict[Term, Term] = {(line,): (Node("call", "ns", (line, Node("number", str(df)))),) for line in lines}
        rows, random = self.rows, list(formula.random)
        for (line,), (spline,) in splines.items():
            sloped = [term.group for term in formula.random if (line,) in term.effects]
            groups = [g for g in dict.fromkeys([*sloped, *((name,) for name in also_by)]) if self._has_room(g, df)]
            bends = _beyond_the_line(Coder(formula), line, spline, rows) if groups and df > 1 else {}
            rows = rows.assign(**bends)
            effects = Terms(False, tuple((Node("name", name),) for name in bends))
            random += [RandomTerm(effects, group) for group in groups if bends]
        straight = formula.with_random(random) if random != list(formula.random) else formula
        return self._test(
            predictor, rows, straight, straight.with_terms([splines.get(t, t) for t in formula.fixed.terms])
        )

    def _has_room(self, group: tuple[str, ...], df: int) -> bool:
        return df < self.rows.groupby(list(group), observed=True).ngroups < len(self.rows) / (2 * df)

    def _fit(self, rows: pd.DataFrame, formula: Formula) -> Fit:
        is_known = self.known and not self.known.reml and self.known._fitted.formula is formula
        return self.known if self.known and is_known else self.fitter.fit(rows, formula)

    def _test(self, predictor: str, rows: pd.DataFrame, smaller: Formula, larger: Formula) -> Contribution:
        small, large, test = self._fit(rows, smaller), self._fit(rows, larger), NestedTest(np.nan, 0, np.nan)
        if is_nested(small, large):
            test = nested_test(small, large, reml_refit(large, self.fitter) if self.reml else None)
        converged, singular = small.converged and large.converged, small.singular or large.singular
        return Contribution(predictor, small.aic - large.aic, test, converged, singular)


def _beyond_the_line(coder: Coder, line: Node, spline: Node, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """Orthonormal columns for what a spline can do and a line cannot."""
    straight = np.column_stack([np.ones(len(rows)), np.asarray(coder.value(line, rows))])
    basis = np.asarray(coder.value(spline, rows))
    axes, sizes, _ = np.linalg.svd(basis - straight @ np.linalg.lstsq(straight, basis)[0], full_matrices=False)
    return {f"{line} bend {i}": axis for i, axis in enumerate(axes.T[sizes > 1e-8 * np.linalg.norm(basis)], 1)}


def _uses(node: Node, predictor: str) -> bool:
    return any(predictor in (variable.name, variable.column) for variable in node.variables())


def _table(contributions: list[Contribution]) -> pd.DataFrame:
    table = pd.DataFrame([vars(one) | vars(one.test) for one in contributions], columns=_COLUMNS)
    table.insert(5, "p_holm", holm(table["p_value"]))
    return table
