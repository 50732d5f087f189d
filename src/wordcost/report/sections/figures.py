"""Every figure of a report, by name."""

from collections.abc import Callable, Sequence

import plotnine as p9

from wordcost.report.sections import effect_figures, model_figures, word_figures
from wordcost.report.sections.curve_figure import specification_curve
from wordcost.report.style.figure import Figure
from wordcost.report.style.theme import render
from wordcost.report.style.wording import Fields

Maker = Callable[[Fields], Figure | None]
_OF_AN_ANALYSIS: dict[str, Maker] = {
    "aic": model_figures.aic,
    "held_out": model_figures.held_out,
    "effects": effect_figures.effects,
    "partial_effects": effect_figures.partial_effects,
    "spillover": effect_figures.spillover,
    "participants": effect_figures.participants,
    "coefficients": model_figures.coefficients,
    "correlations": model_figures.correlations,
    "residuals": model_figures.residuals,
    "profile": word_figures.profile,
    "text": word_figures.text,
}


def makers(part: Fields) -> dict[str, Maker]:
    """What can be drawn of an analysis, or of a specification curve."""
    return {"curve": specification_curve} if "specifications" in part else _OF_AN_ANALYSIS


def labelled(figure: Figure, part: Fields) -> Figure:
    """A figure may travel without its report, so it says itself that its data are simulated."""
    return Figure(figure.plot + p9.labs(caption="Simulated data"), figure.caption) if part["simulated"] else figure


def figures(part: Fields) -> dict[str, Figure]:
    """Every figure that it has the numbers for."""
    return {name: labelled(figure, part) for name, make in makers(part).items() if (figure := make(part))}


def draw(formats: Sequence[str], task: tuple[Fields, str]) -> tuple[str, dict[str, bytes]] | None:
    """The caption and the files of one figure."""
    part, name = task
    figure = makers(part)[name](part)
    return (figure.caption, render(labelled(figure, part).plot, formats)) if figure else None
