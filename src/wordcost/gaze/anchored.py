"""Regions built around chosen words."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from wordcost.core.errors import warn
from wordcost.core.keys import WORD_KEY, check_key, match_rows
from wordcost.core.options import ExistingPath, choose
from wordcost.core.text import bare, fold
from wordcost.files.options import TableOptions
from wordcost.gaze.regions import Names, RegionOptions, Regions, listed_places, lower_bounds

# Third-person forms, by spelling alone. French le, la, les and leur are far more often determiners.
PRONOUNS = {
    "en": [
        "he",
        "him",
        "his",
        "she",
        "her",
        "hers",
        "it",
        "its",
        "they",
        "them",
        "their",
        "theirs",
        "himself",
        "herself",
        "itself",
        "themselves",
    ],
    "fr": ["il", "ils", "elle", "elles", "lui", "eux"],
}


class WordRegions(RegionOptions, TableOptions):
    """Single words: all, the pronouns, those with the spellings in `words`, or those listed in the table `path`."""

    pronouns: bool = False
    words: Names = []
    path: ExistingPath | None = None

    @model_validator(mode="after")
    def _one_way_to_choose(self) -> Self:
        if self.pronouns + bool(self.words) + bool(self.path) > 1:
            raise ValueError("Choose the anchors with only one of pronouns, words and path.")
        return self

    def _regions(self, name: str, words: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
        table = self._anchors(words)
        return Regions(name, table.assign(first=table["anchor"], last=table["anchor"]))

    def _anchors(self, words: pd.DataFrame) -> pd.DataFrame:
        if self.path:
            source = self.read(self.path, WORD_KEY)
            listed = listed_places(source, "position", check=True)
            check_key(listed, WORD_KEY, self.path)
            table = pd.DataFrame(
                {"anchor": match_rows(listed, words, WORD_KEY, self.path, "the corpus")}, index=listed.index
            )
            return table.assign(label=source.labels("label")) if source.find("label") else table
        if not (self.pronouns or self.words):
            return pd.DataFrame({"anchor": np.arange(len(words))})
        wanted = {bare(fold(word)) for word in self.words}
        for language in words["language"].unique() if self.pronouns else ():
            wanted |= set(choose(language, PRONOUNS, "language for pronouns"))
        spellings = words["word"].map(lambda word: bare(fold(word)))
        return pd.DataFrame({"anchor": np.arange(len(words)), "label": spellings})[spellings.isin(wanted)]


class WindowRegions(WordRegions):
    """The anchor with so many words, or characters, to its `left` and `right`."""

    left: int = Field(1, ge=0, le=1000)
    right: int = Field(1, ge=0, le=1000)
    unit: Literal["words", "characters"] = "words"

    def _regions(self, name: str, words: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
        table = self._anchors(words)
        anchor = table["anchor"].to_numpy()
        floor, ceiling = (edge[anchor] for edge in edges)
        if self.unit == "words":
            return Regions(
                name,
                table.assign(
                    first=np.maximum(anchor - self.left, floor), last=np.minimum(anchor + self.right, ceiling)
                ),
            )
        lows, starts, ends = lower_bounds(words), words["start"].to_numpy(), words["end"].to_numpy()
        low, high = (
            np.maximum(lows[anchor] - self.left, lows[floor]),
            np.minimum(ends[anchor] + self.right, ends[ceiling]),
        )
        shift = pd.factorize(words["text_id"])[0] * (ends.max() + 2)
        first = np.searchsorted(starts + shift, low + shift[anchor])
        last = np.searchsorted(ends + shift, high + shift[anchor], side="right") - 1
        return Regions(
            name,
            table.assign(
                first=first,
                last=last,
                low=low,
                high=high,
                start=np.where(low == lows[first], starts[first], low),
                end=high,
            ),
            by_character=True,
        )


class LeftwardRegions(WordRegions):
    """The anchor if it had a first pass; otherwise it grows leftwards, for that reader, until it has one."""

    characters: int = Field(4, ge=1, le=1000)

    def _regions(self, name: str, words: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
        table = super()._regions(name, words, edges).table
        anchor, lows = table["anchor"].to_numpy(), lower_bounds(words)
        start, end = words["start"].to_numpy()[anchor], words["end"].to_numpy()[anchor]
        table = table.assign(low=lows[anchor], high=end, floor=lows[edges[0][anchor]], start=start, end=end)
        return Regions(name, table, by_character=True, grow=self.characters)


class SpilloverRegions(WordRegions):
    """The word `offset` words after the anchor, which carries the anchor's predictors."""

    offset: int = Field(1, ge=1, le=99)

    def _regions(self, name: str, words: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
        table = super()._regions(name, words, edges).table
        inside = table["anchor"] + self.offset <= edges[1][table["anchor"]]
        if not inside.all():
            warn(
                f"{name}: {(~inside).sum():,} of {len(table):,} anchors have no such word before the end of "
                f"their {self.stop_at} or text."
            )
        return Regions(name, table[inside], offset=self.offset)
