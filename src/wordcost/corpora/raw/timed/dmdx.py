"""Maze in DMDX: a block for each participant, with a code and a time for each word."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from wordcost.core.keys import match_rows
from wordcost.core.options import ExistingPath
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.raw.timed.reader import TimedReader
from wordcost.corpora.raw.timed.sessions import MAX_POSITION, UNREADABLE, Display, Session, Trial
from wordcost.corpora.words import read_words

_SUBJECT = re.compile(r"Subject ([0-9]{1,9}),")
# The clock-on time and other notes may follow.
_ROW = re.compile(r"([0-9]{1,15})\s+(-?)([0-9]{1,9}[.,][0-9]+)(?:\s.*)?")


class Dmdx(TimedReader):
    """A code is the item times `parts`, plus the word's place from 0. A negative time is a wrong choice."""

    format_name: ClassVar[str] = "dmdx"
    suffixes: ClassVar[tuple[str, ...]] = (".azk",)
    # Only its numbers are read, and in this encoding no initials or machine's name can stop that.
    assumed_encoding: ClassVar[str | None] = "latin-1"
    parts: int = Field(1000, ge=2, le=MAX_POSITION)
    texts: ExistingPath | None = None
    region_mark: str | None = Field(None, min_length=1)

    def sessions(self, path: Path, text: str, skipped: Counter[str]) -> list[Session]:
        """The header's count of subjects may be wrong, and is not used."""
        sessions: list[Session] = []
        for line in map(str.strip, text.split("\n")):
            if subject := _SUBJECT.match(line):
                sessions.append(Session(subject[1], subject[1]))
            elif sessions and (row := _ROW.fullmatch(line)):
                item, part = divmod(int(row[1]), self.parts)
                time = float(row[3].replace(",", "."))
                display = Display(part + 1, None, {"reading_time": time, "correct": float(not row[2])})
                trial = Trial(str(item), columns={"item": str(item), "condition": None})
                sessions[-1].show(display, trial)
            elif line[:1].isdigit():
                skipped[UNREADABLE] += 1
        return sessions

    def parse(self) -> RawTables:
        """With `texts`, whose `text_id` is the item's number, the words, items and conditions come from there."""
        tables = super().parse()
        if self.texts is None:
            return tables
        words = read_words(self.texts, language=self.language, encoding=self.encoding, region_mark=self.region_mark)
        design = words.drop_duplicates("text_id").filter(["text_id", "item", "condition"])
        is_given = tables.trials["text_id"].isin(design["text_id"])
        if not is_given.any():
            match_rows(tables.trials[["text_id"]], design, ["text_id"], "the dmdx files", self.texts.name)
        given = {name: tables.trials["text_id"].map(design.set_index("text_id")[name]) for name in design.columns[1:]}
        return replace(tables, trials=tables.trials.assign(**given), words=words.drop(columns=design.columns[1:]))
