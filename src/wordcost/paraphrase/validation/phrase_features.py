"""The pairs of phrases that word links suggest, and their features from those links."""

import math

import numpy as np
from numba import njit

from wordcost.paraphrase.pairs.grid import STEPS, Boxes, Grid, bordered, highest, rivals, united
from wordcost.paraphrase.pairs.phrases import MAX_PHRASE
from wordcost.paraphrase.resources.rows import row_numbers
from wordcost.paraphrase.systems.running import Evidence
from wordcost.paraphrase.validation.link_features import Cells, Features, unknown

# No link is taken to be less likely than this.
LEAST = 1e-4
_PLAUSIBLE = math.log(0.01)
_SUMMED = ("form", "lexical", "posterior", "votes", "upper_layer", "attention")
_EDGES = [("class", 0), ("class", 1), ("class_before", 0), ("class_after", 1), ("frequency", 0), ("frequency", 1)]


def candidates(evidence: Evidence, chances: np.ndarray) -> Boxes:
    """The union, and any other spans whose words are likely to be linked to each other and to nothing else."""
    grid, cost = evidence.words.grid, -np.log1p(-chances)
    sizes = np.column_stack([grid.heights, grid.widths, grid.offsets[:-1], grid.starts[:-1].reshape(2, -1).T])
    # Only the rows that are filled take any memory.
    boxes, scores = np.empty((len(cost) * MAX_PHRASE**2, 4), dtype=np.int64), np.empty(len(cost) * MAX_PHRASE**2)
    n_found = _plausible(
        sizes, np.log(chances), cost, grid.totals(cost), np.zeros((2, grid.widths.max())), boxes, scores
    )
    owner = grid.owner[boxes[:n_found, 0]]
    rank = np.arange(n_found) - np.searchsorted(owner, owner)
    best = boxes[np.lexsort([-scores[:n_found], owner])[rank < 2 * (grid.heights + grid.widths)[owner]]]
    return united(evidence.union, evidence.words.rewordings(best))


@njit(cache=True)
def _plausible(
    sizes: np.ndarray,
    linked: np.ndarray,
    cost: np.ndarray,
    totals: np.ndarray,
    sums: np.ndarray,
    boxes: np.ndarray,
    scores: np.ndarray,
) -> int:
    """A block's score is the log of the geometric mean chance of its links, times the chance that none leaves it."""
    inside, kept, n_found = sums[0], sums[1], 0
    for pair in range(len(sizes)):
        n, m, offset, top, left = sizes[pair, 0], sizes[pair, 1], sizes[pair, 2], sizes[pair, 3], sizes[pair, 4]
        for a in range(n):
            of_rows = 0.0
            for rows in range(min(MAX_PHRASE, n - a)):
                of_rows += totals[top + a + rows]
                for j in range(m):
                    inside[j] = (inside[j] if rows else 0.0) + linked[offset + (a + rows) * m + j]
                    kept[j] = (kept[j] if rows else 0.0) + cost[offset + (a + rows) * m + j]
                for c in range(m):
                    total, leaving = 0.0, of_rows
                    for columns in range(min(MAX_PHRASE, m - c)):
                        total += inside[c + columns]
                        leaving += totals[left + c + columns] - 2 * kept[c + columns]
                        area = (rows + 1) * (columns + 1)
                        if total > (_PLAUSIBLE + leaving) * area:
                            scores[n_found] = total / area - leaving
                            boxes[n_found, 0], boxes[n_found, 1] = top + a, top + a + rows + 1
                            boxes[n_found, 2], boxes[n_found, 3] = left + c, left + c + columns + 1
                            n_found += 1
    return n_found


