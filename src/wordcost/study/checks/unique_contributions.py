"""What the largest model loses without each of its predictors."""

from typing import ClassVar

from wordcost.models.inference.contributions import drop_each
from wordcost.report.checks.unique_contributions import PredictorTest, UniqueSection
from wordcost.study.checks.check import Check
from wordcost.study.stages.fitted import FittedAnalysis


class UniqueContributions(Check):
    """Each predictor goes with its lags and its interactions."""

    section: ClassVar = UniqueSection()
    unique_contributions: bool = False

    def is_wanted(self) -> bool:
        return self.unique_contributions

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[PredictorTest]:
        fits = analysis.tested
        largest = max(fits, key=lambda name: (len(fits[name].fixed), fits[name].n_parameters))
        return PredictorTest.from_table(drop_each(fits[largest], analysis.fitter, None), model=largest)
