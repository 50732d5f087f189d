"""The figures for planning an experiment: how well its materials match, and its power."""

from typing import Any

import pandas as pd
import plotnine as p9

from wordcost.core.errors import warn
from wordcost.report.style.figure import MAX_ROWS, few_breaks, zero_line
from wordcost.report.style.theme import BLUE, DOUBLE, GREY, PALETTE, SINGLE, literal, rows, theme
from wordcost.report.style.wording import number

_USUAL_POWER = 0.8
_ACROSS = 3


def power_figure(curve: pd.DataFrame, unit: str, alpha: float) -> Any:
    """A panel for each term, with a line over participants for each number of items; over items if only they vary."""
    x, lines = "participants", "items"
    if curve[x].nunique() == 1 < curve[lines].nunique():
        x, lines = lines, x
    titles = {
        term: f"{literal(term.replace(':', ' × '), 30)}\n{f'{number(effect)} {unit}' if effect else 'no effect'}"
        for term, effect in zip(curve["term"], curve["effect"], strict=True)
    }
    table = curve.assign(panel=_in_order(curve["term"].map(titles)), line=_in_order(curve[lines].astype("str")))
    n_lines, n_rows = table["line"].nunique(), -(-len(titles) // _ACROSS)
    plot = (
        p9.ggplot(table, p9.aes(x, "power", color="line", group="line"))
        + p9.geom_hline(yintercept=[alpha, _USUAL_POWER], color=GREY, linetype="dashed", size=0.4)
        + ([p9.geom_line(size=0.5)] if table[x].nunique() > 1 else [])
        + p9.geom_linerange(p9.aes(ymin="lower", ymax="upper"), size=0.5, show_legend=False)
        + p9.geom_point(size=1.2)
        + (p9.scale_color_manual(values=PALETTE[:n_lines]) if n_lines <= len(PALETTE) else p9.scale_color_cmap_d())
        + p9.scale_y_continuous(
            limits=(0, 1), breaks=[0, 0.2, 0.4, 0.6, 0.8, 1], labels=lambda at: [f"{y:.0%}" for y in at]
        )
        + (p9.scale_x_continuous(breaks=table[x].unique()) if table[x].nunique() <= 6 else few_breaks(6))
        + p9.facet_wrap("panel", nrow=n_rows)
        + p9.labs(x=x.capitalize(), y=f"Power at α = {alpha:g}", color=lines.capitalize(), caption="Simulated data")
    )
    return plot + theme(1 + 1.9 * n_rows, SINGLE if len(titles) == 1 else DOUBLE)


def matching_figure(differences: pd.DataFrame) -> Any:
    """A panel for each predictor, in its own unit, with a row for each region and pair of conditions."""
    table = differences.dropna(subset="difference")
    pairs = table["second"] + " − " + table["first"]
    regions = table["region"].where(~table["region"].str.isdigit(), "region " + table["region"])
    labels = regions if pairs.nunique() == 1 else regions + ": " + pairs
    shown = labels.unique().tolist()
    if len(shown) > MAX_ROWS:
        warn(f"The figure shows the first {MAX_ROWS} of {len(shown):,} comparisons. Name fewer regions.")
        shown = shown[:MAX_ROWS]
    has_choice = table["items"].nunique() > 1
    shift = table["items"].map({"all": 0.16, "chosen": -0.16}) if has_choice else 0
    titles = table["predictor"] + table["unit"].map(lambda unit: f" ({unit})" if unit else "")
    table = table.assign(
        y=labels.map({label: -i for i, label in enumerate(shown)}) + shift,
        panel=_in_order(titles.map(lambda title: literal(title, 28))),
    ).dropna(subset="y")
    n_rows = -(-table["panel"].nunique() // _ACROSS)
    pair = literal(pairs.iloc[0], 60) if pairs.nunique() == 1 else "between conditions"
    colours = {"all": GREY, "chosen": BLUE} if has_choice else {"all": BLUE}
    step = 0.16 + 0.12 * max(literal(label).count("\n") + 1 for label in shown)
    return (
        p9.ggplot(table, p9.aes("difference", "y", color="items"))
        + zero_line()
        + p9.geom_segment(p9.aes(x="lower", xend="upper", yend="y"), size=0.7, na_rm=True)
        + p9.geom_point(size=1.6)
        + p9.scale_color_manual(values=colours, guide="legend" if has_choice else None)
        + few_breaks(4)
        + p9.facet_wrap("panel", nrow=n_rows, scales="free_x")
        + p9.labs(x=f"Difference {pair}, with its 95% interval", color="Items")
        + rows(shown, least=step * n_rows, extra=0.7 + 0.45 * n_rows, wide=True)
    )


def _in_order(values: pd.Series) -> pd.Categorical:
    return pd.Categorical(values, values.unique())
