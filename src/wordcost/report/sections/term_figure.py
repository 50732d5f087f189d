"""The figure of tested terms that have no single slope: splines, factors and interactions."""

import pandas as pd
import plotnine as p9

from wordcost.report.style.figure import Figure, few_breaks, forest
from wordcost.report.style.theme import DOUBLE, PALETTE, SINGLE, literal, theme
from wordcost.report.style.wording import at_words, response_axis, unit_axis
from wordcost.report.voice.labels import with_unit
from wordcost.report.voice.messages import say
from wordcost.report.voice.terms import term_label
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.effects import TermEffect

_MOST_PANELS = 9


def terms(analysis: AnalysisRecord) -> Figure | None:
    """The curves, if a tested term has one; or else the means; or else the slopes within interactions."""
    first = {effect.term: effect for effect in reversed(analysis.term_effects)}
    by_kind = {
        kind: [one for one in reversed(first.values()) if one.kind == kind] for kind in ("curve", "means", "slope")
    }
    if by_kind["curve"]:
        return _curves(by_kind["curve"][:_MOST_PANELS], analysis)
    effects = by_kind["means"] or by_kind["slope"]
    rows = [
        (
            at_words(point.at, analysis)
            if one.kind == "means"
            else f"{term_label(one.term, analysis)} ({at_words(point.at, analysis)})",
            point.estimate,
            point.lower,
            point.upper,
            True,
        )
        for one in effects
        for point in one.points
        if point.lower is not None
    ]
    if not rows:
        return None
    table = pd.DataFrame(rows, columns=["label", "estimate", "lower", "upper", "marked"])
    if by_kind["means"]:
        caption = say(
            "Estimated means with 95% intervals, which overlap more than the tests of their differences suggest."
        )
        return forest(table, response_axis(analysis), caption, zero=False)
    return forest(table, unit_axis(analysis), say("The slopes within each tested interaction, with 95% intervals."))


def _curves(effects: list[TermEffect], analysis: AnalysisRecord) -> Figure:
    rows = []
    for effect in effects:
        for point in effect.points:
            *others, (name, x) = point.at.items()
            panel = literal(with_unit(name, analysis) if len(point.at) == 1 else term_label(effect.term, analysis), 32)
            rows.append(
                (
                    panel,
                    at_words(dict(others), analysis) or say("all rows"),
                    x,
                    point.estimate,
                    point.lower,
                    point.upper,
                )
            )
    table = pd.DataFrame(rows, columns=["panel", "group", "x", "estimate", "lower", "upper"]).dropna()
    table["group"] = table["group"].map(literal)
    columns, n_groups = min(len(effects), 3), table["group"].nunique()
    colours = [PALETTE[i % len(PALETTE)] for i in range(n_groups)]
    plot = (
        p9.ggplot(table, p9.aes("x", "estimate", color="group", fill="group"))
        + p9.geom_ribbon(p9.aes(ymin="lower", ymax="upper"), alpha=0.2, color=None)
        + p9.geom_line(size=0.7)
        + p9.facet_wrap("panel", scales="free_x", ncol=columns)
        + [p9.scale_color_manual(values=colours), p9.scale_fill_manual(values=colours), few_breaks(4)]
        + p9.labs(x=say("Value"), y=literal(response_axis(analysis), 28), color=" ", fill=" ")
        + theme(1.1 + 1.5 * -(-len(effects) // columns), DOUBLE if max(columns, n_groups) > 1 else SINGLE)
        + p9.theme(legend_position="bottom" if n_groups > 1 else "none")
    )
    held = say("Other numbers are at their means, and factors are averaged over.")
    return Figure(plot, f"{say('Each tested curve with its 95% band.')} {held}")
