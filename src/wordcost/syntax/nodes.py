"""What a tree asks of a parser at each word: node counts (Brennan et al. 2012), and left-corner embedding depth."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from wordcost.annotation.cleaning import ROOT
from wordcost.annotation.trees import Tree

# A phrase's first token, and the one after its last. A tree is its phrases, each before those inside it.
Span = tuple[int, int]
COUNTS = ("top_down", "bottom_up", "left_corner")


def spans_of(tree: Tree) -> list[Span]:
    """The phrases of a clean tree, without its ROOT."""
    spans: list[Span] = []

    def visit(node: Tree, start: int) -> int:
        if node.word is not None:
            return start + 1
        place, end = len(spans), start
        for child in node.children:
            end = visit(child, end)
        if node.label != ROOT:
            spans.insert(place, (start, end))
        return end

    visit(tree, 0)
    return spans


def node_counts(spans: Sequence[Span], is_word: Sequence[bool]) -> np.ndarray:
    """For each token the `COUNTS`, the depth after it, and the fall in depth. What is no word is left out of the tree.

    >>> node_counts([(0, 5), (0, 2), (2, 5), (3, 5)], [True] * 5)[:, :3].T.tolist()
    [[2, 0, 1, 1, 0], [0, 1, 0, 0, 3], [1, 1, 1, 1, 0]]
    """
    before = [0, *accumulate(map(int, is_word))]
    spans = [(before[start], before[end]) for start, end in spans if before[end] > before[start]]
    # The last row is for punctuation that comes before any word.
    counts = np.zeros((before[-1] + 1, 5), dtype=int)
    for (start, end), (inner_start, inner_end) in zip(spans, [*spans[1:], (-1, -1)], strict=False):
        counts[[start, end - 1, inner_end - 1 if inner_start == start else start], [0, 1, 2]] += 1
    counts[: max(before[-1] - 1, 0), 3] = _depths(spans, before[-1])[1:]
    counts[:, 4] = np.maximum(-np.diff(counts[:, 3], prepend=0), 0)
    by_token = counts[np.array(before[1:], dtype=int) - 1]
    by_token[~np.array(is_word, dtype=bool)] *= [0, 0, 0, 1, 0]
    return by_token


def _depths(spans: Sequence[Span], n: int) -> list[int]:
    """The runs of right steps on the path to each word, where each phrase's children branch to the right."""
    depths, path = [], [(0, n, 0, False)]
    for start, end, is_leaf in sorted(
        [*((*span, False) for span in spans), *((i, i + 1, True) for i in range(n))], key=lambda span: span[0]
    ):
        while path[-1][1] <= start:
            path.pop()
        outer_start, outer_end, runs, went_right = path[-1]
        if start > outer_start:
            runs, went_right = runs + (not went_right), True
        path.append((start, end, runs, went_right and end == outer_end))
        if is_leaf:
            depths.append(runs)
    return depths
