"""What a figure is, and the layers that several share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import plotnine as p9
from mizani.breaks import breaks_extended

from wordcost.report.style.theme import BLUE, DOUBLE, GREY, NARROW_LABEL, SINGLE, SKY, literal, rows, theme
from wordcost.report.style.wording import decimals, whole
from wordcost.report.voice.labels import capital
from wordcost.report.voice.messages import Voice, say, speaking, voice

# More rows than this would not fit on a page.
MAX_ROWS = 45


@dataclass(frozen=True)
class Figure:
    """A plotnine plot and its caption."""

    plot: Any
    caption: str


def finished(figure: Figure, *, simulated: bool) -> Figure:
    """With its axes' numbers in the report's language.

    A figure may travel without its report, so it says itself that its data are simulated.
    """
    plot = figure.plot + p9.labs(caption=capital(say("simulated data")) if simulated else None)
    for axis, make in (("x", p9.scale_x_continuous), ("y", p9.scale_y_continuous)):
        if not plot.scales.get_scales(axis):
            plot += make()
        if (scale := plot.scales.get_scales(axis)).labels is True:
            scale.labels = partial(_ticks, Voice(voice().language))
    return Figure(plot, figure.caption)


def _ticks(spoken: Voice, breaks: Sequence[float]) -> list[str]:
    """A plot is drawn later, so it keeps the voice that it was made in."""
    with speaking(spoken):
        places = next((n for n in range(12) if all(abs(round(x, n) - x) < 1e-12 for x in breaks)), 3)
        return [decimals(x, places) for x in breaks]


def zero_line() -> Any:
    """Where an effect is none."""
    return p9.geom_vline(xintercept=0, color=GREY, linetype="dashed", size=0.4)


def few_breaks(n: int = 5) -> Any:
    """An x scale whose labels have room in a narrow panel."""
    return p9.scale_x_continuous(breaks=breaks_extended(n=n), minor_breaks=[])


def forest(table: pd.DataFrame, axis: str, caption: str, *, zero: bool = True) -> Figure:
    """One row for each `label`, with its `estimate` between `lower` and `upper`, in blue where `marked`."""
    if len(table) > MAX_ROWS:
        caption += " " + say("Of {all}, {n} are shown.", all=whole(len(table)), n=MAX_ROWS)
        table = table.sort_values("marked", ascending=False, kind="stable").head(MAX_ROWS).sort_index()
    plot = (
        p9.ggplot(table.assign(y=range(0, -len(table), -1)), p9.aes("estimate", "y", color="marked"))
        + ([zero_line()] if zero else [])
        + p9.geom_segment(p9.aes(x="lower", xend="upper", yend="y"), size=0.7)
        + p9.geom_point(size=1.6)
        + p9.scale_color_manual(values={False: GREY, True: BLUE}, guide=None)
        + few_breaks()
        + p9.labs(x=literal(axis, 70 if table["label"].str.len().max() > NARROW_LABEL else 36))
        + rows(table["label"].tolist())
    )
    return Figure(plot, caption)


def banded(table: pd.DataFrame, x: str, y: str) -> Any:
    """A panel for each `panel`, with the `estimate` over `x` in a band from `lower` to `upper`."""
    names = list(dict.fromkeys(table["panel"]))
    columns, titles = min(len(names), 3), {f"{i:03}": literal(name, 32) for i, name in enumerate(names)}
    return (
        p9.ggplot(table.assign(panel=[f"{names.index(name):03}" for name in table["panel"]]), p9.aes("x", "estimate"))
        + p9.geom_ribbon(p9.aes(ymin="lower", ymax="upper"), fill=SKY, alpha=0.35)
        + p9.geom_line(color=BLUE, size=0.7)
        + p9.facet_wrap("panel", scales="free", ncol=columns, labeller=titles.get)
        + [few_breaks(4), p9.labs(x=x, y=literal(y, 34))]
        + theme(0.6 + 1.8 * -(-len(names) // columns), DOUBLE if columns > 1 else SINGLE)
    )
