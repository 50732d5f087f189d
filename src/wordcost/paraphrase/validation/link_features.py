"""Features of a possible link between two words. None depends on the language, and -1 means that none is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cdist
from wordfreq import zipf_frequency

from wordcost.paraphrase.pairs.phrases import link_matrix, links_in
from wordcost.paraphrase.resources.grammar import CLOSED, OPEN
from wordcost.paraphrase.resources.lexicon import Relation
from wordcost.paraphrase.systems.running import Evidence

Matrices = dict[str, np.ndarray]
_AROUND = [(-1, -1), (1, 1), (-2, -2), (2, 2), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, 1), (1, -1)]


@dataclass(frozen=True)
class Cells:
    """The cells worth classifying, and their features; `matrices` and `tokens` are kept for the phrases' features."""

    rows: np.ndarray
    columns: np.ndarray
    names: list[str]
    values: np.ndarray
    matrices: Matrices
    tokens: list[Matrices]


def describe_cells(evidence: Evidence) -> Cells:
    """A word that is surely matched with itself is only considered for its match and that one's neighbours."""
    matrices, tokens = _matrices(evidence), [_tokens(evidence, side) for side in (0, 1)]
    anchors = evidence.words.same & (matrices["posterior"] > 0.9)
    free = ~anchors.any(axis=1, keepdims=True) & ~anchors.any(axis=0)
    wide = padded(anchors, 1)
    beside = wide[:-2, 1:-1] + wide[2:, 1:-1] + wide[1:-1, :-2] + wide[1:-1, 2:] > 0
    either_free = ~anchors.any(axis=1, keepdims=True) | ~anchors.any(axis=0)
    rows, columns = np.nonzero(free | (beside & either_free) | evidence.words.same_lemma | (matrices["votes"] > 0))
    named = {name: matrix[rows, columns] for name, matrix in matrices.items()}
    named |= {f"source_{name}": values[rows] for name, values in tokens[0].items()}
    named |= {f"target_{name}": values[columns] for name, values in tokens[1].items()}
    named |= dict(_surroundings(matrices, rows, columns))
    named |= {f"source_{name}": values for name, values in _gaps(anchors, rows, columns)}
    named |= {f"target_{name}": values for name, values in _gaps(anchors.T, columns, rows)}
    named["cosine"] = np.full(len(rows), evidence.similarities["cosine"])
    return Cells(rows, columns, list(named), np.array(list(named.values()), dtype=np.float32).T, matrices, tokens)


def padded(matrix: np.ndarray, width: int) -> np.ndarray:
    """With a border of zeros."""
    out = np.zeros((matrix.shape[0] + 2 * width, matrix.shape[1] + 2 * width), dtype=np.float32)
    out[width:-width, width:-width] = matrix
    return out


def _matrices(evidence: Evidence) -> Matrices:
    words, pair, bilingual = evidence.words, evidence.pair, evidence.bilingual
    unknown = np.full(words.kinds.shape, -1.0)

    def related(relation: Relation) -> np.ndarray:
        return words.related(relation).max(axis=0) if relation else unknown

    found = {name: link_matrix(pair, links_in(evidence.found[name].atomic)) for name in ("variants", "pivot")}
    found |= evidence.links
    masks = [np.array([_mask(tags) for tags in side]) for side in words.tags]
    named = {
        "form": 1.0 * words.same + words.same_lemma + words.family,
        "spelling": cdist(*pair.lower, scorer=Indel.normalized_similarity),
        "prefix": cdist(*pair.lower, scorer=Prefix.similarity),
        "synonym": words.synonyms.mean(axis=0) if words.lexicon.synonyms else unknown,
        "near": related(words.lexicon.near),
        "loose": related(words.lexicon.loose),
        "tags": 1.0 * (masks[0][:, None] & masks[1] > 0) + (masks[0][:, None] == masks[1]),
        "forward": evidence.posteriors[0],
        "backward": evidence.posteriors[1],
        "posterior": evidence.posteriors.mean(axis=0),
        "votes": np.sum(list(found.values()), axis=0),
        "pivot_high": unknown,
        "pivot_low": unknown,
        "contexts": unknown,
        **found,
    }
    if bilingual:
        both = bilingual.lemmas.probabilities(*words.lemmas)
        ones, others = (bilingual.contexts.of([[word] for word in side]) for side in pair.lower)
        named |= {"pivot_high": both.max(axis=0), "pivot_low": both.min(axis=0)}
        named["contexts"] = np.nan_to_num(ones @ others.T, nan=-1)
    # One figure for all that the lexicons say, so that a word's neighbours and rivals can be judged by it.
    hints = [words.same, 0.9 * words.family, 0.7 * named["synonym"], 0.5 * named["near"], 0.6 * named["loose"]]
    hints += [(named["spelling"] > 0.7) * 0.6, 0.8 * named["pivot_high"].clip(0) ** 0.2]
    named["lexical"] = np.max(hints, axis=0)
    if evidence.cosines is not None:
        weights = np.exp(20 * evidence.cosines[1])
        named |= {"lower_layer": evidence.cosines[0], "upper_layer": evidence.cosines[1]}
        named["attention"] = (weights / weights.sum(axis=0) + weights / weights.sum(axis=1, keepdims=True)) / 2
    return named


