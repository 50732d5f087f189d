"""The trees of a boosted model, rebuilt from what each adds to its training rows.

scikit-learn publishes a histogram model's predictions after each tree, and not the trees. Rows to which a tree adds
the same amount share a leaf, and each of its cuts is a value of a feature that divides no leaf.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit

# Amounts that are closer than this differ by rounding alone.
_SAME = 1e-11


class Node(NamedTuple):
    """As `Trees` stores it. A leaf's `feature` is -1."""

    feature: int
    value: float
    skip: int = 0


def rebuild_tree(values: np.ndarray, added: np.ndarray) -> list[Node]:
    """A tree, in depth-first order, that adds these amounts to these rows."""
    distinct = np.unique(added)
    amounts = distinct[np.r_[True, np.diff(distinct) > _SAME]]
    leaf_of = np.searchsorted(amounts, added, side="right") - 1
    lows, highs = _extents(values, leaf_of, len(amounts))

    def subtree(leaves: np.ndarray) -> list[Node]:
        if len(leaves) == 1:
            return [_leaf(amounts[leaves[0]])]
        cut = _clean_cut(lows[leaves], highs[leaves])
        if cut is None:
            # Two leaves happen to add the same amount, and so look like one that lies on both sides of a cut.
            rows = np.isin(leaf_of, leaves)
            return list(_grown(values[rows], amounts[leaf_of[rows]]))
        feature, threshold = cut
        below = highs[leaves, feature] <= threshold
        left = subtree(leaves[below])
        return [Node(feature, threshold, len(left) + 1), *left, *subtree(leaves[~below])]

    return subtree(np.arange(len(amounts)))


def _leaf(amount: float) -> Node:
    return Node(-1, float(f"{amount:.5g}"))


@njit(cache=True)
def _extents(values: np.ndarray, leaf_of: np.ndarray, n_leaves: int) -> tuple[np.ndarray, np.ndarray]:
    """Each leaf's least and greatest value of each feature."""
    lows = np.full((n_leaves, values.shape[1]), np.inf)
    highs = -lows
    for row, leaf in enumerate(leaf_of):
        for feature in range(values.shape[1]):
            lows[leaf, feature] = min(lows[leaf, feature], values[row, feature])
            highs[leaf, feature] = max(highs[leaf, feature], values[row, feature])
    return lows, highs


def _clean_cut(lows: np.ndarray, highs: np.ndarray) -> tuple[int, float] | None:
    """Of the cuts that divide no leaf, the most even, which is the least likely to be there by chance."""
    order = np.argsort(lows, axis=0)
    below = np.maximum.accumulate(np.take_along_axis(highs, order, axis=0))[:-1]
    above = np.take_along_axis(lows, order, axis=0)[1:]
    n_below = np.arange(1, len(lows))[:, None]
    evenness = np.where(below < above, np.minimum(n_below, len(lows) - n_below), 0)
    if not evenness.any():
        return None
    place, feature = np.unravel_index(np.argmax(evenness), evenness.shape)
    return int(feature), _between(float(below[place, feature]), float(above[place, feature]))


def _between(low: float, high: float) -> float:
    """The middle, in few digits if those stay between the two."""
    middle = (low + high) / 2
    short = float(f"{middle:.5g}")
    return short if low < short < high else middle


def _grown(values: np.ndarray, added: np.ndarray) -> Iterator[Node]:
    """An exact tree, which takes far longer to find."""
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(random_state=0).fit(values, added).tree_
    for node, right in enumerate(tree.children_right.tolist()):
        if right < 0:
            yield _leaf(tree.value[node].item())
        else:
            yield Node(int(tree.feature[node]), float(tree.threshold[node]), right - node)
