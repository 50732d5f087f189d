"""The size and shape of each tested effect."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import add

import numpy as np
import pandas as pd

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError
from wordcost.models.fit.effects import Effect
from wordcost.models.fit.result import Fit
from wordcost.models.formula.algebra import Term, term_text, variables_of
from wordcost.models.formula.contrasts import level_name
from wordcost.results.effects import Difference, LagSlope, Point, Slope, TermEffect
from wordcost.study.plan.plan import Plan


@dataclass(frozen=True)
class SlopeParts:
    """A predictor that has one slope, and by the number of words later, that slope and those of its lags."""

    model: str
    variable: Variable
    parts: dict[int, tuple[Term, Effect]]

    @property
    def total(self) -> Effect:
        """What one more unit on one word costs in all."""
        return reduce(add, (effect for _, effect in self.parts.values()))

    @property
    def columns(self) -> list[str]:
        """The predictor's and those of its lags."""
        return [variable.name for variable in variables_of(term for term, _ in self.parts.values())]


@dataclass(frozen=True)
class Effects:
    """Those that one model tests, on the rows that it was fitted to."""

    plan: Plan
    model: str
    fit: Fit
    rows: pd.DataFrame

    def slopes(self) -> list[SlopeParts]:
        """Within an interaction a predictor has no one slope, so those are left to `term_effects`."""
        found = []
        for variable in self.plan.predictors(self.model):
            own = [v for v in self.fit._fitted.formula.fixed.variables if v.column == variable.column]
            later = [v for v in own if v == variable or (not variable.lag and v.lag > 0)]
            parts = {v.lag - variable.lag: part for v in later if (part := self._slope(v, alone=v == variable))}
            found += [SlopeParts(self.model, variable, parts)] if 0 in parts else []
        return found

    def total(self, slope: SlopeParts) -> Slope:
        """Its SD is taken where it applies: the zeros elsewhere are the indicator's to explain."""
        values, column = self.rows[slope.variable.name], self.plan.columns.get(slope.variable.name)
        sd = float((values[self.rows[column.applies] != 0] if column and column.applies in self.rows else values).std())
        total = _first(slope.total)
        terms = [term_text(term) for term, _ in slope.parts.values()]
        names = {"model": self.model, "predictor": slope.variable.name, "terms": terms}
        return Slope.model_validate(names | total | {"per_sd": total["estimate"] * sd, "sd": sd})

    def by_lag(self, slope: SlopeParts) -> list[LagSlope]:
        """The effect on the word itself and on those that follow."""
        names = {"model": self.model, "predictor": slope.variable.name}
        return [
            LagSlope.model_validate(names | {"lag": lag} | _first(effect, "estimate", "lower", "upper"))
            for lag, (_, effect) in slope.parts.items()
        ]

    def term_effects(self, slopes: list[SlopeParts]) -> Iterator[TermEffect]:
        """The means, curves or simple slopes of the tested terms that no slope sums up."""
        told = [term for slope in slopes for term, _ in slope.parts.values()]
        for term in self._tested():
            if term not in told and (effect := self._effect(term)):
                table, at = effect.table().iloc[:, effect.at.shape[1] :], effect.at.map(_plain).to_dict("records")
                shown = table[["estimate", "std_error", "lower", "upper"]].assign(at=at or [{}])
                yield TermEffect(model=self.model, term=effect.term, kind=effect.kind, points=Point.from_table(shown))

    def differences(self, slopes: list[SlopeParts]) -> Iterator[Difference]:
        """For a term whose variables have two values each, the difference between those, or between differences.

        A coefficient is that only under some codings: under +1 and -1 it is half of it.
        """
        with_lags = {slope.parts[0][0]: [term for term, _ in slope.parts.values()] for slope in slopes}
        lags = [term for terms in with_lags.values() for term in terms[1:]]
        for term in [term for term in self._tested() if term not in lags]:
            parts = [self._effect(part) for part in with_lags.get(term, [term])]
            if not all(part and part.kind == "means" and (part.at.nunique() == 2).all() for part in parts):
                continue
            means = reduce(add, filter(None, parts))
            weights = [float(np.prod(signs)) for signs in product((-1, 1), repeat=means.at.shape[1])]
            sides = {name: [self._side(name, value) for value in means.at[name].unique()] for name in means.at}
            terms = list(map(term_text, with_lags.get(term, [term])))
            yield Difference.model_validate(
                {"model": self.model, "terms": terms, "sides": sides} | _first(means.contrast(weights))
            )

    def _side(self, name: str, value: object) -> str:
        """One of a variable's two values; for a contrast, with the levels that have it."""
        if name not in self.plan.options.contrasts:
            return level_name(value)
        ((_, weights),) = self.plan.options.contrasts[name].items()
        return f"{' or '.join(level for level, weight in weights.items() if weight == value)} (coded {value:+g})"

    def _tested(self) -> list[Term]:
        tested = [set(term) for term in self.plan.tested[self.model]]
        return [term for term in self.fit._fitted.formula.fixed.terms if set(term) in tested]

    def _effect(self, term: Term, *, by_unit: bool = False) -> Effect | None:
        with suppress(ModelError):  # Such as a term with too many cells. Its coefficients are in the tables.
            effect = self.fit._fitted.grid.effect(term, by_unit=by_unit)
            return effect if np.isfinite(effect.estimate).any() else None
        return None

    def _slope(self, variable: Variable, *, alone: bool) -> tuple[Term, Effect] | None:
        terms = [term for term in self.fit._fitted.formula.fixed.terms if variable in variables_of([term])]
        if not terms or (alone and len(terms) > 1) or variables_of(terms[:1]) != [variable]:
            return None
        effect = self._effect(terms[0], by_unit=True)
        return (terms[0], effect) if effect and effect.kind == "slope" and len(effect.at) == 1 else None


def _first(effect: Effect, *fields: str) -> dict[str, float]:
    """The inference about an effect's first value, or some of it."""
    return {name: float(values[0]) for name, values in effect._inferred().items() if name in fields or not fields}


def _plain(value: object) -> str | float:
    return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else level_name(value)
