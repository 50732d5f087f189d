"""A predictor as an archive holds it: its values, with no need of its model or its training data."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from wordcost.core.columns import Column
from wordcost.core.errors import InputError
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import ExistingPath
from wordcost.core.storage import digest
from wordcost.files.sealed import Seal
from wordcost.predictors.predictor import Method, Predictor, Versions


class _Description(Seal):
    """What the original predictor declared, and a checksum of the `words` that it scored."""

    columns: list[Column]
    replaced: dict[str, str]
    method: Method
    words: str


def _checksum(words: pd.DataFrame) -> str:
    return digest(*("\t".join(words[name].astype("str")) for name in words.filter([*WORD_KEY, "word"])))


def store_predictor(predictor: Predictor, method: Method, scored: pd.DataFrame, path: Path) -> None:
    """`scored` is the word table with the predictor's columns. The words themselves are not stored."""
    columns = predictor.declare()
    stored = _Description(
        columns=columns, replaced=predictor.replaced_columns(), method=method, words=_checksum(scored)
    )
    stored.write(path, {"values": scored[[*WORD_KEY, *(column.name for column in columns)]]})


class ArchivedPredictor(Predictor):
    """`path` is the JSON file that `wordcost archive` wrote for the predictor."""

    method_phrase: ClassVar[str] = "values stored in an archive"
    path: ExistingPath

    @cached_property
    def _stored(self) -> _Description:
        return _Description.read(self.path)

    def declare(self) -> list[Column]:
        """The original's columns."""
        return self._stored.columns

    def replaced_columns(self) -> dict[str, str]:
        """Those that the original replaced."""
        return self._stored.replaced

    def describe_method(self, columns: Collection[str], versions: Versions) -> Method:
        """The methods tell how the values were first computed."""
        return self._stored.method

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """The stored values, if these are the words that they were computed for."""
        if _checksum(words) != self._stored.words:
            cause = "These values were computed for other words than the corpus has."
            raise InputError(cause, remedy="Use the files whose checksums manifest.json gives.", path=self.path)
        return self._stored.table(self.path, "values")
