"""Tables on their way out."""

from pathlib import Path
from typing import TextIO

import pandas as pd

from wordcost.files.disk import writing


def write_tsv(table: pd.DataFrame, stream: TextIO) -> None:
    """For programs: cells as they are, quoted only if they hold a quotation mark; missing ones empty."""
    table.to_csv(stream, sep="\t", index=False, lineterminator="\n", float_format="%.10g")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """For spreadsheets: text that would be run as a formula gets a leading apostrophe."""
    text = table.select_dtypes(exclude=["number", "bool"])
    safe = table.assign(**{name: text[name].map(_inert) for name in text}).rename(columns=_inert)
    with writing(path) as scratch:
        safe.to_csv(scratch, index=False, lineterminator="\n", encoding="utf-8-sig")


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
