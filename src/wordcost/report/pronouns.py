"""Figures of pronouns: their cost along a text, one among its candidates, and a resolver's reliability."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
import plotnine as p9

from wordcost.core.errors import InputError
from wordcost.report.style.theme import BLUE, GREY, RED, literal, save, theme
from wordcost.tools.pronouns import Explanation

_FORMATS = (".png", ".svg", ".pdf")
_COSTS = {"pair_cost": "Mention pairs: cost", "normalised_entropy": "Entities: normalised entropy"}
_RESOLVERS = {"pair": "Mention pairs", "entity": "Entities"}
_MAX_LABELLED = 70
_LINE, _MAX_LINES = 78, 9


def _theme(height: float) -> Any:
    return theme(height) + p9.theme(legend_position="none")


def check_figure_path(path: Path | None) -> None:
    """Stop before any work unless the name tells the format."""
    if path and path.suffix.lower() not in _FORMATS:
        raise InputError("The figure's format is unknown.", remedy=f"End its name in {', '.join(_FORMATS)}.", path=path)


def save_figure(plot: Any, path: Path) -> None:
    """Write a figure whole or not at all."""
    save(plot, path.with_suffix(""), [path.suffix[1:]])


def cost_figure(costs: pd.DataFrame, marked: tuple[int, ...] = ()) -> Any:
    """Seminck's Figure 7: each pronoun of the first text, in order. Those at the `marked` positions stand out."""
    text = costs[costs["text_id"] == costs["text_id"].iloc[0]].reset_index(drop=True)
    table = text.assign(order=text.index + 1, marked=text["position"].isin(marked))
    table = table.melt(["order", "marked"], list(_COSTS), "measure", "cost")
    table["measure"] = pd.Categorical(table["measure"].map(_COSTS), list(_COSTS.values()))
    plot = (
        p9.ggplot(table, p9.aes("order", "cost", color="marked"))
        + p9.geom_segment(p9.aes(xend="order", y=0, yend="cost"), size=0.4, na_rm=True)
        + p9.geom_point(size=1.6 if len(text) <= _MAX_LABELLED else 0.6, na_rm=True)
        + p9.scale_color_manual(values={False: BLUE, True: RED})
        + p9.facet_wrap("measure", ncol=1)
        + p9.expand_limits(y=[0, 1])
        + p9.labs(x="Pronouns, in the order of the text", y="")
        + _theme(4.4)
    )
    if len(text) > _MAX_LABELLED:
        return plot
    labels = [f"{form} {position}" for form, position in zip(text["pronoun"], text["position"], strict=True)]
    return (
        plot
        + p9.scale_x_continuous(breaks=range(1, len(text) + 1), labels=labels, expand=(0, 0.7))
        + p9.labs(x="Pronoun, and its word's position")
        + p9.theme(axis_text_x=p9.element_text(rotation=90, size=7), panel_grid_major_x=p9.element_blank())
    )


