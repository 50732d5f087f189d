"""Surprisal from an n-gram model, saved or trained on the spot."""

from collections.abc import Collection
from typing import Any, ClassVar, Self

import pandas as pd
from pydantic import Field, model_validator

from wordcost.core.columns import Column
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import ExistingPath
from wordcost.core.storage import digest_file
from wordcost.corpora.words import sentences_of
from wordcost.language.arpa import check_arpa, read_arpa
from wordcost.language.kneser_ney import MAX_ORDER, estimate_ngram
from wordcost.language.ngram import NgramModel
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.training import TrainingText, check_language


class NgramPredictor(Predictor, TrainingText):
    """`model` is an ARPA file; or there is text to train on, and `order` is the n."""

    method_phrase: ClassVar[str] = "an n-gram language model"
    model: ExistingPath | None = None
    encoding: str | None = None
    order: int = Field(3, ge=1, le=MAX_ORDER)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.model) == bool(self.train or self.treebank) or (self.model and "order" in self.model_fields_set):
            raise ValueError("Give either model (an ARPA file), or train (text files) or treebank, and order.")
        if self.encoding and not self.model:
            raise ValueError("encoding goes with model.")
        return self

    def declare(self) -> list[Column]:
        """Surprisal."""
        return [
            Column(name="surprisal", unit="bit", description="N-gram surprisal within the sentence.", incremental=True)
        ]

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files."""
        if not self.model:
            return self.training_versions()
        check_arpa(self.model, encoding=self.encoding)
        return {self.model.name: digest_file(self.model)}

    def load(self, words: pd.DataFrame) -> NgramModel:
        """The model for these words. Of a file, only the contexts that occur among them are kept."""
        language = check_language(words, None, "n-gram model", self.model)
        if not self.model:
            return estimate_ngram(self.training_sentences(language), language, self.order)
        model = read_arpa(self.model, encoding=self.encoding, sentences=sentences_of(words), language=language)
        check_language(words, model.language, "n-gram model", self.model)
        return model

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """The smoothing's too, if the model is trained here."""
        return [*([] if self.model else ["chen1998"]), *super().cited_works(columns)]

    def given_settings(self) -> dict[str, Any]:
        """The order is always stated, if the model is trained here."""
        return super().given_settings() | ({} if self.model else {"order": self.order})

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Score every sentence."""
        surprisal = self.load(words).surprisal(sentences_of(words), words["language"].iloc[0])
        return words[WORD_KEY].assign(surprisal=surprisal)
