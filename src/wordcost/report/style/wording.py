"""Numbers and names as a reader should see them."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Literal

from wordcost.models.families import Link, family_named
from wordcost.report.voice.labels import (
    capital,
    corpus_label,
    label_of,
    level_label,
    measure_label,
    model_label,
    region_label,
    stored_measure_label,
)
from wordcost.report.voice.messages import local, message, say, voice
from wordcost.report.voice.stored import retold
from wordcost.report.voice.terms import term_label
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.curves import Curve
from wordcost.results.design import Design
from wordcost.results.fits import BASELINE, Test
from wordcost.results.record import Tested
from wordcost.results.study import Part
from wordcost.results.synthesis import Synthesis

ALPHA = 0.05
# The fields in which specifications differ, and what each is called.
CHOICES = {
    "measure": message("measure"),
    "region_set": message("regions"),
    "exclusions": message("exclusions"),
    "transform": message("transform"),
    "predictor": message("predictor"),
}
_FAMILIES_OF_TESTS = {
    "study": message("in the study"),
    "corpus": message("on the same corpus"),
    "analysis": message("of the same analysis"),
}
_TRANSFORMS = {"none": message("none"), "log": message("logarithm"), "reciprocal": message("reciprocal")}
_TRANSFORMED = {"log": message("log {label}"), "reciprocal": message("reciprocal {label}")}


def number(value: float | None, digits: int = 3) -> str:
    """A value to so many significant digits, or its whole part, with a true minus sign.

    >>> number(-2.6823), number(12345.6), number(0.000012345)
    ('−2.68', '12,346', '1.23e−05')
    """
    if value is None:
        return ""
    if value and abs(value) < 1e-4:
        return local(f"{value:.{digits - 1}e}")
    return decimals(value, max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0)


def decimals(value: float | None, places: int = 1) -> str:
    """A value to a fixed number of places."""
    return "" if value is None else local(f"{value:z,.{places}f}")


def whole(n: int) -> str:
    """A count."""
    return decimals(n, 0)


def setting(value: float) -> str:
    """A number that someone chose, with no more digits than it needs."""
    return local(f"{value:g}")


def percent(share: float, places: int = 1) -> str:
    """A share, in per cent."""
    return local(f"{share:.{places}%}")


def fraction(value: float | None, places: int = 2) -> str:
    """A value that cannot pass 1, which in English the APA writes with no zero before the point."""
    return re.sub(r"^(−?)0\.", r"\1.", decimals(value, places))


def p_value(value: float | None) -> str:
    """As the APA writes it. A value is never rounded across .05.

    >>> p_value(0.0004), p_value(0.0499), p_value(0.234), p_value(1)
    ('< .001', '.0499', '.23', '> .99')
    """
    if value is None:
        return ""
    if not 0.001 <= value < 0.995:
        return f"< {fraction(0.001, 3)}" if value < 0.001 else f"> {fraction(0.99)}"
    return fraction(min(value, 0.0499), 4) if 0.0495 <= value < ALPHA else fraction(value, 3 if value < 0.1 else 2)


def p_clause(value: float, *, corrected: bool = False) -> str:
    """A p-value within a sentence."""
    shown = p_value(value)
    return f"{say('corrected p') if corrected else 'p'} {'' if shown[0] in '<>' else '= '}{shown}"


def bracketed(lower: str, upper: str) -> str:
    """The two ends of an interval."""
    return say("[{lower}, {upper}]", lower=lower, upper=upper)


def confidence(lower: str, upper: str) -> str:
    """An interval within a sentence."""
    return say("95% CI {interval}", interval=bracketed(lower, upper))


def f_clause(df: int | None, df_denominator: str, value: str) -> str:
    """An F test within a sentence."""
    return say("F({df}, {denominator}) = {value}", df=df, denominator=df_denominator, value=value)


def listed(parts: Iterable[str], last: Literal["and", "or"] = "and") -> str:
    """Several things in one phrase.

    >>> listed("abc")
    'a, b and c'
    """
    *others, final = list(parts) or [""]
    return f"{', '.join(others)} {say('and') if last == 'and' else say('or')} {final}" if others else final


def clauses(parts: Iterable[str]) -> str:
    """Several things that may have commas of their own. Empty ones are left out."""
    return say("; ").join(filter(None, parts))


def pair(name: str, value: str) -> str:
    """A name, a colon and what it introduces."""
    return say("{name}: {value}", name=name, value=value)


def quoted(text: str) -> str:
    """Text in the language's quotation marks."""
    return say("“{text}”", text=text)


