"""Figures of whole models: their ranking, coefficients, held-out gain, predictors and residuals."""

import pandas as pd
import plotnine as p9

from wordcost.models.families import family_named
from wordcost.report.style.figure import MAX_ROWS, Figure, few_breaks, forest
from wordcost.report.style.theme import BLUE, DOUBLE, FONT_SIZE, GREY, RED, SINGLE, rows, theme
from wordcost.report.style.wording import decimals, flagged, fraction, named, response_unit, sd_axis
from wordcost.report.voice.labels import label_of, model_label
from wordcost.report.voice.messages import say
from wordcost.report.voice.stored import retold
from wordcost.report.voice.terms import term_label
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import frame

_MOST_CORRELATED = 24


def aic(analysis: AnalysisRecord) -> Figure | None:
    """Each model's distance from the lowest AIC."""
    ranked = sorted(analysis.comparison, key=lambda row: row.delta_aic)[:MAX_ROWS]
    if len(ranked) < 2:
        return None
    table = pd.DataFrame({"y": range(0, -len(ranked), -1), "delta_aic": [row.delta_aic for row in ranked]})
    labels, reach = table["delta_aic"].map(decimals), max(table["delta_aic"].max(), 1)
    plot = (
        p9.ggplot(table.assign(label=labels), p9.aes("delta_aic", "y"))
        + p9.geom_segment(p9.aes(x=0, xend="delta_aic", yend="y"), color=BLUE)
        + p9.geom_point(color=BLUE, size=1.8)
        + p9.geom_text(p9.aes(label="label"), ha="left", nudge_x=reach * 0.04, size=FONT_SIZE - 1)
        + p9.expand_limits(x=reach * (1.05 + 0.05 * labels.str.len().max()))
        + few_breaks()
        + p9.labs(x=say("ΔAIC from the best model"))
        + rows([flagged(model_label(row.name), row) for row in ranked])
    )
    return Figure(plot, say("Lower is better. Models within about 2 of each other are equally well supported."))


def coefficients(analysis: AnalysisRecord) -> Figure | None:
    """The coefficients of the model with the lowest AIC."""
    model = analysis.fit_of(analysis.chosen)
    table = frame([row for row in model.fixed if row.per_sd and row.lower is not None])
    if table.empty:
        return None
    scaled = table[["estimate", "lower", "upper"]].mul(table["per_sd"] / table["estimate"], axis=0)
    tested = ~table["term"].isin([row.term for row in analysis.models[0].fixed])
    sources = {row.term: row.source for row in model.fixed}
    labels = [term_label(term, analysis, sources[term]) for term in table["term"]]
    caption = say(
        "Coefficients of {model}, the model with the lowest AIC, with 95% intervals; tested terms are blue. The "
        "coefficient of a term that is also in an interaction holds where the other term is 0.",
        model=flagged(named(model.name), model),
    )
    return forest(scaled.assign(label=labels, marked=tested), sd_axis(analysis), caption)


def correlations(analysis: AnalysisRecord) -> Figure | None:
    """How far the predictors say the same thing."""
    every = list(dict.fromkeys(name for row in analysis.correlations for name in (row.other, row.one)))
    if not every:
        return None
    place = {name: i for i, name in enumerate(every[:_MOST_CORRELATED])}
    table = frame([row for row in analysis.correlations if row.one in place])
    labels = list(map(fraction, table["r"]))
    table = table.assign(x=table["other"].map(place) + 1, y=-table["one"].map(place), label=labels)
    plot = (
        p9.ggplot(table, p9.aes("x", "y"))
        + p9.geom_tile(p9.aes(fill="r", width=0.96, height=0.94))
        + p9.geom_text(p9.aes(label="label"), size=FONT_SIZE - (1 if len(place) < 13 else 3))
        + p9.scale_fill_gradient2(low="#E8955A", mid="#FAFAFA", high="#5FA8D3", limits=(-1.001, 1.001), guide=None)
        + p9.scale_x_continuous(breaks=list(range(1, len(place))), minor_breaks=[], expand=(0, 0.05))
        + p9.labs(x=say("Predictor, by its number"))
        + rows([f"{i + 1}. {label_of(name, analysis)}" for name, i in place.items()], least=0.22, wide=len(place) > 7)
        + p9.theme(panel_grid_major_x=p9.element_blank())
    )
    left_out = " " + say("Of {all}, {n} are shown.", all=len(every), n=len(place)) if len(place) < len(every) else ""
    caption = say("Correlations of the predictors over the rows used: blue if positive, orange if negative.")
    return Figure(plot, caption + left_out)


def residuals(analysis: AnalysisRecord) -> Figure | None:
    """Whether the residuals are even and normal."""
    found, unit = analysis.residuals, response_unit(analysis)
    panels = [say("By fitted value"), say("By the quantile that a normal distribution would give")]
    binned = frame(found.binned).rename(columns={"fitted": "x"}).assign(panel=panels[0], expected=0.0)
    quantiles = frame(found.quantiles, ["normal", "residual"]).astype(float)
    table = pd.concat([binned, quantiles.assign(x=quantiles["normal"], expected=quantiles["normal"], panel=panels[1])])
    model = analysis.fit_of(analysis.chosen)
    plot = (
        p9.ggplot(table, p9.aes("x", "residual"))
        + p9.geom_linerange(p9.aes(ymin="lower", ymax="upper"), data=binned, color=GREY, size=0.5)
        + p9.geom_line(p9.aes(y="expected"), color=RED, linetype="dashed", size=0.5)
        + p9.geom_point(color=BLUE, size=0.9)
        + few_breaks()
        + p9.scale_y_continuous(minor_breaks=[])
    )
    name = flagged(named(model.name), model)
    if quantiles.empty:
        axis = say("Fitted {mean}", mean=retold(family_named(analysis.family).mean_name))
        caption = say("Residuals of {model} in equally filled bins: means with 95% intervals.", model=name)
        return Figure(plot + p9.labs(x=axis, y=say("Residual")) + theme(2.4, SINGLE), caption)
    plot += [
        p9.facet_wrap("panel", scales="free"),
        p9.labs(x=f"{say('Value')} ({unit})", y=f"{say('Residual')} ({unit})"),
        theme(2.5, DOUBLE),
    ]
    caption = say(
        "Residuals of {model} in equally filled bins: means with the 10th to 90th percentile. Normal residuals would "
        "follow the diagonal.",
        model=name,
    )
    return Figure(plot, caption)
