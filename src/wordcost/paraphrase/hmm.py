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

_REACH = 7
_NULL = 0.1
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
        self.cells, keys = self._number_cells()
        self.couples = np.divmod(keys, len(target.words))
        self.emissions = np.ones((len(keys), 2), dtype=np.float32)
        self.jumps = 0.6 ** np.abs(np.arange(-_REACH, _REACH + 1) - 1.0)
        self.unigrams = [(np.bincount(side.ids) / len(side.ids))[side.ids] for side in (source, target)]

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
        self._estimate(np.zeros(len(self.emissions)) + prior + 0.01, smoothing)
        for use_jumps in [False] * rounds[0] + [True] * rounds[1]:
            counts, jumps = np.zeros(len(self.emissions)), np.zeros(len(self.jumps))
            for first in range(0, len(self.offsets) - 1, _BLOCK):
                last = min(first + _BLOCK, len(self.offsets) - 1)
                both = self.posteriors(first, last, jumps, use_jumps=use_jumps)
                np.add.at(
                    counts, self.cells[self.offsets[first] : self.offsets[last]], (both[0] * both[1]).astype(float)
                )
            self._estimate(counts + prior, smoothing)
            if use_jumps:
                # The first guess counts for a few sentences, so that a tiny corpus keeps to it.
                self.jumps = jumps + 200 * self.jumps / self.jumps.sum()

    def _estimate(self, counts: np.ndarray, smoothing: float) -> None:
        for direction, (given, emitted) in enumerate([self.couples, self.couples[::-1]]):
            floor = smoothing / max(emitted.max() + 1, 1000)
            self.emissions[:, direction] = (counts + floor) / (np.bincount(given, counts) + smoothing)[given]

    def posteriors(
        self, first: int, last: int, jump_counts: np.ndarray | None = None, *, use_jumps: bool = True
    ) -> np.ndarray:
        """Two rows, one for each direction, of every cell of these pairs. Cells run source word by source word."""
        cells = self.cells[self.offsets[first] : self.offsets[last]]
        out = np.ascontiguousarray(self.emissions[cells].T)
        counts = np.zeros(len(self.jumps)) if jump_counts is None else jump_counts
        starts = self.source.starts[first : last + 1], self.target.starts[first : last + 1]
        _expect(out[0], *starts, self.unigrams[1], True, self.jumps, use_jumps, counts)
        _expect(out[1], *starts[::-1], self.unigrams[0], False, self.jumps, use_jumps, counts)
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
    unigrams: np.ndarray,
    forwards: bool,
    jumps: np.ndarray,
    use_jumps: bool,
    counts: np.ndarray,
) -> None:
    """Turn emission probabilities into posteriors, in place. An unaligned word keeps the last position."""
    offset = 0
    for pair in range(len(given) - 1):
        n, m, first = given[pair + 1] - given[pair], emitted[pair + 1] - emitted[pair], emitted[pair]
        row, column = (m, 1) if forwards else (1, n)
        # Row 0 of `move` is the start, before the first word; a position i has row i + 1.
        move, at, linked = np.empty((n + 1, n)), np.zeros((m + 1, n + 1)), np.zeros((m, n))
        for k in range(n + 1):
            total = 0.0
            for i in range(n):
                jump = i + 1 - k
                far = max(n - _REACH, 1) if abs(jump) >= _REACH else 1
                move[k, i] = jumps[min(max(jump, -_REACH), _REACH) + _REACH] / far if use_jumps else 1.0
                total += move[k, i]
            for i in range(n):
                move[k, i] *= (1 - _NULL) / total
        at[0, 0], scale = 1.0, np.zeros(m)
        for j in range(m):
            for k in range(n + 1):
                for i in range(n):
                    linked[j, i] += at[j, k] * move[k, i]
                at[j + 1, k] = at[j, k] * _NULL * unigrams[first + j]
            for i in range(n):
                linked[j, i] *= cells[offset + i * row + j * column]
                at[j + 1, i + 1] += linked[j, i]
            for k in range(n + 1):
                scale[j] += at[j + 1, k]
            for k in range(n + 1):
                at[j + 1, k] /= scale[j]
        after, ahead, taken = np.zeros(n + 1), np.zeros(n), np.zeros((n + 1, n))
        for k in range(n + 1):
            after[k] = 1.0
        for j in range(m - 1, -1, -1):
            for i in range(n):
                ahead[i] = cells[offset + i * row + j * column] * after[i + 1] / scale[j]
                cells[offset + i * row + j * column] = linked[j, i] * after[i + 1] / scale[j]
            for k in range(n + 1):
                total = after[k] * _NULL * unigrams[first + j] / scale[j]
                for i in range(n):
                    total += move[k, i] * ahead[i]
                    taken[k, i] += at[j, k] * ahead[i]
                after[k] = total
        for k in range(n + 1):
            for i in range(n):
                counts[min(max(i + 1 - k, -_REACH), _REACH) + _REACH] += taken[k, i] * move[k, i]
        offset += n * m
