"""Pseudo-surprisal from a masked language model."""

from collections.abc import Collection
from typing import ClassVar, Literal, Self

import pandas as pd
from pydantic import model_validator

from wordcost.core.columns import Column
from wordcost.core.keys import WORD_KEY
from wordcost.language.networks.windows import Context
from wordcost.predictors.knowledge.network import TOKENS, NetworkPredictor


class MaskedPredictor(NetworkPredictor):
    """`mask` is what is hidden with a token: the rest of its word, or nothing. `incremental` hides all that follows."""

    method_phrase: ClassVar[str] = "a masked neural language model"
    method_citations: ClassVar[tuple[str, ...]] = ("salazar2020",)
    context: Context = "sentence"
    mask: Literal["word", "token"] = "word"
    incremental: bool = False

    @model_validator(mode="after")
    def _one_masking(self) -> Self:
        if self.incremental and "mask" in self.model_fields_set:
            raise ValueError("An incremental model sees nothing after a token, so leave mask out.")
        return self

    def declare(self) -> list[Column]:
        """It reads ahead unless it is cut."""
        hidden = "with the rest of its word" if self.mask == "word" else "alone"
        around = self.seen.replace(" so far", " on both sides")
        description = (
            f"Surprisal of each token at a mask after {self.seen}, with nothing later in sight."
            if self.incremental
            else f"Pseudo-surprisal given {around}, each token masked {hidden}. It is no probability of the text."
        )
        return [Column(name="surprisal", unit="bit", description=description, incremental=self.incremental), TOKENS]

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """Masking the rest of the word has its own."""
        return [*super().cited_works(columns), *(["kauf2023"] if self.mask == "word" and not self.incremental else [])]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """One pass for each token."""
        version = self.version  # It names the extra to install if torch is absent.
        from wordcost.language.networks.masked import MaskedModel, Masking

        model, prefixes = MaskedModel(version), self.prefixes(words)
        masking: Masking = "following" if self.incremental else self.mask
        surprisal = model.score(words, context=self.context, window=self.window, masking=masking, prefixes=prefixes)
        return words[WORD_KEY].assign(surprisal=surprisal, n_tokens=model.encoder.counts(words, self.context, prefixes))
