"""The HTML of a report, and of results in a notebook."""

from functools import cache

import jinja2

from wordcost.report.sections import answer, cautions, tables
from wordcost.report.sections.methods import methods
from wordcost.report.style import references, wording
from wordcost.report.style.prose import cited, prose
from wordcost.report.style.wording import Fields


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wordcost.report.formats"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "answer": answer,
        "cautions": cautions,
        "tables": tables,
        "wording": wording,
        "shades": _shades,
    }
    return environment


def report_page(results: Fields, images: dict[tuple[str, str], Fields]) -> str:
    """One file that holds its own styles and figures, has no script, and needs no network."""
    paragraphs = methods(results)
    text = {"methods": list(map(prose, paragraphs)), "references": list(map(references.in_full, cited(paragraphs)))}
    return _environment().get_template("report.html").render(results | text | {"images": images})


def notebook_view(results: Fields) -> str:
    """The answer and the main tables."""
    return _environment().get_template("notebook.html").render(results)


def _shades(sample: Fields) -> list[Fields]:
    """For each predictor, its range over the sample and each word's place in that, from 0 to 1."""
    found = []
    for name in sample["shaded"]:
        values = [word[name] for word in sample["text"]]
        if known := [value for value in values if value is not None]:
            low, high = min(known), max(known)
            places = [None if value is None else round((value - low) / (high - low or 1), 2) for value in values]
            found.append({"name": name, "low": low, "high": high, "places": places})
    return found
