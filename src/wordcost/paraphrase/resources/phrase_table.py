"""Counts of phrases and their translations, from an aligned bilingual corpus (Koehn, Och & Marcu 2003)."""

from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from scipy import sparse

from wordcost.core.progress import track
from wordcost.core.text import bare
from wordcost.paraphrase.pairs.grid import Grid
from wordcost.paraphrase.pairs.side import Side
from wordcost.paraphrase.pairs.tokens import lemma, stem
from wordcost.paraphrase.resources.hmm import Aligner
from wordcost.paraphrase.resources.rows import NamedRows, dot_products

LONGEST = 4
_LINKED = 0.45


@dataclass(frozen=True)
class PhraseTable(NamedRows):
    """`counts` is phrases by foreign phrases, less those foreign ones that only ever translate one phrase.

    `totals` is how often each phrase was seen with any translation, and `foreign_totals` the same for each column.
    """

    counts: sparse.csr_array
    totals: np.ndarray
    foreign_totals: np.ndarray

    @cached_property
    def _scaled(self) -> sparse.csr_array:
        counts = self.counts if self.counts.has_sorted_indices else self.counts.sorted_indices()
        scaled = counts.data * (self.foreign_totals**-0.5)[counts.indices]
        return sparse.csr_array((scaled, counts.indices, counts.indptr), shape=counts.shape)

    @cached_property
    def _transposed(self) -> sparse.csr_array:
        return self._scaled.T.tocsr()

    def probabilities(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """p(other | one) and p(one | other) for couples of rows, each summed over foreign phrases. Row -1 gives 0."""
        shared = dot_products(self._scaled, ones, others)
        return np.stack([shared / self.totals[ones], shared / self.totals[others]])

    def round_trips(self, phrase: str, back: "PhraseTable") -> tuple[np.ndarray, np.ndarray]:
        """Rows of `back`, and how often each would come of translating every occurrence of a phrase and back."""
        found = self._scaled[[self.rows[phrase]]] @ back._transposed
        return found.indices, found.data

    def by_lemma(self, language: str) -> "PhraseTable":
        """The table in which the forms of a phrase are one row."""
        base = cache(partial(lemma, language=language))
        pooled = [" ".join(map(base, phrase.split(" "))) for phrase in self.phrases]
        groups, names = pd.factorize(np.array(pooled, dtype=object))
        pool = sparse.csr_array((np.ones(len(groups), dtype=np.int32), (groups, np.arange(len(groups)))))
        return PhraseTable(
            names.tolist(), (pool @ self.counts).sorted_indices(), pool @ self.totals, self.foreign_totals
        )


def build_table(own: Side, foreign: Side, language: str) -> PhraseTable:
    """Align the corpus by stems and count its consistent pairs. Foreign phrases are told apart by their stems."""
    other = "fr" if language == "en" else "en"
    foreign = foreign.renamed(stem(word, other) for word in foreign.words)
    start, length, foreign_start, foreign_length = _aligned_phrases(own, foreign, language)
    rows, columns = own.number_phrases(start, length), foreign.number_phrases(foreign_start, foreign_length)
    size = (rows.max(initial=-1) + 1, columns.max(initial=-1) + 1)
    example = np.zeros(size[0], dtype=np.int32)
    example[rows] = np.arange(len(rows), dtype=np.int32)
    start, length = start[example], length[example]
    counts = sparse.csr_array((np.ones(len(rows), dtype=np.int32), (rows, columns)), shape=size)
    totals, foreign_totals = counts.sum(axis=1), counts.sum(axis=0)
    shared = np.bincount(counts.indices, minlength=size[1]) > 1
    counts = counts[:, shared]
    useful = (np.diff(counts.indptr) > 0) | (totals > 1) | (length == 1)
    return PhraseTable(own.spell(start[useful], length[useful]), counts[useful], totals[useful], foreign_totals[shared])


def _aligned_phrases(own: Side, foreign: Side, language: str) -> list[np.ndarray]:
    """The start and length on each side of every consistent pair that holds no punctuation."""
    aligner = Aligner(own.renamed(stem(word, language) for word in own.words), foreign)
    aligner.train(prior=0.0, smoothing=1.0, rounds=(3, 2))
    is_mark = np.array([not bare(word) for word in own.words])
    found = []
    for first, last in track(aligner.blocks(), "Counting phrases"):
        grid = Grid(*(np.diff(side.starts[first : last + 1]) for side in (own, foreign)))
        forward, backward = aligner.posteriors(first, last).T
        boxes = grid.consistent(forward + backward > 2 * _LINKED, LONGEST)
        marks = np.append(0, is_mark[own.ids[own.starts[first] : own.starts[last]]].cumsum())
        a, b, c, d = boxes[marks[boxes[:, 0]] == marks[boxes[:, 1]]].T
        starts = (a + own.starts[first]).astype(np.int32), (c - grid.n_source + foreign.starts[first]).astype(np.int32)
        found.append((starts[0], (b - a).astype(np.int8), starts[1], (d - c).astype(np.int8)))
    del aligner
    return list(map(np.concatenate, zip(*found, strict=True)))
