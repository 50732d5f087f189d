"""The words on a trial's screen: from EyeTrack's characters, or from interest areas in messages or files."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.text import plain_spaces
from wordcost.corpora.boxes import EDGES, Page
from wordcost.corpora.raw.asc.scanning import mended
from wordcost.corpora.raw.folders import read_raw_text

_NUMBER = r"-?[0-9]{1,6}(?:[.,][0-9]+)?"
_FOUR = r"[ \t]+".join([f"({_NUMBER})"] * 4)
_AREA = re.compile(
    rf"(?:-?[0-9]+\s+){{0,2}}(?:RECTANGLE|ELLIPSE)\s+([0-9]{{1,9}})\s+{_FOUR}(?:\s+(.*))?", re.IGNORECASE
)
# A space leaves its field empty, and the character may be a digit, so only the count of fields tells.
_CHARACTER = re.compile(rf"REGION CHAR ([0-9]{{1,9}}) [0-9]+\s(?:\s*(\S+)\s)?\s*{_FOUR}\s*")


class Box(NamedTuple):
    """A label, and its edges in pixels."""

    word: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Display:
    """A screen's words. With `by_character` the areas were letters, so each box just holds its word."""

    boxes: tuple[Box, ...]
    n_areas: int
    by_character: bool = False

    @cached_property
    def spelling(self) -> tuple[str, ...]:
        """The words, which are empty if the areas have no labels."""
        return tuple(box.word for box in self.boxes)

    def resembles(self, other: "Display") -> bool:
        """Whether the two differ in a few words at most, as before and after a boundary change."""
        n_same = sum(ours == theirs for ours, theirs in zip(self.spelling, other.spelling, strict=False))
        return len(self.boxes) == len(other.boxes) and n_same >= 0.7 * len(self.boxes)

    @cached_property
    def page(self) -> Page:
        """Its geometry."""
        return Page(pd.DataFrame(self.boxes, columns=["word", *EDGES]).assign(position=range(1, len(self.boxes) + 1)))


@dataclass
class Displays:
    """Makes each distinct screen once. `folder` is where the user says that the area files are."""

    folder: Path | None
    encoding: str | None
    dropped: Counter[str]
    missing: list[str] = field(default_factory=list)
    _made: dict[str, Display | None] = field(default_factory=dict)
    _named_as: dict[Path, str] = field(default_factory=dict)

    def of_lines(self, lines: Sequence[str]) -> Display | None:
        """The screen that `REGION CHAR` messages or lines of interest areas describe."""
        text = "\n".join(lines)
        if text not in self._made:
            self._made[text] = self._parsed(mended(line).strip() for line in lines)
        return self._made[text]

    def of_file(self, name: str, asc: Path) -> Display | None:
        """The screen in a file of areas. Its path no longer holds once files are moved, so it is found by its end."""
        parts = [part for part in re.split(r"[/\\]", mended(name).strip('"')) if part not in ("", ".", "..")][-8:]
        folders = [self.folder, self.folder / asc.name.split(".")[0]] if self.folder else asc.absolute().parents[:3]
        places = (folder.joinpath(*parts[start:]) for start in range(len(parts)) for folder in folders)
        path = next(filter(_is_file, places), None)
        if path is None:
            self.missing.append("/".join(parts))
            return None
        if self._named_as.setdefault(path, "/".join(parts)) != "/".join(parts):
            cause = (
                f"It is the only match for both {self._named_as[path]} and {'/'.join(parts)}, whose texts may differ."
            )
            raise InputError(cause, remedy="Keep each participant's area files in a folder of their own.", path=path)
        return self.of_lines(read_raw_text(path, self.encoding).split("\n"))

    def _parsed(self, lines: Iterable[str]) -> Display | None:
        areas, by_character = dict[int, Box](), False
        for line in lines:
            if found := _CHARACTER.fullmatch(line):
                (number, label, *edges), by_character = found.groups(), True
            elif found := _AREA.fullmatch(line):
                number, *edges, label = found.groups()
            else:
                self.dropped["interest area that cannot be read"] += bool(line) and not line.startswith(("#", ";"))
                continue
            left, top, right, bottom = (float(edge.replace(",", ".")) for edge in edges)
            across, down = sorted((left, right)), sorted((top, bottom))
            areas[int(number)] = Box(_label(label or ""), across[0], down[0], across[1], down[1])
        boxes = [areas[number] for number in sorted(areas)]
        labels = {box.word for box in boxes}
        if by_character or (labels & {"", "_"} and max(map(len, labels)) == 1 and len(labels) > 2):
            words = _joined(boxes, ("",) if by_character else ("", "_"))
            return Display(words, len(boxes), by_character=True) if words else None
        # Among labelled areas, one without a label is a space.
        kept = tuple(box for box in boxes if (box.word or labels == {""}) and box.left < box.right)
        return Display(kept, len(boxes)) if kept else None


def _label(text: str) -> str:
    """Experiment Builder writes `_` for a space. A label of nothing else is kept, since it may be a gap to fill."""
    return plain_spaces(text.replace("_", " ")) or plain_spaces(text)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):  # A name that this system cannot have.
        return False


def _joined(letters: list[Box], spaces: tuple[str, ...]) -> tuple[Box, ...]:
    """Words from letters. Each box grows by half the gap between lines, so that no fixation falls between them."""
    words: list[Box] = []
    is_open = False
    for letter in letters:
        if letter.word in spaces:
            is_open = False
        elif is_open and abs(letter.top - words[-1].top) <= (letter.bottom - letter.top) / 2:
            word = words[-1]
            left, right = min(word.left, letter.left), max(word.right, letter.right)
            words[-1] = Box(word.word + letter.word, left, word.top, right, word.bottom)
        else:
            words.append(letter)
            is_open = True
    gaps = [after.top - before.bottom for before, after in pairwise(words) if after.top >= before.bottom]
    grow = min(gaps, default=0) / 2
    return tuple(
        word._replace(top=word.top - grow, bottom=word.bottom + grow) for word in words if word.left < word.right
    )
