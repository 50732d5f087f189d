"""The cross-products of `[Z X y]`. Once they are formed, nothing depends on the number of rows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from wordcost.models.engines.native.couplings import (
    Coupling,
    PooledCoupling,
    ThinCoupling,
    TiledCoupling,
    flat,
    product,
)
from wordcost.models.engines.native.layout import Layout, block_matrix, row_matrix

_SPARSE_BELOW, _THIN_BELOW, _TILED_BELOW = 0.06, 0.2, 0.4
_WORTH_POOLING = 300
_POOL_BYTES = 400 * 2**20


@dataclass(frozen=True)
class Products:
    """`cross[i, j]` pairs each level of chain factor i with its level of j. `dense` ends in the extra columns.

    `ties` holds each of `cross` between two links as one sparse matrix.
    """

    layout: Layout
    cross: dict[tuple[int, int], np.ndarray]
    couplings: list[Coupling]
    dense: np.ndarray | sparse.csr_array
    ties: dict[tuple[int, int], sparse.csr_array]

    def times(self, effects: np.ndarray, extra: np.ndarray) -> np.ndarray:
        """`Z'(Z effects + E extra)`, for columns over all the effects and over the extra columns `E`."""
        chain, q = self.layout.chain, self.layout.n_dense
        own = [link.scatter(effects[place]) for link, place in zip(chain, self.layout.places, strict=False)]
        rest = np.vstack([effects[len(effects) - q :], extra])
        dense, sums = self.dense @ rest, [product(self.cross[i, i], own[i]) for i in range(len(chain))]
        for i, coupling in enumerate(self.couplings):
            dense += coupling.transposed_times(own[i])
            sums[i] += coupling.times(rest)
        for (i, j), ties in self.ties.items():
            sums[i] += (ties @ flat(own[j])).reshape(own[i].shape)
            sums[j] += (ties.T @ flat(own[i])).reshape(own[j].shape)
        return np.vstack([*(link.gather(values) for link, values in zip(chain, sums, strict=True)), dense[:q]])


def cross_products(layout: Layout, extra: np.ndarray, weights: np.ndarray | None = None) -> Products:
    """Products of the random effects' columns and the `extra` ones. Unweighted ones are prepared for reuse."""
    Z, wZ, wX = layout.dense_matrix, layout.dense_matrix, np.ascontiguousarray(extra)
    if weights is not None:
        wZ = row_matrix(layout.dense_values * weights[:, None], layout.dense_positions, layout.n_dense)
        wX = wX * weights[:, None]
    own, side, corner = layout.dense_transposed @ wZ, Z.T @ wX, extra.T @ wX
    if layout.is_large:
        dense = sparse.block_array([[own, side], [side.T, sparse.csr_array(corner)]], format="csr")
    else:
        dense = np.vstack([np.hstack([own.toarray(), side]), np.hstack([side.T, corner])])
    cross, couplings = {}, []
    for i, inner in enumerate(layout.chain):
        for j, outer in enumerate(layout.chain[i:], i):
            sums = layout.chain_matrices[i] @ (outer.Z if weights is None else outer.Z * weights[:, None])
            cross[i, j] = sums.reshape(inner.n_levels, inner.width, outer.width)
        left, right = layout.chain_matrices[i] @ wZ, layout.chain_matrices[i] @ wX
        is_sparse = len(layout.chain) == 1 and left.nnz + right.size < _SPARSE_BELOW * inner.size * dense.shape[0]
        if i == 0 and ((layout.is_large and left.nnz < _TILED_BELOW * inner.size * layout.n_dense) or is_sparse):
            matrix = sparse.hstack([left, sparse.csr_array(right)], format="csr")
            couplings.append((TiledCoupling if layout.is_large else Coupling)(matrix, inner.width))
            continue
        matrix = np.hstack([left.toarray(), right])
        if i == 0 and layout.has_dear_steps and left.nnz + right.size < _THIN_BELOW * matrix.size:
            couplings.append(ThinCoupling(matrix, inner.width))
            continue
        # Pooling pays only if the products are used many times, as they are not in a large model.
        pooling = _pooling(cross[0, 0], dense.shape[0]) if i == 0 and weights is None and not layout.is_large else None
        couplings.append(Coupling(matrix, inner.width) if pooling is None else PooledCoupling(matrix, *pooling))
    ties = {
        (i, j): block_matrix(cross[i, j].copy(), up, layout.chain[j].n_levels) for (i, j), up in layout.parents.items()
    }
    for matrix in ties.values():
        matrix.eliminate_zeros()
    return Products(layout, cross, couplings, dense, ties)


def _pooling(diagonal: np.ndarray, n_dense: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Each level's class and a basis for the classes' weights, where pooling is cheaper than the direct product."""
    if diagonal.shape[1] > 1 or len(diagonal) < _WORTH_POOLING:
        return None
    distinct, classes = np.unique(diagonal[:, 0, 0], return_inverse=True)
    if len(distinct) * 8 >= len(diagonal) or distinct[0] <= 0:
        return None
    noise = np.geomspace(distinct[0] / 1e4, distinct[-1] * 1e4, 200)
    weights = (distinct[0] + noise) / (distinct[:, None] + noise)
    axes, sizes, _ = np.linalg.svd(np.hstack([weights, weights**2]), full_matrices=False)
    basis = axes[:, sizes > 1e-15 * sizes[0]]
    return (classes, basis) if basis.shape[1] * n_dense**2 * 8 < _POOL_BYTES else None
