"""What the readers of timed displays share: from sessions to a corpus, with the reasons for what is left out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Literal

import pandas as pd
from pydantic import Field, field_validator

from wordcost.core.errors import warn
from wordcost.core.keys import READING_KEY, TRIAL_KEY, WORD_KEY, locate
from wordcost.core.measures import DURATIONS
from wordcost.corpora.corpus import Corpus, assemble
from wordcost.corpora.faults import Flaw
from wordcost.corpora.raw.base import RawReader
from wordcost.corpora.raw.labels import RESERVED
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.raw.timed.displays import texts_shown
from wordcost.corpora.raw.timed.flaws import maze_flaws, unfinished, warn_of_second_sittings
from wordcost.corpora.raw.timed.logged import OF_DISPLAYS, adopt_logged
from wordcost.corpora.raw.timed.sessions import Session
from wordcost.corpora.raw.timed.tabulating import tabulate
from wordcost.corpora.words import complete_words, wordless
from wordcost.files.disk import read_text

_ROLES = ("participant", "label", "accuracy", *OF_DISPLAYS)


class TimedReader(RawReader):
    """A format defines `sessions`, and says whether their trials are `in_order` of presentation."""

    in_order: ClassVar[bool] = True
    assumed_encoding: ClassVar[str | None] = None
    columns: dict[str, str] = {}
    min_completed: float = Field(0.5, ge=0, le=1)
    wrong_choices: Literal["word", "rest", "keep"] = "word"
    keep_first_word: bool = False

    @field_validator("columns")
    @classmethod
    def _not_computed(cls, columns: dict[str, str]) -> dict[str, str]:
        for name in columns.keys() & set(RESERVED) - set(_ROLES):
            raise ValueError(f"wordcost makes {name} itself. Give yours another name.")
        return columns

    def contents(self) -> Iterator[tuple[Path, str]]:
        """Each file and its text."""
        return ((path, read_text(path, encoding=self.encoding or self.assumed_encoding)) for path in self.files())

    def sessions(self, path: Path, text: str, skipped: Counter[str]) -> list[Session]:
        """The sessions in one file. The rows that cannot be read are added to `skipped`, by reason."""
        raise NotImplementedError

    def parse(self) -> RawTables:
        """A file with no times is a session that was given up, unless no file has any."""
        sessions, skipped, empty = list[Session](), Counter[str](), list[Path]()
        for path, text in self.contents():
            own = self.sessions(path, text, skipped)
            if any(map(_is_timed, own)):
                sessions += own
            else:
                empty.append(path)
        if not sessions:
            raise self.wrong_format(empty[0] if empty else self.path[0], "reading times")
        if empty:
            names = ", ".join(path.name for path in empty[:5])
            warn(f"{len(empty):,} of the files hold no reading times.", quoting=f"Among them: {names}.")
        adopt_logged(sessions, self.columns)
        return tabulate(sessions, skipped, in_order=self.in_order)

    def load(self) -> Corpus:
        """Who finished is judged on all trials, whichever are kept."""
        tables = self.tables()
        warn_of_second_sittings(tables.trials)
        corpus = self.corpus_of(tables)
        assert corpus.readings is not None
        is_unfinished = corpus.readings["participant"].isin(unfinished(tables.trials, self.min_completed))
        reason = f"incomplete submission (under {self.min_completed:.0%} of the usual trials)"
        return _with_flaws(corpus, corpus.readings, {reason: is_unfinished}, times_only=False)

    def assemble(self, tables: RawTables) -> Corpus:
        """A time that cannot be used becomes missing, and its reason is kept for the ledger."""
        where = f"the {self.format_name} files"
        readings, words, dropped = texts_shown(tables, where)
        words = complete_words(words, self.language, where) if "word" in words else wordless(words, self.language)
        own = words.iloc[locate(readings, words, WORD_KEY)].set_axis(readings.index)
        flaws = {"negative time": (readings.filter(DURATIONS) < 0).any(axis=1)}
        if "word" in words:
            flaws["word spelt otherwise than for most readers"] = readings["word"] != own["word"]
        if "correct" in readings:
            sentences = readings[TRIAL_KEY].assign(sentence=own["sentence"])
            flaws |= maze_flaws(readings, sentences, self.wrong_choices, keep_first_word=self.keep_first_word)
        readings = readings.drop(columns=["word", "distractor"], errors="ignore")
        usable = _masked(readings, pd.DataFrame(flaws).any(axis=1))
        corpus = assemble(usable, where, words=words, language=self.language)
        if dropped := (*tables.dropped, *dropped):
            counts = "; ".join(f"{reason} ({rows:,})" for reason, rows in dropped)
            tables = replace(tables, dropped=dropped, notes=(*tables.notes, f"Rows left out on reading: {counts}."))
        return _with_flaws(self.described(corpus, tables), readings, flaws, times_only=True)


def _is_timed(session: Session) -> bool:
    """A list of stimuli has words too."""
    displays = (display for trial in session.trials for display in trial.displays)
    return any(pd.notna(display.values.get(name)) for display in displays for name in DURATIONS)


def _masked(readings: pd.DataFrame, is_flawed: pd.Series) -> pd.DataFrame:
    times = readings.filter([*DURATIONS, "time_to_correct"])
    return readings.assign(**dict(times.mask(is_flawed, axis=0).items()))


def _with_flaws(corpus: Corpus, readings: pd.DataFrame, flaws: dict[str, pd.Series], *, times_only: bool) -> Corpus:
    new = [Flaw(why, readings.loc[rows, READING_KEY], times_only) for why, rows in flaws.items() if rows.any()]
    return replace(corpus, flaws=(*new, *corpus.flaws))
