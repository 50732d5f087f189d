"""One surprisal from an n-gram model, word vectors and a grammar (Mitchell, Lapata, Demberg & Keller 2010)."""

import math
from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from wordcost.core.columns import Column
from wordcost.core.errors import StudyError
from wordcost.core.keys import WORD_KEY
from wordcost.corpora.words import sentences_of
from wordcost.language.composition import Composition, RescaledModel
from wordcost.predictors.ngram import NgramPredictor
from wordcost.predictors.pcfg import PcfgPredictor
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.semantic import SemanticPredictor


class IntegratedPredictor(Predictor):
    """Each part has the keys of its own kind of predictor. `weight` is the grammar's share of the mixture."""

    method_phrase: ClassVar[str] = "a model that integrates syntax and semantics"
    method_citations: ClassVar[tuple[str, ...]] = ("mitchell2010",)
    ngram: NgramPredictor
    semantic: SemanticPredictor
    syntax: PcfgPredictor
    composition: Composition = "additive"
    weight: float = Field(0.5, gt=0, lt=1)

    def declare(self) -> list[Column]:
        """The mixture, and its n-gram side alone."""
        rescaled = f"an n-gram model rescaled by similarity to the {self.composition} context"
        mixture = f"Integrated surprisal: a grammar (weight {self.weight:g}) mixed with {rescaled}."
        return [
            Column(name="surprisal", unit="bit", description=mixture, incremental=True),
            Column(name="semantic_surprisal", unit="bit", description=f"Surprisal from {rescaled}.", incremental=True),
        ]

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The versions of all three."""
        parts = {
            "ngram": self.ngram.prepare(words),
            "semantic": self.semantic.prepare(words),
            "syntax": self.syntax.prepare(words),
        }
        if self.syntax.tags or self.syntax.loaded.emissions:
            cause = "A grammar over tags gives no probabilities of words to mix with an n-gram model's."
            raise StudyError(cause, remedy="Use a grammar over words in the integrated measure.")
        return {f"{part}: {name}": version for part, own in parts.items() for name, version in own.items()}

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Mix the two probabilities of each displayed word."""
        model, sentences = self.ngram.load(words), sentences_of(words)
        rescaled = RescaledModel(model, self.semantic.load(words, model.vocabulary), self.composition)
        plain = np.array(model.surprisal(sentences, words["language"].iloc[0]))
        semantic = plain - np.concatenate([rescaled.savings(sentence) for sentence in sentences])
        syntactic = self.syntax.compute(words)["surprisal"].to_numpy()
        with np.errstate(invalid="ignore"):
            mixed = -np.logaddexp2(math.log2(self.weight) - syntactic, math.log2(1 - self.weight) - semantic)
        return words[WORD_KEY].assign(surprisal=mixed, semantic_surprisal=semantic)
