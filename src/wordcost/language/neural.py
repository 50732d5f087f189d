"""Word surprisal and token entropy from a causal language model."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from wordcost.core.errors import UnavailableError, warn
from wordcost.core.languages import language_of
from wordcost.core.progress import track
from wordcost.core.text import align, join_words
from wordcost.language.hub import ModelVersion
from wordcost.language.next_token import NextToken
from wordcost.language.packing import batches
from wordcost.language.pretrained import check_tokens, load_pretrained, start_tokens, window_of
from wordcost.language.windows import Context, Window, passages, windows

DEFAULT_WINDOW = 2048
COLUMNS = ["surprisal", "entropy", "entropy_change", "renyi_entropy", "renyi_entropy_change"]
_SPACE_MARKS = ("Ġ", "▁", " ")
# The tokeniser needs far more memory than the tokens that it gives.
_WORDS_AT_ONCE = 2000


class CausalModel:
    """A model and its tokeniser."""

    def __init__(self, version: ModelVersion) -> None:
        self.name = version.name
        self.tokenizer, model = load_pretrained(version, causal=True)
        self.network = NextToken(self.name, model)
        self.start, self.limit = start_tokens(self.tokenizer), window_of(model)
        size = self.network.size
        self._n_tokens = min(size, len(model.get_input_embeddings().weight))
        check_tokens(self.start, self._n_tokens, self.tokenizer, self.name)
        self.spaced = np.zeros(size, dtype=bool)
        self.spaced[
            [i for token, i in self.tokenizer.get_vocab().items() if token.startswith(_SPACE_MARKS) and i < size]
        ] = True
        ended = self.spaced | (np.arange(size) == self.tokenizer.eos_token_id)
        self._sets = np.column_stack([ended, ~self.spaced]).astype(np.float32)

    def score(
        self, words: pd.DataFrame, *, context: Context, window: int | None, correct: bool, renyi: float | None = None
    ) -> pd.DataFrame:
        """`COLUMNS` in bits, for a word table in text order."""
        languages = [language_of(code) for code in words["language"].unique()]
        if correct and (unspaced := [language.name for language in languages if not language.spaced]):
            cause = f"{unspaced[0]} is written without spaces, so the word-boundary correction does not apply"
            if len(unspaced) < len(languages):
                raise UnavailableError(f"{cause}.", remedy="Turn it off, or score each language apart.")
            warn(f"{cause}: surprisal from {self.name} is the plain sum over sub-words.")
            correct = False
        if correct and not self.spaced.any():
            raise UnavailableError(
                f"The tokens of {self.name} do not begin with spaces, so the word-boundary correction does not apply.",
                remedy="Turn the boundary correction off.",
            )
        if window and self.limit and window > self.limit:
            raise UnavailableError(f"{self.name} reads at most {self.limit} tokens.", remedy="Use a smaller window.")
        capacity = (window or min(self.limit or DEFAULT_WINDOW, DEFAULT_WINDOW)) - len(self.start)
        values = np.full((len(words), len(COLUMNS)), np.nan)
        parts = (part for whole in self._encode(words, context) for part in windows(whole, capacity))
        for row, own in track(self._rows(parts, correct, renyi), "Scoring words", len(words)):
            values[row] = own
        if n_missing := int(np.isnan(values[:, 0]).sum()):
            warn(
                f"{n_missing:,} of {len(words):,} words have no surprisal from {self.name}: they come first and it has "
                "no start token, or its tokeniser does not know their characters or does not keep them apart."
            )
        return pd.DataFrame(values / math.log(2), columns=COLUMNS, index=words.index)

    def _rows(self, parts: Iterator[Window], correct: bool, renyi: float | None) -> Iterator[tuple[int, np.ndarray]]:
        for batch in batches(parts, packed=self.network.packs):
            summaries = self.network.read([self.start + one.tokens.tolist() or [0] for one in batch], self._sets, renyi)
            for one, summary in zip(batch, summaries, strict=True):
                if not self.start:
                    summary = np.vstack([np.full(summary.shape[1], np.nan), summary])
                yield from zip(one.rows, self._word_values(one, summary, correct), strict=True)

    def _encode(self, words: pd.DataFrame, context: Context) -> Iterator[Window]:
        spelt, starts, ends = words["word"].array, words["start"].to_numpy(), words["end"].to_numpy()
        for rows in words.groupby("text_id", sort=False).indices.values():
            for passage in passages(words["sentence"].to_numpy()[rows].tolist(), context):
                own = rows[passage.first : passage.stop]
                tokens, edges, crossed = self._tokenise(spelt, starts, ends, own)
                check_tokens([tokens.max(initial=0)], self._n_tokens, self.tokenizer, self.name)
                after = rows[min(passage.stop, len(rows) - 1)]
                spaced = np.r_[True, starts[own[1:]] > ends[own[:-1]], starts[after] != ends[own[-1]]]
                skip = passage.scored - passage.first
                yield Window(tokens, own[skip:], edges[skip:], spaced[skip:], crossed[skip:])

    def _tokenise(
        self, spelt: pd.api.extensions.ExtensionArray, starts: np.ndarray, ends: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A `Window`'s `tokens`, `edges` and `crossed`. Each stretch of words is tokenised between its neighbours."""
        tokens, counts, crossed = [], [], np.zeros(len(rows) + 1, dtype=bool)
        for first in range(0, len(rows), _WORDS_AT_ONCE):
            lead = min(first, 1)
            own = rows[first - lead : first + _WORDS_AT_ONCE + 1]
            # With split_special_tokens, a text that mentions <|endoftext|> does not contain it.
            encoded = self.tokenizer(
                join_words(spelt[own].tolist(), starts[own].tolist()),
                add_special_tokens=False,
                return_offsets_mapping=True,
                split_special_tokens=True,
                verbose=False,
            )
            offsets = np.array(encoded["offset_mapping"], dtype=int).reshape(-1, 2) + starts[own[0]]
            owners = align(offsets[:, 0].tolist(), ends[own].tolist())
            reached = np.searchsorted(starts[own], offsets[:, 1]) - 1
            for owner, last in zip(owners[reached > owners], reached[reached > owners], strict=True):
                crossed[first - lead + owner + 1 : first - lead + last + 1] = True
            kept = (owners >= lead) & (owners < lead + _WORDS_AT_ONCE)
            tokens.append(np.array(encoded["input_ids"], dtype=np.int32)[kept])
            counts.append(np.bincount(owners, minlength=len(own))[lead : lead + _WORDS_AT_ONCE])
        return np.concatenate(tokens), np.r_[0, np.cumsum(np.concatenate(counts))], crossed

    def _word_values(self, one: Window, summary: np.ndarray, correct: bool) -> np.ndarray:
        token, ended, unspaced, *entropies = summary.T
        tokens, first, stop = one.tokens, one.edges[:-1], one.edges[1:]
        token = token[: len(tokens)]
        if self.tokenizer.unk_token_id not in (None, self.tokenizer.eos_token_id):
            token = np.where(tokens == self.tokenizer.unk_token_id, np.nan, token)
        surprisal = np.array([-token[a:b].sum() if b > a else np.nan for a, b in zip(first, stop, strict=True)])
        if correct:
            # A word's probability includes that of its ending, and not that of the word before's.
            boundary = np.where(one.spaced, ended[one.edges], 0.0)
            if first[0] == 0 and len(tokens) and not self.spaced[tokens[0]]:
                boundary[0] = unspaced[0]
            surprisal += boundary[:-1] - boundary[1:]
        # A token that runs into the next word makes the split between the two unknowable.
        surprisal[:-1][(stop == first)[1:]] = np.nan
        surprisal[one.crossed[:-1] | one.crossed[1:]] = np.nan
        before = [np.where(one.crossed[:-1], np.nan, own[first]) for own in entropies]
        after = [np.where(one.crossed[1:], np.nan, own[stop]) for own in entropies]
        spread = [value for start, end in zip(before, after, strict=True) for value in (start, end - start)]
        return np.column_stack([surprisal, *np.where(stop > first, spread, np.nan)])
