"""What a predictor's column means, and how its lags are named."""

import re
from dataclasses import dataclass
from typing import Literal

Combine = Literal["sum", "mean", "min", "max", "first", "last", "anchor"]


@dataclass(frozen=True, kw_only=True)
class Column:
    """What a predictor's column means.

    `combine` is how it adds up over the words of a region. It is `incremental` if it uses only text already
    read. `applies` names a 0/1 column of the same predictor if it is defined for some words only.
    """

    name: str
    unit: str = ""
    description: str = ""
    combine: Combine = "sum"
    incremental: bool = False
    applies: str | None = None


def lag_of(name: str) -> tuple[str, int]:
    """The column that a name is a lag of, and by how many words back.

    >>> lag_of("prev2_length"), lag_of("length"), lag_of("next1_length")
    (('length', 2), ('length', 0), ('length', -1))
    """
    match = re.fullmatch(r"(prev|next)([1-9][0-9]?)_(.+)", name)
    return (match[3], int(match[2]) * (1 if match[1] == "prev" else -1)) if match else (name, 0)


def lag_name(column: str, back: int) -> str:
    """The inverse of `lag_of`."""
    return f"{'prev' if back > 0 else 'next'}{abs(back)}_{column}" if back else column
