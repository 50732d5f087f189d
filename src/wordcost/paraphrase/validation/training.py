"""Training the validator. Each stage learns from what the one before made of pairs that it had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from wordcost.core.errors import InputError
from wordcost.core.progress import track
from wordcost.paraphrase.pairs.folds import assign_folds
from wordcost.paraphrase.pairs.grid import Boxes, among, atomic, united
from wordcost.paraphrase.pairs.scoring import rates
from wordcost.paraphrase.validation.classifiers import Growth, MaximumEntropy, Trees, table
from wordcost.paraphrase.validation.link_features import Features
from wordcost.paraphrase.validation.validator import Example, Judged, Validator

_LINKS, _RELINKS, _PHRASES = Growth(50, 31, 0.2, 80_000), Growth(120, 24, 0.09, 200_000), Growth(220, 14, 0.07, 200_000)
# A pair that is only possible adds to precision and not to recall, so it is a positive example of less weight.
_SURE, _POSSIBLE = 1.5, 0.3
_FOLDS = 3
_THRESHOLDS = np.arange(0.05, 0.71, 0.025)
_TOO_LITTLE = "There is too little gold to train on: it needs many paraphrases, and many words that are none."


@dataclass(frozen=True)
class Lesson(Example):
    """An example whose pairs have gold links."""

    @cached_property
    def sure(self) -> np.ndarray:
        """The cells of the sure links."""
        words = self.evidence.words
        return words.grid.marked(pair.sure for pair in words.pairs)

    @cached_property
    def references(self) -> tuple[Boxes, Boxes, Boxes]:
        """The sure atomic pairs, the acceptable ones, and all that are consistent."""
        words = self.evidence.words
        links = self.sure, self.sure | words.grid.marked(pair.possible for pair in words.pairs)
        consistent = list(map(words.grid.consistent, links))
        sure, possible = (words.rewordings(atomic(boxes)) for boxes in consistent)
        return sure, united(sure, possible), united(*consistent)


class _Rows(NamedTuple):
    """One lesson's rows for a stage. A row's fold is -1 if it is not to be learnt from."""

    features: Features
    labels: np.ndarray
    folds: np.ndarray
    weights: np.ndarray | None = None


def train_validator(lessons: Sequence[Lesson], used: np.ndarray, *, seed: int = 0) -> Validator:
    """From those pairs of the lessons that are `used`."""
    pairs, fold_of = [pair for lesson in lessons for pair in lesson.evidence.words.pairs], np.full(len(used), -1)
    fold_of[used] = assign_folds(list(compress(pairs, used)), _FOLDS, seed)
    taught = list(zip(lessons, _by_token(lessons, fold_of), strict=True))
    links, chances = _stage([_link_rows(*one, one[0].cells.features, slice(None)) for one in taught], _LINKS, seed)
    doubts = list(map(Example.doubtful, lessons, chances))
    rows = [_link_rows(*one, features, which) for one, (which, features) in zip(taught, doubts, strict=True)]
    relinks, revised = _stage(rows, _RELINKS, seed)
    for first, (which, _), second in zip(chances, doubts, revised, strict=True):
        first[which] = second
    widened = list(map(Example.widened, lessons, map(Example.everywhere, lessons, chances)))
    rows = [_phrase_rows(*one, *found) for one, found in zip(taught, widened, strict=True)]
    phrases, held_out = _stage(rows, _PHRASES, seed)
    judged = [Judged(boxes, own) for (boxes, _), own in zip(widened, held_out, strict=True)]
    return Validator(
        links=links,
        relinks=relinks,
        phrases=phrases,
        threshold=_best_threshold(taught, judged),
        paper=train_paper(lessons, used),
    )


def train_paper(lessons: Sequence[Lesson], used: np.ndarray) -> MaximumEntropy:
    """The paper's validator, for which a pair that is only possible is a negative example."""
    rows = []
    for lesson, kept in zip(lessons, _by_token(lessons, used), strict=True):
        boxes, features = lesson.union
        rows.append(_Rows(features, among(boxes, lesson.references[0]), np.where(kept, 0, -1)[boxes[:, 0]]))
    names, values, labels, folds = _joined(rows)
    return MaximumEntropy.fit(names, values[folds >= 0], _mixed(labels[folds >= 0]))


