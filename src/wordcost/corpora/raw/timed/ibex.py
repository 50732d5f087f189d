"""Ibex and PCIbex: self-paced reading, Maze and their questions. No other controller's values are kept."""

import math
import re
from collections import Counter
from collections.abc import Collection
from itertools import groupby
from pathlib import Path
from typing import ClassVar

from wordcost.core.errors import InputError
from wordcost.core.options import OptionError
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.raw.timed import penn
from wordcost.corpora.raw.timed.ibex_rows import Row, ibex_rows
from wordcost.corpora.raw.timed.logged import find_column
from wordcost.corpora.raw.timed.penn import Cells
from wordcost.corpora.raw.timed.reader import TimedReader
from wordcost.corpora.raw.timed.sessions import (
    GROUPED,
    UNREADABLE,
    Display,
    Session,
    Trial,
    grouping_error,
    number,
    place_of,
    present,
    truth,
)

_TIMED = re.compile("Dashed|Maze|SelfPaced|PennController|Question", re.IGNORECASE)


class Ibex(TimedReader):
    """A submission is a participant. `right_answer` is the right choice's name, or the logged column that holds it.

    `key_shows` says whether a Key that is named after a segment uncovers it, or else ends it.
    """

    format_name: ClassVar[str] = "ibex"
    right_answer: str | None = None
    key_shows: bool | None = None

    def files(self) -> list[Path]:
        """Ibex writes every submission twice, to `results` and to `raw_results`."""
        files = super().files()
        return [path for path in files if not _is_raw_twin(path, files)]

    def sessions(self, path: Path, text: str, skipped: Counter[str]) -> list[Session]:
        """Rows are in the order of presentation."""
        rows = ibex_rows(text, skipped)
        items = [list(own) for _, own in groupby(rows, lambda row: (row.submission, row.item, row.label))]
        elements = [[dict(row.cells) for row in item if row.cells is not None] for item in items]
        self._check_presses(elements, path)
        if any(GROUPED.fullmatch(_cell(cells, "Reading time") or "") for item in elements for cells in item):
            raise grouping_error("Reading time", path)
        scored = penn.scored_selectors(cells for item in elements for cells in item)
        sessions: dict[tuple[int, str], Session] = {}
        for item, cells in zip(items, elements, strict=True):
            session = sessions.setdefault(item[0].submission, Session(item[0].submission[1]))
            logged = {name: value for row in item for name, value in penn.logged_columns(row).items()}
            _add(session, item[0], logged, self._sentences(item, skipped), self._answers(cells, logged, scored))
        _groups_to_items([trial for session in sessions.values() for trial in session.trials])
        return list(sessions.values())

    def parse(self) -> RawTables:
        """Stop if `right_answer` fits nothing, since every answer would count as wrong."""
        tables = super().parse()
        if self.right_answer is not None and not (tables.trials["accuracy"] > 0).any():
            cause = f"No answer is right by right_answer = {self.right_answer!r}."
            raise OptionError(cause, remedy="Give the right choice's name, or the logged column that holds it.")
        return tables

    def _check_presses(self, items: list[list[Cells]], path: Path) -> None:
        """Stop where the differences between key presses would be wrong, or would belong to the next segment."""
        pressed = [item for item in items if any(map(penn.segment_key, item))]
        if any("E+" in cells.get("EventTime", "") for item in pressed for cells in item):
            cause = "A spreadsheet has rounded EventTime, so the times between key presses are lost."
            raise InputError(cause, remedy="Download the results again, and do not save them from Excel.", path=path)
        firsts = [presses[0][1] for presses in map(penn.key_presses, pressed) if presses]
        if self.key_shows is None and firsts and all(firsts):
            cause = (
                "No key press is logged before a sentence's first segment, so each Key may show its segment or end it."
            )
            raise InputError(cause, remedy="Look at the script, and set key_shows to true or false.", path=path)

    def _sentences(self, rows: list[Row], skipped: Counter[str]) -> list[list[Display]]:
        """An item of the script may have several sentences."""
        n_unreadable = sum(row.cells is None and bool(_TIMED.search(row.controller)) for row in rows)
        readable = [(row, dict(row.cells)) for row in rows if row.cells is not None]
        shown: dict[tuple[str, str | None], list[Display]] = {}
        for row, cells in readable:
            if (time := _cell(cells, "Reading time")) is not None:
                if display := _display(cells, time):
                    shown.setdefault((row.element, cells.get("PennElementName")), []).append(display)
                else:
                    skipped[UNREADABLE] += 1
        skipped[UNREADABLE] += n_unreadable
        if shown:
            return [sentence for displays in shown.values() for sentence in _parted(displays)]
        pressed = penn.pressed_displays((cells for _, cells in readable), key_shows=bool(self.key_shows))
        if n_unreadable:  # The lost row may be a press, and one time would then be that of two segments.
            skipped["key press in a trial that has a ragged row"] += len(pressed)
            return []
        return _parted(pressed)

    def _answers(self, elements: list[Cells], logged: Cells, scored: Collection[str]) -> list[float]:
        """A Question's own verdict comes first."""
        marks = [truth(mark) for cells in elements if (mark := _cell(cells, "Whether or not")) is not None]
        if not all(map(math.isnan, marks)):
            return marks
        if self.right_answer is None:
            return penn.selected_answers(elements, scored) or marks
        is_read = any(_cell(cells, "Reading time") is not None or penn.segment_key(cells) for cells in elements)
        right = present(logged.get(self.right_answer, self.right_answer if is_read else None))
        choice = penn.last_choice(elements)
        return [float(choice == right.lower())] if choice and right else marks


