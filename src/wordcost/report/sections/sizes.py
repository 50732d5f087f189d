"""The sentences that say how large an effect is, on the scale of the measure."""

import math
import re

from wordcost.report.style.wording import decimals, is_logged, link_of, listed, number, p_clause, response_unit, winner
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.effects import Difference, Slope
from wordcost.results.fits import SmoothRecord, Test
from wordcost.results.record import Interval

_MOST_COEFFICIENTS = 4
_STRAIGHT = 1.05


def sizes(test: Test, analysis: AnalysisRecord) -> list[str]:
    """How large the effects are that a model adds to the one it is tested against."""
    had = {row.term for row in analysis.fit_of(test.against, test.model).fixed}
    differences = [row for row in analysis.differences if row.model == test.model and row.lower is not None]
    as_differences = {term for row in differences for term in row.terms}
    slopes = [row for row in analysis.effects if row.model == test.model and row.terms[0] not in had | as_differences]
    told = as_differences | {term for slope in slopes for term in slope.terms}
    # Unless it contains the other, a model's new terms may only be the old ones, coded otherwise.
    fixed = analysis.fit_of(test.model).fixed if test.larger == test.model else []
    others = [row for row in fixed if row.term not in had and (row.source or row.term) not in told]
    sentences = [_difference(row, analysis) for row in differences]
    sentences += [_slope(row, analysis, reliable=bool(winner(test))) for row in slopes if row.lower is not None]
    old = {row.term for row in analysis.fit_of(test.against, test.model).smooths}
    sentences += [_smooth(row) for row in analysis.fit_of(test.model).smooths if row.term not in old]
    if len(others) > _MOST_COEFFICIENTS:
        return [
            *sentences,
            f"It adds {len(others)} {'other ' if sentences else ''}coefficients, which the tables give.",
        ]
    return sentences + [
        f"The coefficient of {row.term} is {_amount(row.estimate, analysis)} ({_interval(row, analysis)})."
        for row in others
        if row.lower is not None
    ]


def _smooth(row: SmoothRecord) -> str:
    shape = "is straight" if row.edf < _STRAIGHT else f"has {decimals(row.edf)} effective degrees of freedom"
    return (
        f"The curve {row.term} "
        f"{shape}{'' if row.p_value is None else f' (against no effect, uncorrected {p_clause(row.p_value)})'}."
    )


def _difference(row: Difference, analysis: AnalysisRecord) -> str:
    (name, (low, high)), *others = row.sides.items()
    spill = ", spill-over included" if len(row.terms) > 1 else ""
    size = f"{_amount(row.estimate, analysis)}{spill} ({_interval(row, analysis)})"
    if not others:
        return f"The difference in {_subject(analysis)} for {name}, {high} less {low}, is {size}."
    across = listed(f"from {one} to {other} of {name}" for name, (one, other) in others)
    return f"The difference for {name}, {high} less {low}, changes {across} by {size}."


def _slope(slope: Slope, analysis: AnalysisRecord, *, reliable: bool) -> str:
    unit, name = analysis.units.get(slope.predictor, "unit"), slope.predictor
    if weights := analysis.codings.get(name):
        name += f" (coded {', '.join(f'{level} = {weight:g}' for level, weight in weights.items())})"
    spill = ", spill-over included" if len(slope.terms) > 1 else ""
    amount, interval = _amount(slope.estimate, analysis), _interval(slope, analysis)
    if (slope.lower or 0) <= 0 <= (slope.upper or 0):
        return f"The effect of {name} cannot be told from zero: {amount} for each {unit}{spill} ({interval})."
    if not reliable:
        return f"The estimate for {name} is {amount} for each {unit}{spill} ({interval}, not corrected)."
    direction = "an increase" if (slope.estimate or 0) > 0 else "a decrease"
    return (
        f"Each {unit} of {name} goes with {direction} in {_subject(analysis)} of "
        f"{re.sub(r'(?<!e)−', '', amount)}{spill} "
        f"({interval}); one standard deviation goes with {_amount(slope.per_sd, analysis)}."
    )


def _subject(analysis: AnalysisRecord) -> str:
    ratios = link_of(analysis).ratios
    return f"{ratios} of {analysis.measure_label}" if ratios else analysis.measure_label


def _is_ratio(analysis: AnalysisRecord) -> bool:
    return is_logged(analysis) or bool(link_of(analysis).ratios)


def _percent(value: float | None) -> float:
    return 100 * math.expm1(min(value or 0, 25))


def _amount(value: float | None, analysis: AnalysisRecord) -> str:
    """One on a logarithm is a share, which is so many ms between two times on either side of a typical one."""
    unit, typical = analysis.measure_unit, analysis.typical
    if analysis.transform == "reciprocal":
        about = number((value or 0) * typical**2 / 1000, 2)
        return f"{number(value)} in {response_unit(analysis)} (about {about} {unit} in {number(typical)})"
    if not _is_ratio(analysis):
        return f"{number(value)} {unit}"
    share = f"{number(_percent(value))}%"
    if link_of(analysis).ratios:
        return share
    return (
        f"{share} (about {number(2 * math.sinh(max(min(value or 0, 25), -25) / 2) * typical, 2)} {unit} in "
        f"{number(typical)})"
    )


def _interval(row: Interval, analysis: AnalysisRecord) -> str:
    lower, upper = (
        f"{number(_percent(end))}%" if _is_ratio(analysis) else number(end) for end in (row.lower, row.upper)
    )
    ratios = link_of(analysis).ratios
    return f"95% interval {lower} to {upper}{f', as a change in {ratios}' if ratios else ''}"
