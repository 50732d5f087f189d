"""A Bayes factor for what each model adds to its reference."""

from functools import partial
from typing import ClassVar

import numpy as np

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError, warn
from wordcost.core.options import OptionError
from wordcost.models.bayes.posterior import Sampled, check_bayesian, known_names, warn_of_defaults
from wordcost.models.bayes.priors import check_early, check_names, key
from wordcost.models.formula.algebra import term_text
from wordcost.report.checks.bayes import BayesRow, BayesSection, Posterior
from wordcost.results.fits import BASELINE
from wordcost.study.checks.check import Check
from wordcost.study.plan.plan import Plan
from wordcost.study.stages.fitted import FittedAnalysis
from wordcost.study.stages.pairs import Pair


class Bayes(Check):
    """Each model is fitted with its test's random effects. A term's prior is that of its lags too."""

    section: ClassVar = BayesSection()
    bayes: bool = False
    priors: dict[str, str] = {}

    def is_wanted(self) -> bool:
        return self.bayes

    def prepare(self, plan: Plan) -> None:
        try:
            if self.priors and not self.bayes:
                raise ModelError("Priors are for a Bayesian fit.", remedy="Set bayes = true.")
            check_early(self.priors, plan.formulas.values())
        except ModelError as error:
            raise OptionError(error.cause, remedy=error.remedy, keys=("analysis", "priors")) from None
        try:
            # A study of times may have accuracies too. Those, and a model with a smooth, are only passed over.
            if self.bayes and plan.measure.kind != "yes_no":
                check_bayesian(plan.formulas[BASELINE], plan.family)
        except ModelError as error:
            raise OptionError(error.cause, remedy=error.remedy, keys=("analysis", "bayes")) from None

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[BayesRow]:
        check_names(self.priors, [name for fit in analysis.fits.values() for name in known_names(fit)])
        rows = []
        for pair in analysis.own_pairs.values():
            try:
                check_bayesian(pair.fit._fitted.formula, pair.fit._fitted.family)
            except ModelError as error:
                warn(f"The model {pair.model!r} has no Bayes factor. {error}")
                continue
            names, kept = pair.fit._fitted.names, pair.reference._fitted.names
            tested = [i for i, name in enumerate(names) if name not in kept]
            if (
                not tested
                or not set(kept) <= set(names)
                or pair.fit.n_parameters - pair.reference.n_parameters != len(tested)
            ):
                warn(
                    f"The model {pair.model!r} does not just add coefficients to {pair.against!r}, so it has "
                    "no Bayes factor."
                )
                continue
            compute = partial(self._row, pair, tested, analysis.seed)
            rows += self.remembered(BayesRow, pair.fit, (pair.model, pair.against, tested, analysis.seed), compute)
        return rows

    def _row(self, pair: Pair, tested: list[int], seed: int) -> list[BayesRow]:
        fitted, given = pair.fit._fitted, {key(name): text for name, text in self.priors.items()}
        for term in fitted.formula.fixed.terms:
            unlagged = key(term_text(tuple(node.over(lambda v: Variable(v.column)) for node in term)))
            if unlagged in given:
                given.setdefault(key(term_text(term)), given[unlagged])
        sampled = Sampled(pair.fit, given, [tested], seed)
        factor, priors = sampled.bayes_factor(tested, repr(pair.model)), sampled.priors.coefficients
        warn_of_defaults([fitted.names[i] for i in tested if priors[i].is_default])
        posterior = [
            Posterior(term=fitted.names[i], prior=str(priors[i]), **sampled.summary(np.eye(len(priors))[i]))
            for i in tested
        ]
        return [
            BayesRow(
                model=pair.model,
                against=pair.against,
                bayes_factor=factor.value,
                error=factor.error,
                curve=factor.curve,
                posterior=posterior,
            )
        ]
