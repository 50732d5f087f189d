"""Counts of phrases and their translations, from an aligned bilingual corpus (Koehn, Och & Marcu 2003)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse

from wordcost.core.text import bare
from wordcost.paraphrase.pairs.tokens import lemmas, stem
from wordcost.paraphrase.resources.hmm import Aligner, Side

LONGEST = 4
_BLOCK = 20_000


@dataclass(frozen=True)
class PhraseTable:
    """`counts` is phrases by foreign phrases, less those foreign ones that only ever translate one phrase.

    `totals` is how often each phrase was seen with any translation, and `foreign_totals` the same for each column.
    """

    phrases: list[str]
    counts: sparse.csr_array
    totals: np.ndarray
    foreign_totals: np.ndarray

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each phrase's row."""
        return dict(zip(self.phrases, range(len(self.phrases)), strict=True))

    @cached_property
    def _scaled(self) -> sparse.csr_array:
        return (self.counts @ sparse.diags_array(self.foreign_totals**-0.5)).tocsr().sorted_indices()

    @cached_property
    def _transposed(self) -> sparse.csr_array:
        return self._scaled.T.tocsr()

    def probabilities(self, ones: Sequence[str], others: Sequence[str]) -> np.ndarray:
        """p(other | one) and p(one | other), each summed over foreign phrases: 2 by ones by others."""
        rows, columns = (np.array([self.rows.get(one, -1) for one in side], dtype=np.int64) for side in (ones, others))
        shared, scaled = np.zeros((len(rows), len(columns))), self._scaled
        _dots(scaled.indptr, scaled.indices, scaled.data, rows, columns, shared)
        return np.stack([shared / self.totals[rows, None], shared / self.totals[columns]])

    def round_trips(self, phrase: str, back: "PhraseTable") -> tuple[np.ndarray, np.ndarray]:
        """Rows of `back`, and how often each would come of translating every occurrence of a phrase and back."""
        found = self._scaled[[self.rows[phrase]]] @ back._transposed
        return found.indices, found.data

    def by_lemma(self, language: str) -> "PhraseTable":
        """The table in which the forms of a phrase are one row."""
        groups, names = pd.factorize(np.array([lemmas(phrase, language) for phrase in self.phrases], dtype=object))
        pool = sparse.csr_array((np.ones(len(groups), dtype=np.int32), (groups, np.arange(len(groups)))))
        return PhraseTable(names.tolist(), pool @ self.counts, pool @ self.totals, self.foreign_totals)


def number_phrases(side: Side, longest: int) -> np.ndarray:
    """By length and starting token, a number that is the same for the same words. Sentence ends are ignored."""
    numbers = [side.ids]
    for length in range(1, longest):
        extended = pd.factorize(numbers[-1] * len(side.words) + np.roll(side.ids, -length))[0]
        numbers.append(extended + numbers[-1].max() + 1)
    return np.array(numbers, dtype=np.int32)


def spell(side: Side, starts: np.ndarray, lengths: np.ndarray) -> list[str]:
    """The phrases at these places."""
    text = np.array(side.words, dtype=object)[side.ids].tolist()
    return [
        " ".join(text[start : start + length]) for start, length in zip(starts.tolist(), lengths.tolist(), strict=True)
    ]


def build_table(own: Side, foreign: Side, language: str) -> PhraseTable:
    """Align the corpus by stems and count its consistent pairs. Foreign phrases are told apart by their stems."""
    other = "fr" if language == "en" else "en"
    foreign = foreign.renamed(stem(word, other) for word in foreign.words)
    start, length, foreign_start, foreign_length = _aligned_phrases(own, foreign, language)
    _, first, rows = np.unique(number_phrases(own, LONGEST)[length - 1, start], return_index=True, return_inverse=True)
    columns = pd.factorize(number_phrases(foreign, LONGEST)[foreign_length - 1, foreign_start])[0]
    size = (len(first), columns.max(initial=-1) + 1)
    counts = sparse.csr_array((np.ones(len(rows), dtype=np.int32), (rows, columns)), shape=size)
    totals, foreign_totals = counts.sum(axis=1), counts.sum(axis=0)
    shared = np.bincount(counts.indices, minlength=size[1]) > 1
    counts = counts[:, shared]
    useful = (np.diff(counts.indptr) > 0) | (totals > 1) | (length[first] == 1)
    phrases = spell(own, start[first[useful]], length[first[useful]])
    return PhraseTable(phrases, counts[useful], totals[useful], foreign_totals[shared])


def _aligned_phrases(own: Side, foreign: Side, language: str) -> np.ndarray:
    aligner = Aligner(own.renamed(stem(word, language) for word in own.words), foreign)
    aligner.train(prior=0.0, smoothing=1.0, rounds=(3, 2))
    is_word = np.array([bool(bare(word)) for word in own.words])[own.ids]
    found = []
    for first in range(0, len(own.starts) - 1, _BLOCK):
        last = min(first + _BLOCK, len(own.starts) - 1)
        links = aligner.posteriors(first, last).mean(axis=0) > 0.45
        out = np.empty((4, LONGEST * (own.starts[last] - own.starts[first])), dtype=np.int32)
        n_found = _extract(links, own.starts[first : last + 1], foreign.starts[first : last + 1], is_word, out)
        found.append(out[:, :n_found].copy())
    return np.hstack(found)


@njit(cache=True)
def _extract(links: np.ndarray, own: np.ndarray, foreign: np.ndarray, is_word: np.ndarray, out: np.ndarray) -> int:
    """`consistent_pairs` for a whole corpus, without those that hold punctuation: a start and a length each side."""
    offset = found = 0
    for pair in range(len(own) - 1):
        n, m = own[pair + 1] - own[pair], foreign[pair + 1] - foreign[pair]
        in_column = np.zeros(m, dtype=np.int64)
        for cell in range(n * m):
            in_column[cell % m] += links[offset + cell]
        for start in range(n):
            low, high, inside = m, -1, 0
            for last in range(start, min(start + LONGEST, n)):
                before = inside
                for j in range(m):
                    if links[offset + last * m + j]:
                        low, high, inside = min(low, j), max(high, j), inside + 1
                if not inside or high - low >= LONGEST or not is_word[own[pair] + last]:
                    break
                leaving = -inside
                for j in range(low, high + 1):
                    leaving += in_column[j]
                if inside > before and not leaving:
                    out[0, found], out[1, found] = own[pair] + start, last - start + 1
                    out[2, found], out[3, found] = foreign[pair] + low, high - low + 1
                    found += 1
        offset += n * m
    return found


@njit(cache=True)
def _dots(
    starts: np.ndarray, keys: np.ndarray, values: np.ndarray, rows: np.ndarray, columns: np.ndarray, out: np.ndarray
) -> None:
    """Dot products of sparse rows. The shorter is sought in the longer, as *the* has thousands of translations."""
    for i in range(len(rows)):
        for j in range(len(columns)):
            short, long = rows[i], columns[j]
            if short < 0 or long < 0:
                continue
            if starts[short + 1] - starts[short] > starts[long + 1] - starts[long]:
                short, long = long, short
            low = starts[long]
            for k in range(starts[short], starts[short + 1]):
                high = starts[long + 1]
                while low < high:
                    middle = (low + high) // 2
                    if keys[middle] < keys[k]:
                        low = middle + 1
                    else:
                        high = middle
                if low < starts[long + 1] and keys[low] == keys[k]:
                    out[i, j] += values[k] * values[low]
