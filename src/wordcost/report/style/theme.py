"""The look of every figure, and how one is saved."""

import io
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import plotnine as p9
from matplotlib.collections import PathCollection

from wordcost.core.storage import writing
from wordcost.report.style.wording import printable

# Okabe and Ito's colours, which readers with any kind of colour vision can tell apart.
BLUE, RED, GREEN, ORANGE, SKY, PINK, GREY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#56B4E9", "#CC79A7", "#777777"
PALETTE = (BLUE, RED, GREEN, ORANGE, SKY, PINK, "#000000", GREY)
# One and two columns of a journal's page, 85 and 175 mm, in inches.
SINGLE, DOUBLE = 85 / 25.4, 175 / 25.4
# The longest label of a row that leaves room for a plot in one column.
NARROW_LABEL = 18
FONT_SIZE = 8
DPI = 300
# Text stays editable, no font is of the Type 3 that journals refuse, and the same figure gives the same bytes.
_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "wordcost", "pdf.fonttype": 42}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def theme(height: float, width: float = DOUBLE) -> Any:
    """The theme, for a figure of this size in inches."""
    return p9.theme_bw(base_size=FONT_SIZE, base_family="sans-serif") + p9.theme(
        figure_size=(width, height),
        plot_margin=0.06 / width,
        axis_text=p9.element_text(size=FONT_SIZE - 1, color="#222222"),
        strip_text=p9.element_text(size=FONT_SIZE - 1),
        strip_background=p9.element_rect(fill="#f2f2f2"),
        panel_grid_minor=p9.element_blank(),
        axis_ticks_minor=p9.element_blank(),
        plot_caption=p9.element_text(color=RED, size=FONT_SIZE - 1),
        legend_position="bottom",
        legend_text=p9.element_text(size=FONT_SIZE - 1),
        legend_key=p9.element_blank(),
        legend_box_spacing=0.04 / width,
    )


def literal(text: str, width: int = 40, lines: int = 3) -> str:
    r"""A user's text as a label: broken into a few lines, and with no `$` that matplotlib would read as mathematics.

    >>> literal("syntax_entropy_reduction $x$", 16)
    'syntax_entropy_\nreduction \\$x\\$'
    """
    found = [""]
    for piece in re.findall(rf"[^_ ]{{1,{width - 1}}}[_ ]?|[_ ]", printable(text)):
        if len((found[-1] + piece).rstrip()) > width:
            found.append("")
        found[-1] += piece
    if len(found) > lines:  # Long names tend to differ at their ends.
        found = [*found[: lines - 1], "…" + found[-1]] if lines > 1 else [found[0] + "…"]
    return "\n".join(line.rstrip() for line in found).replace("$", r"\$")


def rows(
    labels: Sequence[str], *, least: float = 0.19, extra: float = 0.6, wide: bool = False, bands: int = 1
) -> list[Any]:
    """The scale and theme of a figure with one row for each label, at y = 0, -1, -2, ...

    A row is at least `least` inches high, and `extra` is the height of all else. Short labels give one column's width.
    Panels that are set one above another make several `bands` of those rows.
    """
    shown = [literal(label) for label in labels]
    step = max(least, 0.07 + 0.115 * max(label.count("\n") + 1 for label in shown))
    width = DOUBLE if wide or max(map(len, labels)) > NARROW_LABEL else SINGLE
    scale = p9.scale_y_continuous(breaks=[-i for i in range(len(shown))], labels=shown, minor_breaks=[], expand=(0, 0))
    return [
        scale,
        p9.expand_limits(y=(0.6, 0.4 - len(shown))),
        theme(bands * (extra + step * max(len(shown), 2)), width),
        p9.theme(
            axis_title_y=p9.element_blank(),
            axis_text_y=p9.element_text(ma="right"),
            panel_grid_major_y=p9.element_blank(),
        ),
    ]


def render(plot: Any, formats: Iterable[str]) -> dict[str, bytes]:
    """A plot's file in each format. It is built and laid out once, which is most of the cost."""
    files = {}
    # The plotting libraries' deprecations are not the user's concern.
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings(action="ignore"):
        figure = plot.draw()
        figure.get_layout_engine().execute(figure)
        figure.set_layout_engine(None)
        _share_markers(figure)
        for suffix in dict.fromkeys(formats):
            stream = io.BytesIO()
            figure.savefig(stream, format=suffix, dpi=DPI, metadata=_UNDATED.get(suffix))
            files[suffix] = stream.getvalue()
    return files


def _share_markers(figure: Any) -> None:
    """plotnine gives each point its own size, for which a vector file would repeat the marker's whole outline."""
    for points in figure.findobj(PathCollection):
        if len(sizes := set(points.get_sizes())) == 1:
            points.set_sizes(list(sizes))


def save(plot: Any, stem: Path, formats: Iterable[str] = ("pdf", "svg", "png")) -> None:
    """Write a plot as `stem.pdf` and so on."""
    for suffix, content in render(plot, formats).items():
        with writing(stem.with_name(f"{stem.name}.{suffix}")) as path:
            path.write_bytes(content)
