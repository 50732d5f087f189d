"""The word table of some screens, and each fixation's place in it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.corpora.raw.da1.screens import Screen
from wordcost.corpora.words import complete_words, wordless

# Readers overshoot a text's end now and then. More than this share suggests that something follows it.
_USUAL_OVERSHOOT = 0.03


def word_table(screens: Mapping[str, Screen], language: str) -> pd.DataFrame:
    """Without texts, each region stands for a word. It has offsets and a line only if no region crosses a line."""
    units = pd.concat([one.units.assign(text_id=name) for name, one in screens.items()], ignore_index=True)
    words = units.filter(["text_id", "word", "segment"]).assign(position=units.groupby("text_id").cumcount() + 1)
    if units["size"].notna().all():
        words = words.assign(line=units["line"] + 1, line_position=units.groupby(["text_id", "line"]).cumcount() + 1)
        if "word" not in words:
            end = units["size"].astype(int).groupby(units["text_id"]).cumsum()
            words = words.assign(start=end - units["size"].astype(int), end=end)
    return complete_words(words, language, "the texts") if "word" in words else wordless(words, language)


def placed(fixations: pd.DataFrame, screens: Mapping[str, Screen], words: pd.DataFrame) -> pd.DataFrame:
    """The fixations with their `position`, and their `character` in the whole text where that can be told."""
    line, column = (fixations[name].to_numpy() for name in ("y", "x"))
    position, character = np.full((2, len(fixations)), np.nan)
    texts, n_past, n_outside = words.groupby("text_id").indices, 0, 0
    for name, rows in fixations.groupby("text_id").indices.items():
        if (screen := screens.get(name)) is None:
            continue
        units = screen.rows_at(line[rows], column[rows])
        n_past += screen.is_past_end(line[rows], column[rows]).sum()
        n_outside += ((units < 0) & (line[rows] >= 0) & (column[rows] >= 0)).sum()
        rows, units = rows[units >= 0], units[units >= 0]
        position[rows] = units + 1
        if "start" in words:
            left, size = screen.units[["column", "size"]].to_numpy()[units].T
            character[rows] = words["start"].to_numpy()[texts[name]][units] + np.clip(column[rows] - left, -1, size - 1)
    if n_outside:
        warn(
            f"{n_outside:,} fixations are before the first region or below the last, and count as off the text. If the "
            "regions' boundaries count on through several lines, set line_length."
        )
    if n_past > _USUAL_OVERSHOOT * np.isfinite(position).sum():
        warn(
            f"{n_past:,} fixations lie beyond their text's end, and go to its last region. Check that the regions are "
            'these items\'. If the last boundary starts a region, set last_boundary = "start".'
        )
    return fixations.assign(position=position, **({"character": character} if "start" in words else {}))
