"""A Bayes factor for what each model adds to its reference, and for each term of a design."""

from functools import partial
from typing import ClassVar

import numpy as np

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError, warn
from wordcost.core.options import OptionError
from wordcost.models.bayes.posterior import Sampled, check_bayesian, known_names, warn_of_defaults
from wordcost.models.bayes.priors import Normal, check_early, check_names, key
from wordcost.models.fit.result import Fit
from wordcost.models.formula.algebra import Term, term_text
from wordcost.report.checks.bayes import NO_EFFECT, BayesRow, BayesSection, Posterior
from wordcost.results.fits import BASELINE
from wordcost.study.checks.check import Check
from wordcost.study.plan.design import factors_of
from wordcost.study.plan.plan import Plan
from wordcost.study.stages.factorial import term_name
from wordcost.study.stages.fitted import FittedAnalysis
from wordcost.study.stages.pairs import Pair


class Bayes(Check):
    """Each model is fitted with its test's random effects. A term's prior is that of its lags too.

    In a design, a prior is named by the term's factors, and is about their difference or difference of differences.
    """

    section: ClassVar = BayesSection()
    bayes: bool = False
    priors: dict[str, str] = {}

    def is_wanted(self) -> bool:
        return self.bayes

    def prepare(self, plan: Plan) -> None:
        try:
            if self.priors and not self.bayes:
                raise ModelError("Priors are for a Bayesian fit.", remedy="Set bayes = true.")
            check_early(self._coded(plan), plan.formulas.values())
        except ModelError as error:
            raise OptionError(error.cause, remedy=error.remedy, keys=("analysis", "priors")) from None
        try:
            # A study of times may have accuracies too. Those, and a model with a smooth, are only passed over.
            if self.bayes and plan.measure.kind != "yes_no":
                check_bayesian(plan.formulas[BASELINE], plan.family)
        except ModelError as error:
            raise OptionError(error.cause, remedy=error.remedy, keys=("analysis", "bayes")) from None

    def has_work(self, plan: Plan) -> bool:
        return bool(plan.tested or plan.design)

    def _coded(self, plan: Plan) -> dict[str, str]:
        """The priors, with those of a design's terms turned into their coefficients'."""
        terms, priors = {key(":".join(factors_of(term))): term for term in plan.design}, {}
        for name, text in self.priors.items():
            if term := terms.get(key(name.replace("×", ":"))):
                prior, steps = Normal.read(name, text), _steps(term)
                priors[term_text(term)] = f"normal({prior.mean / steps!r}, {prior.sd / steps!r})"
            else:
                priors[name] = text
        return priors

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[BayesRow]:
        priors, design = self._coded(analysis.plan), [term_text(term) for term in analysis.plan.design]
        check_names(priors, [*design, *(name for fit in analysis.fits.values() for name in known_names(fit))])
        rows = []
        if design:
            fit, seed = analysis.fits[BASELINE], analysis.seed
            rows += self.remembered(BayesRow, fit, seed, partial(_design_rows, analysis.plan.design, fit, priors, seed))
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
            compute = partial(self._row, pair, priors, tested, analysis.seed)
            rows += self.remembered(BayesRow, pair.fit, (pair.model, pair.against, tested, analysis.seed), compute)
        return rows

    def _row(self, pair: Pair, by_name: dict[str, str], tested: list[int], seed: int) -> list[BayesRow]:
        fitted, given = pair.fit._fitted, {key(name): text for name, text in by_name.items()}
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


def _steps(term: Term) -> int:
    """With levels at +1 and -1, a difference is twice its coefficient, and a difference of differences four times."""
    return int(2 ** len(term))


def _design_rows(design: list[Term], fit: Fit, given: dict[str, str], seed: int) -> list[BayesRow]:
    """Each term against the model that has all the others, and all the slopes."""
    sources, columns = [key(source or "") for source in fit._fitted.sources], dict[Term, int]()
    for term in design:
        own = [i for i, source in enumerate(sources) if source == key(term_text(term))]
        if len(own) > 1:
            warn(
                f"{term_name(factors_of(term))} has no Bayes factor, since with over two levels its prior would "
                "depend on their order. Test the contrasts that you predict, each as a model."
            )
        elif own:
            columns[term] = own[0]
    if not columns:
        return []
    sampled, rows = Sampled(fit, given, [[i] for i in columns.values()], seed), []
    for term, i in columns.items():
        name, prior, steps = term_name(factors_of(term)), sampled.priors.coefficients[i], _steps(term)
        warn_of_defaults([":".join(factors_of(term))] if prior.is_default else [])
        factor, summary = sampled.bayes_factor([i], name), sampled.summary(steps * np.eye(len(sources))[i])
        posterior = Posterior(term=name, prior=str(Normal(steps * prior.mean, steps * prior.sd)), **summary)
        rows.append(
            BayesRow(
                model=name,
                against=NO_EFFECT,
                bayes_factor=factor.value,
                error=factor.error,
                curve=factor.curve,
                posterior=[posterior],
            )
        )
    return rows
