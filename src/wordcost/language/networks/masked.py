"""Pseudo-surprisal from a masked model (Salazar et al. 2020; Kauf & Ivanova 2023)."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Literal

import numpy as np
import pandas as pd
import torch

from wordcost.core.errors import UnavailableError, warn
from wordcost.core.progress import track
from wordcost.language.networks.encoder import Encoder
from wordcost.language.networks.hub import ModelVersion
from wordcost.language.networks.pretrained import best_device, load_pretrained, start_tokens, window_of
from wordcost.language.networks.windows import Context, Window, windows

Masking = Literal["word", "token", "following"]
_TOKENS_AT_ONCE, _DEFAULT_WINDOW = 1024, 512
# With the end token straight after the mask, the model would expect a full stop.
_TRAILING_MASKS = 3


class MaskedModel:
    """A model and its tokeniser."""

    def __init__(self, version: ModelVersion) -> None:
        self.name, self.device = version.name, best_device()
        self.tokenizer, model = load_pretrained(version, "masked")
        if self.tokenizer.mask_token_id is None:
            raise UnavailableError(f"{self.name} has no mask token.", remedy="Use a model such as BERT or XLM-R.")
        self.model, self.start = model.to(self.device).eval(), start_tokens(self.tokenizer)
        self.end = self.tokenizer("")["input_ids"][len(self.start) :]
        self.encoder = Encoder(self.name, self.tokenizer, len(model.get_input_embeddings().weight))

    def score(
        self, words: pd.DataFrame, *, context: Context, window: int | None, masking: Masking, prefixes: Sequence[str]
    ) -> np.ndarray:
        """In bits. A token is masked alone, with the rest of its word, or with all that follows it."""
        limit = window_of(self.model) or _DEFAULT_WINDOW
        if window and window > limit:
            raise UnavailableError(f"{self.name} reads at most {limit} tokens.", remedy="Use a smaller window.")
        capacity = (window or limit) - len(self.start) - len(self.end) - _TRAILING_MASKS
        values = np.full(len(words), np.nan)
        parts = (part for whole in self.encoder.passages(words, context, prefixes) for part in windows(whole, capacity))
        rows = (row for part in parts for row in zip(part.rows, self._word_values(part, masking), strict=True))
        for row, value in track(rows, "Scoring words", len(words)):
            values[row] = value
        if n_missing := int(np.isnan(values).sum()):
            warn(
                f"{n_missing:,} of {len(words):,} words have no surprisal from {self.name}: its tokeniser does not "
                "know their characters, or does not keep them apart."
            )
        return values / math.log(2)

    def _word_values(self, window: Window, masking: Masking) -> np.ndarray:
        costs, inputs = np.zeros(len(window.tokens)), list(self._inputs(window, masking))
        at_once = max(_TOKENS_AT_ONCE // (len(window.tokens) + _TRAILING_MASKS), 1)
        for first in range(0, len(inputs), at_once):
            places, batch = map(list, zip(*inputs[first : first + at_once], strict=True))
            costs[places] = -self._at_masks(batch, places)[np.arange(len(places)), window.tokens[places]]
        return self.encoder.word_sums(window, costs)

    def _inputs(self, window: Window, masking: Masking) -> Iterator[tuple[int, list[int]]]:
        """Each token's place, and the tokens with its masks. Punctuation is no part of the word that it stands by."""
        tokens, mask = window.tokens.tolist(), self.tokenizer.mask_token_id
        for first, stop in zip(window.edges[:-1], window.edges[1:], strict=True):
            for is_letters, run in groupby(range(first, stop), lambda i: self._has_letters(tokens[i])):
                for place in (places := list(run)):
                    end = places[-1] + 1 if is_letters and masking == "word" else place + 1
                    rest = [mask] * _TRAILING_MASKS if masking == "following" else tokens[end:]
                    yield place, [*self.start, *tokens[:place], *[mask] * (end - place), *rest, *self.end]

    def _has_letters(self, token: int) -> bool:
        """Part of a character counts as a letter."""
        return any(character.isalnum() or character == "\ufffd" for character in self.tokenizer.decode([token]))

    @torch.inference_mode()
    def _at_masks(self, batch: list[list[int]], places: list[int]) -> np.ndarray:
        """Log probabilities. Only the masks' states are projected onto the vocabulary."""
        width = max(map(len, batch))
        ids = torch.tensor([tokens + [self.tokenizer.pad_token_id] * (width - len(tokens)) for tokens in batch])
        seen = torch.arange(width) < torch.tensor([[len(tokens)] for tokens in batch])

        def keep(_: Any, __: Any, output: Any) -> None:
            states = output.last_hidden_state[range(len(batch)), [len(self.start) + place for place in places]]
            output.last_hidden_state = states[:, None]

        with self.model.base_model.register_forward_hook(keep):
            logits = self.model(input_ids=ids.to(self.device), attention_mask=seen.long().to(self.device)).logits
        return np.asarray(logits[:, 0].cpu().double().log_softmax(dim=1))
