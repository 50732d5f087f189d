"""Features of a pair of phrases in the four groups of Bouamor, Max & Vilnat's Table 2."""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from wordcost.paraphrase.pairs.grid import STEPS, Boxes, among, bordered, highest, spanned
from wordcost.paraphrase.resources.contexts import ContextVectors, unit
from wordcost.paraphrase.systems.running import Evidence
from wordcost.paraphrase.systems.similarity import word_cosines
from wordcost.paraphrase.systems.words import OTHER, Words
from wordcost.paraphrase.validation.link_features import Features, unknown


def paper_features(evidence: Evidence, boxes: Boxes, *, all_similarities: bool) -> Features:
    """Names start with the group's: phrases, sentences, distribution and systems. Three similarities are slow."""
    words, (a, b, c, d) = evidence.words, boxes.T
    grid, same = words.grid, bordered(words.same)
    owner, local = grid.owner[a], grid.local(boxes).T
    similarities = evidence.similarities if all_similarities else {"cosine": word_cosines(words)}
    ones, others = (np.sort(_padded(words.forms.ids, spans), axis=1) for spans in (boxes[:, :2], boxes[:, 2:]))
    shared = (ones[:, :, None] == others[:, None]).any(axis=2) & (np.diff(ones, prepend=-1) > 0)
    stems = words.kinds[grid.cells(spanned(boxes[:, :2]), spanned(boxes[:, 2:]))] != OTHER
    runs = _repeated_runs(words)
    middles = (local[0] + local[1]) / grid.heights[owner], (local[2] + local[3]) / grid.widths[owner]
    first, last = (local[0] + local[2] == 0), (grid.room[b - 1] + grid.room[d - 1] == 2)
    named = {
        "phrases_edit_distance": cpdist(*words.texts(boxes), scorer=Levenshtein.normalized_distance),
        "phrases_same_stems": (b - a == d - c) & stems.all(axis=1),
        "phrases_same_tokens": (ones == others).all(axis=1),
        "phrases_shared_tokens": shared.sum(axis=1),
        "phrases_shorter": np.minimum(b - a, d - c),
        "phrases_longer": np.maximum(b - a, d - c),
        **{f"sentences_{name}": values[owner] for name, values in similarities.items()},
        "sentences_position": np.abs(middles[0] - middles[1]) / 2,
        "sentences_same_before": same[grid.beside(a, c, -1, -1)] | first,
        "sentences_same_after": same[grid.beside(b - 1, d - 1, 1, 1)] | last,
        "sentences_same_edge": same[grid.cells(a, c)] | same[grid.cells(b - 1, d - 1)],
        "sentences_elsewhere": (runs[a] >= b - a).astype(np.int8) + (runs[c] >= d - c),
        "distribution_cosine": _cosines(words, evidence.bilingual.contexts, boxes)
        if evidence.bilingual
        else unknown(a),
    }

    def corners(some: Boxes) -> np.ndarray:
        """One number for the start of each box, and one for its end. Two pairs' boxes share none."""
        return ((some[:, :2] + grid.owner[some[:, :1]] << 32) + some[:, 2:]).T

    for system, found in evidence.found.items():
        (starts, ends), (own_start, own_end) = corners(found), corners(boxes)
        named[f"sentences_beside_{system}"] = np.isin(own_start, ends) | np.isin(own_end, starts)
        named[f"systems_{system}"] = among(boxes, found)
    return named


def _padded(values: np.ndarray, spans: np.ndarray) -> np.ndarray:
    return np.where(spans[:, :1] + STEPS < spans[:, 1:], values[spanned(spans)], -1)


def _repeated_runs(words: Words) -> np.ndarray:
    """For each token, how many words from there on also stand in the other sentence, up to a phrase's length."""
    grid, same = words.grid, bordered(words.same)
    rows, columns = grid.rows[words.same], grid.columns[words.same]
    runs = np.cumprod([same[grid.beside(rows, columns, step, step)] for step in STEPS.tolist()], axis=0).sum(axis=0)
    return highest(np.concatenate([rows, columns]), np.tile(runs, 2), 0, len(grid.place))


def _cosines(words: Words, contexts: ContextVectors, boxes: Boxes) -> np.ndarray:
    """A phrase has its own vector, or else the mean direction of its words'."""
    own = np.vstack([contexts.of(words.forms.words), contexts.of([""])])
    sides = []
    for spans, texts in zip((boxes[:, :2], boxes[:, 2:]), words.texts(boxes), strict=True):
        vectors = contexts.of(texts)
        lacking = ~vectors.any(axis=1)
        vectors[lacking] = own[_padded(words.forms.ids, spans[lacking])].sum(axis=1)
        sides.append(unit(vectors))
    return np.nan_to_num((sides[0] * sides[1]).sum(axis=1), nan=-1)
