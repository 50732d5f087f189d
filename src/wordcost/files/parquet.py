"""Parquet files as text cells."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wordcost.core.errors import InputError
from wordcost.files.disk import MAX_BYTES, too_large


def parquet_cells(data: bytes, path: Path) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """A table, with rows numbered from 1 in place of lines, and the order of the levels of each of its categories."""
    import pyarrow.parquet as parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        if sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)) > MAX_BYTES:
            raise too_large(path, MAX_BYTES)
        return arrow_cells(file.read())
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"The Parquet file cannot be read ({error}).", remedy="Export it again.", path=path) from None


def arrow_cells(table: pa.Table) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The same for a table in memory. Columns of lists are left out."""
    table = table.unify_dictionaries()
    flat = {
        field.name: column
        for field, column in zip(table.schema, table.columns, strict=True)
        if not pa.types.is_nested(field.type)
    }
    columns = {name: _without_nan(column).cast(pa.string()).fill_null("") for name, column in flat.items()}
    orders = {
        name: column.chunk(0).dictionary.drop_null().cast(pa.string()).to_pylist()
        for name, column in flat.items()
        if pa.types.is_dictionary(column.type) and column.num_chunks
    }
    return pa.table(columns).to_pandas().set_axis(pd.RangeIndex(1, table.num_rows + 1)), orders


def _without_nan(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.is_nan(column), None, column) if pa.types.is_floating(column.type) else column
