"""The HTML of a report, and of results in a notebook."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import jinja2
from markupsafe import Markup

from wordcost.report.checks.section import sections_of
from wordcost.report.explorer.view import explorer_html
from wordcost.report.formats.image import Image
from wordcost.report.opening.cautions import study_cautions
from wordcost.report.opening.overview import OVERVIEW_ID, lead_figures
from wordcost.report.opening.summary import plain_answer, question
from wordcost.report.sections import answer, cautions, design_prose, fit_tables, tables
from wordcost.report.style import references, wording
from wordcost.report.style.notes import whole_note
from wordcost.report.style.prose import Sections, cited, prose
from wordcost.report.style.table import Table
from wordcost.report.style.wording import heading
from wordcost.report.synthesis import prose as together
from wordcost.report.voice import labels
from wordcost.report.voice.messages import say, say_n
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import CorpusRecord
from wordcost.results.curves import Curve
from wordcost.results.study import StudyRecord

# A key with its value, a section, a random term or a name with an underscore, in a remedy.
_CODE = re.compile(r"""(\w+ = (?:"[^"]*"|\{[^}]*\}|\w+)|\[[\w.]+\]|\([01] \| \w+\)|\w+_\w+)""")
Images = Mapping[tuple[str, str], Image]


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"answer": answer, "cautions": cautions, "tables": tables, "fit_tables": fit_tables}
    environment.globals |= {"design_prose": design_prose, "sections_of": sections_of, "together": together}
    environment.globals |= {"wording": wording, "names": labels, "say": say, "say_n": say_n, "retold": retold}
    environment.globals |= {"whole_note": whole_note, "with_code": _with_code}
    environment.filters["corpus_label"] = labels.corpus_label
    return environment


def _with_code(text: str) -> Markup:
    """A remedy, in which what is to be typed is set apart from the prose."""
    pieces = _CODE.split(text)
    return Markup().join(Markup("<code>{}</code>").format(one) if i % 2 else one for i, one in enumerate(pieces))


def _numbering() -> dict[str, Callable[[], int]]:
    return {"next_table": itertools.count(1).__next__, "next_figure": itertools.count(1).__next__}


def report_page(
    results: StudyRecord, by_part: Mapping[str, dict[str, Table]], images: Images, methods: Sections
) -> str:
    """One file that holds its own styles, figures and script, and needs no network."""
    rest, lead = dict(images), None
    for part, name in lead_figures(results):
        if image := rest.pop((part.id if part else OVERVIEW_ID, name), None):
            is_one_of_several = part and len(results.designs or results.analyses) > 1
            lead = replace(image, caption=f"{heading(part)}. {image.caption}") if part and is_one_of_several else image
            break
    content = {
        "question": question(results),
        "plain_answer": plain_answer(results),
        "lead": lead,
        "every_caution": study_cautions(results),
        "by_part": by_part,
        "images": rest,
        "explorer": explorer_html(results),
        "methods": {title: list(map(prose, paragraphs)) for title, paragraphs in methods.items()},
        "references": references.listing(cited(methods)),
    }
    return _environment().get_template("report.html").render(dict(results) | content | _numbering())


def notebook_view(
    analyses: list[AnalysisRecord], corpora: Sequence[CorpusRecord] = (), curves: Sequence[Curve] = ()
) -> str:
    """The answer and the main tables."""
    by_name = {corpus.name: corpus for corpus in corpora}
    content = {"analyses": analyses, "corpora": by_name, "robustness": curves}
    return _environment().get_template("notebook.html").render(content | _numbering())
