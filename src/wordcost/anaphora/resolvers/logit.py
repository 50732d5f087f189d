"""A conditional logit: one choice among options, each scored by the sum of its features' weights."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from wordcost.anaphora.resolvers.attending import attention_names

SEPARATOR = " | "
# Shares that add up to 1, each with its multiple of the scores.
Sharpness = Sequence[tuple[float, float]]
# Precisions of the normal priors on shared weights and on those of one kind of pronoun; chosen on training data.
PENALTIES = (6.0, 14.0)
ATTENTION_PENALTIES = (500.0, 3000.0)


@dataclass(frozen=True)
class Choice:
    """One training example. Any of the options marked `right` will do. `attention` has a row for each."""

    contexts: tuple[str, ...]
    options: Sequence[Sequence[str]]
    right: Sequence[bool]
    attention: np.ndarray | None = None


class Scorer:
    """Probabilities from weights named `feature` or `feature | context`. Groups in `without` count for nothing."""

    def __init__(self, weights: Mapping[str, float], without: Collection[str] = ()) -> None:
        self.weights = {name: weight for name, weight in weights.items() if group_of(name) not in without}
        self._summed: dict[tuple[str, ...], defaultdict[str, float]] = {}
        self._of_attention: dict[tuple[str, ...], np.ndarray] = {}

    def scores(
        self, contexts: tuple[str, ...], options: Iterable[Sequence[str]], attention: np.ndarray | None = None
    ) -> np.ndarray:
        """Each option's log-odds, up to a constant."""
        if contexts not in self._summed:
            self._summed[contexts] = defaultdict(float)
            for name, weight in self.weights.items():
                feature, _, context = name.partition(SEPARATOR)
                self._summed[contexts][feature] += weight * (not context or context in contexts)
        weight_of = self._summed[contexts].__getitem__
        scores = np.array([sum(map(weight_of, option)) for option in options], dtype=float)
        if attention is None:
            return scores
        if contexts not in self._of_attention:
            self._of_attention[contexts] = np.array(list(map(weight_of, attention_names(attention.shape[1]))))
        return np.asarray(scores + attention @ self._of_attention[contexts])


def group_of(feature: str) -> str:
    """The theory that a feature belongs to."""
    return feature.partition(":")[0]


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from log-odds."""
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def mixed_softmax(scores: np.ndarray, sharpness: Sharpness) -> np.ndarray:
    """The mean of the probabilities from several multiples of the scores. The options keep their order."""
    return np.sum([share * softmax(factor * scores) for share, factor in sharpness], axis=0)


def fit_logit(
    choices: Sequence[Choice],
    *,
    without: Collection[str] = (),
    prior: Mapping[str, float] | None = None,
    fixed: Collection[str] = (),
    penalties: tuple[float, float] = PENALTIES,
) -> dict[str, float]:
    """The weights of highest posterior probability. They are drawn towards `prior`, or else 0.

    Those that are `fixed` stay there.
    """
    columns: defaultdict[str, int] = defaultdict(lambda: len(columns))
    n_attention = max((choice.attention.shape[1] for choice in choices if choice.attention is not None), default=0)
    columns |= {name: i for i, name in enumerate(attention_names(n_attention))}
    by_contexts = defaultdict(list)
    for choice in choices:
        by_contexts[choice.contexts].append(choice)
    blocks = [_Block(own, columns, n_attention) for own in by_contexts.values()]
    contexts = ["", *sorted({context for own in by_contexts for context in own})]
    prior = prior or {}
    for name in prior:
        columns[name.partition(SEPARATOR)[0]]
    names = np.array([[SEPARATOR.join(filter(None, [name, one])) for name in columns] for one in contexts])
    kept = np.array([group_of(name) not in without for name in columns])
    mean = np.vectorize(lambda name: prior.get(name, 0.0), otypes=[float])(names) * kept
    by_kind = np.where(np.arange(len(columns))[:, None] < n_attention, ATTENTION_PENALTIES, penalties)
    penalty = by_kind.T[[0, *[1] * (len(contexts) - 1)]]
    rows = [[0, *map(contexts.index, own)] for own in by_contexts]
    # Common features curve the loss far more than rare ones; the search runs on a scale that evens that out.
    curvature = np.zeros(names.shape) + penalty
    for block, own in zip(blocks, rows, strict=True):
        block.widen(len(columns))
        curvature[own] += block.frequencies / 10
    scale = (kept & ~np.isin(list(columns), list(fixed))) / np.sqrt(curvature)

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

    def __init__(self, choices: Sequence[Choice], columns: Mapping[str, int], n_attention: int) -> None:
        options = [option for choice in choices for option in choice.options]
        self.ends = np.cumsum([0, *map(len, options)])
        self.indices = np.array([columns[name] for option in options for name in option], dtype=np.int32)
        self.sizes = np.array([len(choice.options) for choice in choices])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.right = np.concatenate([np.asarray(choice.right, dtype=bool) for choice in choices])
        self.attention = np.zeros((len(options), n_attention), dtype=np.float32)
        for start, choice in zip(self.starts, choices, strict=True):
            if choice.attention is not None:
                self.attention[start : start + len(choice.options)] = choice.attention

    def widen(self, n_columns: int) -> None:
        shape = (len(self.right), n_columns)
        self.X = sparse.csr_array((np.ones(len(self.indices)), self.indices, self.ends), shape=shape)
        self.frequencies = self.right @ self.X
        self.frequencies[: self.attention.shape[1]] = 5 * len(self.sizes)

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        n_attention = self.attention.shape[1]
        scores = self.X @ weights + self.attention @ weights[:n_attention].astype(np.float32)
        (of_all, shares), (of_right, right_shares) = map(self._shares, (scores, np.where(self.right, scores, -np.inf)))
        slope = (shares - right_shares) @ self.X
        slope[:n_attention] = (shares - right_shares).astype(np.float32) @ self.attention
        return of_all - of_right, slope

    def _shares(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        tops = np.maximum.reduceat(scores, self.starts)
        odds = np.exp(scores - tops.repeat(self.sizes))
        totals = np.add.reduceat(odds, self.starts)
        return float((tops + np.log(totals)).sum()), odds / totals.repeat(self.sizes)
