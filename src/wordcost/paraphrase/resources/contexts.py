"""Distributional similarity: phrases are alike if the same words stand around them in a large corpus."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from wordcost.core.progress import track
from wordcost.paraphrase.pairs.side import Side
from wordcost.paraphrase.resources.rows import NamedRows, row_numbers

_LONGEST, _MIN_COUNT, _N_CONTEXTS, _SIZE = 3, 5, 3000, 64


@dataclass(frozen=True)
class ContextVectors(NamedRows):
    """Unit vectors of the phrases that were seen often enough."""

    vectors: np.ndarray

    @cached_property
    def _bordered(self) -> np.ndarray:
        return np.vstack([self.vectors, np.zeros(self.vectors.shape[1])], dtype=np.float32, casting="same_kind")

    def of(self, phrases: Iterable[str]) -> np.ndarray:
        """Each phrase's own vector, or zeros."""
        return self._bordered[row_numbers(self.rows, phrases)]


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row's direction, or NaN if it has none."""
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(norms > 0, norms, np.nan)


def build_vectors(side: Side) -> ContextVectors:
    """Positive pointwise mutual information with the two words on either side, reduced by SVD."""
    from sklearn.utils.extmath import randomized_svd

    sizes = np.diff(side.starts)
    place = (np.arange(len(side.ids)) - np.repeat(side.starts[:-1], sizes)).astype(np.int8)
    room = np.repeat(sizes.astype(np.int8), sizes) - place
    rank = np.argsort(np.argsort(-np.bincount(side.ids), kind="stable")).astype(np.int32)[side.ids]
    phrases, parts, starts = [], [], np.arange(len(side.ids), dtype=np.int32)
    for length in track(range(1, _LONGEST + 1), "Counting contexts"):
        # Rows are in the order in which their words first follow one another, even across sentences.
        starts = starts[starts <= len(side.ids) - length]
        numbers, whole = side.number_phrases(starts, np.full(len(starts), length, np.int8)), room[starts] >= length
        common = np.bincount(numbers[whole], minlength=numbers.max(initial=0) + 1) >= _MIN_COUNT
        starts, numbers, whole = (part[common[numbers]] for part in (starts, numbers, whole))
        rows, own = (common.cumsum(dtype=np.int32) - 1)[numbers[whole]], starts[whole]
        example = np.zeros(common.sum(), dtype=np.int32)
        example[rows] = own
        phrases += side.spell(example, np.full(len(example), length))
        slots = []
        for step in (-2, -1, length, length + 1):
            context = rank.take(own + step, mode="clip")
            seen = (place[own] >= -step) & (room[own] > step) & (context < _N_CONTEXTS)
            cells = np.ones(seen.sum(), dtype=np.float32), (rows[seen], context[seen])
            slots.append(sparse.csr_array(cells, shape=(len(example), _N_CONTEXTS)))
        parts.append(sparse.hstack(slots, format="csr"))
    if not phrases:
        return ContextVectors([], np.zeros((0, 1), dtype=np.float16))
    counts = sparse.vstack(parts, format="csr")
    del parts
    smoothed = counts.sum(axis=0) ** 0.75
    expected = np.repeat(counts.sum(axis=1), np.diff(counts.indptr)) * smoothed[counts.indices] / max(smoothed.sum(), 1)
    counts.data = np.log(counts.data / expected).clip(0)
    counts.eliminate_zeros()
    left, values, _ = randomized_svd(counts, min(_SIZE, len(phrases)), n_iter=3, random_state=0)
    vectors = left * np.sqrt(values)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return ContextVectors(phrases, vectors.astype(np.float16))
