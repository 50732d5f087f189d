"""`C`: the products of a chain factor's effects (rows, level by level) with the dense columns, stored four ways."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from wordcost.models.engines.native.dense import mirror
from wordcost.models.engines.native.layout import block_matrix

# Nanoseconds for a pair of columns: in one row of a tile, to move that tile's result, and in one sparse row.
_IN_TILE, _PER_TILE, _IN_SPARSE = 0.04, 15, 1.5
_MOST_FAILED_TILES = 3
_WORTH_HALVING = 200


class Coupling:
    """A plain matrix, dense or sparse."""

    def __init__(self, matrix: np.ndarray | sparse.csr_array, width: int) -> None:
        self.matrix, self.width = matrix, width

    @cached_property
    def blocks(self) -> np.ndarray:
        """Dense, with the levels along the first axis."""
        array = self.matrix.toarray() if isinstance(self.matrix, sparse.csr_array) else self.matrix
        return array.reshape(-1, self.width, array.shape[1])

    def subtract_gram(self, roots: np.ndarray, out: np.ndarray) -> None:
        """Take away the sum over levels of `C_j' M_j C_j`, where `M_j = roots_j roots_j'`."""
        if isinstance(self.matrix, sparse.csr_array):
            scaled = block_matrix(roots.mT, np.arange(len(roots)), len(roots)) @ self.matrix
            out -= (scaled.T @ scaled).toarray()
        else:
            scaled = flat(product(roots.mT, self.blocks))
            out -= scaled.T @ scaled

    def times(self, right: np.ndarray) -> np.ndarray:
        """`C_j right` for each level."""
        return (self.matrix @ right).reshape(-1, self.width, right.shape[1])

    def transposed_times(self, blocks: np.ndarray) -> np.ndarray:
        """The sum over levels of `C_j' blocks_j`."""
        return self.matrix.T @ flat(blocks)

    def quadratic(self, middle: np.ndarray) -> np.ndarray:
        """`C_j middle C_j'` for each level."""
        if len(middle) < _WORTH_HALVING or sparse.issparse(self.matrix):
            return inner(self.times(middle), self.blocks)
        half = _half_quadratic(self.blocks, np.triu(middle))
        return half + half.mT


def _half_quadratic(blocks: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """What gives the quadratic when it is added to its transpose, for half the work. `upper` is overwritten."""
    upper.flat[:: len(upper) + 1] /= 2
    return inner(blas.dtrmm(1.0, upper.T, flat(blocks).T, lower=True).T.reshape(blocks.shape), blocks)


def inner(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left_j right_j'` for each level."""
    return np.einsum("jap,jbp->jab", left, right) if left.shape[1] == 1 else left @ right.mT


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left_j right_j` for each level."""
    return left * right if left.shape[2] == 1 else left @ right


def flat(blocks: np.ndarray) -> np.ndarray:
    """The levels' rows, one under the other."""
    return blocks.reshape(-1, blocks.shape[2])


class ThinCoupling(Coupling):
    """Mostly zeros, as a trial's products with all the participants are. A sparse copy multiplies a few columns."""

    def __init__(self, matrix: np.ndarray, width: int) -> None:
        super().__init__(matrix, width)
        self._sparse = sparse.csr_array(matrix)

    def times(self, right: np.ndarray) -> np.ndarray:
        """As for any coupling."""
        return (self._sparse @ right).reshape(-1, self.width, right.shape[1])

    def transposed_times(self, blocks: np.ndarray) -> np.ndarray:
        """As for any coupling."""
        return self._sparse.T @ flat(blocks)


class PooledCoupling(Coupling):
    """For one effect a level, whose weight `1 / (n + 1/θ²)` depends on the level only through `n = Z_j'Z_j`.

    Whatever θ is, the weights of the distinct `n` lie, to rounding error, in the span of a few `basis` vectors.
    So the levels' products are summed once for each of those.
    """

    def __init__(self, matrix: np.ndarray, classes: np.ndarray, basis: np.ndarray) -> None:
        super().__init__(matrix, 1)
        self.classes, self.basis, self.counts = classes, basis, np.bincount(classes)
        self.members = np.unique(classes, return_index=True)[1]
        self.pooled = np.zeros((basis.shape[1], matrix.shape[1] ** 2))
        for start in range(0, len(basis), batch := max(basis.shape[1], 16)):
            members = (matrix[classes == number] for number in range(len(basis))[start : start + batch])
            self.pooled += basis[start : start + batch].T @ np.array([(rows.T @ rows).ravel() for rows in members])

    def subtract_gram(self, roots: np.ndarray, out: np.ndarray) -> None:
        """As for any coupling, at a cost that does not grow with the number of levels."""
        out -= (roots[self.members, 0, 0] ** 2 @ self.basis @ self.pooled).reshape(out.shape)

    def quadratic(self, middle: np.ndarray) -> np.ndarray:
        """Not each level's own value, but values with the same sum under the weights that the gradient uses."""
        return (self.basis @ (self.pooled @ middle.ravel()) / self.counts)[self.classes, None, None]