def context_figure(explanation: Explanation) -> Any:
    """Seminck's Figure 8: the text before a pronoun, with each candidate underlined and its probability above it."""
    text, (start, end) = explanation.text, explanation.offsets
    shown = explanation.candidates.dropna(subset="start").query("resolver == 'pair' or probability >= 0.01")
    first = text.rfind(" ", 0, max(int(min([start, *shown["start"]])), end - _LINE * (_MAX_LINES - 1))) + 1
    cells: dict[int, tuple[int, int]] = {}
    line = column = 0
    for word in re.finditer(r"\S+", text[first:end]):
        if column and column + len(word[0]) > _LINE:
            line, column = line + 1, 0
        cells |= {first + word.start() + i: (column + i, -line) for i in range(len(word[0]))}
        column += len(word[0]) + 1
    letters = pd.DataFrame(
        [(x, y, literal(text[i]), i >= start) for i, (x, y) in cells.items()], columns=["x", "y", "letter", "pronoun"]
    )
    costs = {"pair": explanation.costs["pair_cost"], "entity": explanation.costs["normalised_entropy"]}
    panels = {name: f"{title}: cost {costs[name]:.2f}".replace("nan", "missing") for name, title in _RESOLVERS.items()}
    panels["entity"] += f"; no antecedent {explanation.candidates['probability'].iloc[-1]:.2f}"
    lines, labels = _marks(shown[shown["start"] >= first], cells, panels, start)
    letters = pd.concat([letters.assign(panel=panel) for panel in panels.values()])
    for table in (letters, lines, labels):
        table["panel"] = pd.Categorical(table["panel"], list(panels.values()))
    plot = p9.ggplot(letters, p9.aes("x", "y")) + p9.geom_text(
        p9.aes(label="letter", color="pronoun"), family="monospace", size=8.5, va="baseline"
    )
    if len(labels):
        plot += p9.geom_segment(p9.aes(xend="end", yend="y", size="probability"), lines, color=BLUE)
        plot += p9.geom_text(p9.aes(label="label"), labels, color=BLUE, size=7, ha="left", va="baseline")
    return (
        plot
        + p9.scale_color_manual(values={False: "black", True: RED})
        + p9.scale_size_continuous(range=(0.2, 1.6), limits=(0, 1))
        + p9.facet_wrap("panel", ncol=1)
        + p9.coord_cartesian(xlim=(-2, _LINE + 1), ylim=(-line - 0.5, 0.75), expand=False)
        + _theme(0.8 + 0.9 * (line + 1))
        + p9.theme(**dict.fromkeys(("axis_text", "axis_ticks", "axis_title", "panel_grid_major"), p9.element_blank()))
    )


def _marks(
    candidates: pd.DataFrame, cells: dict[int, tuple[int, int]], panels: dict[str, str], limit: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A mention inside another is underlined closer to the text; a label that would overlap another moves right."""
    lines, labels = [], []
    for resolver, own in candidates.sort_values(["start", "end"]).groupby("resolver"):
        taken: dict[int, float] = {}
        for start, end, probability in own[["start", "end", "probability"]].itertuples(index=False):
            depth = min(int(((own["start"] >= start) & (own["end"] <= end)).sum()) - 1, 2)
            places = [cells[i] for i in range(start, max(min(end, limit), start + 1)) if i in cells]
            for y in {y for _, y in places}:
                xs = [x for x, other in places if other == y]
                lines.append((panels[resolver], min(xs) - 0.5, max(xs) + 0.5, y - 0.13 - 0.1 * depth, probability))
            x, y = places[0]
            taken[y] = max(x - 0.5, taken.get(y, -9) + 3.8)
            labels.append((panels[resolver], taken[y], y + 0.3, f"{probability:.2f}"))
    return (
        pd.DataFrame(lines, columns=["panel", "x", "end", "y", "probability"]),
        pd.DataFrame(labels, columns=["panel", "x", "y", "label"]),
    )


def reliability_figure(scores: dict[str, Any]) -> Any:
    """The share of right candidates against their probability, in ten bins. On the diagonal, the two agree."""
    parts = scores["reliability"]
    table = pd.concat([pd.DataFrame(bins).assign(panel=name.capitalize()) for name, bins in parts.items()])
    # Wilson's interval, which holds at shares near 0 and 1.
    z, n, share = 1.96, table["n"], table["right"]
    centre = (share + z**2 / (2 * n)) / (1 + z**2 / n)
    half = z * (share * (1 - share) / n + z**2 / (4 * n**2)) ** 0.5 / (1 + z**2 / n)
    return (
        p9.ggplot(table.assign(lower=centre - half, upper=centre + half), p9.aes("probability", "right"))
        + p9.geom_abline(color=GREY, linetype="dashed")
        + p9.geom_pointrange(p9.aes(ymin="lower", ymax="upper"), color=BLUE, size=0.45)
        + p9.facet_wrap("panel")
        + p9.coord_cartesian(xlim=(0, 1), ylim=(0, 1))
        + p9.labs(x="Probability given by the resolver", y="Share that are right (95% interval)")
        + _theme(3.5)
    )
