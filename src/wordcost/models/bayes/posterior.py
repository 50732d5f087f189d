"""Posterior intervals, and Bayes factors by the Savage-Dickey ratio, each with its curve over prior widths."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, special

from wordcost.core.errors import ModelError, warn
from wordcost.core.execution import check_seed
from wordcost.models.bayes.marginal import Draws, Marginal
from wordcost.models.bayes.priors import Priors, check_names
from wordcost.models.bayes.sampling import effective_size, sample
from wordcost.models.families import Family
from wordcost.models.fit.model import one_thread
from wordcost.models.fit.result import Fit, rebuild
from wordcost.models.fit.term_tests import held_at_zero
from wordcost.models.formula.algebra import is_smooth, term_text
from wordcost.models.formula.design import INTERCEPT
from wordcost.models.formula.terms import Formula

# The multiples of a prior's SD at which its Bayes factor is given.
WIDTHS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
EFFECTIVE_DRAWS = 3000
# A Bayes factor's relative standard error, above which it gets a warning.
_IMPRECISE = 0.04
_MAX_LOG = 690


@dataclass(frozen=True)
class BayesFactor:
    """The evidence for an effect against none, with its relative Monte Carlo `error`, at each of `WIDTHS`."""

    curve: list[float]
    error: float

    @property
    def value(self) -> float:
        """With the prior as it was given."""
        return self.curve[WIDTHS.index(1.0)]


def check_bayesian(formula: Formula, family: Family) -> None:
    """Stop at a model that cannot be integrated exactly."""
    lacks = {
        f"the {family.name} family": not family.is_linear,
        "a dispersion formula": formula.dispersion,
        "smooths": any(map(is_smooth, formula.fixed.terms)) or any(term.smooth for term in formula.random),
    }
    for what in [what for what, is_needed in lacks.items() if is_needed]:
        remedy = "Use brms for that: `wordcost fit --brms FILE.R` writes its script."
        raise ModelError(f"wordcost has no Bayesian fit for {what}.", remedy=remedy)


def known_names(fit: Fit) -> list[str]:
    """The coefficients and terms that a prior can name."""
    return [*fit._fitted.names, *filter(None, fit._fitted.sources)]


class Sampled:
    """A model's posterior, sampled well enough for a Bayes factor against each set of coefficients in `tested`."""

    def __init__(
        self,
        fit: Fit,
        given: Mapping[str, str],
        tested: Sequence[Sequence[int]],
        seed: int,
        effective: int = EFFECTIVE_DRAWS,
    ) -> None:
        check_bayesian(fit._fitted.formula, fit._fitted.family)
        check_seed(seed)
        model = rebuild(fit)
        self.priors = Priors.of(model, fit._fitted.names, fit._fitted.sources, given)
        self._marginal = Marginal(model, self.priors, fit._fitted.estimate)

        def targets(draws: Draws) -> np.ndarray:
            own = self._marginal.conditional(draws)
            return own.log_density + np.array([np.zeros(len(draws.rest)), *map(own.at_zero, tested)])

        with one_thread():
            self.draws, self._mixture = sample(self._marginal, targets, effective, seed)
            self._own = self._marginal.conditional(self.draws)
        self.weights = special.softmax(self._own.log_density - self._mixture)
        if (n := effective_size(self._own.log_density - self._mixture)) < effective / 4:
            warn(f"The posterior rests on only {n:,.0f} effective draws, so it is rough. Use fewer random slopes.")

    def below(self, row: np.ndarray, value: float) -> float:
        """The posterior probability that a weighted sum of the coefficients is under the value."""
        return float(
            self.weights @ special.ndtr((value - self._own.mean @ row) / np.sqrt(self._own.covariance @ row @ row))
        )

    def summary(self, row: np.ndarray, level: float = 0.95) -> dict[str, float]:
        """The mean, SD and central interval of a weighted sum of the coefficients."""
        means, variances = self._own.mean @ row, self._own.covariance @ row @ row
        mean = self.weights @ means
        sd = np.sqrt(self.weights @ (variances + (means - mean) ** 2))

        def quantile(share: float) -> float:
            reach = 2 / np.sqrt(min(share, 1 - share))  # Chebyshev's inequality keeps it inside.
            return mean + sd * optimize.brentq(
                lambda z: self.below(row, mean + z * sd) - share, -reach, reach, xtol=1e-6
            )

        return {"mean": mean, "sd": sd, "lower": quantile((1 - level) / 2), "upper": quantile((1 + level) / 2)}

    def bayes_factor(self, which: Sequence[int], name: str) -> BayesFactor:
        """For these coefficients together. The model without them does not depend on their priors' widths."""
        priors = [self.priors.coefficients[i] for i in which]
        at_zero = sum(-((p.mean / p.sd) ** 2 + np.log(2 * np.pi * p.sd**2)) / 2 for p in priors)
        without = self._own.log_density + self._own.at_zero(which) - at_zero - self._mixture
        curve = []
        for width in WIDTHS:
            widths = np.where(np.isin(np.arange(len(self.priors.coefficients)), which), width, 1.0)
            evidence = special.logsumexp(self._marginal.conditional(self.draws, widths).log_density - self._mixture)
            curve.append(float(np.exp(np.clip(evidence - special.logsumexp(without), -_MAX_LOG, _MAX_LOG))))
        error = float(np.linalg.norm(self.weights - special.softmax(without)))
        if error > _IMPRECISE:
            warn(f"The Bayes factor for {name} has a Monte Carlo error of {error:.0%}. Use fewer random slopes.")
        return BayesFactor(curve, error)


