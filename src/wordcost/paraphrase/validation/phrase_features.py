"""Features of a pair of phrases: the four groups of Bouamor, Max & Vilnat's Table 2, and those from word links."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from rapidfuzz.distance import Levenshtein

from wordcost.paraphrase.pairs.phrases import MAX_PHRASE, Box
from wordcost.paraphrase.pairs.tokens import lemmas, stem
from wordcost.paraphrase.systems.running import Evidence
from wordcost.paraphrase.validation.link_features import Cells, Matrices, padded

_PLAUSIBLE = 0.01
_SUMMED = ("form", "lexical", "posterior", "votes", "upper_layer", "attention")


def paper_features(evidence: Evidence, boxes: Sequence[Box]) -> Matrices:
    """The paper's groups, with names that start with the group's: phrases, sentences, distribution and systems."""
    pair, language, same = evidence.pair, evidence.words.language, evidence.words.same
    a, b, c, d = np.array(boxes).T
    phrases = [pair.phrases(box) for box in boxes]
    texts = [(" ".join(one), " ".join(other)) for one, other in phrases]
    source, target = (f" {' '.join(side)} " for side in pair.lower)
    edges = padded(same, 1)
    edges[0, 0] = edges[-1, -1] = 1
    named = {
        "phrases_edit_distance": [Levenshtein.normalized_distance(*both) for both in texts],
        "phrases_same_stems": [len({tuple(stem(w, language) for w in side) for side in both}) == 1 for both in phrases],
        "phrases_same_tokens": [sorted(one) == sorted(other) for one, other in phrases],
        "phrases_shared_tokens": [len(set(one) & set(other)) for one, other in phrases],
        "phrases_shorter": np.minimum(b - a, d - c),
        "phrases_longer": np.maximum(b - a, d - c),
        **{f"sentences_{name}": np.full(len(a), value) for name, value in evidence.similarities.items()},
        "sentences_position": np.abs((a + b) / len(pair.source) - (c + d) / len(pair.target)) / 2,
        "sentences_same_before": edges[a, c],
        "sentences_same_after": edges[b + 1, d + 1],
        "sentences_same_edge": same[a, c] | same[b - 1, d - 1],
        "sentences_elsewhere": [(f" {one} " in target) + (f" {other} " in source) for one, other in texts],
        "distribution_cosine": np.full(len(a), -1),
    }
    if evidence.bilingual:
        ones, others = (evidence.bilingual.contexts.of(side) for side in zip(*phrases, strict=True))
        named["distribution_cosine"] = np.nan_to_num((ones * others).sum(axis=1), nan=-1)
    for system, found in evidence.found.items():
        starts, ends = {box[::2] for box in found.atomic}, {box[1::2] for box in found.atomic}
        named[f"sentences_beside_{system}"] = [box[::2] in ends or box[1::2] in starts for box in boxes]
        named[f"systems_{system}"] = [box in found.atomic for box in boxes]
    return {name: np.asarray(values) for name, values in named.items()}


def candidates(evidence: Evidence, chances: np.ndarray) -> list[Box]:
    """The union, and any other spans whose words are likely to be linked to each other and to nothing else."""
    scores = np.zeros((len(chances), MAX_PHRASE, chances.shape[1], MAX_PHRASE))
    _block_scores(np.log(chances), -np.log1p(-chances), scores)
    places = np.argwhere(scores > _PLAUSIBLE)
    best = places[np.argsort(-scores[scores > _PLAUSIBLE], kind="stable")[: 2 * sum(chances.shape)]]
    widened = ((a, a + rows + 1, c, c + columns + 1) for a, rows, c, columns in best.tolist())
    return sorted(evidence.union.atomic | evidence.pair.rewordings(widened))


@njit(cache=True)
def _block_scores(linked: np.ndarray, cost: np.ndarray, out: np.ndarray) -> None:
    """By start and size: the geometric mean chance of a block's links, times the chance that none leaves it."""
    n, m = linked.shape
    in_row, in_column = np.zeros(n), np.zeros(m)
    for i in range(n):
        for j in range(m):
            in_row[i] += cost[i, j]
            in_column[j] += cost[i, j]
    for a in range(n):
        inside, kept, of_rows = np.zeros(m), np.zeros(m), 0.0
        for rows in range(min(MAX_PHRASE, n - a)):
            of_rows += in_row[a + rows]
            for j in range(m):
                inside[j] += linked[a + rows, j]
                kept[j] += cost[a + rows, j]
            for c in range(m):
                total, leaving = 0.0, of_rows
                for columns in range(min(MAX_PHRASE, m - c)):
                    total += inside[c + columns]
                    leaving += in_column[c + columns] - 2 * kept[c + columns]
                    out[a, rows, c, columns] = np.exp(total / ((rows + 1) * (columns + 1)) - leaving)


