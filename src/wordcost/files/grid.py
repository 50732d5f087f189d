"""From numbered rows to a table: find the header, and check every row against it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wordcost.core.errors import InputError, warn
from wordcost.files.delimited import Body, Row
from wordcost.files.dialect import HEAD_ROWS
from wordcost.files.header_names import matches

_BLOCK_ROWS = 20_000


def assemble(
    rows: Iterable[Row],
    path: Path,
    expected: Collection[str],
    shortcut: Callable[[int, int], Body | None] | None = None,
    *,
    from_r: bool = False,
) -> tuple[pd.DataFrame, list[str]]:
    """Trimmed text cells under their headers, indexed by line, and the whole header, its empty cells included.

    Title rows and empty rows are left out.
    """
    filled = ((line, cells) for line, cells in rows if "".join(cells).strip())
    head = list(islice(filled, HEAD_ROWS))
    if not head:
        raise InputError("The file is empty.", remedy="Give a table with a header row.", path=path)
    start = _header_index([cells for _, cells in head], expected)
    header = _header(head[start], [cells for _, cells in head[start + 1 :]], path, from_r)
    body = head[start + 1 :]
    if not body:
        raise InputError("The table has a header and no rows.", remedy="Add the data.", path=path)
    quick = shortcut(body[0][0], len(header)) if shortcut else None
    cells, lines = quick or _row_by_row(chain(body, filled), header, path)
    cells = pc.utf8_trim_whitespace(cells)
    columns = {name: cells.take(np.arange(i, len(cells), len(header))) for i, name in enumerate(header) if name}
    return _without_repeated_header(pa.table(columns).to_pandas().set_axis(pd.Index(lines)), path), header


def _without_repeated_header(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Files that were joined end to end bring their headers with them."""
    if len(table.columns) < 2:
        return table
    suspects = table[table.iloc[:, 0].isin(table.columns)]
    headers = suspects[suspects.isin(table.columns).all(axis=1)]
    headers = headers[headers.nunique(axis=1) == len(table.columns)] if len(headers) else headers
    if headers.empty:
        return table
    if (reordered := (headers != table.columns.tolist()).any(axis=1)).any():
        cause = "This is the header again, with its columns in another order, as if two files were joined."
        raise InputError(cause, remedy="Join them by their columns' names.", path=path, line=int(reordered.idxmax()))
    if len(headers) == len(table):
        raise InputError("The table has a header and no rows.", remedy="Add the data.", path=path)
    warn(
        f"The table's header comes again on line {headers.index[0]}, as if files were joined. "
        "Every such line is left out."
    )
    return table.drop(index=headers.index)


def _row_by_row(rows: Iterable[Row], header: list[str], path: Path) -> Body:
    blocks, lines = [], []
    flat: list[str] = []
    for line, cells in rows:
        flat += cells if len(cells) == len(header) else _fit_width(cells, header, path, line)
        lines.append(line)
        if len(lines) % _BLOCK_ROWS == 0:
            blocks.append(pa.array(flat, pa.large_string()))
            flat = []
    return pa.concat_arrays([*blocks, pa.array(flat, pa.large_string())]), np.array(lines)


def _header_index(head: list[list[str]], expected: Collection[str]) -> int:
    found = [matches(cells, expected) for cells in head]
    counts = [sum(bool(cell.strip()) for cell in cells) for cells in head]
    usual = Counter(counts).most_common(1)[0][0]
    # A title may happen to be a column's name, but it does not span the table.
    wide = [i for i, count in enumerate(counts) if count >= min(usual, max(2, usual // 2))]
    return max(wide, key=lambda i: (found[i] > 0 and not any(cell.strip().isdigit() for cell in head[i]), found[i], -i))


def _header(row: Row, body: list[list[str]], path: Path, from_r: bool) -> list[str]:
    line, cells = row
    header = [cell.strip() for cell in cells]
    for name, count in Counter(header).items():
        if name and count > 1:
            raise InputError(f"Two columns are called {name!r}.", remedy="Rename one.", path=path, line=line)
    # R's write.table gives the column of row names no header. Joined files repeat the header, and the names.
    first = body[: body.index(cells)] if cells in body else body
    named = bool(first) and all(len(row) == len(header) + 1 for row in first)
    if named and len({row[0] for row in first}) == len(first):
        numbered = all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", row[0]) for row in first) and any(row[-1] for row in first)
        if numbered or (from_r and any(row[-1] for row in first)):
            return ["", *header]
    return header


def _fit_width(cells: list[str], header: list[str], path: Path, line: int) -> list[str]:
    """Forgive a delimiter at the end of a line, and nothing else."""
    if ["", *cells] == header:  # The header again, in a file with R's row names.
        return header
    if "".join(cells[len(header) :]).strip() or any(header[len(cells) :]):
        raise InputError(
            f"This row has {len(cells)} cells, and the header has {len(header)}.",
            remedy="Put quotes around a cell that holds the separator; complete or remove a short row.",
            path=path,
            line=line,
        )
    return (cells + [""] * len(header))[: len(header)]
