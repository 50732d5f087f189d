"""A corpus as an archive holds it: its tables as they were read, with no need of its original files."""

from pathlib import Path
from typing import Any

from wordcost.core.columns import Column
from wordcost.core.options import ExistingPath
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.faults import Flaw
from wordcost.corpora.reader import Reader
from wordcost.corpora.words import texts_of
from wordcost.files.sealed import Seal

_TABLES = ("words", "readings", "fixations", "trials", "participants")


class _Description(Seal):
    """The fields of a `Corpus` that are not tables. Each of the `flaws` is its `reason` and its `times_only`."""

    conventions: str
    exclude: dict[str, Any]
    dropped: tuple[tuple[str, int], ...]
    citation: str
    licence: str
    simulated: bool
    word_means: bool
    about: dict[str, str | float]
    measures: dict[str, dict[str, Any]]
    columns: tuple[Column, ...]
    flaws: list[tuple[str, bool]]


_AS_THEY_ARE = [name for name in _Description.model_fields if name not in (*Seal.model_fields, "flaws")]


def store_corpus(corpus: Corpus, path: Path) -> None:
    """Its notes and faults are not kept, since they name files and readers."""
    tables = {name: table for name in _TABLES if (table := getattr(corpus, name)) is not None}
    tables |= {f"flaw{number}": flaw.rows for number, flaw in enumerate(corpus.flaws, 1)}
    flaws = [(flaw.reason, flaw.times_only) for flaw in corpus.flaws]
    _Description(flaws=flaws, **{name: getattr(corpus, name) for name in _AS_THEY_ARE}).write(path, tables)


class Archived(Reader):
    """`path` is the JSON file that `wordcost archive` wrote for the corpus."""

    path: ExistingPath

    def load(self) -> Corpus:
        """The corpus as it was stored."""
        stored = _Description.read(self.path)
        tables = {name: stored.table(self.path, name) for name in _TABLES if name in {"words", *stored.checksums}}
        flaws = tuple(
            Flaw(reason, stored.table(self.path, f"flaw{number}"), times_only)
            for number, (reason, times_only) in enumerate(stored.flaws, 1)
        )
        details = {name: getattr(stored, name) for name in _AS_THEY_ARE}
        return Corpus(texts=texts_of(tables["words"]), flaws=flaws, **tables, **details)
