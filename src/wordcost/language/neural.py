"""Word surprisal and token entropy from a causal language model."""

import logging
import math
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers

from wordcost.errors import UnavailableError, warn
from wordcost.language.hub import ModelVersion
from wordcost.language.windows import Context, Window, passages, windows
from wordcost.text import align, join_words

log = logging.getLogger("wordcost")
DEFAULT_WINDOW = 2048
_BATCH_TOKENS = 1024
_ROWS_AT_ONCE = 64
_SPACE_MARKS = ("Ġ", "▁", " ")


class CausalModel:
    """A model and its tokeniser, checked to read from left to right. A model's own code is never run."""

    def __init__(self, version: ModelVersion) -> None:
        self.name = version.name
        self.tokenizer, self.model = _load(version)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.model.to(self.device).eval()
        self.start = [] if self.tokenizer.bos_token_id is None else [self.tokenizer.bos_token_id]
        self.limit: int | None = getattr(self.model.config.get_text_config(), "max_position_embeddings", None)
        size = self._check_direction()
        self.spaced = np.zeros(size, dtype=bool)
        self.spaced[
            [i for token, i in self.tokenizer.get_vocab().items() if token.startswith(_SPACE_MARKS) and i < size]
        ] = True
        ended = self.spaced | (np.arange(size) == self.tokenizer.eos_token_id)
        self._sets = torch.tensor(np.column_stack([ended, ~self.spaced]), dtype=torch.float32, device=self.device)

    def score(self, words: pd.DataFrame, *, context: Context, window: int | None, correct: bool) -> pd.DataFrame:
        """`surprisal` and `entropy` in bits, for a word table in text order."""
        if correct and not self.spaced.any():
            raise UnavailableError(
                f"The tokens of {self.name} do not begin with spaces, so the word-boundary correction does not apply.",
                remedy="Turn the boundary correction off.",
            )
        if window and self.limit and window > self.limit:
            raise UnavailableError(f"{self.name} reads at most {self.limit} tokens.", remedy="Use a smaller window.")
        capacity = (window or min(self.limit or DEFAULT_WINDOW, DEFAULT_WINDOW)) - len(self.start)
        values = np.full((len(words), 2), np.nan)
        done, reported = 0, time.monotonic()
        for batch in _batches([part for whole in self._encode(words, context) for part in windows(whole, capacity)]):
            for one, summary in zip(batch, self._read(batch), strict=True):
                values[one.rows] = self._word_values(one, summary, correct)
                done += len(one.rows)
            if time.monotonic() - reported > 10:
                log.info("  %s of %s words", f"{done:,}", f"{len(words):,}")
                reported = time.monotonic()
        if n_missing := int(np.isnan(values[:, 0]).sum()):
            warn(
                f"{n_missing:,} of {len(words):,} words have no surprisal from {self.name}: they come first and it has "
                "no start token, or its tokeniser does not know their characters or does not keep them apart."
            )
        return pd.DataFrame(values / math.log(2), columns=["surprisal", "entropy"], index=words.index)

    def _encode(self, words: pd.DataFrame, context: Context) -> Iterator[Window]:
        all_words, starts, ends = words["word"].tolist(), words["start"].to_numpy(), words["end"].to_numpy()
        for rows in words.groupby("text_id", sort=False).indices.values():
            for passage in passages(words["sentence"].to_numpy()[rows].tolist(), context):
                own = rows[passage.first : passage.stop]
                text = join_words([all_words[i] for i in own], starts[own].tolist())
                # With split_special_tokens, a text that mentions <|endoftext|> does not contain it.
                encoded = self.tokenizer(
                    text,
                    add_special_tokens=False,
                    return_offsets_mapping=True,
                    split_special_tokens=True,
                    verbose=False,
                )
                owners = align([start for start, _ in encoded["offset_mapping"]], (ends[own] - starts[own[0]]).tolist())
                edges = np.searchsorted(owners, np.arange(len(own) + 1))
                after = rows[min(passage.stop, len(rows) - 1)]
                spaced = np.r_[True, starts[own[1:]] > ends[own[:-1]], starts[after] != ends[own[-1]]]
                skip = passage.scored - passage.first
                yield Window(encoded["input_ids"], own[skip:], edges[skip:], spaced[skip:])

    @torch.inference_mode()
    def _read(self, batch: list[Window]) -> Iterator[np.ndarray]:
        """For each prefix, in nats: log P(next token), the entropy, log P(a word has ended), log P(no space)."""
        inputs = [self.start + one.tokens for one in batch]
        width = max(1, *map(len, inputs))
        # Padding on the right cannot reach a causal model's earlier positions.
        ids = torch.tensor([tokens + [0] * (width + 1 - len(tokens)) for tokens in inputs], device=self.device)
        logits = self._logits(ids[:, :-1]).flatten(0, 1)
        parts = []
        for rows, following in zip(logits.split(_ROWS_AT_ONCE), ids[:, 1:].flatten().split(_ROWS_AT_ONCE), strict=True):
            logs = torch.log_softmax(rows, dim=-1)
            chances = logs.exp()
            entropy = -(chances * logs).nansum(dim=-1, keepdim=True)
            parts.append(torch.cat([logs.gather(1, following[:, None]), entropy, (chances @ self._sets).log()], dim=1))
        for summary in torch.cat(parts).double().cpu().numpy().reshape(len(batch), width, -1):
            yield summary if self.start else np.vstack([np.full(summary.shape[1], np.nan), summary])

    def _word_values(self, one: Window, summary: np.ndarray, correct: bool) -> np.ndarray:
        token, entropy, ended, unspaced = summary.T
        tokens, first, stop = np.array(one.tokens, dtype=int), one.edges[:-1], one.edges[1:]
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
        return np.column_stack([surprisal, np.where(stop > first, entropy[first], np.nan)])

    def _logits(self, ids: Any) -> Any:
        return self.model(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False).logits

    @torch.inference_mode()
    def _check_direction(self) -> int:
        """Refuse a model that sees later words, such as BERT. Returns the size of the vocabulary."""
        one, other = self._logits(torch.tensor([[1, 2, 3], [1, 2, 4]], device=self.device))
        if not torch.allclose(one[:2], other[:2], atol=1e-3, rtol=1e-5):
            raise UnavailableError(
                f"{self.name} sees the words that follow.", remedy="Use a causal model, such as GPT-2."
            )
        return one.shape[-1]


