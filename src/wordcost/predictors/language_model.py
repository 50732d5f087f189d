"""Surprisal and entropy from a causal neural language model."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd
from pydantic import Field, field_validator

from wordcost.core.columns import Column
from wordcost.core.keys import WORD_KEY
from wordcost.language.hub import ModelName, ModelVersion, resolve_model
from wordcost.language.windows import Context
from wordcost.predictors.predictor import Method, Predictor, Versions

_CORRECTION = ("pimentel2024", "oh2024")


def model_citations(model: object) -> list[str]:
    """What to cite for a model on the hub, where wordcost knows."""
    return ["radford2019"] if re.fullmatch("(openai-community/)?gpt2(-medium|-large|-xl)?", str(model)) else []


class LanguageModelPredictor(Predictor):
    """`model` is a name on the Hugging Face hub, or a folder."""

    method_phrase: ClassVar[str] = "a causal neural language model"
    model: ModelName
    revision: str | None = None
    context: Context = "text"
    window: int | None = Field(None, ge=8)
    boundary_correction: bool = True
    renyi: float | None = Field(None, gt=0, le=100)

    @field_validator("context", mode="before")
    @classmethod
    def _known_context(cls, context: Any) -> Any:
        if context not in ("text", "sentence") and not str(context).isdecimal():
            raise ValueError('Give "text", "sentence" or a number of words.')
        return context

    @cached_property
    def _version(self) -> ModelVersion:
        return resolve_model(self.model, self.revision)

    def declare(self) -> list[Column]:
        """Surprisal and entropy."""
        seen = f"the last {self.context} words" if isinstance(self.context, int) else f"the {self.context} so far"
        method = "with the word-boundary correction" if self.boundary_correction else "summed over sub-words"
        columns = [
            Column(name="surprisal", unit="bit", description=f"Surprisal given {seen}, {method}.", incremental=True)
        ]
        kinds = {"entropy": "Shannon entropy"} | (
            {"renyi_entropy": f"Rényi entropy (order {self.renyi:g})"} if self.renyi else {}
        )
        for name, kind in kinds.items():
            before = f"Token entropy: {kind} of the next token, before the word."
            change = f"Token entropy: {kind} of the next token after the word, less that before it."
            columns += [
                Column(name=name, unit="bit", description=before, combine="first", incremental=True),
                Column(name=f"{name}_change", unit="bit", description=change, incremental=True),
            ]
        return columns

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The model's revision."""
        return self._version.record

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """The correction's, and the model's if it is known."""
        return [*(_CORRECTION if self.boundary_correction else ()), *model_citations(self.model)]

    def describe_method(self, columns: Collection[str], versions: Versions) -> Method:
        """With the model's exact revision."""
        return replace(super().describe_method(columns, versions), revision=next(iter(versions.values()), None))

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Score every text."""
        version = self._version  # It names the extra to install if torch is absent.
        from wordcost.language.neural import CausalModel

        values = CausalModel(version).score(
            words, context=self.context, window=self.window, correct=self.boundary_correction, renyi=self.renyi
        )
        return words[WORD_KEY].join(values)
