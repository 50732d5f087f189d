"""Distributional similarity: phrases are alike if the same words stand around them in a large corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from wordcost.paraphrase.resources.hmm import Side
from wordcost.paraphrase.resources.phrase_table import number_phrases, spell

_LONGEST, _MIN_COUNT, _N_CONTEXTS, _SIZE = 3, 5, 3000, 64


@dataclass(frozen=True)
class ContextVectors:
    """Unit vectors of the phrases that were seen often enough."""

    phrases: list[str]
    vectors: np.ndarray

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.phrases, range(len(self.phrases)), strict=True))

    def of(self, phrases: Sequence[Sequence[str]]) -> np.ndarray:
        """Each phrase's own vector, or else the mean direction of its words', or else NaN."""
        parts = [[whole] if (whole := " ".join(words)) in self._rows else words for words in phrases]
        known = [(row, self._rows[part]) for row, some in enumerate(parts) for part in some if part in self._rows]
        owners, rows = np.array(known, dtype=int).reshape(-1, 2).T
        out = (owners == np.arange(len(phrases))[:, None]).astype(np.float32) @ self.vectors[rows].astype(np.float32)
        norms = np.linalg.norm(out, axis=1, keepdims=True)
        return out / np.where(norms > 0, norms, np.nan)


def build_vectors(side: Side) -> ContextVectors:
    """Positive pointwise mutual information with the two words on either side, reduced by SVD."""
    from sklearn.utils.extmath import randomized_svd

    numbers = number_phrases(side, _LONGEST)
    sentence_start, sentence_end = (
        np.repeat(ends, np.diff(side.starts)) for ends in (side.starts[:-1], side.starts[1:])
    )
    extra, start = np.nonzero(np.arange(len(side.ids)) + np.arange(_LONGEST)[:, None] < sentence_end)
    common = np.bincount(numbers[extra, start])[numbers[extra, start]] >= _MIN_COUNT
    extra, start = extra[common], start[common]
    if not len(start):
        return ContextVectors([], np.zeros((0, 1), dtype=np.float16))
    _, first, rows = np.unique(numbers[extra, start], return_index=True, return_inverse=True)
    rank = np.argsort(np.argsort(-np.bincount(side.ids), kind="stable"))[side.ids]
    counts = sparse.csr_array((len(first), 4 * _N_CONTEXTS), dtype=np.float32)
    for slot, place in enumerate([start - 2, start - 1, start + extra + 1, start + extra + 2]):
        context = rank[place.clip(0, len(rank) - 1)]
        seen = (place >= sentence_start[start]) & (place < sentence_end[start]) & (context < _N_CONTEXTS)
        cells = (rows[seen], context[seen] + slot * _N_CONTEXTS)
        counts += sparse.csr_array((np.ones(seen.sum(), dtype=np.float32), cells), shape=counts.shape)
    table, smoothed = counts.tocoo(), counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1)[table.row] * smoothed[table.col] / max(smoothed.sum(), 1)
    table.data = np.log(table.data / expected).clip(0)
    left, values, _ = randomized_svd(table.tocsr(), min(_SIZE, len(first)), n_iter=3, random_state=0)
    vectors = left * np.sqrt(values)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return ContextVectors(spell(side, start[first], extra[first] + 1), vectors.astype(np.float16))
