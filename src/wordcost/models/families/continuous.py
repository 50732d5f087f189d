"""Families for times and other continuous measures."""

import numpy as np
from scipy import special

from wordcost.models.families.family import IDENTITY, LOG, Derivatives, Family, Generalised, constant, over_columns

_NO_ZEROS = "A duration that did not happen should be empty, not 0."


class Gaussian(Family):
    """Normal residuals. The scale is their SD."""

    name, link, adjective, mean_name, is_linear = "gaussian", IDENTITY, "linear", "value", True
    dispersion, weights = "residual SD", "precisions"

    def fitted_to(self, y: np.ndarray, weights: np.ndarray | None, response: str) -> Family:
        return self

    def scale(self, nuisance: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return np.exp(D @ nuisance) / (1 if weights is None else np.sqrt(weights))

    def log_density(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return self.predictive_density(y, eta, np.zeros(1), scale)

    def predictive_density(self, y: np.ndarray, eta: np.ndarray, unseen: np.ndarray, scale: np.ndarray) -> np.ndarray:
        variance = scale**2 + unseen
        return -(np.log(2 * np.pi * variance) + (y - eta) ** 2 / variance) / 2

    def simulate(self, eta: np.ndarray, scale: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return random.normal(eta, scale)

    def residual_variance(self, eta: np.ndarray, scale: np.ndarray) -> float:
        return float(np.mean(scale**2))

    def spread(self, y: np.ndarray) -> float:
        return float(self.linear(y).std(ddof=1))


class Lognormal(Gaussian):
    """A linear model of the logarithm, with the likelihood of the response itself. It predicts medians."""

    name, link, adjective, mean_name = "lognormal", LOG, "lognormal", "median"

    def fitted_to(self, y: np.ndarray, weights: np.ndarray | None, response: str) -> Family:
        if y.min() <= 0:
            raise self._refusal("only numbers above 0", response, _NO_ZEROS)
        return self

    def linear(self, y: np.ndarray) -> np.ndarray:
        return np.log(y)

    def log_jacobian(self, y: np.ndarray) -> float:
        return -float(np.log(y).sum())

    def predictive_density(self, y: np.ndarray, eta: np.ndarray, unseen: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return super().predictive_density(np.log(y), eta, unseen, scale) - np.log(y)

    def simulate(self, eta: np.ndarray, scale: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return random.lognormal(eta, scale)


class Gamma(Generalised):
    """A constant coefficient of variation, with a log link. The scale is the shape."""

    name, link, adjective, mean_name = "gamma", LOG, "Gamma", "mean"
    dispersion, weights = "shape", "precisions"

    def fitted_to(self, y: np.ndarray, weights: np.ndarray | None, response: str) -> Family:
        if y.min() <= 0 or y.min() == y.max():
            raise self._refusal("different numbers, all above 0", response, _NO_ZEROS)
        return self

    def scale(self, nuisance: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return np.exp(D @ nuisance) * (1 if weights is None else weights)

    def log_density(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> np.ndarray:
        log_y = np.log(y)
        return scale * (log_y - eta - y * np.exp(-eta)) + (scale * np.log(scale) - special.gammaln(scale) - log_y)

    def derivatives(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> Derivatives:
        curvature = scale * y * np.exp(-eta)
        return Derivatives(curvature - scale, curvature, -curvature)

    def nuisance_gradient(
        self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray, D: np.ndarray, by: tuple[np.ndarray, np.ndarray]
    ) -> np.ndarray:
        score, curvature, _ = self.derivatives(y, eta, scale)
        density = scale * (np.log(curvature) - special.digamma(scale)) - score
        return over_columns(D, -2 * density + by[0] * score + by[1] * curvature)

    def rough_eta(self, y: np.ndarray) -> np.ndarray:
        return np.log(y)

    def rough_nuisance(self, y: np.ndarray, eta: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        log_ratio = np.log(y) - eta
        misfit = 2 * (np.expm1(log_ratio) - log_ratio) * (1 if weights is None else weights)
        return constant(D, -np.log(max(misfit.mean(), 1e-8)))

    def simulate(self, eta: np.ndarray, scale: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return random.gamma(scale, np.exp(eta) / scale)

    def residual_variance(self, eta: np.ndarray, scale: np.ndarray) -> float:
        return float(special.polygamma(1, scale).mean())

    def spread(self, y: np.ndarray) -> float:
        return float(np.log(y).std(ddof=1))

    def sigma(self, dispersion: float) -> float:
        return dispersion**-0.5
