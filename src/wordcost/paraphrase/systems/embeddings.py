"""The fifth system: words are aligned if each is the other's nearest in context (Jalili Sabet et al. 2020)."""

import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wordcost.core.errors import UnavailableError, require_extra
from wordcost.core.storage import cache_folder, digest
from wordcost.paraphrase.pairs.grid import Grid, mutual_best
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.pairs.tokens import Tokens

log = logging.getLogger("wordcost")
# The encoder that suits each language. The shipped validators and weights were fitted with these.
ENCODERS = {"en": "google-bert/bert-base-uncased", "fr": "FacebookAI/xlm-roberta-base"}
_FORMAT = "1"
_BLOCK, _BATCH = 256, 16


@dataclass(frozen=True)
class Encoder:
    """A BERT-like model, by folder or hub name, pinned to a `revision`."""

    name: str
    revision: str
    is_local: bool

    def similarities(self, pairs: Sequence[Pair]) -> np.ndarray:
        """For each cell, the cosine of its tokens a third and two thirds of the way up the model: 2 by cells."""
        ordered = [sorted([pair.source, pair.target]) for pair in pairs]
        keys = [digest(_FORMAT, self.revision, *map(" ".join, sides)) for sides in ordered]
        found = _stored(keys, {})
        wanted = list({key: sides for key, sides in zip(keys, ordered, strict=True) if key not in found}.items())
        for start in range(0, len(wanted), _BLOCK):
            block = wanted[start : start + _BLOCK]
            vectors = self.vectors({side for _, sides in block for side in sides})
            new = {key: (vectors[a] @ vectors[b].swapaxes(1, 2)).astype("<f2").tobytes() for key, (a, b) in block}
            _stored([], new)
            found |= new
        matrices = []
        for key, pair, (first, second) in zip(keys, pairs, ordered, strict=True):
            cosines = np.frombuffer(found[key], "<f2").reshape(2, len(first), len(second))
            matrices.append((cosines if first == pair.source else cosines.swapaxes(1, 2)).reshape(2, -1))
        return np.hstack(matrices, dtype=np.float32)

    @cached_property
    def _loaded(self) -> tuple[Any, Any, int]:
        require_extra("neural", "An encoder", "torch", "transformers")
        import transformers

        log.info("Encoding sentences with %s.", self.name)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        version: dict[str, Any] = {"trust_remote_code": False} | ({} if self.is_local else {"revision": self.revision})
        try:
            config = transformers.AutoConfig.from_pretrained(self.name, **version)
            # The layers above the one that aligns best are never run.
            config.num_hidden_layers = depth = max(1, round(config.num_hidden_layers * 2 / 3))
            model = transformers.AutoModel.from_pretrained(self.name, config=config, use_safetensors=True, **version)
            tokeniser = transformers.AutoTokenizer.from_pretrained(self.name, add_prefix_space=True, **version)
        except (OSError, ValueError, AttributeError) as error:
            cause = f"The encoder {self.name!r} cannot be loaded ({str(error).splitlines()[0][:200]})."
            raise UnavailableError(cause, remedy="Name a model such as google-bert/bert-base-uncased.") from None
        if tokeniser.pad_token is None or config.is_encoder_decoder:
            raise UnavailableError(f"{self.name!r} is not an encoder.", remedy="Try google-bert/bert-base-uncased.")
        return tokeniser, model.eval(), depth

    def vectors(self, sentences: set[Tokens]) -> dict[Tokens, np.ndarray]:
        """Unit vectors by layer and token. A token's is the mean of its pieces', or 0 if it has none."""
        tokeniser, model, depth = self._loaded
        import torch

        room = min(tokeniser.model_max_length, _room(model))
        ordered, vectors = sorted(sentences, key=lambda tokens: (len(tokens), tokens)), {}
        for start in range(0, len(ordered), _BATCH):
            batch = ordered[start : start + _BATCH]
            encoded = tokeniser(list(map(list, batch)), is_split_into_words=True, padding=True, return_tensors="pt")
            if encoded["input_ids"].shape[1] > room:
                cause = f"A sentence has over {room} pieces, which is more than {self.name} reads."
                raise UnavailableError(cause, remedy="Split the longest sentences.")
            if encoded["input_ids"].max() >= len(model.get_input_embeddings().weight):
                cause = f"The tokeniser of {self.name} gives a token that the model has no embedding for."
                raise UnavailableError(cause, remedy="Use the tokeniser that the model was trained with.")
            with torch.inference_mode():
                states = model(**encoded, output_hidden_states=True).hidden_states
            layers = torch.stack([states[depth // 2], states[depth]], dim=1).float().numpy()
            for row, tokens in enumerate(batch):
                owners = np.array([-1 if owner is None else owner for owner in encoded.word_ids(row)])
                sums = (owners == np.arange(len(tokens))[:, None]).astype(np.float32) @ layers[row]
                vectors[tokens] = sums / np.maximum(np.linalg.norm(sums, axis=2, keepdims=True), 1e-9)
        return vectors


def _room(model: Any) -> int:
    """How many pieces an encoder reads. RoBERTa and its kin number positions from after the padding token's."""
    positions = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    padding = getattr(positions, "padding_idx", None)
    return int(getattr(model.config, "max_position_embeddings", 512) - (0 if padding is None else padding + 1))


def _stored(keys: Sequence[str], new: dict[str, bytes]) -> dict[str, bytes]:
    """Add `new` to the cache and look `keys` up. A cache that cannot be used only costs time."""
    path = cache_folder() / "paraphrase" / "embeddings.sqlite"
    with suppress(OSError, sqlite3.Error):
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as store, store:
            store.execute("CREATE TABLE IF NOT EXISTS cosines (key TEXT PRIMARY KEY, value BLOB)")
            store.executemany("INSERT OR REPLACE INTO cosines VALUES (?, ?)", new.items())
            return dict(row for key in keys for row in store.execute("SELECT * FROM cosines WHERE key = ?", [key]))
    return {}


def embedding_links(grid: Grid, encoded: np.ndarray) -> np.ndarray:
    """Mutual nearest neighbours in the upper layer."""
    return mutual_best(grid.rows, grid.columns, encoded[1]) & (encoded[1] > 0)
