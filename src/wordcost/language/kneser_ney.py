"""Interpolated modified Kneser-Ney estimation (Chen & Goodman 1998)."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from wordcost.core.errors import InputError
from wordcost.core.storage import digest
from wordcost.core.text import fold, sentence_mark
from wordcost.language.ngram import END, START, UNKNOWN, Gram, NgramModel
from wordcost.language.tokens import tokenise

MAX_ORDER = 6
MAX_WORDS = 20_000_000
_FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
_NEVER = -99.0


def estimate_ngram(sentences: Sequence[Sequence[str]], language: str, order: int) -> NgramModel:
    """A model of sentences of displayed words. Unknown words get their share of the uniform distribution."""
    if not 1 <= order <= MAX_ORDER:
        raise InputError(f"An n-gram's order cannot be {order}.", remedy=f"Choose 1 to {MAX_ORDER}.")
    if sum(map(len, sentences)) > MAX_WORDS:
        raise InputError(f"The text has over {MAX_WORDS:,} words.", remedy="Train with KenLM, and load its ARPA file.")
    counts = _adjusted_counts(sentences, language, order)
    counts[0][UNKNOWN,] = 0
    probabilities: dict[Gram, float] = {(): 1 / len(counts[0])}
    backoffs: dict[Gram, float] = {}
    for level in counts:
        discounts = (0.0, *_discounts(level))
        totals: dict[Gram, float] = defaultdict(float)
        freed: dict[Gram, float] = defaultdict(float)
        for gram, count in level.items():
            totals[gram[:-1]] += count
            freed[gram[:-1]] += discounts[min(count, 3)]
        for gram, count in level.items():
            own = count - discounts[min(count, 3)]
            probabilities[gram] = (own + freed[gram[:-1]] * probabilities[gram[1:]]) / totals[gram[:-1]]
        backoffs |= {context: math.log10(freed[context] / total) for context, total in totals.items() if context}
    logs = {(START,): _NEVER} | {gram: math.log10(value) for gram, value in probabilities.items() if gram}
    fingerprint = digest("\n".join(map(" ".join, sentences)))
    return NgramModel(order, logs, backoffs, language, fingerprint, frozenset(map(sentence_mark, sentences)))


def _adjusted_counts(sentences: Sequence[Sequence[str]], language: str, order: int) -> list[Counter[Gram]]:
    """Below the top order an n-gram counts the different words before it, unless it starts the sentence."""
    counts: list[Counter[Gram]] = [Counter() for _ in range(order)]
    for sentence in sentences:
        tokens = (START, *tokenise(fold(" ".join(sentence)), language), END)
        for end in range(2, len(tokens) + 1):
            gram = tokens[max(end - order, 0) : end]
            counts[len(gram) - 1][gram] += 1
    for length in range(order - 1, 0, -1):
        counts[length - 1].update(gram[1:] for gram in counts[length])
    return counts


def _discounts(level: Counter[Gram]) -> tuple[float, ...]:
    """For counts of one, two, and three or more. A text too small to estimate them gets fixed ones."""
    n = Counter(level.values())
    if not (n[1] and n[2] and n[3]):
        return _FALLBACK_DISCOUNTS
    discounts = tuple(k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3))
    return discounts if min(discounts) > 0 else _FALLBACK_DISCOUNTS
