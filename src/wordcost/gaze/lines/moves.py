"""How likely the eyes are to change line, given only the horizontal part of a saccade."""

import numpy as np
from scipy.special import softmax

from wordcost.gaze.lines.layout import Trial

MOVES = ("same", "next", "previous", "other")
FEATURES = ("intercept", "back", "back_far", "forward_far", "size", "unread", "landing")
# Other readers look back and skip more than those who gave the weights, so no move is ever ruled out.
_FLOOR = 0.006


def move_features(trial: Trial) -> np.ndarray:
    """The `FEATURES` of each saccade, for each line that it may have left."""
    layout = trial.layout
    launch, landing = trial.x[:-1, None], trial.x[1:, None]
    back = np.clip((launch - landing) / np.maximum(layout.end - layout.start, 10), 0, 1)
    next_start = np.r_[layout.start[1:], layout.start[-1]]
    features = (
        np.ones(1),
        back,
        np.maximum(back - 0.3, 0),
        np.clip((landing - launch - 15) / layout.width, 0, 1),
        np.log1p(np.minimum(np.abs(landing - launch), 30)),
        np.log(np.clip(layout.end - launch, 5, 60)),
        np.log(np.clip(np.abs(landing - next_start), 5, 60)),
    )
    return np.stack(np.broadcast_arrays(*features), axis=-1)


def move_kinds(n_lines: int) -> np.ndarray:
    """The index in `MOVES` of the move from each line to each line."""
    step = np.arange(n_lines) - np.arange(n_lines)[:, None]
    return np.select([step == 0, step == 1, step == -1], [0, 1, 2], 3)


def transitions(trial: Trial, weights: np.ndarray) -> np.ndarray:
    """For each saccade, the probability of each line given the one before."""
    lines = np.arange(len(trial.layout.height))
    kinds = move_kinds(len(lines))
    # Of the other lines, near ones are likelier, and so is the first, where rereading starts.
    share = np.where(kinds == 3, 1 / np.maximum(np.abs(lines - lines[:, None]), 1) + 0.5 * (lines == 0), 0)
    share = np.where(kinds == 3, share / np.maximum(share.sum(axis=1, keepdims=True), 1e-9), 1)
    moves = softmax(move_features(trial) @ weights.T, axis=-1) + _FLOOR
    chances = moves[:, lines[:, None], kinds] * share
    return chances / np.maximum(chances.sum(axis=2, keepdims=True), 1)
