"""A reading corpus: its tables, checked against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.columns import Column
from wordcost.core.errors import InputError
from wordcost.core.keys import TRIAL_KEY, WORD_KEY, check_key, locate, match_rows, row_error
from wordcost.core.measures import DURATIONS, EVENTS, FIRST_PASS
from wordcost.corpora.faults import (
    Dispute,
    Fault,
    Flaw,
    disputed_words,
    misspellings,
    negative_fixations,
    negative_times,
)
from wordcost.corpora.fixations import COLUMNS, check_fixations, unnamed_words
from wordcost.corpora.plausibility import check_readings, check_scanpaths
from wordcost.corpora.positions import SAME_NUMBER, check_reading_keys, without_gaps
from wordcost.corpora.words import check_layout, complete_words, is_wordless, texts_of

# The participant of every row of word means.
MEAN_READER = "(mean)"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Corpus:
    """The tables of one corpus. Build it with `Corpus.from_tables`, which checks them.

    Args:
        texts: One row for each text: `text_id`, `text` and `language`.
        words: One row for each displayed word, by `text_id` and `position`.
        readings: Word measures, by `participant`, `text_id`, `trial` and `position`.
        fixations: One row for each fixation, in time order. Where a corpus has them, measures are computed from them.
        trials: What is true of a whole trial, such as `presentation_order` and `accuracy`.
        participants: One row for each `participant`.
        conventions: The preset with which its fixations are measured.
        exclude: Its default exclusions, with the keys of a study's `[analysis.exclude]`.
        dropped: The reason and the count for each kind of row that its reader left out, for the ledger.
        citation: How to cite it.
        licence: Its terms of use.
        simulated: Whether every output must be labelled as simulated.
        notes: Sentences for the report.
        faults: Mistakes in a few rows, which stop a study only if it would analyse those rows.
        flaws: Readings that every study leaves out and counts, such as a maze's wrong choices.
        word_means: Whether each reading is a mean over readers, who are not known.
        about: What is true of the whole corpus, such as its `task`.
        measures: The keys of a study's `[measures.NAME]`, for measures of its own.
        columns: What its own predictors mean.

    >>> import pandas as pd
    >>> times = pd.DataFrame({"position": [1, 2], "word": ["Dogs", "bark."], "reading_time": [310, 420]})
    >>> Corpus.from_tables(times.assign(participant="p1", text_id="a")).texts["text"].tolist()
    ['Dogs bark.']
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
    faults: tuple[Fault, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    word_means: bool = False
    about: Mapping[str, str | float] = field(default_factory=dict)
    measures: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    columns: tuple[Column, ...] = ()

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
        trials: pd.DataFrame | None = None,
        conventions: str = "ucl",
        exclude: Mapping[str, Any] | None = None,
        dropped: Mapping[str, int] | Sequence[tuple[str, int]] = (),
        citation: str = "",
        licence: str = "",
        notes: str | Sequence[str] = (),
    ) -> "Corpus":
        """Check word measures, fixations or both against the words, and make a corpus of them.

        Args:
            readings: One row for each `participant`, `text_id`, `position` and, if texts were read twice, `trial`,
                with the measures in ms. Without `words` it needs a `word` column. With no `participant`, the rows are
                word means.
            fixations: One row for each fixation, with `participant`, `text_id`, `duration` and `position`.
            words: The whole texts, with `text_id`, `position` and `word`.
            participants: One row for each `participant`. Its other columns reach formulas.
            language: The texts' language, unless `words` has a column of that name.
            simulated: Whether every output must be labelled as simulated.
            trials: One row for each `participant`, `text_id` and `trial`. Its other columns reach formulas.
            conventions: The preset with which the fixations are measured, unless a study names another.
            exclude: Default exclusions, with the keys of a study's `[analysis.exclude]`.
            dropped: For each reason, how many rows of word measures you left out beforehand. The ledger counts them.
            citation: How to cite the corpus.
            licence: Its terms of use.
            notes: Sentences for the report.

        >>> import pandas as pd
        >>> words = pd.DataFrame({"text_id": "a", "position": [1, 2], "word": ["Dogs", "bark."]})
        >>> fixations = pd.DataFrame({"participant": "p1", "text_id": "a", "position": [2, 1], "duration": [210, 180]})
        >>> Corpus.from_tables(fixations=fixations, words=words, exclude={"sentence_last": True})
        <Corpus: 1 participants, 1 texts, 2 words, 2 fixations>
        """
        if readings is not None:
            corpus = assemble(readings, "the readings", words=words, participants=participants, language=language)
            if fixations is not None:
                fixated = assemble_fixations(
                    [(fixations, "the fixations")], corpus.words, participants=participants, single_spaced=True
                )
                faults = (*corpus.faults, *fixated.faults)
                corpus = replace(corpus, fixations=fixated.fixations, trials=fixated.trials, faults=faults)
        elif fixations is not None:
            words = None if words is None else complete_words(words, language, "the words")
            corpus = assemble_fixations(
                [(fixations, "the fixations")], words, participants=participants, single_spaced=True
            )
        else:
            raise InputError("A corpus is made from readings or from fixations.", remedy="Give either, or both.")
        corpus.raise_faults()
        dropped = tuple(dropped.items() if isinstance(dropped, Mapping) else dropped)
        if any(rows < 0 or rows % 1 for _, rows in dropped):
            raise InputError("dropped holds numbers of rows.", remedy="Give a whole number for each reason.")
        return replace(
            corpus,
            trials=corpus.trials if trials is None else _checked_trials(trials, corpus),
            conventions=conventions,
            exclude=dict(exclude or {}),
            dropped=(*((reason, int(rows)) for reason, rows in dropped), *corpus.dropped),
            citation=citation,
            licence=licence,
            simulated=simulated,
            notes=(notes,) if isinstance(notes, str) else tuple(notes),
        )

    def raise_faults(self) -> None:
        """Stop at the first mistake that the reader recorded."""
        if self.faults:
            raise self.faults[0].error

    @property
    def n_participants(self) -> int:
        """How many people read; 0 for word means."""
        tables = [table for table in (self.readings, self.fixations) if table is not None]
        return 0 if self.word_means else int(tables[0]["participant"].nunique())

    @property
    def has_words(self) -> bool:
        """Whether the words are known. If not, `words` has their positions and no column `word`."""
        return "word" in self.words

    def require_words(self) -> None:
        """Stop if not even the texts' lengths are known, but only the positions that were fixated."""
        if not (self.has_words or is_wordless(self.words)):
            raise InputError("The fixations come without their texts.", remedy="Name a file of them with texts.")

    def __repr__(self) -> str:
        sizes = [
            f"{len(table):,} {name}"
            for name in ("texts", "words", "readings", "fixations")
            if (table := getattr(self, name)) is not None
        ]
        kind = "Corpus (simulated)" if self.simulated else "Corpus"
        readers = "word means" if self.word_means else f"{self.n_participants:,} participants"
        return f"<{kind}: {readers}, {', '.join(sizes)}>"


