"""What each reading measure is. The readers, the pipeline and the report all read these declarations."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["duration", "yes_no", "count", "amplitude"]
# `any` is 1 if any word's value is, and `all` if every word's is.
OverWords = Literal["sum", "mean", "min", "max", "first", "last", "anchor", "any", "all"]
Bounds = tuple[float | None, float | None]


@dataclass(frozen=True, kw_only=True)
class Measure:
    """A response, and the family of the models that are fitted to it.

    `bounds` are the least and the greatest value that it can have. `combine` gives a region's value from those of
    its words; with None it cannot be had from them. If `absent_is_zero`, a word with no value adds nothing to a sum.
    It `needs_first_pass` if it exists only where there was one. `controls` are the columns, other than the text's
    own, that the default baseline holds for it.
    """

    name: str
    label: str
    kind: Kind
    unit: str
    family: str = "gaussian"
    bounds: Bounds = (None, None)
    combine: OverWords | None = None
    absent_is_zero: bool = False
    needs_first_pass: bool = False
    controls: tuple[str, ...] = ("line_position", "previous_fixated")


def _duration(name: str, label: str, **details: object) -> Measure:
    return Measure(name=name, label=label, kind="duration", unit="ms", bounds=(0, None), **details)  # type: ignore[arg-type]


def _event(name: str, label: str, **details: object) -> Measure:
    return Measure(name=name, label=label, kind="yes_no", unit="units", family="binomial", bounds=(0, 1), **details)  # type: ignore[arg-type]


_IN_FIRST_PASS = {"needs_first_pass": True, "controls": ("line_position", "previous_fixated", "launch_distance")}
KNOWN_MEASURES = {
    measure.name: measure
    for measure in (
        _duration("first_fixation", "first-fixation duration", **_IN_FIRST_PASS),
        _duration("single_fixation", "single-fixation duration", **_IN_FIRST_PASS),
        _duration("first_pass", "first-pass time", **_IN_FIRST_PASS),
        _duration("right_bounded", "right-bounded time", **_IN_FIRST_PASS),
        _duration("go_past", "go-past time", **_IN_FIRST_PASS),
        # A word that was never fixated adds nothing to a total, but a lost key press leaves a gap.
        _duration("total", "total time", combine="sum", absent_is_zero=True),
        _duration("rereading", "rereading time"),
        _duration("reading_time", "reading time", combine="sum", controls=("presentation_order",)),
        _event("skipped", "skipping"),
        _event("regression_out", "regressions out", **_IN_FIRST_PASS),
        _event("regression_in", "regressions in"),
        Measure(
            name="n_fixations", label="number of fixations", kind="count", unit="units", bounds=(0, None), combine="sum"
        ),
    )
}
MEASURES = tuple(KNOWN_MEASURES)
DURATIONS = tuple(name for name, measure in KNOWN_MEASURES.items() if measure.kind == "duration")
EVENTS = tuple(name for name, measure in KNOWN_MEASURES.items() if measure.kind == "yes_no")
FIRST_PASS = tuple(name for name, measure in KNOWN_MEASURES.items() if measure.needs_first_pass)
# Where the eyes were: covariates that, like the measures, differ between readers.
OCULOMOTOR = ("launch_distance", "landing_position", "previous_fixated")
