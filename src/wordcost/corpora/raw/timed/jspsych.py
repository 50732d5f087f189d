"""jsPsych: Maze and self-paced reading, with a record for each sentence or for each word."""

import html
import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

from wordcost.core.errors import InputError
from wordcost.core.options import OptionError
from wordcost.corpora.raw.folders import stem
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.raw.timed.logged import find_column, harmless, named_column
from wordcost.corpora.raw.timed.reader import TimedReader
from wordcost.corpora.raw.timed.records import Record, csv_records, json_records, scalars, structure, whole
from wordcost.corpora.raw.timed.sessions import UNREADABLE, Display, Session, Trial, number, place_of, present, truth

# The names that plugins and experimenters give each column, the likeliest first.
_USUAL = {
    "participant": (
        *("participant", "participant_id", "subject", "subject_id", "subj_id"),
        *("worker_id", "prolific_pid", "prolific_id", "run_id"),
    ),
    "label": ("label", "type", "item_type"),
    "item": ("item", "item_id", "item_no", "item_number"),
    "condition": ("condition", "cond"),
    "word": ("spr_words", "words", "word", "segment"),
    "reading_time": ("spr_rts", "rt_word", "rts", "rt"),
    "position": ("word_number", "word_position", "word_index", "position"),
    "accuracy": ("correct", "is_correct", "accuracy"),
    "sentence": ("sentence", "spr_sentence"),
    "distractor": ("distractors", "distractor", "foil"),
    "correct": ("correct", "is_correct"),
    "time_to_correct": ("cumrt",),
}
_OF_PLUGINS = (
    *("trial_type", "trial_index", "time_elapsed", "internal_node_id", "plugin_version", "stimulus", "rt", "mode"),
    *("rt_sentence", "sentence", "spr_sentence", "key_press", "button_pressed"),
)
_IN_RECORDS = {"word": ("word", "segment"), "time": ("rt_word", "rt"), "distractor": ("foil", "distractor")}


@dataclass(frozen=True)
class _Layout:
    """The header of each role that a file has. Positions count from `first`."""

    headers: dict[str, str | None]
    first: int

    def cell(self, record: Record, role: str) -> Any:
        return record.get(self.headers[role] or "")


class JsPsych(TimedReader):
    """Of the other screens, only whether an answer was `correct` is kept. `screens` says which records are reading."""

    format_name: ClassVar[str] = "jspsych"
    screens: dict[str, str] = {}

    def sessions(self, path: Path, text: str, skipped: Counter[str]) -> list[Session]:
        """Without a column of participants, a session ends where `trial_index` starts again."""
        is_json = text.lstrip().startswith(("[", "{"))
        records = json_records(text, skipped) if is_json else csv_records(path, text, ["trial_type"], skipped)
        if not records:
            return []
        layout = self._layout(records)
        sessions: dict[str, Session] = {}
        n_restarts = 0
        for before, record in pairwise([{}, *records]):
            n_restarts += number(record.get("trial_index")) < number(before.get("trial_index"))
            name = present(whole(layout.cell(record, "participant") or ""))
            key = name or f"{stem(path)} {n_restarts}"
            session = sessions.setdefault(key, Session(key, harmless(name or stem(path))))
            self._add(record, session, layout, before, skipped)
        return list(sessions.values())

    def parse(self) -> RawTables:
        """With `previous_label`, since a context's condition may be on an earlier sentence of the same item."""
        tables = super().parse()
        trials, readings = tables.trials, tables.readings
        if readings is not None and "distractor" in readings and readings.filter(["correct"]).count().sum() == 0:
            cause = "This is a maze, and no column is known to say which choices were right."
            raise InputError(cause, remedy='Name it with columns = { correct = "..." }.', path=self.path[0])
        before = trials.groupby("participant")[["item", "label"]].shift()
        previous = before["label"].where(before["item"] == trials["item"])
        return replace(tables, trials=trials.assign(previous_label=previous)) if previous.notna().any() else tables

    def wrong_format(self, path: Path, lacking: str) -> InputError:
        """A plugin of the experimenter's own may call its columns anything."""
        error = super().wrong_format(path, lacking)
        remedy = f'{error.remedy} Your own columns are named with columns = {{ word = "...", reading_time = "..." }}.'
        return InputError(error.cause, remedy=remedy, path=path)

    def _layout(self, records: list[Record]) -> _Layout:
        names = dict.fromkeys(name for record in records for name in record)
        # A session that was given up early lacks the later columns.
        given = {role: header for role, header in self.columns.items() if find_column(names, [header])}
        headers = {
            role: named_column(names, given, role, () if role in self.columns else usual)
            for role, usual in _USUAL.items()
        }
        if headers["word"] == "stimulus" and not self.screens:
            remedy = 'Say which screens are words, as in screens = { task = "reading" }.'
            raise OptionError("Every screen has a stimulus, instructions and questions too.", remedy=remedy)
        layout = _Layout(headers, 1)
        is_from_zero = any(
            number(layout.cell(record, "position")) == 0 and present(layout.cell(record, "word")) for record in records
        )
        return replace(layout, first=0) if is_from_zero else layout

    def _is_reading(self, record: Record) -> bool:
        is_named = all(whole(record.get(header)) == value for header, value in self.screens.items())
        return is_named and not str(record.get("trial_type")).startswith("survey")

    def _add(self, record: Record, session: Session, layout: _Layout, before: Record, skipped: Counter[str]) -> None:
        trial = _trial(record, layout)
        if "accuracy" in self.columns:
            trial.logged.setdefault(self.columns["accuracy"], "")
        last = session.trials[-1] if session.trials else None
        is_reading = self._is_reading(record)
        time = structure(layout.cell(record, "reading_time"))
        if is_reading and (shown := _listed(record, time, layout)) is not None:
            trial.displays = shown
            session.trials.append(trial)  # Even with no displays, or its question would go to the sentence before.
            skipped["sentence with more or fewer times than words"] += not shown
        elif is_reading and layout.cell(record, "word") is not None:
            if layout.headers["position"]:
                position = place_of(layout.cell(record, "position"), layout.first)
            else:
                goes_on = last is not None and self._continues(last, trial, layout, before, record)
                position = len(last.displays) + 1 if last and goes_on else 1
            if position:
                session.show(_display(record, position, layout), trial)
            elif present(layout.cell(record, "word")) and number(layout.cell(record, "position")) != 0:
                skipped[UNREADABLE] += 1
        elif last and not math.isnan(mark := _mark(layout.cell(record, "accuracy"))):
            if trial.columns["item"] in (None, last.columns.get("item")):
                last.answers.append(mark)
            else:
                trial.answers.append(mark)
                session.trials.append(trial)

    def _continues(self, last: Trial, trial: Trial, layout: _Layout, before: Record, record: Record) -> bool:
        """Whether a word without a position is of the last sentence. With no item, any other screen ends that."""
        if last.answers or (last.label, last.columns) != (trial.label, trial.columns):
            return False
        if self._is_reading(before) and layout.cell(before, "word") is not None:
            return bool(layout.cell(before, "sentence") == layout.cell(record, "sentence"))
        return trial.columns["item"] is not None


