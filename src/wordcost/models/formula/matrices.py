"""The right-hand side of a model as matrices."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wordcost.models.formula.expression import Node
from wordcost.models.formula.smooths import Basis


@dataclass(frozen=True)
class Block:
    """One random term: `Z` holds its columns, and `codes` each row's level, or -1 for an unseen one.

    With `penalties` its effects are independent, and each one's precision is a sum of those rows, weighted by
    smoothing parameters.
    """

    group: str
    names: list[str]
    Z: np.ndarray
    codes: np.ndarray
    levels: pd.Index
    penalties: np.ndarray | None = None

    @property
    def n_parameters(self) -> int:
        """How many numbers its covariance matrix depends on."""
        return len(self.names) * (len(self.names) + 1) // 2 if self.penalties is None else len(self.penalties)

    def effect(self, by_level: np.ndarray) -> np.ndarray:
        """What these effects, one row for each level, add to each observation."""
        return np.einsum("ik,ik->i", self.Z, by_level[self.codes]) * (self.codes >= 0)

    def variance(self, covariance: np.ndarray) -> np.ndarray:
        """The variance that the term adds to each observation."""
        return np.einsum("ik,ik->i", self.Z @ covariance, self.Z)


def parents(inner: np.ndarray, outer: np.ndarray) -> np.ndarray | None:
    """The outer level that each inner level lies in, or None if the factors are not nested."""
    parent = np.zeros(inner.max() + 1, dtype=int)
    parent[inner] = outer
    return parent if np.array_equal(parent[inner], outer) else None


@dataclass(frozen=True)
class Smooth:
    """One curve of the fixed part, under mgcv's name. It has these `columns` of the design."""

    name: str
    node: Node
    basis: Basis
    columns: range

    @property
    def penalised(self) -> range:
        """The last of its columns."""
        return self.columns[-self.basis.penalties.shape[1] :]


@dataclass(frozen=True)
class Design:
    """The right-hand side of a model. `terms` gives, for each column of `X`, its term (-1: the intercept)."""

    X: np.ndarray
    names: list[str]
    terms: list[int]
    blocks: list[Block]
    offset: np.ndarray | float
    smooths: list[Smooth]
