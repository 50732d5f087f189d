"""How a text file separates and quotes its cells."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from wordcost.core.errors import warn
from wordcost.files.header_names import matches

HEAD_ROWS = 200
_HEAD_CHARACTERS = 2**21
_DOUBLED = '"(?:[^"]|"")*+"'
_BACKSLASHED = r'"(?:\\"|[^"])*+"'


@dataclass(frozen=True)
class Dialect:
    """`literal` quotation marks belong to the cells' text. A file `from_r` quotes its header and text, like R."""

    delimiter: str
    literal: bool
    from_r: bool


def standardise(text: str, expected: Collection[str]) -> tuple[str, Dialect]:
    """The text, line for line, with quotation marks doubled within cells and no padding; and its dialect."""
    head = [line for line in text[:_HEAD_CHARACTERS].split("\n")[:HEAD_ROWS] if line.strip()]
    delimiter = _choose_delimiter(head, expected)
    from_r = len(head) > 1 and bool(re.fullmatch(f"{_DOUBLED}(?:{delimiter}{_DOUBLED})*", head[0])) and '"' in head[1]
    if '\\"' in text:
        escaping = [line for line in lines_of(text) if '\\"' in line]
        if _well_quoted(escaping, _BACKSLASHED, delimiter) and not _well_quoted(escaping, _DOUBLED, delimiter):
            text = text.replace('\\"', '""')
    if '"' not in text:
        literal = True
    elif delimiter == " ":
        literal = '"' not in head[0] and not _spaces_are_quoted(text)
    else:
        literal = delimiter == "\t" and not _tabs_are_quoted(text)
    if delimiter == " " and literal:
        text = re.sub("(?m)^ | $", "", re.sub(" {2,}", " ", text))
    return text, Dialect(delimiter, literal, from_r)


def lines_of(text: str) -> Iterator[str]:
    """Each line with its end, without a copy of the whole text."""
    return (match[0] for match in re.finditer(".*\n|.+", text))


def _choose_delimiter(head: list[str], expected: Collection[str]) -> str:
    """The delimiter that uncovers the expected names, or else splits the lines most evenly."""
    rows = {delimiter: [next(csv.reader([line], delimiter=delimiter)) for line in head] for delimiter in "\t;, "}
    named = {delimiter: max((matches(row, expected) for row in split), default=0) for delimiter, split in rows.items()}

    def merit(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in rows[delimiter] if len(row) > 1)
        return named[delimiter], max(widths.values(), default=0)

    best = max("\t;,", key=merit)
    # Spaces also stand in titles and sentences, so they must split every line alike, with or without R's row names.
    widths = [sum(map(bool, row)) for row in rows[" "]]
    even = len(head) > 1 and widths[0] > 1 and set(widths[1:]) in ({widths[0]}, {widths[0] + 1})
    header = max(rows[" "], key=lambda row: matches(row, expected), default=[])
    if named[" "] > max(named[best], 1) and not re.search("[\t;,]", "".join(header)):
        return " "
    return " " if even and not named[best] and not re.search("[\t;,]", head[0]) else best


def _well_quoted(lines: list[str], quoted: str, delimiter: str) -> bool:
    cell = f'(?:{quoted}|[^"{delimiter}\n]*+)'
    row = re.compile(f"{cell}(?:{delimiter}{cell})*+\n?")
    return all(map(row.fullmatch, lines))


def _spaces_are_quoted(text: str) -> bool:
    """Whether quotation marks wrap whole cells only, and some cell needs them."""
    lines = [line for line in lines_of(text) if '"' in line]
    return _well_quoted(lines, _DOUBLED, " ") and any(
        " " in cell or '""' in cell for line in lines for cell in re.findall(_DOUBLED, line)
    )


def _tabs_are_quoted(text: str) -> bool:
    """Whether quotation marks wrap cells, as R and Excel write them, or belong to the words."""
    cells = re.findall(r'(?<![^\t\n])(?:"(?:[^"]|"")*+"(?![^\t\n])|[^\t\n"]*+"[^\t\n]*)', text)
    if not all(re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in cells):
        return False
    lines = [line for line in islice(lines_of(text), HEAD_ROWS) if line.strip()]
    if '"' in lines[0] or (len(lines) > 2 and all('"' in line for line in lines[1:])):
        return True
    if any("\t" in cell for cell in cells):
        return len({line.count("\t") for line in lines_of(text) if "\t" in line}) > 1
    # A writer that quotes sparingly has a reason for each cell that it quotes, and quotes all that have that reason.
    if not all(re.search(r'[",;\n]', cell[1:-1]) or cell == '""' for cell in cells):
        return False
    if any(re.search(r'["\n]', cell[1:-1]) or cell == '""' for cell in cells):
        return True
    if any(0 < "".join(cells).count(mark) < text.count(mark) for mark in ",;"):
        return False
    warn(
        f"The quotation marks around {len(cells):,} cells with a comma or semicolon are taken for a "
        "spreadsheet's, and removed."
    )
    return True
