"""A type III test of each term, in the largest model that has it."""

from typing import ClassVar

from wordcost.core.errors import warn
from wordcost.core.progress import track
from wordcost.models.fit.result import Fit
from wordcost.models.fit.term_tests import held_at_zero, term_tests
from wordcost.models.formula.algebra import Term, is_smooth, term_text
from wordcost.models.formula.expression import Node
from wordcost.models.formula.terms import Formula
from wordcost.report.checks.term_tests import TermRow, TermSection
from wordcost.study.checks.check import Check
from wordcost.study.stages.fitted import FittedAnalysis


class TermTests(Check):
    """Each term is tested in a fit that has the random effects which the study would give a test of it."""

    section: ClassVar = TermSection()
    term_tests: bool = False

    def is_wanted(self) -> bool:
        return self.term_tests

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[TermRow]:
        fits, rows, owners = dict[Formula, Fit](), [], dict[frozenset[Node], tuple[str, Term]]()
        for model in analysis.largest_first:
            for term in [term for term in analysis.fits[model]._fitted.formula.fixed.terms if not is_smooth(term)]:
                owners.setdefault(frozenset(term), (model, term))
        for model, term in track(list(owners.values()), "Terms"):
            formula = analysis.for_testing(model, [term])
            fit = fits[formula] = fits.get(formula) or analysis.refit(formula)
            if not fit.converged:
                warn(f"The fit for the test of {term_text(term)} did not converge, so that test may be wrong.")
            table = term_tests(fit._fitted.grid)
            about = {"model": model, "formula": fit.formula, "converged": fit.converged, "singular": fit.singular}
            rows += TermRow.from_table(table[table["term"] == term_text(term)], **about)
        for model in dict.fromkeys(row.model for row in rows):
            for note in held_at_zero(analysis.fits[model]._fitted.grid):
                warn(note)
        return rows
