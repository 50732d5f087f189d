"""Finding each row of a table of words in a corpus, though its positions slip or some of its words differ."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.core.keys import WORD_KEY, check_key, locate, match_rows
from wordcost.core.text import bare, fold, same_spelling

# The share of a text's rows that must be found in it: if it has the same name, and if only its words identify it.
_ENOUGH, _ENOUGH_UNNAMED = 0.7, 0.9
# In a longer text the commonest words start no match, which would take too long.
_LONG = 3000
_EXAMPLES = 5


def _forms(words: pd.Series) -> list[str]:
    return [fold(bare(word) or word) for word in words]


def _aligned(rows: pd.DataFrame, text: pd.DataFrame) -> np.ndarray:
    """Each row's index in the text, or -1. A word that agrees with neither neighbour may be a chance match."""
    matcher = SequenceMatcher(None, _forms(rows["word"]), _forms(text["word"]), autojunk=len(text) > _LONG)
    places, blocks = np.full(len(rows), -1), matcher.get_matching_blocks()[:-1]
    slips = {own - other for own, other, size in blocks if size > 1}
    for own, other, size in blocks:
        if size > 1 or own - other in slips or rows["position"].iloc[own] == text["position"].iloc[other]:
            places[own : own + size] = text.index[other : other + size]
    return places


@dataclass(frozen=True)
class Placing:
    """A file's rows, which have `text_id`, `position` and `word` and are indexed by line, and a corpus's `words`."""

    rows: pd.DataFrame
    words: pd.DataFrame
    path: Path

    def by_name(self) -> pd.Series:
        """The line of each word's row, if it has one. A text that cannot be aligned stops at its first fault."""
        found, texts = [], self.words.groupby("text_id").indices
        known = self.words.iloc[locate(self.rows, self.words, WORD_KEY)]
        agrees = pd.Series(list(map(same_spelling, self.rows["word"], known["word"])), self.rows.index)
        agrees &= (known[WORD_KEY].to_numpy() == self.rows[WORD_KEY].to_numpy()).all(axis=1)
        agrees &= ~self.rows.duplicated(WORD_KEY)
        is_whole = agrees.groupby(self.rows["text_id"]).transform("all").to_numpy()
        found.append(pd.Series(self.rows.index[is_whole], known.index[is_whole]))
        for name, rows in self.rows[~is_whole].sort_values("position", kind="stable").groupby("text_id", sort=False):
            places = _aligned(rows, self.words.iloc[texts.get(name, [])])
            if (places >= 0).mean() < _ENOUGH:
                check_key(rows, WORD_KEY, self.path)
                match_rows(rows, self.words, WORD_KEY, self.path, "the corpus")
            found.append(pd.Series(rows.index, places)[places >= 0])
        lines = pd.concat(found)
        self._report(self.rows, lines, slips=True)
        return lines

    def by_words(self) -> pd.Series:
        """The same where the texts have other names: each takes the rows that have most of its pairs of words."""
        texts = dict(list(self.rows.sort_values("position", kind="stable").groupby("text_id")))
        having = defaultdict(set)
        for name, rows in texts.items():
            for pair in pairwise(_forms(rows["word"])):
                having[pair].add(name)
        found, used = [pd.Series(dtype=int)], set()
        for _, text in self.words.groupby("text_id", sort=False):
            votes = Counter(name for pair in set(pairwise(_forms(text["word"]))) for name in sorted(having[pair]))
            for name in sorted(votes, key=lambda name: (-votes[name], len(texts[name]), name))[:1]:
                places = _aligned(texts[name], text)
                if (places >= 0).sum() >= _ENOUGH_UNNAMED * max(len(places), len(text) - 1):
                    found.append(pd.Series(texts[name].index, places)[places >= 0])
                    used.add(name)
        lines = pd.concat(found)
        self._report(self.rows[self.rows["text_id"].isin(used)], lines, slips=False)
        return lines

    def _report(self, rows: pd.DataFrame, lines: pd.Series, *, slips: bool) -> None:
        placed, there = self.rows.loc[lines], self.words.loc[lines.index]
        differs = [not same_spelling(*pair) for pair in zip(placed["word"], there["word"], strict=True)]
        moved = placed[placed["position"].to_numpy() != there["position"].to_numpy()] if slips else placed[:0]
        kinds = {
            "are not in the text there, and are left out": rows.drop(index=lines.unique()),
            "differ in case or punctuation": placed[np.array(differs, dtype=bool)],
            "are at another position": moved,
        }
        told = [f"{len(own):,} of its words {how} ({_examples(own)})" for how, own in kinds.items() if len(own)]
        if told:
            warn(
                f"{self.path.name} was aligned to the text by its words: {'; '.join(told)}. Check that it is about the "
                "same version of the text."
            )


def _examples(rows: pd.DataFrame) -> str:
    shown = [f"{word!r} on line {line}" for line, word in rows["word"].sort_index().head(_EXAMPLES).items()]
    return ", ".join([*shown, *(["..."] if len(rows) > _EXAMPLES else [])])
