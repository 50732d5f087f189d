"""How widely a causal model's attention spreads, and how far it moves from token to token (Oh & Schuler 2022)."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers

from wordcost.core.errors import UnavailableError
from wordcost.core.progress import track
from wordcost.language.networks.layers import Call, blocks_of, is_norm, state_of, watching
from wordcost.language.networks.neural import CausalModel
from wordcost.language.networks.windows import Context, Window

N_MEASURES = 4
_OTHER_MODEL = "Use the raw weights, or a model such as GPT-2."


def measures(weights: Any, first: int) -> Any:
    """A head's rows from `first` on: normalised entropy, its change, and the Manhattan and earth mover's distances.

    Row i holds token i's weights on the tokens up to itself. `first` is at least 1.
    """
    rows, places = weights[first - 1 :], torch.arange(first - 1, len(weights), device=weights.device)
    earlier = rows.tril(first - 2)
    earlier /= earlier.sum(dim=1, keepdim=True).clamp(min=1e-30)
    entropy = -(earlier * earlier.clamp(min=1e-30).log_()).sum(dim=1) / places.clamp(min=2).log()
    moved = rows.diff(dim=0)
    earth = moved.cumsum(dim=1).tril_(first - 1).abs_().sum(dim=1) / places[1:]
    return torch.column_stack([entropy[1:], entropy.diff().abs(), moved.abs_().sum(dim=1), earth])


class Spread:
    """One layer of a model, by default the last, and some of its heads, by default all. Both count from 1."""

    def __init__(self, model: CausalModel, layer: int | None, heads: Sequence[int], kinds: Sequence[str]) -> None:
        self.model, self.network, self.kinds = model, model.network.model, kinds
        config = self.network.config.get_text_config()
        self.layer, self.n_heads = layer or config.num_hidden_layers, getattr(config, "num_attention_heads", 0)
        (self.block,) = blocks_of(self.network, model.name, [self.layer])
        if self.n_heads and max(heads, default=0) > self.n_heads:
            raise UnavailableError(
                f"{model.name} has {self.n_heads} heads.", remedy=f"Choose from 1 to {self.n_heads}."
            )
        self.heads = [head - 1 for head in heads] or list(range(self.n_heads))
        # Fused attention never forms the weights.
        self.network.set_attn_implementation("eager")

    def score(
        self, words: pd.DataFrame, *, context: Context, window: int | None, prefixes: Sequence[str]
    ) -> np.ndarray:
        """The measures of each kind of weights, summed over the heads and over each word's tokens."""
        values, capacity = np.full((len(words), N_MEASURES * len(self.kinds)), np.nan), self.model.capacity(window)
        for passage in track(self.model.encoder.passages(words, context, prefixes), "Reading attention"):
            by_token = np.full((len(passage.tokens), values.shape[1]), np.nan)
            for start, first, stop in self._windows(passage, capacity):
                lead = len(self.model.start) - start
                if first + lead < 1:
                    first += 1
                if first < stop:
                    by_token[first:stop] = self._read(
                        self.model.start + passage.tokens[start:stop].tolist(), first + lead
                    )
            values[passage.rows] = self.model.encoder.word_sums(passage, by_token)
        return values

    def _windows(self, passage: Window, capacity: int) -> Iterator[tuple[int, int, int]]:
        """Where each starts, is first scored, and stops. They are the authors': by tokens, half a window apart."""
        start, first, n = 0, int(passage.edges[0]), len(passage.tokens)
        while first < n:
            yield start, first, min(start + capacity, n)
            start, first = start + (capacity + len(self.model.start)) // 2, max(first, start + capacity)

    @torch.inference_mode()
    def _read(self, tokens: list[int], first: int) -> np.ndarray:
        ids, is_raw = torch.tensor([tokens], device=self.model.network.device), list(self.kinds) == ["raw"]
        with watching(list(self.block.modules())) as calls:
            output = self.network.base_model(input_ids=ids, use_cache=not is_raw)
        shape = (1, self.n_heads, len(tokens), len(tokens))
        shown = (
            (place, part)
            for place, call in enumerate(calls)
            if isinstance(call.returned, tuple)
            for part in call.returned[1:]
            if getattr(part, "shape", None) == shape
        )
        place, weights = next(shown, (0, None))
        if weights is None:
            cause = f"Layer {self.layer} of {self.model.name} does not show its attention."
            raise UnavailableError(cause, remedy="Use a transformer such as GPT-2.")
        if is_raw:
            return np.sum([measures(weights[0, head], first).cpu().numpy() for head in self.heads], axis=0)
        cache = next(part for part in output.values() if isinstance(part, transformers.Cache))
        norms = _Norms(self.model.name, calls, place, weights[0], cache.layers[self.layer - 1].values[0])
        by_head = (torch.hstack([measures(norms.of(kind, head), first) for kind in self.kinds]) for head in self.heads)
        return np.sum([values.cpu().numpy() for values in by_head], axis=0)


