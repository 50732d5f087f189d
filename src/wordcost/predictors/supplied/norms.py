"""Lexical norms, by spelling."""

from typing import ClassVar, Literal, Self

import pandas as pd
from pydantic import model_validator

from wordcost.core.columns import Column, Combine
from wordcost.core.errors import warn
from wordcost.core.keys import WORD_KEY, check_key
from wordcost.core.text import bare, fold
from wordcost.predictors.supplied.from_file import Values


class NormsPredictor(Values):
    """Norms looked up by word, in lower case and without outer punctuation."""

    method_phrase: ClassVar[str] = "a table of lexical norms"
    roles: ClassVar[tuple[str, ...]] = ("word",)
    combine: Combine = "mean"
    duplicates: Literal["refuse", "sum", "mean", "max", "first"] = "refuse"
    default: float | None = None

    @model_validator(mode="after")
    def _levels_do_not_add_up(self) -> Self:
        if self.type == "factor" and (self.duplicates not in ("refuse", "first") or self.default is not None):
            raise ValueError('A factor has no default, and its duplicates are "refuse" or "first".')
        return self

    def declare(self) -> list[Column]:
        """The chosen columns."""
        return [self.column(name, incremental=True) for name in self.values]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Look every word up, and report how many were found."""
        source = self.read(self.path, [self.header("word"), *self.values])
        norms = pd.DataFrame(self.read_values(source))
        norms = norms.assign(word=source.text(self.header("word")).map(fold)).query("word != ''")
        spellings = words["word"].map(lambda word: bare(fold(word)))
        norms = norms[norms["word"].isin(spellings)]
        if self.duplicates == "refuse":
            check_key(norms, ["word"], self.path, 'Keep one, or set duplicates = "sum", "mean", "max" or "first".')
        by_word = norms.groupby("word")
        merged = (
            by_word.sum(min_count=1)
            if self.duplicates == "sum"
            else by_word.agg("first" if self.duplicates == "refuse" else self.duplicates)
        )
        values = merged.reindex(spellings).set_axis(words.index)
        for name, found in values.count().items():
            if not found:
                raise source.error(
                    f"No word of the corpus has a value for {name}.",
                    "Check the language and the word column.",
                )
            if found < len(words):
                rest = "are missing" if self.default is None else f"get {self.default:g}"
                warn(
                    f"{self.path.name} gives {name} for {found:,} of {len(words):,} words "
                    f"({found / len(words):.1%}); the rest {rest}."
                )
        return words[WORD_KEY].join(values if self.default is None else values.fillna(self.default))
