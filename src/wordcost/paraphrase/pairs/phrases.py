"""Sentence pairs, their word links, and pairs of phrases within them."""

from collections.abc import Iterable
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

    def reversed(self) -> "Pair":
        """With source and target exchanged. It must be linked word by word."""
        sure, possible = (frozenset((j, i) for i, j in links) for links in (self.sure, self.possible))
        return Pair(self.pair_id, self.target, self.source, sure, possible)

    def rewordings(self, boxes: Iterable[Box]) -> set[Box]:
        """Those phrase pairs whose sides differ in more than case."""
        source, target = self.lower
        return {box for box in boxes if source[box[0] : box[1]] != target[box[2] : box[3]]}


def links_of(matrix: np.ndarray) -> list[Link]:
    """The true cells of a matrix of source by target tokens."""
    rows, columns = matrix.nonzero()
    return list(zip(rows.tolist(), columns.tolist(), strict=True))