class PcIbex(Ibex):
    """Its files may hold rows of Ibex's own controllers too."""

    format_name: ClassVar[str] = "pcibex"


def _is_raw_twin(path: Path, files: Collection[Path]) -> bool:
    return "raw_results" in path.name and path.with_name(path.name.replace("raw_results", "results")) in files


def _add(session: Session, first: Row, logged: Cells, sentences: list[list[Display]], answers: list[float]) -> None:
    """An item's sentences share its questions. A question alone belongs to the trial before, if that has its label."""
    label, last = present(first.label), session.trials[-1] if session.trials else None
    for part, displays in enumerate(sentences, 1):
        columns = {"group": present(first.group), "part": str(part) if len(sentences) > 1 else None}
        columns = {name: value for name, value in columns.items() if value}
        place = first.item if part == 1 else f"{first.item}.{part}"
        session.trials.append(Trial(label, place, columns, logged, displays, list(answers)))
    if sentences or not answers:
        return
    item = find_column(logged, ["item"]) or ""
    if last and not last.answers and (last.label, last.logged.get(item)) == (label, logged.get(item)):
        last.answers = answers
    elif not all(map(math.isnan, answers)):
        session.trials.append(Trial(label, first.item, logged=logged, answers=answers))


def _cell(cells: Cells, beginning: str) -> str | None:
    return next((value for name, value in cells.items() if name.startswith(beginning)), None)


def _parted(displays: list[Display]) -> list[list[Display]]:
    """Some controllers log a word many times. A position that comes again with another time starts a new sentence."""
    sentences: list[list[Display]] = []
    seen: dict[int, str] = {}
    for display in displays:
        if not sentences or seen.get(display.position, repr(display)) != repr(display):
            sentences.append([])
            seen = {}
        seen[display.position] = repr(display)
        sentences[-1].append(display)
    return [sorted(sentence, key=lambda display: display.position) for sentence in sentences]


def _groups_to_items(trials: list[Trial]) -> None:
    """In a Latin square the group is the item. It is something else if one text is in several groups."""
    grouped = [trial for trial in trials if "group" in trial.columns]
    groups = {(trial.label, tuple(one.word for one in trial.displays), trial.columns["group"]) for trial in grouped}
    if len(groups) == len({group[:2] for group in groups}):
        for trial in grouped:
            trial.columns["item"] = trial.columns.pop("group")


def _display(cells: Cells, time: str) -> Display | None:
    """A maze counts from 0, and lists the words that a wrong choice kept from being shown, with no time."""
    is_maze = "Alternative" in cells and _cell(cells, "Word on") is not None
    place, word = ("Parameter", "Value") if "Parameter" in cells else ("Word number", "Word")
    position, ms = place_of(cells.get(place), 0 if is_maze else 1), number(time)
    if position is None or word not in cells or (math.isnan(ms) and not is_maze):
        return None
    values: dict[str, float | str | None] = {"reading_time": ms}
    if is_maze:
        values |= {"correct": math.nan if math.isnan(ms) else truth(cells.get("Correct"))}
        values |= {"distractor": cells["Alternative"]}
        if (total := _cell(cells, "Total time")) is not None:
            values["time_to_correct"] = number(total)
    return Display(position, cells[word], values)
