"""The same model on a second engine."""

from typing import ClassVar

from wordcost.core.errors import warn
from wordcost.core.options import OptionError
from wordcost.models.engines import Engine, check_engine
from wordcost.report.checks.engine_check import EngineRow, EngineSection
from wordcost.study.checks.check import Check
from wordcost.study.plan.plan import Plan
from wordcost.study.stages.engine import fitter_for
from wordcost.study.stages.fitted import FittedAnalysis

# In log-likelihood, and in standard errors of a coefficient.
_AGREEMENT = 0.01


class EngineCheck(Check):
    """For the model with the lowest AIC."""

    section: ClassVar = EngineSection()
    check_engine: Engine | None = None

    def is_wanted(self) -> bool:
        return bool(self.check_engine)

    def engines(self) -> list[str]:
        return [self.check_engine] if self.check_engine else []

    def prepare(self, plan: Plan) -> None:
        for engine in self.engines():
            if engine == plan.options.engine:
                cause = "check_engine must differ from engine."
                raise OptionError(cause, remedy="Name another.", keys=("analysis", "check_engine"))
            check_engine(engine)

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[EngineRow]:
        first = analysis.tested[analysis.chosen]
        second = fitter_for(analysis.plan, self.check_engine).fit(analysis.rows, first._fitted.formula)
        likelihood = second.log_likelihood - first.log_likelihood
        estimates = float(((second.fixed["estimate"] - first.fixed["estimate"]).abs() / first.fixed["std_error"]).max())
        agrees = abs(likelihood) < _AGREEMENT and estimates < _AGREEMENT
        if not agrees:
            warn(f"The {second.engine} engine does not agree with {first.engine} on the model {analysis.chosen!r}.")
        return [
            EngineRow(
                model=analysis.chosen,
                engine=second.engine,
                log_likelihood=second.log_likelihood,
                log_likelihood_difference=likelihood,
                estimate_difference=estimates,
                agrees=agrees,
                converged=second.converged,
                singular=second.singular,
            )
        ]
