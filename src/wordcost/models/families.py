"""The distributions that a response can have. Whatever differs between them is asked of these objects."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy import special

from wordcost.core.errors import ModelError, suggest

FamilyName = Literal["gaussian", "binomial"]
_QUADRATURE_POINTS = 31


@dataclass(frozen=True)
class Link:
    """The scale on which effects add up. On a link of `ratios`, a difference is the logarithm of a ratio of those."""

    name: str
    unit: str | None = None
    ratios: str | None = None


class Family(ABC):
    """A distribution with its link. `eta` is the linear predictor, and `sigma` the scale, where there is one."""

    name: ClassVar[str]
    link: ClassVar[Link]
    # What the methods call such a model, and what the mean of its response is.
    adjective: ClassVar[str]
    mean_name: ClassVar[str]
    # The likelihood is quadratic in the effects: there is a residual SD and a REML fit, and nothing is approximated.
    is_linear: ClassVar[bool]

    @abstractmethod
    def mean(self, eta: np.ndarray) -> np.ndarray:
        """The inverse of the link."""

    @abstractmethod
    def log_density(self, y: np.ndarray, eta: np.ndarray, sigma: float) -> np.ndarray:
        """Each row's log-likelihood, in nats."""

    @abstractmethod
    def curvature(self, mean: np.ndarray) -> np.ndarray:
        """The negative second derivative of the log density in `eta`, at a scale of 1."""

    @abstractmethod
    def curvature_slope(self, mean: np.ndarray) -> np.ndarray:
        """The derivative of the curvature's logarithm in `eta`."""

    @abstractmethod
    def simulate(self, eta: np.ndarray, sigma: float, random: np.random.Generator) -> np.ndarray:
        """New responses."""

    @abstractmethod
    def residual_variance(self, sigma: float) -> float:
        """On the scale of the link."""

    @abstractmethod
    def spread(self, y: np.ndarray) -> float:
        """The standard deviation by which an effect on this response is standardised."""

    @abstractmethod
    def check(self, y: np.ndarray, response: str) -> None:
        """Stop unless the response can have this distribution."""

    def predictive_density(self, y: np.ndarray, eta: np.ndarray, unseen: np.ndarray, sigma: float) -> np.ndarray:
        """The log density, averaged over normal effects of variance `unseen`."""
        nodes, weights = np.polynomial.hermite_e.hermegauss(_QUADRATURE_POINTS)
        around = eta[:, None] + np.sqrt(np.maximum(unseen, 0))[:, None] * nodes
        return special.logsumexp(self.log_density(y[:, None], around, sigma), b=weights / weights.sum(), axis=1)


class Gaussian(Family):
    """Normal residuals."""

    name, link, adjective, mean_name, is_linear = "gaussian", Link("identity"), "linear", "value", True

    def mean(self, eta: np.ndarray) -> np.ndarray:
        return eta

    def log_density(self, y: np.ndarray, eta: np.ndarray, sigma: float) -> np.ndarray:
        return self.predictive_density(y, eta, np.zeros(1), sigma)

    def predictive_density(self, y: np.ndarray, eta: np.ndarray, unseen: np.ndarray, sigma: float) -> np.ndarray:
        variance = sigma**2 + unseen
        return -(np.log(2 * np.pi * variance) + (y - eta) ** 2 / variance) / 2

    def curvature(self, mean: np.ndarray) -> np.ndarray:
        return np.ones_like(mean)

    def curvature_slope(self, mean: np.ndarray) -> np.ndarray:
        return np.zeros_like(mean)

    def simulate(self, eta: np.ndarray, sigma: float, random: np.random.Generator) -> np.ndarray:
        return random.normal(eta, sigma)

    def residual_variance(self, sigma: float) -> float:
        return sigma**2

    def spread(self, y: np.ndarray) -> float:
        return float(y.std(ddof=1))

    def check(self, y: np.ndarray, response: str) -> None:
        """Any numbers will do."""


class Binomial(Family):
    """Yes or no, as 1 and 0. Its residual variance is the logistic distribution's."""

    name, link = "binomial", Link("logit", "log-odds", "the odds")
    adjective, mean_name, is_linear = "logistic", "probability", False

    def mean(self, eta: np.ndarray) -> np.ndarray:
        return special.expit(eta)

    def log_density(self, y: np.ndarray, eta: np.ndarray, sigma: float) -> np.ndarray:
        return y * eta - np.maximum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))

    def curvature(self, mean: np.ndarray) -> np.ndarray:
        return np.maximum(mean * (1 - mean), 1e-14)

    def curvature_slope(self, mean: np.ndarray) -> np.ndarray:
        return 1 - 2 * mean

    def simulate(self, eta: np.ndarray, sigma: float, random: np.random.Generator) -> np.ndarray:
        return 1.0 * (random.random(len(eta)) < special.expit(eta))

    def residual_variance(self, sigma: float) -> float:
        return np.pi**2 / 3

    def spread(self, y: np.ndarray) -> float:
        return float(np.pi / np.sqrt(3))

    def check(self, y: np.ndarray, response: str) -> None:
        if set(np.unique(y)) != {0, 1}:
            raise ModelError(
                f"A binomial response holds both 0 and 1 and nothing else, which {response} does not.",
                remedy="Give one row for each trial, with 1 for yes and 0 for no.",
            )


GAUSSIAN = Gaussian()
FAMILIES: dict[str, Family] = {family.name: family for family in (GAUSSIAN, Binomial())}


def family_named(name: str) -> Family:
    """The family that a user names."""
    if name not in FAMILIES:
        raise ModelError(f"Unknown family {name!r}.", remedy=suggest(str(name), FAMILIES))
    return FAMILIES[name]
