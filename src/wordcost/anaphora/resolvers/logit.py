"""A conditional logit: one choice among options, each scored by the sum of its features' weights."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

SEPARATOR = " | "
# Precisions of the normal priors on shared weights and on those of one kind of pronoun; chosen on training data.
PENALTIES = (6.0, 14.0)


@dataclass(frozen=True)
class Choice:
    """One training example. Any of the options marked `right` will do."""

    contexts: tuple[str, ...]
    options: Sequence[Sequence[str]]
    right: Sequence[bool]


class Scorer:
    """Probabilities from weights named `feature` or `feature | context`. Groups in `without` count for nothing."""

    def __init__(self, weights: Mapping[str, float], without: Collection[str] = ()) -> None:
        self.weights = {name: weight for name, weight in weights.items() if group_of(name) not in without}
        self._summed: dict[tuple[str, ...], defaultdict[str, float]] = {}

    def scores(self, contexts: tuple[str, ...], options: Iterable[Sequence[str]]) -> np.ndarray:
        """Each option's log-odds, up to a constant."""
        if contexts not in self._summed:
            self._summed[contexts] = defaultdict(float)
            for name, weight in self.weights.items():
                feature, _, context = name.partition(SEPARATOR)
                self._summed[contexts][feature] += weight * (not context or context in contexts)
        weight_of = self._summed[contexts].__getitem__
        return np.array([sum(map(weight_of, option)) for option in options], dtype=float)


def group_of(feature: str) -> str:
    """The theory that a feature belongs to."""
    return feature.partition(":")[0]


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from log-odds."""
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def fit_logit(
    choices: Sequence[Choice], *, without: Collection[str] = (), prior: Mapping[str, float] | None = None
) -> dict[str, float]:
    """The weights of highest posterior probability. They are drawn towards `prior`, or else towards 0."""
    columns: defaultdict[str, int] = defaultdict(lambda: len(columns))
    by_contexts = defaultdict(list)
    for choice in choices:
        by_contexts[choice.contexts].append(choice)
    blocks = [_Block(own, columns) for own in by_contexts.values()]
    contexts = ["", *sorted({context for own in by_contexts for context in own})]
    prior = prior or {}
    for name in prior:
        columns[name.partition(SEPARATOR)[0]]
    names = np.array([[SEPARATOR.join(filter(None, [name, one])) for name in columns] for one in contexts])
    kept = np.array([group_of(name) not in without for name in columns])
    mean = np.vectorize(lambda name: prior.get(name, 0.0), otypes=[float])(names) * kept
    penalty = np.array([PENALTIES[0], *[PENALTIES[1]] * (len(contexts) - 1)])[:, None]
    rows = [[0, *map(contexts.index, own)] for own in by_contexts]
    # Common features curve the loss far more than rare ones; the search runs on a scale that evens that out.
    curvature = np.zeros(names.shape) + penalty
    for block, own in zip(blocks, rows, strict=True):
        block.widen(len(columns))
        curvature[own] += block.frequencies / 10
    scale = kept / np.sqrt(curvature)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        shift = point.reshape(names.shape) * scale
        total, gradient = float((penalty * shift**2).sum() / 2), penalty * shift
        for block, own in zip(blocks, rows, strict=True):
            value, slope = block.loss((mean + shift)[own].sum(axis=0))
            total += value
            gradient[own] += slope
        return total, (gradient * scale).ravel()

    found = optimize.minimize(loss, np.zeros(names.size), jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    weights = (mean + found.x.reshape(names.shape) * scale).round(3)
    return dict(sorted(zip(names[weights != 0].tolist(), weights[weights != 0].tolist(), strict=True)))


class _Block:
    """The choices that have the same contexts, and so the same summed weights."""

    def __init__(self, choices: Sequence[Choice], columns: Mapping[str, int]) -> None:
        options = [option for choice in choices for option in choice.options]
        self.ends = np.cumsum([0, *map(len, options)])
        self.indices = np.array([columns[name] for option in options for name in option], dtype=np.int32)
        self.sizes = np.array([len(choice.options) for choice in choices])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.right = np.concatenate([np.asarray(choice.right, dtype=bool) for choice in choices])

    def widen(self, n_columns: int) -> None:
        shape = (len(self.right), n_columns)
        self.X = sparse.csr_array((np.ones(len(self.indices)), self.indices, self.ends), shape=shape)
        self.frequencies = self.right @ self.X

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = self.X @ weights
        (of_all, shares), (of_right, right_shares) = map(self._shares, (scores, np.where(self.right, scores, -np.inf)))
        return of_all - of_right, (shares - right_shares) @ self.X

    def _shares(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        tops = np.maximum.reduceat(scores, self.starts)
        odds = np.exp(scores - tops.repeat(self.sizes))
        totals = np.add.reduceat(odds, self.starts)
        return float((tops + np.log(totals)).sum()), odds / totals.repeat(self.sizes)
