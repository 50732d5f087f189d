"""Excel workbooks as text cells, with what each cell was stored as."""

import io
import warnings
import zipfile
from collections.abc import Collection
from enum import IntEnum
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.core.errors import InputError, suggest
from wordcost.files.delimited import Row
from wordcost.files.dialect import HEAD_ROWS
from wordcost.files.disk import MAX_BYTES
from wordcost.files.grid import assemble
from wordcost.files.header_names import matches

_LAST_ROW, _MOST_CELLS = 2**20, 10**8
_OTHER_ARCHIVES = {"word/document.xml": "a Word document", "content.xml": "an OpenDocument file"}


class Stored(IntEnum):
    """What a spreadsheet made of a cell. `CONVERTED` is a truth value, date or error, or a whole number in a format."""

    TEXT = 0
    WHOLE = 1
    FRACTION = 2
    FORMATTED_FRACTION = 3
    CONVERTED = 4


Sheet = tuple[list[Row], dict[int, list[int]]]


def workbook_cells(
    data: bytes, path: Path, expected: Collection[str], sheet: str | None, decimal: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cells of the named sheet, or of the only one that has the expected columns, and how each was `Stored`."""
    rows, kinds = _choose(_sheets(data, path, decimal), path, expected, sheet)
    cells, header = assemble(rows, path, expected)
    stored = pd.DataFrame([kinds[line] for line in cells.index], index=cells.index, columns=header, dtype="int8")
    return cells, stored[cells.columns]


def _choose(sheets: dict[str, Sheet], path: Path, expected: Collection[str], sheet: str | None) -> Sheet:
    if sheet is not None:
        if sheet not in sheets:
            raise InputError(f"There is no sheet {sheet!r}.", remedy=suggest(sheet, sheets), path=path)
        return sheets[sheet]
    merit = {
        name: max(matches(cells, expected) for _, cells in rows[:HEAD_ROWS])
        for name, (rows, _) in sheets.items()
        if any(any(cells) for _, cells in rows)
    }
    best = [name for name in merit if merit[name] == max(merit.values())]
    if len(best) > 1:
        raise InputError(
            f"Several sheets could be the table: {', '.join(best)}.",
            remedy="Name one with the sheet option.",
            path=path,
        )
    return sheets[best[0]] if best else ([], {})


def _sheets(data: bytes, path: Path, decimal: str) -> dict[str, Sheet]:
    import openpyxl

    try:
        _check_archive(zipfile.ZipFile(io.BytesIO(data)), path)
        with warnings.catch_warnings(action="ignore"):  # They are about styles, which are not read.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return {sheet.title: _read_sheet(sheet, decimal, path) for sheet in book.worksheets}
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError(
            f"The file is not a readable Excel workbook ({error}).",
            remedy="Save the table as .xlsx or .csv.",
            path=path,
        ) from None


def _check_archive(archive: zipfile.ZipFile, path: Path) -> None:
    names = archive.namelist()
    for member, kind in _OTHER_ARCHIVES.items():
        if member in names:
            remedy = "Save a text as plain text (.txt, in UTF-8), or a table as .xlsx or .csv."
            raise InputError(f"This is {kind}.", remedy=remedy, path=path)
    if "[Content_Types].xml" not in names:
        raise InputError("This is a zip archive.", remedy="Unpack it, and name the file in it.", path=path)
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError("it unpacks to over 2 GB")


def _read_sheet(sheet: Any, decimal: str, path: Path) -> Sheet:
    """The rows that hold anything. One cell in a far corner must not cost the memory of all those before it."""
    sheet.reset_dimensions()  # Some writers record too small a range.
    rows, kinds, width = {}, {}, 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        if line > _LAST_ROW:
            raise ValueError("it has more rows than Excel allows")
        if size := max((number for number, cell in enumerate(row, 1) if cell.value is not None), default=0):
            rows[line] = [_spelt(cell.value, decimal) for cell in row[:size]]
            kinds[line] = [int(_stored(cell)) for cell in row[:size]]
            if len(rows) * (width := max(width, size)) > _MOST_CELLS:
                cause = f"The sheet {sheet.title!r} spans over {_MOST_CELLS:,} cells."
                raise InputError(
                    cause, remedy="Clear stray cells far to the right, or save it as .csv.", path=path, line=line
                )
    return (
        [(line, row + [""] * (width - len(row))) for line, row in rows.items()],
        {line: row + [0] * (width - len(row)) for line, row in kinds.items()},
    )


def _spelt(value: object, decimal: str) -> str:
    """True numbers get the decimal mark that the numbers stored as text are said to have."""
    if isinstance(value, float):
        return str(value).replace(".", decimal)
    return "" if value is None else str(value)


def _stored(cell: Any) -> Stored:
    if cell.value is None or (isinstance(cell.value, str) and cell.data_type != "e"):
        return Stored.TEXT
    if cell.data_type != "n":
        return Stored.CONVERTED
    plain = cell.number_format in ("General", "0", "@")
    if isinstance(cell.value, float):
        return Stored.FRACTION if plain else Stored.FORMATTED_FRACTION
    return Stored.WHOLE if plain else Stored.CONVERTED
