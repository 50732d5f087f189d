"""Word surprisal and token entropy from a causal language model."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from wordcost.core.errors import UnavailableError, warn
from wordcost.core.languages import language_of
from wordcost.core.progress import track
from wordcost.language.networks.encoder import Encoder
from wordcost.language.networks.erasure import Erasure
from wordcost.language.networks.hub import ModelVersion
from wordcost.language.networks.next_token import NextToken
from wordcost.language.networks.packing import batches
from wordcost.language.networks.pretrained import check_tokens, load_pretrained, start_tokens, window_of
from wordcost.language.networks.windows import Context, Readout, Window, windows

DEFAULT_WINDOW = 2048
COLUMNS = ["surprisal", "entropy", "entropy_change", "renyi_entropy", "renyi_entropy_change"]
_SPACE_MARKS = ("Ġ", "▁", " ")
_PLAIN = Readout()


class CausalModel:
    """A model and its tokeniser."""

    def __init__(self, version: ModelVersion) -> None:
        self.name = version.name
        self.tokenizer, model = load_pretrained(version, "causal")
        self.network = NextToken(self.name, model)
        self.start, self.limit = start_tokens(self.tokenizer), window_of(model)
        size = self.network.size
        self.encoder = Encoder(self.name, self.tokenizer, min(size, len(model.get_input_embeddings().weight)))
        check_tokens(self.start, self.encoder.n_tokens, self.tokenizer, self.name)
        self.spaced = np.zeros(size, dtype=bool)
        self.spaced[
            [i for token, i in self.tokenizer.get_vocab().items() if token.startswith(_SPACE_MARKS) and i < size]
        ] = True
        ended = self.spaced | (np.arange(size) == self.tokenizer.eos_token_id)
        self.sets = np.column_stack([ended, ~self.spaced]).astype(np.float32)

    def score(
        self,
        words: pd.DataFrame,
        *,
        context: Context,
        window: int | None,
        correct: bool,
        readout: Readout = _PLAIN,
        prefixes: Sequence[str] = (),
    ) -> pd.DataFrame:
        """`COLUMNS` and the readout's other surprisals, in bits, for a word table in text order."""
        correct, capacity = self.may_correct(words, correct), self.capacity(window)
        columns = [*COLUMNS, *readout.columns]
        values = np.full((len(words), len(columns)), np.nan)
        parts = (part for whole in self.encoder.passages(words, context, prefixes) for part in windows(whole, capacity))
        for row, own in track(self._rows(parts, correct, readout), "Scoring words", len(words)):
            values[row] = own
        if n_missing := int(np.isnan(values[:, 0]).sum()):
            warn(
                f"{n_missing:,} of {len(words):,} words have no surprisal from {self.name}: they come first and it has "
                "no start token, or its tokeniser does not know their characters or does not keep them apart."
            )
        return pd.DataFrame(values / math.log(2), columns=columns, index=words.index)

    def score_erased(
        self, words: pd.DataFrame, erasure: Erasure, *, context: Context, correct: bool, prefixes: Sequence[str] = ()
    ) -> np.ndarray:
        """Each word's mean surprisal over its memories, in bits."""
        correct, capacity, totals = self.may_correct(words, correct), self.capacity(None), np.zeros(len(words))
        wholes = self.encoder.passages(words, context, prefixes)
        rows = self._rows((part for whole in wholes for part in erasure.memories(whole, capacity)), correct, _PLAIN)
        for row, values in track(rows, "Scoring words after erasure", len(words) * erasure.n_memories):
            totals[row] += values[0]
        return totals / erasure.n_memories / math.log(2)

    def may_correct(self, words: pd.DataFrame, correct: bool) -> bool:
        """Whether the word-boundary correction is both wanted and possible."""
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
        return correct

    def capacity(self, window: int | None) -> int:
        """How many tokens of text are read at once."""
        if window and self.limit and window > self.limit:
            raise UnavailableError(f"{self.name} reads at most {self.limit} tokens.", remedy="Use a smaller window.")
        return (window or min(self.limit or DEFAULT_WINDOW, DEFAULT_WINDOW)) - len(self.start)

    def read(self, batch: Sequence[Window], correct: bool, readout: Readout = _PLAIN) -> Iterator[np.ndarray]:
        """For each window, a row of `COLUMNS` and other surprisals for each of its words, in nats."""
        inputs = [self.start + one.tokens.tolist() or [0] for one in batch]
        for one, summary in zip(batch, self.network.read(inputs, self.sets, readout), strict=True):
            # Row i is about token i, so the rows of all start tokens but the last are of no use.
            summary = summary[len(self.start) - 1 :] if self.start else np.vstack([summary[:1] * np.nan, summary])
            yield self._word_values(one, summary, correct)

    def _rows(self, parts: Iterator[Window], correct: bool, readout: Readout) -> Iterator[tuple[int, np.ndarray]]:
        for batch in batches(parts, packed=self.network.packs):
            for one, values in zip(batch, self.read(batch, correct, readout), strict=True):
                yield from zip(one.rows, values, strict=True)

    def _word_values(self, one: Window, summary: np.ndarray, correct: bool) -> np.ndarray:
        entropies, token, ended, unspaced = summary[:, :2].T, summary[:, 2::3], summary[:, 3::3], summary[:, 4::3]
        tokens, first, stop = one.tokens, one.edges[:-1], one.edges[1:]
        surprisal = -self.encoder.word_sums(one, token)
        if correct:
            # A word's probability includes that of its ending, and not that of the word before's.
            boundary = np.where(one.spaced[:, None], ended[one.edges], 0.0)
            if first[0] == 0 and len(tokens) and not self.spaced[tokens[0]]:
                boundary[0] = unspaced[0]
            surprisal += boundary[:-1] - boundary[1:]
        before = [np.where(one.crossed[:-1], np.nan, own[first]) for own in entropies]
        after = [np.where(one.crossed[1:], np.nan, own[stop]) for own in entropies]
        spread = [value for start, end in zip(before, after, strict=True) for value in (start, end - start)]
        return np.column_stack([surprisal[:, 0], *np.where(stop > first, spread, np.nan), surprisal[:, 1:]])
