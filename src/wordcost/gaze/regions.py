"""Regions of interest: stretches of text, each about one anchor word."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from wordcost.errors import suggest, warn
from wordcost.files import Source
from wordcost.options import ExistingPath, OptionError, Options, TableOptions, as_list, choose, parse_options
from wordcost.tables import WORD_KEY, check_key, match_rows
from wordcost.text import bare, fold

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
            listed = _places(source, "position", check=True)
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


class SentenceRegions(RegionOptions):
    """Whole sentences."""

    def _regions(self, name: str, words: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
        return _spans(name, _runs(words, "sentence"), edges)


class SpanRegions(RegionOptions, TableOptions):
    """The segments of marked texts, named by `labels`; or the rows of the table `path`. `only` picks labels."""

    path: ExistingPath | None = None
    labels: Names = []
    only: Names = []

    def _regions(self, name: str, words: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
        table = self._listed(self.path, words) if self.path else self._marked(name, words)
        for label in self.only:
            if label not in set(table["label"]):
                raise OptionError(
                    f"No region has the label {label!r}.",
                    remedy=suggest(label, table["label"]),
                    keys=("regions", name, "only"),
                )
        return _spans(name, table[table["label"].isin(self.only)] if self.only else table, edges)

    def _marked(self, name: str, words: pd.DataFrame) -> pd.DataFrame:
        if "segment" not in words:
            remedy = 'Give a table with path, or mark the texts and set region_mark = "/" in the corpus.'
            raise OptionError("The texts have no marked regions.", remedy=remedy, keys=("regions", name))
        table = _runs(words, "segment")
        counts = table.groupby(words["text_id"].to_numpy()[table["first"]]).size()
        if self.labels and (wrong := counts[counts != len(self.labels)]).size:
            cause = f"Text {wrong.index[0]} has {wrong.iloc[0]} regions, and there are {len(self.labels)} labels."
            raise OptionError(cause, remedy="Mark the same regions in every text.", keys=("regions", name, "labels"))
        segments = words["segment"].astype("str").to_numpy()[table["first"]]
        return table.assign(label=np.array(self.labels)[table["region"] - 1] if self.labels else segments)

    def _listed(self, path: Path, words: pd.DataFrame) -> pd.DataFrame:
        source = self.read(path, ["text_id", "first", "last"])
        text_id = source.labels("text_id")
        headers = {"first": "first", "last": "last", "anchor": "anchor" if source.find("anchor") else "first"}
        places = {name: _places(source, header, check=name == "anchor") for name, header in headers.items()}
        table = pd.DataFrame(
            {name: match_rows(own, words, WORD_KEY, path, "the corpus") for name, own in places.items()},
            index=text_id.index,
        )
        inverted = ~table["anchor"].between(table["first"], table["last"])
        source.refuse(
            "first", inverted, "is after the anchor or last, or the anchor is after last", "Correct the positions."
        )
        label = source.labels("label") if source.find("label") else "span"
        check_key(
            pd.DataFrame({name: own["position"] for name, own in places.items()}).assign(text_id=text_id, label=label),
            ["text_id", "first", "last", "label"],
            path,
        )
        return table.assign(label=label, region=text_id.groupby(text_id).cumcount() + 1)


def _places(source: Source, header: str, *, check: bool) -> pd.DataFrame:
    """A column of positions, with the `word` to `check` them by."""
    places = pd.DataFrame({"text_id": source.labels("text_id"), "position": source.integers(header)})
    if check and not source.find("word"):
        warn(
            f"{source.path.name} has no word column, so its positions, which count from 1, "
            "cannot be checked against the text."
        )
    return places.assign(word=source.labels("word")) if check and source.find("word") else places


def _runs(words: pd.DataFrame, unit: str) -> pd.DataFrame:
    first, last = (np.unique(edge) for edge in run_edges(words, [unit]))
    table = pd.DataFrame({"anchor": first, "first": first, "last": last})
    return table.assign(region=table.groupby(words["text_id"].to_numpy()[first]).cumcount() + 1)


def _spans(name: str, table: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
    first, last = (
        np.maximum(table["first"], edges[0][table["anchor"]]),
        np.minimum(table["last"], edges[1][table["anchor"]]),
    )
    if cut := int(((first != table["first"]) | (last != table["last"])).sum()):
        warn(f"{name}: {cut:,} of {len(table):,} regions cross an edge at which they must stop, and are cut there.")
    return Regions(name, table.assign(first=first, last=last), about_a_word=False)


KINDS: dict[str, type[RegionOptions]] = {
    "word": WordRegions,
    "sentence": SentenceRegions,
    "window": WindowRegions,
    "leftward": LeftwardRegions,
    "spillover": SpilloverRegions,
    "span": SpanRegions,
}


def parse_regions(name: str, section: Mapping[str, Any], folder: Path = Path()) -> RegionOptions:
    """The options of a `[regions.NAME]` section."""
    keys, settings = ("regions", name), dict(section)
    if "kind" not in settings:
        raise OptionError(f"The key 'kind' is missing for the regions {name!r}.", remedy=suggest("", KINDS), keys=keys)
    return parse_options(
        choose(settings.pop("kind"), KINDS, "kind of region", (*keys, "kind")), settings, folder=folder, keys=keys
    )
