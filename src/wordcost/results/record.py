"""What all records share."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from wordcost.core.measures import Kind
from wordcost.models.fit.result import records

# JSON has no NaN or infinity, so a number that cannot be had is null.
Number = Annotated[
    float | None, AfterValidator(lambda value: None if value is None or not math.isfinite(value) else value)
]
# It becomes part of the names of files, so one read from a file must not lead out of the folder.
Identifier = Annotated[str, Field(pattern=r"^[^/\\.:]+$")]
# A user's settings, as JSON holds them.
Settings = dict[str, Any]


class Record(BaseModel):
    """A frozen part of results.json.

    A field added since format 1 was released has a default, so that earlier files open. One that a later version added
    is kept.
    """

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True, protected_namespaces=())

    @classmethod
    def from_table(cls, table: pd.DataFrame, **shared: object) -> list[Self]:
        """One for each row."""
        return [cls.model_validate(row | shared) for row in records(table)]

    def changed(self, **fields: object) -> Self:
        """A copy with other values in these fields."""
        return self.model_copy(update=fields)


class OfMeasure(Record):
    """A part of the results that is about one measure, over one set of a corpus's regions."""

    id: Identifier
    corpus: str
    region_set: str
    measure: str
    measure_label: str
    measure_unit: str
    measure_kind: Kind


class Flagged(Record):
    """What must be said wherever the numbers of a fit, or of several, appear."""

    converged: bool
    singular: bool


class Tested(Record):
    """A p-value. `p_holm` is corrected over its family, once all of that is known."""

    p_value: Number = None
    p_holm: Number = None

    @property
    def kind_of_test(self) -> str:
        """Among rows of one type, those of each kind are corrected apart."""
        return ""


class Interval(Record):
    """An estimate with its 95% interval."""

    estimate: Number
    lower: Number
    upper: Number


class Inferred(Interval):
    """An estimate with its test too. Without degrees of freedom the statistic is z."""

    std_error: Number
    df: Number
    statistic: Number
    p_value: Number


def frame(records: Sequence[Record], columns: list[str] | None = None) -> pd.DataFrame:
    """Records as a table."""
    return pd.DataFrame([record.model_dump() for record in records], columns=columns)
