"""Eliminating the factors that share the dense block. Large matrices are worked on in place, a few rows at a time."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from wordcost.models.engines.native.layout import Layout

_SLAB_CELLS = 2**17
_MIRROR_ROWS = 192
_UPPER = ~np.tri(_MIRROR_ROWS, k=-1, dtype=bool)


def mirror(matrix: np.ndarray) -> None:
    """Copy the upper triangle to the lower."""
    for start in range(0, len(matrix), _MIRROR_ROWS):
        own, rest = slice(start, start + _MIRROR_ROWS), slice(start + _MIRROR_ROWS, None)
        square = matrix[own, own]
        square[:] = np.where(_UPPER[: len(square), : len(square)], square, square.T)
        matrix[rest, own] = matrix[own, rest].T


class DenseStep:
    """`products` are those of the q dense effects and then of the extra columns, once the chain is eliminated.

    The system `Λ'AΛ + I` is padded with the identity to the same size, so that its inverse can become the adjoint.
    """

    def __init__(self, layout: Layout, factors: list[np.ndarray], products: np.ndarray) -> None:
        self.factors, self.products, self.q = list(zip(layout.spans, factors, strict=True)), products, layout.n_dense
        system = np.zeros(products.shape)
        for _, rows, factor in self._slabs():
            block = self._times(products[rows, rows.start : self.q], rows.start)
            system[rows, rows.start : self.q] = _by_level(factor.T, block)
        system.flat[:: len(system) + 1] += 1
        self._root, failure = lapack.dpotrf(system.T, lower=True, overwrite_a=True, clean=False)
        if failure:
            raise np.linalg.LinAlgError
        self.log_determinant = 2 * np.log(self._root.diagonal()).sum()
        side = products[: self.q, self.q :]
        self._spherical = self._solve(self.apply(side, transpose=True))
        self._effects = self.apply(self._spherical)
        self.reduced = products[self.q :, self.q :] - side.T @ self._effects

    def _slabs(self) -> Iterator[tuple[int, slice, np.ndarray]]:
        """Runs of whole levels, each with its factor's number and its Λ."""
        for number, (span, factor) in enumerate(self.factors):
            step = max(_SLAB_CELLS // (len(self.products) * len(factor)), 1) * len(factor)
            for start in range(span.start, span.stop, step):
                yield number, slice(start, min(start + step, span.stop)), factor

    def _times(self, rows: np.ndarray, start: int = 0, *, transpose: bool = False) -> np.ndarray:
        """`rows Λ` or `rows Λ'`, for rows that hold the dense columns from `start` on."""
        result = np.empty(rows.shape)
        for span, factor in self.factors:
            if span.stop > start:
                own = slice(max(span.start - start, 0), span.stop - start)
                if len(factor) == 1:
                    np.multiply(rows[:, own], factor[0, 0], out=result[:, own])
                else:
                    product = rows[:, own].reshape(-1, len(factor)) @ (factor.T if transpose else factor)
                    result[:, own] = product.reshape(len(rows), -1)
        return result

    def apply(self, columns: np.ndarray, *, transpose: bool = False) -> np.ndarray:
        """`Λ columns` or `Λ' columns`."""
        parts = [_by_level(factor.T if transpose else factor, columns[span]) for span, factor in self.factors]
        return np.concatenate([*parts, columns[:0]])

    def _solve(self, right: np.ndarray) -> np.ndarray:
        padded = np.zeros((len(self.products), right.shape[1]), order="F")
        padded[: self.q] = right
        return lapack.dpotrs(self._root, padded, lower=True, overwrite_b=True)[0][: self.q]

    def solve(self, right: np.ndarray) -> np.ndarray:
        """`M right`."""
        return self.apply(self._solve(self.apply(right, transpose=True)))

    def gradient(self, seed: np.ndarray, *, rough: bool) -> tuple[list[np.ndarray], np.ndarray]:
        """The derivatives with respect to each Λ and to `products`. `rough` inverts in single precision."""
        q = self.q
        if not q:
            return [], seed
        if rough:
            adjoint = lapack.spotri(self._root.astype(np.float32), lower=True, overwrite_c=True)[0].T.astype(float)
        else:
            adjoint = lapack.dpotri(self._root, lower=True)[0].T
        mirror(adjoint)
        residual = (self.products[:q, q:] - self.products[:q, :q] @ self._effects) @ seed
        gradients, side = [np.zeros(factor.shape) for _, factor in self.factors], -self._effects @ seed
        for number, rows, factor in self._slabs():
            inverse, shape = adjoint[rows, :q], (-1, len(factor), q)
            determinant = self._times(self.products[rows, :q]).reshape(shape) @ inverse.reshape(shape).mT
            shape = (-1, len(factor), len(seed))
            fit = residual[rows].reshape(shape) @ self._spherical[rows].reshape(shape).mT
            gradients[number] += 2 * (determinant - fit).sum(axis=0)
            inverse[:] = _by_level(factor, self._times(inverse, transpose=True)) - side[rows] @ self._effects.T
        adjoint[:q, q:], adjoint[q:, :q], adjoint[q:, q:] = side, side.T, seed
        return gradients, adjoint


def _by_level(factor: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each level's rows, multiplied by the factor."""
    if len(factor) == 1:
        return factor[0, 0] * rows
    return (factor @ rows.reshape(len(rows) // len(factor), len(factor), -1)).reshape(rows.shape)
