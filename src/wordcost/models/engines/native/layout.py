"""Which grouping factors are eliminated level by level, and which share the dense block."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from wordcost.core.errors import ModelError, warn
from wordcost.models.formula.design import Block, parents

MAX_DENSE = 12_000
_SLOW_DENSE = 4000
_WORTH_BUNDLING = 300
_MAX_BUNDLE = 64
_MAX_BUNDLE_CELLS = 30_000_000


@dataclass(frozen=True)
class Grouping:
    """All random terms of one factor, side by side. `terms` maps each block's number to its columns."""

    codes: np.ndarray
    n_levels: int
    Z: np.ndarray
    terms: dict[int, slice]

    @property
    def width(self) -> int:
        """The number of effects for each level."""
        return self.Z.shape[1]

    @property
    def size(self) -> int:
        """The number of effects in all."""
        return self.n_levels * self.width

    def positions(self) -> np.ndarray:
        """For each row and column of `Z`, the effect that it multiplies."""
        return self.codes[:, None] * self.width + np.arange(self.width)

    def totals(self, columns: np.ndarray) -> np.ndarray:
        """The sum of each column over each level's rows."""
        return sum_by(self.codes, self.n_levels, columns)


def sum_by(codes: np.ndarray, n_levels: int, values: np.ndarray) -> np.ndarray:
    """Sum an array along its first axis, separately for each code."""
    flat = values.reshape(len(values), -1)
    if flat.shape[1] == 1:
        sums = np.bincount(codes, flat[:, 0], n_levels)
    else:
        sums = row_matrix(np.ones((len(codes), 1)), codes, n_levels).T @ flat
    return sums.reshape(n_levels, *values.shape[1:])


