"""Deciding which hypotheses are paraphrases: the paper's validator, and a better one in two stages of trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product

import numpy as np
from pydantic import Field

from wordcost.core.errors import InputError
from wordcost.core.options import Options
from wordcost.paraphrase.pairs.folds import assign_folds
from wordcost.paraphrase.pairs.phrases import Box, link_matrix
from wordcost.paraphrase.pairs.scoring import PhrasePairs, rates, references, tally
from wordcost.paraphrase.systems.running import Evidence
from wordcost.paraphrase.validation.classifiers import Classifier, MaximumEntropy, Trees
from wordcost.paraphrase.validation.link_features import Cells, Matrices, describe_cells
from wordcost.paraphrase.validation.phrase_features import candidates, link_features, paper_features

Judged = dict[Box, float]
_LINK_TREES, _PHRASE_TREES, _FOLDS, _LEAST = 80, 70, 2, 1e-4
_TOO_LITTLE = "There is too little gold to train on: it needs many paraphrases, and many words that are none."


@dataclass(frozen=True)
class Example:
    """A sentence pair's evidence, with the features that no training changes."""

    evidence: Evidence

    @cached_property
    def cells(self) -> Cells:
        """For the first stage."""
        return describe_cells(self.evidence)

    @cached_property
    def union(self) -> "Rows":
        """For the paper's validator, which also has a feature for each combination of systems."""
        if not (boxes := sorted(self.evidence.union.atomic)):
            return Rows.of([], {})
        named, systems = paper_features(self.evidence, boxes), list(self.evidence.found)
        proposed = np.array([named.pop(f"systems_{system}") for system in systems]).T
        for flags in list(product((False, True), repeat=len(systems)))[1:]:
            named["systems_" + "+".join(compress(systems, flags))] = (proposed == flags).all(axis=1)
        return Rows.of(boxes, named)

    def widened(self, cell_chances: np.ndarray) -> "Rows":
        """For the second stage."""
        chances = np.zeros(self.evidence.words.kinds.shape)
        chances[self.cells.rows, self.cells.columns] = cell_chances
        chances = chances.clip(_LEAST, 1 - _LEAST)
        if not (boxes := candidates(self.evidence, chances)):
            return Rows.of([], {})
        named = paper_features(self.evidence, boxes) | link_features(self.evidence, self.cells, chances, boxes)
        return Rows.of(boxes, named)


@dataclass(frozen=True)
class Rows:
    """The hypotheses of one sentence pair, and their features."""

    boxes: list[Box]
    names: list[str]
    values: np.ndarray

    @classmethod
    def of(cls, boxes: list[Box], named: Matrices) -> "Rows":
        """From columns."""
        return cls(boxes, list(named), np.array(list(named.values()), dtype=np.float32).T)


class Validator(Options):
    """`links` gives each word link a chance; `phrases` then judges spans. `paper` is the published method."""

    links: Trees
    phrases: Trees
    threshold: float = Field(gt=0, lt=1)
    paper: MaximumEntropy

    def accepted(self, examples: Sequence[Example], *, paper: bool = False) -> list[Judged]:
        """Each sentence pair's paraphrases, with their probabilities."""
        if paper:
            judged = _judge(self.paper, [example.union for example in examples])
            return [{box: chance for box, chance in one.items() if chance >= 0.5} for one in judged]
        rows = map(Example.widened, examples, _predict(self.links, [example.cells for example in examples]))
        return [_separate(one, self.threshold) for one in _judge(self.phrases, list(rows))]


