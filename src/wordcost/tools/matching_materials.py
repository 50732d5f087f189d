"""An experiment's materials as one number for each item, condition, region and predictor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.core.columns import Combine
from wordcost.core.errors import InputError, suggest, warn
from wordcost.core.keys import check_key
from wordcost.corpora.words import _split, complete_words
from wordcost.files.source import Source, read_source
from wordcost.gaze.combining import combine_words
from wordcost.predictors.registry import parse_predictor
from wordcost.predictors.scoring import Scorer

VERSION = ["item", "condition"]
WHOLE_TEXT = "whole text"


@dataclass(frozen=True)
class Materials:
    """`rows` are the table's texts or words, by their lines in the file. `words` have a `region`."""

    source: Source
    rows: pd.DataFrame
    words: pd.DataFrame

    @classmethod
    def read(
        cls, path: Path, language: str, region_mark: str | None, labels: Sequence[str], encoding: str | None
    ) -> "Materials":
        """From a table of `item`, `condition` and either `text`, or `position`, `word` and perhaps `segment`."""
        source = read_source(path, [*VERSION, "text", "position", "word"], encoding=encoding)
        rows = pd.DataFrame({name: source.identifiers(name) for name in VERSION})
        is_filler = rows["condition"].isna()
        source.refuse("item", rows["item"].isna() & ~is_filler, "cannot be empty", "Name the item of each condition.")
        if rows["condition"].nunique() < 2:
            raise source.error("There are fewer than two conditions to compare.", "Give each text its condition.")
        if is_filler.any():
            warn(f"{is_filler.sum():,} rows of {path.name} have no condition, and are left out as fillers.")
        rows["text_id"] = rows["item"] + " (" + rows["condition"] + ")"
        if source.find("position") and source.find("word"):
            rows = rows.assign(position=source.integers("position"), word=source.labels("word"))
            # A word may be in no region.
            rows = (rows.assign(region=source.identifiers("segment")) if source.find("segment") else rows)[~is_filler]
            words = complete_words(rows, language, path)
            regions = words.get("region")
        else:
            rows = rows.assign(text=source.labels("text"))[~is_filler]
            source.refuse(
                "text", rows["text"].isna().reindex(is_filler.index, fill_value=False), "cannot be empty", "Fill it in."
            )
            check_key(rows, VERSION, path)
            words = _split(dict(zip(rows["text_id"], rows["text"], strict=True)), path, language, False, region_mark)
            words = words.merge(rows[["text_id", *VERSION]], on="text_id", validate="many_to_one")
            regions = words["segment"].astype("str") if region_mark else None
        return cls(source, rows, words.assign(region=_labelled(words, regions, labels, source)))

    def values(
        self, predictors: Mapping[str, Mapping[str, Any]], columns: Sequence[str], only: Sequence[str]
    ) -> pd.DataFrame:
        """A row for each `item` and `condition`, and a column for each region, predictor and its unit, if known."""
        scorer = Scorer(self.words, {name: parse_predictor(name, keys) for name, keys in predictors.items()})
        computed = [name for name, column in scorer.columns.items() if column.type == "number"]
        regions = list(self.words["region"].dropna().unique())
        for name in columns:
            if name not in computed and not self.source.find(name):
                raise self.source.error(f"There is no column {name!r}.", suggest(name, [*computed, *self.source.cells]))
            if name in computed and self.source.find(name):
                raise self.source.error(f"wordcost computes a column {name!r} too.", "Rename yours.")
        for name in only:
            if name not in regions:
                raise self.source.error(f"There is no region {name!r}.", suggest(name, regions))
        own = {name: self._own(name) for name in columns if name not in computed}
        scorer.everything(lexical=False)
        values: dict[tuple[str, str, str], pd.Series] = {}
        for name in dict.fromkeys(columns or computed):
            if name in own and "text" in self.rows:
                values[WHOLE_TEXT, name, ""] = own[name].set_axis(pd.MultiIndex.from_frame(self.rows[VERSION]))
                continue
            by_word = own[name] if name in own else scorer[name]
            rule: Combine = "mean" if name in own else scorer.columns[name].combine
            rule = "first" if rule == "anchor" else rule  # That is a marked region's anchor.
            unit = "" if name in own else scorer.columns[name].unit
            for region in only or regions:
                inside = self.words["region"] == region
                sizes = self.words[inside].groupby(VERSION, sort=False).size()
                combined = combine_words(by_word[inside].to_numpy(float), sizes.to_numpy(), rule)
                values[region, name, unit] = pd.Series(combined, sizes.index)
        order = pd.MultiIndex.from_frame(self.rows[VERSION].drop_duplicates())
        return pd.DataFrame({key: own.reindex(order) for key, own in values.items()})

    def _own(self, name: str) -> pd.Series:
        """A column of the table: for each text, or in the order of the words."""
        values = self.source.numbers(name).loc[self.rows.index]
        if "text" in self.rows:
            return values
        key = ["text_id", "position"]
        return self.words[key].merge(self.rows[key].assign(value=values), how="left", validate="one_to_one")["value"]


def _labelled(words: pd.DataFrame, regions: pd.Series | None, labels: Sequence[str], source: Source) -> pd.Series:
    """Each word's region. Numbered regions mean the same in every text only if every text has them all."""
    if regions is None:
        if labels:
            raise InputError("There are labels, but no regions.", remedy="Give the region mark.", path=source.path)
        return pd.Series(WHOLE_TEXT, index=words.index)
    names, counts = regions.dropna().unique(), regions.groupby(words["text_id"], sort=False).nunique()
    usual = len(labels) or int(counts.mode().iloc[-1])
    if (labels or regions.dropna().str.isdigit().all()) and (wrong := counts[counts != usual]).size:
        cause = f"Item {wrong.index[0]} has {wrong.iloc[0]} regions, where {usual} are expected."
        raise source.error(cause, "Mark the same regions in every text, and give a label for each or for none.")
    if labels and len(set(labels)) != len(names):
        raise source.error(f"There are {len(names)} regions.", "Give each a label of its own.")
    return regions.map(dict(zip(names, labels, strict=True))) if labels else regions
