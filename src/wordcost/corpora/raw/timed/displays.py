"""The word table that the displays of many readers imply. A display of several words is one row of it."""

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.keys import READING_KEY, WORD_KEY, locate
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.words import MAX_WORD_LENGTH

# The segment of a word that is in no region.
NO_SEGMENT = "-"


def texts_shown(tables: RawTables, where: str) -> tuple[pd.DataFrame, pd.DataFrame, tuple[tuple[str, int], ...]]:
    """The readings, their words, and the counts of the rows that can have no place in a text.

    Each word has the spelling that most readers saw. Positions close up over a display that is left out.
    """
    readings = tables.readings
    assert readings is not None
    n_rows, readings = len(readings), readings.drop_duplicates(READING_KEY).drop(columns="repeated", errors="ignore")
    words = _commonest(readings) if tables.words is None else tables.words
    words = words.assign(segment=_segments(words, readings, tables.trials))
    unusable: dict[str, pd.Series] = {}
    if "word" in words:
        lengths = words["word"].str.len().fillna(0)
        unusable = {
            "after a word that has no row": words["position"] != words.groupby("text_id").cumcount() + 1,
            "blank display": lengths == 0,
            f"display of over {MAX_WORD_LENGTH} characters": lengths > MAX_WORD_LENGTH,
        }
    rows, is_usable = locate(readings, words, WORD_KEY), np.ones(len(words), dtype=bool)
    dropped = {"repeated row": n_rows - len(readings), "not in the texts": int((rows < 0).sum())}
    readings, rows = readings[rows >= 0], rows[rows >= 0]
    for reason, applies in unusable.items():
        dropped[reason] = int((is_usable & applies.to_numpy())[rows].sum())
        is_usable &= ~applies.to_numpy()
    if not is_usable[rows].any():
        cause = "No text has its words from the first on."
        raise InputError(cause, remedy="Check that the files are whole, and any columns that you name.", path=where)
    if "word" in words:
        words = words.assign(position=pd.Series(is_usable, words.index).groupby(words["text_id"]).cumsum())
        if "word" not in readings:
            readings = readings.assign(word=words["word"].array.take(rows))
    readings = readings.assign(position=words["position"].to_numpy()[rows])[is_usable[rows]]
    words = words[is_usable & words["text_id"].isin(readings["text_id"])].reset_index(drop=True)
    if "word" in words and (sizes := words["word"].str.count(" ") + 1).max() > 1:
        words["n_words"] = sizes
    readings = readings.drop(columns="segment", errors="ignore").reset_index(drop=True)
    return readings, words, tuple((reason, count) for reason, count in dropped.items() if count)


def _commonest(readings: pd.DataFrame) -> pd.DataFrame:
    if "word" not in readings:
        sizes = readings.groupby("text_id", sort=False)["position"].max()
        places = pd.DataFrame({"text_id": sizes.index.repeat(sizes)})
        return places.assign(position=places.groupby("text_id").cumcount() + 1)
    words = _most_often(readings, "word")
    order = pd.Index(readings["text_id"].unique()).get_indexer(words["text_id"])
    return words.iloc[np.lexsort([words["position"], order])].reset_index(drop=True)


def _most_often(readings: pd.DataFrame, column: str) -> pd.DataFrame:
    """Of two that are as common, the later is taken for the correction."""
    counts = readings.groupby([*WORD_KEY, column], sort=False, dropna=False).size().sort_values(kind="stable")
    return counts.index.to_frame(index=False).drop_duplicates(WORD_KEY, keep="last").reset_index(drop=True)


def _segments(words: pd.DataFrame, readings: pd.DataFrame, trials: pd.DataFrame) -> pd.Series:
    """The regions that the files name, or else the positions. Beside items, fillers have none."""
    if "segment" in readings and readings["segment"].notna().any():
        tags = _most_often(readings, "segment")
        segments = tags["segment"].reindex(locate(words, tags, WORD_KEY)).set_axis(words.index)
    else:
        segments = words.get("segment", words["position"])
    items = trials["text_id"][trials.filter(["item", "condition"]).notna().any(axis=1)]
    return segments.astype("str").where(words["text_id"].isin(items) | items.empty).fillna(NO_SEGMENT)
