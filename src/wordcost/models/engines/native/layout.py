"""Which grouping factors are eliminated level by level, and which share the dense block."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from wordcost.core.errors import ModelError, warn
from wordcost.models.formula.matrices import Block, parents

MAX_DENSE = 12_000
_SLOW_DENSE = 9000
_LARGE_DENSE = 600
_WORTH_BUNDLING = 300
_MAX_BUNDLE = 64
_MAX_BUNDLE_CELLS = 30_000_000


@dataclass(frozen=True)
class Grouping:
    """All random terms of one factor, side by side. `terms` maps each block's number to its columns.

    `penalties` has those of the blocks that are smooths.
    """

    codes: np.ndarray
    n_levels: int
    Z: np.ndarray
    terms: dict[int, slice]
    penalties: dict[int, np.ndarray]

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
        return self.codes.astype(np.int32)[:, None] * self.width + np.arange(self.width, dtype=np.int32)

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

    def scatter(self, columns: np.ndarray) -> np.ndarray:
        """Columns over the factor's effects, as a block for each bundle."""
        by_level = columns.reshape(len(self.slots), -1)
        bundled = np.zeros((self.n_levels * self.copies, by_level.shape[1]))
        bundled[self.slots] = by_level
        return bundled.reshape(self.n_levels, self.width, -1)

    def gather(self, bundled: np.ndarray) -> np.ndarray:
        """The inverse of `scatter`."""
        return bundled.reshape(self.n_levels * self.copies, -1)[self.slots].reshape(-1, bundled.shape[2])


def _link(grouping: Grouping, inner: Grouping | None) -> Link | None:
    """The grouping as the next link of the chain, if eliminating `inner` leaves it block-diagonal.

    It does if it contains `inner`. It does too if `inner` ties its levels into small bundles, as trials tie
    together the words of a sentence.
    """
    if inner is None or parents(inner.codes, grouping.codes) is not None:
        return Link(**vars(grouping), copies=1, slots=np.arange(grouping.n_levels))
    if grouping.size < _WORTH_BUNDLING or len(set(grouping.codes[inner.codes == 0])) * grouping.width > _MAX_BUNDLE:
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
    return Link(bundle[grouping.codes], n_bundles, Z.reshape(n, -1), {}, {}, copies, bundle * copies + place)


class Layout:
    """`groupings` begins with those of the chain: the largest factor, then each that can follow the one before.

    Eliminating a factor of the chain leaves the next one block-diagonal, so none of them costs more than
    linear time. The other factors go into one dense matrix, where `spans` gives their places.
    `matrix` is all of `Z`, and `places` gives each grouping's columns there.
    """

    def __init__(self, blocks: list[Block], n_rows: int) -> None:
        self.n_rows, self.n_blocks = n_rows, len(blocks)
        self.groupings: list[Grouping] = []
        self.chain: list[Link] = []
        self.dense: list[Grouping] = []
        for grouping in sorted(_groupings(blocks), key=_priority):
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
        self.n_dense, self.is_large = edges[-1], edges[-1] > _LARGE_DENSE
        self.has_dear_steps = self.is_large or any(link.copies > 1 for link in self.chain)
        self.places = [slice(*pair) for pair in pairwise([0, *accumulate(g.size for g in self.groupings)])]
        self._check_size()
        self.dense_values, self.dense_positions = self._side_by_side(self.dense, self.spans)
        self.dense_matrix = row_matrix(self.dense_values, self.dense_positions, self.n_dense)
        self.dense_transposed = self.dense_matrix.T.tocsr()
        n_effects = sum(grouping.size for grouping in self.groupings)
        self.matrix = row_matrix(*self._side_by_side(self.groupings, self.places), n_effects)
        self.chain_matrices = [row_matrix(g.Z, g.positions(), g.size).T.tocsr() for g in self.chain]
        for matrix in self.chain_matrices:
            matrix.eliminate_zeros()

    def _side_by_side(self, groupings: list[Grouping], spans: list[slice]) -> tuple[np.ndarray, np.ndarray]:
        """Each row's values in these groupings' columns, and the effects that they multiply."""
        positions = [g.positions() + span.start for g, span in zip(groupings, spans, strict=True)]
        values = np.hstack([np.zeros((self.n_rows, 0)), *(grouping.Z for grouping in groupings)])
        return np.ascontiguousarray(values), np.hstack([np.zeros((self.n_rows, 0), np.int32), *positions])

    def split(self, effects: np.ndarray) -> list[np.ndarray]:
        """A vector over all the effects, as one (level, effect) array for each grouping."""
        return [effects[place].reshape(-1, g.width) for g, place in zip(self.groupings, self.places, strict=True)]

    def project(self, values: np.ndarray) -> list[np.ndarray]:
        """`Z' values`, split by grouping."""
        return self.split(self.matrix.T @ values)

    def times(self, effects: np.ndarray, factors: list[np.ndarray]) -> np.ndarray:
        """Each level's effects, as a row, times its grouping's factor."""
        parts = [(part @ factor).ravel() for part, factor in zip(self.split(effects), factors, strict=True)]
        return np.concatenate([*parts, effects[:0]])

    def covariances(self, lambdas: list[np.ndarray]) -> list[np.ndarray]:
        """Relative covariance matrices, in the order of the problem's blocks."""
        return self.by_block(lambdas, lambdas)[0]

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
    return sparse.csr_array((values.ravel(), positions.ravel().astype(index, copy=False), starts), shape=(n, width))


def block_matrix(blocks: np.ndarray, columns: np.ndarray, n_columns: int) -> sparse.csr_array:
    """A sparse matrix with one block in each block row, in the given block columns."""
    _, height, width = blocks.shape
    positions = np.repeat(columns, height)[:, None] * width + np.arange(width)
    return row_matrix(blocks.reshape(-1, width), positions, n_columns * width)


def _priority(grouping: Grouping) -> tuple[bool, float]:
    """The largest first, but one effect a level is cheaper to eliminate than several. A smooth has one level."""
    return grouping.n_levels == 1, -grouping.size * (1.2 if grouping.width == 1 else 1)


def _groupings(blocks: list[Block]) -> list[Grouping]:
    groupings = []
    for group in dict.fromkeys(block.group for block in blocks):
        own = {number: block for number, block in enumerate(blocks) if block.group == group}
        edges = [0, *accumulate(block.Z.shape[1] for block in own.values())]
        terms = {number: slice(*pair) for number, pair in zip(own, pairwise(edges), strict=True)}
        first = next(iter(own.values()))
        penalties = {number: block.penalties for number, block in own.items() if block.penalties is not None}
        Z = np.ascontiguousarray(np.hstack([block.Z for block in own.values()]) if len(own) > 1 else first.Z)
        groupings.append(Grouping(first.codes, len(first.levels), Z, terms, penalties))
    return groupings
