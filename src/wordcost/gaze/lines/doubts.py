"""Signs that a trial's lines should be looked at by a person."""

import numpy as np

from wordcost.gaze.lines.layout import Trial
from wordcost.gaze.lines.tracking import Track, unread


def doubt(trial: Trial, track: Track, is_discarded: np.ndarray) -> str:
    """Why the trial is doubtful, or nothing."""
    layout, lines = trial.layout, track.lines
    signs = {"over 15% of fixations are strays": is_discarded.mean() > 0.15 and is_discarded.sum() > 1}
    if len(layout.height) > 1:
        signs |= {
            "y never changes": len(lines) > 2 and np.ptp(trial.y) == 0,
            "other lines fit nearly as well": (track.chances.max(axis=1) < 0.9).mean() > 0.1,
            "the drift is over a line": (np.abs(trial.y - layout.height[lines]) > 1.25).mean() > 0.1,
            "the scatter is over a quarter of a line": track.noise > 0.25,
            "over a quarter of the text is unread": unread(trial, lines) > (layout.end - layout.start).sum() / 4,
        }
    return "; ".join(sign for sign, is_seen in signs.items() if is_seen)
