"""Which models a study tests against which, and the two fits behind each test."""

from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Any

import pandas as pd

from wordcost.core.parallel import spread
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit
from wordcost.models.inference.comparison import is_nested, likelihood_ratio
from wordcost.study.plan.planning import Plan
from wordcost.study.spec.settings import BASELINE, AnalysisOptions


@dataclass(frozen=True)
class Pair:
    """A model and the one that it is tested against."""

    model: str
    against: str
    fit: Fit
    reference: Fit

    def test(self) -> dict[str, Any]:
        """Its row of `tests`. Only nested models have a likelihood-ratio test, and then `larger` names one."""
        one, other = self.fit, self.reference
        small, large = sorted((one, other), key=lambda fit: fit.n_parameters)
        test: dict[str, Any] = dict.fromkeys(("chi_square", "df", "p_value", "p_holm", "larger"))
        if is_nested(small, large):
            test |= likelihood_ratio(small, large) | {"larger": self.model if large is one else self.against}
        flags = {"converged": one.converged and other.converged, "singular": one.singular or other.singular}
        return {"model": self.model, "against": self.against, "aic_gain": other.aic - one.aic} | test | flags


def fit_pair(plan: Plan, fitter: Fitter, rows: pd.DataFrame, simplify: bool, model: str) -> Pair:
    """Fit a model and its reference, both with the slopes of this comparison."""
    against = plan.references[model]
    fits = fitter.fit_all(rows, plan.pair(model), simplify=simplify)
    return Pair(model, against, fits[model], fits[against])


def make_pairs(
    plan: Plan, options: AnalysisOptions, fitter: Fitter, fits: dict[str, Fit], rows: pd.DataFrame, jobs: int
) -> list[Pair]:
    """Each model against its reference. If the study leaves that open, also against those directly inside it."""
    if plan.pair_slopes:
        work = partial(fit_pair, plan, fitter, rows, options.simplify)
        return spread(work, plan.references, jobs, "Comparisons")
    names = [*plan.references.items(), *([] if options.against else _directly_nested(fits))]
    return [Pair(model, against, fits[model], fits[against]) for model, against in names]


def _directly_nested(fits: dict[str, Fit]) -> list[tuple[str, str]]:
    others = [name for name in fits if name != BASELINE]
    nested = [(large, small) for large, small in permutations(others, 2) if is_nested(fits[small], fits[large])]
    return [(a, c) for a, c in nested if not any((a, b) in nested and (b, c) in nested for b in others)]