def _trial(record: Record, layout: _Layout) -> Trial:
    label, item, condition = (
        present(whole(cell)) if (cell := layout.cell(record, role)) is not None else None
        for role in ("label", "item", "condition")
    )
    ours = [layout.headers[role] for role in ("word", "reading_time", "position", "sentence", "distractor")]
    columns = {"item": item} | ({"condition": condition} if condition else {})
    return Trial(label, columns=columns, logged=scalars(record, [*_OF_PLUGINS, *ours]))


def _display(record: Record, position: int, layout: _Layout) -> Display:
    """A word's own record. With a distractor it is a maze's."""
    event = {"time": layout.cell(record, "reading_time")}
    if (distractor := layout.cell(record, "distractor")) is not None:
        event |= {"distractor": distractor, "correct": layout.cell(record, "correct")}
    return Display(position, _plain(layout.cell(record, "word")), _values(event))


def _mark(cell: object) -> float:
    """A `correct` of yes or no is the answer that was expected, and says nothing of the one that was given."""
    return math.nan if str(cell).lower() in ("yes", "no") else truth(cell)


def _plain(word: object) -> str:
    return "" if word is None else html.unescape(re.sub("</?[a-zA-Z][^<>]*>", " ", whole(word)))


def _listed(record: Record, times: Any, layout: _Layout) -> list[Display] | None:
    """The displays of a record that holds a whole sentence: none if its lists do not tally, None if it holds none."""
    if isinstance(times, list):
        words = structure(layout.cell(record, "word"))
        words = words if isinstance(words, list) else _words_of(layout.cell(record, "sentence"))
        if not words:
            return None
        lists = {"word": words, "time": times}
        lists |= {role: layout.cell(record, role) for role in ("correct", "distractor", "time_to_correct")}
        lists = {name: values for name, cell in lists.items() if isinstance(values := structure(cell), list)}
        # A maze that ends at a wrong choice has more words than times.
        is_stopped = len(times) < len(words) and truth((lists.get("correct") or [None])[-1]) == 0
        if len(times) != len(words) and not is_stopped:
            return []
        events = [{name: values[i] for name, values in lists.items() if i < len(values)} for i in range(len(words))]
    else:
        nested = structure(record.get("results") or record.get("events"))
        nested = (
            nested if isinstance(nested, list) else [structure(cell) for at, cell in record.items() if at.isdigit()]
        )
        events = [
            {
                role: next(event[name] for name in names if name in event)
                for role, names in _IN_RECORDS.items()
                if event.keys() & names
            }
            | {name: event[name] for name in event.keys() & {"correct"}}
            for event in nested
            if isinstance(event, dict)
        ]
        if not events or not all({"word", "time"} <= event.keys() for event in events):
            return None
    if not _plain(events[0]["word"]).strip("_ "):  # The masked sentence, before the first press.
        events = events[1:]
    return [Display(i, _plain(event["word"]), _values(event)) for i, event in enumerate(events, 1)]


def _words_of(sentence: object) -> list[str]:
    return sentence.split() if isinstance(sentence, str) else []


def _values(event: Record) -> dict[str, float | str | None]:
    readers = {"correct": truth, "distractor": _plain, "time_to_correct": number}
    further = {name: read(event[name]) for name, read in readers.items() if name in event}
    return {"reading_time": number(event.get("time")), **further}  # type: ignore[dict-item]
