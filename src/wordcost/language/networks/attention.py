"""Where each head of a model looks from chosen tokens, with nothing after such a token in sight."""

from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
import transformers

from wordcost.core.errors import UnavailableError
from wordcost.core.storage import cache_folder, digest, writing
from wordcost.core.text import plain_marks
from wordcost.language.networks.hub import ModelVersion
from wordcost.language.networks.pretrained import check_tokens, load_pretrained, start_tokens, window_of

# The tokens before a chosen one whose weights are kept. Windows overlap by as many.
REACH = 192
_LONGEST_WINDOW = 1024
_IMPLEMENTATION = "wordcost_rows"


@dataclass
class _Pass:
    """One window on its way through the layers. `rows` gets each layer's weights from the tokens `queries`."""

    queries: torch.Tensor
    n_layers: int
    rows: list[torch.Tensor] = field(default_factory=list)


class _DeepEnoughError(Exception):
    """The later layers are not needed."""


_PASS: ContextVar[_Pass] = ContextVar("pass")


def _attend(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *_: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    """A masked model reads in blocks, each of which ends at a chosen token and sees itself and those before it."""
    state, scale = _PASS.get(), options.get("scaling") or query.shape[-1] ** -0.5
    key, value = (own.repeat_interleave(query.shape[1] // own.shape[1], dim=1) for own in (key, value))
    places = torch.arange(query.shape[2])
    scores = query[0][:, state.queries] @ key[0].mT * scale
    state.rows.append(scores.masked_fill(places > state.queries[:, None], -torch.inf).softmax(dim=-1))
    if len(state.rows) == state.n_layers:
        raise _DeepEnoughError
    blocks = torch.searchsorted(state.queries, places)
    seen = {"is_causal": True} if module.is_causal else {"attn_mask": blocks <= blocks[:, None]}
    mixed = torch.nn.functional.scaled_dot_product_attention(query, key, value, scale=scale, **seen)
    return mixed.transpose(1, 2).contiguous(), None


transformers.AttentionInterface.register(_IMPLEMENTATION, _attend)


class AttentionModel:
    """The first `n_layers` of a causal or a masked model. With `cached`, what it reads is stored, in half precision."""

    def __init__(self, version: ModelVersion, n_layers: int | None = None, *, cached: bool = False) -> None:
        self.version, self.cached = version, cached
        self.tokenizer, self._network = load_pretrained(version)
        self._network.set_attn_implementation(_IMPLEMENTATION)
        depth = self._network.config.get_text_config().num_hidden_layers
        self.n_layers = min(n_layers or depth, depth)
        # A masked model parks its idle heads on the token that ends a text, so that goes in front too.
        is_masked = self.tokenizer.mask_token_id is not None
        self.start: list[int] = self.tokenizer("")["input_ids"] if is_masked else start_tokens(self.tokenizer)
        self.size = min(window_of(self._network) or _LONGEST_WINDOW, _LONGEST_WINDOW) - len(self.start)
        self.reach = min(REACH, self.size // 2)

    def read(self, text: str, characters: Sequence[int]) -> "TextAttention":
        """Attention from the tokens that hold these characters. Each window is read when it is first needed."""
        encoded = self.tokenizer(
            plain_marks(text),
            add_special_tokens=False,
            return_offsets_mapping=True,
            split_special_tokens=True,
            verbose=False,
        )
        tokens, ends = np.array(encoded["input_ids"]), np.array([end for _, end in encoded["offset_mapping"]])
        check_tokens(tokens, len(self._network.get_input_embeddings().weight), self.tokenizer, self.version.name)
        chosen = np.unique(np.searchsorted(ends, characters, side="right").clip(max=len(ends) - 1))
        return TextAttention(self, tokens, ends, chosen)

    def rows(self, tokens: np.ndarray, queries: np.ndarray) -> np.ndarray:
        """For each of a window's `queries`, each head's weight on the `reach` tokens before it."""
        if not self.cached:
            return self._rows(tokens, queries)
        key = digest(self.version.revision, str((self.n_layers, self.reach)), tokens.tobytes(), queries.tobytes())
        path = cache_folder() / "attention" / f"{key}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path))
        rows = self._rows(tokens, queries).astype(np.float16)
        with writing(path) as scratch:
            np.save(scratch, rows)
        return rows

    def _rows(self, tokens: np.ndarray, queries: np.ndarray) -> np.ndarray:
        state = _Pass(torch.tensor(queries + len(self.start)), self.n_layers)
        _PASS.set(state)
        with torch.inference_mode(), suppress(_DeepEnoughError):
            self._network(torch.tensor([self.start + tokens.tolist()]), use_cache=False)
        if len(state.rows) < self.n_layers:
            cause = f"{self.version.name} does not show its attention."
            raise UnavailableError(cause, remedy="Use a transformer such as openai-community/gpt2.")
        weights = torch.cat(state.rows).numpy()[:, :, len(self.start) :]
        keys = queries[:, None] + np.arange(-self.reach, 0)
        rows = weights[:, np.arange(len(queries))[:, None], keys.clip(min=0)] * (keys >= 0)
        return np.ascontiguousarray(rows.transpose(1, 2, 0))


@dataclass
class TextAttention:
    """A text's `tokens`, where each `ends`, and those that were `chosen`."""

    model: AttentionModel
    tokens: np.ndarray
    ends: np.ndarray
    chosen: np.ndarray
    _windows: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def row(self, character: int) -> tuple[np.ndarray, np.ndarray]:
        """The ends of the tokens before the one that holds a chosen character, and each head's weight on them."""
        token = min(int(np.searchsorted(self.ends, character, side="right")), len(self.ends) - 1)
        queries, rows = self._window(token)
        n_before = min(token, self.model.reach)
        weights = rows[np.searchsorted(queries, token), self.model.reach - n_before :]
        return self.ends[token - n_before : token], weights.astype(np.float32)

    def _window(self, token: int) -> tuple[np.ndarray, np.ndarray]:
        """Windows are counted from the text's start, so nothing later can move them."""
        size, reach = self.model.size, self.model.reach
        first = max(token - reach, 0) // (size - reach) * (size - reach)
        if first not in self._windows:
            # Those in the overlap were read with the window before, but they still end a masked model's blocks.
            queries = self.chosen[(self.chosen >= first) & (self.chosen < first + size)]
            rows = self.model.rows(self.tokens[first : queries[-1] + 1], queries - first)
            # A sentence may straddle two windows, and is read more than once.
            self._windows = dict([*self._windows.items()][-2:]) | {first: (queries, rows)}
        return self._windows[first]
