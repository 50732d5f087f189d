"""Two classifiers that scikit-learn fits, kept as plain numbers so that they can be stored as JSON."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numba import njit
from pydantic import model_validator
from scipy.special import expit

from wordcost.core.errors import InputError
from wordcost.core.options import Options
from wordcost.paraphrase.validation.boosting import rebuild_tree

_TOGETHER = 64


class Growth(NamedTuple):
    """How many trees are grown, with how many leaves, how much each counts, and from how many rows at most."""

    n_trees: int
    n_leaves: int
    rate: float
    most_rows: int

    def fitted(self, values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, seed: int) -> Any:
        """scikit-learn's model, by log loss."""
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(
            learning_rate=self.rate,
            max_iter=self.n_trees,
            max_leaf_nodes=self.n_leaves,
            l2_regularization=5,
            max_features=0.2,
            max_bins=63,
            early_stopping=False,
            random_state=seed,
        ).fit(values, labels, weights)


def table(features: Mapping[str, np.ndarray], names: Iterable[str]) -> np.ndarray:
    """A column for each of these features."""
    return np.array([features[name] for name in names], dtype=np.float32).T


class Classifier(Options):
    """A probability from named features."""

    features: list[str]

    def values(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """The table of those that it was trained on."""
        if not self.features or not features.keys() >= set(self.features):
            raise InputError("The model was trained on other features than this version's.", remedy="Train it again.")
        return table(features, self.features)


class Trees(Classifier):
    """Gradient-boosted trees, node by node. A leaf's `feature` is -1, and its `value` is added to the log odds.

    At any other node, a feature of at most `value` leads to the next node, and a higher one `skip` nodes further.
    """

    bias: float
    roots: list[int]
    feature: list[int]
    value: list[float]
    skip: list[int]

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        """The compiled walk checks no index, so a damaged file must stop here."""
        size = len(self.feature)
        nodes = enumerate(zip(self.feature, self.skip, self.value, strict=True))
        sound = all(f == -1 or (0 <= f < len(self.features) and 0 < skip < size - k) for k, (f, skip, _) in nodes)
        if not sound or len(self.roots) > 5000 or not all(0 <= root < size for root in self.roots):
            raise ValueError("Its trees are damaged.")
        return self

    @classmethod
    def rebuilt(cls, names: list[str], values: np.ndarray, fitted: Any) -> "Trees":
        """From what `Growth.fitted` made of these rows."""
        # The first tree takes in the constant, which is not published apart from it.
        stages = pairwise(chain([np.zeros(len(values))], map(np.ravel, fitted.staged_decision_function(values))))
        rows = np.ascontiguousarray(values, dtype=np.float32)
        trees = [rebuild_tree(rows, after - before) for before, after in stages]
        nodes = list(chain.from_iterable(trees))
        return cls(
            features=names,
            bias=0.0,
            roots=[0, *accumulate(map(len, trees[:-1]))],
            feature=[node.feature for node in nodes],
            value=[node.value for node in nodes],
            skip=[node.skip for node in nodes],
        )

    def probabilities(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """For each row."""
        values = np.ascontiguousarray(self.values(features))
        odds = np.full(len(values), self.bias)
        roots, feature, value, onward = self._arrays
        _walk(values, roots, feature, value, onward, np.zeros(_TOGETHER, dtype=np.uint32), odds)
        return expit(odds)

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        """Roots, then each node's feature, value and next nodes. A leaf leads to itself."""
        feature, value, nodes = np.array(self.feature), np.array(self.value, dtype=float), np.arange(len(self.skip))
        onward = np.column_stack([nodes + 1, nodes + self.skip])
        onward[feature < 0] = nodes[feature < 0, None]
        return np.array(self.roots, dtype=np.uint32), feature.clip(0).astype(np.uint32), value, onward.astype(np.uint32)


@njit(cache=True)
def _walk(
    values: np.ndarray,
    roots: np.ndarray,
    feature: np.ndarray,
    value: np.ndarray,
    onward: np.ndarray,
    nodes: np.ndarray,
    odds: np.ndarray,
) -> None:
    """Several rows go down each tree in step, with no branch for the processor to guess wrong."""
    for first in range(0, len(values), len(nodes)):
        rows = values[first : first + len(nodes)]
        for root in roots:
            for row in range(len(rows)):
                nodes[row] = root
            moved = True
            while moved:
                moved = False
                for row in range(len(rows)):
                    node = nodes[row]
                    nodes[row] = onward[node, np.uint8(rows[row, feature[node]] > value[node])]
                    moved |= nodes[row] != node
            for row in range(len(rows)):
                odds[first + row] += value[nodes[row]]


class MaximumEntropy(Classifier):
    """The paper's classifier: logistic regression on whether each feature is over its median."""

    medians: list[float]
    weights: list[float]
    bias: float

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        if not len(self.features) == len(self.medians) == len(self.weights):
            raise ValueError("Its weights are damaged.")
        return self

    @classmethod
    def fit(cls, names: list[str], values: np.ndarray, labels: np.ndarray) -> "MaximumEntropy":
        """Where the median is also the maximum, the cut is just under it."""
        from sklearn.linear_model import LogisticRegression

        medians = np.median(values, axis=0).astype(float)
        medians -= 1e-4 * (medians == values.max(axis=0))
        fitted = LogisticRegression(max_iter=1000).fit(values > medians, labels)
        weights, bias = fitted.coef_[0].round(5).tolist(), round(float(fitted.intercept_[0]), 5)
        return cls(features=names, medians=medians.tolist(), weights=weights, bias=bias)

    def probabilities(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """For each row."""
        return expit((self.values(features) > np.array(self.medians)) @ np.array(self.weights) + self.bias)
