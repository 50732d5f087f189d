"""What the predictors that read a user's table share: its keys, and placing its rows on the words."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self, cast

import pandas as pd
from pydantic import BeforeValidator, Field, field_validator, model_validator

from wordcost.catalogue.definitions import NormsSection, dataset, definition, entries
from wordcost.core.columns import Column, Combine
from wordcost.core.errors import suggest, warn
from wordcost.core.keys import WORD_KEY, check_key, match_rows
from wordcost.core.options import ExistingPath, as_list, check_roles
from wordcost.files.options import TableOptions
from wordcost.files.source import Source, read_source
from wordcost.predictors.knowledge.placing import Placing
from wordcost.predictors.predictor import Predictor

_RULES: dict[str | None, Combine] = {"length": "sum", "log_frequency": "mean"}


class FromFile(Predictor, TableOptions):
    """`columns` maps the `roles` to the file's own headers."""

    roles: ClassVar[tuple[str, ...]] = (*WORD_KEY, "word")
    path: ExistingPath
    columns: dict[str, str] = {}

    @field_validator("columns")
    @classmethod
    def _spelt_right(cls, columns: dict[str, str]) -> dict[str, str]:
        return check_roles(columns, cls.roles)

    @property
    def file_name(self) -> str:
        return self.path.name

    def header(self, role: str) -> str:
        return self.columns.get(role, role)


class ByPosition(FromFile):
    """A row for each word of some texts: in the file `path`, or in the public table `name`."""

    path: ExistingPath | None = None  # type: ignore[assignment]
    name: str | None = None
    match_texts: Literal["text_id", "words"] = "text_id"

    @model_validator(mode="after")
    def _one_table(self) -> Self:
        public = [name for name in entries("reading") if definition(name).norms] if self.name else []
        if self.name and self.name not in public:
            raise ValueError(f"There are no public norms {self.name!r}. {suggest(self.name, public)}")
        if not (self.path or self.name):
            raise ValueError("The key 'path' is missing. Add it, or the name of public norms.")
        return self

    @property
    def file_name(self) -> str:
        return self.name or super().file_name

    def header(self, role: str) -> str:
        norms = definition(self.name).norms if self.name else None
        return ((norms.columns if norms else {}) | self.columns).get(role, role)

    def open(self) -> Source:
        expected = [self.header(role) for role in self.roles]
        if not self.name:
            return self.read(cast(Path, self.path), expected)
        entry = definition(self.name)
        path = self.path or dataset(self.name).get(entry.files[0].name)
        return read_source(path, expected, encoding=self.encoding or cast(NormsSection, entry.norms).encoding)

    def by_position(self, source: Source, words: pd.DataFrame, values: dict[str, pd.Series]) -> pd.DataFrame:
        """The file's values on this corpus's words. A row that repeats another in all that is read counts once."""
        keys = {"text_id": source.keys(self.header("text_id")), "position": source.integers(self.header("position"))}
        is_by_words = bool(self.name) or self.match_texts == "words"
        if is_by_words or "word" in self.columns or source.find("word"):
            keys["word"] = source.labels(self.header("word"))
        rows, found = pd.DataFrame(keys), pd.DataFrame(values)
        rows = rows[~pd.concat([rows, found], axis=1, ignore_index=True).duplicated()]
        check_key(rows, list(keys), source.path)
        ours = rows["text_id"].isin(words["text_id"]) | is_by_words
        rows = rows[ours] if ours.any() else rows
        if "word" in rows and "word" in words:
            placing = Placing(rows, words, source.path)
            lines = placing.by_words() if is_by_words else placing.by_name()
        else:
            if "word" not in rows:
                warn(f"{source.path.name} has no word column, so its positions cannot be checked against the text.")
            check_key(rows, WORD_KEY, source.path)
            lines = pd.Series(rows.index, words.index[match_rows(rows, words, WORD_KEY, source.path, "the corpus")])
        if lines.empty:
            raise source.error("None of its texts is in the corpus.", "Use norms for these texts.")
        if len(lines) < len(words):
            warn(f"{self.file_name} has rows for {len(lines):,} of {len(words):,} words; the rest are missing.")
        return words.loc[lines.index, WORD_KEY].join(found.loc[lines].set_axis(lines.index))


class Values(FromFile):
    """`values` names the columns to take; the rest declares what they mean."""

    values: Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)]
    unit: str = ""
    description: str = ""
    combine: Combine = "sum"
    label: str = ""
    type: Literal["number", "factor"] = "number"
    replaces: Literal["length", "log_frequency"] | None = None

    @field_validator("values")
    @classmethod
    def _not_keys(cls, values: list[str]) -> list[str]:
        if {*WORD_KEY, "word"} & set(values):
            raise ValueError("text_id, position and word identify a row, and are not values.")
        return list(dict.fromkeys(values))

    @model_validator(mode="after")
    def _one_value(self) -> Self:
        if (self.replaces or self.label) and len(self.values) > 1:
            raise ValueError("With replaces or label, values names one column.")
        if self.replaces and self.type == "factor":
            raise ValueError(f"A factor cannot replace {self.replaces}.")
        return self

    def replaced_columns(self) -> dict[str, str]:
        """Length or frequency, if the user's values stand for it."""
        return {self.replaces: self.values[0]} if self.replaces else {}

    def column(self, name: str, *, incremental: bool) -> Column:
        """By default a replacement combines like the original, and a factor by its anchor."""
        usual: Combine = "anchor" if self.type == "factor" else _RULES.get(self.replaces, self.combine)
        return Column(
            name=name,
            unit=self.unit,
            description=self.description or f"{name} from {self.file_name}.",
            combine=self.combine if "combine" in self.model_fields_set else usual,
            incremental=incremental,
            label=self.label,
            type=self.type,
        )

    def read_values(self, source: Source) -> dict[str, pd.Series]:
        """An empty cell is missing."""
        if self.type == "factor":
            return {name: source.text(name).mask(source.text(name) == "") for name in self.values}
        return {name: source.numbers(name) for name in self.values}
