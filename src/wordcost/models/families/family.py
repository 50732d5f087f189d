"""What a family is: a distribution with its link. Whatever differs between families is asked of these objects."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import special

from wordcost.core.errors import ModelError

_QUADRATURE_POINTS = 31


@dataclass(frozen=True)
class Link:
    """The scale on which effects add up. On a link of `ratios`, a difference is the logarithm of a ratio of those."""

    name: str
    inverse: Callable[[np.ndarray], np.ndarray] | None
    unit: str | None = None
    ratios: str | None = None


IDENTITY, LOG = Link("identity", np.positive), Link("log", np.exp)


class Derivatives(NamedTuple):
    """For each row, the log density's first derivative in `eta`, its negative second, and the derivative of that."""

    score: np.ndarray
    curvature: np.ndarray
    curvature_slope: np.ndarray


class Family(ABC):
    """`eta` is the linear predictor. `scale` is whatever else the rows' distribution needs, as `scale()` gives it.

    That depends on `nuisance` parameters: the coefficients of the logarithm of a dispersion, or thresholds.
    """

    name: ClassVar[str]
    link: ClassVar[Link]
    # What the methods call such a model, and what a prediction of its response is.
    adjective: ClassVar[str]
    mean_name: ClassVar[str]
    # The likelihood is quadratic in the effects: there is a residual SD and a REML fit, and nothing is approximated.
    is_linear: ClassVar[bool] = False
    # Its likelihood is a probability, which cannot be compared with a density.
    is_discrete: ClassVar[bool] = False
    # What a dispersion formula gives the logarithm of, and what weights are.
    dispersion: ClassVar[str | None] = None
    weights: ClassVar[str | None] = None
    # Thresholds take the place of the intercept.
    has_thresholds: ClassVar[bool] = False

    @abstractmethod
    def fitted_to(self, y: np.ndarray, weights: np.ndarray | None, response: str) -> "Family":
        """The family with whatever it must learn from the response. Stops if that cannot have this distribution."""

    @abstractmethod
    def log_density(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """Each row's log-likelihood, in nats, with all its constants."""

    @abstractmethod
    def simulate(self, eta: np.ndarray, scale: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """New responses."""

    @abstractmethod
    def residual_variance(self, eta: np.ndarray, scale: np.ndarray) -> float:
        """On the scale of the link (Nakagawa, Johnson & Schielzeth 2017)."""

    @abstractmethod
    def spread(self, y: np.ndarray) -> float:
        """The standard deviation by which an effect on this response is standardised."""

    @abstractmethod
    def scale(self, nuisance: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        """`D` holds the dispersion formula's columns; without a formula it is a single 1."""

    def mean(self, eta: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """The prediction, on the scale of the response."""
        assert self.link.inverse
        return self.link.inverse(eta)

    def linear(self, y: np.ndarray) -> np.ndarray:
        """The response as a linear family's model sees it, and as the residuals of any other are taken."""
        return y

    def outcomes(self, y: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        """What the likelihood is of."""
        return y

    def log_jacobian(self, y: np.ndarray) -> float:
        """What turns the likelihood of `linear(y)` into that of `y`."""
        return 0.0

    def sigma(self, dispersion: float) -> float | None:
        """What R's `sigma()` gives at this dispersion."""
        return dispersion if self.dispersion else None

    def advice(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray, freedom: float) -> str | None:
        """What speaks against the family, given a fit that leaves so many degrees of freedom."""
        return None

    def predictive_density(self, y: np.ndarray, eta: np.ndarray, unseen: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """The log density, averaged over normal effects of variance `unseen`."""
        nodes, weights = np.polynomial.hermite_e.hermegauss(_QUADRATURE_POINTS)
        around = eta + np.sqrt(np.maximum(unseen, 0)) * nodes[:, None]
        return special.logsumexp(self.log_density(y, around, scale), b=weights[:, None] / weights.sum(), axis=0)

    def _refusal(self, needs: str, response: str, remedy: str) -> ModelError:
        return ModelError(f"A {self.name} response holds {needs}, which {response} does not.", remedy=remedy)


class Generalised(Family):
    """A family that is fitted by Laplace's approximation, with the observed curvature."""

    @abstractmethod
    def derivatives(self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray) -> Derivatives:
        """Those of the log density in `eta`."""

    def rough_eta(self, y: np.ndarray) -> np.ndarray:
        """Values whose least-squares fit is near enough to start from."""
        return np.zeros(len(y))

    def rough_nuisance(self, y: np.ndarray, eta: np.ndarray, D: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        """Nuisance parameters to start from."""
        return np.zeros(0)

    def nuisance_gradient(
        self, y: np.ndarray, eta: np.ndarray, scale: np.ndarray, D: np.ndarray, by: tuple[np.ndarray, np.ndarray]
    ) -> np.ndarray:
        """That of the sum over rows of `-2 log density + by[0] * score + by[1] * curvature`."""
        return np.zeros(0)


def over_columns(D: np.ndarray, by_row: np.ndarray) -> np.ndarray:
    """`D' by_row`, where `D` may be one row that stands for all."""
    return D.T @ by_row if len(D) > 1 else D[0] * by_row.sum()


def constant(D: np.ndarray, value: float) -> np.ndarray:
    """The coefficients that give every row this value. The first column is the intercept's."""
    return np.r_[value / D[0, 0], np.zeros(D.shape[1] - 1)]
