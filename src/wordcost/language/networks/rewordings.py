"""The surprisal of a word's meaning: of the word and its alternatives together, in the same context."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from wordcost.core.progress import track
from wordcost.language.networks.neural import CausalModel
from wordcost.language.networks.windows import Context, Window, windows

# The alternatives of a window branch off one reading of it, so many at a time.
_BRANCHES = 512


def meaning_and_wording(
    model: CausalModel,
    words: pd.DataFrame,
    alternatives: Sequence[Sequence[str]],
    *,
    context: Context,
    window: int | None,
    correct: bool,
    prefixes: Sequence[str] = (),
) -> np.ndarray:
    """Two columns in bits, which add up to surprisal. Each word's `alternatives` are spelt as it is displayed."""
    correct, capacity = model.may_correct(words, correct), model.capacity(window)
    own, together = np.full(len(words), np.nan), np.full(len(words), -np.inf)
    parts = [part for whole in model.encoder.passages(words, context, prefixes) for part in windows(whole, capacity)]
    for part in track(parts, "Scoring words and their alternatives"):
        branches = _branches(model, part, words, alternatives, capacity)
        at_once = _BRANCHES if model.network.packs else 1
        batch = [part, *islice(branches, at_once - 1)]
        while batch:
            for one, values in zip(batch, model.read(batch, correct), strict=True):
                if one is part:
                    own[one.rows] = values[:, 0]
                elif not np.isnan(values[0, 0]):
                    together[one.rows] = np.logaddexp(together[one.rows], -values[0, 0])
            batch = list(islice(branches, at_once))
    with np.errstate(invalid="ignore"):
        wording = np.logaddexp(0, together + own)
    return np.column_stack([own - wording, wording]) / math.log(2)


def _branches(
    model: CausalModel, part: Window, words: pd.DataFrame, alternatives: Sequence[Sequence[str]], capacity: int
) -> Iterator[Window]:
    """For each alternative, the window up to its word, and then the alternative."""
    for k, row in enumerate(part.rows.tolist()):
        before, edges = part.tokens[: part.edges[k]], slice(k, k + 2)
        previous = (words["word"].iloc[row - 1] if row else "a") if len(before) and alternatives[row] else ""
        for wording in _disjoint(alternatives[row], words["word"].iloc[row]) if alternatives[row] else ():
            tokens, crossed = model.encoder.following(previous, wording, spaced=bool(part.spaced[k]))
            seen = np.concatenate([before, tokens])[-capacity:]
            bounds = np.array([max(len(seen) - len(tokens), 0), len(seen)])
            yield Window(seen, part.rows[k : k + 1], bounds, part.spaced[edges], part.crossed[edges] | [crossed, False])


def _disjoint(wordings: Sequence[str], word: str) -> list[str]:
    """A wording that goes on from another is already in that one's probability: *try hard* is in that of *try*."""
    distinct = [one for one in dict.fromkeys(wordings) if one != word]
    return [one for one in distinct if not one.startswith(tuple(f"{other} " for other in (word, *distinct)))]
