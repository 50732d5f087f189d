"""Word alignment by IBM Model 1 and then an HMM (Vogel, Ney & Tillmann 1996), in both directions at once.

The two directions are trained to agree (Liang, Taskar & Klein 2006). Unlike the aligners that come as libraries,
this one gives every link's posterior probability, which is the validator's best evidence.
"""

from itertools import pairwise

import numpy as np
from numba import njit

from wordcost.core.errors import InputError
from wordcost.core.progress import track
from wordcost.paraphrase.pairs.side import Side

MAX_CELLS = 200_000_000
_REACH = 7
_NULL = 0.18
_DISCOUNT = 0.9
# So many sentence pairs, and so many couples of words, are worked on at once.
_BLOCK, _COUPLES = 5_000, 2**16
_ARRAYS = 6
_ANY_ORDER = {"reassoc", "contract"}
# An index that cannot be negative needs no check, and its loop can be vectorised.
_at = np.uint64


class Aligner:
    """Both models of one corpus, in which no sentence is empty. `couples` are the words that ever meet."""

    def __init__(self, source: Side, target: Side) -> None:
        self.source, self.target = source, target
        self.offsets = np.append(0, np.cumsum(np.diff(source.starts) * np.diff(target.starts)))
        if self.offsets[-1] > MAX_CELLS:
            raise InputError(f"The corpus has over {MAX_CELLS:,} possible word links.", remedy="Split it.")
        self.cells, self.couples = self._number_cells()
        self.emissions = np.ones((len(self.couples[0]), 2), dtype=np.float32)
        self.jumps = 0.6 ** np.abs(np.arange(-_REACH, _REACH + 1) - 1.0)
        self.unigrams = [np.bincount(side.ids) / len(side.ids) for side in (source, target)]
        self._longest = int(max(np.diff(side.starts).max() for side in (source, target)))

    def _number_cells(self) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """Each cell's couple, in 32 bits. Cells run source word by source word."""
        source, target = self.source, self.target
        pair = np.repeat(np.arange(len(source.starts) - 1, dtype=np.int32), np.diff(source.starts))
        first_cell = np.append(0, np.diff(target.starts)[pair].cumsum())
        cells, partners = (np.empty(self.offsets[-1], dtype=np.int32) for _ in range(2))
        met, n_partners = np.full(len(target.words), -1), np.zeros(len(source.words), dtype=np.int64)
        tokens = np.argsort(source.ids, kind="stable")
        _number(tokens, source.ids, pair, first_cell, target.ids, target.starts, met, cells, partners, n_partners)
        return cells, (np.repeat(np.arange(len(n_partners), dtype=np.int32), n_partners), partners[: n_partners.sum()])

    def train(self, *, prior: np.ndarray | float, smoothing: float, rounds: tuple[int, int]) -> None:
        """EM for so many `rounds` of each model. `prior` is a count added to each couple; `smoothing`, to each word."""
        self._estimate(np.zeros(len(self.emissions)) + prior, smoothing)
        for use_jumps in track([False] * rounds[0] + [True] * rounds[1], "Aligning words"):
            counts, jumps = np.zeros(len(self.emissions)), np.zeros(len(self.jumps))
            for first, last in self.blocks():
                forward, backward = self.posteriors(first, last, jumps, use_jumps=use_jumps).T
                agreed = np.multiply(forward, backward, dtype=float)
                np.add.at(counts, self.cells[self.offsets[first] : self.offsets[last]], agreed)
            self._estimate(np.add(counts, prior, out=counts), smoothing)
            if use_jumps:
                # The first guess counts for a few sentences, so that a tiny corpus keeps to it.
                self.jumps = jumps + 200 * self.jumps / self.jumps.sum()

    def blocks(self) -> list[tuple[int, int]]:
        """The first pair of each stretch that is aligned at once, and the pair after its last."""
        return list(pairwise([*range(0, len(self.offsets) - 1, _BLOCK), len(self.offsets) - 1]))

    def _estimate(self, counts: np.ndarray, smoothing: float) -> None:
        """Without the discount, two rare words that meet once would be their own proof."""
        for direction, (given, emitted) in enumerate([self.couples, self.couples[::-1]]):
            totals, added = np.bincount(given, counts) + smoothing, smoothing * self.unigrams[1 - direction]
            for part in (slice(first, first + _COUPLES) for first in range(0, len(counts), _COUPLES)):
                kept = np.maximum(counts[part] - _DISCOUNT, (1 - _DISCOUNT) * counts[part])
                self.emissions[part, direction] = (added.take(emitted[part]) + kept) / totals.take(given[part])

    def posteriors(
        self, first: int, last: int, jump_counts: np.ndarray | None = None, *, use_jumps: bool = True
    ) -> np.ndarray:
        """A row for every cell of these pairs, with a column for each direction."""
        out = self.emissions.view(np.int64).ravel().take(self.cells[self.offsets[first] : self.offsets[last]])
        both, counts = out.view(np.float32), np.zeros(len(self.jumps)) if jump_counts is None else jump_counts
        room = np.zeros((_ARRAYS, (self._longest + 1) ** 2))
        for direction, (given, emitted) in enumerate([(self.source, self.target), (self.target, self.source)]):
            # Each token's probability if it is left unaligned.
            alone = _NULL * self.unigrams[1 - direction][emitted.ids[emitted.starts[first] : emitted.starts[last]]]
            sizes, lengths = (np.diff(side.starts[first : last + 1]) for side in (given, emitted))
            layout = np.stack(
                [sizes, lengths, lengths.cumsum() - lengths, self.offsets[first:last] - self.offsets[first]]
            )
            # Sentences of one length share their moves.
            for size in np.unique(sizes).tolist() if use_jumps else [0]:
                own = np.ascontiguousarray(layout.T[sizes == size] if use_jumps else layout.T)
                move, taken = _moves(size, self.jumps), np.zeros((size + 1, size))
                _expect(both, direction, own, alone, move, taken, room)
                counts += np.bincount(_jumps(size).ravel() + _REACH, (taken * move).ravel(), len(counts))
        return both.reshape(-1, 2)


