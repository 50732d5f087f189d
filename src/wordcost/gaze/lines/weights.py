"""The fitted part of line assignment: two small logistic models."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.gaze.lines import discards, moves
from wordcost.gaze.lines.layout import Trial
from wordcost.gaze.lines.tracking import follow

FORMAT = 1
SHIPPED = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Weights:
    """`moves` has a row for each kind of move between lines. `discards` gives the log odds of being discarded."""

    moves: np.ndarray
    discards: np.ndarray

    def to_json(self, trained_on: str, fingerprint: str) -> str:
        """The stored form, which names each feature."""

        def named(names: Sequence[str], values: np.ndarray) -> dict[str, float]:
            return dict(zip(names, values.round(4).tolist(), strict=True))

        by_move = {move: named(moves.FEATURES, row) for move, row in zip(moves.MOVES, self.moves, strict=True)}
        about = {"format": FORMAT, "trained_on": trained_on, "fingerprint": fingerprint}
        return json.dumps(about | {"moves": by_move, "discards": named(discards.FEATURES, self.discards)}, indent=1)


@cache
def shipped() -> Weights:
    """The weights that come with the package."""
    stored = json.loads(SHIPPED.read_text("utf-8"))
    return Weights(
        np.array([[stored["moves"][move][name] for name in moves.FEATURES] for move in moves.MOVES]),
        np.array([stored["discards"][name] for name in discards.FEATURES]),
    )


def train(trials: Sequence[Trial], answers: Sequence[np.ndarray]) -> Weights:
    """Weights from trials whose lines are known: from 0, and -1 for a fixation that was discarded."""
    saccades, kinds = [], []
    for trial, answer in zip(trials, answers, strict=True):
        # The model stays on some line during a discarded fixation: the one that the eyes are bound for.
        lines = pd.Series(answer).where(answer >= 0).bfill().ffill().to_numpy(dtype=int)
        saccades.append(moves.move_features(trial)[np.arange(len(lines) - 1), lines[:-1]])
        kinds.append(moves.move_kinds(len(trial.layout.height))[lines[:-1], lines[1:]])
    by_move = _logistic(np.vstack(saccades), np.concatenate(kinds), 3)
    features = [discards.discard_features(trial, follow(trial, by_move)) for trial in trials]
    return Weights(by_move, _logistic(np.vstack(features), np.concatenate(answers) < 0, 10)[0])


def _logistic(features: np.ndarray, classes: np.ndarray, variance: float) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=variance, max_iter=1000).fit(features[:, 1:], classes)
    return np.c_[model.intercept_, model.coef_]
