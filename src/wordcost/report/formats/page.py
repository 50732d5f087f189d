"""The HTML of a report, and of results in a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import jinja2

from wordcost.report.checks.section import sections_of
from wordcost.report.explorer.view import explorer_html
from wordcost.report.sections import answer, cautions, design_prose, tables
from wordcost.report.style import references, wording
from wordcost.report.style.prose import Paragraph, cited, prose
from wordcost.report.style.table import Table
from wordcost.report.synthesis import prose as together
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import CorpusRecord
from wordcost.results.curves import Curve
from wordcost.results.study import StudyRecord


@dataclass(frozen=True)
class Image:
    """A figure as base-64 SVG, with its width in pixels."""

    data: str
    caption: str
    width: int


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"answer": answer, "cautions": cautions, "tables": tables, "wording": wording}
    environment.globals |= {"design_prose": design_prose, "sections_of": sections_of}
    environment.globals["together"] = together
    return environment


def report_page(
    results: StudyRecord,
    by_part: Mapping[str, dict[str, Table]],
    images: dict[tuple[str, str], Image],
    methods: list[Paragraph],
) -> str:
    """One file that holds its own styles, figures and script, and needs no network."""
    text = {"methods": list(map(prose, methods)), "references": list(map(references.in_full, cited(methods)))}
    parts = {"by_part": by_part, "images": images, "explorer": explorer_html(results)}
    return _environment().get_template("report.html").render(dict(results) | text | parts)


def notebook_view(
    analyses: list[AnalysisRecord], corpora: Sequence[CorpusRecord] = (), curves: Sequence[Curve] = ()
) -> str:
    """The answer and the main tables."""
    return _environment().get_template("notebook.html").render(analyses=analyses, corpora=corpora, robustness=curves)