def link_features(evidence: Evidence, cells: Cells, chances: np.ndarray, boxes: Sequence[Box]) -> Matrices:
    """How the chances of word links lie inside each pair of spans and around it, and what its edge words are."""
    a, b, c, d = np.array(boxes).T
    rows, columns = (
        (np.arange(size) >= low[:, None]) & (np.arange(size) < high[:, None])
        for size, low, high in ((chances.shape[0], a, b), (chances.shape[1], c, d))
    )
    steps = np.arange(MAX_PHRASE)
    # Every block is padded to the same size by repeating its last row and column.
    down, across = np.minimum(a[:, None] + steps, b[:, None] - 1), np.minimum(c[:, None] + steps, d[:, None] - 1)
    block, area = chances[down[:, :, None], across[:, None, :]], (b - a) * (d - c)

    def inside(matrix: np.ndarray) -> np.ndarray:
        return (rows @ matrix.astype(float) * columns).sum(axis=1)

    cost, wide = -np.log1p(-chances), padded(chances, 1)
    leaks = [rows @ cost.sum(axis=1) - inside(cost), columns @ cost.sum(axis=0) - inside(cost)]
    escapes = [
        (chances[down] * ~columns[:, None]).max(axis=(1, 2)),
        (chances.T[across] * ~rows[:, None]).max(axis=(1, 2)),
    ]
    named = {
        "score": inside(np.log(chances)) / area - leaks[0] - leaks[1],
        "mean": inside(chances) / area,
        "highest": block.max(axis=(1, 2)),
        "lowest": block.min(axis=(1, 2)),
        "weakest_word": np.minimum(block.max(axis=1).min(axis=1), block.max(axis=2).min(axis=1)),
        "high_leak": np.maximum(*leaks),
        "low_leak": np.minimum(*leaks),
        "high_escape": np.maximum(*escapes),
        "low_escape": np.minimum(*escapes),
        "first": chances[a, c],
        "last": chances[b - 1, d - 1],
        "before": wide[a, c],
        "after": wide[b + 1, d + 1],
        "crossed": np.maximum(wide[a, d + 1], wide[b + 1, c]),
        **{name: inside(cells.matrices[name]) / area for name in _SUMMED if name in cells.matrices},
        "best_lexical": cells.matrices["lexical"][down[:, :, None], across[:, None, :]].max(axis=(1, 2)),
        "content": np.abs(
            rows @ evidence.words.content[0].astype(int) - columns @ evidence.words.content[1].astype(int)
        ),
    }
    named["rank"] = named["score"] - np.where(_overlaps(a, b) | _overlaps(c, d), named["score"], -99).max(axis=1)
    swap = d - c > b - a
    for name, edge in (
        ("class", 0),
        ("class", 1),
        ("class_before", 0),
        ("class_after", 1),
        ("frequency", 0),
        ("frequency", 1),
    ):
        one, other = cells.tokens[0][name][(a, b - 1)[edge]], cells.tokens[1][name][(c, d - 1)[edge]]
        named |= {
            f"longer_{name}_{edge}": np.where(swap, other, one),
            f"shorter_{name}_{edge}": np.where(swap, one, other),
        }
    return named | _pivot_features(evidence, boxes)


def _overlaps(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return (starts[:, None] < ends) & (starts < ends[:, None]) & ~np.eye(len(starts), dtype=bool)


def _pivot_features(evidence: Evidence, boxes: Sequence[Box]) -> Matrices:
    both = np.full((2, len(boxes)), -1.0)
    if evidence.bilingual:
        language, phrases = evidence.words.language, [evidence.pair.phrases(box) for box in boxes]
        (ones, rows), (others, columns) = (
            np.unique([lemmas(" ".join(words), language) for words in side], return_inverse=True)
            for side in zip(*phrases, strict=True)
        )
        both = evidence.bilingual.lemmas.probabilities(ones.tolist(), others.tolist())[:, rows, columns]
    return {"pivot_high": both.max(axis=0), "pivot_low": both.min(axis=0)}
