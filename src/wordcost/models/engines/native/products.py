"""The cross-products of `[Z X y]`. Once they are formed, nothing depends on the number of rows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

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
    """For one effect a level. Levels with the same `Z_j'Z_j` get the same weight, so they are summed once."""

    def __init__(self, matrix: np.ndarray | sparse.csr_array, classes: np.ndarray) -> None:
        super().__init__(matrix, 1)
        self.classes, self.counts = classes, np.bincount(classes)
        self.members = np.unique(classes, return_index=True)[1]
        self.pooled = np.empty((len(self.counts), self.array.shape[1] ** 2))
        for number in range(len(self.counts)):
            rows = self.array[classes == number]
            self.pooled[number] = (rows.T @ rows).ravel()

    def gram(self, roots: np.ndarray) -> np.ndarray:
        """As for any coupling, at a cost that does not grow with the number of levels."""
        return (roots[self.members, 0, 0] ** 2 @ self.pooled).reshape(self.array.shape[1], -1)

    def quadratic(self, middle: np.ndarray) -> np.ndarray:
        """Each level gets its class's mean, which leaves every sum with class weights unchanged."""
        return (self.pooled @ middle.ravel() / self.counts)[self.classes, None, None]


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
        classes = _classes(cross[0, 0], len(dense)) if i == 0 and weights is None else None
        couplings.append(Coupling(matrix, inner.width) if classes is None else PooledCoupling(matrix, classes))
    return Products(layout, cross, couplings, dense)


def _classes(diagonal: np.ndarray, n_dense: int) -> np.ndarray | None:
    """Each level's class, where pooling is cheaper than the direct product."""
    if diagonal.shape[1] > 1:
        return None
    distinct, classes = np.unique(diagonal.ravel(), return_inverse=True)
    worthwhile = len(distinct) * 8 < len(diagonal) and len(distinct) * n_dense**2 * 8 < _POOL_BYTES
    return classes if worthwhile else None