class TiledCoupling(Coupling):
    """For many dense columns. Levels that meet the same few, as a text's words meet its readers, form a dense tile.

    The other levels stay sparse.
    """

    def __init__(self, matrix: sparse.csr_array, width: int) -> None:
        super().__init__(matrix, width)
        self.tiles: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        pattern = matrix[::width] if width > 1 else matrix
        pattern = sparse.csr_array((np.ones(pattern.nnz, np.float32), pattern.indices, pattern.indptr), pattern.shape)
        sizes, left = np.maximum(np.diff(pattern.indptr), 1.0), np.ones(pattern.shape[0], dtype=bool)
        untried, failures = left.copy(), 0
        while untried.any() and failures < _MOST_FAILED_TILES:
            seed = int(np.argmax(sizes * untried))
            shares = (pattern @ pattern[[seed]].toarray()[0]) / sizes * left
            levels = np.flatnonzero(left & (shares >= 0.6 * np.sort(shares)[-min(8, left.sum())]))
            rows = self._rows(levels)
            columns = np.flatnonzero(np.bincount(rows.indices))
            untried[levels] = False
            if (
                len(columns) ** 2 * (rows.shape[0] * _IN_TILE + _PER_TILE)
                > _IN_SPARSE * width * (sizes[levels] ** 2).sum()
            ):
                failures += 1
                continue
            part = rows if len(columns) == matrix.shape[1] else rows[:, columns]
            self.tiles.append((levels, columns, part.toarray().reshape(len(levels), width, -1)))
            left[levels] = False
        self.rest = np.flatnonzero(left)
        self._sparse = self._rows(self.rest)
        if len(self.rest):
            rest = self._sparse.tobsr((width, 1))
            rest.sort_indices()
            levels = np.repeat(np.arange(len(self.rest), dtype=np.uint32), np.diff(rest.indptr))
            order = sparse.csr_array((np.arange(len(levels)), rest.indices, rest.indptr)).tocsc().data
            self._places = (
                order.astype(np.uint32),
                levels,
                rest.indices.astype(np.uint32),
                rest.indptr[1:].astype(np.uint32),
            )
            self._values = np.ascontiguousarray(rest.data[:, :, 0].T)

    def _rows(self, levels: np.ndarray) -> sparse.csr_array:
        rows = (levels[:, None] * self.width + np.arange(self.width)).ravel()
        return self.matrix if len(rows) == self.matrix.shape[0] else self.matrix[rows]

    def times(self, right: np.ndarray) -> np.ndarray:
        """As for any coupling."""
        out = np.empty((self.matrix.shape[0] // self.width, self.width, right.shape[1]))
        for levels, columns, blocks in self.tiles:
            out[levels] = (flat(blocks) @ right[columns]).reshape(len(levels), self.width, -1)
        out[self.rest] = (self._sparse @ right).reshape(len(self.rest), *out.shape[1:])
        return out

    def transposed_times(self, blocks: np.ndarray) -> np.ndarray:
        """As for any coupling."""
        out = self._sparse.T @ flat(blocks[self.rest])
        for levels, columns, own in self.tiles:
            out[columns] += flat(own).T @ flat(blocks[levels])
        return out

    def subtract_gram(self, roots: np.ndarray, out: np.ndarray) -> None:
        """As for any coupling."""
        from wordcost.models.engines.native import kernels

        for levels, columns, blocks in self.tiles:
            scaled = flat(product(roots[levels].mT, blocks))
            kernels.subtract_upper(out, columns, blas.dsyrk(1.0, scaled.T, lower=True).T)
        if len(self.rest):
            scaled = np.einsum("tab,at->bt", roots[self.rest][self._places[1]], self._values, order="C")
            kernels.subtract_upper_gram(*self._places, scaled, out)
        mirror(out)

    def quadratic(self, middle: np.ndarray) -> np.ndarray:
        """As for any coupling, from one triangle of `middle`."""
        from wordcost.models.engines.native import kernels

        half = np.zeros((self.matrix.shape[0] // self.width, self.width, self.width))
        for levels, columns, blocks in self.tiles:
            half[levels] = _half_quadratic(blocks, kernels.take_upper(middle, columns))
        if len(self.rest):
            half[self.rest] = kernels.half_quadratic(*self._places, self._values, middle)
        return half + half.mT
