"""Putting many short inputs through a model at once, as a tree of their prefixes: no padding, and no prefix twice."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from wordcost.language.networks.windows import Window

# Windows are sorted within a pool of this many, so that memory does not depend on how many there are.
_POOL = 512
_PADDED_TOKENS = 1024
# Attention costs the square of this, whatever the mask hides.
_PACKED_TOKENS = 384


@dataclass(frozen=True)
class PrefixTree:
    """Node i is `tokens[i]` at place `depths[i]`, and sees the nodes of `visible[i]`. Input k is `paths[k]`."""

    tokens: list[int]
    depths: np.ndarray
    visible: np.ndarray
    paths: list[list[int]]


def prefix_tree(inputs: Sequence[Sequence[int]]) -> PrefixTree:
    """The distinct prefixes of the inputs, each after its own prefixes.

    >>> prefix_tree([[7, 8, 9], [7, 8, 5]]).paths
    [[0, 1, 2], [0, 1, 3]]
    """
    nodes: dict[tuple[int, int], int] = {}
    paths = []
    for tokens in inputs:
        path = [-1]
        for token in tokens:
            path.append(nodes.setdefault((path[-1], token), len(nodes)))
        paths.append(path[1:])
    visible = np.eye(len(nodes), dtype=bool)
    for (parent, _), node in nodes.items():
        if parent >= 0:
            visible[node] |= visible[parent]
    return PrefixTree([token for _, token in nodes], visible.sum(axis=1) - 1, visible, paths)


def batches(windows: Iterable[Window], *, packed: bool) -> Iterator[list[Window]]:
    """Windows that begin alike together if they are to be `packed`, and otherwise windows of like length."""
    stream = iter(windows)
    while pool := list(islice(stream, _POOL)):
        batch: list[Window] = []
        size = 0
        for one in sorted(pool, key=lambda one: one.tokens.tolist() if packed else [len(one.tokens)]):
            n = len(one.tokens) + 1
            if batch and (size + n > _PACKED_TOKENS if packed else (len(batch) + 1) * n > _PADDED_TOKENS):
                yield batch
                batch, size = [], 0
            batch.append(one)
            size += n
        yield batch
