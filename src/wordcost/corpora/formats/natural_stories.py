"""Natural Stories: ten English stories, read self-paced.

Until May 2025 the published times were one word early: the time stored at position k is that of word k + 1.
Files of both kinds circulate under the same name and columns, so the reader looks at what a file holds.
"""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from wordcost.catalogue.downloads import Dataset, Resource, content_digest
from wordcost.core.errors import InputError
from wordcost.core.keys import WORD_KEY, locate, match_rows
from wordcost.core.options import ExistingPath
from wordcost.corpora.corpus import Corpus, assemble, split_trials
from wordcost.corpora.reader import Reader
from wordcost.corpora.words import complete_words
from wordcost.files.source import read_source

Alignment = Literal["original", "corrected"]
_ADDRESS = "https://raw.githubusercontent.com/languageMIT/naturalstories/4700daad696e942f5aba23c957a7423d0de66612/naturalstories_RTS"
_CORRECTED = "208ee6c451f3827734d5b2de32b91e2cf3bd76aa177c412cb426373fa7d50b22"
_ORIGINAL = "5138ec9ebe86c500ba59fe7f497b71c6321af4288f74ff6a734ff6da529460ab"
_KNOWN: dict[str, Alignment] = {_CORRECTED: "corrected", _ORIGINAL: "original"}
NATURAL_STORIES = Dataset(
    name="natural-stories",
    title="the Natural Stories corpus",
    folder="reading/natural-stories",
    licence="CC BY-NC-SA 4.0 (non-commercial use).",
    citation="Futrell, Gibson, Tily, Blank, Vishnevetsky, Piantadosi & Fedorenko (2021). "
    "The Natural Stories corpus. Language Resources and Evaluation 55(1), 63-77.",
    resources=(
        Resource(
            "all_stories.tok",
            f"{_ADDRESS}/all_stories.tok",
            "0e4e9bd4708aaa01d8bea342696bb83cedff679c09184545483f6f3f4ba8aca3",
        ),
        Resource(
            "processed_RTs.tsv",
            f"{_ADDRESS}/processed_RTs.tsv",
            _CORRECTED,
            (("data_natural_spr.tsv", _ORIGINAL),),
        ),
    ),
)
_QUESTIONS = 6
# The authors keep 100 < RT < 3000, from readers with five or six answers right.
_EXCLUDE = {"min_duration": 101, "max_duration": 2999, "min_accuracy": 0.8}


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
        readings, trials = split_trials(_read_times(path), ["accuracy"], path)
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
            exclude=_EXCLUDE,
            dropped=(
                ("key press after the story's last word", int(beyond.sum())),
                ("story 3, words 229 to 231, where a blank was shown", int((blank & ~beyond).sum())),
            ),
            citation=NATURAL_STORIES.citation,
            licence=NATURAL_STORIES.licence,
            notes=(note,),
        )


def _read_times(path: Path) -> pd.DataFrame:
    source = read_source(path, ["item", "RT", "word", "correct"])
    return pd.DataFrame(
        {
            "participant": source.labels("subj" if source.find("subj") else "WorkerId"),
            "text_id": source.labels("item"),
            "trial": "1",
            "position": source.integers("word_n" if source.find("word_n") else "zone"),
            "word": source.labels("word"),
            "reading_time": source.numbers("RT"),
            "accuracy": source.numbers("correct") / _QUESTIONS,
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
