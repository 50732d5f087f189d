"""Loading a neural model and its tokeniser. A model's own code is never run."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers

from wordcost.core.errors import UnavailableError
from wordcost.language.hub import ModelVersion
from wordcost.language.vectors import Vectors


def load_pretrained(version: ModelVersion, *, causal: bool) -> tuple[Any, Any]:
    """The tokeniser and the model: with the layer that predicts words if `causal`, or else without."""
    options: dict[str, Any] = {"trust_remote_code": False} | (
        {} if version.is_local else {"revision": version.revision}
    )
    transformers.logging.set_verbosity_error()
    # Only a download is worth a progress bar.
    if version.is_local or not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    loader = transformers.AutoModelForCausalLM if causal else transformers.AutoModel
    remedy = f"Use a {'causal ' if causal else ''}language model that transformers supports without code of its own."
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(version.name, **options)
        model, report = loader.from_pretrained(version.name, dtype=torch.float32, output_loading_info=True, **options)
    except Exception as error:  # Loading passes on the errors of several libraries.
        raise UnavailableError(
            f"{version.name} cannot be loaded: {str(error).splitlines()[0][:300]}", remedy=remedy
        ) from None
    if any(causal or "pooler" not in key for key in report["missing_keys"]):
        raise UnavailableError(f"{version.name} lacks some of the weights that are needed.", remedy=remedy)
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UnavailableError(f"{version.name} has no tokeniser that gives character offsets.", remedy=remedy)
    return tokenizer, model


def input_embeddings(version: ModelVersion, words: Sequence[str]) -> Vectors:
    """Each word's vector is the mean of its sub-words' embeddings, as it is tokenised after another word."""
    tokenizer, model = load_pretrained(version, causal=False)
    table = model.get_input_embeddings().weight.detach().numpy()
    unknown = None if tokenizer.unk_token_id == tokenizer.eos_token_id else tokenizer.unk_token_id
    found = {}
    for word in words:
        encoded = tokenizer(
            f"a {word}", add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
        )
        own = [i for i, (_, end) in zip(encoded["input_ids"], encoded["offset_mapping"], strict=True) if end > 1]
        if own and unknown not in own:
            found[word] = table[own].mean(axis=0, dtype=float)
    return Vectors(
        {word: i for i, word in enumerate(found)}, np.array(list(found.values())).reshape(-1, table.shape[1])
    )
