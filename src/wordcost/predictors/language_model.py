"""Surprisal and entropy from a causal neural language model."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from wordcost.core.columns import Column
from wordcost.core.keys import WORD_KEY
from wordcost.language.networks.erasure import Erasure
from wordcost.language.networks.windows import Readout
from wordcost.predictors.knowledge.network import TOKENS, Distinct, NetworkPredictor

_CORRECTION = ("pimentel2024", "oh2024")
_DEFINED_IN = {"surprisal_t": "liu2024", "surprisal_layer": "kuribayashi2025", "erased_surprisal": "futrell2020"}


class LanguageModelPredictor(NetworkPredictor):
    """`temperatures`, `layers` and `erasure` each add surprisals."""

    method_phrase: ClassVar[str] = "a causal neural language model"
    boundary_correction: bool = True
    renyi: float | None = Field(None, gt=0, le=100)
    temperatures: Annotated[list[Annotated[float, Field(ge=0.1, le=100)]], Distinct] = Field([], max_length=50)
    layers: Annotated[list[PositiveInt], Distinct] = []
    erasure: float | None = Field(None, ge=0.02, lt=1)
    memories: int = Field(8, ge=2, le=200)
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _one_loss_of_context(self) -> Self:
        if self.erasure and isinstance(self.context, int):
            raise ValueError('Erasure limits the context by itself: set context to "text" or "sentence".')
        return self

    @property
    def _readout(self) -> Readout:
        return Readout(self.renyi, self.temperatures, self.layers)

    def declare(self) -> list[Column]:
        """Surprisal and entropy."""
        seen = self.seen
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
        others = [f"Surprisal with the logits divided by {temperature:g}" for temperature in self.temperatures]
        others += [f"Surprisal read from layer {layer} through the last norm and projection" for layer in self.layers]
        described = {name: f"{what}, {method}." for name, what in zip(self._readout.columns, others, strict=True)}
        if self.erasure:
            described["erased_surprisal"] = (
                f"Mean surprisal over {self.memories} contexts from which words were deleted, each with probability "
                f"{self.erasure:g} at every later word."
            )
        columns += [replace(columns[0], name=name, description=text) for name, text in described.items()]
        return [*columns, TOKENS] if described else columns

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """The correction's, the model's, and those of the other surprisals that were used."""
        used = [key for start, key in _DEFINED_IN.items() if any(name.startswith(start) for name in columns)]
        return [*(_CORRECTION if self.boundary_correction else ()), *super().cited_works(columns), *used]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Score every text."""
        version = self.version  # It names the extra to install if torch is absent.
        from wordcost.language.networks.neural import CausalModel

        model, correct, prefixes = CausalModel(version), self.boundary_correction, self.prefixes(words)
        values = model.score(
            words, context=self.context, window=self.window, correct=correct, readout=self._readout, prefixes=prefixes
        )
        if self.erasure:
            erasure = Erasure(self.erasure, self.memories, self.seed)
            erased = model.score_erased(words, erasure, context=self.context, correct=correct, prefixes=prefixes)
            values["erased_surprisal"] = erased
        if TOKENS in self.declare():
            values[TOKENS.name] = model.encoder.counts(words, self.context, prefixes)
        return words[WORD_KEY].join(values)

    def meaning_and_wording(self, words: pd.DataFrame, alternatives: Sequence[Sequence[str]]) -> np.ndarray:
        """Each word's surprisal in two parts: that of the word or one of its alternatives, and the rest."""
        version = self.version  # It names the extra to install if torch is absent.
        from wordcost.language.networks.neural import CausalModel
        from wordcost.language.networks.rewordings import meaning_and_wording

        keys: dict[str, Any] = {"context": self.context, "window": self.window, "prefixes": self.prefixes(words)}
        return meaning_and_wording(CausalModel(version), words, alternatives, correct=self.boundary_correction, **keys)
