"""One trial of an ASC file: its variables, its screen, when that was shown, and one eye's fixations."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordcost.core.numbers import read_number
from wordcost.corpora.raw.asc.areas import Display, Displays
from wordcost.corpora.raw.asc.scanning import Events, mended

FIXATION_FIELDS = ("start", "end", "duration", "x", "y", "blink")
_ONSETS = ("SYNCTIME", "DISPLAY ON", "DISPLAY_SENTENCE")
_OFFSETS = ("ENDBUTTON", "DISPLAY OFF")
_DRAWINGS = ("!V DRAW_LIST", "!V IMGLOAD", "!V CLEAR")
_ABORTS = ("TRIAL ABORTED", "TRIAL REPEATED")
# The messages about one screen come within this many ms.
_SAME_SCREEN = 100
_VARIABLE = re.compile(r"(?:!V\s+TRIAL_VAR|var)\s+(\S+)\s*(.*)")
_AREA = re.compile(r"!V\s+IAREA\s+(FILE\s+)?(.+)")


@dataclass(frozen=True)
class Trial:
    """`fixations` has the `FIXATION_FIELDS`. The text was shown from `onset` to `offset`, which are NaN if unknown.

    `button` ended the trial, and `answer` is the right one, if it was a question in EyeTrack. `has_offset` says that
    a message gave the offset. Without such messages, another set of areas (`has_rival_screen`) may be the text's, and
    a screen that is drawn later (`is_redrawn`) may have ended it.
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
    button: str | None
    answer: str | None
    has_offset: bool
    has_rival_screen: bool
    is_redrawn: bool
    is_aborted: bool
    is_cut_off: bool


class _Screen(NamedTuple):
    """A text's areas, when they were loaded from a file, and when others replaced them."""

    display: Display | None
    loaded: float = math.nan
    replaced: float = math.nan
    has_rival: bool = False


@dataclass(frozen=True)
class TrialMaker:
    """The messages that mark a text's onset and offset, if the user named them, and the eye that they prefer.

    `other_messages` collects what the trials that lack a named message have instead.
    """

    onset: str | None
    offset: str | None
    eye: str
    displays: Displays
    dropped: Counter[str]
    other_messages: Counter[str] = field(default_factory=Counter)

    def make(self, events: Events, path: Path) -> Trial:
        """The trial of these events."""
        messages = events.messages
        marked = _first(messages, (self.onset,) if self.onset else _ONSETS)
        screen = self._screen(events, path, marked)
        onset = screen.loaded if math.isnan(marked) and not self.onset else marked
        later = [message for message in messages if not message[0] <= onset]
        offset = _first(later, (self.offset,) if self.offset else _OFFSETS)
        has_offset = not math.isnan(offset)
        if not has_offset:
            offset = float(np.fmin(screen.replaced, _first(later, ("TRIAL_RESULT",))))
        if (self.onset and math.isnan(marked)) or (self.offset and not has_offset):
            self.other_messages.update(name for _, text in messages if (name := text.split(" ")[0]).isidentifier())
        eyes = {line[:1] for line in events.fixations} & {"L", "R"}
        eye = self.eye if self.eye in eyes else min(eyes, default=None)
        blinks = [line for line in events.blinks if line[:1] == (eye or line[:1])]
        others = eyes - {eye}
        fixations = self._fixations([line for line in events.fixations if line[:1] not in others], blinks)
        redrawn = _first([message for message in later if message[0] > onset + _SAME_SCREEN], _DRAWINGS)
        starts = fixations[:, 0]
        return Trial(
            label=events.label or "",
            variables={mended(found[1]): mended(found[2]) for _, text in messages if (found := _VARIABLE.match(text))},
            display=screen.display,
            onset=onset,
            offset=offset,
            eye=eye,
            is_binocular=len(eyes) > 1,
            fixations=fixations,
            n_blinks=len(blinks),
            button=_value(messages, "ENDBUTTON") or _value(messages, "TRIAL_RESULT"),
            answer=_value(messages, "QUESTION_ANSWER"),
            has_offset=has_offset,
            has_rival_screen=screen.has_rival and math.isnan(marked),
            is_redrawn=not has_offset and bool(((starts > redrawn) & ~(starts > offset)).any()),
            is_aborted=any(text.startswith(_ABORTS) for _, text in messages),
            is_cut_off=events.is_cut_off and math.isnan(offset),
        )

    def _screen(self, events: Events, path: Path, onset: float) -> _Screen:
        if events.characters:
            return _Screen(self.displays.of_lines(events.characters))
        areas = [(time, found) for time, text in events.messages if (found := _AREA.match(text))]
        files = [(time, self.displays.of_file(found[2], path)) for time, found in areas if found[1]]
        shown = [(time, display) for time, display in files if display]
        if not shown:
            inline = self.displays.of_lines([found[2] for _, found in areas if not found[1]])
            return _Screen(inline, files[0][0] if len(files) == 1 else math.nan)
        # A trial may also have screens for a fixation cross and a question.
        if math.isnan(onset):
            time, display = max(shown, key=lambda file: len(file[1].boxes))
        else:
            time, nearest = min(files, key=lambda file: abs(file[0] - onset))
            if nearest is None:
                return _Screen(None)
            display = nearest
        unlike = [(other, new) for other, new in files if not (new and new.resembles(display))]
        replaced = min((other for other, _ in unlike if other > time), default=math.nan)
        # After a boundary change, the words that were read are those of the last screen.
        final = [new for other, new in shown if time <= other and not other >= replaced and new.resembles(display)][-1]
        return _Screen(final, time, replaced, has_rival=any(not new or len(new.boxes) > 1 for _, new in unlike))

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
        after = np.searchsorted(
            rows[:, 0], [read_number(line[1:].split(None, 1)[0]) for line in blinks if line[1:].strip()]
        )
        beside = np.zeros(len(rows) + 2)
        beside[after] = beside[after + 1] = 1
        return np.c_[rows, beside[1:-1]]


def _numbers(line: str) -> list[float]:
    """Start, end, duration, x and y. The pupil's size must follow, or the line may have been cut within y."""
    fields = line.split()
    if len(fields) < 7 or fields[0] not in ("L", "R"):
        return [math.nan] * 5
    try:
        return list(map(float, fields[1:6]))
    except ValueError:
        return list(map(read_number, fields[1:6]))


def _first(messages: list[tuple[float, str]], names: tuple[str, ...]) -> float:
    """The time of the first message that is one of these, alone or followed by a value."""
    followed = tuple(f"{name} " for name in names)
    return next((time for time, text in messages if text in names or text.startswith(followed)), math.nan)


def _value(messages: list[tuple[float, str]], name: str) -> str | None:
    return next((mended(text.removeprefix(name)).strip() for _, text in messages if text.startswith(f"{name} ")), None)
