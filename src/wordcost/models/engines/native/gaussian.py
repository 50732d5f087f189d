"""Linear mixed models, by the deviance profiled over coefficients and residual variance (Bates et al. 2015)."""

from dataclasses import dataclass, replace

import numpy as np

from wordcost.models.engines.native.elimination import Elimination
from wordcost.models.engines.native.layout import Layout
from wordcost.models.engines.native.newton import Newton, backfitted_start
from wordcost.models.engines.native.parameters import Parameters
from wordcost.models.engines.native.products import cross_products
from wordcost.models.engines.native.search import FEW_ROWS, Minimum, Point, Search
from wordcost.models.engines.native.smoothing import with_smooths
from wordcost.models.engines.problem import Estimate, Problem


@dataclass(frozen=True)
class Profiled:
    """The model at `x`: `(X'V⁻¹X)⁻¹`, the coefficients, the penalised sum of squares and the deviance."""

    x: np.ndarray
    elimination: Elimination
    unscaled: np.ndarray
    beta: np.ndarray
    squares: float
    deviance: float


class Linear:
    """The deviance over θ and then the dispersion's coefficients, whose intercept is the profiled residual variance."""

    def __init__(self, problem: Problem) -> None:
        self.problem, (self.n, self.p) = problem, problem.X.shape
        self.freedom = self.n - self.p * problem.reml
        self.layout = Layout([*problem.blocks, *problem.smooths], self.n)
        self.parameters = Parameters(self.layout)
        self.extra = np.column_stack([problem.X, problem.y])
        # These columns sum to zero, so the weights add no constant. The step gives them about unit curvature.
        self.D, self.step = problem.D[:, 1:], 1 / np.sqrt(4 * self.n)
        self.products = None if self.D.size else cross_products(self.layout, self.extra)
        self.last: Profiled | None = None

    def weights(self, x: np.ndarray) -> np.ndarray | None:
        """Each row's precision under the dispersion formula."""
        own = x[self.parameters.size :][: self.D.shape[1]]
        return np.exp(-2 * self.step * (self.D @ own)) if self.D.size else None

    def eliminate(self, lambdas: list[np.ndarray], weights: np.ndarray | None = None) -> Elimination:
        """The random effects, with these factors."""
        return Elimination(self.products or cross_products(self.layout, self.extra, weights), lambdas)

    def at(self, x: np.ndarray) -> Profiled:
        """Only the last is kept, since it may be large."""
        if self.last is not None and np.array_equal(self.last.x, x):
            return self.last
        self.last = None
        elimination = self.eliminate(self.parameters.unpack(x), self.weights(x))
        reduced = elimination.reduced
        unscaled = np.linalg.inv(reduced[:-1, :-1])
        beta = unscaled @ reduced[:-1, -1]
        squares = reduced[-1, -1] - beta @ reduced[:-1, -1]
        deviance = elimination.log_determinant + self.freedom * (1 + np.log(2 * np.pi * squares / self.freedom))
        if self.problem.reml:
            deviance -= 2 * np.log(np.linalg.cholesky(unscaled).diagonal()).sum()
        self.last = Profiled(x.copy(), elimination, unscaled, beta, squares, deviance)
        return self.last

    def seed(self, x: np.ndarray) -> np.ndarray:
        """The derivative of the deviance with respect to the reduced products."""
        at = self.at(x)
        residual = np.append(-at.beta, 1.0)
        seed = residual[:, None] * (residual * (self.freedom / at.squares))
        if self.problem.reml:
            seed[:-1, :-1] += at.unscaled
        return seed

    def gradient(self, x: np.ndarray, elimination: Elimination, seed: np.ndarray) -> np.ndarray:
        """That of `log |V| + trace(seed reduced)`."""
        by_factor, adjoint = elimination.gradient(seed, complete=bool(self.D.size))
        gradient = self.parameters.gradient(x, by_factor)
        if (weights := self.weights(x)) is None:
            return gradient
        return np.r_[gradient, -2 * self.step * (self.D.T @ (weights * adjoint.by_row(self.layout, self.extra)))]

    def evaluate(self, x: np.ndarray) -> Point:
        """It watches the coefficients' covariance, the coefficients and the logarithm of the residual SD."""
        at = self.at(x)
        variance = at.squares / self.freedom
        watched = np.concatenate([at.unscaled.ravel() * variance, at.beta, [np.log(variance) / 2]])
        return Point(x, at.deviance, self.gradient(x, at.elimination, self.seed(x)), watched)

    def minimise(self) -> Minimum:
        """A large model, each of whose steps is dear, takes Newton's. If those fail, the general search goes on."""
        problem, search = self.problem, Search(self.evaluate, self.parameters, self.problem.time_limit)
        is_plain = not (self.D.size or problem.is_penalised)
        start = self.parameters.of_covariances(problem.start) if problem.start and is_plain else None
        if self.layout.has_dear_steps and is_plain:
            start = backfitted_start(self.parameters, problem.y) if start is None else start
            minimum = Newton(self, search).run(start, inference=problem.inference)
            return minimum if minimum.converged else search.run(minimum.point.x, inference=problem.inference)
        if start is not None:
            return search.run(start, inference=problem.inference, restart=self.n < FEW_ROWS)
        start = np.r_[self.parameters.start(problem.y, np.ones(self.n)), np.zeros(self.D.shape[1])]
        return search.run(start, inference=problem.inference)

    def estimate(self, minimum: Minimum) -> Estimate:
        """All that follows from a minimum."""
        x, p, layout = minimum.point.x, self.p, self.layout
        at, weights = self.at(x), self.weights(x)
        # Without random effects this is least squares, whose exact tests divide by n - p.
        freedom = self.freedom if len(x) else self.n - p
        variance, residuals = at.squares / freedom, self.problem.y - self.problem.X @ at.beta
        effects = at.elimination.solve(layout.matrix.T @ (residuals if weights is None else residuals * weights))
        relative, modes = layout.by_block(at.elimination.lambdas, layout.split(effects))
        slopes = np.reshape(minimum.slopes, (len(minimum.slopes), p * p + p + 1))
        estimate = Estimate(
            log_likelihood=-at.deviance / 2,
            beta=at.beta,
            covariance=at.unscaled * variance,
            # Profiling makes the residual variance orthogonal to θ, so it adds one term of its own.
            jacobians=[*slopes[:, : p * p].reshape(-1, p, p), at.unscaled * variance * np.sqrt(2 / freedom)],
            sigma=float(np.sqrt(variance)),
            covariances=[matrix * variance for matrix in relative],
            modes=modes,
            converged=minimum.converged,
        )
        if weights is not None:
            estimate = self._with_dispersion(estimate, minimum, slopes[:, p * p :])
        return with_smooths(estimate, self.problem, layout, at.elimination.lambdas, weights)

    def _with_dispersion(self, estimate: Estimate, minimum: Minimum, slopes: np.ndarray) -> Estimate:
        """As in glmmTMB, the standard errors allow for the uncertainty of every parameter."""
        own = self.step * minimum.root[self.parameters.size :, : len(slopes)]
        root = np.vstack([slopes.T, own])
        joint = root @ root.T
        joint[self.p, self.p] += 1 / (2 * self.freedom)
        return replace(
            estimate,
            covariance=estimate.covariance + joint[: self.p, : self.p],
            nuisance=np.r_[np.log(estimate.sigma), self.step * minimum.point.x[self.parameters.size :]],
            nuisance_covariance=joint[self.p :],
        )

    def unprofiled(self, minimum: Minimum) -> "Unprofiled":
        """The same deviance over all its parameters."""
        return Unprofiled(self, self.at(minimum.point.x))


