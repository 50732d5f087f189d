"""The sentences that say how large an effect is, on the scale of the measure."""

import math
import re

from wordcost.report.style.wording import (
    clauses,
    confidence,
    decimals,
    is_logged,
    link_of,
    listed,
    number,
    p_clause,
    response_unit,
    setting,
    winner,
)
from wordcost.report.voice.labels import capital, label_of, level_label, measure_label, unit_of
from wordcost.report.voice.messages import local, message, say
from wordcost.report.voice.stored import retold
from wordcost.report.voice.terms import term_label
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
    sentences += [slope_sentence(row, analysis, reliable=bool(winner(test))) for row in slopes if row.lower is not None]
    old = {row.term for row in analysis.fit_of(test.against, test.model).smooths}
    sentences += [_smooth(row, analysis) for row in analysis.fit_of(test.model).smooths if row.term not in old]
    if len(others) > _MOST_COEFFICIENTS:
        other = say("It adds {n} other coefficients, which the tables give.", n=len(others))
        return [
            *sentences,
            other if sentences else say("It adds {n} coefficients, which the tables give.", n=len(others)),
        ]
    return sentences + [
        say(
            "The coefficient of {term} is {amount} ({interval}).",
            term=term_label(row.term, analysis, row.source),
            amount=_amount(row.estimate, analysis),
            interval=_interval(row, analysis),
        )
        for row in others
        if row.lower is not None
    ]


def _smooth(row: SmoothRecord, analysis: AnalysisRecord) -> str:
    test = "" if row.p_value is None else " " + say("(against no effect, uncorrected {p})", p=p_clause(row.p_value))
    if row.edf < _STRAIGHT:
        return capital(say("{curve} is straight{test}.", curve=term_label(row.term, analysis), test=test))
    template = message("{curve} has {df} effective degrees of freedom{test}.")
    return capital(say(template, curve=term_label(row.term, analysis), df=decimals(row.edf), test=test))


def _difference(row: Difference, analysis: AnalysisRecord) -> str:
    (name, low, high), *others = (
        (term_label(name, analysis), *(level_label(level, name) for level in levels))
        for name, levels in row.sides.items()
    )
    spill = say(", spill-over included") if len(row.terms) > 1 else ""
    size = f"{_amount(row.estimate, analysis)}{spill} ({_interval(row, analysis)})"
    fields = {"factor": name, "low": low, "high": high, "size": size}
    if not others:
        return say(
            "The difference in {measure} for {factor}, {high} less {low}, is {size}.",
            measure=_subject(analysis),
            **fields,
        )
    across = listed(
        say("from {low} to {high} of {factor}", low=one, high=two, factor=name) for name, one, two in others
    )
    return say("The difference for {factor}, {high} less {low}, changes {across} by {size}.", across=across, **fields)


def coding_of(name: str, analysis: AnalysisRecord) -> str:
    """The weight that a contrast gives each level."""
    return clauses(f"{level_label(level)} = {setting(weight)}" for level, weight in analysis.codings[name].items())


def slope_sentence(slope: Slope, analysis: AnalysisRecord, *, reliable: bool, with_sd: bool = True) -> str:
    """What one more unit of a predictor goes with. Only a `reliable` one is called an increase or a decrease."""
    label, amount = label_of(slope.predictor, analysis), _amount(slope.estimate, analysis)
    if slope.predictor in analysis.codings:
        label = say("{level} (coded {value})", level=label, value=coding_of(slope.predictor, analysis))
    fields = {
        "label": label,
        "unit": unit_of(slope.predictor, analysis),
        "spill": say(", spill-over included") if len(slope.terms) > 1 else "",
        "interval": _interval(slope, analysis),
    }
    if (slope.lower or 0) <= 0 <= (slope.upper or 0):
        return say(
            "The effect of {label} cannot be told from zero: {amount} for each {unit}{spill} ({interval}).",
            amount=amount,
            **fields,
        )
    if not reliable:
        return say(
            "The estimate for {label} is {amount} for each {unit}{spill} ({interval}, not corrected).",
            amount=amount,
            **fields,
        )
    return say(
        "Each {unit} of {label} goes with {change} in {measure} of {amount}{spill} ({interval}){sd}.",
        change=say("an increase") if (slope.estimate or 0) > 0 else say("a decrease"),
        measure=_subject(analysis),
        amount=re.sub(r"(?<!e)−", "", amount),
        sd=say("; one standard deviation goes with {amount}", amount=_amount(slope.per_sd, analysis))
        if with_sd
        else "",
        **fields,
    )


def _subject(analysis: AnalysisRecord) -> str:
    ratios, measure = link_of(analysis).ratios, measure_label(analysis)
    return say("{odds} of {measure}", odds=retold(ratios), measure=measure) if ratios else measure


def _is_ratio(analysis: AnalysisRecord) -> bool:
    return is_logged(analysis) or bool(link_of(analysis).ratios)


def _percent(value: float | None) -> str:
    return number(100 * math.expm1(min(value or 0, 25))) + local("%")


def _amount(value: float | None, analysis: AnalysisRecord) -> str:
    """One on a logarithm is a share, which is so many ms between two times on either side of a typical one."""
    unit, typical = retold(analysis.measure_unit), analysis.typical

    def about(size: float) -> str:
        return say("(about {size} {unit} in {typical})", size=number(size, 2), unit=unit, typical=number(typical))

    if analysis.transform == "reciprocal":
        size = say("{size} in {unit}", size=number(value), unit=response_unit(analysis))
        return f"{size} {about((value or 0) * typical**2 / 1000)}"
    if not _is_ratio(analysis):
        return f"{number(value)} {unit}"
    if link_of(analysis).ratios:
        return _percent(value)
    return f"{_percent(value)} {about(2 * math.sinh(max(min(value or 0, 25), -25) / 2) * typical)}"


def _interval(row: Interval, analysis: AnalysisRecord) -> str:
    lower, upper = (_percent(end) if _is_ratio(analysis) else number(end) for end in (row.lower, row.upper))
    ratios = link_of(analysis).ratios
    return confidence(lower, upper) + (say(", as a change in {odds}", odds=retold(ratios)) if ratios else "")