def _checked_trials(trials: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """The user's table of trials, with whatever the fixations say about them."""
    trials = trials if "trial" in trials else trials.assign(trial="1")
    trials = trials.astype({name: "str" for name in TRIAL_KEY if name in trials}).reset_index(drop=True)
    check_key(trials, TRIAL_KEY, "the trials")
    for name, rows in (("the readings", corpus.readings), ("the fixations", corpus.trials)):
        if rows is not None:
            match_rows(rows[TRIAL_KEY].drop_duplicates().astype("str"), trials, TRIAL_KEY, name, "the trials")
            for column in trials.columns.intersection(rows.columns).difference(TRIAL_KEY):
                raise InputError(f"Both {name} and the trials have a column {column!r}.", remedy="Remove one.")
    return trials if corpus.trials is None else trials.merge(corpus.trials, how="left", on=TRIAL_KEY)


def assemble_fixations(
    parts: Sequence[tuple[pd.DataFrame, Path | str]],
    words: pd.DataFrame | None,
    *,
    participants: pd.DataFrame | None = None,
    disputes: Sequence[Dispute] = (),
    single_spaced: bool = False,
    **details: Any,
) -> Corpus:
    """Check each file's fixations against a complete word table, and make the corpus.

    Any other column that has one value in each trial describes the trials. `disputes` are about the words' spelling.
    `single_spaced` is for a user's own `character` column, which may count one space between any two words.
    """
    checked = [check_fixations(part, words, where, single_spaced=single_spaced) for part, where in parts]
    seen: dict[tuple[str, ...], Path | str] = {}
    for part, (_, where) in zip(checked, parts if len(parts) > 1 else (), strict=False):
        for key in part[TRIAL_KEY].drop_duplicates().itertuples(index=False):
            if key in seen:
                cause = f"Participant {key[0]}'s trial {key[2]} of text {key[1]} is also in {seen[key]}."
                raise InputError(cause, remedy=SAME_NUMBER.replace("one row for each", "each trial once"), path=where)
            seen[key] = where
    fixations, where = pd.concat(checked, ignore_index=True), parts[0][1]
    check_scanpaths(fixations)
    others = fixations.columns.difference([*COLUMNS, "order", "word"], sort=False)
    counts = fixations.groupby(TRIAL_KEY, sort=False)[others].nunique(dropna=False) if len(others) else pd.DataFrame()
    constant = [name for name in counts if counts[name].max() == 1]
    trials = fixations[[*TRIAL_KEY, *constant]].drop_duplicates(TRIAL_KEY).reset_index(drop=True)
    if words is None:
        words = unnamed_words(fixations, where)
    else:
        words = words[words["text_id"].isin(trials["text_id"])].reset_index(drop=True)
        disputes = [*disputes, *_disputed_labels(checked, [where for _, where in parts], words)]
    faults = misspellings(disputes, trials[TRIAL_KEY])
    for part, (_, source) in zip(checked, parts, strict=True):
        faults += negative_fixations(part, words, source)
    return Corpus(
        faults=tuple(faults),
        texts=texts_of(words),
        words=words,
        fixations=fixations.filter(COLUMNS).astype(dict.fromkeys(TRIAL_KEY, "category")),
        trials=trials,
        participants=_checked_participants(participants, trials, str(where)),
        **details,
    )


def _disputed_labels(parts: list[pd.DataFrame], places: list[Path | str], words: pd.DataFrame) -> list[Dispute]:
    """The fixations' own words against the texts. One reader's file may have a slip that another's has not."""
    labelled = [
        (part.loc[part["position"].notna(), [*WORD_KEY, "word"]].astype({"position": "int64"}), where)
        for part, where in zip(parts, places, strict=True)
        if "word" in part
    ]
    if not labelled:
        return []
    spellings = pd.concat([part.drop_duplicates() for part, _ in labelled])
    return [
        dispute for part, where in labelled for dispute in disputed_words(part, words, where, "the texts", spellings)
    ]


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
    if are_means := "participant" not in readings and not readings.filter(WORD_KEY).duplicated().any():
        readings = readings.assign(participant=MEAN_READER)
    readings = readings if "trial" in readings else readings.assign(trial="1")
    readings = readings.astype({name: "str" for name in TRIAL_KEY if name in readings})
    check_reading_keys(readings, where)
    if words is None:
        readings, dropped = without_gaps(readings)
        details["dropped"] = (*details.get("dropped", ()), *dropped)
        words = _words_within(readings, language, where)
        expected_from = "an earlier row"
    else:
        words = words if is_wordless(words) else complete_words(words, language, "the words")
        expected_from = "the texts"
        rows = match_rows(readings[WORD_KEY], words, WORD_KEY, where, expected_from)
        words = _with_sentences(words, readings, rows, where) if "sentence" in readings else words
    faults = misspellings(disputed_words(readings, words, where, expected_from), readings) if "word" in readings else []
    participants = _checked_participants(participants, readings, where)
    readings, words = _move_layout(readings, words)
    readings = _with_measures(readings.drop(columns=["word", "sentence"], errors="ignore"), where, are_means=are_means)
    check_readings(readings)
    details["word_means"] = are_means
    details["faults"] = (*faults, *negative_times(readings, where))
    readings = readings.astype(dict.fromkeys(TRIAL_KEY, "category")).reset_index(drop=True)
    return Corpus(texts=texts_of(words), words=words, readings=readings, participants=participants, **details)


def _words_within(readings: pd.DataFrame, language: str, where: Path | str) -> pd.DataFrame:
    first = readings.filter([*WORD_KEY, "word", "sentence"]).drop_duplicates(WORD_KEY)
    remedy = "If some words have no row, give the whole texts with the texts option."
    return complete_words(first, language, where, remedy)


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


def _with_measures(readings: pd.DataFrame, where: Path | str, *, are_means: bool) -> pd.DataFrame:
    """A duration of 0 did not happen, and is missing. So is what a first pass did, where there was none."""
    for name in readings.columns.intersection([*DURATIONS, *EVENTS]):
        try:
            values = readings[name].astype(float)
        except ValueError:
            raise InputError(f"{name} holds text.", remedy="Give numbers.", path=where) from None
        is_allowed = values.between(0, 1) if are_means else values.isin([0, 1])
        if name in EVENTS and (bad := values.notna() & ~is_allowed).any():
            row = int(np.argmax(bad))
            raise row_error(readings, row, where, f"{name} cannot be {values.iloc[row]:g}.", "Give 0 or 1.")
        readings[name] = values
    events = readings.columns.intersection(FIRST_PASS).difference(DURATIONS)
    readings[events] = readings[events].mask(_no_first_pass(readings), axis=0)
    for name in readings.columns.intersection(DURATIONS):
        readings[name] = readings[name].mask(readings[name] == 0)
    if "first_pass" in readings and "skipped" not in readings and not are_means:
        readings["skipped"] = readings["first_pass"].isna().astype(float)
    return readings


def _no_first_pass(readings: pd.DataFrame) -> pd.Series:
    """An empty time beside `skipped` = 0 was only trimmed. A time beside `skipped` = 1 is that of a late first pass."""
    skipped = readings.get("skipped", pd.Series(np.nan, readings.index))
    timed = [name for name in ("first_pass", "go_past", "right_bounded", "first_fixation") if name in readings]
    if not timed:
        return skipped == 1
    return (readings[timed[0]] == 0) | (readings[timed[0]].isna() & (skipped != 0))


def split_trials(readings: pd.DataFrame, columns: list[str], where: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Move columns that describe a whole trial into a table of their own."""
    trials = readings[[*TRIAL_KEY, *columns]].drop_duplicates()
    check_key(trials, TRIAL_KEY, where, f"{' and '.join(columns)} must be the same on every row of a trial.")
    return readings.drop(columns=columns), trials.reset_index(drop=True)
