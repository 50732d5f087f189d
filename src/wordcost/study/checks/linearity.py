"""Whether a curve fits better than a line."""

from typing import ClassVar

from wordcost.models.inference.contributions import SPLINE_DF, PredictorTests
from wordcost.report.checks.linearity import LinearitySection
from wordcost.report.checks.unique_contributions import PredictorTest
from wordcost.study.checks.check import Check
from wordcost.study.checks.unique_contributions import as_row
from wordcost.study.plan.nesting import Nesting
from wordcost.study.plan.plan import Plan
from wordcost.study.stages.fitted import FittedAnalysis


class Linearity(Check):
    """Each tested predictor, in the first model that tests it, with a curvature of each participant's own."""

    section: ClassVar = LinearitySection()
    linearity: bool = False

    def is_wanted(self) -> bool:
        return self.linearity

    def has_work(self, plan: Plan) -> bool:
        return bool(plan.tested)

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[PredictorTest]:
        rows: dict[str, PredictorTest] = {}
        tests, nesting = (
            PredictorTests(analysis.rows, analysis.fitter, analysis.plan.options.reml),
            Nesting(analysis.rows),
        )
        for model in analysis.plan.tested:
            formula = analysis.tested[model]._fitted.formula
            for variable in analysis.plan.predictors(model):
                if variable in tests.lines(formula) and variable.name not in rows:
                    readers = [] if nesting.is_constant(variable.name, "participant") else ["participant"]
                    rows[variable.name] = as_row(tests.bend(formula, variable.name, SPLINE_DF, readers), model)
        return list(rows.values())
