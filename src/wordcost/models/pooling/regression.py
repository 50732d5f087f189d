"""A random-effects meta-regression by REML (Viechtbauer 2005), with Knapp and Hartung's (2003) intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, special

from wordcost.core.errors import ModelError


@dataclass(frozen=True)
class Regression:
    """Independent estimates `y` with sampling `variances`, on the columns `X`, the first of which is an intercept.

    Knapp and Hartung scale the covariance by the weighted residual mean square. With `floor` that never narrows it.
    """

    y: np.ndarray
    variances: np.ndarray
    X: np.ndarray
    knapp_hartung: bool = True
    floor: bool = False

    def __post_init__(self) -> None:
        if self.n_free < 1 or np.linalg.matrix_rank(self.X) < self.X.shape[1]:
            raise ModelError(
                f"{len(self.y)} independent estimates cannot give {self.X.shape[1]} coefficients and their spread.",
                remedy="Give more estimates, or fewer moderators.",
            )

    @property
    def n_free(self) -> int:
        """The residual degrees of freedom."""
        return len(self.y) - self.X.shape[1]

    @property
    def df(self) -> float:
        """Those of its tests and intervals."""
        return self.n_free if self.knapp_hartung else np.inf

    def _solve(self, tau2: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weights, the coefficients' covariance, and the residuals."""
        weights = 1 / (self.variances + tau2)
        covariance = np.linalg.inv(self.X.T * weights @ self.X)
        return weights, covariance, self.y - self.X @ covariance @ (self.X.T * weights) @ self.y

    def q(self, tau2: float = 0.0) -> float:
        """The weighted sum of squared residuals; with no heterogeneity, Cochran's Q."""
        weights, _, residuals = self._solve(tau2)
        return float(weights @ residuals**2)

    def _information(self, tau2: float) -> float:
        weights, covariance, _ = self._solve(tau2)
        return float(weights.sum() - np.trace(covariance @ (self.X.T * weights**2) @ self.X))

    def log_likelihood(self, tau2: float) -> float:
        """The restricted one, with metafor's constant."""
        weights, covariance, residuals = self._solve(tau2)
        volume = np.linalg.slogdet(self.X.T @ self.X @ covariance)[1]
        return float(np.log(weights).sum() - self.n_free * np.log(2 * np.pi) + volume - weights @ residuals**2) / 2

    @cached_property
    def tau2(self) -> float:
        """The variance of the true effects. The likelihood can have two peaks, so a grid comes first."""

        def score(tau2: float) -> float:
            weights, _, residuals = self._solve(tau2)
            return float(((weights * residuals) ** 2).sum() - self._information(tau2))

        grid = np.r_[0, np.geomspace(self.variances.min() / 1e3, 1e3 * (self.y.var() + self.variances.max()), 60)]
        rising = [score(tau2) > 0 for tau2 in grid]
        peaks = [
            optimize.brentq(score, grid[i], grid[i + 1], xtol=1e-12 * grid[1])
            for i in range(len(grid) - 1)
            if rising[i] and not rising[i + 1]
        ]
        return float(max([0.0, *peaks], key=self.log_likelihood))

    def tau2_limits(self) -> tuple[float, float]:
        """Its 95% interval, by the profile of Q (Viechtbauer 2007)."""

        def where(target: float) -> float:
            if self.q() <= target:
                return 0.0
            highest = 2 * len(self.y) * self.y.var() / target
            return float(optimize.brentq(lambda tau2: self.q(tau2) - target, 0, highest, xtol=1e-14 * highest))

        return where(special.chdtri(self.n_free, 0.025)), where(special.chdtri(self.n_free, 0.975))

    @property
    def i2(self) -> float:
        """The per cent of a typical estimate's variance that is not sampling error."""
        return 100 * self.tau2 / (self.tau2 + self.n_free / self._information(0))

    @property
    def weights(self) -> np.ndarray:
        """Each estimate's share."""
        weights = self._solve(self.tau2)[0]
        return weights / weights.sum()

    @property
    def scale(self) -> float:
        """What the covariance is multiplied by."""
        return max(self.q(self.tau2) / self.n_free, float(self.floor)) if self.knapp_hartung else 1.0

    @property
    def beta(self) -> np.ndarray:
        """The coefficients."""
        weights, covariance, _ = self._solve(self.tau2)
        return covariance @ (self.X.T * weights) @ self.y

    @property
    def covariance(self) -> np.ndarray:
        """That of the coefficients."""
        return self.scale * self._solve(self.tau2)[1]

    def moderators_test(self) -> tuple[float, float]:
        """F and p, for all the coefficients but the intercept."""
        beta, covariance = self.beta[1:], self._solve(self.tau2)[1][1:, 1:]
        wald = float(beta @ np.linalg.solve(covariance, beta)) / max(self.scale, np.finfo(float).eps)
        if self.knapp_hartung:
            return wald / len(beta), float(special.fdtrc(len(beta), self.n_free, wald / len(beta)))
        return wald / len(beta), float(special.chdtrc(len(beta), wald))
