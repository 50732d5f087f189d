"""A linear model's posterior over its variances, with the coefficients and the random effects integrated out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from wordcost.models.bayes.priors import Priors
from wordcost.models.engines.native.gaussian import Linear
from wordcost.models.engines.problem import Estimate
from wordcost.models.fit.model import Model

_LKJ = 2


@dataclass(frozen=True)
class Draws:
    """For each point: the reduced products over σ², the log density without the coefficients' part, and the SDs."""

    points: np.ndarray
    products: np.ndarray
    rest: np.ndarray
    deviations: np.ndarray

    def __add__(self, other: "Draws") -> "Draws":
        return Draws(*(np.concatenate([a, b]) for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class Conditional:
    """For each draw: its log posterior density up to a constant, and the normal posterior of the coefficients."""

    log_density: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray

    def at_zero(self, which: Sequence[int]) -> np.ndarray:
        """The log density of these coefficients at 0."""
        mean, covariance = self.mean[:, which], self.covariance[:, which][:, :, which]
        distance = (mean * np.linalg.solve(covariance, mean[:, :, None])[:, :, 0]).sum(axis=1)
        return -(distance + np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2


class Marginal:
    """A point holds log σ, then for each random term its SDs and the atanh of its partial correlations.

    An SD is a softplus, which is linear where the data tell it from zero and logarithmic below: near normal in both.
    """

    def __init__(self, model: Model, priors: Priors, estimate: Estimate) -> None:
        problem, self.units = model.scaling.problem(model.y, inference=False)
        self.linear, self.priors = Linear(problem), priors
        self._inverses = [np.linalg.inv(T) for T in self.units.random]
        self.deviation_places: list[int] = []
        self._knees, start, steps = [], [np.log(estimate.sigma)], [1 / np.sqrt(2 * len(model.y))]
        for block, covariance, scale in zip(model.design.blocks, estimate.covariances, priors.deviations, strict=True):
            width, n = len(covariance), len(block.levels)
            noise = estimate.sigma**2 * n / (model.scaling.weighted(block.Z) ** 2).sum(axis=0)
            noise /= 1 if model.weights is None else model.weights.mean()
            self._knees.append(np.minimum(np.sqrt(noise / np.sqrt(n)), scale))
            ratios = np.maximum(np.minimum(np.sqrt(np.abs(covariance.diagonal())), 2 * scale) / self._knees[-1], 0.7)
            self.deviation_places += range(len(start), len(start) + width)
            start += [*(ratios + np.log(-np.expm1(-ratios))), *[0.0] * (width * (width - 1) // 2)]
            steps += [*np.maximum(ratios / np.sqrt(2 * n), 0.5), *[max(n**-0.5, 0.2)] * (width * (width - 1) // 2)]
        self.start, self.steps = np.array(start), np.array(steps)

    def draws(self, points: np.ndarray) -> Draws:
        """What the data say at each point. Where that cannot be computed, the density is 0."""
        linear, n = self.linear, len(points)
        log_sigma = np.clip(points[:, 0], -300, 300)
        rest = log_sigma - np.exp(2 * np.minimum(log_sigma - np.log(self.priors.sigma), 300)) / 2
        scaled_sigma, used = np.exp(log_sigma - self.units.log_sigma), 1
        roots, deviations = [], []
        for knee, scale, inverse in zip(self._knees, self.priors.deviations, self._inverses, strict=True):
            own, used = (
                points[:, used : used + len(knee) * (len(knee) + 1) // 2],
                used + len(knee) * (len(knee) + 1) // 2,
            )
            deviations.append(knee * np.logaddexp(0, own[:, : len(knee)]))
            factor, log_prior = _correlations(own[:, len(knee) :], len(knee))
            rest += log_prior + (special.log_expit(own[:, : len(knee)]) - (deviations[-1] / scale) ** 2 / 2).sum(axis=1)
            roots.append(inverse @ (factor * deviations[-1][:, :, None]) / scaled_sigma[:, None, None])
        lambdas = [np.zeros((n, g.width, g.width)) for g in linear.layout.groupings]
        for factors, grouping in zip(lambdas, linear.layout.groupings, strict=True):
            for term, span in grouping.terms.items():
                factors[:, span, span] = roots[term]
        products = np.zeros((n, linear.p + 1, linear.p + 1))
        for i in range(n):
            try:
                with np.errstate(over="raise", invalid="raise", divide="raise"):
                    elimination = linear.eliminate([factors[i] for factors in lambdas])
                    np.linalg.cholesky(elimination.reduced)
                    products[i] = elimination.reduced / scaled_sigma[i] ** 2
                    rest[i] -= elimination.log_determinant / 2 + linear.n * np.log(scaled_sigma[i])
            except (np.linalg.LinAlgError, FloatingPointError):
                rest[i] = -np.inf
        return Draws(points, products, rest, np.column_stack([*deviations, np.exp(log_sigma)]))

    def conditional(self, draws: Draws, widths: np.ndarray | float = 1.0) -> Conditional:
        """With the coefficients' prior SDs multiplied by `widths`."""
        priors, F, origin = self.priors, self.units.fixed, self.units.origin
        spreads = np.array([prior.sd for prior in priors.coefficients]) * widths
        # The prior is as many further observations as there are coefficients.
        rows = priors.rows @ F / spreads[:, None]
        values = (np.array([prior.mean for prior in priors.coefficients]) - priors.rows @ origin) / spreads
        precision, pull = draws.products[:, :-1, :-1] + rows.T @ rows, draws.products[:, :-1, -1] + rows.T @ values
        covariance = np.linalg.inv(precision)
        mean = (covariance @ pull[:, :, None])[:, :, 0]
        misfit = draws.products[:, -1, -1] + values @ values - (mean * pull).sum(axis=1)
        log_density = draws.rest - (misfit + np.linalg.slogdet(precision)[1]) / 2 - np.log(spreads).sum()
        return Conditional(log_density, mean @ F.T + origin, F @ covariance @ F.T)


def _correlations(points: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The Cholesky factors of correlation matrices, and the log prior of the points (Lewandowski et al. 2009)."""
    factor, left = np.zeros((len(points), width, width)), np.ones((len(points), width))
    log_prior = np.zeros(len(points))
    for values, row, column in zip(points.T, *np.tril_indices(width, -1), strict=True):
        log_cosh = np.logaddexp(values, -values) - np.log(2)
        factor[:, row, column] = np.tanh(values) * left[:, row]
        left[:, row] *= np.exp(-log_cosh)
        log_prior -= (2 * _LKJ + width - 2 - column) * log_cosh
    factor[:, range(width), range(width)] = left
    return factor, log_prior
