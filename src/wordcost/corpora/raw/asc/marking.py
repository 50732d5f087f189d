"""An experiment's regions, from a file of marked texts."""

from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.text import fold


def _letters(word: str) -> str:
    """Areas often have `_` for a space."""
    return "".join(fold(word).replace("_", " ").split())


def with_marks(words: pd.DataFrame, marked: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The words of the texts that are among the `marked`, with their `segment`, `item` and `condition`.

    Texts are matched by their letters, and by `text_id` if several have the same.
    """
    by_letters: dict[str, dict[str, pd.DataFrame]] = {}
    for name, text in marked.groupby("text_id", sort=False):
        by_letters.setdefault("".join(map(_letters, text["word"])), {})[name] = text
    parts = []
    for name, text in words.groupby("text_id", sort=False):
        if not (alike := by_letters.get("".join(map(_letters, text["word"])))):
            continue
        if len(alike) > 1 and name not in alike:
            cause = f"Texts {' and '.join(alike)} have the same words, and the trials' text {name} could be either."
            raise InputError(cause, remedy="Give them the text_id that the trials have.", path=path)
        source = alike.get(name, next(iter(alike.values())))
        ends, source_ends = (np.cumsum([len(_letters(word)) for word in one["word"]]) for one in (text, source))
        first = np.minimum(np.searchsorted(source_ends, np.r_[0, ends[:-1]], side="right"), len(source) - 1)
        last = np.maximum(first, np.searchsorted(source_ends, ends))
        if "segment" in source and (source["segment"].to_numpy()[first] != source["segment"].to_numpy()[last]).any():
            cause = f"In text {source['text_id'].iloc[0]}, a region ends within one of the tracker's areas."
            raise InputError(cause, remedy="Move the mark to the edge of that area.", path=path)
        columns = source.columns.intersection(["segment", "item", "condition"])
        parts.append(text.assign(**{column: source[column].array.take(first) for column in columns}))
    if not parts:
        raise InputError("No trial showed any of these texts.", remedy="Give them as they were displayed.", path=path)
    return pd.concat(parts, ignore_index=True)
