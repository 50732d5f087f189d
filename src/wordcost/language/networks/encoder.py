"""From a word table to a neural model's tokens, with each word's share of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.languages import language_of
from wordcost.core.text import align, join_words
from wordcost.language.networks.pretrained import check_tokens
from wordcost.language.networks.windows import Context, Window, passages

# The tokeniser needs far more memory than the tokens that it gives.
_WORDS_AT_ONCE = 2000


@dataclass(frozen=True)
class Encoder:
    """The tokeniser of the model `name`, which has weights for `n_tokens`."""

    name: str
    tokenizer: Any
    n_tokens: int

    def passages(self, words: pd.DataFrame, context: Context, prefixes: Sequence[str] = ()) -> Iterator[Window]:
        """What is read as one text. It starts with the prefix of its first scored word, if there is one."""
        spelt, starts, ends = words["word"].array, words["start"].to_numpy(), words["end"].to_numpy()
        for rows in words.groupby("text_id", sort=False).indices.values():
            for passage in passages(words["sentence"].to_numpy()[rows].tolist(), context):
                own, skip = rows[passage.first : passage.stop], passage.scored - passage.first
                forms, first, last = spelt[own].tolist(), starts[own], ends[own]
                after = rows[min(passage.stop, len(rows) - 1)]
                if prefix := prefixes[own[skip]] if len(prefixes) else "":
                    end = first[0] - language_of(words["language"].iloc[own[0]]).spaced
                    forms, first, last = [prefix, *forms], np.r_[end - len(prefix), first], np.r_[end, last]
                tokens, edges, crossed = self._tokenise(forms, first, last)
                check_tokens([tokens.max(initial=0)], self.n_tokens, self.tokenizer, self.name)
                spaced = np.r_[True, first[1:] > last[:-1], starts[after] != last[-1]]
                kept = slice(skip + bool(prefix), None)
                yield Window(tokens, own[skip:], edges[kept], spaced[kept], crossed[kept])

    def following(self, previous: str, word: str, *, spaced: bool) -> tuple[np.ndarray, bool]:
        """A word's tokens after another, or after nothing; and whether a token runs across the two."""
        spelt = [previous, word] if previous else [word]
        starts = np.array([0, len(previous) + spaced][: len(spelt)])
        tokens, edges, crossed = self._tokenise(spelt, starts, starts + list(map(len, spelt)))
        return tokens[edges[-2] :], bool(crossed[-2])

    def _tokenise(
        self, spelt: list[str], starts: np.ndarray, ends: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A `Window`'s `tokens`, `edges` and `crossed`. Each stretch of words is tokenised between its neighbours."""
        tokens, counts, crossed = [], [], np.zeros(len(spelt) + 1, dtype=bool)
        for first in range(0, len(spelt), _WORDS_AT_ONCE):
            lead = min(first, 1)
            own = slice(first - lead, first + _WORDS_AT_ONCE + 1)
            # With split_special_tokens, a text that mentions <|endoftext|> does not contain it.
            encoded = self.tokenizer(
                join_words(spelt[own], starts[own].tolist()),
                add_special_tokens=False,
                return_offsets_mapping=True,
                split_special_tokens=True,
                verbose=False,
            )
            offsets = np.array(encoded["offset_mapping"], dtype=int).reshape(-1, 2) + starts[own.start]
            owners = align(offsets[:, 0].tolist(), ends[own].tolist())
            reached = np.searchsorted(starts[own], offsets[:, 1]) - 1
            for owner, last in zip(owners[reached > owners], reached[reached > owners], strict=True):
                crossed[first - lead + owner + 1 : first - lead + last + 1] = True
            kept = (owners >= lead) & (owners < lead + _WORDS_AT_ONCE)
            tokens.append(np.array(encoded["input_ids"], dtype=np.int32)[kept])
            counts.append(np.bincount(owners, minlength=len(spelt[own]))[lead : lead + _WORDS_AT_ONCE])
        return np.concatenate(tokens), np.r_[0, np.cumsum(np.concatenate(counts))], crossed

    def counts(self, words: pd.DataFrame, context: Context, prefixes: Sequence[str] = ()) -> np.ndarray:
        """How many tokens each word has."""
        counts = np.zeros(len(words))
        for passage in self.passages(words, context, prefixes):
            counts[passage.rows] = np.diff(passage.edges)
        return counts

    def word_sums(self, window: Window, values: np.ndarray) -> np.ndarray:
        """Sums over each word's tokens. A word has none if the tokeniser lacks it, or does not keep it apart."""
        first, stop = window.edges[:-1], window.edges[1:]
        values = values[: len(window.tokens)].astype(float)
        if self.tokenizer.unk_token_id not in (None, self.tokenizer.eos_token_id):
            values[window.tokens == self.tokenizer.unk_token_id] = np.nan
        sums = np.array([values[a:b].sum(axis=0) for a, b in zip(first, stop, strict=True)])
        # A token that runs into the next word makes the split between the two unknowable.
        sums[(stop == first) | np.r_[(stop == first)[1:], False] | window.crossed[:-1] | window.crossed[1:]] = np.nan
        return sums
