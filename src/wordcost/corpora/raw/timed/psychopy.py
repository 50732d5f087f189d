"""PsychoPy: self-paced reading, with a row for each word or with a list of key presses for each sentence."""

import math
import statistics
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, NamedTuple

from pydantic import Field

from wordcost.core.errors import InputError
from wordcost.corpora.raw.folders import stem
from wordcost.corpora.raw.timed.logged import harmless, named_column
from wordcost.corpora.raw.timed.reader import TimedReader
from wordcost.corpora.raw.timed.records import Record, csv_records, scalars, structure, whole
from wordcost.corpora.raw.timed.sessions import Display, Session, Trial, number, truth

_USUAL = {
    "word": ("word", "words", "current_word", "this_word", "segment", "chunk"),
    "sentence": ("sentence", "sentences", "stimulus", "text"),
}
_OF_PSYCHOPY = ("thisN", "thisTrialN", "thisRepN", "thisIndex", "notes", "date", "frameRate", "expStart")
# Nobody's usual time for a word is over this in seconds, or under it in ms.
_MOST_SECONDS = 20
# About half of a series of durations exceed the one before, and all of a clock's readings do.
_RISING = 0.9


class _Sentence(NamedTuple):
    """`rows` are those of its key presses and then of its questions."""

    rows: list[Record]
    words: list[str]
    times: list[float]


class PsychoPy(TimedReader):
    """The times are those of the keyboard component that responded most often. `region_mark` divides a sentence."""

    format_name: ClassVar[str] = "psychopy"
    region_mark: str | None = Field(None, min_length=1)

    def sessions(self, path: Path, text: str, skipped: Counter[str]) -> list[Session]:
        """Files that were joined hold several participants."""
        records = csv_records(path, text, ["psychopyVersion", "expName", "participant"], skipped)
        names = dict.fromkeys(name for record in records for name in record)
        if (timing := self._timing(records, path)) is None:
            return []
        word, sentence = (named_column(names, self.columns, role, usual) or "" for role, usual in _USUAL.items())
        if not word and not sentence:
            remedy = 'Name its column with columns = { word = "..." }, or columns = { sentence = "..." }.'
            raise InputError("No column is known to hold the text.", remedy=remedy, path=path)
        marks = [name for name in names if name.endswith(".corr") and name[:-5] != timing.removesuffix(".rt")]
        marks = [self.columns["accuracy"]] if "accuracy" in self.columns else marks
        sentences = self._sentences(records, timing, word, sentence)
        # If most sentences have one press more than words, the first uncovers the first word.
        surplus = Counter(len(one.times) - len(one.words) for one in sentences)
        n_before = int(surplus[1] > surplus[0])
        sessions: dict[str, Session] = {}
        for rows, words, times in sentences:
            if not words or len(times) != len(words) + n_before:
                skipped["sentence with more or fewer key presses than words"] += len(times)
                continue
            trial = Trial(logged=scalars(rows[0], [*_OF_PSYCHOPY, timing, word, sentence, *marks]))
            trial.answers = [truth(row[mark]) for row in rows for mark in marks if mark in row]
            trial.logged |= dict.fromkeys(marks, "")
            trial.displays = [
                Display(i, shown, {"reading_time": time})
                for i, (shown, time) in enumerate(zip(words, times[n_before:], strict=True), 1)
            ]
            name = rows[0].get("participant", stem(path))
            key = f"{name} {rows[0].get('date')}"
            sessions.setdefault(key, Session(key, harmless(name))).trials.append(trial)
        return list(sessions.values())

    def _timing(self, records: list[Record], path: Path) -> str | None:
        if (named := self.columns.get("reading_time")) is not None:
            return named if any(named in record for record in records) else None
        counts = Counter[str]()
        for record in records:
            counts.update({name: len(_times(cell)) for name, cell in record.items() if name.endswith(".rt")})
        ranked = counts.most_common(2)
        if len(ranked) > 1 and ranked[0][1] == ranked[1][1] > 1:
            cause = f"{ranked[0][0]} and {ranked[1][0]} have as many times, and either may be those of reading."
            raise InputError(cause, remedy='Name one with columns = { reading_time = "..." }.', path=path)
        return ranked[0][0] if ranked and ranked[0][1] > 1 else None

    def _sentences(self, records: list[Record], timing: str, word: str, sentence: str) -> list[_Sentence]:
        """With durations in ms. Of several presses on the row of one word, the first ended it."""
        are_lists = statistics.median(len(_times(record[timing])) for record in records if timing in record) > 1
        groups = _by_trial(records, timing, sentence, are_lists=are_lists)
        timed = [[row for row in group if timing in row] for group in groups]
        if are_lists:
            series = _differences([_times(rows[0][timing]) for rows in timed])
        else:
            series = [[_times(row[timing])[0] for row in rows] for rows in timed]
        known = [time for times in series for time in times if not math.isnan(time)]
        scale = 1000 if not known or statistics.median(known) < _MOST_SECONDS else 1
        return [
            _Sentence(group, self._shown(rows, word, sentence), [round(time * scale, 3) for time in times])
            for group, rows, times in zip(groups, timed, series, strict=True)
        ]

    def _shown(self, rows: list[Record], word: str, sentence: str) -> list[str]:
        listed = structure(rows[0].get(word))
        if isinstance(listed, list):
            return list(map(whole, listed))
        # A column that is the same on all of a sentence's rows is its critical word.
        if len({row.get(word) for row in rows}) > 1:
            return [row.get(word, "") for row in rows[word not in rows[0] :]]
        return [part for part in rows[0].get(sentence, "").split(self.region_mark) if part.strip()]


def _times(cell: object) -> list[float]:
    times = structure(cell)
    return list(map(number, times)) if isinstance(times, list) and times else [number(times)]


def _differences(series: list[list[float]]) -> list[list[float]]:
    """A keyboard that stores all keys times each from the start of its routine. A script may store durations."""
    rises = [before <= after for times in series for before, after in pairwise(times) if not math.isnan(before + after)]
    if sum(rises) < _RISING * len(rises):
        return series
    return [[after - before for before, after in pairwise([0.0, *times])] for times in series]


def _by_trial(records: list[Record], timing: str, sentence: str, *, are_lists: bool) -> list[list[Record]]:
    """Each sentence's rows, with those of its question, which PsychoPy writes at or after its last word."""
    timed = [record for record in records if timing in record]
    loops = {name for record in timed for name in record if name.endswith(".thisN")}
    changes = {name: sum(one.get(name) != other.get(name) for one, other in pairwise(timed)) for name in loops}
    inner = max(sorted(loops), key=changes.__getitem__, default="")
    outer = [*(loops - {inner}), sentence, "participant", "date", "item", "condition"]
    groups: list[list[Record]] = []
    last: Record = {}
    for record in records:
        is_same = bool(last) and all(record.get(name, last.get(name)) == last.get(name) for name in outer)
        if timing in record:
            if are_lists or not is_same or number(record.get(inner)) <= number(last.get(inner)):
                groups.append([])
            groups[-1].append(last := record)
        elif is_same:
            groups[-1].append(record)
    return groups
