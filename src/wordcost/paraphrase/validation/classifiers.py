"""Two classifiers that scikit-learn fits, kept as plain numbers so that they can be stored as JSON."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Self

import numpy as np
from numba import njit
from pydantic import model_validator
from scipy.special import expit

from wordcost.core.errors import InputError
from wordcost.core.options import Options
from wordcost.paraphrase.validation.boosting import rebuild_tree

_RATE, _LEAVES = 0.12, 24


class Classifier(Options):
    """A probability from named features."""

    features: list[str]

    def check(self, names: Sequence[str]) -> None:
        """Stop unless these are the features that it was trained on."""
        if list(names) != self.features:
            raise InputError("The model was trained on other features than this version's.", remedy="Train it again.")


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
    def fit(cls, names: list[str], values: np.ndarray, labels: np.ndarray, *, n_trees: int, seed: int) -> "Trees":
        """Fit by log loss."""
        from sklearn.ensemble import HistGradientBoostingClassifier

        fitted = HistGradientBoostingClassifier(
            learning_rate=_RATE,
            max_iter=n_trees,
            max_leaf_nodes=_LEAVES,
            l2_regularization=5,
            max_features=0.3,
            max_bins=63,
            early_stopping=False,
            random_state=seed,
        ).fit(values, labels)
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

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """For each row."""
        odds = np.full(len(values), self.bias)
        roots, feature, skip = (np.array(part, dtype=np.int64) for part in (self.roots, self.feature, self.skip))
        _walk(
            np.ascontiguousarray(values, dtype=np.float32),
            roots,
            feature,
            skip,
            np.array(self.value, dtype=float),
            odds,
        )
        return expit(odds)


@njit(cache=True)
def _walk(
    values: np.ndarray, roots: np.ndarray, feature: np.ndarray, skip: np.ndarray, value: np.ndarray, odds: np.ndarray
) -> None:
    for row in range(len(values)):
        for node in roots:
            while feature[node] >= 0:
                node += 1 if values[row, feature[node]] <= value[node] else skip[node]
            odds[row] += value[node]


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

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """For each row."""
        return expit((values > np.array(self.medians)) @ np.array(self.weights) + self.bias)
