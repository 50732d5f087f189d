"""Four similarities of two sentences, in lower case. The target is the reference."""

import numpy as np

from wordcost.paraphrase.pairs.phrases import links_of
from wordcost.paraphrase.systems.edits import Costs, cheapest_edits
from wordcost.paraphrase.systems.words import OTHER, Words


def similarities(words: Words) -> dict[str, np.ndarray]:
    """For each pair, as fractions. TER is a rate of errors: 0 for the same sentence, and possibly over 1."""
    from sacrebleu.metrics.bleu import BLEU

    grid, bleu = words.grid, BLEU(tokenize="none", effective_order=True, force=True)
    texts = [map(" ".join, pair.lower) for pair in words.pairs]
    stages = [words.same, words.kinds != OTHER, words.related_either_way("synonyms")]
    return {
        "cosine": word_cosines(words),
        "bleu": np.array([bleu.sentence_score(source, [target]).score / 100 for source, target in texts]),
        "ter": cheapest_edits(grid, np.where(words.same, words.kinds, np.int8(OTHER)), Costs())[0] / grid.widths,
        "meteor": np.array([_meteor([grid.matrix(one, k) for one in stages]) for k in range(len(texts))]),
    }


def word_cosines(words: Words) -> np.ndarray:
    """For each pair, the cosine of its sentences' word counts."""
    grid, size = words.grid, len(words.forms.words)
    keys, counts = np.unique(grid.sentence * size + words.forms.ids, return_counts=True)
    norms = np.sqrt(np.bincount(keys // size, counts**2)).reshape(2, -1)
    return np.add.reduceat(words.same, grid.offsets[:-1], dtype=int) / norms[0] / norms[1]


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
