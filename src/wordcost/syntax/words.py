"""A grammar's measures for displayed words."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from wordcost.annotation.cleaning import clean_label
from wordcost.core.errors import InputError, warn
from wordcost.syntax.grammar import Grammar
from wordcost.syntax.network import Choices
from wordcost.syntax.parser import Prefixes, PrefixParser
from wordcost.syntax.tokens import Tokeniser

MAX_TOKENS = 500
COLUMNS = [
    "surprisal",
    "entropy",
    "entropy_reduction",
    "entropy_change",
    "syntactic_surprisal",
    "lexical_surprisal",
    "unknown",
]
_NAMED = 5


class WordParser:
    """A grammar with its way of reading words. With `tagged`, each word comes as its tags, separated by spaces."""

    def __init__(self, grammar: Grammar, language: str, *, tagged: bool = False) -> None:
        self.parser = PrefixParser(grammar.rules)
        self.lexicon = self.parser.network.lexicon
        self.commits = bool(grammar.emissions) and not tagged
        if self.commits:
            index = {name: i for i, name in enumerate(self.parser.network.names)}
            self.lexicon = defaultdict(list)
            for rule in grammar.emissions:
                self.lexicon[rule.word or ""].append((index[rule.left], rule.probability))
        tokeniser = Tokeniser(self.lexicon, language, grammar.language is None, "HYPH" in self.parser.network.names)
        self.tokens = cache(str.split if tagged else tokeniser.split)
        self.terminals = cache(
            lambda word: [(self._tag if tagged else tokeniser.terminal)(token) for token in self.tokens(word)]
        )

    def _tag(self, given: str) -> str:
        return given if given in self.lexicon else clean_label(given, functions=False)

    def choices(self, words: Sequence[str]) -> list[Choices]:
        """For each token of the words, the tags that can give it."""
        return [self.lexicon.get(token, []) for word in words for token in self.terminals(word)]

    def parse(self, words: Sequence[str]) -> Prefixes:
        """A sentence's values, token by token."""
        return self.parser.parse(self.choices(words), commit=self.commits)

    def check_lengths(self, sentences: Sequence[Sequence[str]], places: Sequence[str], limit: int) -> None:
        """Stop at a sentence of more tokens than the limit."""
        for sentence, place in zip(sentences, places, strict=True):
            if (n := sum(len(self.terminals(word)) for word in sentence)) > limit:
                cause = f"There are {n:,} tokens in {place}, and the parser's limit is {limit}."
                raise InputError(
                    cause, remedy="Mark where sentences end, or put each on a line with --sentence-per-line."
                )

    def score(self, sentences: Sequence[Sequence[str]], places: Sequence[str]) -> pd.DataFrame:
        """`COLUMNS` for every word, in bits. `places` says where each sentence is, for messages."""
        self.check_lengths(sentences, places, MAX_TOKENS)
        parts, failures = [np.empty((0, len(COLUMNS)))], []
        for sentence, place in zip(sentences, places, strict=True):
            parts.append(self._word_values(sentence))
            if (missing := np.isnan(parts[-1][:, 0])).any():
                failures.append(self._failure(sentence[int(np.argmax(missing))], place))
        values = pd.DataFrame(np.concatenate(parts), columns=COLUMNS)
        if failures:
            warn(
                f"{values['surprisal'].isna().sum():,} of {len(values):,} words, in {len(failures):,} of "
                f"{len(sentences):,} sentences, have no value from the grammar, which gives none from a word that it "
                "cannot parse to the end of the sentence.",
                quoting="; ".join(failures[:_NAMED]) + ("; ...." if len(failures) > _NAMED else "."),
            )
        return values

    def _failure(self, word: str, place: str) -> str:
        outside = [token for token in self.terminals(word) if token not in self.lexicon]
        return f"{outside[0]!r} ({place}) is not in the grammar" if outside else f"{word!r} ({place}) cannot come there"

    def _word_values(self, words: Sequence[str]) -> np.ndarray:
        """Surprisal adds up over a word's tokens; the reduction of entropy is clipped once, across the word."""
        prefixes = self.parse(words)
        edges = np.cumsum([0, *(len(self.terminals(word)) for word in words)])
        total, syntactic = (
            np.diff(np.r_[0, np.cumsum(part)][edges]) for part in (prefixes.surprisal, prefixes.syntactic)
        )
        entropy = prefixes.entropy[edges]
        change = np.diff(entropy)
        unknown = [any(token.startswith("<unk") for token in self.terminals(word)) for word in words]
        values = np.column_stack(
            [total, entropy[1:], np.maximum(-change, 0), change, syntactic, total - syntactic, unknown]
        )
        # Rounding shows an exact zero as 0, and adding 0 removes its sign.
        return values.round(10) + 0.0
