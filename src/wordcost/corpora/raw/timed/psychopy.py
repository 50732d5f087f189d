"""PsychoPy: self-paced reading, with a row for each word or with a list of key presses for each sentence."""

import math
import statistics
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from wordcost.core.errors import InputError
from wordcost.corpora.raw.folders import stem
from wordcost.corpora.raw.timed.logged import harmless, named_column
from wordcost.corpora.raw.timed.reader import TimedReader
from wordcost.corpora.raw.timed.records import Record, csv_records, scalars, structure, whole
from wordcost.corpora.raw.timed.sessions import UNREADABLE, Display, Session, Trial, number, truth

_USUAL = {
    "word": ("word", "words", "current_word", "this_word", "segment", "chunk"),
    "sentence": ("sentence", "sentences", "stimulus", "text"),
}
_OF_PSYCHOPY = ("thisN", "thisTrialN", "thisRepN", "thisIndex", "notes", "date", "frameRate", "expStart")
# Nobody's usual time for a word is over this in seconds, or under it in ms.
_MOST_SECONDS = 20


class PsychoPy(TimedReader):
    """The times are those of the keyboard component that responded most often. `region_mark` divides a sentence."""

    format_name: ClassVar[str] = "psychopy"
    region_mark: str | None = None

    def sessions(self, path: Path, text: str, skipped: Counter[str]) -> list[Session]:
        """Files that were joined hold several participants."""
        records = csv_records(text, ["psychopyVersion", "expName", "participant"], skipped)
        names = dict.fromkeys(name for record in records for name in record)
        timing = self._timing(records, path)
        if timing is None:
            return []
        word, sentence = (named_column(names, self.columns, role, usual) or "" for role, usual in _USUAL.items())
        if not word and not sentence:
            remedy = 'Name its column with columns = { word = "..." }, or columns = { sentence = "..." }.'
            raise InputError("No column is known to hold the text.", remedy=remedy, path=path)
        marks = [name for name in names if name.endswith(".corr") and name[:-5] != timing.removesuffix(".rt")]
        marks = [self.columns["accuracy"]] if "accuracy" in self.columns else marks
        sessions: dict[str, Session] = {}
        for group in _by_trial(records, timing, sentence):
            first = next(record for record in group if timing in record)
            name = first.get("participant", stem(path))
            key = f"{name} {first.get('date')}"
            trial = Trial(logged=scalars(first, [*_OF_PSYCHOPY, timing, word, sentence]))
            trial.logged |= dict.fromkeys(marks, "")
            trial.answers = list({mark: truth(row[mark]) for row in group for mark in marks if mark in row}.values())
            timed = [row for row in group if timing in row]
            times = [time for row in timed for time in _times(row[timing])]
            words = self._shown(timed, word if len(timed) == len(times) or _is_list(first.get(word)) else "", sentence)
            if len(times) - len(words) in (0, 1) and words:
                start = len(times) - len(words)  # A first press uncovers the first word.
                trial.displays = [
                    Display(i, shown, {"reading_time": time})
                    for i, (shown, time) in enumerate(zip([""] * start + words, times, strict=True), 1 - start)
                ]
                sessions.setdefault(key, Session(key, harmless(name))).trials.append(trial)
            else:
                skipped[UNREADABLE if not words else "sentence with more or fewer key presses than words"] += len(times)
        trials = [trial for session in sessions.values() for trial in session.trials]
        _to_durations(trials, are_lists=any(_is_list(record.get(timing)) for record in records))
        return list(sessions.values())

    def _timing(self, records: list[Record], path: Path) -> str | None:
        counts = Counter[str]()
        for record in records:
            counts.update({name: len(_times(cell)) for name, cell in record.items() if name.endswith(".rt")})
        if "reading_time" in self.columns:
            names = dict.fromkeys(name for record in records for name in record)
            return self.columns["reading_time"] if self.columns["reading_time"] in names else None
        ranked = counts.most_common(2)
        if len(ranked) > 1 and ranked[0][1] == ranked[1][1] > 1:
            cause = f"{ranked[0][0]} and {ranked[1][0]} have as many times, and either may be those of reading."
            raise InputError(cause, remedy='Name one with columns = { reading_time = "..." }.', path=path)
        return ranked[0][0] if ranked and ranked[0][1] > 1 else None

    def _shown(self, rows: list[Record], word: str, sentence: str) -> list[str]:
        listed = structure(rows[0].get(word))
        if isinstance(listed, list):
            return list(map(whole, listed))
        # A column that is the same on all of a sentence's rows is its critical word.
        if word in rows[-1] and (len(rows) == 1 or len({row.get(word) for row in rows}) > 1):
            return [row.get(word, "") for row in rows[word not in rows[0] :]]
        return [part for part in rows[0].get(sentence, "").split(self.region_mark or None) if part.strip()]


def _is_list(cell: object) -> bool:
    return isinstance(structure(cell), list)


def _times(cell: object) -> list[float]:
    times = structure(cell)
    return list(map(number, times)) if isinstance(times, list) else [number(times)]


def _by_trial(records: list[Record], timing: str, sentence: str) -> list[list[Record]]:
    """Each sentence's rows, with those of its question, which PsychoPy writes at or after its last word."""
    timed = [record for record in records if timing in record]
    loops = {name for record in timed for name in record if name.endswith(".thisN")}
    changes = {name: sum(one.get(name) != other.get(name) for one, other in pairwise(timed)) for name in loops}
    inner = max(sorted(loops), key=changes.__getitem__, default="")
    groups: list[list[Record]] = []
    last: Record = {}
    for record in records:
        if timing in record:
            outer = [*(loops - {inner}), sentence, "participant", "item", "condition"]
            is_new = (
                not last
                or _is_list(record[timing])
                or number(record.get(inner)) <= number(last.get(inner))
                or any(record.get(name) != last.get(name) for name in outer)
            )
            groups += [[]] if is_new else []
            last = record
        if groups:
            groups[-1].append(record)
    return groups


def _to_durations(trials: list[Trial], *, are_lists: bool) -> None:
    """In ms. A keyboard that stores all keys times each from the start of its routine, so its lists only rise."""
    series = [[number(display.values["reading_time"]) for display in trial.displays] for trial in trials]
    if are_lists and all(one <= other for times in series for one, other in pairwise(times)):
        series = [[after - before for before, after in pairwise([0.0, *times])] for times in series]
    known = [time for times in series for time in times if not math.isnan(time)]
    scale = 1000 if not known or statistics.median(known) < _MOST_SECONDS else 1
    for trial, times in zip(trials, series, strict=True):
        trial.displays = [
            display._replace(values={"reading_time": round(time * scale, 3)})
            for display, time in zip(trial.displays, times, strict=True)
            if display.position > 0
        ]
