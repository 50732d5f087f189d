"""Tables and text as Word files."""

import io
from collections.abc import Iterable
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt

from wordcost.report.style.table import Table
from wordcost.report.style.wording import printable
from wordcost.report.voice.messages import say

# The width of the text, and of a character and a cell's margins in a table, in twentieths of a point.
_PAGE, _CHARACTER, _MARGINS = 9638, 86, 140
_RULE = 'w:val="single" w:sz="{}" w:color="000000"'


def of_text(sections: dict[str, dict[str, list[str]]]) -> bytes:
    """Paragraphs under their headings and subheadings. An empty subheading is left out."""
    document = _document()
    for title, parts in sections.items():
        document.add_heading(title, 1)
        for subtitle, paragraphs in parts.items():
            if subtitle:
                document.add_heading(subtitle, 2)
            for text in paragraphs:
                document.add_paragraph(printable(text))
    return _saved(document)


def of_tables(captioned: Iterable[tuple[str, Table]]) -> bytes:
    """As the APA sets them: a number in bold, a title in italics, three rules and a note."""
    document = _document()
    for n, (caption, table) in enumerate(captioned, 1):
        above = document.add_paragraph()
        above.add_run(say("Table {n}", n=n) + "\n").bold = True
        above.add_run(printable(caption)).italic = True
        above.paragraph_format.keep_with_next = True
        above._p.addnext(parse_xml(_table(table)))
        below = document.add_paragraph()
        for text, is_italic in ((say("Note."), True), (f" {printable(table.note)}", False)) if table.note else ():
            run = below.add_run(text)
            run.italic, run.font.size = is_italic, Pt(9)
    return _saved(document)


def _saved(document: Any) -> bytes:
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def _document() -> Any:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.styles["Normal"].font.name = "Times New Roman"
    page = document.sections[0]
    page.page_width, page.page_height, page.left_margin, page.right_margin = Cm(21), Cm(29.7), Cm(2), Cm(2)
    return document


def _table(table: Table) -> str:
    """Written as XML, since python-docx takes a second for every few hundred cells."""
    widths = [
        _CHARACTER * (1 + max(3, *map(len, column))) + _MARGINS
        for column in zip(table.headers, *table.rows, strict=True)
    ]
    room, wanted = max(_PAGE - sum(widths[table.n_text :]), _PAGE // 4), [w**0.5 for w in widths[: table.n_text]]
    if sum(widths[: table.n_text]) > room:
        widths[: table.n_text] = [int(room * width / sum(wanted)) for width in wanted]

    def row(cells: list[str], *, header: bool = False) -> str:
        rule = f"<w:tcBorders><w:bottom {_RULE.format(4)}/></w:tcBorders>" if header else ""
        parts = [
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{rule}</w:tcPr><w:p><w:pPr>'
            f'<w:spacing w:before="20" w:after="20" w:line="240" w:lineRule="auto"/>'
            f'<w:jc w:val="{"left" if i < table.n_text else "right"}"/></w:pPr>'
            f"<w:r><w:rPr>{'<w:i/>' if header and text in table.symbols() else ''}"
            f'<w:sz w:val="17"/></w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r></w:p></w:tc>'
            for i, (text, width) in enumerate(zip(cells, widths, strict=True))
        ]
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' if header else ''}</w:trPr>{''.join(parts)}</w:tr>"

    margins = "".join(f'<w:{side} w:w="{_MARGINS // 2}" w:type="dxa"/>' for side in ("left", "right"))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders><w:top {_RULE.format(10)}/><w:bottom {_RULE.format(10)}/></w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr><w:tblGrid>{grid}</w:tblGrid>'
        f"{row(table.headers, header=True)}{''.join(map(row, table.shown(table.rows)))}</w:tbl>"
    )
