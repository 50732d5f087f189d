"""Comma-, semicolon- and tab-separated text as numbered rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from wordcost.errors import InputError

Row = tuple[int, list[str]]
HEAD_ROWS = 200
_HEAD_CHARACTERS = 2**21

csv.field_size_limit(2**26)


def matches(cells: Iterable[str], expected: Collection[str]) -> int:
    """How many of the expected column names are among the cells, in any case."""
    return len({cell.strip().casefold() for cell in cells} & {name.casefold() for name in expected})


def choose_delimiter(text: str, expected: Collection[str]) -> str:
    """The delimiter that uncovers the expected names, or else splits the lines most evenly."""
    lines = [line for line in text[:_HEAD_CHARACTERS].split("\n")[:HEAD_ROWS] if line.strip()]

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=delimiter)) for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max((matches(row, expected) for row in rows), default=0), max(widths.values(), default=0)

    return max("\t;,", key=merit)


def split_rows(text: str, delimiter: str, path: Path) -> Iterator[Row]:
    """Each row with the number of its first line."""
    literal = delimiter == "\t" and not _tabs_are_quoted(text)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            # `"Hello` here and `world"` below make one well-formed cell that swallows the rows between.
            if reader.line_num > line and _swallows_rows(cells, delimiter):
                raise csv.Error
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            "A quotation mark opens a cell and does not close it.",
            remedy='Write a word such as "Hi as """Hi", or save the table with tabs.',
            path=path,
            line=line,
        ) from None


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    lines = delimiter.join(cells).split("\n")
    return len(cells) > 1 and all(line.count(delimiter) == len(cells) - 1 for line in lines)


def _tabs_are_quoted(text: str) -> bool:
    """Whether quotation marks wrap cells, as R and Excel write them, or belong to the words."""
    if '"' not in text:
        return False
    cells = re.findall(r'(?<![^\t\n])(?:"(?:[^"]|"")*+"(?![^\t\n])|[^\t\n"]*+"[^\t\n]*)', text)
    if not all(re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in cells):
        return False
    lines = [line for line in islice(io.StringIO(text), HEAD_ROWS) if line.strip()]
    if '"' in lines[0] or (len(lines) > 2 and all('"' in line for line in lines[1:])):
        return True
    if any("\t" in cell for cell in cells):
        return len({line.count("\t") for line in io.StringIO(text) if "\t" in line}) > 1
    # A writer that quotes sparingly has a reason for each cell that it quotes.
    return all(re.search(r'[",;\n]', cell[1:-1]) or cell == '""' for cell in cells)
