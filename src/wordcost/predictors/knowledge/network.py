"""What the predictors that read with a neural model share: which model, and what it is given to read."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import pandas as pd
from pydantic import AfterValidator, Field, field_validator, model_validator

from wordcost.core.columns import Column
from wordcost.core.errors import InputError, suggest
from wordcost.language.networks.hub import ModelName, ModelVersion, resolve_model
from wordcost.language.networks.windows import Context
from wordcost.predictors.predictor import Method, Predictor, Versions

TOKENS = Column(name="n_tokens", unit="token", description="The word's tokens, for that model.", incremental=True)
Distinct = AfterValidator(lambda values: sorted(set(values)))


def model_citations(model: object) -> list[str]:
    """What to cite for a model on the hub, where wordcost knows."""
    return ["radford2019"] if re.fullmatch("(openai-community/)?gpt2(-medium|-large|-xl)?", str(model)) else []


class NetworkPredictor(Predictor):
    """`model` is a name on the Hugging Face hub, or a folder. A prefix is read before each context, and not scored."""

    model: ModelName
    revision: str | None = None
    context: Context = "text"
    window: int | None = Field(None, ge=8)
    prefix: str = ""
    prefix_column: str | None = None

    @field_validator("context", mode="before")
    @classmethod
    def _known_context(cls, context: Any) -> Any:
        if context not in ("text", "sentence") and not str(context).isdecimal():
            raise ValueError('Give "text", "sentence" or a number of words.')
        return context

    @model_validator(mode="after")
    def _one_prefix(self) -> Self:
        if self.prefix and self.prefix_column:
            raise ValueError("Give either prefix or prefix_column.")
        return self

    @cached_property
    def version(self) -> ModelVersion:
        """The model's exact version."""
        return resolve_model(self.model, self.revision)

    @property
    def seen(self) -> str:
        """The context, in words."""
        seen = f"the last {self.context} words" if isinstance(self.context, int) else f"the {self.context} so far"
        return f"a prefix and {seen}" if self.prefix or self.prefix_column else seen

    def word_columns(self, words: pd.DataFrame) -> list[str]:
        """The prefixes too."""
        if self.prefix_column and self.prefix_column not in words:
            cause = f"The words have no column {self.prefix_column!r}."
            raise InputError(cause, remedy=suggest(self.prefix_column, words.columns))
        return list(dict.fromkeys([*super().word_columns(words), self.prefix_column or "word"]))

    def prefixes(self, words: pd.DataFrame) -> list[str]:
        """The prefix of each word, or none at all."""
        if self.prefix_column:
            return [" ".join(text.split()) for text in words[self.prefix_column].astype("string").fillna("")]
        return [" ".join(self.prefix.split())] * len(words) if self.prefix else []

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The model's revision."""
        return self.version.record

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """The model's too, if it is known."""
        return [*self.method_citations, *model_citations(self.model)]

    def describe_method(self, columns: Collection[str], versions: Versions) -> Method:
        """With the model's exact revision."""
        return replace(super().describe_method(columns, versions), revision=next(iter(versions.values()), None))
