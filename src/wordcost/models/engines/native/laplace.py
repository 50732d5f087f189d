"""Mixed models by the Laplace approximation with the observed curvature, as in glmmTMB, and its exact gradient."""

from dataclasses import dataclass

import numpy as np

from wordcost.models.engines.native.elimination import Elimination
from wordcost.models.engines.native.layout import Layout
from wordcost.models.engines.native.parameters import Parameters
from wordcost.models.engines.native.products import cross_products
from wordcost.models.engines.native.search import Minimum, Point, Search
from wordcost.models.engines.native.smoothing import with_smooths
from wordcost.models.engines.problem import Estimate, Problem
from wordcost.models.families import Generalised
from wordcost.models.families.family import Derivatives

_MAX_STEPS = 60


@dataclass(frozen=True)
class _Mode:
    """The random effects that fit best: the penalised misfit there, the linear predictor, and what follows from it."""

    misfit: float
    eta: np.ndarray
    scale: np.ndarray
    derivatives: Derivatives
    elimination: Elimination


class Laplace:
    """The deviance over θ, the coefficients and the nuisance, the last two in steps of about unit curvature.

    The effects are `Λu`, and `u` warm-starts the next call.
    """

    def __init__(self, problem: Problem) -> None:
        assert isinstance(problem.family, Generalised)
        self.problem, self.X, self.y, self.family = problem, problem.X, problem.y, problem.family
        self.layout = Layout([*problem.blocks, *problem.smooths], len(self.y))
        beta, nuisance = self._without_random_effects()
        eta = self.X @ beta + problem.offset
        score, weights, _ = self.family.derivatives(self.y, eta, self._scale(nuisance))
        self.parameters = Parameters(self.layout, max(weights.mean(), 1e-3))
        theta = self.parameters.start(score, np.maximum(weights, 1e-3))
        reduced = Elimination(cross_products(self.layout, self.X, weights), self.parameters.unpack(theta)).reduced
        self.origin, p = np.r_[beta, nuisance], len(beta)
        self.axes = np.zeros((len(self.origin), len(self.origin)))
        self.axes[:p, :p] = np.linalg.cholesky(np.linalg.inv(2 * reduced))
        self.axes[p:, p:] = self._nuisance_axes(eta, nuisance)
        self.start = np.r_[theta, np.zeros(len(self.origin))]
        self.optimum, self._spherical = self.start, np.zeros(self.layout.matrix.shape[1])

    def _scale(self, nuisance: np.ndarray) -> np.ndarray:
        return self.family.scale(nuisance, self.problem.D, self.problem.weights)

    def _without_random_effects(self) -> tuple[np.ndarray, np.ndarray]:
        """A few Newton steps of that model: few, since separated data never converge."""
        X, y, problem = self.X, self.y, self.problem
        beta = X.T @ (self.family.rough_eta(y) - problem.offset) / len(y)
        for _ in range(4):
            eta = X @ beta + problem.offset
            nuisance = self.family.rough_nuisance(y, eta, problem.D, problem.weights)
            score, weights, _ = self.family.derivatives(y, eta, self._scale(nuisance))
            step = np.linalg.solve(X.T @ (X * weights[:, None]), X.T @ score)
            beta += step * min(1, 4 / np.abs(X @ step).max(initial=1))
        return beta, nuisance

    def _nuisance_axes(self, eta: np.ndarray, nuisance: np.ndarray) -> np.ndarray:
        def slope(at: np.ndarray) -> np.ndarray:
            return self.family.nuisance_gradient(self.y, eta, self._scale(at), self.problem.D, (np.zeros(1),) * 2)

        hessian = np.array([(slope(nuisance + step) - slope(nuisance)) / 1e-5 for step in 1e-5 * np.eye(len(nuisance))])
        curvatures, axes = np.linalg.eigh(hessian.reshape(len(nuisance), len(nuisance)))
        return axes / np.sqrt(np.maximum(np.abs(curvatures), 4))

    def _coefficients(self, x: np.ndarray) -> list[np.ndarray]:
        """Those of the fixed effects, and the nuisance."""
        return np.split(self.origin + self.axes @ x[self.parameters.size :], [self.X.shape[1]])

    def _mode(self, x: np.ndarray) -> _Mode:
        """Penalised iteratively reweighted least squares."""
        layout, Z, lambdas, (beta, nuisance) = (
            self.layout,
            self.layout.matrix,
            self.parameters.unpack(x),
            self._coefficients(x),
        )
        fixed, scale = self.X @ beta + self.problem.offset, self._scale(nuisance)

        def penalised(spherical: np.ndarray) -> tuple[float, np.ndarray]:
            eta = fixed + Z @ layout.times(spherical, [factor.T for factor in lambdas])
            with np.errstate(over="ignore", invalid="ignore"):
                return spherical @ spherical - 2 * float(self.family.log_density(self.y, eta, scale).sum()), eta

        current, moved = self._spherical, np.inf
        misfit, eta = penalised(current)
        if not np.isfinite(misfit):
            misfit, eta = penalised(current := np.zeros(len(current)))
        for _ in range(_MAX_STEPS):
            derivatives = score, weights, _ = self.family.derivatives(self.y, eta, scale)
            # Close to the mode the last weights serve as well, and each step gains as many digits as they have.
            if not 1e-9 < moved < 0.02 or not len(current):
                elimination, stale = Elimination(cross_products(layout, self.X[:, :1], weights), lambdas), weights
            if moved <= 1e-9 or not len(current):
                self._spherical = current
                return _Mode(misfit, eta, scale, derivatives, elimination)
            working = stale * (eta - fixed) + score
            # Newton's target `u` solves `Λu = effects`, and this form needs no inverse of a singular Λ.
            scores = Z.T @ (working - stale * (Z @ elimination.solve(Z.T @ working)))
            step = layout.times(scores, lambdas) - current
            for halvings in range(30):
                new_misfit, new_eta = penalised(trial := current + step / 2**halvings)
                if new_misfit <= misfit + 1e-11 * (len(eta) + abs(misfit)):
                    break
            else:
                break
            size = float(np.abs(new_eta - eta).max())
            # After a step with fresh weights the error is its square; after a later one, it has shrunk as much again.
            is_settled = size * (size if stale is weights else min(size / moved, 1)) < 1e-10
            current, misfit, eta, moved = trial, new_misfit, new_eta, 0.0 if is_settled else size
        raise np.linalg.LinAlgError

    def evaluate(self, x: np.ndarray) -> Point:
        """The deviance and its gradient."""
        layout, Z, mode = self.layout, self.layout.matrix, self._mode(x)
        (score, weights, slope), elimination = mode.derivatives, mode.elimination
        by_factor, adjoint = elimination.gradient(np.zeros((1, 1)), complete=True)
        # The determinant also depends on the linear predictor through the weights, and the modes move with everything.
        leverages = adjoint.by_row(layout)
        by_score = Z @ elimination.solve(Z.T @ (leverages * slope))
        through_weights = leverages * slope - weights * by_score
        scores, pulls = layout.split(Z.T @ score), layout.split(Z.T @ through_weights)
        for gradient, factor, g, s in zip(by_factor, elimination.lambdas, scores, pulls, strict=True):
            gradient += (s.T @ g + g.T @ s - 2 * g.T @ g) @ factor
        by_nuisance = self.family.nuisance_gradient(self.y, mode.eta, mode.scale, self.problem.D, (by_score, leverages))
        others = self.axes.T @ np.r_[self.X.T @ (through_weights - 2 * score), by_nuisance]
        gradient = np.r_[self.parameters.gradient(x, by_factor), others]
        return Point(x, mode.misfit + elimination.log_determinant, gradient, x[:0])

    def minimise(self) -> Minimum:
        """The best minimum found."""
        search = Search(self.evaluate, self.parameters, self.problem.time_limit)
        return search.run(self.start, inference=self.problem.inference)

    def estimate(self, minimum: Minimum) -> Estimate:
        """All that follows from a minimum. Standard errors allow for the uncertainty of the other parameters."""
        x, layout, p = minimum.point.x, self.layout, self.X.shape[1]
        mode, (beta, nuisance) = self._mode(x), self._coefficients(x)
        lambdas, weights = mode.elimination.lambdas, mode.derivatives.curvature
        effects = layout.times(self._spherical, [factor.T for factor in lambdas])
        covariances, modes = layout.by_block(lambdas, layout.split(effects))
        root = self.axes @ minimum.root[self.parameters.size :]
        joint = root @ root.T
        # Where the curvature was not measured, or a flat direction is missing from it, hold θ fixed instead.
        covariance = np.linalg.inv(Elimination(cross_products(layout, self.X, weights), lambdas).reduced)
        estimate = Estimate(
            log_likelihood=-minimum.point.deviance / 2,
            beta=beta,
            covariance=joint[:p, :p] if (joint.diagonal()[:p] > covariance.diagonal() / 2).all() else covariance,
            jacobians=[],
            sigma=1.0,
            covariances=covariances,
            modes=modes,
            converged=minimum.converged,
            nuisance=nuisance,
            nuisance_covariance=joint[p:],
        )
        return with_smooths(estimate, self.problem, layout, lambdas, weights)

    def unprofiled(self, minimum: Minimum) -> "Laplace":
        """Itself, since nothing is profiled out of this deviance, with its `optimum`."""
        self.optimum = minimum.point.x
        return self

    def parts(self, x: np.ndarray) -> tuple[np.ndarray, list[np.ndarray], float]:
        """The coefficients, the covariances and the unit that stands for a residual SD."""
        return self._coefficients(x)[0], self.layout.covariances(self.parameters.unpack(x)), 1.0
