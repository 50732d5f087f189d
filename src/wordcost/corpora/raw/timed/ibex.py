"""Ibex and PCIbex: self-paced reading, Maze and their questions. No other controller's values are kept."""

import math
import re
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import ClassVar

from wordcost.core.options import OptionError
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.raw.timed.ibex_rows import PENN, Row, ibex_rows
from wordcost.corpora.raw.timed.reader import TimedReader
from wordcost.corpora.raw.timed.sessions import UNREADABLE, Display, Session, Trial, number, place_of, present, truth

# How the names of the controllers' own columns begin.
_OWN = re.compile(r"Reading time|Alternative$|Whether or not|Comments$")
_TIMED = re.compile("Dashed|Maze|SelfPaced", re.IGNORECASE)
_SEGMENT = re.compile(r"([0-9]{1,4})-(.*)", re.DOTALL)
_CHOOSING = ("Selector", "Key", "Scale", "DropDown", "Controller-Question")
Cells = dict[str, str]


class Ibex(TimedReader):
    """A submission is a participant. `right_answer` is the right choice's name, or the logged column that holds it."""

    format_name: ClassVar[str] = "ibex"
    right_answer: str | None = None

    def sessions(self, path: Path, text: str, skipped: Counter[str]) -> list[Session]:
        """Rows are in the order of presentation."""
        rows = list(ibex_rows(text, skipped))
        numbers = {int(key[1]) for row in rows if (key := _segment_key(dict(row.cells or ())))}
        sessions: dict[tuple[int, str], Session] = {}
        for (submission, _, _), of_item in groupby(rows, lambda row: (row.submission, row.item, row.label)):
            session = sessions.setdefault(submission, Session(submission[1]))
            self._read_item(list(of_item), session, 0 if 0 in numbers else 1, skipped)
        _groups_to_items([trial for session in sessions.values() for trial in session.trials])
        return list(sessions.values())

    def parse(self) -> RawTables:
        """Stop if `right_answer` fits nothing, since every answer would count as wrong."""
        tables = super().parse()
        if self.right_answer is not None and not (tables.trials["accuracy"] > 0).any():
            cause = f"No answer is right by right_answer = {self.right_answer!r}."
            raise OptionError(cause, remedy="Give the right choice's name, or the logged column that holds it.")
        return tables

    def _read_item(self, rows: list[Row], session: Session, first_key: int, skipped: Counter[str]) -> None:
        """An item of the script may have several sentences, which share its questions."""
        answers, logged, shown = list[float](), Cells(), dict[tuple[str, str | None], list[Display]]()
        readable = [(row, dict(row.cells)) for row in rows if row.cells is not None]
        skipped[UNREADABLE] += sum(
            row.cells is None and (row.controller == "PennController" or bool(_TIMED.search(row.controller)))
            for row in rows
        )
        for row, cells in readable:
            logged |= _logged(row)
            if (time := _cell(cells, "Reading time")) is not None:
                if display := _display(cells, time):
                    shown.setdefault((row.element, cells.get("PennElementName")), []).append(display)
                else:
                    skipped[UNREADABLE] += 1
            elif (mark := _cell(cells, "Whether or not")) is not None:
                answers.append(truth(mark))
        elements = [cells for _, cells in readable]
        if all(map(math.isnan, answers)):
            answers = self._choices(elements, logged) or answers
        sentences = [
            one for displays in shown.values() or [_key_presses(elements, first_key)] for one in _parted(displays)
        ]
        label, item, last = present(rows[0].label), rows[0].item, session.trials[-1] if session.trials else None
        for part, displays in enumerate(sentences, 1):
            columns = {"group": present(rows[0].group), "part": str(part) if len(sentences) > 1 else None}
            columns = {name: value for name, value in columns.items() if value}
            place = item if part == 1 else f"{item}.{part}"
            session.trials.append(Trial(label, place, columns, logged, displays, list(answers)))
        if not sentences and last and last.label == label and not last.answers:
            last.answers = answers
        elif not sentences and not all(map(math.isnan, answers)):
            session.trials.append(Trial(label, item, logged=logged, answers=answers))

    def _choices(self, elements: list[Cells], logged: Cells) -> list[float]:
        """The answers that were given with a Selector, a Key or the like."""
        choices = [
            cells.get("Value", "").strip().lower()
            for cells in elements
            if cells.get("PennElementType") in _CHOOSING and not _segment_key(cells)
        ]
        choices = [choice for choice in choices if choice]
        if self.right_answer is None:
            marks = [(re.search("wrong|incorrect", choice), "correct" in choice) for choice in choices]
            return [0.0 if is_wrong else 1.0 for is_wrong, is_right in marks if is_wrong or is_right]
        is_asked = any(_cell(cells, "Reading time") is not None or _segment_key(cells) for cells in elements)
        right = present(logged.get(self.right_answer, self.right_answer))
        return [float(choices[-1] == right.lower())] if choices and right and is_asked else []


class PcIbex(Ibex):
    """Its files may hold rows of Ibex's own controllers too."""

    format_name: ClassVar[str] = "pcibex"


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


def _logged(row: Row) -> Cells:
    """The experimenter's columns lie between PennController's and the controller's own."""
    cells = row.cells or []
    if not cells or cells[0][0] != PENN[0]:
        return {}
    end = next((i for i, (name, _) in enumerate(cells) if _OWN.match(name)), len(cells))
    return {name: value for name, value in cells[len(PENN) : end] if name}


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


def _segment_key(cells: Cells) -> re.Match[str] | None:
    return _SEGMENT.fullmatch(cells.get("PennElementName", "")) if cells.get("PennElementType") == "Key" else None


def _key_presses(elements: list[Cells], first: int) -> list[Display]:
    """A Key named `3-the dog` ends a segment, which began at the press before it."""
    presses = [
        (time, _segment_key(cells))
        for cells in elements
        if cells.get("PennElementType") == "Key" and not math.isnan(time := number(cells.get("EventTime")))
    ]
    presses.sort(key=lambda press: press[0])
    displays = []
    for (time, key), (before, previous) in zip(presses, [(math.nan, None), *presses], strict=False):
        if key:
            # After a row that was lost, the time since the press before is that of two segments.
            is_next = int(key[1]) == (int(previous[1]) + 1 if previous else first) or int(key[1]) == first
            values: dict[str, float | str | None] = {"reading_time": time - before if is_next else math.nan}
            displays.append(Display(int(key[1]) + 1 - first, key[2], values))
    return displays
