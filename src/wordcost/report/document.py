"""Writing every file of a report into a folder."""

import json
import pkgutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from wordcost.core.cache import remember_bytes
from wordcost.core.execution import Execution
from wordcost.core.fingerprints import code_fingerprint
from wordcost.core.storage import digest
from wordcost.files.export import write_csv
from wordcost.report.formats import latex, markdown
from wordcost.report.formats.image import Image
from wordcost.report.formats.page import report_page
from wordcost.report.methods.section import methods
from wordcost.report.opening.overview import overview
from wordcost.report.sections.design_prose import results_paragraphs
from wordcost.report.sections.figures import Drawable, draw, figure_names, fingerprint
from wordcost.report.sections.tables import caption, tables
from wordcost.report.style import references
from wordcost.report.style.prose import Sections, cited, prose
from wordcost.report.style.table import Table
from wordcost.report.voice.messages import say, voice
from wordcost.results.study import Formats, Part, StudyRecord

MANIFEST_FORMAT = 1
_RECORDED = {"name", "reader", "files", "tables", "fixations", "regions", "predictors", "inputs"}
_WORD = "wordcost.report.formats.word"


def write_report(results: StudyRecord, formats: Formats, folder: Path, execution: Execution) -> None:
    """The page, the figures and tables in these formats, and the methods, in the ambient voice."""
    parts, sections, lead = results.parts(), methods(results), overview(results)
    by_part = {part.id: tables(part) for part in parts}
    drawn: list[Drawable] = [*([lead] if lead else []), *(parts if formats.corpus_figures else results.syntheses)]
    images = write_figures(drawn, folder / "figures", formats.figures, execution)
    _write_tables(
        [(part, *named) for part in parts for named in by_part[part.id].items()], folder / "tables", formats.tables
    )
    _write_methods(sections, folder / "methods", formats.tables)
    if told := [text for design in results.designs for text in results_paragraphs(design, results.analyses)]:
        _write_results(told, folder / "methods", formats.tables)
    _write(folder / "report.html", report_page(results, by_part, images, sections))


def write_manifest(results: StudyRecord, folder: Path) -> None:
    """The checksums, revisions and seed."""
    manifest = {"format": MANIFEST_FORMAT} | results.model_dump(include={"study", "seed", "versions"})
    manifest["corpora"] = [corpus.model_dump(include=_RECORDED) for corpus in results.corpora]
    _write(folder / "manifest.json", json.dumps(manifest, indent=1, ensure_ascii=False) + "\n")


def _write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def write_figures(
    parts: list[Drawable], folder: Path, formats: Sequence[str], execution: Execution
) -> dict[tuple[str, str], Image]:
    """Returns what the page needs of each, by its part's id and its name."""
    keys = {part.id: fingerprint(part) for part in parts}
    tasks, images = [(part, name, keys[part.id]) for part in parts for name in figure_names(part)], {}
    drawn = execution.map(partial(draw, list(dict.fromkeys(["svg", *formats])), voice()), tasks, "Figures")
    for (part, name, _), files in zip(tasks, drawn, strict=True):
        for suffix in formats if files else ():
            _write(folder / f"{part.id}-{name}.{suffix}", files[suffix])
        if files:
            images[part.id, name] = Image.of(files["svg"].decode(), files["caption"].decode())
    return images


def _write_tables(every: list[tuple[Part, str, Table]], folder: Path, formats: Sequence[str]) -> None:
    captioned, floats = [], []
    for part, name, table in every:
        stem, title = f"{part.id}-{name}", caption(table, part)
        captioned.append((title, replace(table, records=())))
        if "csv" in formats and table.records:
            label = {"simulated": True} if part.simulated else {}
            write_csv(pd.DataFrame([vars(record) | label for record in table.records]), folder / f"{stem}.csv")
        if "md" in formats:
            _write(folder / f"{stem}.md", markdown.table(table, title))
        if "tex" in formats:
            floats.append(latex.table(table, title, stem))
            _write(folder / f"{stem}.tex", floats[-1])
    if floats:
        _write(folder / "tables.tex", latex.collection(floats))
    if "docx" in formats:
        _write(folder / "tables.docx", _word_file("of_tables", captioned))


def _write_methods(sections: Sections, folder: Path, formats: Sequence[str]) -> None:
    keys = cited(sections)
    text = {
        say("Methods"): {title: list(map(prose, paragraphs)) for title, paragraphs in sections.items()},
        say("References"): {"": references.listing(keys)},
    }
    _write(folder / "references.bib", references.bibtex(keys))
    _write(folder / "methods.md", markdown.text(text))
    if "tex" in formats:
        typeset = {title: [prose(one, latex.breakable, latex.cite) for one in own] for title, own in sections.items()}
        _write(folder / "methods.tex", latex.article(typeset))
    if "docx" in formats:
        _write(folder / "methods.docx", _word_file("of_text", text))


def _write_results(paragraphs: list[str], folder: Path, formats: Sequence[str]) -> None:
    _write(folder / "results.md", markdown.text({say("Results"): {"": paragraphs}}))
    if "tex" in formats:
        _write(folder / "results.tex", latex.results(list(map(latex.breakable, paragraphs))))
    if "docx" in formats:
        _write(folder / "results.docx", _word_file("of_text", {say("Results"): {"": paragraphs}}))


def _word_file(function: str, content: object) -> bytes:
    """Cached like a figure, since python-docx is slow to load."""
    key = digest(code_fingerprint(_WORD), function, voice().language, repr(content))
    return remember_bytes("figures", key, lambda: {"docx": pkgutil.resolve_name(f"{_WORD}:{function}")(content)})[
        "docx"
    ]
