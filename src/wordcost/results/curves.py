"""Specification curves."""

from wordcost.results.record import Identifier, Number, Record, Settings


class Choices(Record):
    """The ways in which specifications differ. `predictor` is the one that stands in for the study's own."""

    measure: str
    region_set: str
    exclusions: str
    transform: str
    predictor: str | None


class SpecificationRecord(Choices):
    """One specification's test and effect, or the `error` that kept it from being fitted."""

    n_rows: int | None = None
    aic_gain: Number = None
    chi_square: Number = None
    df: int | None = None
    p_value: Number = None
    converged: bool | None = None
    singular: bool | None = None
    error: str | None = None
    estimate: Number = None
    lower: Number = None
    upper: Number = None
    per_sd: Number = None
    standardised: Number = None
    standardised_lower: Number = None
    standardised_upper: Number = None


class Curve(Record):
    """One model's test, and the slope of one `column` if it has any, over all its specifications."""

    id: Identifier
    corpus: str
    simulated: bool
    model: str
    against: str
    exclusions: dict[str, Settings]
    column: str | None
    specifications: list[SpecificationRecord]