def posterior(fit: Fit, priors: Mapping[str, str] | None = None, *, level: float = 0.95, seed: int = 0) -> pd.DataFrame:
    """Each coefficient's posterior `mean`, `sd`, `lower` and `upper`, its `prior`, and its `bayes_factor` against 0.

    A Bayes factor above 1 favours an effect, and one below 1 none. `curve` gives it for other widths of the prior.

    Args:
        fit: A gaussian or lognormal model, without smooths or a dispersion formula.
        priors: Such as `{"surprisal": "normal(0, 5)"}`, by coefficient or by term, in the coefficient's own units.
            `sigma` and `sd` name the half-normal priors of the residual SD and of all the random effects' SDs.
        level: That of the intervals.
        seed: The same seed gives the same result.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"x": range(24), "y": [x * x % 7 for x in range(24)]})
    >>> posterior(wordcost.fit(table, "y ~ x"), {"x": "normal(0, 1)"})["bayes_factor"].round(1).tolist()[1]
    0.0
    """
    check_names(priors or {}, known_names(fit))
    return posterior_table(fit, priors or {}, level, seed)


def posterior_table(fit: Fit, given: Mapping[str, str], level: float, seed: int) -> pd.DataFrame:
    """`posterior`, with priors of which some may be for other models."""
    if not 0 < level < 1:
        raise ModelError(f"An interval's level cannot be {level}.", remedy="Give a fraction, such as 0.95.")
    names, rows = fit._fitted.names, []
    sampled = Sampled(fit, given, [[i] for i, name in enumerate(names) if name != INTERCEPT], seed)
    for i, (name, prior) in enumerate(zip(names, sampled.priors.coefficients, strict=True)):
        factor = None if name == INTERCEPT else sampled.bayes_factor([i], name)
        curve = zip(WIDTHS, factor.curve if factor else [], strict=False)
        rows.append(
            {"term": name}
            | sampled.summary(np.eye(len(names))[i], level)
            | {"prior": f"{prior} for the mean" if name == INTERCEPT and prior.is_default else str(prior)}
            | {"bayes_factor": factor.value if factor else np.nan, "error": factor.error if factor else np.nan}
            | {"curve": [{"prior_sd": prior.sd * width, "bayes_factor": value} for width, value in curve]}
        )
    warn_of_defaults(
        [n for n, p in zip(names, sampled.priors.coefficients, strict=True) if p.is_default and n != INTERCEPT]
    )
    _warn_of_simple_effects(fit)
    return pd.DataFrame(rows)


def _warn_of_simple_effects(fit: Fit) -> None:
    """Beside its interaction, a coefficient is the effect where the other part's columns are 0."""
    fitted = fit._fitted
    for note in held_at_zero(fitted.grid):
        warn(note)
    terms = fitted.formula.fixed.terms
    for node in [node for node in fitted.grid.nodes if node in fitted.coder.levels]:
        lower = [term for term in terms if node not in term and any(set(whole) >= {*term, node} for whole in terms)]
        if lower and getattr(fitted.coder.value(node, fitted.rows.iloc[:1]), "coding", None) == "treatment":
            warn(
                f"The Bayes factor of {', '.join(map(term_text, lower))} is for the effect where {node} is "
                f"{fitted.coder.levels[node][0]!r}, and not for a main effect. For that, write C({node}, sdif)."
            )


def warn_of_defaults(names: list[str]) -> None:
    """A Bayes factor is an answer about its prior, which only the researcher can choose."""
    if names:
        warn(
            f"No prior was given for {', '.join(names)}, so a wide default stands in, which favours no effect. "
            "Give the size that you expect, and report the curve over prior widths."
        )