class _Norms:
    """What each token adds to each later one, by the length of its vector (Kobayashi et al. 2020, 2021).

    The lengths follow from inner products, so no vector is made for a pair of tokens. The heads share biases equally.
    """

    def __init__(self, name: str, calls: list[Call], place: int, weights: Any, values: Any) -> None:
        self.name, self.calls, self.place, self.weights = name, calls, place, weights
        self.values = values.repeat_interleave(len(weights) // len(values), dim=0)
        # A sliding window keeps only its own values.
        mixed = (weights[..., -values.shape[1] :] @ self.values).transpose(0, 1).flatten(1)[None]
        projections = [call.module for call in calls[:place] if _is_same(call.given, mixed)]
        if not projections or values.shape[1] < weights.shape[1]:
            raise UnavailableError(f"What the heads of {name} add cannot be told apart.", remedy=_OTHER_MODEL)
        self.project = projections[0]

    def of(self, kind: str, head: int) -> Any:
        """A row of shares for each token."""
        weights, (n_heads, n, width) = self.weights[head], self.values.shape
        if kind == "raw":
            return weights
        alone = torch.zeros(n, n_heads * width, device=weights.device)
        bias = self.project(alone[:1])
        alone[:, head * width : (head + 1) * width] = self.values[head]
        added = self.project(alone) - bias + bias / n_heads
        lengths = weights * added.norm(dim=1) if kind == "norm" else self._through_norm(weights, added)
        return lengths / lengths.sum(dim=1, keepdim=True)

    def _through_norm(self, weights: Any, added: Any) -> Any:
        """With the token's own earlier state, and through the norm that follows."""
        before, n_heads = self.calls[-1].given[0], len(self.weights)
        whole = before + state_of(self.calls[self.place].returned)[0]
        norms = [call.module for call in self.calls if is_norm(call.module) and _is_same(call.given, whole[None])]
        if not norms:
            raise UnavailableError(f"{self.name} has no norm of its state after attention.", remedy=_OTHER_MODEL)
        norm, size = norms[0], whole.shape[1]
        bias = norm(torch.zeros_like(whole[:1]))[0]
        if isinstance(norm, torch.nn.LayerNorm):
            whole, added, before = (part - part.mean(dim=1, keepdim=True) for part in (whole, added, before))
        signs = torch.ones(size, device=whole.device).index_fill(0, torch.arange(0, size, 2, device=whole.device), -1)
        gain, spread = (norm(signs[None])[0] - bias) * signs, whole.square().mean(dim=1, keepdim=True).sqrt()
        added, bias = added * gain, bias / n_heads
        squares = added.square().sum(dim=1) / spread**2 + 2 * (added @ bias) / spread + bias @ bias
        on_itself = weights.diagonal()[:, None]
        itself = (on_itself * added + before * gain / n_heads) / spread + on_itself * bias
        return (weights * squares.clamp(min=0).sqrt()).diagonal_scatter(itself.norm(dim=1))


def _is_same(given: Any, expected: Any) -> bool:
    return getattr(given, "shape", None) == expected.shape and torch.allclose(given, expected, atol=1e-3, rtol=1e-3)
