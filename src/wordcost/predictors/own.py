"""The user's own values: columns and cloze counts by position, and norms by spelling."""

from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, field_validator, model_validator

from wordcost.core.columns import Column, Combine
from wordcost.core.errors import warn
from wordcost.core.keys import WORD_KEY, check_key, match_rows
from wordcost.core.options import ExistingPath, as_list, check_roles
from wordcost.core.text import bare, fold
from wordcost.files.options import TableOptions
from wordcost.files.source import Source
from wordcost.predictors.predictor import Predictor

_RULES: dict[str | None, Combine] = {"length": "sum", "log_frequency": "mean"}


class _FromFile(Predictor, TableOptions):
    """`columns` maps the `roles` to the file's own headers."""

    roles: ClassVar[tuple[str, ...]] = (*WORD_KEY, "word")
    path: ExistingPath
    columns: dict[str, str] = {}

    @field_validator("columns")
    @classmethod
    def _spelt_right(cls, columns: dict[str, str]) -> dict[str, str]:
        return check_roles(columns, cls.roles)

    def header(self, role: str) -> str:
        return self.columns.get(role, role)

    def open(self) -> Source:
        return self.read(self.path, [self.header(role) for role in self.roles])

    def by_position(self, source: Source, words: pd.DataFrame, values: dict[str, pd.Series]) -> pd.DataFrame:
        """The file's rows for this corpus's texts, checked word by word."""
        table = pd.DataFrame(
            {
                "text_id": source.keys(self.header("text_id")),
                "position": source.integers(self.header("position")),
            }
        )
        check_key(table, WORD_KEY, self.path)
        if "word" in self.columns or source.find("word"):
            table["word"] = source.labels(self.header("word"))
        else:
            warn(f"{self.path.name} has no word column, so its positions cannot be checked against the text.")
        ours = table["text_id"].isin(words["text_id"])
        table = table[ours] if ours.any() else table
        match_rows(table, words, WORD_KEY, self.path, "the corpus")
        if len(table) < len(words):
            warn(f"{self.path.name} has rows for {len(table):,} of {len(words):,} words; the rest are missing.")
        return table[WORD_KEY].assign(**values)


class _Values(_FromFile):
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
            description=self.description or f"{name} from {self.path.name}.",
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


class TablePredictor(_Values):
    """Values computed elsewhere, with one row for each `text_id` and `position`."""

    method_phrase: ClassVar[str] = "a table of values for each word"
    incremental: bool = False

    def declare(self) -> list[Column]:
        """The chosen columns."""
        return [self.column(name, incremental=self.incremental) for name in self.values]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Read the file and check it against the text."""
        source = self.open()
        return self.by_position(source, words, self.read_values(source))


class NormsPredictor(_Values):
    """Norms looked up by word, in lower case and without outer punctuation."""

    method_phrase: ClassVar[str] = "a table of lexical norms"
    roles: ClassVar[tuple[str, ...]] = ("word",)
    combine: Combine = "mean"
    duplicates: Literal["refuse", "sum", "mean", "max", "first"] = "refuse"
    default: float | None = None

    @model_validator(mode="after")
    def _levels_do_not_add_up(self) -> Self:
        if self.type == "factor" and (self.duplicates not in ("refuse", "first") or self.default is not None):
            raise ValueError('A factor has no default, and its duplicates are "refuse" or "first".')
        return self

    def declare(self) -> list[Column]:
        """The chosen columns."""
        return [self.column(name, incremental=True) for name in self.values]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Look every word up, and report how many were found."""
        source = self.read(self.path, [self.header("word"), *self.values])
        norms = pd.DataFrame(self.read_values(source))
        norms = norms.assign(word=source.text(self.header("word")).map(fold)).query("word != ''")
        spellings = words["word"].map(lambda word: bare(fold(word)))
        norms = norms[norms["word"].isin(spellings)]
        if self.duplicates == "refuse":
            check_key(norms, ["word"], self.path, 'Keep one, or set duplicates = "sum", "mean", "max" or "first".')
        by_word = norms.groupby("word")
        merged = (
            by_word.sum(min_count=1)
            if self.duplicates == "sum"
            else by_word.agg("first" if self.duplicates == "refuse" else self.duplicates)
        )
        values = merged.reindex(spellings).set_axis(words.index)
        for name, found in values.count().items():
            if not found:
                raise source.error(
                    f"No word of the corpus has a value for {name}.",
                    "Check the language and the word column.",
                )
            if found < len(words):
                rest = "are missing" if self.default is None else f"get {self.default:g}"
                warn(
                    f"{self.path.name} gives {name} for {found:,} of {len(words):,} words "
                    f"({found / len(words):.1%}); the rest {rest}."
                )
        return words[WORD_KEY].join(values if self.default is None else values.fillna(self.default))


class ClozePredictor(_FromFile):
    """For each word, how many people guessed it (`count`) of how many who tried (`total`)."""

    method_phrase: ClassVar[str] = "cloze responses"
    roles: ClassVar[tuple[str, ...]] = (*WORD_KEY, "word", "count", "total")
    smoothing: float = Field(0.5, gt=0)

    def declare(self) -> list[Column]:
        """The probability on three scales."""
        formula = f"(count + {self.smoothing:g}) / (total + {2 * self.smoothing:g})"
        return [
            Column(
                name="probability",
                description=f"Cloze probability, {formula}.",
                combine="mean",
                incremental=True,
            ),
            Column(name="surprisal", unit="bit", description="-log2 of the cloze probability.", incremental=True),
            Column(
                name="logit",
                description="Natural log-odds of the cloze probability.",
                combine="mean",
                incremental=True,
            ),
        ]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Smooth the counts, so that a word that nobody guessed has a finite surprisal."""
        source = self.open()
        count, total = source.numbers(self.header("count")), source.numbers(self.header("total"))
        impossible = (count < 0) | (count > total) | (count % 1 > 0)
        source.refuse(
            self.header("count"),
            impossible,
            "is not a whole number from 0 to the total",
            "Give counts, not proportions.",
        )
        p = ((count + self.smoothing) / (total + 2 * self.smoothing)).where(total > 0)
        return self.by_position(
            source, words, {"probability": p, "surprisal": -np.log2(p), "logit": np.log(p / (1 - p))}
        )
