"""Figures of the tested predictors: the size, shape and timing of their effects, and who shows them."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
import plotnine as p9

from wordcost.report.style.figure import Figure, few_breaks, forest, zero_line
from wordcost.report.style.theme import BLUE, DOUBLE, GREY, PALETTE, SINGLE, SKY, literal, rows, theme
from wordcost.report.style.wording import flagged, listed, named, response_axis, sd_axis
from wordcost.report.voice.labels import label_of, with_unit
from wordcost.report.voice.messages import say, say_n
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.effects import OfPredictor
from wordcost.results.record import frame

_MOST_PREDICTORS = 24
# In widths of the range that holds nine estimates in ten.
_FAR = 2


def effects(analysis: AnalysisRecord) -> Figure | None:
    """All the tested effects on one scale."""
    found = [row for row in analysis.effects if row.lower is not None]
    if len(found) < 2:
        return None
    table, times = frame(found), Counter(row.predictor for row in found)
    labels = [
        flagged(
            say("{label} in {model}", label=label_of(row.predictor, analysis), model=named(row.model))
            if times[row.predictor] > 1
            else label_of(row.predictor, analysis),
            analysis.fit_of(row.model),
        )
        for row in found
    ]
    scaled = table[["estimate", "lower", "upper"]].mul(table["sd"], axis=0)
    return forest(
        scaled.assign(label=labels, marked=table["lower"] * table["upper"] > 0),
        sd_axis(analysis),
        say(
            "Each tested predictor's effect, summed with its spill-over, with a 95% interval; blue where that "
            "excludes 0."
        ),
    )


def partial_effects(analysis: AnalysisRecord) -> Figure | None:
    """Each slope over the data that it summarises."""
    table, names = _by_predictor(analysis, analysis.partial_effects)
    if not names:
        return None
    columns = min(len(names), 3 if len(names) < 10 else 4)
    labels = {str(-i): literal(with_unit(name, analysis), 24 if columns == 4 else 32) for i, name in enumerate(names)}
    table["panel"] = pd.Categorical(table["y"].astype("str"), categories=list(labels))
    has_bars = table["observed_lower"].notna().any()
    height = 1.35 + 0.12 * max(label.count("\n") for label in labels.values())
    plot = (
        p9.ggplot(
            table.astype(dict.fromkeys(("lower", "upper", "observed_lower", "observed_upper"), float)), p9.aes("x")
        )
        + p9.geom_ribbon(p9.aes(ymin="lower", ymax="upper"), fill=SKY, alpha=0.35, na_rm=True)
        + p9.geom_line(p9.aes(y="fitted"), color=BLUE, size=0.7)
        + (
            [p9.geom_linerange(p9.aes(ymin="observed_lower", ymax="observed_upper"), size=0.35, na_rm=True)]
            if has_bars
            else []
        )
        + p9.geom_point(p9.aes(y="observed"), size=1)
        + p9.facet_wrap("panel", scales="free_x", ncol=columns, labeller=labels.get)
        + p9.scale_y_continuous(minor_breaks=[])
        + few_breaks(4)
        + p9.labs(
            x=say("Value on the word or region itself"),
            y=literal(response_axis(analysis), 28),
        )
        + theme(0.95 + height * -(-len(names) // columns), DOUBLE if columns > 1 else SINGLE)
        + p9.theme(panel_spacing_x=0.025)
    )
    bars = (
        say("Their bars are 95% intervals.")
        if has_bars
        else say("These results were stored without the points' intervals.")
    )
    points = say("Points are means of equally filled bins, with the other fixed effects taken out.")
    lines = say("Lines are slopes on the word itself, without spill-over, with 95% bands.")
    return Figure(plot, f"{points} {bars} {lines} {_source(analysis, table)}")


def spillover(analysis: AnalysisRecord) -> Figure | None:
    """Each effect on the word itself and on those that follow."""
    table, names = _by_predictor(analysis, analysis.spillover)
    if not names or not table["lag"].any():
        return None
    lags = sorted(table["lag"].unique())
    table[["estimate", "lower", "upper"]] = table[["estimate", "lower", "upper"]].astype(float).mul(table["sd"], axis=0)
    table = table.assign(y=table["y"] + 0.35 - 0.7 * (table["lag"] + 0.5) / len(lags), lag=pd.Categorical(table["lag"]))
    plot = (
        p9.ggplot(table, p9.aes("estimate", "y", color="lag", shape="lag"))
        + zero_line()
        + p9.geom_segment(p9.aes(x="lower", xend="upper", yend="y"), size=0.6, na_rm=True, show_legend=False)
        + p9.geom_point(size=1.5)
        + p9.scale_color_manual(values=PALETTE * 2)
        + few_breaks()
        + p9.labs(x=sd_axis(analysis), color=say("Words later"), shape=say("Words later"))
        + p9.guides(color=p9.guide_legend(nrow=1))
        + rows(
            [label_of(name, analysis) for name in names], least=0.08 + 0.11 * len(lags), extra=0.95, wide=len(lags) > 3
        )
    )
    caption = say("A word's effect on itself (0) and on later words, with 95% intervals.")
    return Figure(plot, f"{caption} {_source(analysis, table)}")


def participants(analysis: AnalysisRecord) -> Figure | None:
    """Whether most readers show an effect, or a few carry it."""
    table, names = _by_predictor(analysis, analysis.participant_effects)
    if not names:
        return None
    groups, estimate = table.groupby("y")["estimate"], table["estimate"] * table["sd"]
    margin, place = 1.96 * table["std_error"] * table["sd"], (groups.cumcount() + 0.5) / groups.transform("size")
    overall = table.assign(estimate=table["total"] * table["sd"]).drop_duplicates("y")
    table = table.assign(
        estimate=estimate, lower=estimate - margin, upper=estimate + margin, y=table["y"] + 0.85 * (place - 0.5)
    )
    plot = (
        p9.ggplot(table, p9.aes("estimate", "y"))
        + zero_line()
        + p9.geom_segment(p9.aes(x="lower", xend="upper", yend="y"), color=GREY, size=0.2, alpha=0.5)
        + p9.geom_linerange(p9.aes(ymin="y - 0.45", ymax="y + 0.45"), data=overall, color=BLUE, size=0.7)
        + p9.geom_point(size=0.9, stroke=0)
        + few_breaks()
        + p9.labs(x=sd_axis(analysis))
        + rows([label_of(name, analysis) for name in names], least=min(max(4.5 / len(names), 0.33), 0.9))
    )
    caption = say(
        "Each participant's own effect with its spill-over, by least squares once the model's other effects are taken "
        "out, with 1.96 standard errors each way. The blue line is the model's estimate."
    )
    if (is_far := _is_far(table)).any():
        ends = [0, *overall["estimate"], *table.loc[~is_far, "estimate"]]
        plot += p9.coord_cartesian(xlim=(min(ends), max(ends)))
        caption += " " + say_n(
            "One estimate lies far off the axis.", "{n} estimates lie far off the axis.", is_far.sum()
        )
    return Figure(plot, f"{caption} {_source(analysis, table)}")


def _is_far(table: pd.DataFrame) -> pd.Series:
    """The estimates that would squeeze all the others into a line, as those of a reader with a few rows can."""
    low, high = table["estimate"].quantile([0.05, 0.95])
    return ~table["estimate"].between(low - _FAR * (high - low), high + _FAR * (high - low))


def _by_predictor(analysis: AnalysisRecord, details: Sequence[OfPredictor]) -> tuple[pd.DataFrame, list[str]]:
    """Some details with each predictor's row `y`, its `sd` and its `total` effect; and the predictors in order."""
    names = list(dict.fromkeys(row.predictor for row in details))[:_MOST_PREDICTORS]
    shown, slopes = (
        [row for row in details if row.predictor in names],
        {(s.model, s.predictor): s for s in analysis.effects},
    )
    own = [slopes[row.model, row.predictor] for row in shown]
    y = [-names.index(row.predictor) for row in shown]
    return frame(shown).assign(y=y, sd=[slope.sd for slope in own], total=[slope.estimate for slope in own]), names


def _source(analysis: AnalysisRecord, table: pd.DataFrame) -> str:
    models = listed(flagged(named(name), analysis.fit_of(name)) for name in table["model"].unique())
    n = len({row.predictor for row in analysis.effects})
    some = " " + say("Of {all}, {n} are shown.", all=n, n=_MOST_PREDICTORS) if n > _MOST_PREDICTORS else ""
    if table["model"].nunique() == 1:
        return say("The estimates come from the model {model}.", model=models) + some
    return say("Each comes from the first model that tests it: {models}.", models=models) + some
