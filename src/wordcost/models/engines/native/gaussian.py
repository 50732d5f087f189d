"""Linear mixed models, by the deviance profiled over coefficients and residual variance (Bates et al. 2015)."""

import numpy as np
from scipy import linalg

from wordcost.models.engines.native.elimination import Elimination
from wordcost.models.engines.native.layout import Layout
from wordcost.models.engines.native.parameters import Parameters
from wordcost.models.engines.native.products import cross_products
from wordcost.models.engines.native.search import Point, Search
from wordcost.models.engines.problem import Estimate, Problem


def _profile(reduced: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """`(X'V⁻¹X)⁻¹`, the coefficients, and the penalised residual sum of squares."""
    unscaled = np.linalg.inv(reduced[:-1, :-1])
    beta = unscaled @ reduced[:-1, -1]
    return unscaled, beta, reduced[-1, -1] - beta @ reduced[:-1, -1]


def estimate_gaussian(problem: Problem) -> Estimate:
    """Maximise the likelihood, or the restricted likelihood."""
    n, p = problem.X.shape
    freedom = n - p * problem.reml
    layout = Layout(problem.blocks, n)
    parameters = Parameters(layout)
    products = cross_products(layout, np.column_stack([problem.X, problem.y]))

    def evaluate(theta: np.ndarray) -> Point:
        elimination = Elimination(products, parameters.unpack(theta))
        unscaled, beta, squares = _profile(elimination.reduced)
        deviance = elimination.log_determinant + freedom * (1 + np.log(2 * np.pi * squares / freedom))
        residual = np.r_[-beta, 1.0]
        seed = np.outer(residual, residual) * freedom / squares
        if problem.reml:
            deviance -= 2 * np.log(np.diag(np.linalg.cholesky(unscaled))).sum()
            seed[:p, :p] += unscaled
        return Point(theta, deviance, parameters.pack(elimination.gradient(seed)[0]), unscaled * squares / freedom)

    start = parameters.start(problem.y, np.ones(n))
    minimum = Search(evaluate, parameters, problem.time_limit).run(start, inference=problem.inference)
    lambdas = parameters.unpack(minimum.point.x)
    elimination = Elimination(products, lambdas)
    unscaled, beta, squares = _profile(elimination.reduced)
    # Without random effects this is least squares, whose exact tests divide by n - p.
    freedom_of_sigma = freedom if problem.blocks else n - p
    variance = squares / freedom_of_sigma
    relative, modes = layout.by_block(lambdas, elimination.solve(layout.project(problem.y - problem.X @ beta)))
    return Estimate(
        log_likelihood=-minimum.point.deviance / 2,
        beta=beta,
        covariance=unscaled * variance,
        # Profiling makes the residual variance orthogonal to θ, so it adds one term of its own.
        jacobians=[*minimum.slopes, unscaled * variance * np.sqrt(2 / freedom_of_sigma)],
        sigma=float(np.sqrt(variance)),
        covariances=[matrix * variance for matrix in relative],
        modes=modes,
        converged=minimum.converged,
    )


def condition_on(
    problem: Problem, covariances: list[np.ndarray], variance: float
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The coefficients' covariance and the conditional modes that follow from variances found elsewhere."""
    layout = Layout(problem.blocks, len(problem.y))
    roots = [axes * np.sqrt(np.maximum(sizes, 0) / variance) for sizes, axes in map(np.linalg.eigh, covariances)]
    lambdas = [linalg.block_diag(*(roots[number] for number in grouping.terms)) for grouping in layout.groupings]
    elimination = Elimination(cross_products(layout, np.column_stack([problem.X, problem.y])), lambdas)
    unscaled, beta, _ = _profile(elimination.reduced)
    return unscaled * variance, layout.by_block(
        lambdas, elimination.solve(layout.project(problem.y - problem.X @ beta))
    )[1]
