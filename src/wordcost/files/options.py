"""The settings with which a user's table is read."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from wordcost.core.options import Options
from wordcost.files.source import Source, read_source


class TableOptions(Options):
    """How a user's table was saved, where the file itself does not tell."""

    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None

    def read(self, path: Path, expected: Collection[str]) -> Source:
        """Read a table with these settings."""
        return read_source(path, expected, encoding=self.encoding, decimal=self.decimal, sheet=self.sheet)
