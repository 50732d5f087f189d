"""Raw files as tidy tables."""

import os
from collections.abc import Sequence
from typing import Any

import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.options import choose, parse_options
from wordcost.corpora.raw.base import RawReader
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.registry import RAW_FORMATS, READERS
from wordcost.files.recognition import raw_format

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
TABLES = dict.fromkeys(("readings", "fixations", "trials"))


def read_raw(path: Paths, *, format: str | None = None, table: str | None = None, **options: Any) -> pd.DataFrame:
    r"""Every row of an experiment's raw files, practice and fillers too, with nothing trimmed.

    Form answers and addresses are left out.

    Args:
        path: A file, a folder of them, or a list.
        format: The program that wrote them, such as `ibex`, `pcibex`, `linger` or `asc`. By default it is recognised.
        table: `readings`, `fixations` or `trials`. By default the readings, or an eye tracker's fixations.
        **options: The format's keys in a study, such as `pattern`, `columns` and `areas`.

    >>> from pathlib import Path
    >>> _ = Path("1.dat").write_text("1 gap 4 a 0 The_dog NP 412\n1 gap 4 a 1 barked. V 380\n1 gap 4 a ? Y 1 950\n")
    >>> read_raw("1.dat", format="linger")[["position", "word", "reading_time", "accuracy"]].values.tolist()
    [[1, 'The dog', 412.0, 1.0], [2, 'barked.', 380.0, 1.0]]
    """
    choose(table or "trials", TABLES, "table")
    return pick_table(untrimmed(raw_reader(path, format, options)), table)


def raw_reader(path: Paths, format: str | None, options: dict[str, Any]) -> RawReader:
    """The reader of these files. The language has no bearing on what they hold."""
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    if format is None and (format := next(filter(None, map(raw_format, paths)), None)) is None:
        raise InputError("The files' format was not recognised.", remedy=f"Name it: {', '.join(RAW_FORMATS)}.")
    choose(format, RAW_FORMATS, "format of raw files")
    reader = parse_options(READERS[format], {"language": "en", **options, "path": paths})
    assert isinstance(reader, RawReader)
    return reader


def untrimmed(reader: RawReader) -> RawTables:
    """A reader's tables. There is no ledger here, so the lines that could not be read get a warning."""
    tables = reader.tables()
    if tables.dropped:
        warn(f"Some rows are left out: {'; '.join(f'{reason} ({rows:,})' for reason, rows in tables.dropped)}.")
    return tables


def pick_table(tables: RawTables, name: str | None) -> pd.DataFrame:
    """One of the tables, with its trials' columns."""
    if name == "trials":
        return tables.trials
    if tables.readings is not None and name != "fixations":
        return tables.with_trials(tables.readings)
    if tables.fixations is not None and name != "readings":
        return tables.with_trials(tables.fixations)
    if name == "fixations":
        raise InputError("These files hold no fixations.", remedy="Ask for the readings or the trials.")
    raise InputError("These files hold fixations.", remedy="For their measures, call measures(load_corpus(...)).")
