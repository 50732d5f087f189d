"""Words' boxes on a screen, and the word and character that a pixel belongs to."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import WORD_KEY, check_filled, check_key, describe_key, row_error

EDGES = ["left", "top", "right", "bottom"]
# A corpus's fixations keep their place on the screen, and that screen, under these names.
PIXELS = {"x": "pixel_x", "y": "pixel_y", "screen": "pixel_screen"}


def number_lines(boxes: pd.DataFrame) -> np.ndarray:
    """Each word's line, from 0. In reading order, a line ends where the next box is over half its height away."""
    top, bottom = boxes["top"].to_numpy(dtype=float), boxes["bottom"].to_numpy(dtype=float)
    height = bottom - top
    breaks = np.abs(np.diff(top + bottom) / 2) > np.maximum(height[1:], height[:-1]) / 2
    return np.r_[0, np.cumsum(breaks)]


@dataclass(frozen=True)
class Page:
    """The words of one screen, in reading order, with their edges in pixels. A box holds its left and top edges."""

    words: pd.DataFrame

    @cached_property
    def edges(self) -> np.ndarray:
        """Left, top, right and bottom, each for every word."""
        return self.words[EDGES].to_numpy(dtype=float).T

    @cached_property
    def line(self) -> np.ndarray:
        """Each word's line, from 0."""
        return number_lines(self.words)

    @cached_property
    def direction(self) -> int:
        """1 if most words lie to the right of the one before them on their line, and -1 if to the left."""
        steps = np.diff(self.edges[0] + self.edges[2])[np.diff(self.line) == 0]
        return -1 if np.sign(steps).sum() < 0 else 1

    def under(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The row of the word whose box holds each point, or -1. A gap within a line belongs to the word after it."""
        left, top, right, bottom = self.edges
        rows = np.full(len(x), -1)
        for line in range(self.line[-1], -1, -1):
            on = self.line == line
            inside = (y >= top[on].min()) & (y < bottom[on].max()) & (x >= left[on].min()) & (x < right[on].max())
            rows[inside] = self._along(x[inside], line)
        return rows

    def on_lines(self, x: np.ndarray, lines: np.ndarray) -> np.ndarray:
        """The row of the word at each `x` of its line, or of the line's nearer end; -1 where the line is -1."""
        rows = np.full(len(x), -1)
        for line in np.unique(lines[lines >= 0]):
            rows[lines == line] = self._along(x[lines == line], line)
        return rows

    def _along(self, x: np.ndarray, line: int) -> np.ndarray:
        rows = np.flatnonzero(self.line == line)
        # By place, not by position: a number or a foreign name may run against its line.
        rows = rows[np.argsort(self.edges[0][rows], kind="stable")]
        left, right = self.edges[0][rows], self.edges[2][rows]
        limits = np.minimum(right[:-1], left[1:]) if self.direction > 0 else left[1:]
        return rows[np.searchsorted(np.maximum.accumulate(limits), x, side="right")]

    def characters(self, x: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The offset in the text of each point in the word `rows`, whose box just holds equally wide letters."""
        left, right = self.edges[0][rows], self.edges[2][rows]
        start, end = self.words[["start", "end"]].to_numpy()[rows].T
        letter = np.floor((x - left) / np.maximum(right - left, 1e-9) * (end - start) + 1e-9)
        letter = letter if self.direction > 0 else end - start - 1 - letter
        return np.where(rows >= 0, start + np.clip(letter, -1, end - start - 1), np.nan)

    def positions(self, rows: np.ndarray) -> np.ndarray:
        """The positions of the words `rows`, missing for -1."""
        return np.where(rows >= 0, self.words["position"].to_numpy()[rows], np.nan)

    @property
    def overlaps(self) -> bool:
        """Whether some box covers most of its neighbour on the line."""
        left, _, right, _ = self.edges
        shared = np.minimum(right[1:], right[:-1]) - np.maximum(left[1:], left[:-1])
        narrower = np.minimum((right - left)[1:], (right - left)[:-1])
        return bool(((shared > 0.9 * narrower) & (np.diff(self.line) == 0)).any())


def checked_boxes(areas: pd.DataFrame, where: Path | str) -> pd.DataFrame:
    """A table of words and their edges, in reading order."""
    check_key(areas, WORD_KEY, where, "Give each word once, with positions that count through the whole text.")
    check_filled(areas, ["word", *EDGES, *areas.columns.intersection(["screen"])], where)
    areas = as_numbers(areas, ["position", *EDGES], where).astype({"text_id": "str", "word": "str"})
    sizes = np.c_[areas["right"] - areas["left"], areas["bottom"] - areas["top"]]
    if (bad := ~((sizes > 1e-6) & (sizes < 1e6)).all(axis=1) | (areas["word"] == "")).any():
        remedy = "Give a word, and pixels from the screen's top left corner, with left < right and top < bottom."
        raise row_error(areas, int(np.argmax(bad)), where, "This area is empty, or impossibly large.", remedy)
    return areas.iloc[np.lexsort([areas["position"], pd.factorize(areas["text_id"])[0]])]


def as_numbers(table: pd.DataFrame, names: list[str], where: Path | str) -> pd.DataFrame:
    """A table in which these columns are numbers."""
    for name in names:
        if name not in table:
            raise InputError(f"There is no column {name!r}.", remedy="Add it.", path=where)
        try:
            table = table.astype({name: float})
        except (ValueError, TypeError):
            raise InputError(f"The column {name!r} holds text.", remedy="Give numbers.", path=where) from None
    return table


def pages_shown(fixations: pd.DataFrame, boxes: pd.DataFrame, where: Path | str) -> list[tuple[Page, np.ndarray]]:
    """Each text or screen that was fixated, and the rows of its fixations."""
    key = ["text_id", *boxes.columns.intersection(["screen"])]
    if len(key) > 1 and "screen" not in fixations and boxes.groupby("text_id")["screen"].nunique().max() == 1:
        key = ["text_id"]
    check_filled(fixations, key, where)
    known = boxes.groupby(key, observed=True).indices
    pages = []
    for name, rows in fixations.astype({"text_id": "str"}).groupby(key, sort=False, observed=True).indices.items():
        if name not in known:
            cause = f"There are no areas for {describe_key(fixations, rows[0], key)}."
            raise row_error(fixations, rows[0], where, cause, "Use the same identifiers in both tables.")
        pages.append((Page(boxes.iloc[known[name]]), rows))
    warn_of_overlaps(sum(page.overlaps for page, _ in pages))
    return pages


def warn_of_overlaps(n_texts: int) -> None:
    """Areas for triggers and for whole sentences are often listed among the words'."""
    if n_texts:
        warn(
            f"In {n_texts:,} texts an area covers its neighbour, so fixations may go to the wrong one. "
            "Keep one area for each word or region, and no others."
        )


def with_box_lines(words: pd.DataFrame) -> pd.DataFrame:
    """The words, with the `line` on their screen and the `line_position` that their boxes give."""
    page = ["text_id", *words.columns.intersection(["screen"])]
    line = np.zeros(len(words), dtype=int)
    for rows in words.groupby(page).indices.values():
        line[rows] = number_lines(words.iloc[rows]) + 1
    words = words.assign(line=line)
    return words.assign(line_position=words.groupby([*page, "line"]).cumcount() + 1)
