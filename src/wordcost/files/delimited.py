"""Delimited text as numbered rows of cells."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordcost.core.errors import InputError
from wordcost.files.dialect import lines_of

Row = tuple[int, list[str]]
# A table's cells, row after row, and each row's line.
Body = tuple[pa.Array, np.ndarray]
_MAX_CELL = 2**26


@contextmanager
def long_cells() -> Iterator[None]:
    """Let a cell hold a whole text. The limit belongs to the process, so it is put back."""
    before = csv.field_size_limit(max(_MAX_CELL, csv.field_size_limit()))
    try:
        yield
    finally:
        csv.field_size_limit(before)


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
        lines_of(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=delimiter != " ",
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
