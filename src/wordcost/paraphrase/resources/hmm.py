"""Word alignment by IBM Model 1 and then an HMM (Vogel, Ney & Tillmann 1996), in both directions at once.

The two directions are trained to agree (Liang, Taskar & Klein 2006). Unlike the aligners that come as libraries,
this one gives every link's posterior probability, which is the validator's best evidence.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from numba import njit

from wordcost.core.errors import InputError

MAX_CELLS = 200_000_000
_REACH = 7
_NULL = 0.18
_DISCOUNT = 0.9
_BLOCK = 20_000


@dataclass(frozen=True)
class Side:
    """Sentences as numbers: `words[ids[starts[n]:starts[n + 1]]]` is sentence n."""

    words: list[str]
    ids: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> "Side":
        """Number the words in order of appearance."""
        ids, words = pd.factorize(np.array(list(chain.from_iterable(sentences)), dtype=object))
        return cls(words.tolist(), ids.astype(np.int64), np.cumsum([0, *map(len, sentences)]))

    def renamed(self, names: Iterable[str]) -> "Side":
        """The same sentences with each word under a new name, such as its stem."""
        ids, words = pd.factorize(np.array(list(names), dtype=object))
        return Side(words.tolist(), ids.astype(np.int64)[self.ids], self.starts)


class Aligner:
    """Both models of one corpus, in which no sentence is empty. `couples` are the words that ever meet."""

    def __init__(self, source: Side, target: Side) -> None:
        self.source, self.target = source, target
        self.offsets = np.append(0, np.cumsum(np.diff(source.starts) * np.diff(target.starts)))
        if self.offsets[-1] > MAX_CELLS:
            raise InputError(f"The corpus has over {MAX_CELLS:,} possible word links.", remedy="Split it.")
        self.cells, keys = self._number_cells()
        self.couples = np.divmod(keys, len(target.words))
        self.emissions = np.ones((2, len(keys)), dtype=np.float32)
        self.jumps = 0.6 ** np.abs(np.arange(-_REACH, _REACH + 1) - 1.0)
        self.unigrams = [np.bincount(side.ids) / len(side.ids) for side in (source, target)]
        # Each token's probability if it is left unaligned.
        self._alone = [_NULL * self.unigrams[k][side.ids] for k, side in enumerate((source, target))]

    def _number_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """In blocks, so that only 32 bits a cell are held for the whole corpus."""
        source, target = self.source, self.target
        cells, found, bounds = np.empty(self.offsets[-1], dtype=np.int32), [], []
        for first in range(0, len(self.offsets) - 1, _BLOCK):
            block = slice(first, first + _BLOCK + 1)
            bounds.append(slice(self.offsets[first], self.offsets[block][-1]))
            keys = np.empty(bounds[-1].stop - bounds[-1].start, dtype=np.int64)
            _cross(source.ids * len(target.words), source.starts[block], target.ids, target.starts[block], keys)
            cells[bounds[-1]], distinct = pd.factorize(keys)
            found.append(distinct)
        keys, numbers = np.unique(np.concatenate(found), return_inverse=True)
        for bound, part in zip(bounds, np.split(numbers, np.cumsum([len(one) for one in found])), strict=False):
            cells[bound] = part[cells[bound]]
        return cells, keys

    def train(self, *, prior: np.ndarray | float, smoothing: float, rounds: tuple[int, int]) -> None:
        """EM for so many `rounds` of each model. `prior` is a count added to each couple; `smoothing`, to each word."""
        self._estimate(np.zeros(self.emissions.shape[1]) + prior, smoothing)
        for use_jumps in [False] * rounds[0] + [True] * rounds[1]:
            counts, jumps = np.zeros(self.emissions.shape[1]), np.zeros(len(self.jumps))
            for first in range(0, len(self.offsets) - 1, _BLOCK):
                last = min(first + _BLOCK, len(self.offsets) - 1)
                agreed = self.posteriors(first, last, jumps, use_jumps=use_jumps).prod(axis=0, dtype=float)
                np.add.at(counts, self.cells[self.offsets[first] : self.offsets[last]], agreed)
            self._estimate(counts + prior, smoothing)
            if use_jumps:
                # The first guess counts for a few sentences, so that a tiny corpus keeps to it.
                self.jumps = jumps + 200 * self.jumps / self.jumps.sum()

    def _estimate(self, counts: np.ndarray, smoothing: float) -> None:
        """Without the discount, two rare words that meet once would be their own proof."""
        kept = np.maximum(counts - _DISCOUNT, (1 - _DISCOUNT) * counts)
        for direction, (given, emitted) in enumerate([self.couples, self.couples[::-1]]):
            background = smoothing * self.unigrams[1 - direction][emitted]
            self.emissions[direction] = (kept + background) / (np.bincount(given, counts) + smoothing)[given]

    def posteriors(
        self, first: int, last: int, jump_counts: np.ndarray | None = None, *, use_jumps: bool = True
    ) -> np.ndarray:
        """Two rows, one for each direction, of every cell of these pairs. Cells run source word by source word."""
        out = self.emissions.take(self.cells[self.offsets[first] : self.offsets[last]], axis=1)
        counts = np.zeros(len(self.jumps)) if jump_counts is None else jump_counts
        rows, columns = self.source.starts[first : last + 1], self.target.starts[first : last + 1]
        _expect(out[0], rows, columns, self._alone[1], True, self.jumps, use_jumps, counts)
        _expect(out[1], columns, rows, self._alone[0], False, self.jumps, use_jumps, counts)
        return out


@njit(cache=True)
def _cross(source: np.ndarray, rows: np.ndarray, target: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    cell = 0
    for n in range(len(rows) - 1):
        for i in range(rows[n], rows[n + 1]):
            for j in range(columns[n], columns[n + 1]):
                out[cell] = source[i] + target[j]
                cell += 1


@njit(cache=True)
def _expect(
    cells: np.ndarray,
    given: np.ndarray,
    emitted: np.ndarray,
    alone: np.ndarray,
    forwards: bool,
    jumps: np.ndarray,
    use_jumps: bool,
    counts: np.ndarray,
) -> None:
    """Turn emission probabilities into posteriors, in place."""
    offset = 0
    for pair in range(len(given) - 1):
        n, m, first = given[pair + 1] - given[pair], emitted[pair + 1] - emitted[pair], emitted[pair]
        row, column = (m, 1) if forwards else (1, n)
        links = np.empty((m, n))
        for j in range(m):
            total = 0.0
            for i in range(n):
                links[j, i] = cells[offset + i * row + j * column]
                total += links[j, i]
            for i in range(0 if use_jumps else n):
                links[j, i] /= total + alone[first + j] * n / (1 - _NULL)
        if use_jumps:
            _forward_backward(links, alone[first : first + m], _moves(n, jumps), counts)
        for j in range(m):
            for i in range(n):
                cells[offset + i * row + j * column] = links[j, i]
        offset += n * m


@njit(cache=True, error_model="numpy")
def _moves(n: int, jumps: np.ndarray) -> np.ndarray:
    """From the start (row 0) or from position i (row i + 1), to each position. The longest jumps share one weight."""
    move = np.empty((n + 1, n))
    for k in range(n + 1):
        total = 0.0
        for i in range(n):
            jump = min(max(i + 1 - k, -_REACH), _REACH)
            move[k, i] = jumps[jump + _REACH] / (max(n - _REACH, 1) if abs(jump) == _REACH else 1)
            total += move[k, i]
        for i in range(n):
            move[k, i] *= (1 - _NULL) / total
    return move


@njit(cache=True, error_model="numpy")
def _forward_backward(links: np.ndarray, alone: np.ndarray, move: np.ndarray, counts: np.ndarray) -> None:
    """`links` comes as emissions, word by position, and leaves as posteriors. An unaligned word keeps the position."""
    m, n = links.shape
    at, linked, scale = np.zeros((m + 1, n + 1)), np.zeros((m, n)), np.zeros(m)
    at[0, 0] = 1.0
    for j in range(m):
        for k in range(n + 1):
            here = at[j, k]
            for i in range(n):
                linked[j, i] += here * move[k, i]
            at[j + 1, k] = here * alone[j]
        scale[j] = alone[j]
        for i in range(n):
            linked[j, i] *= links[j, i]
            at[j + 1, i + 1] += linked[j, i]
            scale[j] += linked[j, i]
        for k in range(n + 1):
            at[j + 1, k] /= scale[j]
    after, ahead, taken = np.zeros(n + 1), np.zeros(n), np.zeros((n + 1, n))
    after[:] = 1.0
    for j in range(m - 1, -1, -1):
        for i in range(n):
            ahead[i] = links[j, i] * after[i + 1] / scale[j]
            links[j, i] = linked[j, i] * after[i + 1] / scale[j]
        for k in range(n + 1):
            here, total = at[j, k], after[k] * alone[j] / scale[j]
            for i in range(n):
                total += move[k, i] * ahead[i]
                taken[k, i] += here * ahead[i]
            after[k] = total
    for k in range(n + 1):
        for i in range(n):
            counts[min(max(i + 1 - k, -_REACH), _REACH) + _REACH] += taken[k, i] * move[k, i]
