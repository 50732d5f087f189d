"""Positions that do not count from 1 through a text, and the likely reason."""

from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.core.keys import READING_KEY, TRIAL_KEY, WORD_KEY, check_filled, check_key, row_error

FROM_ZERO = "If your words are counted from 0, set first_position = 0."
SAME_NUMBER = (
    "Keep one row for each. If two people have the same number, tell them apart with "
    'columns = { participant = ["list", "subject"] }; if one read a text twice, add a trial column.'
)
_RESTART = (
    "If positions start again in each sentence, count them through the text, or make each sentence a text with "
    'columns = { text_id = ["story", "sentence"] }.'
)
# With more, the table is likely to leave out skipped words, and its other texts cannot be trusted to be whole.
_MOST_WITH_GAPS = 0.25


def check_reading_keys(readings: pd.DataFrame, where: Path | str) -> None:
    """Stop unless each trial has at most one row for a word."""
    check_filled(readings, READING_KEY, where)
    if pd.api.types.is_numeric_dtype(readings["position"]) and (zero := readings["position"] == 0).any():
        raise row_error(readings, int(np.argmax(zero)), where, "There is a position 0.", FROM_ZERO)
    repeated = readings[readings.duplicated(READING_KEY, keep=False)]
    if len(repeated):
        told = repeated.filter([*READING_KEY, "word", "sentence"]).drop_duplicates()
        if told.duplicated(READING_KEY).mean() > 0.25:
            remedy = f"The rows are about different words. {_RESTART} Two columns also tell an item's versions apart."
        else:
            remedy = SAME_NUMBER
        check_key(readings, READING_KEY, where, remedy)


def check_sentences(fixations: pd.DataFrame, where: Path | str) -> None:
    """Stop if, in one trial, a position is in two sentences."""
    if "sentence" in fixations:
        seen = fixations[[*TRIAL_KEY, "position", "sentence"]].dropna().drop_duplicates()
        if (again := seen.duplicated(READING_KEY)).any():
            raise row_error(seen, int(np.argmax(again)), where, "This position is in two sentences.", _RESTART)


def without_gaps(readings: pd.DataFrame) -> tuple[pd.DataFrame, tuple[tuple[str, int], ...]]:
    """Leave out the few texts that have a word with no row, and count their rows.

    The missing word's spelling is unknown, and with it every predictor of the words after it.
    """
    if not pd.api.types.is_numeric_dtype(readings["position"]) or readings["position"].min() < 1:
        return readings, ()
    sizes = readings[WORD_KEY].drop_duplicates().groupby("text_id", sort=False)["position"].agg(["size", "max"])
    broken = sizes.index[sizes["max"] > sizes["size"]]
    if not 0 < len(broken) <= _MOST_WITH_GAPS * len(sizes):
        return readings, ()
    leaving = readings["text_id"].isin(broken)
    warn(
        f"{len(broken):,} of {len(sizes):,} texts have a word with no row, and their {leaving.sum():,} rows are left "
        f"out (text_id {', '.join(broken[:5])}). To keep them, give the whole texts with the texts option."
    )
    return readings[~leaving], (("in a text that has a word with no row", int(leaving.sum())),)