def named(model: str) -> str:
    """A model within a sentence."""
    return say("the baseline") if model == BASELINE and model not in voice().labels else quoted(model_label(model))


def uncapital(sentence: str) -> str:
    """One of the report's own sentences, after a phrase that now begins it."""
    return sentence[:1].lower() + sentence[1:]


def printable(text: str) -> str:
    """Text on one line, without the control characters that XML and TeX refuse."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]", " ", text)


def is_significant(row: Tested) -> bool:
    """Whether its corrected p is small enough."""
    return row.p_holm is not None and row.p_holm < ALPHA


def winner(test: Test) -> str | None:
    """The model that a test favours reliably, which can only be the larger of the two."""
    return test.larger if is_significant(test) else None


def family_of_tests(analysis: AnalysisRecord) -> str:
    """Which tests are corrected together."""
    return say(_FAMILIES_OF_TESTS[analysis.holm_family])


def flags(row: object) -> str:
    """What must be said wherever a fit's numbers appear."""
    states = {
        say("did not converge"): getattr(row, "converged", None) is False,
        say("singular"): getattr(row, "singular", None),
    }
    return ", ".join(state for state, holds in states.items() if holds)


def flagged(name: str, row: object) -> str:
    """A name with its fit's flags."""
    return f"{name} ({flags(row)})" if flags(row) else name


def link_of(analysis: AnalysisRecord) -> Link:
    """The scale on which its effects add up."""
    return family_named(analysis.family).link


def response_unit(analysis: AnalysisRecord) -> str:
    """What the coefficients are in."""
    unit = retold(analysis.measure_unit)
    if analysis.transform == "reciprocal":
        return f"−1000/{unit}"
    return retold(link_of(analysis).unit or "") or (f"log {unit}" if is_logged(analysis) else unit)


def response_axis(analysis: AnalysisRecord) -> str:
    """The measure with the unit of the coefficients."""
    return f"{capital(measure_label(analysis))} ({response_unit(analysis)})"


def unit_axis(analysis: AnalysisRecord) -> str:
    """The title of a slope, in a table and in its figure alike."""
    return say("Effect of one unit ({unit})", unit=response_unit(analysis))


def sd_axis(analysis: AnalysisRecord) -> str:
    """The same for one standard deviation of the predictor."""
    return say("Effect of one SD ({unit})", unit=response_unit(analysis))


def gain_axis() -> str:
    """The same for a gain in log-likelihood."""
    return say("Gain (nats in 1,000 rows)")


def is_logged(analysis: AnalysisRecord) -> bool:
    """Whether its effects add up on the logarithm of the measure, by a transform or by the link."""
    return analysis.transform == "log" or link_of(analysis).name == "log"


def at_words(at: Mapping[str, str | float], analysis: AnalysisRecord) -> str:
    """The levels and numbers at which a value holds."""
    shown = {name: level_label(one, name) if isinstance(one, str) else local(f"{one:.4g}") for name, one in at.items()}
    return ", ".join(f"{term_label(name, analysis)} = {value}" for name, value in shown.items())


def choice_label(key: str, value: str | None, curve: Curve) -> str:
    """What one specification chose."""
    if key == "transform":
        return say(_TRANSFORMS[str(value)])
    if key == "region_set":
        return region_label(str(value))
    if key == "exclusions":
        return voice().labels.get(str(value)) or retold(str(value))
    return label_of(value or "", curve)


def heading(part: Part) -> str:
    """The title of an analysis, a design, a specification curve or a synthesis."""
    if isinstance(part, Synthesis):
        subject, region_set = say("{n} corpora together", n=len(part.analyses)), part.region_set or "word"
        what = listed(dict.fromkeys(map(stored_measure_label, part.measures.values())))
    else:
        subject, region_set = corpus_label(part.corpus), "word"
    if isinstance(part, Curve):
        what = say("robustness of {model} against {against}", model=named(part.model), against=named(part.against))
        what += f" ({label_of(part.column, part)})" if part.column else ""
    elif isinstance(part, Design):
        what = say("{measure} by {factors}", measure=measure_label(part), factors=factors_of(part))
        region_set = "word" if part.region_set == "region" else part.region_set
    elif isinstance(part, AnalysisRecord):
        what, region_set = measure_label(part), part.region_set
        what = say(_TRANSFORMED[part.transform], label=what) if part.transform in _TRANSFORMED else what
    what += "" if region_set == "word" else f" ({region_label(region_set)})"
    return pair(subject, what) + (f" ({say('simulated data')})" if part.simulated else "")


def factors_of(design: Design) -> str:
    """Its factors in one phrase."""
    return listed(label_of(name, design) for name in design.factors)
