"""Every figure of a report, by name. Nothing here loads plotnine until a figure is made."""

import pkgutil
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from wordcost.core.cache import remember_bytes
from wordcost.core.fingerprints import code_fingerprint, library_versions
from wordcost.core.storage import digest
from wordcost.report.checks.section import every_section, sections_of
from wordcost.report.opening.overview import Overview
from wordcost.report.voice.messages import Voice, speaking, voice
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.curves import Curve
from wordcost.results.design import Design
from wordcost.results.study import Part
from wordcost.results.synthesis import Synthesis

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

_MAKERS = {
    name: f"{__package__}.{maker}"
    for name, maker in {
        "aic": "model_figures:aic",
        "effects": "effect_figures:effects",
        "partial_effects": "effect_figures:partial_effects",
        "spillover": "effect_figures:spillover",
        "participants": "effect_figures:participants",
        "terms": "term_figure:terms",
        "coefficients": "model_figures:coefficients",
        "correlations": "model_figures:correlations",
        "residuals": "model_figures:residuals",
        "profile": "word_figures:profile",
        "text": "word_figures:text",
        "means_by_region": "means_figure:means_by_region",
        "curve": "curve_figure:specification_curve",
    }.items()
}
_FORESTS = ["forest", "forest_of_gains", "forest_of_rivals"]
_MAKERS |= {name: f"wordcost.report.synthesis.forests:{name}" for name in _FORESTS}
_MAKERS["answer"] = "wordcost.report.opening.overview_figure:answer"
_OF_OTHER_PARTS = {Curve: ["curve"], Design: ["means_by_region"], Synthesis: _FORESTS, Overview: ["answer"]}
Drawable = Part | Overview
_TIMINGS = {key: {"__all__": {"seconds"}} for key in ("models", "paired_models", "reml_models")}


def figure_names(part: Drawable) -> list[str]:
    """What may be drawn of it."""
    if not isinstance(part, AnalysisRecord):
        return _OF_OTHER_PARTS[type(part)]
    return [
        *(name for name in _MAKERS if not any(name in own for own in _OF_OTHER_PARTS.values())),
        *(section.name for section, _ in sections_of(part)),
    ]


def make_figure(part: Drawable, name: str) -> "Figure | None":
    """One figure, if there are numbers for it."""
    from wordcost.report.style.figure import finished

    if name in _MAKERS or not isinstance(part, AnalysisRecord):
        figure = pkgutil.resolve_name(_MAKERS[name])(part)
    else:
        figure = next(section.figure(rows, part) for section, rows in sections_of(part) if section.name == name)
    return figure and finished(figure, simulated=part.simulated)


def figures(part: Drawable) -> dict[str, "Figure"]:
    """Every figure that it has the numbers for."""
    return {name: figure for name in figure_names(part) if (figure := make_figure(part, name))}


def fingerprint(part: Drawable) -> str:
    """A checksum of a part's numbers, of all that draws them, and of the words for them."""
    modules = {
        *(maker.partition(":")[0] for maker in _MAKERS.values()),
        *(type(one).__module__ for one in every_section()),
    }
    drawing = code_fingerprint(__name__, *sorted(modules)), repr(library_versions(["matplotlib"]))
    return digest(*drawing, repr(voice()), part.model_dump_json(exclude=_TIMINGS))


def draw(formats: Sequence[str], spoken: Voice, task: tuple[Drawable, str, str]) -> dict[str, bytes]:
    """A figure's `caption` and its file in each format, given its part, its name and the part's fingerprint."""
    part, name, key = task
    with speaking(spoken):
        return remember_bytes("figures", digest(key, name, *sorted(formats)), partial(_drawn, part, name, formats))


def _drawn(part: Drawable, name: str, formats: Sequence[str]) -> dict[str, bytes]:
    from wordcost.report.style.theme import render

    figure = make_figure(part, name)
    return {"caption": figure.caption.encode()} | render(figure.plot, formats) if figure else {}
