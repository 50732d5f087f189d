"""What every program for self-paced reading or Maze records: sessions of trials, each a series of displays."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from wordcost.core.errors import InputError

UNREADABLE = "ragged or cut-off row"
MAX_POSITION = 100_000
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?")
# As a spreadsheet may write 1390.
GROUPED = re.compile(r"-?[1-9][0-9]{0,2}(?:[.,' \xa0\u202f][0-9]{3})+")
_TRUTH = dict.fromkeys(["1", "1.0", "true", "yes", "correct"], 1.0) | dict.fromkeys(
    ["0", "0.0", "false", "no", "incorrect", "wrong"], 0.0
)


class Display(NamedTuple):
    """A word or phrase, from position 1. `word` is None if the file lacks it. `values` are columns of the readings."""

    position: int
    word: str | None
    values: dict[str, float | str | None]


@dataclass(eq=False)
class Trial:
    """One reading of one text. `place` is where the text stands in the experiment's script, if that is known.

    `columns` are surely about the design, while what the experimenter `logged` may be private. `answers` has 1, 0
    or NaN for each question.
    """

    label: str | None = None
    place: str = ""
    columns: dict[str, str | None] = field(default_factory=dict)
    logged: dict[str, str] = field(default_factory=dict)
    displays: list[Display] = field(default_factory=list)
    answers: list[float] = field(default_factory=list)


@dataclass(eq=False)
class Session:
    """One participant's trials, in order. `key` is never shown, and without a `name` the participant gets a number."""

    key: str
    name: str | None = None
    trials: list[Trial] = field(default_factory=list)

    def show(self, display: Display, trial: Trial) -> None:
        """Add a display to the last trial if that is the same text and has not yet come so far, or else to `trial`."""
        last = self.trials[-1] if self.trials else None
        if last and last.displays and (last.label, last.columns) == (trial.label, trial.columns):
            before = last.displays[-1]
            if before.position < display.position or (before == display and display.position > 1):
                last.displays.append(display)
                return
        trial.displays.append(display)
        self.trials.append(trial)


def number(cell: object) -> float:
    """A time or a count, or NaN.

    >>> number(" 312.5"), number("None"), number(True)
    (312.5, nan, nan)
    """
    text = str(cell).strip()
    return float(text) if len(text) < 30 and _NUMBER.fullmatch(text) else math.nan


def grouping_error(column: str, path: Path) -> InputError:
    """Read as they stand, the longest times would be lost, or would become the shortest."""
    cause = f"The times in {column} seem to have a mark between thousands, as in 1.390 or 1,390."
    return InputError(cause, remedy="Use the file as the program wrote it, or save the times without it.", path=path)


def place_of(cell: object, first: int) -> int | None:
    """A position from 1, given one that counts from `first`. None if it cannot be one."""
    value = number(cell) + 1 - first
    return int(value) if 1 <= value <= MAX_POSITION and value % 1 == 0 else None


def truth(cell: object) -> float:
    """1 for right, 0 for wrong, and NaN for anything else."""
    return _TRUTH.get(str(cell).strip().lower(), math.nan)


def present(cell: object) -> str | None:
    """A label as text, or None for the marks with which programs say that there is none."""
    text = str(cell).strip()
    return None if cell is None or text in ("", "NULL", "null", "undefined", "NA") else text
