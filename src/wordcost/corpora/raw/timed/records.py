"""A file with one record for each screen, as CSV or as JSON, whose cells may hold lists."""

import ast
import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

from wordcost.corpora.raw.timed.logged import find_column
from wordcost.corpora.raw.timed.sessions import GROUPED, UNREADABLE, grouping_error
from wordcost.files.delimited import long_cells

Record = dict[str, Any]
_TITLE_LINES, _LONGEST_LIST = 20, 2**20
_DECIMAL_COMMA = re.compile("-?[0-9]+,[0-9]+")
_TIMES = re.compile(r"(?i)(?:^|[._])rts?(?:$|_)|duration|_time$")
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")


def csv_records(path: Path, text: str, expected: Collection[str], skipped: Counter[str]) -> list[Record]:
    """The rows under the first line that has one of the `expected` names. Empty cells are left out."""
    lines = text.split("\n", _TITLE_LINES)
    start = next(
        (i for i, line in enumerate(lines[:_TITLE_LINES]) if find_column(re.split("[,;\t]", line), expected)), 0
    )
    delimiter = max(",;\t", key=lines[start].count)
    records = []
    with long_cells():
        rows = csv.reader(io.StringIO("\n".join(lines[start:])), delimiter=delimiter)
        header, width = list[str](), 0
        for cells in ([cell.strip() for cell in row] for row in rows):
            # In files that were joined, each header may have its own order of columns.
            if not header or any(cell in header for cell in cells if cell in expected):
                header, width = cells, max((i for i, name in enumerate(cells, 1) if name), default=0)
            elif any(cells[len(header) :]) or (any(cells) and len(cells) < width):
                skipped[UNREADABLE] += 1
            elif any(cells) and cells != header:
                records.append({name: cell for name, cell in zip(header, cells, strict=False) if name and cell})
    _check_grouping(records, path, delimiter)
    return list(map(_with_points, records)) if delimiter == ";" else records


def _check_grouping(records: list[Record], path: Path, delimiter: str) -> None:
    """A file's usual decimal mark is taken for one, and so is a point that some other time proves to be one."""
    for name in filter(_TIMES.search, dict.fromkeys(name for record in records for name in record)):
        cells = {record[name] for record in records if name in record}
        grouped = set(filter(GROUPED.fullmatch, cells))
        has_points = delimiter != ";" or any("." in cell for cell in cells - grouped)
        marks = ("," if delimiter == ";" else "") + ("." if has_points else "")
        if any(re.sub("[-0-9]", "", cell) not in list(marks) for cell in grouped):
            raise grouping_error(name, path)


def _with_points(record: Record) -> Record:
    """A word such as 2,5 stays as it was shown."""
    return {
        name: cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) and name.lower() != "word" else cell
        for name, cell in record.items()
    }


def json_records(text: str, skipped: Counter[str]) -> list[Record]:
    """The objects of one or more arrays. Those before a break are kept, and reading goes on at the next line."""
    records, decoder, at = [], json.JSONDecoder(), 0
    while (at := _BETWEEN_RECORDS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            skipped[UNREADABLE] += 1
            at = text.find("\n[", at) + 1 or len(text)
            continue
        inner = value.get("trials") if isinstance(value, dict) else None
        for record in inner if isinstance(inner, list) else [value]:
            if isinstance(record, dict):
                records.append({whole(name): cell for name, cell in record.items() if cell not in (None, "")})
    return records


def whole(cell: object) -> str:
    """A cell as text. JSON can spell half a character, which no table can hold."""
    return str(cell).encode(errors="replace").decode()


def structure(cell: Any) -> Any:
    """The list or the object that a cell spells, in JSON or as a Python literal. Anything else stays as it is.

    >>> structure("['The', None]"), structure("[0.31,0.52]"), structure("[sic")
    (['The', None], [0.31, 0.52], '[sic')
    """
    if not isinstance(cell, str) or not cell.startswith(("[", "{")) or len(cell) > _LONGEST_LIST:
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.literal_eval(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return cell


def scalars(record: Record, without: Collection[str | None]) -> dict[str, str]:
    """The cells that hold one value, as text."""
    return {
        name: whole(cell)
        for name, cell in record.items()
        if name not in without and not isinstance(cell, list | dict) and not str(cell).startswith(("[", "{"))
    }