@lru_cache(2**10)
def _mask(tags: str) -> int:
    return sum(1 << k for k, tag in enumerate(OPEN + CLOSED) if tag in tags)


@lru_cache(2**18)
def _frequency(word: str, language: str) -> float:
    return zipf_frequency(word, language)


def _tokens(evidence: Evidence, side: int) -> Matrices:
    words = evidence.words
    # Open classes first, by the first tag; a word that may be of several comes after them.
    classes = [(OPEN + "?" + CLOSED).index(tags[0] if len(set(tags)) == 1 else "?") for tags in words.tags[side]]
    return {
        "class": np.array(classes),
        "class_before": np.array([-1, *classes[:-1]]),
        "class_after": np.array([*classes[1:], -1]),
        "frequency": np.array([_frequency(word, words.language) for word in evidence.pair.lower[side]]),
        "inflected": np.array([a != b for a, b in zip(evidence.pair.lower[side], words.lemmas[side], strict=True)]),
        "repeats": words.same_lemma.sum(axis=1 - side),
    }


def _surroundings(matrices: Matrices, rows: np.ndarray, columns: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The same evidence in the neighbouring cells, and for each word's best other partner."""
    for name in ("posterior", "lexical", "upper_layer", "attention"):
        if name not in matrices:
            continue
        wide, own = padded(matrices[name], 2), matrices[name][rows, columns]
        for down, across in _AROUND if name != "upper_layer" else _AROUND[:2]:
            yield f"{name}_{down}_{across}", wide[rows + 2 + down, columns + 2 + across]
        rivals: list[Any] = []
        for lines, chosen in ((wide, rows + 2), (wide.T, columns + 2)):
            second, first = np.sort(lines, axis=1)[chosen, -2:].T
            rivals.append(np.where(own.astype(np.float32) >= first, second, first))
        high, low = np.maximum(rivals[0], rivals[1]), np.minimum(rivals[0], rivals[1])
        yield from ((f"{name}_high_rival", high), (f"{name}_low_rival", low))
        yield from ((f"{name}_high_margin", own - low), (f"{name}_low_margin", own - high))


def _gaps(anchors: np.ndarray, own: np.ndarray, other: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Where a link lies from the nearest sure matches before and after its word, sentence ends included."""
    places, partners = np.nonzero(anchors)
    places, partners = np.r_[-1, places, anchors.shape[0]], np.r_[-1, partners, anchors.shape[1]]
    before, after = np.searchsorted(places, own) - 1, np.searchsorted(places, own, side="right")
    yield "drift_before", other - partners[before] - (own - places[before])
    yield "drift_after", other - partners[after] - (own - places[after])
    yield "gap", places[after] - places[before]
    yield "in_gap", 1.0 * (partners[before] < other) + (other < partners[after])
