"""A reading corpus: its tables, checked against each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordcost.corpora.words import complete_words, texts_of
from wordcost.errors import InputError
from wordcost.tables import (
    DURATIONS,
    EVENTS,
    READING_KEY,
    TRIAL_KEY,
    WORD_KEY,
    check_key,
    check_words,
    match_rows,
    row_error,
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Corpus:
    """The tables of one corpus. Build it with `Corpus.from_tables`, which checks them.

    `exclude` holds its default exclusions, and `dropped` the ledger's lines for rows that its reader left out.
    """

    texts: pd.DataFrame
    words: pd.DataFrame
    readings: pd.DataFrame
    trials: pd.DataFrame | None = None
    participants: pd.DataFrame | None = None
    exclude: Mapping[str, Any] = field(default_factory=dict)
    dropped: tuple[tuple[str, int], ...] = ()
    citation: str = ""
    licence: str = ""
    simulated: bool = False
    notes: tuple[str, ...] = ()

    @classmethod
    def from_tables(
        cls,
        readings: pd.DataFrame,
        *,
        words: pd.DataFrame | None = None,
        participants: pd.DataFrame | None = None,
        language: str = "en",
        simulated: bool = False,
    ) -> "Corpus":
        """Check readings against the words, or take the words from the readings' `word` column."""
        return assemble(
            readings,
            "the readings",
            words=words,
            participants=participants,
            language=language,
            simulated=simulated,
        )

    def __repr__(self) -> str:
        return (
            f"<Corpus{' (simulated)' * self.simulated}: {len(self.texts):,} texts, {len(self.words):,} words, "
            f"{self.readings['participant'].nunique():,} participants, {len(self.readings):,} readings>"
        )


def assemble(
    readings: pd.DataFrame,
    where: Path | str,
    *,
    words: pd.DataFrame | None = None,
    participants: pd.DataFrame | None = None,
    language: str = "en",
    **details: Any,
) -> Corpus:
    """Check the tables and make the corpus. If `where` is a file, the readings are indexed by its lines."""
    readings = readings if "trial" in readings else readings.assign(trial="1")
    readings = readings.astype({name: "str" for name in TRIAL_KEY if name in readings})
    check_key(readings, READING_KEY, where, "Keep one row for each; if a text was read twice, add a trial column.")
    if words is None:
        words = _words_within(readings, language, where)
    else:
        words = complete_words(words, language, "the words")
        match_rows(readings, words, WORD_KEY, where, "the texts")
    if participants is not None:
        check_key(participants, ["participant"], "the participants")
        participants = participants.astype({"participant": "str"}).reset_index(drop=True)
        match_rows(readings[["participant"]], participants, ["participant"], where, "the participants' table")
    readings = _with_measures(readings.drop(columns=["word", "sentence"], errors="ignore"), where)
    readings = readings.astype(dict.fromkeys(TRIAL_KEY, "category")).reset_index(drop=True)
    return Corpus(texts=texts_of(words), words=words, readings=readings, participants=participants, **details)


def _words_within(readings: pd.DataFrame, language: str, where: Path | str) -> pd.DataFrame:
    own = [name for name in (*WORD_KEY, "word", "sentence") if name in readings]
    first = readings[own].drop_duplicates(WORD_KEY)
    words = complete_words(
        first, language, where, "If some words have no row, give the whole texts with the texts option."
    )
    rows = readings.groupby(WORD_KEY, sort=False).ngroup().to_numpy()
    check_words(readings, first["word"].iloc[rows], where, "an earlier row")
    return words


def _with_measures(readings: pd.DataFrame, where: Path | str) -> pd.DataFrame:
    """A duration of 0 did not happen, and is missing."""
    for name in readings.columns.intersection([*DURATIONS, *EVENTS]):
        try:
            values = readings[name].astype(float)
        except ValueError:
            raise InputError(f"{name} holds text.", remedy="Give numbers.", path=where) from None
        bad = values < 0 if name in DURATIONS else values.notna() & ~values.isin([0, 1])
        if bad.any():
            row = int(np.argmax(bad))
            remedy = "Give ms, or leave the cell empty." if name in DURATIONS else "Give 0 or 1."
            raise row_error(readings, row, where, f"{name} cannot be {values.iloc[row]:g}.", remedy)
        readings[name] = values.mask(values == 0) if name in DURATIONS else values
    if "first_pass" in readings and "skipped" not in readings:
        readings["skipped"] = readings["first_pass"].isna().astype(float)
    return readings


def split_trials(readings: pd.DataFrame, columns: list[str], where: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Move columns that describe a whole trial into a table of their own."""
    trials = readings[[*TRIAL_KEY, *columns]].drop_duplicates()
    check_key(trials, TRIAL_KEY, where, f"{' and '.join(columns)} must be the same on every row of a trial.")
    return readings.drop(columns=columns), trials.reset_index(drop=True)
