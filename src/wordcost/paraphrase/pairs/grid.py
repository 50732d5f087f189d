"""Many sentence pairs laid end to end, so that one array operation serves them all.

Tokens are numbered through all the sources and then all the targets. A cell is a source token with a target token of
the same pair; cells run pair by pair and row by row. `Boxes` has a row of four token numbers for each pair of phrases.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordcost.paraphrase.pairs.phrases import MAX_PHRASE, Box, Link, Pair

Boxes = np.ndarray
STEPS = np.arange(MAX_PHRASE)


@dataclass(frozen=True)
class Grid:
    """From the lengths of the sources and of the targets, none of which is 0."""

    heights: np.ndarray
    widths: np.ndarray

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> "Grid":
        """For these pairs."""
        return cls(np.array([len(pair.source) for pair in pairs]), np.array([len(pair.target) for pair in pairs]))

    @cached_property
    def starts(self) -> np.ndarray:
        """Each sentence's first token, and last the number of tokens."""
        return np.concatenate([[0], self.heights, self.widths]).cumsum()

    @cached_property
    def offsets(self) -> np.ndarray:
        """Each pair's first cell, and last the number of cells."""
        return np.concatenate([[0], self.heights * self.widths]).cumsum()

    @property
    def n_source(self) -> int:
        """How many tokens the sources have."""
        return int(self.starts[len(self.heights)])

    @cached_property
    def sentence(self) -> np.ndarray:
        """Each token's sentence."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @cached_property
    def owner(self) -> np.ndarray:
        """Each token's pair."""
        return self.sentence % len(self.heights)

    @cached_property
    def place(self) -> np.ndarray:
        """Each token's place in its sentence, from 0."""
        return np.arange(self.starts[-1]) - self.starts[self.sentence]

    @cached_property
    def room(self) -> np.ndarray:
        """How many tokens its sentence has from each token on."""
        return np.diff(self.starts)[self.sentence] - self.place

    @cached_property
    def stride(self) -> np.ndarray:
        """The width of each token's pair."""
        return self.widths[self.owner]

    @cached_property
    def _first_cell(self) -> np.ndarray:
        return (self.offsets[self.owner] + self.place * self.stride)[: self.n_source]

    @cached_property
    def rows(self) -> np.ndarray:
        """Each cell's source token."""
        return np.repeat(np.arange(self.n_source), self.stride[: self.n_source])

    @cached_property
    def columns(self) -> np.ndarray:
        """Each cell's target token."""
        shift = self.starts[len(self.heights) + self.owner[: self.n_source]] - self._first_cell
        return np.arange(self.offsets[-1]) + shift[self.rows]

    def cells(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Where these source and target tokens meet."""
        return self._first_cell[rows] + self.place[columns]

    def ends(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The source and target tokens of a few cells, without listing those of all."""
        rows = np.searchsorted(self._first_cell, cells, side="right") - 1
        return rows, self.starts[len(self.heights) + self.owner[rows]] + cells - self._first_cell[rows]

    def beside(self, rows: np.ndarray, columns: np.ndarray, down: int, across: int) -> np.ndarray:
        """The cells so far from these, or -1 beyond a sentence's edge: see `bordered`."""
        inside = self._reaches(down)[rows] & self._reaches(across)[columns]
        return np.where(inside, self.cells(rows, columns) + down * self.stride[rows] + across, -1)

    def _reaches(self, step: int) -> np.ndarray:
        return self.room > step if step > 0 else self.place >= -step

    def along(self, values: np.ndarray, step: int, edge: object) -> np.ndarray:
        """For each token, the value of the token so many places on, or `edge` beyond its sentence."""
        return np.where(self._reaches(step), np.roll(values, -step), np.array(edge))

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each token, the sum over its cells."""
        return sum(np.bincount(side, values, self.starts[-1]) for side in (self.rows, self.columns))  # type: ignore[return-value]

    def touched(self, links: np.ndarray) -> np.ndarray:
        """Which tokens have one of these links."""
        linked = np.zeros(self.starts[-1], dtype=bool)
        linked[self.rows[links]] = linked[self.columns[links]] = True
        return linked

    def matrix(self, values: np.ndarray, pair: int) -> np.ndarray:
        """One pair's cells, source by target."""
        return values[self.offsets[pair] : self.offsets[pair + 1]].reshape(self.heights[pair], -1)

    def marked(self, links: Iterable[Iterable[Link]]) -> np.ndarray:
        """Each pair's links, as true cells."""
        firsts = zip(self.offsets.tolist(), self.widths.tolist(), links, strict=False)
        marked = np.zeros(self.offsets[-1], dtype=bool)
        marked[[first + i * width + j for first, width, own in firsts for i, j in own]] = True
        return marked

    def blocks(self, boxes: Boxes) -> np.ndarray:
        """The cells of each box, padded to one size by repeating its last row and column."""
        return self.cells(spanned(boxes[:, :2])[:, :, None], spanned(boxes[:, 2:])[:, None, :])

    def filled(self, boxes: Boxes) -> np.ndarray:
        """Every word of each phrase linked to every word of its counterpart."""
        links = np.zeros(self.offsets[-1], dtype=bool)
        links[self.blocks(boxes)] = True
        return links

    def local(self, boxes: Boxes) -> Boxes:
        """With tokens counted from the start of their own sentences."""
        return boxes - (boxes - self.place[boxes[:, [0, 0, 2, 2]]])[:, [0, 0, 2, 2]]

    def by_pair(self, boxes: Boxes) -> list[set[Box]]:
        """Each pair's own boxes."""
        found: list[set[Box]] = [set() for _ in self.heights]
        for owner, box in zip(self.owner[boxes[:, 0]].tolist(), self.local(boxes).tolist(), strict=True):
            found[owner].add(tuple(box))
        return found

    def meetings(self, ones: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Indices of every couple of one of these tokens with one of the `others` in its pair. Those are in order."""
        firsts = np.searchsorted(self.owner[others], np.arange(len(self.heights) + 1))
        counts, first = np.diff(firsts)[self.owner[ones]], firsts[self.owner[ones]]
        left = np.repeat(np.arange(len(ones)), counts)
        return left, np.arange(len(left)) + (first - counts.cumsum() + counts)[left]

    def consistent(self, links: np.ndarray, longest: int = MAX_PHRASE) -> Boxes:
        """Pairs of spans that no link leaves, and whose four edge words are linked, in order.

        >>> grid = Grid(np.array([2]), np.array([3]))
        >>> grid.local(grid.consistent(grid.marked([{(0, 0), (1, 1), (1, 2)}]))).tolist()
        [[0, 1, 0, 1], [0, 2, 0, 3], [1, 2, 1, 3]]
        """
        (rows, columns), size = self.ends(np.flatnonzero(links)), self.starts[-1]
        low, high = np.full(size + longest, size), np.zeros(size + longest, dtype=np.int64)
        np.minimum.at(low, rows, columns)
        np.maximum.at(high, rows, columns + 1)
        before = np.concatenate([[0], np.bincount(np.concatenate([rows, columns]), minlength=size + longest)]).cumsum()
        a = np.flatnonzero(high)[:, None]
        last = a + np.arange(longest)
        c, d = np.minimum.accumulate(low[last], axis=1), np.maximum.accumulate(high[last], axis=1)
        # The target span holds all the links of the source span, so no link leaves if it holds no more.
        closed = before[last + 1] - before[a] == before[d] - before[c]
        kept = closed & (high[last] > 0) & (last - a < self.room[a]) & (d - c <= longest)
        return np.column_stack([np.broadcast_to(a, last.shape)[kept], last[kept] + 1, c[kept], d[kept]])


def atomic(consistent: Boxes) -> Boxes:
    """Those consistent pairs that contain no smaller one. Each is fixed by its source span."""
    starts, ends = consistent[:, :2].T
    soonest_after = np.minimum.accumulate(np.append(ends, np.iinfo(np.int64).max)[::-1])[-2::-1]
    return consistent[(np.diff(starts, prepend=-1) > 0) & (soonest_after > ends)]


def spanned(spans: np.ndarray) -> np.ndarray:
    """The tokens of each span, padded to one length by repeating the last."""
    return np.minimum(spans[:, :1] + STEPS, spans[:, 1:] - 1)


def bordered(values: np.ndarray) -> np.ndarray:
    """The cells' values, with a 0 for the cell -1."""
    return np.append(values, values.dtype.type(0))


def box_keys(boxes: Boxes) -> np.ndarray:
    """A number for each box, which sorts as the boxes do."""
    a, b, c, d = boxes.T
    return (8 * a + b - a << 32) + 8 * c + d - c


def united(*parts: Boxes) -> Boxes:
    """Each box once, in order."""
    boxes = np.concatenate(parts)
    return boxes[np.unique(box_keys(boxes), return_index=True)[1]]


def among(boxes: Boxes, others: Boxes) -> np.ndarray:
    """Which boxes are also `others`."""
    return np.isin(box_keys(boxes), box_keys(others))


def highest(groups: np.ndarray, values: np.ndarray, floor: float, size: int = 0) -> np.ndarray:
    """Each group's highest value, or `floor` if that is higher."""
    tops = np.full(size or groups.max(initial=0) + 1, floor, dtype=values.dtype)
    np.maximum.at(tops, groups, values)
    return tops


def rivals(groups: np.ndarray, values: np.ndarray, floor: float) -> np.ndarray:
    """For each value, the highest of the others in its group, or `floor` if that is higher."""
    tops = highest(groups, values, floor)
    is_top = values >= tops[groups]
    seconds = highest(groups, np.where(is_top, floor, values), floor)
    shared = np.bincount(groups[is_top], minlength=len(tops)) > 1
    return np.where(is_top, np.where(shared, tops, seconds)[groups], tops[groups])


def mutual_best(rows: np.ndarray, columns: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The scores that are the highest of both their row and their column."""
    return (scores >= highest(rows, scores, -np.inf)[rows]) & (scores >= highest(columns, scores, -np.inf)[columns])
