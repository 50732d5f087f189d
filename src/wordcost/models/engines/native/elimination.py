"""Block elimination of the random effects, and its derivative.

With relative covariance `ΛΛ'` and `V = I + ZΛΛ'Z'`, eliminating effects whose own products are `A` and whose
products with the remaining columns are `B` adds `log |Λ'AΛ + I|` to `log |V|` and takes `B'MB` from what
remains, where `M = Λ (Λ'AΛ + I)⁻¹ Λ'`. Running the same steps backwards gives the exact gradient.
"""

from dataclasses import dataclass

import numpy as np

from wordcost.models.engines.native.couplings import Coupling, flat, inner, product
from wordcost.models.engines.native.dense import DenseStep
from wordcost.models.engines.native.layout import Layout, block_matrix
from wordcost.models.engines.native.products import Products


@dataclass(frozen=True)
class Adjoint:
    """Derivatives with respect to the cross-products, laid out like them.

    For `log |V|` alone they are the matching entries of `M`, the effects' conditional covariance.
    """

    cross: dict[tuple[int, int], np.ndarray]
    couplings: dict[int, np.ndarray]
    dense: np.ndarray

    def by_row(self, layout: Layout, extra: np.ndarray | None = None) -> np.ndarray:
        """The derivative with respect to each row's weight. Without `extra` columns it is `z' M z`, the leverage."""
        places, values, q = layout.dense_positions, layout.dense_values, layout.n_dense
        total = np.zeros(layout.n_rows) if extra is None else _dot(extra @ self.dense[q:, q:], extra)

        def add(entries: np.ndarray, rows: np.ndarray, own: np.ndarray, times: int) -> None:
            """The pairs of one column of `Z` with the dense columns, and with the extra ones."""
            total[:] += times * own * _dot(entries.take(places + rows[:, None] * entries.shape[1]), values)
            if extra is not None:
                total[:] += 2 * own * _dot(entries[rows, q:], extra)

        for rows, own in zip(places.T, values.T, strict=True):
            add(self.dense, rows, own, 1)
        for i, entries in self.couplings.items():
            link = layout.chain[i]
            for rows, own in zip(link.positions().T, link.Z.T, strict=True):
                add(entries.reshape(link.size, -1), rows, own, 2)
        for (i, j), entries in self.cross.items():
            link, outer = layout.chain[i], layout.chain[j]
            for effect, own in enumerate(link.Z.T):
                total += (1 if i == j else 2) * own * _dot(entries[link.codes, effect], outer.Z)
        return total


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ia,ia->i", left, right)


