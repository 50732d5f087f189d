"""What a fit says about its smooths, once their smoothing parameters are known (Wood 2017, section 6.10)."""

from dataclasses import replace

import numpy as np

from wordcost.models.engines.native.elimination import Elimination
from wordcost.models.engines.native.layout import Layout
from wordcost.models.engines.native.products import cross_products
from wordcost.models.engines.problem import Estimate, Problem


def with_smooths(
    estimate: Estimate, problem: Problem, layout: Layout, lambdas: list[np.ndarray], weights: np.ndarray | None
) -> Estimate:
    """The estimate with its last blocks, which are smooths, moved among the coefficients.

    Their covariance is the Bayesian one, `σ² (X'V⁻¹X + S)⁻¹`, where V has the other random effects.
    """
    if not problem.smooths:
        return estimate
    n_blocks, p = len(problem.blocks), problem.X.shape[1]
    roots = np.r_[np.ones(p), *(np.sqrt(S.diagonal()) / estimate.sigma for S in estimate.covariances[n_blocks:])]
    columns = np.hstack([problem.X, *(smooth.Z for smooth in problem.smooths)]) * roots
    others = [factor * (min(g.terms) < n_blocks) for g, factor in zip(layout.groupings, lambdas, strict=True)]
    elimination = Elimination(cross_products(layout, columns, weights), others)
    unscaled = np.linalg.inv(elimination.reduced + np.diag(np.arange(len(roots)) >= p))
    # The reference degrees of freedom, tr(2F - F²), also have a part for what the random effects take over.
    fitted, by_row = columns @ unscaled[:, p:], np.ones((len(columns), 1)) if weights is None else weights[:, None]
    effects = elimination.solve(layout.matrix.T @ (fitted * by_row))
    taken = (effects * (layout.matrix.T @ ((fitted - layout.matrix @ effects) * by_row))).sum(axis=0)
    return replace(
        estimate,
        beta=np.r_[estimate.beta, *(modes[0] for modes in estimate.modes[n_blocks:])],
        covariance=unscaled * np.outer(roots, roots) * estimate.sigma**2,
        jacobians=[np.pad(J, (0, len(roots) - p)) for J in estimate.jacobians],
        covariances=estimate.covariances[:n_blocks],
        modes=estimate.modes[:n_blocks],
        freedom=1 - np.array([unscaled.diagonal()[p:], (unscaled[p:, p:] ** 2).sum(axis=0) + taken]),
    )
