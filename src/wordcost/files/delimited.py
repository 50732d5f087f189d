"""Comma-, semicolon- and tab-separated text as numbered rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordcost.core.errors import InputError, warn

Row = tuple[int, list[str]]
# A table's cells, row after row, and each row's line.
Body = tuple[pa.Array, np.ndarray]
HEAD_ROWS = 200
_HEAD_CHARACTERS = 2**21

csv.field_size_limit(2**26)


def header_key(name: str) -> str:
    """What is left of a header without its case, and with spaces as underscores."""
    return "_".join(name.casefold().split())


def matches(cells: Iterable[str], expected: Collection[str]) -> int:
    """How many of the expected column names are among the cells, in any case."""
    return len(set(map(header_key, cells)) & set(map(header_key, expected)))


def choose_delimiter(text: str, expected: Collection[str]) -> str:
    """The delimiter that uncovers the expected names, or else splits the lines most evenly."""
    lines = [line for line in text[:_HEAD_CHARACTERS].split("\n")[:HEAD_ROWS] if line.strip()]

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=delimiter)) for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max((matches(row, expected) for row in rows), default=0), max(widths.values(), default=0)

    return max("\t;,", key=merit)


def quotes_are_literal(text: str, delimiter: str) -> bool:
    """Whether quotation marks, if there are any, belong to the cells' text."""
    return '"' not in text or (delimiter == "\t" and not _tabs_are_quoted(text))


def split_evenly(text: str, delimiter: str, literal: bool, first_line: int, width: int) -> Body | None:
    """A quick way through the rows from `first_line` on, if each is one line of `width` cells that need no parsing."""
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()[first_line - 1 :]
    blank = rf"\s\pZ{delimiter}"
    filled = pc.match_substring_regex(lines, f"[^{blank}]")
    rows = pc.split_pattern(lines.filter(filled), delimiter)
    if not pc.all(pc.equal(pc.list_value_length(rows), width)).as_py():
        return None
    cells = rows.flatten()
    if not literal:
        if not pc.all(pc.match_substring_regex(cells, '^(?:[^"]*|"[^"]*")$')).as_py() or _any_match(
            lines, f'^["{blank}]*"["{blank}]*$'
        ):
            return None
        cells = pc.ascii_trim(cells, '"')
    return cells, np.flatnonzero(filled.to_numpy(zero_copy_only=False)) + first_line


def _any_match(texts: pa.Array, pattern: str) -> bool:
    return pc.any(pc.match_substring_regex(texts, pattern)).as_py()


def split_rows(text: str, delimiter: str, literal: bool, path: Path) -> Iterator[Row]:
    """Each row with the number of its first line."""
    reader = csv.reader(
        _lines(text),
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


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(".*\n|.+", text))


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    lines = delimiter.join(cells).split("\n")
    return len(cells) > 1 and all(line.count(delimiter) == len(cells) - 1 for line in lines)


def _tabs_are_quoted(text: str) -> bool:
    """Whether quotation marks wrap cells, as R and Excel write them, or belong to the words."""
    cells = re.findall(r'(?<![^\t\n])(?:"(?:[^"]|"")*+"(?![^\t\n])|[^\t\n"]*+"[^\t\n]*)', text)
    if not all(re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in cells):
        return False
    lines = [line for line in islice(_lines(text), HEAD_ROWS) if line.strip()]
    if '"' in lines[0] or (len(lines) > 2 and all('"' in line for line in lines[1:])):
        return True
    if any("\t" in cell for cell in cells):
        return len({line.count("\t") for line in _lines(text) if "\t" in line}) > 1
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
