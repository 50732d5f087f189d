"""The cross-products of `[Z X y]`. Once they are formed, nothing depends on the number of rows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from wordcost.models.engines.native.layout import Layout, row_matrix

_SPARSE_BELOW = 0.06
_POOL_BYTES = 400 * 2**20


class Coupling:
    """`C`: the products of a chain factor's effects (rows, level by level) with the dense columns."""

    def __init__(self, matrix: np.ndarray | sparse.csr_array, width: int) -> None:
        self.matrix, self.width = matrix, width
        self.array = matrix.toarray() if isinstance(matrix, sparse.csr_array) else matrix
        self.blocks = self.array.reshape(-1, width, self.array.shape[1])

    def gram(self, roots: np.ndarray) -> np.ndarray:
        """The sum over levels of `C_j' M_j C_j`, where `M_j = roots_j roots_j'`."""
        if isinstance(self.matrix, sparse.csr_array):
            scaled = block_matrix(roots.mT, np.arange(len(roots)), len(roots)) @ self.matrix
            return (scaled.T @ scaled).toarray()
        scaled = (roots * self.blocks if self.width == 1 else roots.mT @ self.blocks).reshape(self.array.shape)
        return scaled.T @ scaled

    def times(self, right: np.ndarray) -> np.ndarray:
        """`C_j right` for each level."""
        return (self.matrix @ right).reshape(self.blocks.shape)

    def quadratic(self, middle: np.ndarray) -> np.ndarray:
        """`C_j middle C_j'` for each level."""
        return self.times(middle) @ self.blocks.mT


class PooledCoupling(Coupling):
    """For one effect a level, whose weight `1 / (n + 1/θ²)` depends on the level only through `n = Z_j'Z_j`.

    Whatever θ is, the weights of the distinct `n` lie, to rounding error, in the span of a few `basis` vectors.
    So the levels' products are summed once for each of those.
    """

    def __init__(self, matrix: np.ndarray | sparse.csr_array, classes: np.ndarray, basis: np.ndarray) -> None:
        super().__init__(matrix, 1)
        self.classes, self.basis, self.counts = classes, basis, np.bincount(classes)
        self.members = np.unique(classes, return_index=True)[1]
        pooled = np.zeros((self.array.shape[1] ** 2, basis.shape[1]), order="F")
        for number, shares in enumerate(basis):
            rows = self.array[classes == number]
            pooled = blas.dger(1.0, (rows.T @ rows).ravel(), shares, a=pooled, overwrite_a=True)
        self.pooled = pooled

    def gram(self, roots: np.ndarray) -> np.ndarray:
        """As for any coupling, at a cost that does not grow with the number of levels."""
        return (self.pooled @ (roots[self.members, 0, 0] ** 2 @ self.basis)).reshape(self.array.shape[1], -1)

    def quadratic(self, middle: np.ndarray) -> np.ndarray:
        """Not each level's own value, but values with the same sum under the weights that the gradient uses."""
        return (self.basis @ (middle.ravel() @ self.pooled) / self.counts)[self.classes, None, None]


def block_matrix(blocks: np.ndarray, columns: np.ndarray, n_columns: int) -> sparse.csr_array:
    """A sparse matrix with one block in each block row, in the given block columns."""
    _, height, width = blocks.shape
    positions = np.repeat(columns, height)[:, None] * width + np.arange(width)
    return row_matrix(blocks.reshape(-1, width), positions, n_columns * width)


@dataclass(frozen=True)
class Products:
    """`cross[i, j]` pairs each level of chain factor i with its level of j. `dense` ends in the extra columns."""

    layout: Layout
    cross: dict[tuple[int, int], np.ndarray]
    couplings: list[Coupling]
    dense: np.ndarray


def cross_products(layout: Layout, extra: np.ndarray, weights: np.ndarray | None = None) -> Products:
    """Products of the random effects' columns and the `extra` ones. Unweighted ones are prepared for reuse."""
    Z = layout.dense_matrix
    wZ, wX = (Z, extra) if weights is None else (Z.multiply(weights[:, None]).tocsr(), extra * weights[:, None])
    side = Z.T @ wX
    dense = np.block([[(Z.T @ wZ).toarray(), side], [side.T, extra.T @ wX]])
    cross, couplings = {}, []
    for i, inner in enumerate(layout.chain):
        for j, outer in enumerate(layout.chain[i:], i):
            product = layout.chain_matrices[i] @ (outer.Z if weights is None else outer.Z * weights[:, None])
            cross[i, j] = product.reshape(inner.n_levels, inner.width, outer.width)
        left, right = layout.chain_matrices[i] @ wZ, layout.chain_matrices[i] @ wX
        if i == 0 and left.nnz + right.size < _SPARSE_BELOW * inner.size * len(dense):
            matrix = sparse.hstack([left, sparse.csr_array(right)], format="csr")
        else:
            matrix = np.hstack([left.toarray(), right])
        # A sparse product is cheaper than pooling, which pays only if the products are used many times.
        poolable = i == 0 and weights is None and isinstance(matrix, np.ndarray)
        pooling = _pooling(cross[0, 0], len(dense)) if poolable else None
        couplings.append(Coupling(matrix, inner.width) if pooling is None else PooledCoupling(matrix, *pooling))
    return Products(layout, cross, couplings, dense)


def _pooling(diagonal: np.ndarray, n_dense: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Each level's class and a basis for the classes' weights, where pooling is cheaper than the direct product."""
    distinct, classes = np.unique(diagonal[:, 0, 0], return_inverse=True)
    if diagonal.shape[1] > 1 or len(distinct) * 8 >= len(diagonal) or distinct[0] <= 0:
        return None
    noise = np.geomspace(distinct[0] / 1e4, distinct[-1] * 1e4, 200)
    weights = (distinct[0] + noise) / (distinct[:, None] + noise)
    axes, sizes, _ = np.linalg.svd(np.hstack([weights, weights**2]), full_matrices=False)
    basis = axes[:, sizes > 1e-15 * sizes[0]]
    return (classes, basis) if basis.shape[1] * n_dense**2 * 8 < _POOL_BYTES else None
