"""Sentence pairs, and the phrase pairs that word links imply (Och & Ney 2004; Cohn, Callison-Burch & Lapata 2008)."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordcost.core.text import Span
from wordcost.paraphrase.pairs.tokens import Tokens, folded

Link = tuple[int, int]
# Source start and end, then target start and end: tokens from 0, ends excluded.
Box = tuple[int, int, int, int]
MAX_PHRASE = 5
MAX_SENTENCE = 200


@dataclass(frozen=True)
class Pair:
    """Two related sentences. In gold, `possible` holds the links that are not `sure`.

    Gold that is aligned by chunk has each side's `chunks`, and links every word of one to every word of the other.
    """

    pair_id: str
    source: Tokens
    target: Tokens
    sure: frozenset[Link] = frozenset()
    possible: frozenset[Link] = frozenset()
    chunks: tuple[frozenset[Span], frozenset[Span]] | None = None

    @cached_property
    def lower(self) -> tuple[Tokens, Tokens]:
        """Both sides in lower case."""
        return folded(self.source), folded(self.target)

    def phrases(self, box: Box) -> tuple[Tokens, Tokens]:
        """The lower-case tokens of a phrase pair."""
        return self.lower[0][box[0] : box[1]], self.lower[1][box[2] : box[3]]

    def rewordings(self, boxes: Iterable[Box]) -> set[Box]:
        """Those phrase pairs whose sides differ in more than case."""
        source, target = self.lower
        return {box for box in boxes if source[box[0] : box[1]] != target[box[2] : box[3]]}


def consistent_pairs(links: Collection[Link], longest: int = MAX_PHRASE) -> set[Box]:
    """Pairs of spans that no link leaves, and whose four edge words are linked.

    >>> sorted(consistent_pairs({(0, 0), (1, 1), (1, 2)}))
    [(0, 1, 0, 1), (0, 2, 0, 3), (1, 2, 1, 3)]
    """
    rows: dict[int, list[int]] = {}
    columns: dict[int, list[int]] = {}
    for i, j in sorted(links):
        rows.setdefault(i, []).append(j)
        columns.setdefault(j, []).append(i)
    found = set()
    for start, first in rows.items():
        low, high = first[0], first[-1]
        for last in range(start, start + longest):
            if last not in rows:
                continue
            low, high = min(low, rows[last][0]), max(high, rows[last][-1])
            if high - low >= longest:
                break
            if all(start <= columns[j][0] and columns[j][-1] <= last for j in range(low, high + 1) if j in columns):
                found.add((start, last + 1, low, high + 1))
    return found


def atomic_pairs(consistent: Collection[Box]) -> set[Box]:
    """Those consistent pairs that contain no smaller one.

    A consistent pair is fixed by its source span, so only those spans need to be compared.
    """
    spans = {box[:2] for box in consistent}
    return {
        (a, b, c, d)
        for a, b, c, d in consistent
        if not any((x, y) in spans for x in range(a, b) for y in range(x + 1, b + 1) if y - x < b - a)
    }


def links_of(matrix: np.ndarray) -> list[Link]:
    """The true cells of a matrix of source by target tokens."""
    rows, columns = matrix.nonzero()
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def links_in(boxes: Iterable[Box]) -> frozenset[Link]:
    """Every word of each phrase linked to every word of its counterpart."""
    return frozenset((i, j) for a, b, c, d in boxes for i in range(a, b) for j in range(c, d))


def link_matrix(pair: Pair, links: Iterable[Link]) -> np.ndarray:
    """Links as a matrix of source by target tokens."""
    matrix = np.zeros((len(pair.source), len(pair.target)), dtype=bool)
    for link in links:
        matrix[link] = True
    return matrix


def mutual_best(scores: np.ndarray) -> np.ndarray:
    """The cells that are the highest of both their row and their column."""
    return (scores >= scores.max(axis=1, keepdims=True)) & (scores >= scores.max(axis=0, keepdims=True))
