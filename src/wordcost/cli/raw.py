"""`read`."""

import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wordcost.cli.common import Encoding
from wordcost.core.errors import InputError

Format = Annotated[
    str | None,
    Option(help="ibex, pcibex, linger, jspsych, psychopy, dmdx, motr, asc or da1. By default it is recognised."),
]
Areas = Annotated[Path | None, Option(help="For asc and da1, the areas or regions.")]
Patterns = Annotated[list[str] | None, Option(help="What a trial's label says, as in 'RRC{item}_{condition}'.")]
Columns = Annotated[list[str] | None, Option(metavar="NAME=HEADER", help="Your name for a column.")]
Keys = Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="Any other key that the format has in a study.")]


def read(
    files: Annotated[list[Path], Argument(metavar="FILES...", help="Raw files, or a folder of participants.")],
    format: Format = None,
    table: Annotated[str | None, Option(help="readings, fixations or trials.")] = None,
    areas: Areas = None,
    pattern: Patterns = None,
    column: Columns = None,
    key: Keys = None,
    encoding: Encoding = None,
) -> None:
    """Print an experiment's raw files as one tidy TSV table, with nothing trimmed."""
    from wordcost.core.options import choose
    from wordcost.corpora.raw.reading import TABLES, pick_table, raw_reader, untrimmed
    from wordcost.files.export import write_tsv
    from wordcost.gaze.readings import measures

    choose(table or "trials", TABLES, "table")
    reader = raw_reader(files, format, reader_options(areas, pattern, column, key, encoding))
    tables = untrimmed(reader)
    if tables.readings is None and (table == "readings" or (table is None and tables.words is not None)):
        write_tsv(tables.with_trials(measures(reader.assemble(tables))), sys.stdout)
    else:
        write_tsv(pick_table(tables, table), sys.stdout)


def reader_options(areas: Areas, pattern: Patterns, column: Columns, key: Keys, encoding: Encoding) -> dict[str, Any]:
    """The keys of a corpus's section that the command line gives."""
    options = {"areas": areas, "pattern": pattern, "columns": named_columns(column), "encoding": encoding}
    given = {name: _value(text) for name, text in _pairs(key, "--key")}
    return given | {name: value for name, value in options.items() if value}


def named_columns(given: list[str] | None) -> dict[str, str | list[str]]:
    """An identifier that is named more than once is made of all those columns."""
    headers: dict[str, list[str]] = {}
    for name, header in _pairs(given, "--column"):
        headers.setdefault(name, []).append(header)
    return {name: own[0] if len(set(own)) == 1 else own for name, own in headers.items()}


def _pairs(given: list[str] | None, option: str) -> list[tuple[str, str]]:
    for pair in given or ():
        if "=" not in pair:
            raise InputError(f"{option} {pair!r} cannot be read.", remedy="Write a name, = and its value.")
    return [(name.strip(), value.strip()) for name, _, value in (pair.partition("=") for pair in given or ())]


def _value(text: str) -> Any:
    """As in a study file, except that text needs no quotation marks."""
    try:
        return tomllib.loads(f"key = {text}")["key"]
    except (ValueError, RecursionError):
        return text