def _load(version: ModelVersion) -> tuple[Any, Any]:
    options: dict[str, Any] = {"trust_remote_code": False} | (
        {} if version.is_local else {"revision": version.revision}
    )
    transformers.logging.set_verbosity_error()
    # Only a download is worth a progress bar.
    if version.is_local or not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    remedy = "Use a causal language model that transformers supports without code of its own."
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(version.name, **options)
        model, report = transformers.AutoModelForCausalLM.from_pretrained(
            version.name, dtype=torch.float32, output_loading_info=True, **options
        )
    except Exception as error:  # Loading passes on the errors of several libraries.
        raise UnavailableError(
            f"{version.name} cannot be loaded: {str(error).splitlines()[0][:300]}", remedy=remedy
        ) from None
    if report["missing_keys"]:
        raise UnavailableError(f"{version.name} lacks the weights that predict words.", remedy=remedy)
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UnavailableError(f"{version.name} has no tokeniser that gives character offsets.", remedy=remedy)
    return tokenizer, model


def _batches(parts: list[Window]) -> Iterator[list[Window]]:
    """Windows of like length together, so that little is padding."""
    batch: list[Window] = []
    for one in sorted(parts, key=lambda one: len(one.tokens)):
        if batch and (len(batch) + 1) * (len(one.tokens) + 1) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(one)
    yield batch
