"""Which fixations are not part of reading: stops within a return sweep, glances away, and the tracker's slips."""

import numpy as np
import pandas as pd

from wordcost.gaze.lines.layout import Trial
from wordcost.gaze.lines.tracking import Track

FEATURES = (
    "intercept",
    "brief",
    "miss",
    "far_miss",
    "neighbour_miss",
    "within_sweep",
    "sweep_remaining",
    "vertical_spike",
    "horizontal_spike",
    "excursion",
    "uncertain",
)
# Beyond these, in line spacings and in characters from the line's end, a fixation is not on the text at all.
_FAR_ABOVE, _FAR_BESIDE = 1.5, 8


def discarded(trial: Trial, track: Track, weights: np.ndarray) -> np.ndarray:
    """Which fixations are far from any line, or more likely than not to be discarded by a human corrector."""
    beside = trial.layout.beyond(trial.x)[np.arange(len(trial.x)), track.lines]
    return (track.misses(trial) > _FAR_ABOVE) | (beside > _FAR_BESIDE) | (discard_features(trial, track) @ weights > 0)


def discard_features(trial: Trial, track: Track) -> np.ndarray:
    """The `FEATURES` of each fixation."""
    layout, lines = trial.layout, track.lines
    # Where lines are set close, the scatter is a larger share of their spacing, and a miss means less.
    scale = max(1, track.noise / 0.1)
    miss = track.misses(trial) / scale
    x_in, x_out = _steps(trial.x)
    y_in, y_out = _steps(track.level / scale)
    line_in, line_out = _steps(lines)
    along = trial.x - layout.start[lines]
    changing = (line_in + line_out == 1) & (x_in < 0) & (x_out < 0)
    usual = pd.Series(lines).rolling(9, center=True, min_periods=1).median().to_numpy()
    features = (
        np.ones(len(lines)),
        np.log(150 / np.clip(trial.duration, 40, 150)),
        np.minimum(miss, 0.5),
        np.clip(miss - 0.5, 0, 1),
        np.minimum(np.maximum(np.r_[0, miss[:-1]], np.r_[miss[1:], 0]), 1),
        np.log1p(np.clip(np.minimum(-x_in, -x_out) - 4, 0, 20)),
        changing * np.log1p(np.clip(np.minimum(along, -x_in * 4) - 10, 0, 20)),
        np.minimum(np.abs(y_in), np.abs(y_out)).clip(0, 1),
        np.log1p(np.clip(np.minimum(np.abs(x_in), np.abs(x_out)) - 8, 0, 30)) * (x_in * x_out < 0),
        np.minimum(np.abs(lines - usual), 2) * (np.abs(lines - usual) > 0.5),
        1 - track.chances.max(axis=1),
    )
    return np.stack(features, axis=1)


def _steps(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The change on arriving at each fixation, and on leaving it."""
    change = np.diff(values)
    return np.r_[0, change], np.r_[change, 0]
