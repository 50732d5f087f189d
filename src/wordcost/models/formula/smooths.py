"""Penalised splines in mgcv's notation and parametrisation (Wood 2017, chapter 5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import linalg

from wordcost.core.errors import ModelError

MAX_COLUMNS = 400
_THIN_PLATE_KNOTS = 500


@dataclass(frozen=True)
class Spline:
    """Natural cubic splines, straight beyond their `knots`. `heights` has a column of values there for each."""

    knots: np.ndarray
    heights: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, k: int, kind: str) -> "Spline":
        """`cr` has k knots at quantiles of the distinct values; `tp` keeps the k main directions of many knots."""
        distinct = np.unique(x)
        if len(distinct) < k:
            cause = f"the column has {len(distinct)} distinct values, fewer than k = {k}."
            raise ModelError(cause, remedy="Lower k, or use a line or a factor.")
        knots = np.quantile(distinct, np.linspace(0, 1, k if kind == "cr" else min(len(distinct), _THIN_PLATE_KNOTS)))
        if kind == "cr":
            return cls(knots, np.eye(k))
        centred = (knots - x.mean()) / np.ptp(knots)
        sizes, axes = np.linalg.eigh(np.abs(centred[:, None] - centred) ** 3)
        main, line = np.argsort(-np.abs(sizes))[:k], np.vander(centred, 2, increasing=True)
        bends = (axes[:, main] * sizes[main]) @ np.linalg.qr(axes[:, main].T @ line, mode="complete")[0][:, 2:]
        heights = np.hstack([bends, line])
        return cls(knots, heights / np.sqrt(np.mean(cls(knots, heights)(x) ** 2, axis=0)))

    def __call__(self, x: np.ndarray, derivative: int = 0) -> np.ndarray:
        """A column for each spline."""
        from scipy.interpolate import CubicSpline

        spline, inside = CubicSpline(self.knots, self.heights, bc_type="natural"), np.clip(x, *self.knots[[0, -1]])
        values = spline(inside, derivative)
        return values if (x == inside).all() else values + (x - inside)[:, None] * spline(inside, 1)

    @property
    def penalty(self) -> np.ndarray:
        """The integral of the squared second derivative, which is linear between knots, up to a factor."""
        bends, widths = self(self.knots, 2), np.diff(self.knots)[:, None]
        left, right = bends[:-1], bends[1:]
        penalty = left.T @ (widths * (2 * left + right)) + right.T @ (widths * (left + 2 * right))
        return penalty / np.linalg.norm(penalty, 2)


@dataclass(frozen=True)
class Basis:
    """The products of some splines, rotated so that the free columns come first and every penalty is diagonal.

    `penalties` has a row for each smoothing parameter and a column for each penalised column. `first` is mgcv's first
    column as a sum of these, by which its test orients itself.
    """

    splines: list[Spline]
    rotation: np.ndarray
    penalties: np.ndarray
    first: np.ndarray

    @classmethod
    def of(cls, columns: Sequence[np.ndarray], sizes: Sequence[int], kinds: Sequence[str], *, centre: bool) -> "Basis":
        """With `centre`, every curve sums to zero over the rows."""
        if (n := int(np.prod(sizes))) > MAX_COLUMNS:
            raise ModelError(f"it has {n:,} columns; the limit is {MAX_COLUMNS}.", remedy="Lower k.")
        splines = [Spline.of(*margin) for margin in zip(columns, sizes, kinds, strict=True)]
        allowed = np.eye(n)
        if centre:
            allowed = np.linalg.qr(_products(splines, columns).mean(axis=0)[:, None], mode="complete")[0][:, 1:]
        penalties = [
            allowed.T
            @ reduce(np.kron, [s.penalty if s is own else np.eye(s.heights.shape[1]) for s in splines])
            @ allowed
            for own in splines
        ]
        n_free, axes = 2 ** len(splines) - centre, np.linalg.eigh(sum(penalties))[1]
        free, rest = axes[:, :n_free], axes[:, n_free:]
        # The margins' penalties commute, so the axes of one arbitrary mixture are those of each.
        mixture = sum(np.pi**i * penalty for i, penalty in enumerate(penalties))
        if len(splines) > 1:
            rest = rest @ linalg.eigh(rest.T @ mixture @ rest, rest.T @ sum(penalties) @ rest)[1]
        diagonals = np.array([np.einsum("ik,ij,jk->k", rest, penalty, rest) for penalty in penalties])
        diagonals[diagonals < 1e-10 * diagonals.sum(axis=0)] = 0
        rotation = np.hstack([free, rest])
        return cls(splines, allowed @ rotation, diagonals, np.linalg.inv(rotation)[:, 0])

    def __call__(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        """Its columns at these values."""
        return _products(self.splines, columns) @ self.rotation


def _products(splines: list[Spline], columns: Sequence[np.ndarray]) -> np.ndarray:
    margins = [spline(x) for spline, x in zip(splines, columns, strict=True)]
    return reduce(lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(len(a), -1), margins)


@dataclass(frozen=True)
class Curves:
    """A smooth on some rows: one curve for each of the `levels` of its `by`, multiplied by that column of `shares`."""

    basis: Basis
    columns: np.ndarray
    levels: list[str]
    shares: np.ndarray

    def averaged(self) -> "Curves":
        """The mean over a factor's levels, with equal weights."""
        n = len(self.levels)
        return self if n == 1 else Curves(self.basis, self.columns, self.levels, np.full(self.shares.shape, 1 / n))
