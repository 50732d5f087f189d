"""Line assignment as a step in measuring a corpus."""

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.core.options import OptionError
from wordcost.corpora.boxes import EDGES, PIXELS, pages_shown
from wordcost.gaze.lines.assigning import assign_table


def with_lines_settled(fixations: pd.DataFrame, words: pd.DataFrame, *, asked: bool | None) -> pd.DataFrame:
    """If `asked`, the fixations on the words of their assigned lines, with `doubtful`. A discarded one has no word."""
    has_pixels = PIXELS["x"] in fixations and set(EDGES) <= set(words)
    if not asked:
        if asked is None and has_pixels and words["line"].max() > 1:
            warn(
                "Some texts have several lines, and each fixation goes to the word under it, though trackers drift. "
                "To correct that, set assign_lines = true under [fixations]; false keeps the fixations as they are."
            )
        return fixations
    if not has_pixels:
        raise OptionError(
            "Assigning lines needs the fixations' x and y, and one box for each word.",
            remedy='Use format = "asc", or format = "fixations" with areas.',
            keys=("fixations", "assign_lines"),
        )
    pixels = fixations.rename(columns={stored: name for name, stored in PIXELS.items()})
    assigned = assign_table(pixels, words, "the fixations", discard=True)
    position = assigned["position"].to_numpy(dtype=float, na_value=np.nan)
    fixations = fixations.assign(position=position, doubtful=assigned["doubtful"])
    if "character" in fixations:
        character, x = np.full(len(position), np.nan), pixels["x"].to_numpy()
        for page, rows in pages_shown(pixels, words, "the fixations"):
            character[rows] = page.characters(x[rows], pd.Index(page.words["position"]).get_indexer(position[rows]))
        fixations["character"] = character
    return fixations
