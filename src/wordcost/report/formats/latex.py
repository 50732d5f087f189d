"""Tables and text as LaTeX that needs no package but booktabs, and natbib for citations."""

import re
import unicodedata
from collections.abc import Collection

from wordcost.report.style.table import Table
from wordcost.report.style.wording import printable
from wordcost.report.voice.messages import say

_MARKS = {
    **{mark: "\\" + mark for mark in "#$%&_"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"{\ttfamily\char34}",
    "“": "{``}",
    "”": "{''}",
    "‘": "{`}",
    "’": "{'}",
    "–": "{--}",
    "—": "{---}",
    "…": r"\dots{}",
    "−": r"\ensuremath{-}",
    "×": r"\ensuremath{\times}",
    "²": r"\textsuperscript{2}",
    "χ": r"\ensuremath{\chi}",
    "Δ": r"\ensuremath{\Delta}",
    "τ": r"\ensuremath{\tau}",
    "σ": r"\ensuremath{\sigma}",
    "≥": r"\ensuremath{\geq}",
    "«": r"{\fontencoding{T1}\selectfont\char19}",
    "»": r"{\fontencoding{T1}\selectfont\char20}",
    "\u00a0": "~",
    "\u202f": r"\,",
}
# The letters that pdfLaTeX can set with no package.
_PLAIN = re.compile(r"[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿœŒšŠžŽčČłŁ°§£€]")
_LINES_ON_A_PAGE = 48
# About how many characters of a table's font fit across a page.
_LINE = 92


def escape(text: str) -> str:
    r"""Text that TeX sets as it is written. A letter that only XeLaTeX and LuaLaTeX have is named under pdfLaTeX.

    >>> print(escape("50% a_b --"))
    50\% a\_b -{}-
    """

    def spelt(mark: str) -> str:
        if mark in _MARKS or _PLAIN.match(mark):
            return _MARKS.get(mark, mark)
        return rf"{{\ifdefined\Umathchar {mark}\else[U+{ord(mark):04X}]\fi}}"

    plain = re.sub(r"([-,'])(?=\1)", "\\1\0", unicodedata.normalize("NFC", printable(text)))
    return "{}".join("".join(map(spelt, part)) for part in plain.split("\0"))


def breakable(text: str) -> str:
    """`escape`, with a line break allowed inside long names."""
    return r"\allowbreak{}".join(map(escape, re.findall(r".*?(?:_|[^_ ]{16}(?=[^_ ]{4}))|.+", printable(text))))


def table(one: Table, caption: str, label: str) -> str:
    """A float for each page of rows."""
    widths, share = _widths(one)
    alignment = "l" * one.n_text + "r" * (len(one.headers) - one.n_text)

    def line(cells: list[str], italic: Collection[str] = ()) -> str:
        shown = [
            rf"\parbox[t]{{{width / share:.3f}\linewidth}}{{\raggedright {breakable(text)}\strut}}"
            if len(text) > width
            else escape(text)
            for text, width in zip(cells, widths, strict=True)
        ]
        marked = (rf"\emph{{{cell}}}" if text in italic else cell for text, cell in zip(cells, shown, strict=True))
        return " & ".join(marked) + r" \\"

    floats, name = [], re.sub(r"[^A-Za-z0-9]+", "-", label)
    for page, rows in enumerate(_pages(one, widths)):
        title = (
            rf"\caption{{\emph{{{escape(caption)}}}}}\label{{tab:{name}}}"
            if page == 0
            else rf"{{\itshape {say('Continued.')}}}\par\smallskip"
        )
        floats += [
            r"\begin{table}[htbp]",
            r"\centering" + (r"\footnotesize" if share == _LINE else r"\scriptsize") + r"\setlength{\tabcolsep}{4pt}",
            title,
            rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}",
            *(r"\toprule", line(one.headers, one.symbols()), r"\midrule", *map(line, one.shown(rows)), r"\bottomrule"),
            r"\end{tabular}",
            *([rf"\par\smallskip\raggedright \emph{{{say('Note.')}}} {escape(one.note)}"] if one.note else []),
            r"\end{table}",
        ]
    return "\n".join(floats) + "\n"


def _pages(one: Table, widths: list[int]) -> list[list[list[str]]]:
    """The rows of each float. A wrapped cell seldom fills its lines, so it is given one more."""
    pages: list[list[list[str]]] = [[]]
    used = 0
    for row, shown in zip(one.rows, one.shown(one.rows), strict=True):
        height = max(
            1 if len(text) <= width else 2 + len(text) // width for text, width in zip(shown, widths, strict=True)
        )
        if used and used + height > _LINES_ON_A_PAGE:
            pages, used = [*pages, []], 0
        pages[-1].append(row)
        used += height
    return pages


def _widths(one: Table) -> tuple[list[int], int]:
    """Each column's width and the page's, in characters. The widest columns of words wrap until all fit."""
    # A long header of numbers wraps, down to the width of its longest word.
    headers = [max(header.split(" "), key=len) + " " * 2 * (" " in header) for header in one.headers]
    widths = [max(1, *map(len, column)) for column in zip(headers, *one.rows, strict=True)]
    numbers = sum(widths[one.n_text :]) + 2 * len(widths)
    line = _LINE if numbers + sum(min(width, 20) for width in widths[: one.n_text]) <= _LINE else _LINE + 14
    most = max(widths)
    while most > 8 and numbers + sum(min(width, most) for width in widths[: one.n_text]) > line:
        most -= 1
    return [min(width, most) for width in widths[: one.n_text]] + widths[one.n_text :], line


def cite(keys: tuple[str, ...]) -> str:
    """A citation in brackets."""
    return rf"\citep{{{','.join(keys)}}}"


def collection(floats: list[str]) -> str:
    """A document of tables. TeX can hold back only so many floats, so every few start a page."""
    name = rf"\renewcommand{{\tablename}}{{{say('Table {n}', n='').strip()}}}"
    return _document("booktabs", [name, *(one if i % 6 else one + r"\clearpage" for i, one in enumerate(floats, 1))])


def article(sections: dict[str, list[str]]) -> str:
    """A document of the methods, which takes its references from references.bib."""
    start = [
        rf"\setcitestyle{{round}}\sloppy\renewcommand{{\refname}}{{{say('References')}}}",
        rf"\section*{{{say('Methods')}}}",
    ]
    body = [part for title, paragraphs in sections.items() for part in (rf"\subsection*{{{title}}}", *paragraphs)]
    return _document("natbib", [*start, *body, r"\bibliographystyle{plainnat}", r"\bibliography{references}"])


def results(paragraphs: list[str]) -> str:
    """A document of the results."""
    return _document("booktabs", [r"\sloppy", rf"\section*{{{say('Results')}}}", *paragraphs])


def _document(package: str, parts: list[str]) -> str:
    preamble = [r"\documentclass{article}", r"\usepackage[margin=2cm]{geometry}", r"\usepackage[T1]{fontenc}"]
    start = "\n".join(
        [
            *preamble,
            r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}",
            rf"\usepackage{{{package}}}",
            r"\begin{document}",
        ]
    )
    return "\n\n".join([start, *parts, "\\end{document}\n"])
