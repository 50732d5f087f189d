"""Word vectors from counts, after Mitchell, Lapata, Demberg & Keller (2010)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wordcost.core.errors import InputError
from wordcost.core.storage import digest
from wordcost.core.text import bare, fold, sentence_mark
from wordcost.language.tokens import tokenise
from wordcost.language.vectors import Vectors

WINDOW = 5
MAX_DIMENSIONS, MAX_CELLS = 10_000, 100_000_000
# Every word gets this many imagined neighbours at their overall rates. A zero would wipe out a product of vectors.
_PRIOR = 10.0


def estimate_vectors(sentences: Sequence[Sequence[str]], language: str, dimensions: int) -> Vectors:
    """Each component is p(context | word) / p(context), for one of the commonest words within five in the sentence.

    If the vocabulary times the dimensions would pass `MAX_CELLS`, the rarest words get no vector.
    """
    if not 2 <= dimensions <= MAX_DIMENSIONS:
        raise InputError(f"Vectors cannot have {dimensions} dimensions.", remedy=f"Choose 2 to {MAX_DIMENSIONS:,}.")
    tokens = [[token for token in tokenise(fold(" ".join(one)), language) if bare(token)] for one in sentences]
    ranked = Counter(token for one in tokens for token in one).most_common()
    rank = {word: i for i, (word, _) in enumerate(ranked)}
    ids = np.array([rank[token] for one in tokens for token in one], dtype=int)
    sentence = np.repeat(np.arange(len(tokens)), [len(one) for one in tokens])
    pairs = sparse.csr_array((len(rank), len(rank)))
    for gap in range(1, WINDOW + 1):
        near = np.flatnonzero(sentence[:-gap] == sentence[gap:])
        pairs += sparse.csr_array((np.ones(len(near)), (ids[near], ids[near + gap])), pairs.shape)
    counts = (pairs + pairs.T)[: MAX_CELLS // dimensions, :dimensions].toarray()
    counts = counts[:, counts.any(axis=0)]
    if counts.shape[1] < 2:
        raise InputError("The text is too short to count neighbouring words.", remedy="Give more text.")
    seen = np.flatnonzero(counts.any(axis=1))
    overall = counts.sum(axis=0) / counts.sum()
    matrix = (counts[seen] / overall + _PRIOR) / (counts[seen].sum(axis=1, keepdims=True) + _PRIOR)
    words = {ranked[row][0]: i for i, row in enumerate(seen)}
    fingerprint = digest("\n".join(map(" ".join, sentences)))
    return Vectors(words, matrix, language, fingerprint, frozenset(map(sentence_mark, sentences)))
