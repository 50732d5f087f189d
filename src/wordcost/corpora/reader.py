"""What every corpus reader is: settings, and a way to load the corpus that they describe."""

from pathlib import Path
from typing import ClassVar

from wordcost.core.options import Options
from wordcost.corpora.corpus import Corpus


class Reader(Options):
    """The keys of a `[corpora.NAME]` section. `headers` are those that a format's files may have for each column."""

    headers: ClassVar[dict[str, tuple[str, ...]]] = {}

    def load(self) -> Corpus:
        """Read and check the corpus. A mistake in a few rows is recorded in its `faults`, and not raised."""
        raise NotImplementedError

    def public_files(self) -> list[tuple[str, str, Path]]:
        """The dataset, name and place of each published file that the reader uses and that is on this computer."""
        return []
