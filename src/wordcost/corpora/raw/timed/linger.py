"""Linger: one file for each participant, with eight fields to a line."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from wordcost.corpora.raw.folders import natural_order
from wordcost.corpora.raw.timed.reader import TimedReader
from wordcost.corpora.raw.timed.sessions import UNREADABLE, Display, Session, Trial, number, place_of, truth
from wordcost.files.archive import read_members
from wordcost.files.disk import decode


class Linger(TimedReader):
    """The fields are participant, experiment, item, condition, position, text, region and time."""

    format_name: ClassVar[str] = "linger"
    suffixes: ClassVar[tuple[str, ...]] = (".dat",)

    def contents(self) -> Iterator[tuple[Path, str]]:
        """The files may be in an archive."""
        for path in self.files():
            for name, data in sorted(read_members(path, self.suffixes), key=lambda pair: natural_order(pair[0])):
                yield name, decode(data, name, self.encoding)

    def sessions(self, path: Path, text: str, skipped: Counter[str]) -> list[Session]:
        """Files that were joined hold several participants."""
        sessions: dict[str, Session] = {}
        for line in filter(str.strip, text.split("\n")):
            # Other kinds of space may be within a display.
            fields = [field for field in line.replace("\t", " ").split(" ") if field]
            if len(fields) < 8 or math.isnan(time := number(fields[-1])) or (len(fields) > 8 and fields[4] != "?"):
                skipped[UNREADABLE] += 1
                continue
            (name, experiment, item, condition, position, shown), region = fields[:6], fields[-2]
            design = {"experiment": experiment, "item": item, "condition": None if condition == "-" else condition}
            trial = Trial(experiment, columns=design)
            session = sessions.setdefault(name, Session(name, name))
            if position == "?":
                if not session.trials or session.trials[-1].columns != design:
                    session.trials.append(trial)
                session.trials[-1].answers.append(truth(region))
            elif place := place_of(position, 0):
                values = {"reading_time": time, "segment": None if region == "-" else region}
                session.show(Display(place, shown.replace("_", " "), values), trial)
            else:
                skipped[UNREADABLE] += 1
        return list(sessions.values())
