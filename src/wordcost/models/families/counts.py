"""Families for events and counts."""

import numpy as np
from scipy import special

from wordcost.models.families.family import LOG, Derivatives, Family, Generalised, Link, constant, over_columns

# Outside these, the variance is too far from the family's for its tests to hold their level.
_DISPERSIONS = (0.6, 1.3)
# A size this many times the largest mean adds nothing to the variance. The size is capped well above that.
_AS_POISSON, _MAX_SIZE = 1e3, 1e7


def _are_whole(values: np.ndarray) -> bool:
    """A share that was saved with a few decimals still counts."""
    return bool((np.abs(values - values.round()) <= 1e-3).all() and values.min() >= 0)


def _dispersion_advice(misfit: np.ndarray, freedom: float, remedy: str) -> str | None:
    """From each row's squared Pearson residual."""
    ratio, chance = misfit.sum() / freedom, 3 * np.sqrt(2 / freedom)
    if ratio > max(_DISPERSIONS[1], 1 + chance):
        return (
            f"The counts vary {ratio:.1f} times as much as this family allows (Pearson's dispersion), so the tests "
            f"overstate the evidence. {remedy}"
        )
    if ratio < min(_DISPERSIONS[0], 1 - chance):
        return (
            f"The counts vary only {ratio:.2f} times as much as this family expects (Pearson's dispersion), so the "
            "tests lose power. Counts with no zeros, such as fixations on fixated words, suit the ordinal family."
        )
    return None


class Binomial(Generalised):
    """The share of trials that were yes; without weights, 1 or 0. The scale is the number of trials."""

    name, link = "binomial", Link("logit", special.expit, "log-odds", "the odds")
    adjective, mean_name, is_discrete, weights = "logistic", "probability", True, "numbers of trials"

    def fitted_to(self, y: np.ndarray, weights: np.ndarray | None, response: str) -> Family:
        if weights is None and set(np.unique(y)) != {0, 1}:
            remedy = "Give one row for each trial, with 1 for yes and 0 for no; or write cbind(n_yes, n_no)."
            raise self._refusal("both 0 and 1 and nothing else", response, remedy)
        if weights is not None and not (_are_whole(np.r_[weights, y * weights]) and y.max() <= 1 and 0 < y.mean() < 1):
            remedy = "Write cbind(n_yes, n_no), with whole numbers."
            raise self._refusal("whole numbers of yeses and noes, with some of each", response, remedy)
        return self

    def outcomes(self, y: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return y if weights is None else (y * weights).round()

    def scale(self, nuisance: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return np.ones(1) if weights is None else weights

    def log_density(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> np.ndarray:
        each = y * eta - np.maximum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))
        if scale.max() == 1:
            return each
        return scale * each - np.log1p(scale) - special.betaln(scale * y + 1, scale * (1 - y) + 1)

    def derivatives(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> Derivatives:
        mean = special.expit(eta)
        curvature = scale * np.maximum(mean * (1 - mean), 1e-14)
        return Derivatives(scale * (y - mean), curvature, curvature * (1 - 2 * mean))

    def simulate(self, eta: np.ndarray, scale: np.ndarray, random: np.random.Generator) -> np.ndarray:
        if scale.max() == 1:
            return 1.0 * (random.random(len(eta)) < special.expit(eta))
        return random.binomial(scale.round().astype(int), special.expit(eta)) / scale

    def residual_variance(self, eta: np.ndarray, scale: np.ndarray) -> float:
        """The logistic distribution's, for one trial."""
        return np.pi**2 / 3

    def spread(self, y: np.ndarray) -> float:
        return float(np.pi / np.sqrt(3))

    def advice(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray, freedom: float) -> str | None:
        if np.median(scale) < 2:
            return None
        score, curvature, _ = self.derivatives(y, eta, scale)
        return _dispersion_advice(score**2 / curvature, freedom, "Add an intercept by row.")


class Poisson(Generalised):
    """Counts whose variance is their mean."""

    name, link, adjective, mean_name, is_discrete = "poisson", LOG, "Poisson", "mean", True

    def fitted_to(self, y: np.ndarray, weights: np.ndarray | None, response: str) -> Family:
        if not _are_whole(y) or not y.any():
            remedy = "For a rate, model the count, and add offset(log(n)) for what it is out of."
            raise self._refusal("whole numbers from 0, not all 0", response, remedy)
        return self

    def scale(self, nuisance: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return np.full(1, np.inf)

    def log_density(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return y * eta - np.exp(eta) - special.gammaln(y + 1)

    def derivatives(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> Derivatives:
        mean = np.exp(eta)
        return Derivatives(y - mean, mean, mean)

    def rough_eta(self, y: np.ndarray) -> np.ndarray:
        return np.log((y + y.mean()) / 2)

    def simulate(self, eta: np.ndarray, scale: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return 1.0 * random.poisson(np.exp(eta))

    def residual_variance(self, eta: np.ndarray, scale: np.ndarray) -> float:
        return float(np.log1p(1 / np.exp(eta).mean() + np.mean(1 / scale)))

    def spread(self, y: np.ndarray) -> float:
        return float(np.sqrt(np.log1p(y.var(ddof=1) / y.mean() ** 2)))

    def advice(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray, freedom: float) -> str | None:
        mean = np.exp(eta)
        misfit = (y - mean) ** 2 / (mean + mean**2 / scale)
        remedy = "Add an intercept by row." if self.dispersion else "Use the negative_binomial family."
        return _dispersion_advice(misfit, freedom, remedy)


class NegativeBinomial(Poisson):
    """Counts with the variance `μ + μ²/k`. The scale is the size k."""

    name, adjective, dispersion = "negative_binomial", "negative binomial", "size"

    def scale(self, nuisance: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return _MAX_SIZE * special.expit(D @ nuisance - np.log(_MAX_SIZE))

    def log_density(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> np.ndarray:
        ways = -np.log(y + scale) - special.betaln(scale, y + 1)
        return ways + y * (eta - np.log(scale)) - (y + scale) * np.log1p(np.exp(eta) / scale)

    def derivatives(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> Derivatives:
        mean = np.exp(eta)
        share = scale / (scale + mean)
        curvature = share * mean * (scale + y) / (scale + mean)
        return Derivatives(share * (y - mean), curvature, curvature * (2 * share - 1))

    def nuisance_gradient(
        self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray, D: np.ndarray, by: tuple[np.ndarray, np.ndarray]
    ) -> np.ndarray:
        score, curvature, _ = self.derivatives(y, eta, scale)
        mean = np.exp(eta)
        rest = mean / (scale + mean)
        density = scale * (special.digamma(y + scale) - special.digamma(scale) - np.log1p(mean / scale)) - score
        by_row = -2 * density + by[0] * score * rest + by[1] * curvature * (2 * rest - y / (scale + y))
        return over_columns(D, by_row * (1 - scale / _MAX_SIZE))

    def rough_nuisance(self, y: np.ndarray, eta: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        mean = np.exp(eta)
        return constant(D, -np.log(np.clip(((y - mean) ** 2 - mean).sum() / (mean**2).sum(), 0.05, 2)))

    def simulate(self, eta: np.ndarray, scale: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return 1.0 * random.poisson(random.gamma(scale, np.exp(eta) / scale))

    def advice(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray, freedom: float) -> str | None:
        if (scale > _AS_POISSON * np.exp(eta)).all():
            unbounded = "The size has no upper bound: the counts vary no more than the poisson family allows."
            return " ".join(filter(None, [unbounded, super().advice(y, eta, scale, freedom)]))
        return None
