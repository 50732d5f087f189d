"""The words and lines that Data Viewer's interest areas give."""

from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.keys import WORD_KEY, locate
from wordcost.corpora.faults import Dispute, disputed_words

# Where the areas' height is unknown: less than any line's spacing, and more than a hand's slip.
_PIXELS_WITHIN_A_LINE = 8


def one_word_each(areas: pd.DataFrame, path: Path) -> tuple[pd.DataFrame, list[Dispute]]:
    """Each area's first row, and the areas that later rows label otherwise."""
    first = areas.drop_duplicates(WORD_KEY)
    earlier = "an earlier row (if trials were shuffled, name the text's own column as text_id)"
    disputes = disputed_words(areas, first, path, earlier)
    # A slip changes a word or two. Where most differ the texts are mixed up, and no row can be trusted.
    if sum(len(words) for _, words in disputes) > len(first) / 2:
        raise disputes[0][0]
    return first, disputes


def with_lines(words: pd.DataFrame) -> pd.DataFrame:
    """Replace `top` and `bottom` by lines. Areas are on one line if their middles are within half their height."""
    if "top" not in words:
        return words.drop(columns="bottom", errors="ignore")
    middle, reach = words["top"], pd.Series(_PIXELS_WITHIN_A_LINE, index=words.index)
    if "bottom" in words and (words["bottom"] > words["top"]).all():
        middle = (words["top"] + words["bottom"]) / 2
        reach = (words["bottom"] - words["top"]).groupby(words["text_id"]).transform("median") / 2
    downwards = middle.dropna().sort_values(kind="stable")
    starts = downwards.groupby(words["text_id"]).diff() > reach[downwards.index]
    words = words.drop(columns=["top", "bottom"], errors="ignore")
    words["line"] = starts.groupby(words["text_id"]).cumsum() + 1.0
    return words.assign(line_position=words.groupby(["text_id", "line"]).cumcount() + 1)


def counted_from_zero(reports: list[pd.DataFrame], words: pd.DataFrame, path: Path) -> bool:
    """Whether fixation reports number the areas from 0, as their area report does. OneStop's, for one, do not."""
    on_text = pd.concat([report.filter([*WORD_KEY, "word"]) for report in reports]).dropna(subset="position")
    merit = []
    for shift in (0, 1):
        rows = locate(on_text.assign(position=on_text["position"].astype("int64") + shift), words, WORD_KEY)
        fits = rows >= 0
        if "word" in on_text:
            fits &= np.asarray(on_text["word"].array == words["word"].array[rows], dtype=bool)
        merit.append(fits.sum())
    if merit[0] == merit[1] > 0:
        raise InputError(
            "The area report numbers its areas from 0, and nothing tells whether the fixation report does too.",
            remedy="Set first_position to 0 or 1, or export CURRENT_FIX_INTEREST_AREA_LABEL.",
            path=path,
        )
    return bool(merit[1] > merit[0])
