"""Regions named by their positions, which may differ between conditions."""

from dataclasses import replace
from typing import Annotated

import pandas as pd
from pydantic import AfterValidator, PositiveInt

from wordcost.core.errors import suggest
from wordcost.core.options import OptionError
from wordcost.corpora.raw.tables import RawTables

# The segment of a word that is in no region.
NO_SEGMENT = "-"
Span = PositiveInt | tuple[PositiveInt, PositiveInt]


def _in_order(segments: dict[str, Span | dict[str, Span]]) -> dict[str, Span | dict[str, Span]]:
    for name, spans in segments.items():
        for span in spans.values() if isinstance(spans, dict) else [spans]:
            if isinstance(span, tuple) and span[0] > span[1]:
                raise ValueError(f"Give the first position of {name}, and then its last.")
    return segments


Segments = Annotated[dict[str, Span | dict[str, Span]], AfterValidator(_in_order)]


def with_segments(tables: RawTables, segments: Segments) -> RawTables:
    """The readings with a `segment`. A span is a position, or the first and the last; or one for each condition."""
    readings = tables.readings
    assert readings is not None
    conditions = tables.with_trials(readings)["condition"].set_axis(readings.index)
    names = pd.Series(None, index=readings.index, dtype="str")
    for name, spans in segments.items():
        for condition, span in spans.items() if isinstance(spans, dict) else [(None, spans)]:
            is_inside = readings["position"].between(*(span if isinstance(span, tuple) else (span, span)))
            if condition is not None:
                if not (conditions == condition).any():
                    remedy = suggest(condition, conditions.dropna().unique())
                    raise OptionError(
                        f"The segment {name} names a condition {condition!r} that no trial has.", remedy=remedy
                    )
                is_inside &= conditions == condition
            if not is_inside.any():
                raise OptionError(f"No text reaches the segment {name}.", remedy="Count displays, from 1.")
            if names[is_inside].notna().any():
                other = names[is_inside].dropna().iloc[0]
                raise OptionError(f"The segments {other} and {name} overlap.", remedy="Give each position to one.")
            names[is_inside] = name
    return replace(tables, readings=readings.assign(segment=names))