def _by_token(lessons: Sequence[Lesson], values: np.ndarray) -> list[np.ndarray]:
    """From a value for each pair, each lesson's values for its tokens."""
    grids = [lesson.evidence.words.grid for lesson in lessons]
    parts = np.split(values, np.cumsum([len(grid.widths) for grid in grids]))
    return [own[grid.owner] for own, grid in zip(parts, grids, strict=False)]


def _link_rows(lesson: Lesson, folds: np.ndarray, features: Features, which: np.ndarray | slice) -> _Rows:
    cells = lesson.cells.chosen[which]
    return _Rows(features, lesson.sure[cells], folds[lesson.evidence.words.grid.rows[cells]])


def _phrase_rows(lesson: Lesson, folds: np.ndarray, boxes: Boxes, features: Features) -> _Rows:
    sure, acceptable, _ = (among(boxes, some) for some in lesson.references)
    return _Rows(features, acceptable, folds[boxes[:, 0]], np.select([sure, acceptable], [_SURE, _POSSIBLE], 1))


def _joined(rows: Sequence[_Rows]) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """Names, values, labels and folds."""
    labels, filled = _mixed(np.concatenate([one.labels for one in rows])), [one for one in rows if len(one.labels)]
    names = list(filled[0].features)
    values = np.concatenate([table(one.features, names) for one in filled])
    return names, values, labels, np.concatenate([one.folds for one in rows])


def _stage(rows: Sequence[_Rows], growth: Growth, seed: int) -> tuple[Trees, list[np.ndarray]]:
    """The trees, and each row's probability from trees that were grown without its fold."""
    names, values, labels, folds = _joined(rows)
    given = [one.weights for one in rows if one.weights is not None]
    weights, held_out = np.concatenate(given) if given else None, np.zeros(len(labels))
    drawn = np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(folds >= 0))[: growth.most_rows])

    def fitted(own: np.ndarray) -> Any:
        return growth.fitted(values[own], _mixed(labels[own]), None if weights is None else weights[own], seed)

    for fold in track(range(_FOLDS), "Training"):
        if (tested := folds == fold).any():
            held_out[tested] = fitted(drawn[folds[drawn] != fold]).predict_proba(values[tested])[:, 1]
    trees = Trees.rebuilt(names, values[drawn], fitted(drawn))
    return trees, np.split(held_out, np.cumsum([len(one.labels) for one in rows])[:-1])


def _mixed(labels: np.ndarray) -> np.ndarray:
    if min(labels.sum(), len(labels) - labels.sum()) < 5:
        raise InputError(_TOO_LITTLE, remedy="Give more pairs, or use the shipped validator.")
    return labels


def _best_threshold(taught: Sequence[tuple[Lesson, np.ndarray]], judged: Sequence[Judged]) -> float:
    """For atomic F, with the counts of `tally`."""
    counts = np.zeros((len(_THRESHOLDS), 4))
    for (lesson, folds), one in zip(taught, judged, strict=True):
        boxes, chances = one.separate(_THRESHOLDS[0])
        sure, acceptable, consistent = (among(boxes, some) for some in lesson.references)
        tallies = np.column_stack([acceptable, acceptable | ~consistent, sure]).astype(int)
        counts[:, :3] += (chances >= _THRESHOLDS[:, None]) @ tallies
        counts[:, 3] += (folds[lesson.references[0][:, 0]] >= 0).sum()
    # The curve is flat at its top, where the very highest point is mostly noise.
    smoothed = np.convolve([rates(row)["f1"] for row in counts], [1, 2, 3, 2, 1], "same")
    return round(float(_THRESHOLDS[smoothed.argmax()]), 3)
