"""Each trial's fixations over its text, as recorded and on their assigned lines."""

import os
import re
import warnings
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from wordcost.core.errors import warn
from wordcost.core.keys import TRIAL_KEY, check_filled, describe_key
from wordcost.core.storage import writing
from wordcost.corpora.boxes import Page, as_numbers, checked_boxes
from wordcost.gaze.lines.assigning import viewings_of
from wordcost.gaze.lines.layout import Layout
from wordcost.report.style.theme import BLUE, GREEN, GREY, ORANGE, PINK, RED

_COLOURS = np.array([BLUE, ORANGE, GREEN, PINK])
# A panel's width and greatest height in inches, and a letter's width as a share of the font's size.
_WIDTH, _HEIGHT, _LETTER = 6.8, 7.5, 0.6
_NO_GLYPH = "Glyph .* missing|Matplotlib currently does not support"
_SETTINGS: Any = {"pdf.fonttype": 42, "text.parse_math": False}


def draw_lines(
    fixations: pd.DataFrame, areas: pd.DataFrame, path: str | os.PathLike[str], *, only_doubtful: bool = False
) -> None:
    """Write a PDF with a page for each trial: its fixations over the text, before and after line assignment.

    Args:
        fixations: What `assign_lines` returned.
        areas: The words' boxes, as it was given them.
        path: The PDF file to write.
        only_doubtful: Whether to draw just the doubtful trials.

    >>> import pandas as pd
    >>> from wordcost import assign_lines
    >>> areas = pd.DataFrame([{"text_id": "a", "position": 1, "word": "Yes", "left": 0, "right": 30}])
    >>> areas = areas.assign(top=0, bottom=40)
    >>> fixations = pd.DataFrame([{"participant": "p", "text_id": "a", "x": 12, "y": 25, "duration": 200}])
    >>> draw_lines(assign_lines(fixations, areas), areas, "trials.pdf")
    """
    check_filled(fixations, ["participant", "text_id", "doubtful"], "the fixations")
    fixations = as_numbers(fixations, ["x", "y", "duration", "line"], "the fixations")
    shown = fixations[fixations["doubtful"] > 0] if only_doubtful else fixations
    if shown.empty:
        warn("There is no trial to draw, so no file is written.")
        return
    pages = viewings_of(shown, checked_boxes(areas, "the areas"), "the fixations")
    trials = sorted(((page, rows) for page, viewings in pages for rows in viewings), key=lambda trial: trial[1][0])
    with (
        warnings.catch_warnings(record=True) as raised,
        matplotlib.rc_context(_SETTINGS),
        writing(Path(path)) as scratch,
        PdfPages(scratch, metadata={"CreationDate": None}) as document,
    ):
        warnings.filterwarnings("always", _NO_GLYPH)
        for page, rows in trials:
            document.savefig(trial_figure(shown.iloc[rows], page))
    told = [str(one.message) for one in raised]
    if any(re.match(_NO_GLYPH, text) for text in told):
        warn("The font lacks some letters. They are drawn as empty boxes, which still show where the words are.")
    for text in dict.fromkeys(text for text in told if not re.match(_NO_GLYPH, text)):
        warn(text)


def trial_figure(trial: pd.DataFrame, page: Page) -> Figure:
    """Colours tell neighbouring lines apart, a dot's area is its duration, and a cross is a discarded fixation."""
    layout, (left, top, right, bottom) = Layout.of(page), page.edges
    beside, above = 8 * abs(layout.character), 1.5 * layout.spacing
    across, down = (left.min() - beside, right.max() + beside), (top.min() - above, bottom.max() + above)
    scale = min(_WIDTH / np.ptp(across), _HEIGHT / np.ptp(down))
    width, height = 2 * _WIDTH + 0.6, scale * np.ptp(down) + 0.95
    figure = Figure(figsize=(width, height))
    title = describe_key(trial, 0, list(trial.columns.intersection([*TRIAL_KEY, "screen"])))
    is_doubtful = trial["doubtful"].iloc[0] > 0
    title += f". Doubtful: {trial['doubt'].iloc[0]}" if is_doubtful else ""
    figure.text(0.2 / width, 1 - 0.3 / height, title, color=RED if is_doubtful else "black", size=11)
    # A fixation beyond the frame is drawn on it.
    x, y = trial["x"].clip(*across).to_numpy(), trial["y"].clip(*down).to_numpy()
    kept, line = trial["line"].notna().to_numpy(), trial["line"].fillna(1).to_numpy(dtype=int) - 1
    sizes, colours = trial["duration"].clip(20, 1000).to_numpy()[kept] / 9, _COLOURS[line[kept] % len(_COLOURS)]
    names = (f"As recorded (× discarded: {(~kept).sum()} of {len(kept)})", "On the assigned lines")
    for column, (name, level) in enumerate(zip(names, (y, layout.height[line] * layout.spacing), strict=True)):
        axes = figure.add_axes(
            ((0.2 + column * (_WIDTH + 0.2)) / width, 0.2 / height, _WIDTH / width, 1 - 0.95 / height)
        )
        axes.set(xlim=across, ylim=down[::-1], xticks=[], yticks=[], aspect="equal")
        axes.set_title(name, size=9, loc="left", y=1)
        _write_words(axes, page, float(72 * scale * abs(layout.character) / _LETTER), coloured=column == 0)
        joined = kept | (column == 0)
        axes.plot(x[joined], level[joined], color=GREY, linewidth=0.4)
        axes.scatter(x[kept], level[kept], s=sizes, c=colours, alpha=0.65, linewidths=0, zorder=3)
        axes.scatter(x[joined & ~kept], y[joined & ~kept], s=22, c="black", marker="x", zorder=4, clip_on=False)
    return figure


def _write_words(axes: Any, page: Page, size: float, *, coloured: bool) -> None:
    """If words have their lines' colours, a fixation of another colour has been moved. Else they lie over the dots."""
    left, top, right, bottom = page.edges
    for word, x, y, line in zip(page.words["word"], (left + right) / 2, (top + bottom) / 2, page.line, strict=True):
        colour, layer = (_COLOURS[line % len(_COLOURS)], 1) if coloured else ("black", 5)
        axes.text(
            x, y, word, size=min(size, 24), family="monospace", color=colour, ha="center", va="center", zorder=layer
        )