def train_validator(examples: Sequence[Example], *, seed: int = 0) -> Validator:
    """The second stage learns from link chances, and the threshold from probabilities, that were held out."""
    folds = assign_folds([example.evidence.pair for example in examples], _FOLDS, seed)
    splits = [
        (np.flatnonzero(folds != fold).tolist(), np.flatnonzero(folds == fold).tolist()) for fold in range(_FOLDS)
    ]
    chances: dict[int, np.ndarray] = {}
    for train, test in splits:
        links = _fit_links([examples[k] for k in train], seed)
        chances.update(zip(test, _predict(links, [examples[k].cells for k in test]), strict=True))
    rows = [example.widened(chances[k]) for k, example in enumerate(examples)]

    def fit_phrases(chosen: Sequence[int]) -> Trees:
        table = _labelled([examples[k] for k in chosen], [rows[k] for k in chosen], keep_possible=False)
        return Trees.fit(*table, n_trees=_PHRASE_TREES, seed=seed)

    held_out: dict[int, Judged] = {}
    for train, test in splits:
        held_out.update(zip(test, _judge(fit_phrases(train), [rows[k] for k in test]), strict=True))
    return Validator(
        links=_fit_links(examples, seed),
        phrases=fit_phrases(range(len(examples))),
        threshold=_best_threshold(examples, [held_out[k] for k in range(len(examples))]),
        paper=MaximumEntropy.fit(*_labelled(examples, [example.union for example in examples], keep_possible=True)),
    )


def _fit_links(examples: Sequence[Example], seed: int) -> Trees:
    labels = np.concatenate(
        [link_matrix(one.evidence.pair, one.evidence.pair.sure)[one.cells.rows, one.cells.columns] for one in examples]
    )
    values = np.concatenate([example.cells.values for example in examples])
    return Trees.fit(examples[0].cells.names, values, _mixed(labels), n_trees=_LINK_TREES, seed=seed)


def _labelled(
    examples: Sequence[Example], rows: Sequence[Rows], *, keep_possible: bool
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Sure references are positive. Possible ones are negative for the paper, and otherwise left out."""
    labels: list[bool] = []
    kept: list[bool] = []
    for example, one in zip(examples, rows, strict=True):
        sure, acceptable = references(example.evidence.pair)
        labels += [box in sure.atomic for box in one.boxes]
        kept += [keep_possible or box in sure.atomic or box not in acceptable.atomic for box in one.boxes]
    chosen, filled = _mixed(np.array(labels)[kept]), [one for one in rows if one.boxes]
    return filled[0].names, np.concatenate([one.values for one in filled])[kept], chosen


def _mixed(labels: np.ndarray) -> np.ndarray:
    if min(labels.sum(), len(labels) - labels.sum()) < 5:
        raise InputError(_TOO_LITTLE, remedy="Give more pairs, or use the shipped validator.")
    return labels


def _predict(classifier: Trees | MaximumEntropy, tables: Sequence[Rows | Cells]) -> list[np.ndarray]:
    if not (filled := [table for table in tables if len(table.values)]):
        return [np.zeros(0) for _ in tables]
    Classifier.check(classifier, filled[0].names)
    chances = classifier.probabilities(np.concatenate([table.values for table in filled]))
    return np.split(chances, np.cumsum([len(table.values) for table in tables])[:-1])


def _judge(classifier: Trees | MaximumEntropy, rows: Sequence[Rows]) -> list[Judged]:
    found = zip(rows, _predict(classifier, rows), strict=True)
    return [dict(zip(one.boxes, chances.tolist(), strict=True)) for one, chances in found]


def _separate(judged: Judged, threshold: float) -> Judged:
    """Atomic pairs cannot overlap, so the likelier of any two that do is kept."""
    kept: Judged = {}
    for box in sorted((box for box in judged if judged[box] >= threshold), key=lambda box: -judged[box]):
        if not any((box[0] < b and a < box[1]) or (box[2] < d and c < box[3]) for a, b, c, d in kept):
            kept[box] = judged[box]
    return kept


def _best_threshold(examples: Sequence[Example], judged: Sequence[Judged]) -> float:
    pairs, thresholds = [example.evidence.pair for example in examples], np.arange(0.05, 0.71, 0.025)
    likeliest = [_separate(one, thresholds[0]) for one in judged]

    def f1(threshold: float) -> float:
        kept = ({box for box in one if one[box] >= threshold} for one in likeliest)
        counts = [tally(pair, PhrasePairs(boxes, boxes), "atomic") for pair, boxes in zip(pairs, kept, strict=True)]
        return rates(np.sum(counts, axis=0))["f1"]

    # The curve is flat at its top, where the very highest point is mostly noise.
    smoothed = np.convolve([f1(threshold) for threshold in thresholds], [1, 2, 3, 2, 1], "same")
    return round(float(thresholds[smoothed.argmax()]), 3)
