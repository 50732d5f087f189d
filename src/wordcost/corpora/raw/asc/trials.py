"""One trial of an ASC file: its variables, its screen, when that was shown, and one eye's fixations."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordcost.corpora.raw.asc.areas import Display, Displays
from wordcost.corpora.raw.asc.scanning import Events, mended

FIXATION_FIELDS = ("start", "end", "duration", "x", "y", "blink")
_ONSETS = ("SYNCTIME", "DISPLAY ON", "DISPLAY_SENTENCE")
_OFFSETS = ("ENDBUTTON", "DISPLAY OFF")
_VARIABLE = re.compile(r"(?:!V\s+TRIAL_VAR|var)\s+(\S+)\s*(.*)")
_AREA = re.compile(r"!V\s+IAREA\s+(FILE\s+)?(.+)")


@dataclass(frozen=True)
class Trial:
    """`fixations` has the `FIXATION_FIELDS`. The text was shown from `onset` to `offset`, which are NaN if unknown.

    `button` ended the trial, and `answer` is the right one, if it was a question in EyeTrack.
    """

    label: str
    variables: dict[str, str]
    display: Display | None
    onset: float
    offset: float
    eye: str | None
    is_binocular: bool
    fixations: np.ndarray
    n_blinks: int
    n_recordings: int
    button: str | None
    answer: str | None


@dataclass(frozen=True)
class TrialMaker:
    """The messages that mark a text's onset and offset, if the user named them, and the eye that they prefer."""

    onset: str | None
    offset: str | None
    eye: str
    displays: Displays
    dropped: Counter[str]

    def make(self, events: Events, path: Path) -> Trial:
        """The trial of these events."""
        messages = events.messages
        onset = _first(messages, (self.onset,) if self.onset else _ONSETS)
        shown, display, replaced = self._screen(events, path, onset)
        if math.isnan(onset) and not self.onset:
            onset = shown
        later = [message for message in messages if not message[0] <= onset]
        offset = _first(later, (self.offset,) if self.offset else _OFFSETS)
        if math.isnan(offset):
            offset = np.fmin(replaced, _first(later, ("TRIAL_RESULT",)))
        eyes = {line[:1] for line in events.fixations} & {"L", "R"}
        eye = self.eye if self.eye in eyes else min(eyes, default=None)
        blinks = [line for line in events.blinks if line[:1] == (eye or line[:1])]
        return Trial(
            label=events.label or "",
            variables={
                mended(found[1]): mended(found[2]) for _, text in messages if (found := _VARIABLE.match(text))
            },
            display=display,
            onset=onset,
            offset=offset,
            eye=eye,
            is_binocular=len(eyes) > 1,
            fixations=self._fixations([line for line in events.fixations if line[:1] not in eyes - {eye}], blinks),
            n_blinks=len(blinks),
            n_recordings=events.n_recordings,
            button=_value(messages, "ENDBUTTON") or _value(messages, "TRIAL_RESULT"),
            answer=_value(messages, "QUESTION_ANSWER"),
        )

    def _screen(self, events: Events, path: Path, onset: float) -> tuple[float, Display | None, float]:
        """When the text's areas were loaded from a file, what they are, and when others replaced them."""
        if events.characters:
            return math.nan, self.displays.of_lines(events.characters), math.nan
        areas = [(time, found) for time, text in events.messages if (found := _AREA.match(text))]
        files = [(time, self.displays.of_file(found[2], path)) for time, found in areas if found[1]]
        if not any(display for _, display in files):
            inline = self.displays.of_lines([found[2] for _, found in areas if not found[1]])
            return files[0][0] if len(files) == 1 else math.nan, inline, math.nan
        # A trial may also have screens for a fixation cross and a question.
        time, display = min(
            ((time, display) for time, display in files if display),
            key=lambda file: -len(file[1].boxes) if math.isnan(onset) else abs(file[0] - onset),
        )
        return time, display, min((other for other, new in files if other > time and new != display), default=math.nan)

    def _fixations(self, lines: list[str], blinks: list[str]) -> np.ndarray:
        rows = np.array([_numbers(line) for line in lines]).reshape(-1, 5)
        is_whole = np.isfinite(rows[:, :3]).all(axis=1) & (rows[:, 2] > 0) & (rows[:, 1] >= rows[:, 0])
        self.dropped["fixation that cannot be read"] += int((~is_whole).sum())
        rows = rows[is_whole]
        # A file that was joined from copies repeats lines, and no eye starts two fixations at once.
        _, once = np.unique(rows[:, 0], return_index=True)
        self.dropped["fixation that is repeated"] += len(rows) - len(once)
        rows = rows[once]
        rows[:, 3:][~(np.abs(rows[:, 3:]) < 1e6)] = np.nan
        after = np.searchsorted(rows[:, 0], [_number(line[1:].split(None, 1)[0]) for line in blinks if line[1:].strip()])
        beside = np.zeros(len(rows) + 2)
        beside[after] = beside[after + 1] = 1
        return np.c_[rows, beside[1:-1]]


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _numbers(line: str) -> list[float]:
    """Start, end, duration, x and y. The pupil's size must follow, or the line may have been cut within y."""
    fields = line.split()
    if len(fields) < 7 or fields[0] not in ("L", "R"):
        return [math.nan] * 5
    try:
        return list(map(float, fields[1:6]))
    except ValueError:
        return list(map(_number, fields[1:6]))


def _first(messages: list[tuple[float, str]], names: tuple[str, ...]) -> float:
    """The time of the first message that is one of these, alone or followed by a value."""
    followed = tuple(f"{name} " for name in names)
    return next((time for time, text in messages if text in names or text.startswith(followed)), math.nan)


def _value(messages: list[tuple[float, str]], name: str) -> str | None:
    return next((text.removeprefix(name).strip() for _, text in messages if text.startswith(f"{name} ")), None)
