"""Single numbers in the text of a file that is no table."""

import math


def read_number(written: str) -> float:
    """With a decimal point or a decimal comma. Anything else is NaN.

    >>> read_number("0,25"), read_number("0.25"), read_number(".")
    (0.25, 0.25, nan)
    """
    try:
        return float(written.replace(",", "."))
    except ValueError:
        return math.nan
