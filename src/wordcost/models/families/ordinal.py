"""Ratings: the cumulative logit model (McCullagh 1980)."""

import numpy as np
from scipy import linalg, special

from wordcost.core.errors import ModelError
from wordcost.models.families.family import Derivatives, Family, Generalised, Link

MAX_RATINGS = 30


class Ordinal(Generalised):
    """The log-odds of a rating above each threshold rise with `eta`. The scale is the thresholds, between infinities.

    While fitting they sum to zero, and the intercept stands for minus their mean.
    """

    name, link = "ordinal", Link("cumulative logit", None, "log-odds", "the odds of a higher value")
    adjective, mean_name, is_discrete, has_thresholds = "cumulative logit", "mean", True, True

    def __init__(self, ratings: tuple[float, ...] = (0, 1)) -> None:
        self.ratings = np.array(ratings)
        self.basis = linalg.helmert(len(ratings) - 1).T

    def fitted_to(self, y: np.ndarray, weights: np.ndarray | None, response: str) -> Family:
        if not 2 <= len(ratings := np.unique(y)) <= MAX_RATINGS:
            raise self._refusal(f"from 2 to {MAX_RATINGS} different values", response, "Use the gaussian family.")
        return Ordinal(tuple(ratings))

    def scale(self, nuisance: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return np.r_[-np.inf, self.basis @ nuisance, np.inf]

    def _places(self, y: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.ratings[:-1], y)
        if (unknown := self.ratings[places] != y).any():
            cause = f"The fit never saw the rating {y[unknown][0]:g}."
            raise ModelError(cause, remedy="Merge so rare a rating with its neighbour.")
        return places

    def _below(self, places: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probability of a lower rating, and of one that is no higher."""
        return special.expit(scale[places] - eta), special.expit(scale[places + 1] - eta)

    def log_density(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> np.ndarray:
        places = self._places(y)
        outer = special.log_expit(scale[places + 1] - eta) + special.log_expit(eta - scale[places])
        return outer + np.log(-np.expm1(-np.diff(scale)))[places]

    def derivatives(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> Derivatives:
        low, high = self._below(self._places(y), eta, scale)
        at_low, at_high = low * (1 - low), high * (1 - high)
        slope = at_low * (2 * low - 1) + at_high * (2 * high - 1)
        return Derivatives(low + high - 1, np.maximum(at_low + at_high, 1e-14), slope)

    def nuisance_gradient(
        self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray, D: np.ndarray, by: tuple[np.ndarray, np.ndarray]
    ) -> np.ndarray:
        places = self._places(y)
        low, high = self._below(places, eta, scale)
        narrow, total = 1 / np.expm1(np.diff(scale))[places], np.zeros(len(scale))
        for at, below, density in ((places, low, -low - narrow), (places + 1, high, 1 - high + narrow)):
            by_row = -2 * density + below * (1 - below) * (by[0] + by[1] * (1 - 2 * below))
            total += np.bincount(at, by_row, len(scale))
        return self.basis.T @ total[1:-1]

    def _marginal_thresholds(self, y: np.ndarray) -> np.ndarray:
        return special.logit(np.bincount(self._places(y), minlength=len(self.ratings)).cumsum()[:-1] / len(y))

    def rough_eta(self, y: np.ndarray) -> np.ndarray:
        if len(np.unique(y)) < len(self.ratings):
            raise ModelError("Some rating never occurs.", remedy="Merge so rare a rating with its neighbour.")
        return np.full(len(y), -self._marginal_thresholds(y).mean())

    def rough_nuisance(self, y: np.ndarray, eta: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return self.basis.T @ self._marginal_thresholds(y)

    def mean(self, eta: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return self.ratings[0] + special.expit(eta[:, None] - scale[1:-1]) @ np.diff(self.ratings)

    def simulate(self, eta: np.ndarray, scale: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return self.ratings[np.searchsorted(scale[1:-1], random.logistic(eta))]

    def residual_variance(self, eta: np.ndarray, scale: np.ndarray) -> float:
        return np.pi**2 / 3

    def spread(self, y: np.ndarray) -> float:
        return float(np.pi / np.sqrt(3))
