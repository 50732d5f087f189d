"""Excel workbooks and Parquet files as text cells."""

import io
import warnings
import zipfile
from collections.abc import Collection
from pathlib import Path

import pandas as pd
import pyarrow as pa

from wordcost.core.errors import InputError, suggest
from wordcost.files.delimited import HEAD_ROWS, Row, matches
from wordcost.files.disk import MAX_BYTES


def workbook_rows(data: bytes, path: Path, expected: Collection[str], sheet: str | None, decimal: str) -> list[Row]:
    """The rows of the named sheet, or of the only one that has the expected columns."""
    sheets = _sheets(data, path, decimal)
    if sheet is not None:
        if sheet not in sheets:
            raise InputError(f"There is no sheet {sheet!r}.", remedy=suggest(sheet, sheets), path=path)
        return sheets[sheet]
    merit = {
        name: max(matches(cells, expected) for _, cells in rows[:HEAD_ROWS])
        for name, rows in sheets.items()
        if any(any(cells) for _, cells in rows)
    }
    best = [name for name in merit if merit[name] == max(merit.values())]
    if len(best) > 1:
        raise InputError(
            f"Several sheets could be the table: {', '.join(best)}.",
            remedy="Name one with the sheet option.",
            path=path,
        )
    return sheets[best[0]] if best else []


def _sheets(data: bytes, path: Path, decimal: str) -> dict[str, list[Row]]:
    import openpyxl

    def spelt(cell: object) -> str:
        """True numbers get the decimal mark that the numbers stored as text are said to have."""
        return "" if cell is None else str(cell).replace(".", decimal) if isinstance(cell, float) else str(cell)

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
            raise ValueError("it unpacks to over 2 GB")
        with warnings.catch_warnings(action="ignore"):  # They are about styles, which are not read.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some writers record too small a range.
                rows = [list(map(spelt, row)) for row in sheet.values]
                width = max(map(len, rows), default=0)
                sheets[sheet.title] = [(i, row + [""] * (width - len(row))) for i, row in enumerate(rows, 1)]
            return sheets
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError(
            f"The file is not a readable Excel workbook ({error}).",
            remedy="Save the table as .xlsx or .csv.",
            path=path,
        ) from None


def parquet_cells(data: bytes, path: Path) -> pd.DataFrame:
    """A Parquet table, with rows numbered from 1 in place of lines."""
    import pyarrow.parquet as parquet

    try:
        table = parquet.ParquetFile(pa.BufferReader(data)).read()
        columns = {
            field.name: column.cast(pa.string()).fill_null("")
            for field, column in zip(table.schema, table.columns, strict=True)
            if not pa.types.is_nested(field.type)
        }
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file cannot be read ({error}).", remedy="Export it again.", path=path) from None
    return pa.table(columns).to_pandas().set_axis(pd.RangeIndex(1, table.num_rows + 1))
