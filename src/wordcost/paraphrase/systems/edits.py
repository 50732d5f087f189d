"""The `edits` system, after TERp (Snover et al. 2009): the cheapest edits, with block shifts and no lexicon."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from wordcost.paraphrase.pairs.grid import Grid
from wordcost.paraphrase.pairs.phrases import Box
from wordcost.paraphrase.pairs.scoring import rates, references
from wordcost.paraphrase.systems.words import OTHER, Words

RESTARTS = 100
TUNING_PAIRS = 125
_LONGEST_SHIFT, _MOST_TRIALS = 10, 500
_STEPS = (2.0, 1.4)


class Costs(NamedTuple):
    """What each edit costs. A match is free. The defaults are those of TER."""

    stem: float = 1.0
    substitution: float = 1.0
    insertion: float = 1.0
    deletion: float = 1.0
    shift: float = 1.0


def cheapest_edits(grid: Grid, kinds: np.ndarray, costs: Sequence[float] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cost of turning each source into its target, and the cells of the tokens that become one another."""
    spent, linked = np.zeros(len(grid.widths)), np.zeros(len(kinds), dtype=bool)
    _link_all(kinds, grid.offsets, grid.widths, np.array(costs, dtype=float), spent, linked)
    return spent, linked


def tune_costs(words: Words, *, restarts: int = RESTARTS, seed: int = 0) -> Costs:
    """The costs with the best atomic F on gold, by hill climbing from TER's and from random ones."""
    sure, acceptable = ([references(pair)[grade].atomic for pair in words.pairs] for grade in (0, 1))

    def single(found: list[set[Box]]) -> np.ndarray:
        return words.grid.marked([(a, c) for a, b, c, d in boxes if b - a == d - c == 1] for boxes in found)

    # For each cell, what `tally` would count if it were linked.
    tallies = np.column_stack([single(acceptable), ~words.same, single(sure)])

    def f1(costs: np.ndarray) -> float:
        linked = cheapest_edits(words.grid, words.kinds, costs)[1]
        return rates([*tallies[linked].sum(axis=0), sum(map(len, sure))])["f1"]

    def climb(costs: np.ndarray) -> tuple[float, np.ndarray]:
        best = f1(costs)
        for step in _STEPS:
            improved = True
            while improved:
                improved = False
                # Only ratios matter, so the cost of a substitution stays 1.
                for edit, factor in ((edit, factor) for edit in (0, 2, 3, 4) for factor in (step, 1 / step)):
                    moved = costs * np.where(np.arange(len(costs)) == edit, factor, 1)
                    if (found := f1(moved)) > best:
                        best, costs, improved = found, moved, True
        return best, costs

    starts = np.exp(np.random.default_rng(seed).uniform(np.log(0.05), np.log(2), (restarts, len(Costs()))))
    starts[:, 1] = 1
    _, best = max(map(climb, [np.array(Costs()), *starts]), key=lambda top: top[0])
    return Costs(*best.tolist())


@njit(cache=True)
def _link_all(
    cells: np.ndarray, offsets: np.ndarray, widths: np.ndarray, costs: np.ndarray, spent: np.ndarray, out: np.ndarray
) -> None:
    for pair in range(len(widths)):
        kinds = cells[offsets[pair] : offsets[pair + 1]].reshape(-1, widths[pair])
        becomes = np.empty(len(kinds), dtype=np.int64)
        spent[pair] = _search(kinds, costs, becomes)
        for i in range(len(kinds)):
            if becomes[i] >= 0:
                out[offsets[pair] + i * widths[pair] + becomes[i]] = True


@njit(cache=True)
def _search(kinds: np.ndarray, costs: np.ndarray, becomes: np.ndarray) -> float:
    """As in TER, shifts are chosen greedily, and only blocks that match the target are moved."""
    n, m = kinds.shape
    order, moved, best = np.arange(n), np.arange(n), np.arange(n)
    table, place, matched = np.empty((n + 1, m + 1)), np.arange(m), np.arange(m)
    spent, trials = 0.0, 0
    while True:
        lowest = now = _distance(kinds, order, costs, table)
        _trace(kinds, order, costs, table, becomes, place, matched)
        for i in range(n):
            if becomes[order[i]] >= 0 and kinds[order[i], becomes[order[i]]] != OTHER:
                continue
            for j in range(m):
                for size in range(1, min(_LONGEST_SHIFT, n - i, m - j) + 1):
                    if matched[j] or kinds[order[i + size - 1], j + size - 1] == OTHER or trials >= _MOST_TRIALS:
                        break
                    if i <= place[j] <= i + size:
                        continue
                    trials += 1
                    _shift(order, i, size, place[j] - size if place[j] > i else place[j], moved)
                    cost = _distance(kinds, moved, costs, table) + costs[4]
                    if cost < lowest - 1e-9:
                        lowest, best, moved = cost, moved, best
        if lowest == now:
            return spent + now
        order, best, spent = best, order, spent + costs[4]


@njit(cache=True)
def _shift(order: np.ndarray, start: int, size: int, new_start: int, out: np.ndarray) -> None:
    for k in range(len(order)):
        rest = k if k < new_start else k - size
        out[k] = order[start + k - new_start if 0 <= k - new_start < size else rest + size * (rest >= start)]


@njit(cache=True)
def _distance(kinds: np.ndarray, order: np.ndarray, costs: np.ndarray, table: np.ndarray) -> float:
    change, insertion, deletion = (0.0, costs[0], costs[1]), costs[2], costs[3]
    n, m = kinds.shape
    for j in range(m + 1):
        table[0, j] = j * insertion
    for i in range(n):
        word, left = order[i], (i + 1) * deletion
        table[i + 1, 0] = left
        for j in range(m):
            left = min(left + insertion, min(table[i, j] + change[kinds[word, j]], table[i, j + 1] + deletion))
            table[i + 1, j + 1] = left
    return float(table[n, m])


@njit(cache=True)
def _trace(
    kinds: np.ndarray,
    order: np.ndarray,
    costs: np.ndarray,
    table: np.ndarray,
    becomes: np.ndarray,
    place: np.ndarray,
    matched: np.ndarray,
) -> None:
    """Follow the cheapest path back. For each target token: its `place` in the source, and whether it is `matched`."""
    change = (0.0, costs[0], costs[1])
    i, j = kinds.shape
    while i or j:
        if i and j and table[i - 1, j - 1] + change[kinds[order[i - 1], j - 1]] <= table[i, j] + 1e-9:
            i, j = i - 1, j - 1
            becomes[order[i]], place[j], matched[j] = j, i, kinds[order[i], j] != OTHER
        elif i and (not j or table[i - 1, j] + costs[3] <= table[i, j] + 1e-9):
            i -= 1
            becomes[order[i]] = -1
        else:
            j -= 1
            place[j], matched[j] = i, 0
