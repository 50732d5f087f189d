"""Parametric bootstrap intervals."""

from typing import ClassVar

from wordcost.models.inference.bootstrap import bootstrap_intervals
from wordcost.report.checks.bootstrap import BootstrapRow, BootstrapSection
from wordcost.study.checks.check import Simulating
from wordcost.study.stages.fitted import FittedAnalysis


class Bootstrap(Simulating):
    """For the model with the lowest AIC."""

    section: ClassVar = BootstrapSection()
    bootstrap: bool = False

    def is_wanted(self) -> bool:
        return self.bootstrap

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[BootstrapRow]:
        model = analysis.chosen
        fit = analysis.reported[model]

        def intervals() -> list[BootstrapRow]:
            table = bootstrap_intervals(fit, self.simulations, 0.95, analysis.seed, analysis.execution)
            return BootstrapRow.from_table(table, model=model)

        return self.remembered(BootstrapRow, fit, (model, analysis.seed), intervals)
