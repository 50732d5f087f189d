"""Block elimination of the random effects, and its derivative.

With relative covariance `ΛΛ'` and `V = I + ZΛΛ'Z'`, eliminating effects whose own products are `A` and whose
products with the remaining columns are `B` adds `log |Λ'AΛ + I|` to `log |V|` and takes `B'MB` from what
remains, where `M = Λ (Λ'AΛ + I)⁻¹ Λ'`. Running the same steps backwards gives the exact gradient.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from wordcost.models.engines.native.layout import sum_by
from wordcost.models.engines.native.products import Coupling, Products, block_matrix


@dataclass(frozen=True)
class Adjoint:
    """Derivatives with respect to the cross-products, laid out like them.

    For `log |V|` alone they are the matching entries of `M`, the effects' conditional covariance.
    """

    cross: dict[tuple[int, int], np.ndarray]
    couplings: dict[int, np.ndarray]
    dense: np.ndarray


class Elimination:
    """`log_determinant` is `log |V|`, and `reduced` is `E' V⁻¹ E` for the extra columns `E`."""

    def __init__(self, products: Products, lambdas: list[np.ndarray]) -> None:
        self.layout, self.lambdas = products.layout, lambdas
        self.cross, self.couplings = dict(products.cross), list(products.couplings)
        self.dense = products.dense.copy()
        self.log_determinant = 0.0
        self.weights = [self._eliminate_chain(i) for i in range(len(self.layout.chain))]
        q = self.layout.n_dense
        self._scaled = self._apply(self.dense[:q], transpose=True)
        system = self._apply(self._scaled[:, :q].T, transpose=True)
        system[np.diag_indices(q)] += 1
        self._root = linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
        self.log_determinant += 2 * np.log(np.diag(self._root)).sum()
        self._solved = self._solve_dense(self._scaled[:, q:])
        self.reduced = self.dense[q:, q:] - self._scaled[:, q:].T @ self._solved

    def _eliminate_chain(self, i: int) -> np.ndarray:
        chain, coupling = self.layout.chain, self.couplings[i]
        factor = chain[i].widen(self.lambdas[i])
        system = factor.T @ self.cross[i, i] @ factor + np.eye(len(factor))
        if len(factor) == 1:
            if (system <= 0).any():
                raise np.linalg.LinAlgError
            root = np.sqrt(system)
            roots = factor / root
        else:
            root = np.linalg.cholesky(system)
            roots = factor @ np.linalg.inv(root).mT
        self.log_determinant += 2 * np.log(root.diagonal(axis1=1, axis2=2)).sum()
        weights = roots @ roots.mT
        self.dense -= coupling.gram(roots)
        for j in range(i + 1, len(chain)):
            parent, size, link = self.layout.parents[i, j], chain[j].n_levels, weights @ self.cross[i, j]
            for k in range(j, len(chain)):
                self.cross[j, k] = self.cross[j, k] - sum_by(parent, size, link.mT @ self.cross[i, k])
            passed_up = block_matrix(link, parent, size).T @ coupling.array
            self.couplings[j] = Coupling(self.couplings[j].array - passed_up, chain[j].width)
        return weights

    def _apply(self, rows: np.ndarray, *, transpose: bool = False) -> np.ndarray:
        """`Λ rows` or `Λ' rows`, for the dense factors."""
        result = np.empty(rows.shape)
        for span, factor in zip(self.layout.spans, self.lambdas[len(self.layout.chain) :], strict=True):
            if len(factor) == 1:
                np.multiply(rows[span], factor[0, 0], out=result[span])
            else:
                by_level = rows[span].reshape((span.stop - span.start) // len(factor), len(factor), -1)
                result[span] = ((factor.T if transpose else factor) @ by_level).reshape(result[span].shape)
        return result

    def _solve_dense(self, right: np.ndarray) -> np.ndarray:
        return linalg.cho_solve((self._root, True), right, check_finite=False) if right.size else right

    def solve(self, right: list[np.ndarray]) -> list[np.ndarray]:
        """`M right`, for one (level, effect) array a grouping. With `Z'r` it gives the conditional modes."""
        layout, q, n_chain = self.layout, self.layout.n_dense, len(self.layout.chain)
        own = [link.scatter(values) for link, values in zip(layout.chain, right, strict=False)]
        rest = np.concatenate([values.ravel() for values in right[n_chain:]] + [np.zeros(len(self.reduced))])
        for i in range(n_chain):
            weighted = self.weights[i] @ own[i]
            rest = rest - weighted.ravel() @ self.couplings[i].matrix
            for j in range(i + 1, n_chain):
                own[j] = own[j] - sum_by(layout.parents[i, j], len(own[j]), self.cross[i, j].mT @ weighted)
        rest[:q] = self._apply(self._solve_dense(self._apply(rest[:q, None], transpose=True))).ravel()
        rest[q:] = 0
        for i in reversed(range(n_chain)):
            known = (self.couplings[i].matrix @ rest).reshape(own[i].shape)
            for j in range(i + 1, n_chain):
                known = known + self.cross[i, j] @ own[j][layout.parents[i, j]]
            own[i] = self.weights[i] @ (own[i] - known)
        dense = [rest[span].reshape(-1, g.width) for g, span in zip(layout.dense, layout.spans, strict=True)]
        return [link.gather(values) for link, values in zip(layout.chain, own, strict=True)] + dense

    def gradient(self, seed: np.ndarray, *, complete: bool = False) -> tuple[list[np.ndarray], Adjoint]:
        """The derivative of `log |V| + trace(seed reduced)` with respect to each grouping's Λ.

        The adjoint lacks the first factor's entries, which only leverages need, unless `complete`.
        """
        gradients, dense = self._dense_gradient(seed)
        adjoint = Adjoint({}, {}, dense)
        for i in reversed(range(len(self.layout.chain))):
            gradients.insert(0, self._chain_gradient(i, adjoint, keep=complete or i > 0))
        return gradients, adjoint

    def _dense_gradient(self, seed: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        q = self.layout.n_dense
        if not q:
            return [], seed
        inverse = linalg.lapack.dpotri(self._root, lower=True)[0].T
        inverse = inverse + inverse.T
        inverse[np.diag_indices(q)] /= 2
        effects = self._apply(self._solved)
        residual = (self.dense[:q, q:] - self.dense[:q, :q] @ effects) @ seed
        gradients = []
        for grouping, span in zip(self.layout.dense, self.layout.spans, strict=True):
            by_level = (grouping.n_levels, grouping.width)
            determinant = np.einsum(
                "qja,qjb->ab",
                self._scaled[:, span].reshape(q, *by_level),
                inverse[:, span].reshape(q, *by_level),
            )
            shape = (*by_level, len(seed))
            fit = np.einsum("jap,jbp->ab", residual[span].reshape(shape), self._solved[span].reshape(shape))
            gradients.append(2 * (determinant - fit))
        side = -effects @ seed
        return gradients, np.block([[self._apply(self._apply(inverse).T) - side @ effects.T, side], [side.T, seed]])

    def _chain_gradient(self, i: int, adjoint: Adjoint, *, keep: bool) -> np.ndarray:
        coupling, weights, own = self.couplings[i], self.weights[i], self.cross[i, i]
        outer = {j: self.layout.parents[i, j] for j in range(i + 1, len(self.layout.chain))}
        # `toward` holds B Ω, and `spread` B Ω B', for the adjoint Ω of what remained after this step.
        toward_dense = coupling.times(adjoint.dense) if keep else np.zeros(0)
        spread = toward_dense @ coupling.blocks.mT if keep else coupling.quadratic(adjoint.dense)
        for j, parent in outer.items():
            above = adjoint.couplings[j][parent]
            toward = coupling.blocks @ above.mT
            spread = spread + self.cross[i, j] @ toward.mT
            for k, other in outer.items():
                between = adjoint.cross[k, j][other] if k <= j else adjoint.cross[j, k][parent].mT
                toward = toward + self.cross[i, k] @ between
            spread = spread + toward @ self.cross[i, j].mT
            if keep:
                toward_dense += self.cross[i, j] @ above
                adjoint.cross[i, j] = -weights @ toward
        if keep:
            adjoint.cross[i, i] = weights + weights @ spread @ weights
            adjoint.couplings[i] = -weights * toward_dense if coupling.width == 1 else -weights @ toward_dense
        left_over = np.eye(coupling.width) - own @ weights
        by_covariance = (left_over @ own - left_over @ spread @ left_over.mT).sum(axis=0)
        return 2 * self.layout.chain[i].fold(by_covariance) @ self.lambdas[i]
