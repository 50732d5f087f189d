"""Cloze counts, by position."""

from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from wordcost.core.columns import Column
from wordcost.core.keys import WORD_KEY
from wordcost.predictors.supplied.from_file import ByPosition


class ClozePredictor(ByPosition):
    """For each word, how many people guessed it (`count`, or a `proportion`) of how many who tried (`total`)."""

    method_phrase: ClassVar[str] = "cloze responses"
    roles: ClassVar[tuple[str, ...]] = (*WORD_KEY, "word", "count", "proportion", "total")
    smoothing: float = Field(0.5, gt=0)

    def declare(self) -> list[Column]:
        """The probability on three scales."""
        formula = f"(count + {self.smoothing:g}) / (total + {2 * self.smoothing:g})"
        return [
            Column(
                name="probability",
                description=f"Cloze probability, {formula}.",
                combine="mean",
                incremental=True,
            ),
            Column(name="surprisal", unit="bit", description="-log2 of the cloze probability.", incremental=True),
            Column(
                name="logit",
                description="Natural log-odds of the cloze probability.",
                combine="mean",
                incremental=True,
            ),
        ]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Smooth the counts, so that a word that nobody guessed has a finite surprisal."""
        source = self.open()
        total = source.numbers(self.header("total"))
        if source.find(self.header("proportion")) and not source.find(self.header("count")):
            share = source.numbers(self.header("proportion"))
            source.refuse(self.header("proportion"), (share < 0) | (share > 1), "is no proportion", "Give 0 to 1.")
            count = (share * total).round()
        else:
            count = source.numbers(self.header("count"))
            impossible = (count < 0) | (count > total) | (count % 1 > 0)
            remedy = "Give counts, not proportions; or name that column as proportion."
            source.refuse(self.header("count"), impossible, "is not a whole number from 0 to the total", remedy)
        p = ((count + self.smoothing) / (total + 2 * self.smoothing)).where(total > 0)
        return self.by_position(
            source, words, {"probability": p, "surprisal": -np.log2(p), "logit": np.log(p / (1 - p))}
        )
