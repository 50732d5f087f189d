"""Which models a study tests against which, and the fits behind each test."""

from dataclasses import dataclass
from functools import partial
from itertools import permutations

import pandas as pd

from wordcost.core.execution import Execution
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit
from wordcost.models.inference.comparison import is_nested
from wordcost.models.inference.wald import nested_test, reml_refit
from wordcost.results.fits import BASELINE, Test
from wordcost.study.plan.plan import Plan, directly_nested


@dataclass(frozen=True)
class Pair:
    """A model and the one that it is tested against. `refits` holds by name those that were refitted by REML."""

    model: str
    against: str
    fit: Fit
    reference: Fit
    refits: dict[str, Fit]

    @classmethod
    def of(cls, model: str, against: str, fits: dict[str, Fit], plan: Plan, fitter: Fitter) -> "Pair":
        """If the study asks for it, the model is refitted for its effects, and the larger of the two for the test."""
        names = [model, *([against] if is_nested(fits[model], fits[against]) else [])] if plan.options.reml else []
        refits = {name: refit for name in names if (refit := reml_refit(fits[name], fitter))}
        return cls(model, against, fits[model], fits[against], refits)

    @property
    def reported(self) -> Fit:
        """The fit that the model's effects are read from."""
        return self.refits.get(self.model, self.fit)

    def test(self) -> Test:
        """Only nested models have a p-value."""
        fits = {self.model: self.fit, self.against: self.reference}
        small, large = sorted(fits, key=lambda name: fits[name].n_parameters)
        every = [*fits.values(), *self.refits.values()]
        test = Test(
            model=self.model,
            against=self.against,
            aic_gain=self.reference.aic - self.fit.aic,
            converged=all(fit.converged for fit in every),
            singular=any(fit.singular for fit in every),
        )
        if not is_nested(fits[small], fits[large]):
            return test
        return test.changed(larger=large, **vars(nested_test(fits[small], fits[large], self.refits.get(large))))


def fit_pair(plan: Plan, fitter: Fitter, rows: pd.DataFrame, names: tuple[str, str]) -> Pair:
    """Fit a model and another, both with the slopes of this comparison."""
    return Pair.of(*names, fitter.fit_all(rows, plan.pair(*names), simplify=plan.options.simplify), plan, fitter)


def make_pairs(
    plan: Plan, fitter: Fitter, fits: dict[str, Fit], rows: pd.DataFrame, execution: Execution
) -> list[Pair]:
    """Each model against its reference. If the study leaves that open, also against those directly inside it."""
    if plan.pairs:
        return execution.map(partial(fit_pair, plan, fitter, rows), plan.pairs, "Comparisons")
    others = [] if plan.options.against else [name for name in fits if name != BASELINE]
    nested = [(large, small) for large, small in permutations(others, 2) if is_nested(fits[small], fits[large])]
    return [Pair.of(*names, fits, plan, fitter) for names in [*plan.references.items(), *directly_nested(nested)]]
