"""Numbers and names as a reader should see them."""

import math
import re
from collections.abc import Iterable, Mapping

from wordcost.models.families import Link, family_named
from wordcost.models.formula.terms import parse_formula
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.curves import Curve
from wordcost.results.design import Design
from wordcost.results.fits import BASELINE, Test
from wordcost.results.record import Tested
from wordcost.results.study import Part
from wordcost.results.synthesis import Synthesis

ALPHA = 0.05
FAMILIES_OF_TESTS = {"study": "in the study", "corpus": "on this corpus", "analysis": "of this analysis"}
# The fields in which specifications differ, and what each is called.
CHOICES = {
    "measure": "measure",
    "region_set": "regions",
    "exclusions": "exclusions",
    "transform": "transform",
    "predictor": "predictor",
}


def number(value: float | None, digits: int = 3) -> str:
    """A value to so many significant digits, or its whole part, with a true minus sign.

    >>> number(-2.6823), number(12345.6), number(0.000012345)
    ('−2.68', '12,346', '1.23e−05')
    """
    if value is None:
        return ""
    if value and abs(value) < 1e-4:
        return f"{value:.{digits - 1}e}".replace("-", "−")
    return decimals(value, max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0)


def decimals(value: float | None, places: int = 1) -> str:
    """A value to a fixed number of places."""
    return "" if value is None else f"{value:z,.{places}f}".replace("-", "−")


def p_value(value: float | None) -> str:
    """Two significant digits, down to 0.0001."""
    return "" if value is None else "< 0.0001" if value < 1e-4 else number(value, 2)


def p_clause(value: float) -> str:
    """A p-value within a sentence."""
    return f"p {'' if value < 1e-4 else '= '}{p_value(value)}"


def counted(n: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listed(parts: Iterable[str], last: str = "and") -> str:
    """Several things in one phrase.

    >>> listed("abc")
    'a, b and c'
    """
    *others, final = list(parts) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def named(model: str) -> str:
    """A model within a sentence."""
    return "the baseline" if model == BASELINE else f"“{model}”"


def capital(text: str) -> str:
    """A phrase at the start of a sentence."""
    return text[:1].upper() + text[1:]


def printable(text: str) -> str:
    """Text on one line, without the control characters that XML and TeX refuse."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]", " ", text)


def is_significant(row: Tested) -> bool:
    """Whether its corrected p is small enough."""
    return row.p_holm is not None and row.p_holm < ALPHA


def winner(test: Test) -> str | None:
    """The model that a test favours reliably, which can only be the larger of the two."""
    return test.larger if is_significant(test) else None


def flags(row: object) -> str:
    """What must be said wherever a fit's numbers appear."""
    states = {"did not converge": getattr(row, "converged", None) is False, "singular": getattr(row, "singular", None)}
    return ", ".join(state for state, holds in states.items() if holds)


def flagged(name: str, row: object) -> str:
    """A name with its fit's flags."""
    return f"{name} ({flags(row)})" if flags(row) else name


def link_of(analysis: AnalysisRecord) -> Link:
    """The scale on which its effects add up."""
    return family_named(analysis.family).link


def response_unit(analysis: AnalysisRecord) -> str:
    """What the coefficients are in."""
    if analysis.transform == "reciprocal":
        return f"−1000/{analysis.measure_unit}"
    return link_of(analysis).unit or (f"log {analysis.measure_unit}" if is_logged(analysis) else analysis.measure_unit)


def is_logged(analysis: AnalysisRecord) -> bool:
    """Whether its effects add up on the logarithm of the measure, by a transform or by the link."""
    return analysis.transform == "log" or link_of(analysis).name == "log"


def label_of(name: str, analysis: AnalysisRecord) -> str:
    """What a figure calls a column."""
    return analysis.labels.get(name, name)


def with_unit(name: str, analysis: AnalysisRecord) -> str:
    """A column's label and its declared unit."""
    label = label_of(name, analysis)
    return f"{label} ({analysis.units[name]})" if name in analysis.units else label


def random_part(formula: str) -> str:
    """A formula's random terms."""
    return " + ".join(map(str, parse_formula(formula).random)) or "none"


def at_words(at: Mapping[str, str | float]) -> str:
    """The levels and numbers at which a value holds."""
    return ", ".join(f"{name} = {value if isinstance(value, str) else f'{value:.4g}'}" for name, value in at.items())


def heading(part: Part) -> str:
    """The title of an analysis, a design, a specification curve or a synthesis."""
    if isinstance(part, Synthesis):
        measures = listed(dict.fromkeys(part.measures.values())) + (f" on {part.region_set}" if part.region_set else "")
        return f"{len(part.analyses)} corpora together: {measures}{' (simulated data)' if part.simulated else ''}"
    if isinstance(part, Curve):
        what = f"robustness of {part.column} in " if part.column else "robustness of "
        what += f"{named(part.model)} against {named(part.against)}"
    elif isinstance(part, Design):
        what = f"{part.measure_label} by {listed(part.factors)}, over {part.region_set}"
    else:
        what = part.measure_label if part.transform == "none" else f"{part.transform} {part.measure_label}"
        what += "" if part.region_set == "word" else f" on {part.region_set}"
    return f"{part.corpus}: {what}{' (simulated data)' if part.simulated else ''}"
