"""Surprisal and entropy from a causal neural language model."""

from functools import cached_property
from typing import Any

import pandas as pd
from pydantic import Field, ValidationInfo, field_validator

from wordcost.language.hub import ModelVersion, resolve_model
from wordcost.language.windows import Context
from wordcost.options import in_folder
from wordcost.predictors.predictor import Predictor
from wordcost.tables import WORD_KEY, Column


class LanguageModelPredictor(Predictor):
    """`model` is a name on the Hugging Face hub, or a folder."""

    model: str = Field(min_length=1)
    revision: str | None = None
    context: Context = "text"
    window: int | None = Field(None, ge=8)
    boundary_correction: bool = True

    @field_validator("model")
    @classmethod
    def _beside_the_study(cls, name: str, info: ValidationInfo) -> str:
        folder = in_folder(name, info)
        if not folder.is_dir() and name.startswith((".", "/", "~")):
            raise ValueError("There is no such folder.")
        return str(folder) if folder.is_dir() else name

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
        return [
            Column(
                name="surprisal",
                unit="bit",
                description=f"Surprisal given {seen}, {method}.",
                incremental=True,
            ),
            Column(
                name="entropy",
                unit="bit",
                description="Token entropy: Shannon entropy of the next token, before the word.",
                combine="first",
                incremental=True,
            ),
        ]

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The model's revision."""
        return {"local model" if self._version.is_local else self.model: self._version.revision}

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Score every text."""
        version = self._version  # It names the extra to install if torch is absent.
        from wordcost.language.neural import CausalModel

        values = CausalModel(version).score(
            words, context=self.context, window=self.window, correct=self.boundary_correction
        )
        return words[WORD_KEY].join(values)
