"""Writing every file of a report into a folder."""

import base64
import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from wordcost.core.parallel import spread
from wordcost.core.storage import writing
from wordcost.files.export import write_csv
from wordcost.report.formats import latex, markdown
from wordcost.report.formats.page import report_page
from wordcost.report.sections.methods import methods
from wordcost.report.sections.tables import caption, tables
from wordcost.report.style import references
from wordcost.report.style.prose import cited, prose
from wordcost.report.style.wording import Fields

MANIFEST_FORMAT = 1
_RECORDED = ("name", "reader", "files", "tables", "fixations", "regions", "predictors", "inputs")
# A point of a figure is this many pixels of the page, which makes its text about as large as a table's.
_PIXELS = 1.75


def write_report(
    results: Fields, folder: Path, *, figure_formats: Sequence[str], table_formats: Sequence[str], jobs: int
) -> None:
    """The page, the figures and tables in these formats, the methods and the manifest."""
    parts = [*results["analyses"], *results["robustness"]]
    images = write_figures(parts, folder / "figures", figure_formats, jobs)
    _write_tables(parts, folder / "tables", table_formats)
    _write_methods(results, folder / "methods", table_formats)
    manifest = {"format": MANIFEST_FORMAT} | {key: results[key] for key in ("study", "seed", "versions")}
    manifest["corpora"] = [{key: corpus[key] for key in _RECORDED} for corpus in results["corpora"]]
    _write(folder / "manifest.json", json.dumps(manifest, indent=1, ensure_ascii=False) + "\n")
    _write(folder / "report.html", report_page(results, images))


def _write(path: Path, content: str | bytes) -> None:
    with writing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def write_figures(
    parts: list[Fields], folder: Path, formats: Sequence[str], jobs: int
) -> dict[tuple[str, str], Fields]:
    """Returns what the page needs of each, by its part's id and its name."""
    from wordcost.report.sections.figures import draw, makers

    tasks, images = [(part, name) for part in parts for name in makers(part)], {}
    for (part, name), drawn in zip(
        tasks, spread(partial(draw, ["svg", *formats]), tasks, jobs, "Figures"), strict=True
    ):
        if drawn:
            text, files = drawn
            for suffix in formats:
                _write(folder / f"{part['id']}-{name}.{suffix}", files[suffix])
            width = round(_PIXELS * float(re.findall(rb'width="([0-9.]+)pt"', files["svg"])[0]))
            images[part["id"], name] = {
                "data": base64.b64encode(files["svg"]).decode(),
                "caption": text,
                "width": width,
            }
    return images


def _write_tables(parts: list[Fields], folder: Path, formats: Sequence[str]) -> None:
    captioned, floats = [], []
    for part in parts:
        for name, table in tables(part).items():
            stem, title = f"{part['id']}-{name}", caption(table, part)
            captioned.append((title, table))
            if "csv" in formats and table.records:
                label = {"simulated": True} if part["simulated"] else {}
                write_csv(pd.DataFrame(table.records).assign(**label), folder / f"{stem}.csv")
            if "md" in formats:
                _write(folder / f"{stem}.md", markdown.table(table, title))
            if "tex" in formats:
                fragment = latex.table(table, title, stem)
                _write(folder / f"{stem}.tex", fragment)
                floats.append(fragment)
    if floats:
        _write(folder / "tables.tex", latex.collection(floats))
    if "docx" in formats:
        from wordcost.report.formats import word

        with writing(folder / "tables.docx") as path:
            word.write_tables(captioned, path)


def _write_methods(results: Fields, folder: Path, formats: Sequence[str]) -> None:
    paragraphs = methods(results)
    keys = cited(paragraphs)
    sections = {"Methods": list(map(prose, paragraphs)), "References": list(map(references.in_full, keys))}
    _write(folder / "references.bib", references.bibtex(keys))
    _write(folder / "methods.md", markdown.text(sections))
    if "tex" in formats:
        _write(folder / "methods.tex", latex.article([prose(one, latex.breakable, latex.cite) for one in paragraphs]))
    if "docx" in formats:
        from wordcost.report.formats import word

        with writing(folder / "methods.docx") as path:
            word.write_text(sections, path)
