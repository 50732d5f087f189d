"""How often the study's own test would find an assumed effect."""

from typing import ClassVar

from wordcost.core.errors import suggest, warn
from wordcost.core.options import OptionError
from wordcost.models.formula.expression import quote
from wordcost.models.inference.power import Power, simulated_p_values
from wordcost.report.checks.power import PowerRow, PowerSection
from wordcost.report.style.wording import ALPHA
from wordcost.study.checks.check import Simulating
from wordcost.study.plan.plan import Plan
from wordcost.study.stages.fitted import FittedAnalysis


class PowerCheck(Simulating):
    """`power` gives each predictor's assumed effect. Its lags are tested with it, and are given none."""

    section: ClassVar = PowerSection()
    power: dict[str, float] = {}

    def is_wanted(self) -> bool:
        return bool(self.power)

    def prepare(self, plan: Plan) -> None:
        fixed = [name for formula in plan.formulas.values() for name in formula.fixed.columns]
        for name in self.power:
            if name in plan.options.factors:
                remedy = "For the power of a design, use wordcost power."
                raise OptionError(f"{name} is a factor, which has no slope.", remedy=remedy, keys=("analysis", "power"))
            if name not in fixed:
                cause = f"No model has the predictor {name!r}."
                raise OptionError(cause, remedy=suggest(name, fixed), keys=("analysis", "power"))

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[PowerRow]:
        plan = analysis.plan
        if n_tests > 1 and not plan.strict:
            warn(
                f"Power is for an uncorrected test, and the study corrects for {n_tests}. Set format = 2 to "
                "allow for that."
            )
        # Holm's threshold for the smallest p of a family, which is all that a test can count on.
        alpha = ALPHA / max(n_tests, 1) if plan.strict else ALPHA
        return [self._power_for(analysis, predictor, effect, alpha) for predictor, effect in self.power.items()]

    def _power_for(self, analysis: FittedAnalysis, predictor: str, effect: float, alpha: float) -> PowerRow:
        plan, fits = analysis.plan, analysis.reported
        having = [name for name, fit in fits.items() if predictor in fit._fitted.formula.fixed.columns]
        model = min(
            having, key=lambda name: name not in plan.tested or predictor not in [v.name for v in plan.predictors(name)]
        )
        fit = fits[model]
        if not (model in plan.tested and predictor in [variable.name for variable in plan.predictors(model)]):
            warn(f"No model tests {predictor}, so its power is simulated without any slopes that a test would add.")
        lags = [quote(v.name) for v in fit._fitted.formula.fixed.variables if v.column == predictor and v.lag >= 0]
        effects = {name: 0.0 for name in lags if name in set(fit.fixed["term"])} | {quote(predictor): effect}

        def simulated() -> list[PowerRow]:
            p_values = simulated_p_values(
                fit, effects, {}, self.simulations, analysis.seed, analysis.execution, reml=fit.reml
            )
            found, plain = Power.of(p_values, alpha), Power.of(p_values, ALPHA).power
            return [
                PowerRow(
                    model=model, predictor=predictor, effect=effect, alpha=alpha, power_uncorrected=plain, **vars(found)
                )
            ]

        return self.remembered(PowerRow, fit, (model, effects, alpha, analysis.seed), simulated)[0]
