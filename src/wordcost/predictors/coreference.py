"""What the anaphora and discourse predictors share: the model that reads their documents."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self

import pandas as pd
from pydantic import model_validator

from wordcost.anaphora.mentions.lexicon import PRONOUNS, Lexicon, load_lexicon
from wordcost.anaphora.resolvers.model import Model, Shipped, checksum, load_model, model_file
from wordcost.annotation.documents import Document
from wordcost.core.errors import warn
from wordcost.core.options import ExistingPath, choose
from wordcost.core.storage import digest_file
from wordcost.predictors.knowledge.parsed import ParsedPredictor
from wordcost.predictors.training import check_language


def warn_if_trained_on(model: Model, documents: Sequence[Document]) -> int:
    """How many of the documents the model learnt from."""
    seen = set(model.training.documents)
    if n_seen := sum(checksum(document) in seen for document in documents):
        warn(
            f"The pronoun model was trained on {n_seen:,} of these {len(documents):,} documents, so its results on "
            "them are not held out, and are too good."
        )
    return n_seen


class CoreferencePredictor(ParsedPredictor):
    """`annotation` gives parses, and perhaps mentions and chains; without it, spaCy parses the text.

    `model_format` chooses among the models that ship.
    """

    first_defaults: ClassVar[dict[str, Any]] = {"model_format": 1}
    chains: Literal["own", "gold"] = "own"
    model: ExistingPath | None = None
    model_format: Literal[1, 2] = 2

    @model_validator(mode="after")
    def _gold_is_given(self) -> Self:
        if self.chains == "gold" and not self.annotation:
            raise ValueError("Gold chains come from an annotation: name one.")
        return self

    @property
    def shipped(self) -> Shipped:
        """The model that is used unless the study names a file."""
        return "first" if self.model_format == 1 else "plain"

    def read_model(self, language: str) -> tuple[Model, Lexicon]:
        """Its weights, and the lists that they were fitted with."""
        model = load_model(self.model, language, self.shipped)
        return model, load_lexicon(language, format=model.format)

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files, once every text has been found in them."""
        language = check_language(words, None, "pronoun model", self.model)
        self.read_model(language)
        versions = {f"pronoun model ({language})": digest_file(model_file(self.model, language, self.shipped))}
        return versions | super().prepare(words)

    def documents(self, words: pd.DataFrame) -> dict[str, Document]:
        """Only in a language that has pronoun models."""
        choose(check_language(words, None, "pronoun model", self.model), PRONOUNS, "language for pronouns")
        return super().documents(words)
