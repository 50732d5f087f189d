"""The specification curve."""

import pandas as pd
import plotnine as p9
from mizani.breaks import breaks_extended

from wordcost.report.style.figure import Figure
from wordcost.report.style.theme import BLUE, GREY, RED, literal, theme
from wordcost.report.style.wording import ALPHA, CHOICES, choice_label, fraction, named, number, pair
from wordcost.report.voice.labels import label_of
from wordcost.report.voice.messages import say
from wordcost.results.curves import Curve
from wordcost.results.record import frame

# The height of the estimates, in rows of the grid below them.
_CURVE = 13
_ROW_INCHES = 0.145


def specification_curve(curve: Curve) -> Figure | None:
    """Estimates in rising order, above a grid that marks each one's choices.

    Both parts share one panel, in units of the grid's rows, so that the figure is one `ggplot`.
    """
    value = "standardised" if curve.column else "aic_gain"
    table = frame([row for row in curve.specifications if getattr(row, value) is not None])
    if table.empty:
        return None
    table = table.sort_values(value, ignore_index=True).assign(x=range(1, len(table) + 1))
    ends = [f"{value}_lower", f"{value}_upper"] if curve.column else [value, value]
    low, high = min(table[ends[0]].min(), 0), max(table[ends[1]].max(), 0)
    scale = _CURVE / (high - low or 1)
    below = table["p_value"].astype(float) < ALPHA
    outcomes = {True: f"p < {fraction(ALPHA)}", False: say("other")}
    table["test"] = pd.Categorical(below.map(outcomes), list(outcomes.values()))
    table[["y", "low", "high"]] = (table[[value, *ends]].to_numpy(dtype=float) - low) * scale
    ticks = [tick for tick in breaks_extended(n=5)((low, high)) if low <= tick <= high]
    labels = {(tick - low) * scale: number(round(tick, 12), 2) for tick in ticks}
    marks, y = [], -1.5
    for key, choice in CHOICES.items():
        if table[key].nunique() > 1:
            for level in dict.fromkeys(getattr(row, key) for row in curve.specifications):
                labels[y] = pair(say(choice), literal(choice_label(key, level, curve), 26, 1))
                marks.append(table.loc[table[key] == level, ["x", "test"]].assign(y=y))
                y -= 1
            y -= 0.5
    what = (
        say("Standardised effect of {label}", label=label_of(curve.column, curve)) if curve.column else say("AIC gain")
    )
    size = min(max(110 / len(table), 0.3), 1.5)
    plot = (
        p9.ggplot(table, p9.aes("x", "y", color="test", shape="test"))
        + p9.geom_hline(yintercept=-low * scale, color=RED, linetype="dashed", size=0.4)
        + p9.geom_hline(yintercept=-0.7, size=0.4)
        + p9.geom_linerange(p9.aes(ymin="low", ymax="high"), size=size / 3, alpha=0.55, show_legend=False)
        + p9.geom_point(data=pd.concat([table[["x", "test", "y"]], *marks]), size=size, stroke=0.2)
        + p9.scale_color_manual(values=[BLUE, GREY], drop=False)
        + p9.scale_shape_manual(values=["o", "s"], drop=False)
        + p9.scale_x_continuous(
            breaks=sorted({1, *(int(x) for x in breaks_extended()((0, len(table))) if x >= 1)}),
            minor_breaks=[],
            expand=(0.01, 0.4),
        )
        + p9.scale_y_continuous(
            breaks=sorted(labels), labels=[labels[at] for at in sorted(labels)], minor_breaks=[], expand=(0, 0.7)
        )
        + p9.labs(
            x=say("Specification, in rising order"), title=literal(what, 60, 2), color=say("Test"), shape=say("Test")
        )
        + theme(1.15 + _ROW_INCHES * (_CURVE - y))
        + p9.theme(
            axis_title_y=p9.element_blank(),
            plot_title=p9.element_text(size=8, ha="left"),
            panel_grid_major_x=p9.element_blank(),
        )
    )
    effect = say(
        "effect, in SD of the response for one SD of the predictor, spill-over included, with its 95% interval"
    )
    caption = say(
        "Above is each specification's {value}. Below are its choices. The p-values are those of {model} against "
        "{against}, not corrected.",
        value=effect if curve.column else say("gain in AIC"),
        model=named(curve.model),
        against=named(curve.against),
    )
    return Figure(plot, caption)
