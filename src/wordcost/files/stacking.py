"""A folder of tables with the same columns, such as one for each participant, as one table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from wordcost.core.errors import InputError
from wordcost.files.source import Source

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".rda", ".rds")


@dataclass(frozen=True)
class Stacked(Source):
    """Its rows are numbered from 0, and `places` gives each one's file and line."""

    places: pd.Index = field(default_factory=lambda: pd.Index([]))

    def error(self, cause: str, remedy: str, line: int | None = None) -> InputError:
        path, line = (self.path, None) if line is None else self.places[line]
        return InputError(cause, remedy=remedy, path=path, line=line and int(line))


def read_folder(folder: Path, read: Callable[[Path], Source]) -> Source:
    """Its own tables, in order of name. Hidden files and folders within it do not count."""
    names = [path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith((".", "~$"))]
    sources = [read(path) for path in names if path.name.lower().removesuffix(".gz").endswith(_SUFFIXES)]
    if not sources:
        raise InputError("This folder holds no tables.", remedy="Name a table, or a folder of them.", path=folder)
    first = sources[0]
    for source in sources:
        if differing := sorted(set(source.cells) ^ set(first.cells)):
            cause = f"Its columns differ from those of {first.path.name}: {', '.join(differing[:5])}."
            raise source.error(cause, "Keep only tables of one kind in the folder.")
    cells = pd.concat({source.path: source.cells for source in sources})
    stored = [source.stored for source in sources]
    return Stacked(
        folder,
        cells.reset_index(drop=True),
        first.decimal,
        any(source.semicolons for source in sources),
        None if any(one is None for one in stored) else pd.concat(stored, ignore_index=True),
        bare_na=all(source.bare_na for source in sources),
        places=cells.index,
    )
