"""Loading a neural model and its tokeniser. A model's own code is never run."""

import sys
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import itemgetter
from typing import Any, Literal

import numpy as np
import torch
import transformers

from wordcost.core.errors import UnavailableError
from wordcost.language.networks.hub import ModelVersion
from wordcost.language.vectors import Vectors

_WINDOW_KEYS = ("max_position_embeddings", "n_positions", "max_seq_len", "max_target_positions")


def load_pretrained(version: ModelVersion, kind: Literal["causal", "masked"] | None = None) -> tuple[Any, Any]:
    """The tokeniser and the model, with the layer that predicts words if a `kind` is given."""
    options: dict[str, Any] = {"trust_remote_code": False} | (
        {} if version.is_local else {"revision": version.revision}
    )
    transformers.logging.set_verbosity_error()
    # Only a download is worth a progress bar.
    if version.is_local or not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    loader = getattr(transformers, f"AutoModelFor{kind.title()}LM" if kind else "AutoModel")
    remedy = f"Use a {kind or 'neural'} language model that transformers supports without code of its own."
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(version.name, **options)
        model, report = loader.from_pretrained(version.name, dtype=torch.float32, output_loading_info=True, **options)
    except Exception as error:  # Loading passes on the errors of several libraries.
        raise UnavailableError(
            f"{version.name} cannot be loaded: {str(error).splitlines()[0][:300]}", remedy=remedy
        ) from None
    if any(kind or "pooler" not in key for key in report["missing_keys"]):
        raise UnavailableError(f"{version.name} lacks some of the weights that are needed.", remedy=remedy)
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UnavailableError(f"{version.name} has no tokeniser that gives character offsets.", remedy=remedy)
    return tokenizer, model


def best_device() -> Any:
    """A CUDA GPU if there is one."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def start_tokens(tokenizer: Any) -> list[int]:
    """What the tokeniser puts before a text, as the model saw it in training; failing that, its start token."""
    encoded = tokenizer("a", return_special_tokens_mask=True)
    added = zip(encoded["input_ids"], encoded["special_tokens_mask"], strict=True)
    if start := [token for token, _ in takewhile(itemgetter(1), added)]:
        return start
    return [] if tokenizer.bos_token_id is None else [tokenizer.bos_token_id]


def window_of(model: Any) -> int | None:
    """The most tokens that a model can read at once, if it has a limit."""
    config = model.config.get_text_config()
    limit = next((value for key in _WINDOW_KEYS if (value := getattr(config, key, None) or 0) > 0), None)
    for name, module in model.named_modules():
        # RoBERTa and its kin number positions from after the padding token's.
        if name.endswith("position_embeddings") and getattr(module, "padding_idx", None) is not None and limit:
            return int(limit - module.padding_idx - 1)
    return limit


def check_tokens(tokens: Iterable[int], size: int, tokenizer: Any, name: str) -> None:
    """Stop if the tokeniser gives a token beyond the `size` that the model has weights for."""
    if (last := int(max(tokens, default=0))) >= size:
        raise UnavailableError(
            f"The tokeniser of {name} gives {tokenizer.convert_ids_to_tokens(last)!r}, which is token {last:,}, but "
            f"the model has embeddings only for tokens 0 to {size - 1:,}.",
            remedy="Use the tokeniser that the model was trained with, without added tokens.",
        )


def input_embeddings(version: ModelVersion, words: Sequence[str]) -> Vectors:
    """Each word's vector is the mean of its sub-words' embeddings, as it is tokenised after another word."""
    tokenizer, model = load_pretrained(version)
    table = model.get_input_embeddings().weight.detach().numpy()
    unknown = None if tokenizer.unk_token_id == tokenizer.eos_token_id else tokenizer.unk_token_id
    found = {}
    for word in words:
        encoded = tokenizer(
            f"a {word}", add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
        )
        own = [i for i, (_, end) in zip(encoded["input_ids"], encoded["offset_mapping"], strict=True) if end > 1]
        check_tokens(own, len(table), tokenizer, version.name)
        if own and unknown not in own:
            found[word] = table[own].mean(axis=0, dtype=float)
    return Vectors(
        {word: i for i, word in enumerate(found)}, np.array(list(found.values())).reshape(-1, table.shape[1])
    )
