"""The figure of every tested slope of a study."""

import plotnine as p9

from wordcost.report.opening.overview import Overview
from wordcost.report.style.figure import Figure, few_breaks, zero_line
from wordcost.report.style.theme import BLUE, GREY, NARROW_LABEL, literal, rows
from wordcost.report.voice.messages import say
from wordcost.results.record import frame

_COLUMNS = 5


def answer(overview: Overview) -> Figure:
    """A row for each predictor and a panel for each analysis; or with one predictor, a row for each analysis."""
    table = frame(overview.rows)
    labels, units = list(table["label"].unique()), table["unit"].unique()
    panels = list(dict.fromkeys((row.panel, row.unit) for row in overview.rows))
    columns = min(len(panels), _COLUMNS)
    titles = {
        f"{i:02}": "\n".join(
            filter(
                None,
                [
                    literal(panel, 16 if columns > 3 else 26),
                    literal(f"({unit})", 18 if columns > 3 else 26) if len(units) > 1 else "",
                ],
            )
        )
        for i, (panel, unit) in enumerate(panels)
    }
    table["facet"] = [f"{panels.index((row.panel, row.unit)):02}" for row in overview.rows]
    table["y"] = [-labels.index(row.label) for row in overview.rows]
    axis = say("Effect of {step}", step=overview.step) + (f" ({units[0]})" if len(units) == 1 else "")
    is_wide = columns > 1 or max(map(len, labels)) > NARROW_LABEL
    extra = 0.75 + 0.13 * max(title.count("\n") + 1 for title in titles.values()) * (columns > 1)
    plot = (
        p9.ggplot(table, p9.aes("estimate", "y", color="reliable", fill="reliable"))
        + zero_line()
        + p9.geom_segment(p9.aes(x="lower", xend="upper", yend="y"), size=0.7)
        + p9.geom_point(size=1.9, stroke=0.6)
        + p9.scale_color_manual(values={False: GREY, True: BLUE}, guide=None)
        + p9.scale_fill_manual(values={False: "white", True: BLUE}, guide=None)
        + ([p9.facet_wrap("facet", scales="free_x", ncol=columns, labeller=titles.get)] if columns > 1 else [])
        + [few_breaks(3 if columns > 3 else 5), p9.labs(x=literal(axis, 70 if is_wide else 36))]
        + rows(labels, extra=extra, wide=is_wide, bands=-(-len(panels) // columns))
        + p9.theme(panel_spacing_x=0.02)
    )
    sentences = [say("Each tested effect with its 95% confidence interval.")]
    sentences += [say("Effects include spill-over onto the following words.")] if overview.spillover else []
    sentences.append(
        say("A point is filled and blue where its test is reliable after correction; intervals are not corrected.")
    )
    sentences += [say("Another {n} are in the tables.", n=overview.n_left_out)] if overview.n_left_out else []
    return Figure(plot, " ".join(sentences))
