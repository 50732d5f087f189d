"""Semantic distance: how far a word's vector lies from its context's."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from wordcost.core.columns import Column
from wordcost.core.errors import InputError, warn
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import ExistingPath
from wordcost.core.storage import digest_file
from wordcost.core.text import fold, warn_if_seen
from wordcost.corpora.words import sentences_of
from wordcost.language.composition import Space, spellings
from wordcost.language.cooccurrence import MAX_DIMENSIONS, estimate_vectors
from wordcost.language.networks.hub import ModelName, resolve_model
from wordcost.language.tokens import tokenise
from wordcost.language.vectors import Vectors, check_vectors, read_vectors
from wordcost.predictors.knowledge.network import model_citations
from wordcost.predictors.lexical import commonest_words
from wordcost.predictors.predictor import Method, Predictor, Versions
from wordcost.predictors.training import TrainingText, check_language

DIMENSIONS = 500
_CONTEXTS = {
    "previous": "the last content word",
    "additive": "the sum of the sentence's earlier content words",
    "multiplicative": "the product of the sentence's earlier content words",
}


class SemanticPredictor(Predictor, TrainingText):
    """Vectors come from a file, from a neural `model`'s input embeddings, or from counts on training text."""

    method_phrase: ClassVar[str] = "word vectors composed over the context"
    method_citations: ClassVar[tuple[str, ...]] = ("mitchell2010",)
    vectors: ExistingPath | None = None
    encoding: str | None = None
    model: ModelName | None = None
    revision: str | None = None
    dimensions: int = Field(DIMENSIONS, ge=2, le=MAX_DIMENSIONS)
    function_words: int = Field(100, ge=0, le=10_000)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        counted = bool(self.train or self.treebank)
        if bool(self.vectors) + bool(self.model) + counted != 1:
            raise ValueError("Give one of vectors (a file), model (a neural model), and train or treebank.")
        if ("dimensions" in self.model_fields_set and not counted) or (self.revision and not self.model):
            raise ValueError("dimensions goes with train or treebank, and revision with model.")
        if self.encoding and not self.vectors:
            raise ValueError("encoding goes with vectors.")
        return self

    def declare(self) -> list[Column]:
        """Three distances, and where they apply."""
        where = "1 for a content word that follows another in its sentence."
        distances = [
            Column(
                name=name,
                description=f"Semantic distance (1 - cosine) from {context}.",
                incremental=True,
                applies="content",
            )
            for name, context in _CONTEXTS.items()
        ]
        return [*distances, Column(name="content", description=where, incremental=True)]

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The versions of its source."""
        commonest_words(check_language(words, None, "vector space", self.vectors), self.function_words)
        if self.model:
            return resolve_model(self.model, self.revision).record
        if not self.vectors:
            return self.training_versions()
        check_vectors(self.vectors, encoding=self.encoding)
        return {self.vectors.name: digest_file(self.vectors)}

    def load(self, words: pd.DataFrame, also: Iterable[str] = ()) -> Space:
        """The vectors of these words, and of some other tokens."""
        language = words["language"].iloc[0]
        tokens = {token for word in words["word"].unique() for token in tokenise(fold(word), language)}
        vectors = self._vectors({one for token in (*tokens, *also) for one in spellings(fold(token))}, language)
        check_language(words, vectors.language, "vector space", self.vectors)
        warn_if_seen(sentences_of(words), vectors.sentences, "vector space")
        space = Space(vectors, commonest_words(language, self.function_words), language)
        content = list(filter(space.is_content, tokens))
        if len(content) > 20 and all(space.vector(token) is None for token in content):
            raise InputError(
                "None of the text's content words has a vector.", remedy="Use other vectors.", path=self.vectors
            )
        return space

    def _vectors(self, wanted: set[str], language: str) -> Vectors:
        if self.vectors:
            return read_vectors(self.vectors, wanted, encoding=self.encoding)
        if not self.model:
            return estimate_vectors(self.training_sentences(language), language, self.dimensions)
        version = resolve_model(self.model, self.revision)  # It names the extra to install if torch is absent.
        from wordcost.language.networks.pretrained import input_embeddings

        return input_embeddings(version, sorted(wanted))

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """The neural model's too."""
        return [*super().cited_works(columns), *model_citations(self.model)]

    def describe_method(self, columns: Collection[str], versions: Versions) -> Method:
        """With the neural model's exact revision."""
        revision = next(iter(versions.values()), None) if self.model else None
        return replace(super().describe_method(columns, versions), revision=revision)

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Compose every sentence."""
        space = self.load(words)
        values = np.concatenate([space.distances(sentence) for sentence in sentences_of(words)])
        if n_missing := int(np.isnan(values[values[:, 0] == 1]).any(axis=1).sum()):
            warn(
                f"{n_missing:,} of {int(values[:, 0].sum()):,} content words have no vector, "
                "and so no semantic distance."
            )
        return words[WORD_KEY].join(pd.DataFrame(values, words.index, ["content", *_CONTEXTS]))
