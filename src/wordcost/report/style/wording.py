"""Numbers and names as a reader should see them."""

import math
import re
from collections.abc import Iterable
from typing import Any

from wordcost.core.measures import DURATIONS

ALPHA = 0.05
Fields = dict[str, Any]
# The fields in which specifications differ, and what each is called.
CHOICES = {
    "measure": "measure",
    "region_set": "regions",
    "exclusions": "exclusions",
    "transform": "transform",
    "predictor": "predictor",
}
_MEASURES = {
    "first_fixation": "first-fixation duration",
    "single_fixation": "single-fixation duration",
    "first_pass": "first-pass time",
    "right_bounded": "right-bounded time",
    "go_past": "go-past time",
    "total": "total time",
    "rereading": "rereading time",
    "reading_time": "reading time",
    "skipped": "skipping",
    "regression_out": "regressions out",
    "regression_in": "regressions in",
    "n_fixations": "number of fixations",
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
    return f"{n:,} {noun}{'s' * (n != 1)}"


def listed(parts: Iterable[str], last: str = "and") -> str:
    """Several things in one phrase.

    >>> listed("abc")
    'a, b and c'
    """
    *others, final = list(parts) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def named(model: str) -> str:
    """A model within a sentence."""
    return "the baseline" if model == "baseline" else f"“{model}”"


def capital(text: str) -> str:
    """A phrase at the start of a sentence."""
    return text[:1].upper() + text[1:]


def printable(text: str) -> str:
    """Text on one line, without the control characters that XML and TeX refuse."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]", " ", text)


def flags(row: Fields) -> str:
    """What must be said wherever a fit's numbers appear."""
    return ", ".join(["did not converge"] * (row.get("converged") is False) + ["singular"] * bool(row.get("singular")))


def flagged(name: str, row: Fields) -> str:
    """A name with its fit's flags."""
    return f"{name} ({flags(row)})" if flags(row) else name


def measure_name(measure: str) -> str:
    """A measure in words. One of the user's own keeps its name."""
    return _MEASURES.get(measure, measure)


def measure_unit(measure: str) -> str:
    """What the measure itself is in."""
    return "ms" if measure in DURATIONS else "units"


def response_unit(analysis: Fields) -> str:
    """What the coefficients are in."""
    if analysis["family"] == "binomial":
        return "log-odds"
    return "log " * (analysis["transform"] == "log") + measure_unit(analysis["measure"])


def with_unit(name: str, analysis: Fields) -> str:
    """A predictor's name and its declared unit."""
    return f"{name} ({analysis['units'][name]})" if name in analysis["units"] else name


def heading(part: Fields) -> str:
    """The title of an analysis, or of a specification curve."""
    if "specifications" in part:
        what = f"robustness of {part['column']} in " if part["column"] else "robustness of "
        what += f"{named(part['model'])} against {named(part['against'])}"
    else:
        what = "log " * (part["transform"] == "log") + measure_name(part["measure"])
        what += f" on {part['region_set']}" * (part["region_set"] != "word")
    return f"{part['corpus']}: {what}" + " (simulated data)" * part["simulated"]


def every_fit(analysis: Fields) -> list[tuple[str, Fields]]:
    """The models as written, then those that a test refitted with its own slopes, each under a name of its own."""
    paired = [(f"{fit['name']}, in the test of {fit['test']}", fit) for fit in analysis["paired_models"]]
    return [(fit["name"], fit) for fit in analysis["models"]] + paired


def fit_of(analysis: Fields, model: str, test: str | None = None) -> Fields:
    """A model as the test of `test`, by default its own, fitted it."""
    paired = [fit for fit in analysis["paired_models"] if fit["test"] == (test or model)]
    return next(fit for fit in [*paired, *analysis["models"]] if fit["name"] == model)
