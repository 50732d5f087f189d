"""Tables on their way out."""

from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wordcost.core.storage import writing

_BLOCK_ROWS = 20_000


def write_tsv(table: pd.DataFrame, stream: TextIO) -> None:
    """For programs: cells as they are, quoted only if they hold a quotation mark; missing ones empty."""
    stream.write("\t".join(map(_cell, table.columns)) + "\n")
    # Columns have few distinct values, so each is spelt once.
    spelt = [
        (codes, pa.array([*map(_cell, values.tolist()), ""]))
        for codes, values in (pd.factorize(table[name]) for name in table)
    ]
    for start in range(0, len(table), _BLOCK_ROWS):
        cells = [values.take(codes[start : start + _BLOCK_ROWS] % len(values)) for codes, values in spelt]
        lines = pc.binary_join_element_wise(*cells, "\t")
        print(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_py(), file=stream)


def _cell(value: object) -> str:
    text = f"{value:.10g}" if isinstance(value, float) else str(value)
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in '"\t\n') else text


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """For spreadsheets: text that would be run as a formula gets a leading apostrophe."""
    text = table.select_dtypes(exclude=["number", "bool"])
    decimals = {name: _spelt(table[name]) for name in table.select_dtypes("float64")}
    safe = table.assign(**{name: text[name].map(_inert) for name in text} | decimals).rename(columns=_inert)
    with writing(path) as scratch:
        safe.to_csv(scratch, index=False, lineterminator="\n", encoding="utf-8-sig")


def _spelt(values: pd.Series) -> np.ndarray:
    """A predictor has the same value for every reader, so each is spelt once."""
    codes, distinct = pd.factorize(values)
    return np.array([*map(repr, distinct.tolist()), ""], dtype=object)[codes]


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
