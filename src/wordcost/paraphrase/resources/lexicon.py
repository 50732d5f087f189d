"""Relations between words, as sparse matrices over one list of words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from wordcost.core.cache import Arrays
from wordcost.paraphrase.pairs.tokens import lemma
from wordcost.paraphrase.resources.lexicon_files import Entries, Groups
from wordcost.paraphrase.resources.rows import (
    NamedRows,
    dot_products,
    numbered,
    pack_matrix,
    pack_names,
    row_numbers,
    unpack_matrix,
    unpack_names,
)

_RELATIONS = ("synonyms", "families", "near", "loose", "opposites")
_PROFILES = ("circles", "definitions")


@dataclass(frozen=True)
class Lexicon(NamedRows):
    """`tags` gives a word's open classes, and `domains` the kind of thing that most of its senses are.

    Among the `matrices`, `near` is one step away in WordNet and `loose` is PPDB. Two are unit vectors: `circles`, of
    the words that a word is related to, and `definitions`, of those that define it.
    """

    matrices: dict[str, sparse.csr_array]
    tags: dict[str, str]
    domains: dict[str, str]

    def has(self, name: str) -> bool:
        """Whether any resource gave this matrix."""
        return bool(self.matrices[name].nnz)

    def numbers(self, words: Iterable[str]) -> np.ndarray:
        """Each word's row, or -1."""
        return row_numbers(self.rows, words)

    def related(self, name: str, word: str) -> set[str]:
        """The words that this one leads to."""
        if (row := self.rows.get(word)) is None:
            return set()
        matrix = self.matrices[name]
        return {self.phrases[k] for k in matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist()}

    def between(self, name: str, forms: np.ndarray, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Whether each of `ones` leads to its word of `others`, and the reverse, by any of their forms.

        Both are indices of `forms`, which has each word's `numbers` side by side.
        """
        if not (self.has(name) and len(ones)):
            return np.zeros((2, len(ones)), dtype=bool)
        known = forms >= 0
        chosen = _matrix(known.nonzero()[0], forms[known], (len(forms), len(self.phrases)))
        among = (chosen @ self.matrices[name] @ chosen.T).tocsr().astype(np.int8)
        both = (among + 2 * among.T).tocsr().sorted_indices()[ones, others]
        return np.stack([both & 1 > 0, both > 1])

    def cosines(self, name: str, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Of the vectors of these rows."""
        return dot_products(self.matrices[name], ones, others)

    @classmethod
    def unpack(cls, arrays: Arrays) -> "Lexicon":
        """From what `compiled` gave."""
        tags, domains = (
            dict(zip(unpack_names(arrays[f"{name}.words"]), unpack_names(arrays[name]), strict=True))
            for name in ("tags", "domains")
        )
        matrices = {name: unpack_matrix(name, arrays) for name in _RELATIONS + _PROFILES}
        return cls(unpack_names(arrays["words"]), matrices, tags, domains)


def compiled(entries: Entries, language: str) -> Arrays:
    """A lexicon in the form in which it is cached."""
    defining, uses = entries.defining.members
    entries.defining.members = [lemma(word, language) for word in defining], uses
    groups: dict[str, Groups] = {name: getattr(entries, name) for name in (*_RELATIONS, "defining")}
    words = list(dict.fromkeys(word for one in groups.values() for word in (*one.heads[0], *one.members[0])))
    rows = numbered(words)
    matrices = {name: _relation(one, rows) for name, one in groups.items()}
    related = matrices["synonyms"] + matrices["families"] + matrices["near"] + matrices["loose"]
    matrices["circles"] = _weighted(related + related.T)
    matrices["definitions"] = _weighted(matrices.pop("defining"))
    domains = {
        word: top
        for word, senses in entries.senses.items()
        if (top := max(senses, key=senses.count)) != "-" and 2 * senses.count(top) >= len(senses)
    }
    arrays = {"words": pack_names(words)}
    for name, values in (("tags", entries.tags), ("domains", domains)):
        arrays |= {f"{name}.words": pack_names(values), name: pack_names(values.values())}
    for name, matrix in matrices.items():
        arrays |= pack_matrix(name, matrix)
    return arrays


def _matrix(rows: np.ndarray, columns: np.ndarray, shape: Sequence[int]) -> sparse.csr_array:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), dtype=bool), places), shape=tuple(shape))


def _relation(groups: Groups, rows: dict[str, int]) -> sparse.csr_array:
    numbers, names = pd.factorize(np.array(groups.heads[1] + groups.members[1], dtype=object))
    heads, members = (
        _matrix(row_numbers(rows, words), own, (max(len(rows), 1), len(names)))
        for (words, _), own in zip(
            (groups.heads, groups.members), np.split(numbers, [len(groups.heads[1])]), strict=True
        )
    )
    return (heads @ members.T).tocsr()


def _weighted(matrix: sparse.csr_array) -> sparse.csr_array:
    """Unit rows, in which a word counts for less the more rows it is in."""
    weighted = matrix.tocsr().astype(float)
    weighted.data = np.log(1 + matrix.shape[0] / np.bincount(weighted.indices)[weighted.indices]) ** 2
    weighted.data /= np.repeat(np.sqrt(weighted.power(2).sum(axis=1)), np.diff(weighted.indptr))
    return weighted
