"""Whether a noun phrase brings in a new entity or takes up an old one (Dubey, Keller & Sturt 2013)."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from wordcost.anaphora.mentions.phrases import Phrase
from wordcost.anaphora.resolvers.reading import Reader
from wordcost.annotation.documents import Document


class Novelty(NamedTuple):
    """A noun phrase or pronoun, its status, and the surprisal of that status in bits."""

    phrase: Phrase
    is_new: bool
    surprisal: float


def status_surprisal(is_new: bool, n_earlier: int, concentration: float) -> float:
    """After n phrases, the next is new with probability a / (a + n): the Chinese restaurant process.

    >>> status_surprisal(True, 3, 1.0), round(status_surprisal(False, 3, 1.0), 3)
    (2.0, 0.415)
    """
    return math.log2((concentration + n_earlier) / (concentration if is_new else n_earlier))


def novelties(reader: Reader, document: Document, concentration: float) -> Iterator[Novelty]:
    """Every mention but clauses, and verbs that stand for a silent subject."""
    n_earlier = 0
    for phrase, is_new, _ in reader.mentions(document):
        if phrase.form not in ("clause", "silent subject"):
            is_new = is_new or not n_earlier
            yield Novelty(phrase, is_new, status_surprisal(is_new, n_earlier, concentration))
            n_earlier += 1
