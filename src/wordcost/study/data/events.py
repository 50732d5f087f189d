"""A corpus as a stream of events in time: key presses, or fixations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wordcost.core.keys import READING_KEY, TRIAL_KEY, WORD_KEY, locate
from wordcost.study.data.join import Join


@dataclass(frozen=True)
class Events:
    """In time order: each one's duration in ms, its run, and its rows among the words and the readings, or -1.

    A run is a trial, or a part of one between two missing times. There are `n_cuts` of those.
    """

    durations: np.ndarray
    runs: np.ndarray
    words: np.ndarray
    readings: np.ndarray
    n_cuts: int = 0

    @classmethod
    def of(cls, join: Join) -> "Events":
        """All of them, whatever the analysis excludes. The join's regions are single words."""
        corpus = join.corpus
        if corpus.fixations is not None:
            fixations = corpus.fixations.assign(position=corpus.fixations["position"].fillna(0).astype("int64"))
            return cls(
                fixations["duration"].to_numpy(dtype=float),
                _trials(fixations),
                locate(fixations, corpus.words, WORD_KEY),
                locate(fixations, join.readings, READING_KEY),
            )
        times, trials = join.readings["reading_time"].to_numpy(dtype=float), _trials(join.readings)
        order = np.lexsort([join.anchors, trials])
        order = order[times[order] > 0]
        is_new = np.diff(trials[order], prepend=-1) != 0
        is_cut = ~is_new & (np.diff(join.anchors[order], prepend=-1) != 1)
        return cls(times[order], np.cumsum(is_new | is_cut), join.anchors[order], order, int(is_cut.sum()))


def _trials(table: pd.DataFrame) -> np.ndarray:
    return table.groupby(TRIAL_KEY, sort=False, observed=True).ngroup().to_numpy()