def link_features(evidence: Evidence, cells: Cells, chances: np.ndarray, boxes: Boxes) -> Features:
    """How the chances of word links lie inside each pair of spans and around it, and what its edge words are."""
    words, grid, (a, b, c, d) = evidence.words, evidence.words.grid, boxes.T
    blocks, area = grid.blocks(boxes), (b - a) * (d - c)
    real = ((b - a)[:, None] > STEPS)[:, :, None] & ((d - c)[:, None] > STEPS)[:, None]
    within, firsts, block = blocks[real], area.cumsum() - area, chances[blocks]

    def inside(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, firsts, dtype=float)

    cost, wide = -np.log1p(-chances), bordered(chances)
    leaks = span_sums(grid.totals(cost), boxes) - inside(cost[within])
    escapes, best = _escapes(grid, chances, boxes), block.max(axis=2)
    named = {
        "score": inside(np.log(chances[within])) / area - leaks[0] - leaks[1],
        "mean": inside(chances[within]) / area,
        "highest": best.max(axis=1),
        "lowest": np.minimum.reduceat(chances[within], firsts),
        "weakest_word": np.minimum(block.max(axis=1).min(axis=1), best.min(axis=1)),
        "high_leak": np.maximum(*leaks),
        "low_leak": np.minimum(*leaks),
        "high_escape": np.maximum(*escapes),
        "low_escape": np.minimum(*escapes),
        "first": block[:, 0, 0],
        "last": block[:, -1, -1],
        "before": wide[grid.beside(a, c, -1, -1)],
        "after": wide[grid.beside(b - 1, d - 1, 1, 1)],
        "crossed": np.maximum(wide[grid.beside(a, d - 1, -1, 1)], wide[grid.beside(b - 1, c, 1, -1)]),
        **{name: inside(cells.matrices[name][within]) / area for name in _SUMMED if name in cells.matrices},
        "best_lexical": np.maximum.reduceat(cells.matrices["lexical"][within], firsts),
        "content": np.abs(np.subtract(*span_sums(words.content, boxes))),
    }
    named["rank"] = named["score"] - best_overlapping(boxes, named["score"])
    swap = d - c > b - a
    for name, edge in _EDGES:
        one, other = cells.tokens[name][(a, b - 1)[edge]], cells.tokens[name][(c, d - 1)[edge]]
        named[f"longer_{name}_{edge}"] = np.where(swap, other, one)
        named[f"shorter_{name}_{edge}"] = np.where(swap, one, other)
    both = np.stack([unknown(a), unknown(a)])
    if evidence.bilingual:
        table = evidence.bilingual.lemmas
        both = table.probabilities(*(row_numbers(table.rows, side) for side in words.texts(boxes, by_lemma=True)))
    return named | {"pivot_high": np.maximum(*both), "pivot_low": np.minimum(*both)}


def span_sums(values: np.ndarray, boxes: Boxes) -> np.ndarray:
    """The sums of the tokens' values over the source spans, and over the target spans."""
    tokens = boxes[:, ::2].T[:, :, None] + STEPS
    return np.where(tokens < boxes[:, 1::2].T[:, :, None], values.take(tokens, mode="clip"), 0).sum(axis=2)


def best_overlapping(boxes: Boxes, scores: np.ndarray) -> np.ndarray:
    """For each box, the highest score of the others that share a token with it, or -99."""
    tokens = (boxes[:, ::2, None] + STEPS).reshape(len(boxes), -1)
    owner, step = np.nonzero(tokens < boxes[:, 1::2].repeat(MAX_PHRASE, axis=1))
    return np.maximum.reduceat(rivals(tokens[owner, step], scores[owner], -99), np.flatnonzero(step == 0))


def _escapes(grid: Grid, chances: np.ndarray, boxes: Boxes) -> list[np.ndarray]:
    """The likeliest link from each source span to a word outside its target span, and the reverse."""
    likely, found = np.flatnonzero(chances > LEAST), []
    for side, (own, other) in enumerate([(grid.rows, grid.columns), (grid.columns, grid.rows)]):
        (first, last), (low, high) = boxes[:, 2 * side :][:, :2].T, boxes[:, 2 - 2 * side :][:, :2].T
        cells = likely[np.argsort(own[likely], kind="stable")]
        before = np.append(0, np.bincount(own[cells], minlength=len(grid.place)).cumsum())
        counts = before[last] - before[first]
        box = np.repeat(np.arange(len(boxes)), counts)
        cells = cells[np.arange(len(box)) + (before[first] - counts.cumsum() + counts)[box]]
        outside = (other[cells] < low[box]) | (other[cells] >= high[box])
        tops = highest(box[outside], chances[cells[outside]], LEAST, len(boxes))
        found.append(np.where(grid.place[low] + grid.room[high - 1] > 1, tops, 0))
    return found
