"""Surprisal from an n-gram model, saved or trained on the spot."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import Field, model_validator

from wordcost.core.options import ExistingPath, as_list
from wordcost.core.tables import WORD_KEY, Column
from wordcost.corpora.words import sentences_of
from wordcost.files import digest_file
from wordcost.files.header import check_output
from wordcost.language.arpa import read_arpa, write_arpa
from wordcost.language.kneser_ney import MAX_ORDER, estimate_ngram
from wordcost.language.ngram import NgramModel
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.training import TrainingText, check_language, read_sentences


class NgramPredictor(Predictor, TrainingText):
    """`model` is an ARPA file; or there is text to train on, and `order` is the n."""

    model: ExistingPath | None = None
    order: int = Field(3, ge=1, le=MAX_ORDER)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.model) == bool(self.train or self.treebank) or (self.model and "order" in self.model_fields_set):
            raise ValueError("Give either model (an ARPA file), or train (text files) or treebank, and order.")
        return self

    def declare(self) -> list[Column]:
        """Surprisal."""
        return [
            Column(name="surprisal", unit="bit", description="N-gram surprisal within the sentence.", incremental=True)
        ]

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files."""
        return {self.model.name: digest_file(self.model)} if self.model else self.training_versions()

    def load(self, words: pd.DataFrame) -> NgramModel:
        """The model for these words."""
        language = check_language(words, None, "n-gram model", self.model)
        if not self.model:
            return estimate_ngram(self.training_sentences(language), language, self.order)
        model = read_arpa(self.model)
        check_language(words, model.language, "n-gram model", self.model)
        return model

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Score every sentence."""
        surprisal = self.load(words).surprisal(sentences_of(words), words["language"].iloc[0])
        return words[WORD_KEY].assign(surprisal=surprisal)


def train_ngram(
    files: Sequence[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    language: str = "en",
    order: int = 3,
    sentence_per_line: bool = False,
    encoding: str | None = None,
) -> None:
    """Estimate an interpolated modified Kneser-Ney model from text files, and save it as an ARPA file."""
    paths = [Path(file) for file in as_list(files)]
    check_output(Path(out), paths)
    sentences = read_sentences(paths, language, sentence_per_line, encoding)
    write_arpa(estimate_ngram(sentences, language, order), Path(out))
