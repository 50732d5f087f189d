"""Mistakes in a few rows of a corpus, which need stop only an analysis that uses those rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.keys import READING_KEY, TRIAL_KEY, WORD_KEY, check_words, locate, row_error
from wordcost.core.measures import DURATIONS
from wordcost.core.text import same_spelling

# The error about some words of one text, and their `text_id` and `position`.
Dispute = tuple[InputError, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Fault:
    """`error` is to be raised if one of `rows` is analysed for `measure`, or for any measure if that is None.

    `rows` has `participant`, `text_id`, `trial` and `position`.
    """

    error: InputError
    rows: pd.DataFrame
    measure: str | None = None


@dataclass(frozen=True, eq=False)
class Flaw:
    """Readings that no analysis uses, and that the ledger counts under `reason`.

    With `times_only`, their other measures are used. `rows` has `participant`, `text_id`, `trial` and `position`.
    """

    reason: str
    rows: pd.DataFrame
    times_only: bool = True


def negative_times(readings: pd.DataFrame, where: Path | str) -> list[Fault]:
    """A fault for each measure that has times below 0."""
    faults = []
    for name in readings.columns.intersection(DURATIONS):
        if (negative := readings[name] < 0).any():
            row = int(np.argmax(negative))
            cause = f"{name} cannot be {readings[name].iloc[row]:g}."
            error = row_error(
                readings, row, where, cause, "Give ms. If it is a code for a missing time, empty the cell."
            )
            faults.append(Fault(error, readings.loc[negative, READING_KEY].reset_index(drop=True), name))
    return faults


def negative_fixations(fixations: pd.DataFrame, words: pd.DataFrame, where: Path | str) -> list[Fault]:
    """A fault for each text that has a duration below 0. Any word's measures in that trial may include it."""
    faults = []
    for _, text in fixations[fixations["duration"] < 0].groupby("text_id", sort=False):
        cause = f"A fixation's duration cannot be {text['duration'].iloc[0]:g}."
        error = row_error(text, 0, where, cause, "Give ms, or remove the row.")
        faults.append(Fault(error, text[TRIAL_KEY].drop_duplicates().merge(words[WORD_KEY])))
    return faults


def disputed_words(
    table: pd.DataFrame, words: pd.DataFrame, where: Path | str, words_from: str, others: pd.DataFrame | None = None
) -> list[Dispute]:
    """For each text, the words that some rows spell as `words` does and some do not. `others` are all files' rows.

    A word that no row spells so is not a slip that was corrected midway, but a sign of another text, and stops at once.
    """
    rows = _compared(table, words)
    wrong = rows[rows["differs"]]
    if wrong.empty:
        return []
    witnesses = rows if others is None else _compared(others, words)
    unsupported = wrong[locate(wrong, witnesses[~witnesses["differs"]].drop_duplicates(WORD_KEY), WORD_KEY) < 0]
    check_words(unsupported, unsupported["expected"], where, words_from)
    disputes = []
    for _, text in wrong.groupby("text_id", sort=False):
        try:
            check_words(text, text["expected"], where, words_from)
        except InputError as error:
            disputes.append((error, text[WORD_KEY].drop_duplicates()))
    return disputes


def _compared(table: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
    found, expected = table["word"].astype("str").fillna("").array, words["word"].array[locate(table, words, WORD_KEY)]
    differs = np.array(found != expected, dtype=bool)
    pairs = list(zip(found[differs], expected[differs], strict=True))
    alike = {pair: same_spelling(*pair) for pair in set(pairs)}
    differs[differs] = [not alike[pair] for pair in pairs]
    return table[WORD_KEY].assign(word=found, expected=expected, differs=differs)


def misspellings(disputes: Sequence[Dispute], trials: pd.DataFrame) -> list[Fault]:
    """Every reading of a disputed word is at fault, since its predictors suit one spelling only.

    `trials` may be a table of readings, whose positions then count too.
    """
    if not disputes:
        return []
    keys = trials.filter(READING_KEY).drop_duplicates()
    return [Fault(error, keys.merge(words)[READING_KEY]) for error, words in disputes]
