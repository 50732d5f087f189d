"""Which corpora have texts in common, and so are not independent."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from wordcost.core.text import bare, fold

# Unrelated texts share under one in a hundred of their runs of so many words.
_RUN, _SHARE = 5, 0.1


def _runs(words: pd.DataFrame) -> set[tuple[str, ...]]:
    """Punctuation, case and the texts' names do not count. A text that is shorter than a run is one itself."""
    found: set[tuple[str, ...]] = set()
    for _, text in words.groupby("text_id", sort=False) if "word" in words else ():
        forms = [form for word in text["word"] if (form := fold(bare(word)))]
        found.update(tuple(forms[i : i + _RUN]) for i in range(max(len(forms) - _RUN, 0) + 1))
    return found


def sharing_groups(words: Mapping[str, pd.DataFrame], declared: Sequence[Sequence[str]]) -> dict[str, int]:
    """A number for each corpus, which it has in common with all that share its texts, directly or through another."""
    names, runs = list(words), [_runs(table) for table in words.values()]
    linked = np.zeros((len(names), len(names)), dtype=bool)
    for i, j in combinations(range(len(names)), 2):
        is_declared = any({names[i], names[j]} <= set(group) for group in declared)
        linked[i, j] = is_declared or len(runs[i] & runs[j]) > _SHARE * min(len(runs[i]), len(runs[j]))
    return dict(zip(names, connected_components(linked, directed=False)[1].tolist(), strict=True))
