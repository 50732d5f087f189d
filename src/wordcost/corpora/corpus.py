"""A reading corpus: its tables, checked against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.keys import READING_KEY, TRIAL_KEY, WORD_KEY, check_key, check_words, locate, match_rows, row_error
from wordcost.core.measures import DURATIONS, EVENTS
from wordcost.corpora.fixations import COLUMNS, check_fixations, unnamed_words
from wordcost.corpora.words import check_layout, complete_words, texts_of


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Corpus:
    """The tables of one corpus. Build it with `Corpus.from_tables`, which checks them.

    It has `readings` (word measures), `fixations`, or both. `conventions` names its preset for measuring,
    `exclude` holds its default exclusions, and `dropped` the ledger's lines for rows that its reader left out.
    """

    texts: pd.DataFrame
    words: pd.DataFrame
    readings: pd.DataFrame | None = None
    fixations: pd.DataFrame | None = None
    trials: pd.DataFrame | None = None
    participants: pd.DataFrame | None = None
    conventions: str = "ucl"
    exclude: Mapping[str, Any] = field(default_factory=dict)
    dropped: tuple[tuple[str, int], ...] = ()
    citation: str = ""
    licence: str = ""
    simulated: bool = False
    notes: tuple[str, ...] = ()

    @classmethod
    def from_tables(
        cls,
        readings: pd.DataFrame | None = None,
        *,
        fixations: pd.DataFrame | None = None,
        words: pd.DataFrame | None = None,
        participants: pd.DataFrame | None = None,
        language: str = "en",
        simulated: bool = False,
    ) -> "Corpus":
        """Check word measures, or fixations, against the words. Readings can bring their own `word` column."""
        details: dict[str, Any] = {"participants": participants, "simulated": simulated}
        if readings is not None and fixations is None:
            return assemble(readings, "the readings", words=words, language=language, **details)
        if fixations is not None and readings is None:
            words = None if words is None else complete_words(words, language, "the words")
            return assemble_fixations([(fixations, "the fixations")], words, **details)
        raise InputError("A corpus is made from readings or from fixations.", remedy="Give one of the two.")

    @property
    def n_participants(self) -> int:
        """How many people read."""
        tables = [table for table in (self.readings, self.fixations) if table is not None]
        return int(tables[0]["participant"].nunique())

    def require_words(self) -> None:
        """Stop if only the words' positions are known."""
        if "word" not in self.words:
            raise InputError("The fixations come without their texts.", remedy="Name a file of them with texts.")

    def __repr__(self) -> str:
        sizes = [
            f"{len(table):,} {name}"
            for name in ("texts", "words", "readings", "fixations")
            if (table := getattr(self, name)) is not None
        ]
        return f"<Corpus{' (simulated)' * self.simulated}: {self.n_participants:,} participants, {', '.join(sizes)}>"


def assemble_fixations(
    parts: Sequence[tuple[pd.DataFrame, Path | str]],
    words: pd.DataFrame | None,
    *,
    participants: pd.DataFrame | None = None,
    **details: Any,
) -> Corpus:
    """Check each file's fixations against a complete word table, and make the corpus.

    Any other column that has one value in each trial describes the trials.
    """
    checked = [check_fixations(part, words, where) for part, where in parts]
    seen: dict[tuple[str, ...], Path | str] = {}
    for part, (_, where) in zip(checked, parts if len(parts) > 1 else (), strict=False):
        for key in part[TRIAL_KEY].drop_duplicates().itertuples(index=False):
            if key in seen:
                cause = f"Participant {key[0]}'s trial {key[2]} of text {key[1]} is also in {seen[key]}."
                raise InputError(cause, remedy="Give each trial once.", path=where)
            seen[key] = where
    fixations, where = pd.concat(checked, ignore_index=True), parts[0][1]
    others = fixations.columns.difference([*COLUMNS, "order", "word"], sort=False)
    counts = fixations.groupby(TRIAL_KEY, sort=False)[others].nunique(dropna=False) if len(others) else pd.DataFrame()
    constant = [name for name in counts if counts[name].max() == 1]
    trials = fixations[[*TRIAL_KEY, *constant]].drop_duplicates(TRIAL_KEY).reset_index(drop=True)
    if words is None:
        words = unnamed_words(fixations, where)
    else:
        words = words[words["text_id"].isin(trials["text_id"])].reset_index(drop=True)
    return Corpus(
        texts=texts_of(words) if "word" in words else words[["text_id"]].drop_duplicates(),
        words=words,
        fixations=fixations.filter(COLUMNS).astype(dict.fromkeys(TRIAL_KEY, "category")),
        trials=trials,
        participants=_checked_participants(participants, trials, str(where)),
        **details,
    )


def _checked_participants(
    participants: pd.DataFrame | None, rows: pd.DataFrame, where: Path | str
) -> pd.DataFrame | None:
    if participants is not None:
        check_key(participants, ["participant"], "the participants")
        participants = participants.astype({"participant": "str"}).reset_index(drop=True)
        match_rows(rows[["participant"]], participants, ["participant"], where, "the participants' table")
    return participants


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
        rows = match_rows(readings, words, WORD_KEY, where, "the texts")
        words = _with_sentences(words, readings, rows, where) if "sentence" in readings else words
    participants = _checked_participants(participants, readings, where)
    readings, words = _move_layout(readings, words)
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


def _with_sentences(words: pd.DataFrame, readings: pd.DataFrame, rows: np.ndarray, where: Path | str) -> pd.DataFrame:
    """The readings' own sentences, if every word has one. Otherwise they must agree with those of the texts."""
    given = readings["sentence"].groupby(rows).first()
    if len(given) == len(words):
        return complete_words(words.assign(sentence=given), "", where)
    both = pd.DataFrame({"given": given, "known": words["sentence"][given.index]})
    changes = both != both.groupby(words["text_id"][given.index]).shift()
    if (differs := changes["given"] != changes["known"]).any():
        cause = "The sentence column starts or continues a sentence here, and the texts do not."
        remedy = "Give the texts as a table of words with a sentence column."
        raise row_error(readings, int(np.argmax(rows == differs.idxmax())), where, cause, remedy)
    return words


def _move_layout(readings: pd.DataFrame, words: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Screens, lines and segments describe the words, if every word has them and every reader saw the same."""
    for name in readings.columns.intersection(["screen", "line", "line_position", "segment"]).difference(words.columns):
        values = readings[[*WORD_KEY, name]].dropna().drop_duplicates()
        if len(values) == len(words) and not values.duplicated(WORD_KEY).any():
            words = words.assign(**{name: values[name].array.take(locate(words, values, WORD_KEY))})
            readings = readings.drop(columns=name)
    check_layout(words, "the readings")
    return readings, words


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
