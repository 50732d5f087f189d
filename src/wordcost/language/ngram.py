"""A back-off n-gram model, and the surprisal that it gives displayed words."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wordcost.core.errors import warn
from wordcost.core.languages import language_of
from wordcost.core.text import fold, warn_if_seen
from wordcost.language.tokens import TOKENISATION, token_pattern
from wordcost.language.tokens import tokenise as tokenise
from wordcost.language.vocabulary import Vocabulary

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
Gram = tuple[str, ...]


@dataclass(frozen=True, repr=False)
class NgramModel:
    """Probabilities and back-off weights as log10, as in an ARPA file. A bare file has no `language`."""

    order: int
    probabilities: dict[Gram, float]
    backoffs: dict[Gram, float]
    language: str | None = None
    fingerprint: str = ""
    sentences: frozenset[str] = field(default_factory=frozenset)
    tokenisation: str = TOKENISATION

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
            return token_pattern(self.language, self.tokenisation).findall(fold(word))
        return self._habits.tokens(word, language_of(language))

    def contexts(self, sentences: Sequence[Sequence[str]], language: str) -> set[Gram]:
        """Every context that scoring these sentences can ask about."""
        contexts: set[Gram] = set()
        for sentence in sentences:
            tokens = (self.start, *(token for word in sentence for token in self.known_tokens(word, language)))
            contexts.update(tokens[i : i + n] for i in range(len(tokens)) for n in range(self.order))
        return contexts

    def surprisal(self, sentences: Sequence[Sequence[str]], language: str) -> list[float]:
        """Each word's surprisal in bits, summed over its tokens. The end of a sentence is charged to no word."""
        values, unknown = [], []
        for sentence in sentences:
            context: Gram = (self.start,)
            for word in sentence:
                tokens = self.known_tokens(word, language)
                if self._unknown in tokens:
                    unknown.append(word)
                total = 0.0
                for token in tokens:
                    total += self.log10(context, token)
                    context = (*context, token)[-self.order :]
                values.append(-total / math.log10(2))
        warn_if_seen(sentences, self.sentences, "n-gram model")
        if unknown:
            outcome = (
                "get the probability of an unknown word" if (self._unknown,) in self.probabilities else "are missing"
            )
            warn(
                f"{len(unknown):,} of {len(values):,} words are not in the n-gram model's vocabulary, and {outcome}.",
                quoting=f"The commonest: {', '.join(repr(word) for word, _ in Counter(unknown).most_common(5))}.",
            )
        return values

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        """Each token's number."""
        return {token: i for i, token in enumerate(gram[0] for gram in self.probabilities if len(gram) == 1)}

    @cached_property
    def start(self) -> str:
        """The token before a sentence."""
        return START.upper() if (START.upper(),) in self.probabilities else START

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
    def _habits(self) -> Vocabulary:
        return Vocabulary(self.vocabulary)
