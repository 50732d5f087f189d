"""The most probable analyses of a prefix or a sentence, found exactly: a best-first search guided by a Viterbi chart.

A partial analysis is a tree over the tokens so far, whose phrases around the last token are open. Its probability
is that of all the trees that complete it, so the analyses of a prefix share out the prefix's probability.
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from wordcost.syntax.network import Choices, Network
from wordcost.syntax.nodes import Span
from wordcost.syntax.viterbi import Arcs, fill_spans

OPEN = "…"
_NEVER, _ROUNDING = -np.inf, 1e-7
# Ways on that are kept, 200 MB of them. Others are worked out again when they are needed.
_MOST_KEPT = 25_000_000
# Goals and pieces of output are linked lists (head, rest), which the search's branches share.
_Linked = tuple[Any, Any] | None
_Goal = tuple[bool, int, int, int]


def _fill(arcs: Arcs, symbols: np.ndarray, ending: np.ndarray, open_end: int | None, i: int) -> np.ndarray:
    if i == open_end:
        return fill_spans(arcs, symbols, np.zeros_like(ending), i, i - 1)
    return fill_spans(arcs, symbols, ending, i, i)


class _Search:
    """`symbols[j, i, X]` is the best log weight of X from j to i, and `rest(i)[j, s]` that of the way on from s.

    If it `is_open`, so is what ends at the last position: any state will do there.
    """

    def __init__(self, network: Network, tokens: Sequence[Choices], *, is_open: bool) -> None:
        self.network, self.n, self.steps, self.chance = network, len(tokens), network.steps, np.log(network.chance)
        self.is_open = is_open
        ending = np.log(network.stop, where=network.stop > 0, out=np.full(len(network.stop), _NEVER))
        self.symbols = np.full((self.n + 1, self.n + 1, len(network.names)), _NEVER)
        for j, token in enumerate(tokens):
            for tag, chance in token:
                self.symbols[j, j + 1, tag] = math.log(chance)
        # The cache must not refer to the search, or its memory would wait for the garbage collector.
        fill = partial(_fill, Arcs.of(network), self.symbols, ending, self.n if is_open else None)
        self.rest = lru_cache(max(_MOST_KEPT // ((self.n + 1) * len(ending) + 1), 2))(fill)
        for i in range(self.n + 1):
            self.rest(i)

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
        if j == self.n and self.is_open:
            yield 0, f" {OPEN})" if network.stop[which] < 1 else ")", []
            return
        rest, steps = self.rest(i), slice(self.steps[which], self.steps[which + 1])
        if j == i and network.stop[which]:
            yield math.log(network.stop[which]) - rest[j, which], ")", []
        children, targets = network.child[steps], network.target[steps]
        losses = (self.symbols[j, j : i + 1, children] + rest[j:, targets].T).T + self.chance[steps] - rest[j, which]
        for step, k in np.argwhere((_NEVER if self.is_open else -_ROUNDING) < losses.T).tolist():
            yield losses[k, step], "", [(True, children[step], j, j + k), (False, targets[step], j + k, i)]

    def derivations(self, words: Sequence[str]) -> Iterator[tuple[float, list[str]]]:
        """Each one's log weight and what it writes, from the best on."""
        best = self.symbols[0, self.n, 0]
        # Of equal branches the newest goes first, so that each analysis is finished before the next is begun.
        age = itertools.count(0, -1)
        heap: list[tuple[float, int, float, _Linked, _Linked]] = [(0, 0, best, ((True, 0, 0, self.n), None), None)]
        while heap and best > _NEVER:
            _, _, weight, goals, written = heapq.heappop(heap)
            if goals is None:
                yield weight, _in_order(written)
                continue
            for loss, piece, more in self.expand(goals[0], words):
                left = goals[1]
                for goal in reversed(more):
                    left = (goal, left)
                heapq.heappush(heap, (round(-weight - loss, 9), next(age), weight + loss, left, (piece, written)))


def partial_analyses(network: Network, tokens: Sequence[Choices], words: Sequence[str]) -> Iterator[tuple[float, str]]:
    """Each analysis's log2 probability and its brackets, from the most probable on. There may be no end of them."""
    for weight, pieces in _Search(network, tokens, is_open=True).derivations(words):
        yield weight / math.log(2), _joined(pieces)


def best_tree(network: Network, tokens: Sequence[Choices]) -> list[Span] | None:
    """The phrases of a whole sentence's most probable tree, if it has one."""
    _, pieces = next(_Search(network, tokens, is_open=False).derivations(["_"] * len(tokens)), (0, None))
    if pieces is None:
        return None
    phrases, place = {f" ({name}" for name in itertools.compress(network.names, network.is_phrase)}, 0
    spans, opened = list[list[int]](), list[list[int]]()
    for piece in filter(None, pieces):
        if piece == ")":
            opened.pop().append(place)
        elif _opens(piece):
            opened.append([place])
            if piece in phrases:
                spans.append(opened[-1])
        else:
            place += 1
    return [(start, end) for start, end in spans]


def _in_order(written: _Linked) -> list[str]:
    pieces = []
    while written:
        piece, written = written
        pieces.append(piece)
    return pieces[::-1]


def _opens(piece: str) -> bool:
    return piece.startswith(" (") and " " not in piece[1:]


def _joined(pieces: list[str]) -> str:
    """The brackets, without those of the symbols that Markovisation adds."""
    text, hidden = "", []
    for piece in pieces:
        if _opens(piece):
            hidden.append(piece.startswith(" (@"))
            piece *= not hidden[-1]
        elif piece in (")", f" {OPEN})") and hidden.pop():
            piece = piece[:-1]
        text += piece
    return text.strip()