class Unprofiled:
    """The deviance by maximum likelihood over a model's own parameters, the residual SD and the coefficients.

    The last two are counted from their `optimum`, in steps of about unit curvature.
    """

    def __init__(self, model: Linear, best: Profiled) -> None:
        self.model, self._size, self._beta = model, len(best.x), best.beta
        self._sigma = np.sqrt(best.squares / model.n)
        self._axes = np.linalg.cholesky(best.unscaled / 2) * self._sigma
        self.optimum = np.r_[best.x, np.zeros(1 + model.p)]

    def parts(self, x: np.ndarray) -> tuple[np.ndarray, list[np.ndarray], float]:
        """The coefficients, the covariances and the residual SD."""
        sigma = self._sigma * np.exp(x[self._size] * self.model.step)
        relative = self.model.layout.covariances(self.model.parameters.unpack(x))
        return self._beta + self._axes @ x[self._size + 1 :], [matrix * sigma**2 for matrix in relative], sigma

    def evaluate(self, x: np.ndarray) -> Point:
        """The deviance and its gradient."""
        model, (beta, _, sigma) = self.model, self.parts(x)
        elimination, residual = model.at(x[: self._size]).elimination, np.append(-beta, 1.0) / sigma
        pull = elimination.reduced @ residual
        gradient = np.r_[
            model.gradient(x, elimination, np.outer(residual, residual)),
            2 * model.step * (model.n - residual @ pull),
            -2 / sigma * self._axes.T @ pull[:-1],
        ]
        deviance = elimination.log_determinant + model.n * np.log(2 * np.pi * sigma**2) + residual @ pull
        return Point(x, deviance, gradient, x[:0])


def condition_on(
    problem: Problem, covariances: list[np.ndarray], variance: float
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The coefficients' covariance and the conditional modes that follow from variances found elsewhere."""
    model = Linear(problem)
    x = model.parameters.of_covariances([matrix / variance for matrix in covariances])
    estimate = model.estimate(Minimum(Point(x, np.nan, x, x), True, np.zeros((len(x), 0)), []))
    return model.at(x).unscaled * variance, estimate.modes
