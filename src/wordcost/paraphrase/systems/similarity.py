"""Four similarities of two sentences, in lower case. The target is the reference."""

import math
from collections import Counter
from functools import cache

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from wordcost.paraphrase.pairs.phrases import links_of
from wordcost.paraphrase.systems.edits import OTHER, Costs, cheapest_edits
from wordcost.paraphrase.systems.words import Words


def similarities(words: Words) -> dict[str, float]:
    """As fractions. TER is a rate of errors: 0 for the same sentence, and possibly over 1."""
    source, target = words.pair.lower
    one, other = Counter(source), Counter(target)
    return {
        "cosine": sum(one[word] * other[word] for word in one)
        / math.hypot(*one.values())
        / math.hypot(*other.values()),
        "bleu": _bleu().sentence_score(" ".join(source), [" ".join(target)]).score / 100,
        "ter": cheapest_edits(np.where(words.same, words.kinds, np.int8(OTHER)), Costs())[0] / len(target),
        "meteor": _meteor([words.same, words.kinds != OTHER, words.synonyms[0] | words.synonyms[1]]),
    }


@cache
def _bleu() -> BLEU:
    return BLEU(tokenize="none", effective_order=True, force=True)


def _meteor(stages: list[np.ndarray]) -> float:
    """Lavie & Agarwal (2007), with alpha 0.9, beta 3 and gamma 0.5. Each stage matches the longest runs first."""
    matched: dict[int, int] = {}
    taken: set[int] = set()
    for allowed in stages:
        runs: dict[tuple[int, int], list[tuple[int, int]]] = {}
        for i, j in links_of(allowed):
            runs[i, j] = runs.get((i - 1, j - 1), [])
            runs[i, j].append((i, j))
        for i, j in sorted(runs, key=lambda link: (-len(runs[link]), abs(link[0] - link[1]))):
            if i not in matched and j not in taken:
                matched[i] = j
                taken.add(j)
    if not matched:
        return 0.0
    precision, recall = (len(matched) / size for size in stages[0].shape)
    chunks = sum(matched.get(i - 1) != j - 1 for i, j in matched.items())
    return precision * recall / (0.9 * precision + 0.1 * recall) * (1 - 0.5 * (chunks / len(matched)) ** 3)
