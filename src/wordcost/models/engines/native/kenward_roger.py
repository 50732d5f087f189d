"""Kenward and Roger's (1997) adjustment of a REML fit, from the expected information of its variances."""

from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
from scipy import linalg, sparse

from wordcost.core.errors import ModelError
from wordcost.models.engines.native.layout import row_matrix
from wordcost.models.engines.problem import Estimate, Problem

MAX_EFFECTS = 5000


def check_kenward_roger(problem: Problem) -> None:
    """Stop, before any fitting, at a model that has no such adjustment here."""
    remedy = "Use Satterthwaite's degrees of freedom, the default."
    if not problem.family.is_linear or problem.is_penalised or problem.D.shape[1] > 1:
        raise ModelError("Kenward-Roger is for linear models without smooths or a dispersion formula.", remedy=remedy)
    if (n := sum(len(block.levels) * block.Z.shape[1] for block in problem.blocks)) > MAX_EFFECTS:
        raise ModelError(
            f"Kenward-Roger's limit is {MAX_EFFECTS:,} random effects; this model has {n:,}.", remedy=remedy
        )


def kenward_roger(problem: Problem, estimate: Estimate) -> Estimate:
    """The estimate with the adjusted covariance.

    V is linear in the variances and covariances. The result is the same if V itself takes the residual's place among
    its derivatives, and then everything follows from `Z'V⁻¹[Z X]`.
    """
    if not problem.blocks:
        return estimate
    (n, p), Phi = problem.X.shape, estimate.covariance
    widths = [block.Z.shape[1] for block in problem.blocks]
    edges = [0, *accumulate(len(block.levels) * width for block, width in zip(problem.blocks, widths, strict=True))]
    spans = [slice(*pair) for pair in pairwise(edges)]
    K, U = _whitened(problem, estimate)
    K -= U @ Phi @ U.T
    # For each variance or covariance: its block, and the derivative of that block's covariance matrix.
    changes = [(g, _symmetric(w, a, b)) for g, w in enumerate(widths) for a in range(w) for b in range(a + 1)]
    moved, information = np.zeros((len(changes), *U.shape)), np.zeros((len(changes) + 1, len(changes) + 1))
    pairings = {}
    for g, h in np.ndindex(len(widths), len(widths)):
        w, v = widths[g], widths[h]
        by_pair = K[spans[g], spans[h]].reshape(len(problem.blocks[g].levels), w, -1, v)
        flat = by_pair.transpose(1, 3, 0, 2).reshape(w * v, -1)
        pairings[g, h] = (flat @ flat.T).reshape(w, v, w, v), np.einsum("jajb->ab", by_pair) if g == h else None
    for i, (g, change) in enumerate(changes):
        moved[i, spans[g]] = (change @ U[spans[g]].reshape(-1, widths[g], p)).reshape(-1, p)
        information[i, -1] = information[-1, i] = (pairings[g, g][1] * change).sum()
        for j, (h, other) in enumerate(changes):
            information[i, j] = np.einsum("ab,cd,acbd->", change, other, pairings[g, h][0])
    information[-1, -1] = n - p
    sizes = np.sqrt(information.diagonal())
    values, axes = np.linalg.eigh(information / np.outer(sizes, sizes))
    root = axes[:, values > 1e-10] * np.sqrt(2 / values[values > 1e-10]) / sizes[:, None]
    # Along each independent direction of the variances: what V's derivative does to the whitened columns.
    directions = np.tensordot(root[:-1].T, moved, 1)
    bias = sum(one.T @ K @ one for one in directions)
    jacobians = [Phi @ U.T @ one @ Phi + share * Phi for one, share in zip(directions, root[-1], strict=True)]
    return replace(estimate, covariance=Phi + 2 * Phi @ bias @ Phi, jacobians=jacobians, unadjusted=[Phi])


def _symmetric(width: int, row: int, column: int) -> np.ndarray:
    change = np.zeros((width, width))
    change[row, column] = change[column, row] = 1
    return change


def _whitened(problem: Problem, estimate: Estimate) -> tuple[np.ndarray, np.ndarray]:
    """`Z'V⁻¹Z` and `Z'V⁻¹X`."""
    matrices, roots = [], []
    for block, covariance in zip(problem.blocks, estimate.covariances, strict=True):
        (sizes, axes), width = np.linalg.eigh(covariance), len(covariance)
        matrices.append(row_matrix(block.Z, block.codes[:, None] * width + np.arange(width), len(block.levels) * width))
        roots.append(sparse.kron(sparse.eye_array(len(block.levels)), axes * np.sqrt(np.maximum(sizes, 0))))
    Z, factor = sparse.hstack(matrices, format="csr"), sparse.block_diag(roots, format="csr") / estimate.sigma
    products, q = np.hstack([(Z.T @ Z).toarray(), Z.T @ problem.X]), Z.shape[1]
    scaled = factor.T @ products
    solved = linalg.solve_triangular(np.linalg.cholesky(scaled[:, :q] @ factor + np.eye(q)), scaled, lower=True)
    whitened = (products - solved[:, :q].T @ solved) / estimate.sigma**2
    return whitened[:, :q], whitened[:, q:]
