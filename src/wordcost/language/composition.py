"""How far a word lies from its sentence so far, and an n-gram model rescaled by that (Mitchell et al. 2010)."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordcost.core.text import fold
from wordcost.language.ngram import Gram, NgramModel
from wordcost.language.tokens import tokenise
from wordcost.language.vectors import Vectors

Composition = Literal["additive", "multiplicative"]
# A probability cannot be rescaled by a cosine of 0 or less.
LEAST_SIMILARITY = 0.01


@dataclass(frozen=True)
class Space:
    """Vectors for content words: those that have a letter and are not function words."""

    vectors: Vectors
    function_words: Container[str]
    language: str

    def is_content(self, token: str) -> bool:
        """An elided or contracted word counts as what stands before its apostrophe."""
        return (
            any(map(str.isalpha, token))
            and not token.endswith(("'", "n't"))
            and token.split("'")[0] not in self.function_words
        )

    def vector(self, token: str) -> np.ndarray | None:
        """A content word's vector, if it has one."""
        rows = (self.vectors.words[one] for one in spellings(token) if one in self.vectors.words)
        return next((self.vectors.matrix[row] for row in rows), None) if self.is_content(token) else None

    def distances(self, words: Sequence[str]) -> np.ndarray:
        """For each word: whether the measures apply, and 1 - cosine to the last content word, the sum and the product.

        They apply to a content word that follows one with a vector. A word of several content tokens gets their mean.
        """
        values = np.full((len(words), 4), np.nan)
        contexts: list[np.ndarray] = []
        for i, word in enumerate(words):
            own = []
            for token in filter(self.is_content, tokenise(fold(word), self.language)):
                vector = self.vector(token)
                if contexts:
                    own.append([math.nan if vector is None else 1 - _unit(vector) @ _unit(one) for one in contexts])
                if vector is not None:
                    added, multiplied = contexts[1:] if contexts else (None, None)
                    contexts = [
                        vector,
                        _composed(added, vector, "additive"),
                        _composed(multiplied, vector, "multiplicative"),
                    ]
            values[i] = [1, *np.mean(own, axis=0)] if own else [0, math.nan, math.nan, math.nan]
        return values


def spellings(token: str) -> tuple[str, str]:
    """A token, and the same without a possessive ending."""
    return token, token.removesuffix("'s")


def _unit(vector: np.ndarray) -> np.ndarray:
    """NaN for a vector of zeros, which has no direction."""
    return vector / (np.linalg.norm(vector) or math.nan)


def _composed(context: np.ndarray | None, vector: np.ndarray, composition: Composition) -> np.ndarray:
    if context is None:
        return vector
    return context + vector if composition == "additive" else _unit(context * vector)


class RescaledModel:
    """The n-gram model's content words share their total probability in proportion to probability times similarity."""

    def __init__(self, model: NgramModel, space: Space, composition: Composition) -> None:
        self.model, self.space, self.composition = model, space, composition
        found = {
            token: vector
            for token in model.vocabulary
            if not token.startswith("<") and (vector := space.vector(fold(token))) is not None
        }
        self._rows = {token: i for i, token in enumerate(found)}
        self._places = np.array([model.vocabulary[token] for token in found], dtype=int)
        self._units = np.array([_unit(vector) for vector in found.values()]).reshape(-1, space.vectors.matrix.shape[1])

    def savings(self, words: Sequence[str]) -> np.ndarray:
        """For each word of a sentence, the bits by which its surprisal is below the n-gram model's."""
        history: Gram = (self.model.start,)
        context, asked = None, []
        for i, word in enumerate(words):
            spelt = self.model.tokens(word, self.space.language)
            for token, known in zip(spelt, self.model.known_tokens(word, self.space.language), strict=True):
                if context is not None and known in self._rows:
                    asked.append((i, self._rows[known], history, _unit(context)))
                if (vector := self.space.vector(fold(token))) is not None:
                    context = _composed(context, vector, self.composition)
                history = (*history, known)[-self.model.order :]
        bits = np.zeros(len(words))
        contexts = np.array([one[3] for one in asked]).reshape(-1, self._units.shape[1])
        for (i, row, history, _), similar in zip(
            asked, np.maximum(contexts @ self._units.T, LEAST_SIMILARITY), strict=True
        ):
            chances = self.model.distribution(history)[self._places]
            bits[i] += math.log2(similar[row] * chances.sum() / (chances @ similar))
        return bits
