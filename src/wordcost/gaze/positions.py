"""Regions given by the positions of their words, which may differ between conditions."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from wordcost.core.errors import suggest, warn
from wordcost.core.keys import WORD_KEY, locate
from wordcost.core.options import OptionError
from wordcost.gaze.regions import RegionOptions, Regions

_EVERY = ""


def _stretch(given: Any) -> tuple[int, int]:
    ends = given if isinstance(given, list | tuple) else [given]
    is_whole = bool(ends) and all(type(end) is int and 0 < end < 10**6 for end in ends)
    if not is_whole or ends[0] > ends[-1] or (len(ends) > 2 and set(np.diff(ends)) != {1}):
        raise ValueError("Give a word's position, counted from 1, or the first and the last, as in [7, 9].")
    return ends[0], ends[-1]


def _by_condition(given: Any) -> dict[str, tuple[int, int]]:
    return {key: _stretch(own) for key, own in (given if isinstance(given, Mapping) else {_EVERY: given}).items()}


class PositionRegions(RegionOptions):
    """`at` gives each label's positions, in every text or by condition. Without it, each position is a label."""

    separately: bool = True
    at: dict[str, Annotated[dict[str, tuple[int, int]], BeforeValidator(_by_condition)]] = {}

    def _regions(self, name: str, words: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
        if not self.at:
            _warn_of_shifts(name, words)
            rows = words.index.to_numpy()
            labels = words["position"].astype("str").to_numpy()
            return Regions(name, pd.DataFrame({"anchor": rows, "first": rows, "last": rows, "label": labels}))
        texts = words.drop_duplicates("text_id")
        parts = [self._labelled(name, label, texts, words) for label in self.at]
        table = pd.concat([part.assign(region=number) for number, part in enumerate(parts, 1)])
        return Regions(name, table, about_a_word=False)

    def _labelled(self, name: str, label: str, texts: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
        stretches, keys = self.at[label], ("regions", name, "at", label)
        conditions = texts["condition"].astype("str") if "condition" in texts else pd.Series(np.nan, texts.index)
        known = conditions.dropna().unique().tolist()
        for condition in [condition for condition in stretches if condition not in (_EVERY, *known)]:
            remedy = suggest(condition, known) if known else "Give the texts a condition, or one position for all."
            raise OptionError(f"No text has the condition {condition!r}.", remedy=remedy, keys=keys)
        conditions = pd.Series(_EVERY, texts.index) if _EVERY in stretches else conditions
        chosen = conditions[conditions.isin(list(stretches))]
        first, last = (
            locate(texts.loc[chosen.index].assign(position=[stretches[c][end] for c in chosen]), words, WORD_KEY)
            for end in (0, 1)
        )
        is_item = texts.get("condition", conditions)[chosen.index].notna().to_numpy()
        if (last < 0).all():
            raise OptionError(f"No text is long enough for {label!r}.", remedy="Correct its positions.", keys=keys)
        if short := int((is_item & (last < 0)).sum()):
            warn(f"{name}: {short:,} of {is_item.sum():,} texts end before the region {label!r} does, and lack it.")
        return pd.DataFrame({"anchor": first, "first": first, "last": last, "label": label})[last >= 0]


def _warn_of_shifts(name: str, words: pd.DataFrame) -> None:
    lengths = words.groupby(["item", "text_id"], observed=True).size() if "item" in words else pd.Series()
    if n_items := len(lengths) and int((lengths.groupby("item", observed=True).nunique() > 1).sum()):
        warn(
            f"{name}: the versions of {n_items:,} items differ in length, so one position may hold different parts of "
            "the sentence. Give each region's place in each condition, with `at` in a region set of the kind position."
        )
