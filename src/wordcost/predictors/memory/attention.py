"""The entropy of a causal model's attention, and how far it moves."""

from typing import Annotated, ClassVar, Literal

import pandas as pd
from pydantic import BeforeValidator, Field, PositiveInt

from wordcost.core.columns import Column
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import as_list
from wordcost.predictors.knowledge.network import TOKENS, Distinct, NetworkPredictor

_MEASURES = {
    "entropy": "The entropy of the {} on earlier tokens, over its maximum",
    "entropy_change": "The absolute change from the previous token in the normalised entropy of the {}",
    "manhattan": "The Manhattan distance between the {} of a token and of the one before",
    "earth_movers": "The earth mover's distance between the {} of a token and of the one before",
}
_WEIGHTS = {
    "raw": ("", "attention weights"),
    "norm": ("norm_", "attention weights times the lengths of their vectors"),
    "residual": ("residual_", "contributions through attention, the residual connection and the layer norm"),
}


class AttentionPredictor(NetworkPredictor):
    """`layer` and `heads` count from 1. By default they are the last, and all."""

    method_phrase: ClassVar[str] = "the attention of a causal neural language model"
    method_citations: ClassVar[tuple[str, ...]] = ("oh2022",)
    weights: Annotated[list[Literal["raw", "norm", "residual"]], BeforeValidator(as_list), Distinct] = Field(
        ["raw"], min_length=1
    )
    layer: PositiveInt | None = None
    heads: Annotated[list[PositiveInt], Distinct] = []

    def declare(self) -> list[Column]:
        """Sums over tokens grow with their number, so that is given as a control."""
        heads = f"heads {', '.join(map(str, self.heads))}" if self.heads else "the heads"
        summed = (
            f"summed over the word's tokens and {heads} of {f'layer {self.layer}' if self.layer else 'the last layer'}"
        )
        columns = [
            Column(name=start + name, description=f"{measure.format(weights)}, {summed}.", incremental=True)
            for start, weights in map(_WEIGHTS.__getitem__, self.weights)
            for name, measure in _MEASURES.items()
        ]
        return [*columns, TOKENS]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Read every text once."""
        version = self.version  # It names the extra to install if torch is absent.
        from wordcost.language.networks.neural import CausalModel
        from wordcost.language.networks.spread import Spread

        model, prefixes = CausalModel(version), self.prefixes(words)
        spread = Spread(model, self.layer, self.heads, self.weights)
        values = spread.score(words, context=self.context, window=self.window, prefixes=prefixes)
        table = pd.DataFrame(values, words.index, [column.name for column in self.declare()[:-1]])
        return words[WORD_KEY].join(table).assign(n_tokens=model.encoder.counts(words, self.context, prefixes))