def _jumps(n: int) -> np.ndarray:
    """From the start (row 0) or from position i (row i + 1), to each position."""
    return (np.arange(1, n + 1) - np.arange(n + 1)[:, None]).clip(-_REACH, _REACH)


def _moves(n: int, weights: np.ndarray) -> np.ndarray:
    """The probability of each jump. The longest share one weight."""
    jumps = _jumps(n)
    move = weights[jumps + _REACH] / np.where(np.abs(jumps) == _REACH, max(n - _REACH, 1), 1)
    return move / move.sum(axis=1, keepdims=True) * (1 - _NULL)


@njit(cache=True)
def _number(
    tokens: np.ndarray,
    words: np.ndarray,
    pair: np.ndarray,
    first_cell: np.ndarray,
    target: np.ndarray,
    starts: np.ndarray,
    met: np.ndarray,
    cells: np.ndarray,
    partners: np.ndarray,
    n_partners: np.ndarray,
) -> None:
    """The `tokens` come word by word, so a target word is new to this word if its couple is older than the word."""
    n_couples = 0
    for token in tokens:
        oldest, start = n_couples - n_partners[words[token]], starts[pair[token]]
        for j in range(starts[pair[token] + 1] - start):
            other = target[start + j]
            if met[other] < oldest:
                met[other], partners[n_couples] = n_couples, other
                n_couples += 1
                n_partners[words[token]] += 1
            cells[first_cell[token] + j] = met[other]


@njit(cache=True, error_model="numpy", fastmath=_ANY_ORDER)
def _expect(
    cells: np.ndarray,
    direction: int,
    layout: np.ndarray,
    alone: np.ndarray,
    move: np.ndarray,
    taken: np.ndarray,
    room: np.ndarray,
) -> None:
    """Turn emission probabilities into posteriors, in place: by Model 1 if there are no moves."""
    links = room[0]
    for pair in range(len(layout)):
        n, m, first, offset = layout[pair, 0], layout[pair, 1], layout[pair, 2], 2 * layout[pair, 3] + direction
        row, column = (2, 2 * n) if direction else (2 * m, 2)
        for j in range(m):
            total = alone[first + j] * n / (1 - _NULL)
            for i in range(n):
                links[_at(j * n + i)] = emission = cells[_at(offset + i * row + j * column)]
                total += emission
            for i in range(0 if move.size else n):
                cells[_at(offset + i * row + j * column)] = links[_at(j * n + i)] * (1 / total)
        if move.size:
            _forward_backward(alone[first : first + m], move, taken, room)
            for j in range(m):
                for i in range(n):
                    cells[_at(offset + i * row + j * column)] = links[_at(j * n + i)]


@njit(cache=True, error_model="numpy", fastmath=_ANY_ORDER)
def _forward_backward(alone: np.ndarray, move: np.ndarray, taken: np.ndarray, room: np.ndarray) -> None:
    """`room[0]` comes as emissions, word by position, and leaves as posteriors. An unaligned word keeps the position.

    `taken` gains each move's expected count, over its probability.
    """
    links, at, linked, scale, after, ahead = room[0], room[1], room[2], room[3], room[4], room[5]
    m, n = len(alone), move.shape[1]
    for k in range(n + 1):
        at[k], after[k] = k == 0, 1.0
    for j in range(m):
        now, then, total = j * (n + 1), (j + 1) * (n + 1), alone[j]
        for i in range(n):
            ahead[i] = 0.0
        for k in range(n + 1):
            here = at[_at(now + k)]
            for i in range(n):
                ahead[i] += here * move[k, i]
        for i in range(n):
            linked[_at(j * n + i)] = ahead[i] = ahead[i] * links[_at(j * n + i)]
            total += ahead[i]
        scale[j] = shrink = 1 / total
        at[then] = at[now] * alone[j] * shrink
        for i in range(n):
            at[_at(then + i + 1)] = (at[_at(now + i + 1)] * alone[j] + ahead[i]) * shrink
    for j in range(m - 1, -1, -1):
        shrink = scale[j]
        for i in range(n):
            ahead[i] = links[_at(j * n + i)] * after[i + 1] * shrink
            links[_at(j * n + i)] = linked[_at(j * n + i)] * after[i + 1] * shrink
        for k in range(n + 1):
            here, total = at[_at(j * (n + 1) + k)], after[k] * alone[j] * shrink
            for i in range(n):
                total += move[k, i] * ahead[i]
                taken[k, i] += here * ahead[i]
            after[k] = total
