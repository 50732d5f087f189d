"""From pixels to lines and words, for tables of fixations."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import TRIAL_KEY, check_filled, describe_key, row_error
from wordcost.corpora.boxes import Page, as_numbers, checked_boxes, pages_shown
from wordcost.gaze.lines.discards import discarded
from wordcost.gaze.lines.doubts import doubt
from wordcost.gaze.lines.layout import Layout, Trial
from wordcost.gaze.lines.tracking import follow
from wordcost.gaze.lines.weights import Weights, shipped

ADDED = ("line", "position", "doubtful", "doubt")
# Of the arrays for one trial, which then take about 500 MB.
_MAX_CELLS = 30_000_000


def assign_lines(fixations: pd.DataFrame, areas: pd.DataFrame, *, discard: bool = True) -> pd.DataFrame:
    """The same rows in the same order, with each fixation's `line` and the `position` of its word.

    Both count from 1, and are missing for a discarded fixation. `doubtful` is 1 throughout a trial that a person
    should look at, and `doubt` says why. Text may run in either direction.

    Args:
        fixations: `participant`, `text_id`, `x` and `y` in pixels, and `duration` in ms. They are in time order, or
            have an `order`. `trial` tells rereadings apart, and `screen` the screens of a text.
        areas: One row for each word: `text_id`, `position`, `word`, and its `left`, `top`, `right` and `bottom`.
        discard: Whether to discard fixations that are not part of reading, such as a stop within a return sweep.

    >>> import pandas as pd
    >>> areas = pd.DataFrame({"text_id": "a", "position": [1, 2, 3, 4], "word": ["Several", "sparrows"] * 2})
    >>> areas = areas.assign(left=[0, 80] * 2, right=[70, 160] * 2, top=[0, 0, 40, 40], bottom=[40, 40, 80, 80])
    >>> fixations = pd.DataFrame({"x": [30, 120, 25, 110], "y": [35, 43, 74, 83], "duration": 200})
    >>> assign_lines(fixations.assign(participant="p", text_id="a"), areas)[["line", "position"]].values.tolist()
    [[1, 1], [1, 2], [2, 3], [2, 4]]
    """
    return assign_table(fixations, checked_boxes(areas, "the areas"), "the fixations", discard=discard)


def assign_table(fixations: pd.DataFrame, boxes: pd.DataFrame, where: Path | str, *, discard: bool) -> pd.DataFrame:
    """`assign_lines` for boxes that have been checked. If `where` is a file, the fixations are indexed by its lines."""
    numbers = as_numbers(fixations, ["x", "y", "duration"], where)
    check_filled(numbers, ["participant", "text_id", "duration"], where)
    x, y, duration = (numbers[name].to_numpy() for name in ("x", "y", "duration"))
    if len(duration) and np.median(duration) < 10:
        raise InputError("The durations are too short to be ms.", remedy="Multiply seconds by 1000.", path=where)
    line, position, doubts = np.full(len(x), -1), np.full(len(x), np.nan), np.full(len(x), "", dtype=object)
    doubted, n_trials = [], 0
    for page, viewings in viewings_of(numbers, boxes, where):
        layout = Layout.of(page)
        for rows in viewings:
            if len(rows) * len(layout.height) * (len(layout.height) + 300) > _MAX_CELLS:
                cause = f"One reading has {len(rows):,} fixations on {len(layout.height):,} lines."
                raise row_error(
                    numbers, rows[0], where, cause, "Tell readings apart with trial, and pages with screen."
                )
            seen = rows[np.isfinite(x[rows] + y[rows])]
            trial = Trial.from_pixels(layout, x[seen], y[seen], duration[seen])
            line[seen], why = assign_trial(trial, shipped(), discard=discard)
            position[rows], doubts[rows] = page.positions(page.on_lines(x[rows], line[rows])), why
            doubted += [rows[0]] if why else []
        n_trials += len(viewings)
    if doubted:
        key = list(fixations.columns.intersection([*TRIAL_KEY, "screen"]))
        warn(
            f"The lines of {len(doubted):,} of {n_trials:,} trials are doubtful, and have doubtful = 1. "
            "See them with wordcost lines --draw.",
            quoting=f"The first is {describe_key(fixations, min(doubted), key)}: {doubts[min(doubted)]}.",
        )
    return fixations.assign(
        line=pd.array(np.where(line >= 0, line + 1, np.nan), dtype="Int64"),
        position=pd.array(position, dtype="Int64"),
        doubtful=(doubts != "").astype(int),
        doubt=pd.array(doubts, dtype="str"),
    )


def viewings_of(
    fixations: pd.DataFrame, boxes: pd.DataFrame, where: Path | str
) -> Iterator[tuple[Page, list[np.ndarray]]]:
    """Each page, and for each reading of it the rows of its fixations in time order."""
    key = list(fixations.columns.intersection([*TRIAL_KEY, "screen"]))
    viewing = fixations.groupby(key, sort=False, observed=True, dropna=False).ngroup().to_numpy()
    order = as_numbers(fixations, ["order"], where)["order"].to_numpy() if "order" in fixations else viewing
    for page, rows in pages_shown(fixations, boxes, where):
        rows = rows[np.lexsort([order[rows], viewing[rows]])]
        yield page, np.split(rows, np.flatnonzero(np.diff(viewing[rows])) + 1)


def assign_trial(trial: Trial, weights: Weights, *, discard: bool = True) -> tuple[np.ndarray, str]:
    """Each fixation's line from 0, or -1 if it is discarded; and why the trial is doubtful, if it is."""
    if not len(trial.x):
        return np.zeros(0, dtype=int), "no fixation has a place"
    track = follow(trial, weights.moves)
    is_discarded = discarded(trial, track, weights.discards)
    return np.where(is_discarded & discard, -1, track.lines), doubt(trial, track, is_discarded)
