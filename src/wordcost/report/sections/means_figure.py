"""The line figure of an experiment: means by condition and region."""

import pandas as pd
import plotnine as p9

from wordcost.report.sections.design_prose import error_bars, shown_scale
from wordcost.report.style.figure import Figure
from wordcost.report.style.theme import DOUBLE, PALETTE, SINGLE, literal, theme
from wordcost.report.style.wording import factors_of
from wordcost.report.voice.labels import capital, label_of, level_label, measure_label
from wordcost.report.voice.messages import say
from wordcost.results.design import Design

_LINES = ("solid", "dashed", "dotted", "dashdot")
_SHAPES = "o^sDv<>pPX*h"
_DODGE = 0.36
# In characters.
_AXIS, _LONGEST_LINE = 100, 14


def means_by_region(design: Design) -> Figure:
    """Colours are the first factor's, lines and shapes the second's, and panels the others'.

    With one region, the first factor takes its place along the axis.
    """
    factors, (scale, unit) = dict(design.factors), shown_scale(design)
    across, steps = ("", design.regions) if len(design.regions) > 1 else next(iter(factors.items()))
    factors.pop(across, None)
    drawn, in_panels = list(factors)[:2], list(factors)[2:]
    table = pd.DataFrame(
        {
            "step": steps.index(row.levels[across] if across else row.region),
            "panel": literal(", ".join(level_label(row.levels[name], name) for name in in_panels), 70),
            **{f"level{i}": factors[name].index(row.levels[name]) for i, name in enumerate(drawn)},
            **{
                key: None if getattr(row, key) is None else scale * getattr(row, key)
                for key in ("mean", "lower", "upper")
            },
        }
        for row in design.means
    ).astype({"lower": float, "upper": float})
    keys = [f"level{i}" for i in range(len(drawn))]
    table["line"] = table.groupby(keys).ngroup() if keys else 0
    table["x"] = table["step"] + _DODGE * (table["line"] - table["line"].max() / 2) / (table["line"].max() + 1)
    table = table.astype(dict.fromkeys(keys, "category"))
    shaded = [] if across or len(design.analyses) == len(steps) else list(map(steps.index, design.analyses))
    labels, is_slanted = _axis_labels([level_label(step, across) for step in steps])
    plot = (
        p9.ggplot(table, p9.aes("x", "mean", group="line"))
        + [
            p9.annotate("rect", xmin=x - 0.5, xmax=x + 0.5, ymin=-float("inf"), ymax=float("inf"), fill="#ececec")
            for x in shaded
        ]
        + p9.geom_linerange(
            p9.aes(ymin="lower", ymax="upper"), table.dropna(), linetype="solid", size=0.4, show_legend=False
        )
        + p9.geom_line(size=0.6)
        + p9.geom_point(size=1.6)
        + _legends({name: factors[name] for name in drawn})
        + p9.scale_x_continuous(
            breaks=range(len(steps)), labels=labels, minor_breaks=[], limits=(-0.5, len(steps) - 0.5), expand=(0, 0)
        )
        + p9.labs(
            x=literal(capital(label_of(across or design.region_set, design))),
            y=literal(f"{capital(measure_label(design))} ({unit})", 34),
        )
        + ([p9.facet_wrap("panel", ncol=1)] if in_panels else [])
        + theme(1 + 2 * table["panel"].nunique() ** 0.8, DOUBLE if len(steps) > 3 or len(drawn) > 1 else SINGLE)
        + p9.theme(panel_grid_major_x=p9.element_blank(), legend_box="horizontal", legend_key_width=28)
    )
    if is_slanted:
        plot += p9.theme(axis_text_x=p9.element_text(rotation=45, ha="right"))
    caption = say(
        "Mean {measure}{where} by {factors}. Bars are {bars}.",
        measure=measure_label(design),
        where=f" ({level_label(design.regions[0])})" if across else "",
        factors=factors_of(design),
        bars=error_bars(design),
    )
    return Figure(plot, caption + (" " + say("The regions that were tested are shaded.") if shaded else ""))


def _axis_labels(names: list[str]) -> tuple[list[str], bool]:
    """Broken into lines where that makes room for all of them; otherwise they must be slanted."""
    room = min(_AXIS // len(names), _LONGEST_LINE)
    is_slanted = room < _LONGEST_LINE and any(len(word) >= room for name in names for word in name.split())
    return [literal(name, _LONGEST_LINE if is_slanted else room) for name in names], is_slanted


def _legends(factors: dict[str, list[str]]) -> list[object]:
    """Shapes repeat the colours of a lone factor, so that the figure reads in grey too."""
    if not factors:
        return []
    (first, *_), last = factors, len(factors) - 1
    layers: list[object] = [p9.aes(color="level0", linetype=f"level{last}", shape=f"level{last}")]
    for make, name, values in (
        (p9.scale_color_manual, first, PALETTE),
        (p9.scale_linetype_manual, list(factors)[last], _LINES),
        (p9.scale_shape_manual, list(factors)[last], _SHAPES),
    ):
        levels = range(len(factors[name]))
        labels = [literal(level_label(level, name), 24) for level in factors[name]]
        layers.append(
            make(
                name=literal(capital(label_of(name))),
                values={i: values[i % len(values)] for i in levels},
                breaks=list(levels),
                labels=labels,
            )
        )
    return layers
