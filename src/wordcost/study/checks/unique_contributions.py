"""What the largest model loses without each of its predictors."""

from typing import ClassVar

from wordcost.core.errors import warn
from wordcost.core.progress import track
from wordcost.models.formula.terms import Formula
from wordcost.models.inference.contributions import Contribution, PredictorTests, chosen, terms_of
from wordcost.report.checks.unique_contributions import PredictorTest, UniqueSection
from wordcost.study.checks.check import Check
from wordcost.study.plan.nesting import Nesting
from wordcost.study.plan.random_effects import Needs
from wordcost.study.stages.fitted import FittedAnalysis


class UniqueContributions(Check):
    """Each predictor goes with its lags and its interactions. From format 2 on, each test has what it needs."""

    section: ClassVar = UniqueSection()
    unique_contributions: bool = False

    def is_wanted(self) -> bool:
        return self.unique_contributions

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[PredictorTest]:
        plan, needs = analysis.plan, Needs(analysis.plan, Nesting(analysis.rows))
        fits = analysis.fits if plan.strict else analysis.tested
        largest = max(fits, key=lambda name: (len(fits[name].fixed), fits[name].n_parameters))
        formula = fits[largest]._fitted.formula
        names, tests = (
            chosen(None, formula.fixed.variables),
            PredictorTests(analysis.rows, analysis.fitter, plan.options.reml),
        )
        sloped = {variable.column for term in formula.random for variable in term.effects.variables}
        if not plan.strict and (lacking := [name for name in names if name not in sloped]):
            warn(
                f"The unique contributions of {', '.join(lacking)} are tested without random slopes, which may "
                "overstate the evidence. Set format = 2."
            )

        def for_testing(name: str) -> Formula:
            return needs.for_testing(formula, terms_of(formula, name)) if plan.strict else formula

        return [as_row(tests.drop(for_testing(name), name), largest) for name in track(names, "Unique contributions")]


def as_row(contribution: Contribution, model: str) -> PredictorTest:
    """The record of a test in this model."""
    fields = {name: value for name, value in vars(contribution).items() if name != "test"}
    return PredictorTest(model=model, **fields, **vars(contribution.test))
