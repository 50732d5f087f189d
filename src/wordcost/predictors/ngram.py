"""Surprisal from an n-gram model, saved or trained on the spot."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from wordcost.corpora.words import read_words
from wordcost.errors import InputError
from wordcost.files import digest_file
from wordcost.language.arpa import read_arpa, write_arpa
from wordcost.language.kneser_ney import MAX_ORDER, estimate_ngram
from wordcost.options import ExistingPath, as_list
from wordcost.predictors.predictor import Predictor
from wordcost.tables import WORD_KEY, Column


class NgramPredictor(Predictor):
    """`model` is an ARPA file; or `train` names texts, and `order` the n."""

    model: ExistingPath | None = None
    train: Annotated[list[ExistingPath], BeforeValidator(as_list)] = []
    order: int = Field(3, ge=1, le=MAX_ORDER)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.model) == bool(self.train) or (self.model and "order" in self.model_fields_set):
            raise ValueError("Give either model (an ARPA file), or train (text files) and order.")
        return self

    def declare(self) -> list[Column]:
        """Surprisal."""
        return [
            Column(
                name="surprisal",
                unit="bit",
                description="N-gram surprisal within the sentence.",
                incremental=True,
            )
        ]

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files."""
        return {
            f"{i}. {path.name}": digest_file(path)
            for i, path in enumerate([self.model] if self.model else self.train, 1)
        }

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Score every sentence."""
        language, *others = words["language"].unique()
        if self.model:
            model = read_arpa(self.model)
        else:
            model = estimate_ngram(
                [s for path in self.train for s in _sentences(read_words(path, language=language))],
                language,
                self.order,
            )
        if others or model.language not in (None, language):
            raise InputError(
                f"The n-gram model is for {model.language or 'one language'}, "
                f"and the text is in {', '.join([language, *others])}.",
                remedy="Set the text's language, or use another model.",
                path=self.model,
            )
        return words[WORD_KEY].assign(surprisal=model.surprisal(_sentences(words), language))


def _sentences(words: pd.DataFrame) -> list[list[str]]:
    sentences: list[list[str]] = []
    for word, position in zip(words["word"].tolist(), words["sentence_position"].tolist(), strict=True):
        if position == 1:
            sentences.append([])
        sentences[-1].append(word)
    return sentences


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
    if not paths or Path(out).resolve() in [path.resolve() for path in paths]:
        raise InputError(
            "The model needs training text, and must not overwrite it.",
            remedy="Name another file for it.",
            path=out,
        )
    tables = (
        read_words(path, language=language, sentence_per_line=sentence_per_line, encoding=encoding) for path in paths
    )
    write_arpa(estimate_ngram([s for words in tables for s in _sentences(words)], language, order), Path(out))
