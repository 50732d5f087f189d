"""What a trial showed, as regions or as words, and which of them a character on a line belongs to."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.keys import check_key
from wordcost.core.text import word_spans
from wordcost.corpora.raw.da1.regions import WIDEST, Place, Span
from wordcost.files.source import read_source

_BREAK = re.compile(r"\\n|\n")


@dataclass(frozen=True)
class Screen:
    """`units` are its regions or words in reading order, by `line` and `column`, with their `size` and `segment`.

    A unit has the fixations from its `reach`, as a `_flat` place, up to the next one's. The screen has none after
    `last_line`, and is said to stop at `end`. `size` is missing for a region whose end is not on its own line.
    """

    units: pd.DataFrame
    last_line: int
    end: float

    def rows_at(self, line: np.ndarray, character: np.ndarray) -> np.ndarray:
        """The unit at each place, or -1. What lies past the end of a line belongs to its last unit."""
        rows = np.searchsorted(self.units["reach"], _flat(line, character), side="right") - 1
        return np.where((line < 0) | (character < 0) | (line > self.last_line), -1, rows)

    def is_past_end(self, line: np.ndarray, character: np.ndarray) -> np.ndarray:
        """Whether each place is on the last line, beyond the last boundary."""
        return (line == self.last_line) & (_flat(line, character) > self.end)


def _flat(line: np.ndarray | int, character: np.ndarray | int) -> np.ndarray:
    return np.asarray(line * WIDEST + np.minimum(character, WIDEST - 1))


def of_regions(spans: list[Span]) -> Screen:
    """A screen whose words are unknown."""
    rows, before = [], None
    for number, (start, end) in enumerate(spans, 1):
        size = end.character - start.character if end and end.line == start.line else np.nan
        opens_line = before is not None and before.line < start.line
        rows.append((*start, size, number, int(_flat(start.line, 0 if opens_line else start.character))))
        before = end
    start, end = spans[-1]
    units = pd.DataFrame(rows, columns=["line", "column", "size", "segment", "reach"])
    return Screen(units, end.line, float(_flat(*end))) if end else Screen(units, start.line, np.inf)


def of_text(text: str, mark: str | None, spans: list[Span] | None, name: str, path: Path) -> Screen:
    """A screen of words. The space before a word is its own, unless a region's boundary says otherwise."""
    rows, marks = [], list[Place]()
    for line, marked in enumerate(_BREAK.split(text)):
        parts = marked.split(mark) if mark else [marked]
        marks += [Place(line, int(end)) for end in np.cumsum(list(map(len, parts[:-1])))]
        shown, end = "".join(parts), 0
        for start, stop in word_spans(re.sub(r"\s", " ", shown)):
            rows.append((line, start, stop - start, shown[start:stop], int(_flat(line, end))))
            end = stop
    if not rows:
        raise InputError(f"The text of {name} has no words.", remedy="Fill it in.", path=path)
    units = pd.DataFrame(rows, columns=["line", "column", "size", "word", "reach"])
    starts, reach = _flat(units["line"].to_numpy(), units["column"].to_numpy()), units["reach"].to_numpy(copy=True)
    ends = starts + units["size"].to_numpy()
    boundaries = np.array([_flat(*place) for place in ([start for start, _ in spans[1:]] if spans else marks)], int)
    after = np.searchsorted(ends, boundaries, side="right")
    boundaries, after = boundaries[after < len(units)], after[after < len(units)]
    if (inside := boundaries > starts[after]).any():
        cause = f"In {name}, a region starts within the word {units['word'].iloc[after[inside][0]]!r}."
        raise InputError(
            cause, remedy=r"Give the text as it was shown, with every space, and \n between lines.", path=path
        )
    reach[after] = np.maximum(reach[after], boundaries)
    if spans or mark:
        units["segment"] = np.searchsorted(boundaries if spans else boundaries[after > 0], starts, side="right") + 1
    return Screen(units.assign(reach=reach), rows[-1][0], float(ends[-1]))


def read_texts(path: Path, encoding: str | None) -> dict[tuple[int, int], str]:
    """A table of `item`, `condition` and `text`."""
    source = read_source(path, ["item", "condition", "text"], encoding=encoding)
    table = pd.DataFrame({name: source.integers(name) for name in ("item", "condition")})
    check_key(table, ["item", "condition"], path)
    return dict(
        zip(zip(table["item"].tolist(), table["condition"].tolist(), strict=True), source.labels("text"), strict=True)
    )
