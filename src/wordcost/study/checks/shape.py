"""The shape of each tested effect, and whether any predicts held-out rows better than a straight line does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import ClassVar

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.core.progress import track
from wordcost.models.families import GAUSSIAN
from wordcost.models.fit.effects import Effect
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.grid import CURVE_POINTS
from wordcost.models.fit.result import Fit
from wordcost.models.formula.algebra import Term
from wordcost.models.formula.expression import Node, parse_expression
from wordcost.models.formula.terms import Formula
from wordcost.models.inference.held_out import held_out_scores
from wordcost.models.inference.paired import Clusters
from wordcost.report.checks.shape import LINE, SMOOTH, CurvePoint, ShapeGain, ShapeRow, ShapeSection
from wordcost.study.checks.held_out import HoldingOut
from wordcost.study.plan.nesting import Nesting
from wordcost.study.plan.plan import Plan
from wordcost.study.plan.random_effects import Needs
from wordcost.study.stages.effects import Effects, SlopeParts
from wordcost.study.stages.fitted import FittedAnalysis

# Wilcox et al.'s (2023) smooth, and Shain et al.'s (2024) fixed shapes.
_SHAPES = {LINE: "{}", SMOOTH: 's({}, bs = "cr", k = 6)'}
_POWERS = {f"power {power}": f"I(abs({{}})^({power}))" for power in ("1/2", "3/4", "4/3", "2")}
_PROBABILITY = {"probability": "I(2^(-{}))"}
_FEWEST_VALUES = 8


class Shape(HoldingOut):
    """Each tested predictor that is a plain slope, in the first model that tests it."""

    section: ClassVar = ShapeSection()
    shape: bool = False

    def is_wanted(self) -> bool:
        return self.shape

    def has_work(self, plan: Plan) -> bool:
        return bool(plan.tested)

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[ShapeRow]:
        slopes: dict[str, SlopeParts] = {}
        for model in analysis.plan.tested:
            for slope in Effects(analysis.plan, model, analysis.fits[model], analysis.rows).slopes():
                slopes.setdefault(slope.variable.name, slope)
        rows = []
        for name, slope in slopes.items():
            if all(_can_bend(term, analysis.rows) for term, _ in slope.parts.values()):
                rows.append(self._row(analysis, _Shapes.of(analysis, slope)))
            else:
                warn(f"{name} has no shape here: that needs a plain column with many values.")
        return rows

    def _row(self, analysis: FittedAnalysis, shapes: "_Shapes") -> ShapeRow:
        rows, name, nesting = analysis.rows, shapes.slope.variable.name, Nesting(analysis.rows)
        x, column = rows[name].to_numpy(dtype=float), analysis.plan.columns.get(name)
        # Rounding can leave a surprisal just under zero.
        is_cost = x.min() > -1e-3 * x.std()
        tried = _SHAPES | (_POWERS if is_cost else {})
        tried |= _PROBABILITY if is_cost and column and column.unit == "bit" else {}
        folds = self.split(analysis, self.held_out_unit)
        scores = {
            shape: held_out_scores(rows, shapes.formula(how), self.for_folds(shapes.fitter), folds, analysis.execution)
            for shape, how in track(tried.items(), "Shapes")
        }
        # Readers may each bend their own way, so they are a sample just as the texts are.
        readers = nesting.codes("participant")
        clusters = Clusters([folds.units, *([readers] if readers.any() else [])])
        gains = [
            ShapeGain(shape=shape, **vars(clusters.test(own.values - scores[LINE].values)))
            for shape, own in scores.items()
            if shape != LINE
        ]
        smooth, points = gains[0], np.linspace(np.quantile(x, 0.01), np.quantile(x, 0.99), CURVE_POINTS)
        reml = replace(shapes.fitter, reml=analysis.plan.options.reml and shapes.fitter.family.is_linear)
        curved, straight = (
            reml.fit(rows, Needs(analysis.plan, nesting).for_testing(shapes.formula(how), shapes.terms(how)))
            for how in (_SHAPES[SMOOTH], _SHAPES[LINE])
        )
        return ShapeRow(
            model=shapes.slope.model,
            predictor=name,
            n_lags=len(shapes.slope.parts) - 1,
            on_raw_scale=shapes.fitter.family is GAUSSIAN and not analysis.plan.options.residual_times,
            p_value=smooth.p_value / 2 if smooth.gain > 0 else 1 - smooth.p_value / 2,
            converged=curved.converged and all(own.converged for own in scores.values()),
            n_folds=len(np.unique(folds.folds)),
            gains=gains,
            curve=list(_curve(shapes.total(curved, points), shapes.total(straight, points), points, x)),
        )


@dataclass(frozen=True)
class _Shapes:
    """One predictor's `slope`, in a model whose controls may bend too, or else their bends would pass for its own."""

    slope: SlopeParts
    model: Formula
    fitter: Fitter

    @classmethod
    def of(cls, analysis: FittedAnalysis, slope: SlopeParts) -> "_Shapes":
        """A straight line in log time is a curve in time, so times are taken as they were measured."""
        formula, fitter = analysis.fits[slope.model]._fitted.formula.keeping_slopes(lambda _: False), analysis.fitter
        if analysis.plan.measure.kind in ("duration", "amplitude") and not fitter.family.is_discrete:
            formula = replace(formula, response=Node("name", analysis.plan.measure.name), source=None)
            fitter = replace(fitter, family=GAUSSIAN)
        own = [term for term, _ in slope.parts.values()]
        terms = [
            _shaped("ns({}, 3)", term) if term not in own and _can_bend(term, analysis.rows) else term
            for term in formula.fixed.terms
        ]
        return cls(slope, formula.with_terms(terms), fitter)

    def terms(self, how: str) -> list[Term]:
        """The predictor and its lags in one shape."""
        return [_shaped(how, term) for term, _ in self.slope.parts.values()]

    def formula(self, how: str) -> Formula:
        """The model with those."""
        new = dict(zip(self.terms("{}"), self.terms(how), strict=True))
        return self.model.with_terms([new.get(term, term) for term in self.model.fixed.terms])

    def total(self, fit: Fit, points: np.ndarray) -> Effect:
        """What a word at each point costs, on itself and on later words, beyond one at the first point."""
        return reduce(add, (fit._fitted.grid.rise(column, points) for column in self.slope.columns))


def _shaped(how: str, term: Term) -> Term:
    return term if how == "{}" else (parse_expression(how.format(term[0])),)


def _can_bend(term: Term, rows: pd.DataFrame) -> bool:
    variable = term[0].variable if len(term) == 1 else None
    if variable is None or (x := rows[variable.name]).dtype.kind not in "iuf":
        return False
    return bool(x.nunique() >= _FEWEST_VALUES and x.min() < x.quantile(1 / 3) < x.quantile(2 / 3) < x.max())


def _curve(curve: Effect, line: Effect, points: np.ndarray, x: np.ndarray) -> Iterator[CurvePoint]:
    with np.errstate(invalid="ignore", divide="ignore"):
        # The first point is zero by definition, and has no degrees of freedom.
        band = {name: np.nan_to_num(values) for name, values in curve._inferred().items()}
    step = points[1] - points[0]
    shares = np.histogram(x, np.r_[points, points[-1] + step] - step / 2)[0] / len(x)
    for i, point in enumerate(points):
        values = {name: band[name][i] for name in ("estimate", "lower", "upper")}
        yield CurvePoint(x=point, line=line.estimate[i], share=shares[i], **values)