class Elimination:
    """`log_determinant` is `log |V|`, and `reduced` is `E' V⁻¹ E` for the extra columns `E`."""

    def __init__(self, products: Products, lambdas: list[np.ndarray]) -> None:
        self.layout, self.lambdas = products.layout, lambdas
        self.cross, self.couplings = dict(products.cross), list(products.couplings)
        dense = products.dense.copy() if isinstance(products.dense, np.ndarray) else products.dense.toarray()
        self.log_determinant = 0.0
        self._ties = dict(products.ties)
        self.weights = [self._eliminate_chain(i, dense) for i in range(len(self.layout.chain))]
        self._dense = DenseStep(self.layout, lambdas[len(self.layout.chain) :], dense)
        self.log_determinant += self._dense.log_determinant
        self.reduced = self._dense.reduced

    def _eliminate_chain(self, i: int, dense: np.ndarray) -> np.ndarray:
        chain, coupling = self.layout.chain, self.couplings[i]
        factor = chain[i].widen(self.lambdas[i])
        if len(factor) == 1:
            system = self.cross[i, i] * factor[0, 0] ** 2 + 1
            if system.min() <= 0:
                raise np.linalg.LinAlgError
            root = np.sqrt(system)
            roots = factor / root
        else:
            root = np.linalg.cholesky(factor.T @ self.cross[i, i] @ factor + np.eye(len(factor)))
            roots = factor @ np.linalg.inv(root).mT
        self.log_determinant += 2 * np.log(root.diagonal(axis1=1, axis2=2)).sum()
        weights = product(roots, roots.mT)
        coupling.subtract_gram(roots, dense)
        for j in range(i + 1, len(chain)):
            if i:
                self._ties[i, j] = block_matrix(self.cross[i, j], self.layout.parents[i, j], chain[j].n_levels)
            up = self._ties[i, j].T
            for k in range(j, len(chain)):
                passed = up @ flat(product(weights, self.cross[i, k]))
                self.cross[j, k] = self.cross[j, k] - passed.reshape(self.cross[j, k].shape)
            passed = up @ flat(product(weights, coupling.blocks))
            self.couplings[j] = Coupling(self.couplings[j].matrix - passed, chain[j].width)
        return weights

    def solve(self, right: np.ndarray) -> np.ndarray:
        """`M right`, for a vector or columns over all the effects. With `Z'r` it gives the conditional modes."""
        layout, q, n_chain = self.layout, self.layout.n_dense, len(self.layout.chain)
        columns = right.reshape(len(right), -1) if len(right) else right.reshape(0, int(np.prod(right.shape[1:])))
        own = [link.scatter(columns[span]) for link, span in zip(layout.chain, layout.places, strict=False)]
        rest = np.vstack([columns[len(columns) - q :], np.zeros((len(self.reduced), columns.shape[1]))])
        for i in range(n_chain):
            weighted = product(self.weights[i], own[i])
            rest -= self.couplings[i].transposed_times(weighted)
            for j in range(i + 1, n_chain):
                own[j] -= (self._ties[i, j].T @ flat(weighted)).reshape(own[j].shape)
        rest[:q], rest[q:] = self._dense.solve(rest[:q]), 0
        for i in reversed(range(n_chain)):
            known = flat(self.couplings[i].times(rest))
            for j in range(i + 1, n_chain):
                known += self._ties[i, j] @ flat(own[j])
            own[i] = product(self.weights[i], own[i] - known.reshape(own[i].shape))
        parts = [link.gather(values) for link, values in zip(layout.chain, own, strict=True)]
        return np.vstack([*parts, rest[:q]]).reshape(right.shape)

    def gradient(
        self, seed: np.ndarray, *, complete: bool = False, rough: bool = False
    ) -> tuple[list[np.ndarray], Adjoint]:
        """The derivative of `log |V| + trace(seed reduced)` with respect to each grouping's Λ.

        The adjoint lacks the first factor's entries, which only leverages need, unless `complete`. With `rough`, only
        about five digits are right.
        """
        gradients, dense = self._dense.gradient(seed, rough=rough)
        adjoint = Adjoint({}, {}, dense)
        for i in reversed(range(len(self.layout.chain))):
            gradients.insert(0, self._chain_gradient(i, adjoint, keep=complete or i > 0))
        return gradients, adjoint

    def _chain_gradient(self, i: int, adjoint: Adjoint, *, keep: bool) -> np.ndarray:
        coupling, weights, own = self.couplings[i], self.weights[i], self.cross[i, i]
        outer = range(i + 1, len(self.layout.chain))
        # `toward` holds B Ω, and `spread` B Ω B', for the adjoint Ω of what remained after this step.
        toward_dense = coupling.times(adjoint.dense) if keep else np.zeros(0)
        spread = inner(toward_dense, coupling.blocks) if keep else coupling.quadratic(adjoint.dense)
        for j in outer:
            above = (self._ties[i, j] @ flat(adjoint.couplings[j])).reshape(coupling.blocks.shape)
            mixed, toward = inner(above, coupling.blocks), np.zeros(self.cross[i, j].shape)
            for k in outer:
                between = adjoint.cross[k, j] if k <= j else adjoint.cross[j, k].mT
                ties = self._ties[i, k]
                if k > j:
                    ties = block_matrix(self.cross[i, k], self.layout.parents[i, j], len(between))
                toward += (ties @ flat(between)).reshape(toward.shape)
            spread = spread + mixed + mixed.mT + inner(toward, self.cross[i, j])
            if keep:
                toward_dense += above
                toward += inner(coupling.blocks, adjoint.couplings[j][self.layout.parents[i, j]])
                adjoint.cross[i, j] = -product(weights, toward)
        if keep:
            adjoint.cross[i, i] = weights + product(product(weights, spread), weights)
            adjoint.couplings[i] = product(-weights, toward_dense)
        left_over = np.eye(coupling.width) - product(own, weights)
        by_covariance = product(left_over, own - product(spread, left_over.mT)).sum(axis=0)
        return 2 * self.layout.chain[i].fold(by_covariance) @ self.lambdas[i]
