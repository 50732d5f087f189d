"""The contracts between stages: keys, checked joins, column declarations and the ledger."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.text import same_spelling

WORD_KEY = ["text_id", "position"]
TRIAL_KEY = ["participant", "text_id", "trial"]
READING_KEY = [*TRIAL_KEY, "position"]

DURATIONS = (
    "first_fixation",
    "single_fixation",
    "first_pass",
    "right_bounded",
    "go_past",
    "total",
    "rereading",
    "reading_time",
)
# The measures that exist only if there was a first pass.
FIRST_PASS = ("first_fixation", "single_fixation", "first_pass", "right_bounded", "go_past", "regression_out")
EVENTS = ("skipped", "regression_out", "regression_in")
MEASURES = (*DURATIONS, *EVENTS, "n_fixations")
OCULOMOTOR = ("launch_distance", "landing_position", "previous_fixated")
Combine = Literal["sum", "mean", "min", "max", "first", "last", "anchor"]


@dataclass(frozen=True, kw_only=True)
class Column:
    """What a predictor's column means.

    `combine` is how it adds up over the words of a region. It is `incremental` if it uses only text already
    read. `applies` names a 0/1 column of the same predictor if it is defined for some words only.
    """

    name: str
    unit: str = ""
    description: str = ""
    combine: Combine = "sum"
    incremental: bool = False
    applies: str | None = None


@dataclass(frozen=True)
class Ledger:
    """Why rows left an analysis, in order: rows read = rows used + rows excluded."""

    n_rows_read: int
    entries: tuple[tuple[str, int], ...] = ()

    @property
    def n_rows(self) -> int:
        """The rows that remain."""
        return self.n_rows_read - sum(rows for _, rows in self.entries)

    def add(self, reason: str, rows: int) -> "Ledger":
        """This ledger with one more line, unless no row left."""
        return Ledger(self.n_rows_read, (*self.entries, (reason, int(rows)))) if rows else self

    def to_list(self) -> list[dict[str, object]]:
        """The lines as `{"reason", "rows"}`."""
        return [{"reason": reason, "rows": rows} for reason, rows in self.entries]


def lag_of(name: str) -> tuple[str, int]:
    """The column that a name is a lag of, and by how many words back.

    >>> lag_of("prev2_length"), lag_of("length"), lag_of("next1_length")
    (('length', 2), ('length', 0), ('length', -1))
    """
    match = re.fullmatch(r"(prev|next)([1-9][0-9]?)_(.+)", name)
    return (match[3], int(match[2]) * (1 if match[1] == "prev" else -1)) if match else (name, 0)


def lag_name(column: str, back: int) -> str:
    """The inverse of `lag_of`."""
    return f"{'prev' if back > 0 else 'next'}{abs(back)}_{column}" if back else column


def row_error(table: pd.DataFrame, row: int, where: Path | str, cause: str, remedy: str) -> InputError:
    """An error about one row. If `where` is a file, the table's index holds its line numbers."""
    line = int(table.index[row]) if isinstance(where, Path) else None
    return InputError(cause, remedy=remedy, path=where, line=line)


def describe_key(table: pd.DataFrame, row: int, key: Sequence[str]) -> str:
    """A row's key in words."""
    return ", ".join(f"{column} {table[column].iloc[row]}" for column in key)


def check_filled(table: pd.DataFrame, columns: Sequence[str], where: Path | str) -> None:
    """Stop unless every row has a value in these columns."""
    for column in columns:
        if column not in table:
            raise InputError(f"There is no column {column!r}.", remedy="Add it.", path=where)
        if (empty := table[column].isna()).any():
            raise row_error(table, int(np.argmax(empty)), where, f"A row has no {column}.", "Fill it in.")


def check_key(table: pd.DataFrame, key: Sequence[str], where: Path | str, remedy: str = "") -> None:
    """Stop unless every row has a key of its own."""
    check_filled(table, key, where)
    repeated = table.duplicated(list(key))
    if repeated.any():
        row = int(np.argmax(repeated))
        first = table.index[(table[list(key)] == table[list(key)].iloc[row]).all(axis=1)][0]
        also = f" (also on line {first})" if isinstance(where, Path) else ""
        cause = f"Duplicate key: {describe_key(table, row, key)} occurs twice{also}."
        raise row_error(table, row, where, cause, remedy or "Keep one row for each.")


def locate(table: pd.DataFrame, lookup: pd.DataFrame, key: Sequence[str]) -> np.ndarray:
    """For each row of `table`, the row of `lookup` with the same key, or -1. `lookup`'s key is unique."""
    return pd.MultiIndex.from_frame(lookup[list(key)]).get_indexer(pd.MultiIndex.from_frame(table[list(key)]))


def match_rows(
    table: pd.DataFrame, lookup: pd.DataFrame, key: Sequence[str], where: Path | str, lookup_name: str
) -> np.ndarray:
    """Like `locate`, but every row must be found, and a `word` on both sides must be the same word."""
    rows = locate(table, lookup, key)
    if (rows < 0).any():
        row = int(np.argmax(rows < 0))
        raise row_error(
            table,
            row,
            where,
            f"{describe_key(table, row, key)} is not in {lookup_name}.",
            "Use the same identifiers in both, with positions that count from 1 through each text.",
        )
    if "word" in table and "word" in lookup:
        check_words(table, lookup["word"].iloc[rows], where, lookup_name)
    return rows


def check_words(table: pd.DataFrame, expected: pd.Series, where: Path | str, expected_from: str) -> None:
    """Stop at the first row whose word is not the one expected there."""
    found, wanted = table["word"].astype("str").array, expected.astype("str").array
    for row in np.flatnonzero(found != wanted).tolist():
        if not same_spelling(found[row], wanted[row]):
            raise row_error(
                table,
                row,
                where,
                f"The text differs at {describe_key(table, row, WORD_KEY)}: "
                f"{found[row]!r} here, but {wanted[row]!r} in {expected_from}.",
                "Both must hold the words as displayed, punctuation attached, at the same positions.",
            )
