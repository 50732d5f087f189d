"""A back-off n-gram model, and the surprisal that it gives displayed words."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np

from wordcost.core.errors import warn
from wordcost.core.languages import any_of, language_of
from wordcost.core.text import bare, fold, plain_marks, warn_if_seen

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
TOKENISATION = "lower-case-punctuation-apart"
Gram = tuple[str, ...]


def tokenise(word: str, language: str | None) -> list[str]:
    """A displayed word's tokens, punctuation and elisions apart, in the case given.

    >>> tokenise("l'été,", "fr"), tokenise("don't!", "en")
    (["l'", 'été', ','], ["don't", '!'])
    """
    return _token_pattern(language or "").findall(plain_marks(word))


@cache
def _token_pattern(language: str) -> re.Pattern[str]:
    return re.compile(rf"{any_of(language_of(language).elisions)}(?=\w)|\w+(?:['-]\w+)*|[^\w\s]", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class NgramModel:
    """Probabilities and back-off weights as log10, as in an ARPA file. A bare file has no `language`."""

    order: int
    probabilities: dict[Gram, float]
    backoffs: dict[Gram, float]
    language: str | None = None
    fingerprint: str = ""
    sentences: frozenset[str] = field(default_factory=frozenset)

    def log10(self, context: Gram, token: str) -> float:
        """The token's log probability after the context; NaN if it is not in the vocabulary."""
        context, penalty = context[max(len(context) - self.order + 1, 0) :], 0.0
        for start in range(len(context) + 1):
            if (found := self.probabilities.get((*context[start:], token))) is not None:
                return penalty + found
            penalty += self.backoffs.get(context[start:], 0.0)
        return math.nan

    def distribution(self, context: Gram) -> np.ndarray:
        """The probability of each token of `vocabulary` after the context."""
        chances = np.zeros(len(self.vocabulary))
        for length in range(min(len(context), self.order - 1) + 1):
            recent = context[len(context) - length :]
            chances *= 10 ** self.backoffs.get(recent, 0.0)
            places, values = self._followers.get(recent, ([], []))
            chances[places] = values
        return chances

    def known_tokens(self, word: str, language: str) -> list[str]:
        """A word's tokens, with the mark of an unknown word for those outside the vocabulary."""
        return [token if (token,) in self.probabilities else self._unknown for token in self.tokens(word, language)]

    def tokens(self, word: str, language: str) -> list[str]:
        """A word in this model's tokens. A bare file's habits are read off its vocabulary."""
        if self.language is not None:
            return tokenise(fold(word), self.language)
        word = word if self._is_cased else fold(word)
        if (word,) in self.probabilities:
            return [word]
        parts = [part for part in tokenise(word, language) if bare(part) or (part,) in self.probabilities]
        return parts or [word]

    def surprisal(self, sentences: Sequence[Sequence[str]], language: str) -> list[float]:
        """Each word's surprisal in bits, summed over its tokens. The end of a sentence is charged to no word."""
        values, n_unknown = [], 0
        for sentence in sentences:
            context: Gram = (START,)
            for word in sentence:
                tokens = self.known_tokens(word, language)
                n_unknown += self._unknown in tokens
                total = 0.0
                for token in tokens:
                    total += self.log10(context, token)
                    context = (*context, token)[-self.order :]
                values.append(-total / math.log10(2))
        warn_if_seen(sentences, self.sentences, "n-gram model")
        if n_unknown:
            outcome = (
                "get the probability of an unknown word" if (self._unknown,) in self.probabilities else "are missing"
            )
            warn(f"{n_unknown:,} of {len(values):,} words are not in the n-gram model's vocabulary, and {outcome}.")
        return values

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        """Each token's number."""
        return {token: i for i, token in enumerate(gram[0] for gram in self.probabilities if len(gram) == 1)}

    @cached_property
    def _followers(self) -> dict[Gram, tuple[np.ndarray, np.ndarray]]:
        lists: dict[Gram, list[tuple[int, float]]] = defaultdict(list)
        for gram, value in self.probabilities.items():
            if gram[-1] in self.vocabulary:
                lists[gram[:-1]].append((self.vocabulary[gram[-1]], 10**value))
        return {
            context: (np.array([i for i, _ in own]), np.array([p for _, p in own])) for context, own in lists.items()
        }

    @cached_property
    def _unknown(self) -> str:
        return UNKNOWN.upper() if (UNKNOWN.upper(),) in self.probabilities else UNKNOWN

    @cached_property
    def _is_cased(self) -> bool:
        return any(len(gram) == 1 and gram[0] != gram[0].lower() and gram[0][0] != "<" for gram in self.probabilities)
