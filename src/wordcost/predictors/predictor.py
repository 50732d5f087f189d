"""What every predictor is, and the checks that its values pass on their way to the word table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from wordcost.core.columns import Column
from wordcost.core.errors import InputError
from wordcost.core.keys import WORD_KEY, check_key, match_rows
from wordcost.core.options import Options


class Predictor(Options):
    """The keys of a `[predictors.NAME]` section."""

    def declare(self) -> list[Column]:
        """Its columns, before the section's name is put in front of theirs."""
        raise NotImplementedError

    def prepare(self, words: pd.DataFrame) -> dict[str, str] | None:
        """Make every quick check. Returns the versions of its inputs if its values are worth caching."""
        self.compute(words)
        return None

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """A table of `text_id`, `position` and its columns."""
        raise NotImplementedError


def declared(name: str, predictor: Predictor) -> list[Column]:
    """A predictor's columns under their full names, as in `gpt2_surprisal`."""
    return [
        replace(column, name=f"{name}_{column.name}", applies=column.applies and f"{name}_{column.applies}")
        for column in predictor.declare()
    ]


def checked_values(name: str, predictor: Predictor, words: pd.DataFrame) -> pd.DataFrame:
    """Compute a predictor and join it to the words by key. The result is in the words' order."""
    values, where = predictor.compute(words.copy()), f"the predictor {name!r}"
    if not isinstance(values, pd.DataFrame):
        raise InputError("It returned no table.", remedy="Return text_id, position and its columns.", path=where)
    check_key(values, WORD_KEY, where)
    rows = match_rows(values, words, WORD_KEY, where, "the corpus")
    joined = {}
    for column in predictor.declare():
        if column.name not in values or not pd.api.types.is_numeric_dtype(values[column.name]):
            raise InputError(
                f"It gave no numbers called {column.name!r}.",
                remedy="Return every declared column.",
                path=where,
            )
        joined[column.name] = np.full(len(words), np.nan)
        joined[column.name][rows] = values[column.name].to_numpy(dtype=float, na_value=np.nan)
        if np.isinf(joined[column.name]).any():
            raise InputError(
                f"{column.name} is infinite for some words.",
                remedy="Smooth it, or leave them missing.",
                path=where,
            )
    for column in predictor.declare():
        if column.applies:
            joined[column.name][joined[column.applies] == 0] = 0
    return pd.DataFrame(joined, index=words.index).add_prefix(f"{name}_")
