"""Keeping sentence pairs that share a sentence on one side of every split."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from wordcost.core.errors import InputError
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.pairs.tokens import Tokens


def groups_of(pairs: Sequence[Pair]) -> np.ndarray:
    """A number for each pair, the same for those that a chain of shared sentences joins."""
    numbers: dict[Tokens, int] = {}
    ends = np.array([[numbers.setdefault(side, len(numbers)) for side in pair.lower] for pair in pairs], dtype=np.int32)
    graph = sparse.csr_array((np.ones(len(pairs)), tuple(ends.T)), shape=(len(numbers), len(numbers)))
    return connected_components(graph, directed=False)[1][ends[:, 0]]


def assign_folds(pairs: Sequence[Pair], n_folds: int, seed: int) -> np.ndarray:
    """Each pair's fold. Groups go in random order, the largest first, each to the fold that is then smallest."""
    groups = groups_of(pairs)
    sizes = np.bincount(groups)
    if len(sizes) < n_folds:
        cause = f"{n_folds} folds need as many sentence pairs with no sentence in common, and there are {len(sizes)}."
        raise InputError(cause, remedy="Give more gold.")
    order = np.random.default_rng(seed).permutation(len(sizes))
    folds, filled = np.zeros(len(sizes), dtype=int), np.zeros(n_folds)
    for group in order[np.argsort(-sizes[order], kind="stable")]:
        folds[group] = filled.argmin()
        filled[folds[group]] += sizes[group]
    return folds[groups]


def apart_from(training: Sequence[Pair], test: Sequence[Pair]) -> list[bool]:
    """Which training pairs share no sentence with the test pairs."""
    seen = {side for pair in test for side in pair.lower}
    return [seen.isdisjoint(pair.lower) for pair in training]
