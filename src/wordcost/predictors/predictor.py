"""What every predictor is: its columns, what it needs, how it is described, and what its values depend on."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd

from wordcost.catalogue.definitions import cited_as
from wordcost.core.columns import Column
from wordcost.core.fingerprints import code_fingerprint, content_fingerprint, table_digest
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import Options
from wordcost.core.storage import digest

_TEXT_COLUMNS = [*WORD_KEY, "word", "start", "end", "sentence", "sentence_position", "language"]
# The checksums or revisions of a predictor's inputs, by name.
Versions = dict[str, str]


@dataclass(frozen=True)
class Method:
    """What the methods say: that the values came from `source`, with these `settings`, citing these BibTeX keys."""

    source: str
    citations: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    revision: str | None = None


class Predictor(Options):
    """The keys of a `[predictors.NAME]` section.

    The keys of a user's own predictor become fields beside these members, so their names are long.
    """

    method_phrase: ClassVar[str]
    method_citations: ClassVar[tuple[str, ...]] = ()
    # The defaults that a study in format 1 keeps, where later formats have better ones.
    first_defaults: ClassVar[dict[str, Any]] = {}

    def declare(self) -> list[Column]:
        """Its columns, before the section's name is put in front of theirs."""
        raise NotImplementedError

    def needed_columns(self) -> list[str]:
        """The columns of other predictors that `compute` finds on the word table."""
        return []

    def replaced_columns(self) -> dict[str, str]:
        """Each built-in column that one of its own replaces."""
        return {}

    def word_columns(self, words: pd.DataFrame) -> list[str]:
        """The columns of the word table that it is given, and so the only ones that its values can depend on."""
        parts = [part for part in dict(self).values() if isinstance(part, Predictor)]
        return list(dict.fromkeys([*_TEXT_COLUMNS, *(name for part in parts for name in part.word_columns(words))]))

    def prepare(self, words: pd.DataFrame) -> Versions | None:
        """Make every quick check. Returns the versions of its inputs if its values are worth caching."""
        self.compute(words)
        return None

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """A table of `text_id`, `position` and its columns."""
        raise NotImplementedError

    def value_fingerprint(self, words: pd.DataFrame, versions: Versions) -> str:
        """A checksum of its code, its settings, its inputs and the words that it reads."""
        settings = content_fingerprint([self, versions, repr(self.declare())])
        return digest(self.code_fingerprint(), settings, table_digest(words))

    def code_fingerprint(self) -> str:
        """A checksum of the code that it can run."""
        return code_fingerprint(type(self).__module__)

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """The works behind these of its columns, behind the public resources that it names, and behind its parts."""
        values = [one for value in dict(self).values() for one in (value if isinstance(value, list) else [value])]
        resources = filter(None, (cited_as(value) for value in values if isinstance(value, str)))
        parts = [key for part in values if isinstance(part, Predictor) for key in part.cited_works(())]
        return [*self.method_citations, *(key for _, keys in resources for key in keys), *parts]

    def describe_method(self, columns: Collection[str], versions: Versions) -> Method:
        """Only the settings that the study gave are stated, since a default may not apply."""
        return Method(self.method_phrase, list(dict.fromkeys(self.cited_works(columns))), self.given_settings())

    def given_settings(self) -> dict[str, Any]:
        """The settings that the study gave, and those of its parts."""
        given = {key: value for key, value in self if key in self.model_fields_set}
        return {key: value.given_settings() if isinstance(value, Predictor) else value for key, value in given.items()}
