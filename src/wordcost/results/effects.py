"""The size and shape of the effects that a model tests."""

from wordcost.models.fit.effects import EffectKind
from wordcost.results.record import Inferred, Interval, Number, Record


class OfPredictor(Record):
    """What is about one predictor in one model."""

    model: str
    predictor: str


class Slope(Inferred, OfPredictor):
    """What one more unit on one word costs in all: the sum over `terms`, which are the predictor and its lags."""

    terms: list[str]
    per_sd: Number
    sd: float


class LagSlope(Interval, OfPredictor):
    """The part of a slope that shows `lag` words later."""

    lag: int


class PartialBin(OfPredictor):
    """The mean response in one bin of `x`, with the other fixed effects taken out, and the fitted line's band.

    The mean's own 95% interval is under `observed_`.
    """

    x: float
    observed: float
    fitted: float
    lower: Number
    upper: Number
    observed_lower: Number = None
    observed_upper: Number = None


class ParticipantSlope(OfPredictor):
    """One participant's own least-squares slope. Who it is may be withheld."""

    participant: str | None = None
    estimate: float
    std_error: float


class Point(Interval):
    """One value of an effect, `at` these levels and numbers."""

    at: dict[str, str | float]
    std_error: Number


class TermEffect(Record):
    """A tested term that has no single slope: its means, its curve, or its slopes at each step of other variables."""

    model: str
    term: str
    kind: EffectKind
    points: list[Point]


class Difference(Inferred):
    """The second of a variable's two `sides` less the first; with several variables, the difference of differences.

    It is summed over `terms`, which are a term and its lags.
    """

    model: str
    terms: list[str]
    sides: dict[str, list[str]]
