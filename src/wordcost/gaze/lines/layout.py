"""A page and its fixations in units that hold for any font and screen."""

from dataclasses import dataclass

import numpy as np

from wordcost.corpora.boxes import Page

# A single line has no spacing, so it is given that of a double-spaced page, in characters.
_USUAL_SPACING = 4


@dataclass(frozen=True)
class Layout:
    """Each line's `start` and `end`, in characters in the direction of reading, and its `height`, in line spacings.

    `character` and `spacing` are those units in pixels. `character` is negative for text that runs leftwards.
    """

    start: np.ndarray
    end: np.ndarray
    height: np.ndarray
    character: float
    spacing: float

    @classmethod
    def of(cls, page: Page) -> "Layout":
        """The layout of a page's boxes."""
        left, top, right, bottom = page.edges
        firsts = np.flatnonzero(np.diff(page.line, prepend=-1))
        low, high = np.minimum.reduceat(left, firsts), np.maximum.reduceat(right, firsts)
        middle = np.add.reduceat(top + bottom, firsts) / np.bincount(page.line) / 2
        character = (high - low).sum() / (page.words["word"].str.len().sum() + len(left) - len(firsts))
        alone = max(np.median(bottom - top), _USUAL_SPACING * character)
        steps = np.abs(np.diff(middle))
        spacing = np.quantile(steps, 0.5, method="lower") if len(steps) else alone
        start, end = (low, high) if page.direction > 0 else (high, low)
        character *= page.direction
        return cls(start / character, end / character, middle / spacing, float(character), float(spacing))

    @property
    def width(self) -> float:
        """The longest line's length."""
        return float((self.end - self.start).max())

    def beyond(self, x: np.ndarray) -> np.ndarray:
        """How far each place lies outside each line."""
        return np.maximum(0, np.maximum(self.start - x[:, None], x[:, None] - self.end))


@dataclass(frozen=True)
class Trial:
    """One reading of a page: its fixations in time order, in the layout's units and in ms."""

    layout: Layout
    x: np.ndarray
    y: np.ndarray
    duration: np.ndarray

    @classmethod
    def from_pixels(cls, layout: Layout, x: np.ndarray, y: np.ndarray, duration: np.ndarray) -> "Trial":
        """A trial from places on the screen."""
        # Trackers write huge numbers for a gaze that they lost.
        along = np.clip(x / layout.character, layout.start.min() - 100, layout.end.max() + 100)
        return cls(
            layout, along, np.clip(y / layout.spacing, layout.height.min() - 9, layout.height.max() + 9), duration
        )
