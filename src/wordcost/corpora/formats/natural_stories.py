"""Natural Stories: ten English stories, read self-paced.

Until May 2025 the published times were one word early: the time stored at position k is that of word k + 1.
Files of both kinds circulate under the same name and columns, so the reader looks at what a file holds.
"""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from wordcost.catalogue.definitions import dataset
from wordcost.catalogue.downloads import content_digest
from wordcost.core.errors import InputError
from wordcost.core.keys import WORD_KEY, locate, match_rows
from wordcost.core.options import ExistingPath
from wordcost.corpora.corpus import Corpus, assemble, split_trials
from wordcost.corpora.reader import Reader
from wordcost.corpora.words import complete_words
from wordcost.files.source import read_source

Alignment = Literal["original", "corrected"]
NATURAL_STORIES = dataset("natural-stories")
_TIMES = NATURAL_STORIES.resource("processed_RTs.tsv")
_KNOWN: dict[str, Alignment] = {_TIMES.sha256: "corrected", dict(_TIMES.others)["data_natural_spr.tsv"]: "original"}
_QUESTIONS = 6


class NaturalStories(Reader):
    """`path` is a folder with the authors' files. `alignment` overrules what the reader finds."""

    path: ExistingPath | None = None
    alignment: Alignment | None = None

    def load(self) -> Corpus:
        """Read the corpus, with every time on the word that it belongs to."""
        tokens = read_source(NATURAL_STORIES.get("all_stories.tok", self.path), ["word", "zone", "item"])
        listed = pd.DataFrame(
            {
                "text_id": tokens.labels("item"),
                "position": tokens.integers("zone"),
                "word": tokens.labels("word"),
            }
        )
        words = complete_words(listed, "en", tokens.path)
        path = NATURAL_STORIES.get("processed_RTs.tsv", self.path)
        readings, trials = split_trials(_read_times(path, self.headers), ["accuracy"], path)
        rows = match_rows(readings, words, WORD_KEY, path, tokens.path.name)
        readings = readings.drop(columns="word")
        alignment = self.alignment or _KNOWN.get(content_digest(path)) or infer_alignment(readings, words, rows, path)
        note = "The times were already in the authors' corrected alignment."
        if alignment == "original":
            readings["position"] += 1
            note = "The times were in the alignment published before May 2025, and were moved one word later."
        beyond = locate(readings, words, WORD_KEY) < 0
        blank = (readings["text_id"] == "3") & readings["position"].between(229, 231)
        return assemble(
            readings[~beyond & ~blank],
            path,
            words=words,
            trials=trials,
            dropped=(
                ("key press after the story's last word", int(beyond.sum())),
                ("story 3, words 229 to 231, where a blank was shown", int((blank & ~beyond).sum())),
            ),
            notes=(note,),
        )


def _read_times(path: Path, headers: dict[str, tuple[str, ...]]) -> pd.DataFrame:
    source = read_source(path, [header for known in headers.values() for header in known])
    header = {name: next(filter(source.find, known), known[-1]) for name, known in headers.items()}
    return pd.DataFrame(
        {
            "participant": source.labels(header["participant"]),
            "text_id": source.labels(header["text_id"]),
            "trial": "1",
            "position": source.integers(header["position"]),
            "word": source.labels(header["word"]),
            "reading_time": source.numbers(header["reading_time"]),
            "accuracy": source.numbers(header["accuracy"]) / _QUESTIONS,
        }
    )


def infer_alignment(readings: pd.DataFrame, words: pd.DataFrame, rows: np.ndarray, path: Path) -> Alignment:
    """The next word is hidden, so its length can slow readers only if the times are one word early.

    Its effect is compared with that of the word two back, which spill-over gives a share of the effect when the
    times are right, and which they all but lose when they are early. The difference must be beyond doubt.
    """
    times = np.log(readings["reading_time"].where(readings["reading_time"].between(100, 3000)))
    means = (times - times.groupby(readings["participant"]).transform("mean")).groupby(rows).mean()
    lengths = words["word"].str.len().groupby(words["text_id"])
    table = pd.DataFrame({lag: lengths.shift(lag) for lag in (-1, 0, 1, 2)}).assign(one=1.0, time=means).dropna()
    X, y = table.to_numpy(dtype=float)[:, :-1], table["time"].to_numpy()
    if len(y) > 50 and np.linalg.matrix_rank(X) == X.shape[1]:
        beta, squares = np.linalg.lstsq(X, y)[:2]
        contrast = np.array([1, 0, 0, -1, 0])
        error = np.sqrt(squares[0] / (len(y) - len(beta)) * contrast @ np.linalg.solve(X.T @ X, contrast))
        if abs(contrast @ beta) > 3 * error:
            return "original" if contrast @ beta > 0 else "corrected"
    raise InputError(
        "It is not clear whether these times are in the original alignment, which is one word early, "
        "or the corrected one.",
        remedy='Set alignment = "original" (published before May 2025) or "corrected".',
        path=path,
    )