@dataclass(frozen=True)
class Link(Grouping):
    """A factor of the chain. Its levels may be bundled, `copies` at a time, with `slots` giving each one's place."""

    copies: int
    slots: np.ndarray

    def widen(self, factor: np.ndarray) -> np.ndarray:
        """Λ for a whole bundle."""
        return np.kron(np.eye(self.copies), factor) if self.copies > 1 else factor

    def fold(self, gradient: np.ndarray) -> np.ndarray:
        """The derivative with respect to Λ, from that with respect to the widened one."""
        return np.einsum("iaib->ab", gradient.reshape(2 * (self.copies, self.width // self.copies)))

    def scatter(self, by_level: np.ndarray) -> np.ndarray:
        """Values by level as a column for each bundle."""
        bundled = np.zeros((self.n_levels * self.copies, by_level.shape[1]))
        bundled[self.slots] = by_level
        return bundled.reshape(self.n_levels, self.width, 1)

    def gather(self, bundled: np.ndarray) -> np.ndarray:
        """The inverse of `scatter`."""
        return bundled.reshape(self.n_levels * self.copies, -1)[self.slots]


def _link(grouping: Grouping, inner: Grouping | None) -> Link | None:
    """The grouping as the next link of the chain, if eliminating `inner` leaves it block-diagonal.

    It does if it contains `inner`. It does too if `inner` ties its levels into small bundles, as trials tie
    together the words of a sentence.
    """
    if inner is None or parents(inner.codes, grouping.codes) is not None:
        return Link(**vars(grouping), copies=1, slots=np.arange(grouping.n_levels))
    if grouping.size < _WORTH_BUNDLING:
        return None
    n, size = len(grouping.codes), grouping.n_levels + inner.n_levels
    ties = sparse.coo_array((np.ones(n), (grouping.codes, inner.codes + grouping.n_levels)), shape=(size, size))
    n_bundles, bundle = csgraph.connected_components(ties, directed=False)
    bundle = bundle[: grouping.n_levels].astype(int)
    sizes = np.bincount(bundle)
    copies = int(sizes.max())
    if copies * grouping.width > _MAX_BUNDLE or n * copies * grouping.width > _MAX_BUNDLE_CELLS:
        return None
    place = np.argsort(np.argsort(bundle, kind="stable")) - (np.cumsum(sizes) - sizes)[bundle]
    Z = np.zeros((n, copies, grouping.width))
    Z[np.arange(n), place[grouping.codes]] = grouping.Z
    return Link(bundle[grouping.codes], n_bundles, Z.reshape(n, -1), {}, copies, bundle * copies + place)


class Layout:
    """`groupings` begins with those of the chain: the largest factor, then each that can follow the one before.

    Eliminating a factor of the chain leaves the next one block-diagonal, so none of them costs more than
    linear time. The other factors go into one dense matrix, where `spans` gives their places.
    """

    def __init__(self, blocks: list[Block], n_rows: int) -> None:
        self.n_rows, self.n_blocks = n_rows, len(blocks)
        self.groupings: list[Grouping] = []
        self.chain: list[Link] = []
        self.dense: list[Grouping] = []
        for grouping in sorted(_groupings(blocks), key=lambda grouping: -grouping.size):
            link = _link(grouping, self.chain[-1] if self.chain else None)
            (self.groupings if link else self.dense).append(grouping)
            self.chain += [link] if link else []
        self.groupings += self.dense
        self.parents = {
            (i, j): np.asarray(parents(self.chain[i].codes, self.chain[j].codes))
            for j in range(len(self.chain))
            for i in range(j)
        }
        edges = [0, *accumulate(grouping.size for grouping in self.dense)]
        self.spans = [slice(*pair) for pair in pairwise(edges)]
        self.n_dense = edges[-1]
        self._check_size()
        self.dense_positions = np.hstack(
            [np.zeros((n_rows, 0), int)]
            + [g.positions() + span.start for g, span in zip(self.dense, self.spans, strict=True)]
        )
        self.dense_values = np.hstack([np.zeros((n_rows, 0))] + [grouping.Z for grouping in self.dense])
        self.dense_matrix = row_matrix(self.dense_values, self.dense_positions, self.n_dense)
        self.chain_matrices = [row_matrix(g.Z, g.positions(), g.size).T.tocsr() for g in self.chain]
        for matrix in self.chain_matrices:
            matrix.eliminate_zeros()

    def project(self, values: np.ndarray) -> list[np.ndarray]:
        """`Z' values`, as one (level, effect) array for each grouping."""
        return [grouping.totals(grouping.Z * values[:, None]) for grouping in self.groupings]

    def expand(self, effects: list[np.ndarray]) -> np.ndarray:
        """`Z effects`."""
        total = np.zeros(self.n_rows)
        for grouping, by_level in zip(self.groupings, effects, strict=True):
            total += np.einsum("ik,ik->i", grouping.Z, by_level[grouping.codes])
        return total

    def by_block(self, lambdas: list[np.ndarray], effects: list[np.ndarray]) -> tuple[list[np.ndarray], ...]:
        """Relative covariance matrices and modes, in the order of the problem's blocks."""
        found = {
            number: (factor[span] @ factor[span].T, by_level[:, span])
            for grouping, factor, by_level in zip(self.groupings, lambdas, effects, strict=True)
            for number, span in grouping.terms.items()
        }
        return tuple([found[number][part] for number in range(self.n_blocks)] for part in (0, 1))

    def _check_size(self) -> None:
        size = f"Besides its largest factor and those around it, this model has {self.n_dense:,} random effects"
        if self.n_dense > MAX_DENSE:
            raise ModelError(f"{size}; the limit is {MAX_DENSE:,}.", remedy="Drop slopes or a crossed factor.")
        if self.n_dense > _SLOW_DENSE:
            warn(f"{size}, so the fit will take minutes or more.")


def row_matrix(values: np.ndarray, positions: np.ndarray, width: int) -> sparse.csr_array:
    """A sparse matrix with the same number of entries in each row."""
    n, k = values.shape
    index = np.int32 if max(n * k, width) < 2**31 else np.int64
    starts = np.arange(n + 1, dtype=index) * k
    return sparse.csr_array((values.ravel(), positions.ravel().astype(index), starts), shape=(n, width))


def _groupings(blocks: list[Block]) -> list[Grouping]:
    groupings = []
    for group in dict.fromkeys(block.group for block in blocks):
        own = {number: block for number, block in enumerate(blocks) if block.group == group}
        edges = [0, *accumulate(block.Z.shape[1] for block in own.values())]
        terms = {number: slice(*pair) for number, pair in zip(own, pairwise(edges), strict=True)}
        first = next(iter(own.values()))
        groupings.append(Grouping(first.codes, len(first.levels), np.hstack([b.Z for b in own.values()]), terms))
    return groupings
