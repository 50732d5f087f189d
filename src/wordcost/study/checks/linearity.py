"""Whether a curve fits better than a line."""

from typing import ClassVar

from wordcost.models.inference.contributions import bend_each, linear_terms
from wordcost.report.checks.linearity import LinearitySection
from wordcost.report.checks.unique_contributions import PredictorTest
from wordcost.study.checks.check import Check
from wordcost.study.stages.fitted import FittedAnalysis


class Linearity(Check):
    """Each tested predictor, in the first model that tests it."""

    section: ClassVar = LinearitySection()
    linearity: bool = False

    def is_wanted(self) -> bool:
        return self.linearity

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[PredictorTest]:
        rows: list[PredictorTest] = []
        for model in analysis.plan.tested:
            fit, done = analysis.tested[model], [row.predictor for row in rows]
            new = [
                one.name for one in analysis.plan.predictors(model) if one in linear_terms(fit) and one.name not in done
            ]
            rows += PredictorTest.from_table(bend_each(fit, analysis.fitter, new), model=model)
        return rows
