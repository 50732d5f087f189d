"""The lags of what a model adds."""

from collections.abc import Callable

from wordcost.core.columns import Variable
from wordcost.models.formula.algebra import Term, Terms, variables_of
from wordcost.models.formula.terms import Formula
from wordcost.results.fits import BASELINE


def with_spillover(formulas: dict[str, Formula], depth: int, spills: Callable[[str], bool]) -> dict[str, Formula]:
    """Each model with the lags of the terms that it adds to the baseline, unless it removes them.

    A lagged interaction or curve needs the lags of its parts, or its test would be theirs too. Where a part is the
    baseline's, its lag goes to every model that has the part, the baseline included.
    """
    baseline = formulas[BASELINE]

    def lagged(term: Term, k: int) -> Term:
        def back(variable: Variable) -> Variable:
            return Variable(variable.column, k) if not variable.lag and spills(variable.column) else variable

        return tuple(node.over(back) for node in term)

    def lags(formula: Formula, terms: list[Term]) -> list[tuple[Term, int]]:
        every = [(term, k) for term in terms for k in range(1, depth + 1) if lagged(term, k) != term]
        return [
            (term, k) for term, k in every if not any(set(gone) <= set(lagged(term, k)) for gone in formula.removed)
        ]

    added = {name: lags(formula, formula.beyond(baseline)) for name, formula in formulas.items()}
    parts = {(frozenset(part), k) for own in added.values() for t, k in own for part in _over_the_same(t, baseline)}

    def extended(formula: Formula, own: list[tuple[Term, int]]) -> Formula:
        shared = [(term, k) for term, k in lags(formula, list(formula.fixed.terms)) if (frozenset(term), k) in parts]
        return formula.adding(lagged(term, k) for term, k in shared + own)

    return {name: extended(formula, added[name]) for name, formula in formulas.items()}


def _over_the_same(term: Term, formula: Formula) -> list[Term]:
    """The terms that read only columns of this one, however they transform them: `log(x)` is a part of `x:group`."""
    own = set(variables_of([term]))
    return [other for other in formula.fixed.terms if set(variables_of([other])) <= own]


def lower_order(term: Term, among: Terms) -> list[Term]:
    """The terms that are parts of an interaction."""
    return [other for other in among.terms if set(other) < set(term)]
