"""The most probable partial analyses of a prefix, found exactly: a best-first search guided by a Viterbi chart.

A partial analysis is a tree over the tokens so far, whose phrases around the last token are open. Its probability
is that of all the trees that complete it, so the analyses of a prefix share out the prefix's probability.
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wordcost.syntax.network import Choices, Network

OPEN = "…"
_NEVER = -np.inf
# Goals and pieces of output are linked lists (head, rest), which the search's branches share.
_Linked = tuple[Any, Any] | None
_Goal = tuple[bool, int, int, int]


class _Search:
    """`symbols[j, i, X]` is the best log weight of X from j to i, and `rest[i][j, s]` that of the way on from s.

    What ends at the last position is open: any state will do there.
    """

    def __init__(self, network: Network, tokens: Sequence[Choices]) -> None:
        self.network, self.n, self.steps, self.chance = network, len(tokens), network.steps, np.log(network.chance)
        self.symbols = np.full((self.n + 1, self.n + 1, len(network.names)), _NEVER)
        self.rest = [np.full((i + 1, len(network.stop)), _NEVER) for i in range(self.n + 1)]
        for j, token in enumerate(tokens):
            for tag, chance in token:
                self.symbols[j, j + 1, tag] = math.log(chance)
        self.rest[self.n][self.n] = 0
        for i in range(self.n + 1):
            if i < self.n:
                np.log(network.stop, where=network.stop > 0, out=self.rest[i][i])
            for j in range(min(i, self.n - 1), -1, -1):
                self._fill(j, i)

    def _fill(self, j: int, i: int) -> None:
        network, row = self.network, self.rest[i][j]
        phrases = np.flatnonzero(np.diff(network.states))
        splits = slice(j, i + 1)
        # Empty and single children make a span depend on itself, so go round until nothing improves.
        while True:
            live = np.flatnonzero(np.isfinite(self.symbols[j, splits]).any(axis=0)[network.child])
            ways = self.symbols[j, splits][:, network.child[live]] + self.rest[i][splits][:, network.target[live]]
            before = row.copy(), self.symbols[j, i].copy()
            np.maximum.at(row, network.source[live], ways.max(axis=0) + self.chance[live])
            self.symbols[j, i, phrases] = row[network.states[phrases]]
            if (row == before[0]).all() and (self.symbols[j, i] == before[1]).all():
                return
            splits = slice(j, i + 1, max(i - j, 1))

    def expand(self, goal: _Goal, words: Sequence[str]) -> Iterator[tuple[float, str, list[_Goal]]]:
        """Each way to meet a goal: how far it falls short of the best, what it writes, and the goals that it leaves."""
        network, (is_symbol, which, j, i) = self.network, goal
        if is_symbol:
            name = network.names[which]
            if network.states[which] == network.states[which + 1]:
                yield 0, f" ({name} {words[j]})" if name else f" {words[j]}", []
            else:
                yield 0, f" ({name}", [(False, network.states[which], j, i)]
            return
        if j == self.n:
            yield 0, f" {OPEN})" if network.stop[which] < 1 else ")", []
            return
        best = self.rest[i][j, which]
        if j == i and network.stop[which]:
            yield math.log(network.stop[which]) - best, ")", []
        for step in range(self.steps[which], self.steps[which + 1]):
            child, target = network.child[step], network.target[step]
            ways = self.symbols[j, j : i + 1, child] + self.rest[i][j:, target] + self.chance[step]
            for k in np.flatnonzero(np.isfinite(ways)).tolist():
                yield ways[k] - best, "", [(True, child, j, j + k), (False, target, j + k, i)]


def partial_analyses(network: Network, tokens: Sequence[Choices], words: Sequence[str]) -> Iterator[tuple[float, str]]:
    """Each analysis's log2 probability and its brackets, from the most probable on. There may be no end of them."""
    search = _Search(network, tokens)
    best = search.symbols[0, len(tokens), 0]
    # Of equal branches the newest goes first, so that each analysis is finished before the next is begun.
    age = itertools.count(0, -1)
    heap: list[tuple[float, int, float, _Linked, _Linked]] = [(0, 0, best, ((True, 0, 0, len(tokens)), None), None)]
    while heap and best > _NEVER:
        _, _, weight, goals, written = heapq.heappop(heap)
        if goals is None:
            yield weight / math.log(2), _joined(written)
            continue
        for loss, piece, more in search.expand(goals[0], words):
            left = goals[1]
            for goal in reversed(more):
                left = (goal, left)
            heapq.heappush(heap, (round(-weight - loss, 9), next(age), weight + loss, left, (piece, written)))


def _joined(written: _Linked) -> str:
    """The brackets, without those of the symbols that Markovisation adds."""
    pieces: list[str] = []
    while written:
        piece, written = written
        pieces.append(piece)
    text, hidden = "", []
    for piece in reversed(pieces):
        if piece.startswith(" (") and " " not in piece[1:]:
            hidden.append(piece.startswith(" (@"))
            piece *= not hidden[-1]
        elif piece in (")", f" {OPEN})") and hidden.pop():
            piece = piece[:-1]
        text += piece
    return text.strip()
