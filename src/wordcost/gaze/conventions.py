"""How fixations are cleaned, and the conventions on which corpora differ."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from wordcost.core.errors import InputError, warn
from wordcost.core.options import Options, choose, parse_options

_WITHOUT_OFF_TEXT = {"off_text_in_go_past": False}
PRESETS: dict[str, dict[str, Any]] = {
    "ucl": {},
    "dundee": _WITHOUT_OFF_TEXT,
    "eyelink": _WITHOUT_OFF_TEXT | {"late_first_pass": True},
    "onestop": _WITHOUT_OFF_TEXT | {"late_first_pass": True},
    "sideeye": _WITHOUT_OFF_TEXT | {"off_text_ends_pass": False},
    "copco": _WITHOUT_OFF_TEXT | {"late_first_pass": True, "drop_below": 100},
}


class Conventions(Options):
    """`[fixations]`. The defaults are the UCL corpus's."""

    conventions: str | None = None
    late_first_pass: bool = False
    off_text_ends_pass: bool = True
    off_text_in_go_past: bool = True
    merge_below: float = Field(0, ge=0)
    merge_within: int = Field(1, ge=0)
    drop_below: float = Field(0, ge=0)
    drop_above: float | None = Field(None, gt=0)
    drop_blinks: bool = False
    assign_lines: bool | None = None


def settle_conventions(given: Mapping[str, Any], corpus_preset: str) -> Conventions:
    """The user's keys over a preset. The corpus's own preset never gives a skipped word a first pass unasked."""
    keys = ("fixations",)
    asked = parse_options(Conventions, given, keys=keys).conventions
    preset = choose(asked or corpus_preset, PRESETS, "conventions", (*keys, "conventions"))
    return Conventions(**preset | ({} if asked else {"late_first_pass": False}) | dict(given))


def clean(fixations: pd.DataFrame, passes: np.ndarray, options: Conventions) -> pd.DataFrame:
    """Drop fixations on no line or beside blinks, merge short ones, then drop by duration.

    `passes` numbers each trial's screen.
    """
    kept, counts = np.ones(len(fixations), dtype=bool), {}
    if options.assign_lines:
        kept = fixations["position"].notna().to_numpy(copy=True)
        counts["discarded when lines were assigned"] = (~kept).sum()
    if options.drop_blinks:
        if "blink" not in fixations:
            raise InputError("These fixations do not say which are beside blinks.", remedy="Add a blink column.")
        blinked = kept & (fixations["blink"].to_numpy() > 0)
        kept &= ~blinked
        counts["dropped beside a blink"] = blinked.sum()
    durations = fixations["duration"].to_numpy(dtype=float, copy=True)
    if options.merge_below:
        short, target = _merges(fixations, passes, kept, options)
        np.add.at(durations, target, durations[short])
        kept[short] = False
        counts["merged into a neighbour"] = len(short)
    outside = kept & ((durations < options.drop_below) | (durations > (options.drop_above or np.inf)))
    counts["dropped for their duration"] = outside.sum()
    if done := [f"{count:,} were {what}" for what, count in counts.items() if count]:
        warn(f"Of {len(fixations):,} fixations, {', '.join(done)}.")
    return fixations.assign(duration=durations)[kept & ~outside]


def _merges(
    fixations: pd.DataFrame, passes: np.ndarray, kept: np.ndarray, options: Conventions
) -> tuple[np.ndarray, np.ndarray]:
    """Each short fixation, and the one just before or else just after it that is near it and not short itself."""
    known = "character" in fixations
    place = fixations["character" if known else "position"].where(fixations["position"].notna()).to_numpy(dtype=float)
    is_short = fixations["duration"].to_numpy() < options.merge_below
    short = np.flatnonzero(is_short & kept)
    target = np.full(len(short), -1)
    for step in (1, -1):
        other = np.clip(short + step, 0, len(place) - 1)
        near = np.abs(place[other] - place[short]) <= options.merge_within * known
        target = np.where(near & kept[other] & ~is_short[other] & (passes[other] == passes[short]), other, target)
    return short[target >= 0], target[target >= 0]
