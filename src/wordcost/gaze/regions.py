"""Regions of interest: stretches of text, each about one anchor word."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from wordcost.core.errors import warn
from wordcost.core.options import OptionError, Options, as_list
from wordcost.files.source import Source

Names = Annotated[list[str], BeforeValidator(as_list)]


@dataclass(frozen=True)
class Regions:
    """`first`, `last` and `anchor` in the table are rows of the word table; `start` and `end` count characters.

    The words from `first` to `last` are the nominal extent, which predictors add up over. What is measured lies
    `offset` words on from that, or is `low` to `high` if the regions are set `by_character`. It may `grow`
    leftwards by so many characters, as far as `floor`.
    """

    name: str
    table: pd.DataFrame
    offset: int = 0
    by_character: bool = False
    grow: int = 0
    about_a_word: bool = True

    def is_every_word(self, words: pd.DataFrame) -> bool:
        """Whether these are just the words."""
        return (
            self.table["anchor"].equals(pd.Series(words.index))
            and self.table["first"].equals(self.table["last"])
            and not self.by_character
        )

    def only(self, label: str) -> "Regions":
        """Those with one label, as a set of their own."""
        return replace(
            self, name=f"{self.name}-{label}", table=self.table[self.table["label"] == label].reset_index(drop=True)
        )


def run_edges(words: pd.DataFrame, units: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each word, the rows of the first and last word that share its text and these units."""
    columns = words[["text_id", *(unit for unit in units if unit in words)]]
    starts = np.flatnonzero((columns != columns.shift()).any(axis=1))
    sizes = np.diff(np.r_[starts, len(words)])
    return np.repeat(starts, sizes), np.repeat(starts + sizes - 1, sizes)


def lower_bounds(words: pd.DataFrame) -> np.ndarray:
    """Where each word's share of the text begins: the space before it is its own."""
    return words["end"].groupby(words["text_id"]).shift(fill_value=-1).to_numpy()


class RegionOptions(Options):
    """The keys of a `[regions.NAME]` section."""

    stop_at: Literal["screen", "line", "sentence"] = "screen"
    separately: bool = False

    def build(self, name: str, words: pd.DataFrame) -> Regions:
        """The regions of this corpus."""
        if self.stop_at != "screen" and self.stop_at not in words:
            raise OptionError(
                f"The corpus does not know its {self.stop_at}s.",
                remedy="Remove stop_at.",
                keys=("regions", name, "stop_at"),
            )
        regions = self._regions(name, words, run_edges(words, ["screen", self.stop_at]))
        table = regions.table
        if table.empty:
            raise OptionError(
                f"The corpus has no regions of the set {name!r}.", remedy="Check its keys.", keys=("regions", name)
            )
        table = table.sort_values(["anchor", "first"], kind="stable").reset_index(drop=True)
        table["text_id"] = words["text_id"].array.take(table["anchor"].to_numpy())
        table["position"] = words["position"].to_numpy()[table["anchor"]]
        if "region" not in table:
            table["region"] = table["position"]
        if "start" in words and not regions.by_character:
            table["start"] = words["start"].to_numpy()[table["first"] + regions.offset]
            table["end"] = words["end"].to_numpy()[table["last"] + regions.offset]
        if self.separately and "label" not in table:
            raise OptionError(
                "These regions have no labels to be separated by.",
                remedy="Remove separately.",
                keys=("regions", name, "separately"),
            )
        return replace(regions, table=table)

    def _regions(self, name: str, words: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
        raise NotImplementedError


def listed_places(source: Source, header: str, *, check: bool) -> pd.DataFrame:
    """A column of positions, with the `word` to `check` them by."""
    places = pd.DataFrame({"text_id": source.keys("text_id"), "position": source.integers(header)})
    if check and not source.find("word"):
        warn(
            f"{source.path.name} has no word column, so its positions, which count from 1, "
            "cannot be checked against the text."
        )
    return places.assign(word=source.labels("word")) if check and source.find("word") else places
