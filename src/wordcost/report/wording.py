"""Numbers and findings as a reader should see them."""

import math
from typing import Any

from wordcost.tables import DURATIONS

ALPHA = 0.05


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


def flags(row: dict[str, Any]) -> str:
    """What must be said wherever a fit's numbers appear."""
    return ", ".join(
        ["did not converge"] * (not row.get("converged", True)) + ["singular"] * row.get("singular", False)
    )


def response_unit(analysis: dict[str, Any]) -> str:
    """What the coefficients are in."""
    if analysis["family"] == "binomial":
        return "log-odds"
    unit = "ms" if analysis["measure"] in DURATIONS else "units"
    return f"log {unit}" if analysis["transform"] == "log" else unit


def finding(test: dict[str, Any]) -> str:
    """One comparison as a sentence. A null result reads as one."""
    model, against = (
        f"“{test['model']}”",
        "the baseline" if test["against"] == "baseline" else f"“{test['against']}”",
    )
    evidence = f"AIC {'lower' if test['aic_gain'] >= 0 else 'higher'} by {decimals(abs(test['aic_gain']))}"
    caution = f" Caution: {flags(test)}." if flags(test) else ""
    if test["p_holm"] is None:
        return (
            f"{model} has an {evidence} than {against}. Neither model contains the other, so there is no test.{caution}"
        )
    p = p_value(test["p_holm"])
    evidence += (
        f"; χ²({test['df']}) = {decimals(test['chi_square'])}, corrected p {p if p.startswith('<') else f'= {p}'}"
    )
    if test["p_holm"] >= ALPHA:
        return f"There is no reliable difference between {model} and {against} ({evidence}).{caution}"
    return f"{model} fits {'better' if test['aic_gain'] > 0 else 'worse'} than {against} ({evidence}).{caution}"
