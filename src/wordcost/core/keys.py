"""The keys of the tables, and joins that check them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.text import same_spelling

WORD_KEY = ["text_id", "position"]
TRIAL_KEY = ["participant", "text_id", "trial"]
READING_KEY = [*TRIAL_KEY, "position"]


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
    wanted, known = np.zeros(len(table), dtype=np.int64), np.zeros(len(lookup), dtype=np.int64)
    for column in key:  # Each key so far is numbered by its place among the lookup's, so the numbers stay small.
        (own, values), (others, seen) = (
            pd.factorize(side[column].array, use_na_sentinel=False) for side in (lookup, table)
        )
        places = pd.Index(np.asarray(values)).get_indexer(np.asarray(seen))[others]
        known, keys = pd.factorize(known * len(values) + own)
        wanted = pd.Index(keys).get_indexer(np.where((wanted < 0) | (places < 0), -1, wanted * len(values) + places))
    return wanted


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
