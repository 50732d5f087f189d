"""A study's own measures, and what is assumed of one that it does not declare."""

from dataclasses import replace
from typing import Annotated, Self

import pandas as pd
from pydantic import Field, model_validator

from wordcost.core.measures import KNOWN_MEASURES, OCULOMOTOR, Bounds, Kind, Measure, OverWords
from wordcost.core.options import Options
from wordcost.models.families import FamilyName

_BOUNDS: dict[Kind, Bounds] = {"duration": (0, None), "yes_no": (0, 1), "count": (0, None), "amplitude": (None, None)}
Bound = Annotated[float, Field(allow_inf_nan=True)]


class MeasureOptions(Options):
    """`[measures.NAME]`."""

    label: str | None = None
    kind: Kind | None = None
    unit: str | None = None
    family: FamilyName | None = None
    bounds: tuple[Bound, Bound] | None = None
    combine: OverWords | None = None

    @model_validator(mode="after")
    def _bounds_in_order(self) -> Self:
        if self.bounds and not self.bounds[0] < self.bounds[1]:
            raise ValueError("bounds are the least value and then the greatest.")
        return self

    def measure(self, name: str, values: pd.Series, *, is_over_words: bool) -> Measure:
        """These keys over wordcost's measure of that name, over those of the `kind`, or over what the values show.

        Added up or averaged over several words, a yes or no is one no longer.
        """
        if self.kind:
            usual = KNOWN_MEASURES.get(name, Measure(name=name, label=name, kind=self.kind, unit=""))
            usual = replace(
                usual,
                kind=self.kind,
                unit="ms" if self.kind == "duration" else "units",
                family="binomial" if self.kind == "yes_no" else "gaussian",
                bounds=_BOUNDS[self.kind],
            )
        else:
            usual = KNOWN_MEASURES.get(name) or _undeclared(name, values)
        measure = replace(usual, **self.model_dump(exclude_none=True))
        if measure.kind == "yes_no" and is_over_words and self.combine in ("sum", "mean"):
            kind: Kind = "count" if self.combine == "sum" else "amplitude"
            return replace(measure, kind=kind, family=self.family or "gaussian")
        return measure


def _undeclared(name: str, values: pd.Series) -> Measure:
    """Numbers of more than two values are taken for durations, as far as the exclusions go. They have no bounds."""
    seen = set(values.dropna().unique()[:3].tolist())
    if seen == {0, 1}:
        return Measure(name=name, label=name, kind="yes_no", unit="units", family="binomial")
    return Measure(
        name=name,
        label=name,
        kind="duration" if len(seen) > 2 and name not in OCULOMOTOR else "amplitude",
        unit="units",
    )
