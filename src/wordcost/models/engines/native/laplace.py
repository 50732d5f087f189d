"""Mixed models with a canonical link by the Laplace approximation, as `glmer` fits them, with an exact gradient."""

import numpy as np

from wordcost.models.engines.native.elimination import Adjoint, Elimination
from wordcost.models.engines.native.layout import Layout
from wordcost.models.engines.native.parameters import Parameters
from wordcost.models.engines.native.products import cross_products
from wordcost.models.engines.native.search import Point, Search
from wordcost.models.engines.problem import Estimate, Problem
from wordcost.models.families import Family

_MAX_STEPS = 60


def _start(family: Family, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A few Newton steps of the model without random effects: few, since separated data never converge."""
    beta = np.zeros(X.shape[1])
    for _ in range(4):
        mean = family.mean(X @ beta)
        beta += np.linalg.solve(X.T @ (X * family.curvature(mean)[:, None]), X.T @ (y - mean))
    return beta


class _Laplace:
    """The deviance over θ and the coefficients. The effects are `Λu`, and `u` warm-starts the next call."""

    def __init__(self, problem: Problem) -> None:
        self.X, self.y, self.family = problem.X, problem.y, problem.family
        self.layout = Layout(problem.blocks, len(self.y))
        self.origin = _start(self.family, self.X, self.y)
        mean = self.family.mean(self.X @ self.origin)
        weights = self.family.curvature(mean)
        self.parameters = Parameters(self.layout, max(weights.mean(), 1e-3))
        self.theta = self.parameters.start(self.y - mean, np.maximum(weights, 1e-3))
        reduced = Elimination(cross_products(self.layout, self.X, weights), self.parameters.unpack(self.theta)).reduced
        self.axes = np.linalg.cholesky(np.linalg.inv(2 * reduced))
        self.spherical = [np.zeros((g.n_levels, g.width)) for g in self.layout.groupings]

    def beta(self, x: np.ndarray) -> np.ndarray:
        return self.origin + self.axes @ x[self.parameters.size :]

    def modes(self, x: np.ndarray) -> tuple[float, np.ndarray, Elimination]:
        """Penalised iteratively reweighted least squares: the penalised misfit, means and elimination at the mode."""
        layout, lambdas, fixed = self.layout, self.parameters.unpack(x), self.X @ self.beta(x)

        def penalised(spherical: list[np.ndarray]) -> tuple[float, np.ndarray]:
            eta = fixed + layout.expand([u @ factor.T for u, factor in zip(spherical, lambdas, strict=True)])
            misfit = -2 * float(self.family.log_density(self.y, eta, 1.0).sum())
            return misfit + sum(float((u**2).sum()) for u in spherical), eta

        current, settled = self.spherical, False
        value, eta = penalised(current)
        for _ in range(_MAX_STEPS):
            mean = self.family.mean(eta)
            weights = self.family.curvature(mean)
            elimination = Elimination(cross_products(layout, self.X[:, :1], weights), lambdas)
            if settled:
                self.spherical = current
                return value, mean, elimination
            working = weights * (eta - fixed) + self.y - mean
            effects = elimination.solve(layout.project(working))
            # Newton's target `u` solves `Λu = effects`, and this form needs no inverse of a singular Λ.
            scores = layout.project(working - weights * layout.expand(effects))
            steps = [g @ factor - u for g, factor, u in zip(scores, lambdas, current, strict=True)]
            for halvings in range(30):
                trial = [u + step / 2**halvings for u, step in zip(current, steps, strict=True)]
                new_value, new_eta = penalised(trial)
                if new_value <= value + 1e-11 * (1 + value):
                    break
            # Convergence is quadratic, so a step this small leaves an error near 1e-10.
            settled = np.abs(new_eta - eta).max() < 1e-5
            current, value, eta = trial, new_value, new_eta
        raise np.linalg.LinAlgError

    def evaluate(self, x: np.ndarray) -> Point:
        layout = self.layout
        value, mean, elimination = self.modes(x)
        weights, residuals = self.family.curvature(mean), self.y - mean
        gradients, adjoint = elimination.gradient(np.zeros((1, 1)), complete=True)
        # The determinant also depends on the linear predictor through the weights, and the modes move with everything.
        through_weights = _leverages(layout, adjoint) * weights * self.family.curvature_slope(mean)
        through_weights -= weights * layout.expand(elimination.solve(layout.project(through_weights)))
        for gradient, factor, g, s in zip(
            gradients,
            elimination.lambdas,
            layout.project(residuals),
            layout.project(through_weights),
            strict=True,
        ):
            gradient += (s.T @ g + g.T @ s - 2 * g.T @ g) @ factor
        by_beta = self.axes.T @ (self.X.T @ (through_weights - 2 * residuals))
        return Point(x, value + elimination.log_determinant, np.r_[self.parameters.pack(gradients), by_beta], x[:0])


def _leverages(layout: Layout, adjoint: Adjoint) -> np.ndarray:
    """`z_i' M z_i` for each row."""
    places, values = layout.dense_positions, layout.dense_values
    total = np.einsum("ia,iab,ib->i", values, adjoint.dense[places[:, :, None], places[:, None, :]], values)
    for (i, j), entries in adjoint.cross.items():
        inner, outer = layout.chain[i], layout.chain[j]
        total += (1 if i == j else 2) * np.einsum("ia,iab,ib->i", inner.Z, entries[inner.codes], outer.Z)
    for i, entries in adjoint.couplings.items():
        inner = layout.chain[i]
        picked = entries.reshape(inner.size, -1)[inner.positions()[:, :, None], places[:, None, :]]
        total += 2 * np.einsum("ia,iab,ib->i", inner.Z, picked, values)
    return total


def estimate_laplace(problem: Problem) -> Estimate:
    """Maximise the Laplace likelihood. Standard errors allow for the uncertainty of the variances."""
    model = _Laplace(problem)
    start = np.r_[model.theta, np.zeros(problem.X.shape[1])]
    minimum = Search(model.evaluate, model.parameters, problem.time_limit).run(start, inference=problem.inference)
    x = minimum.point.x
    _, mean, elimination = model.modes(x)
    effects = [u @ factor.T for u, factor in zip(model.spherical, elimination.lambdas, strict=True)]
    covariances, modes = model.layout.by_block(elimination.lambdas, effects)
    given_theta = Elimination(
        cross_products(model.layout, problem.X, problem.family.curvature(mean)), elimination.lambdas
    ).reduced
    root = model.axes @ minimum.root[model.parameters.size :]
    # Where the curvature was not measured, or a flat direction is missing from it, hold θ fixed instead.
    covariance = np.linalg.inv(given_theta)
    if (np.diag(root @ root.T) > np.diag(covariance) / 2).all():
        covariance = root @ root.T
    return Estimate(
        log_likelihood=-minimum.point.deviance / 2,
        beta=model.beta(x),
        covariance=covariance,
        jacobians=[],
        sigma=1.0,
        covariances=covariances,
        modes=modes,
        converged=minimum.converged,
    )
