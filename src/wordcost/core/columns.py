"""What a predictor's column means, and how its lags are named."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from wordcost.core.errors import StudyError, suggest

Combine = Literal["sum", "mean", "min", "max", "first", "last", "anchor"]
# The rules that take one word's value, and so suit categories too.
PICKING = ("first", "last", "anchor")
# A factor's level on the words that it does not apply to.
NOT_APPLICABLE = "(none)"


@dataclass(frozen=True, kw_only=True)
class Column:
    """What a predictor's column means.

    Args:
        name: As the predictor's function returns it. A study puts the section's name in front.
        unit: What one unit is, in the singular.
        description: Its definition, in one line.
        combine: How it adds up over the words of a region. A factor takes the `first`, `last` or, by default,
            the `anchor` word's level.
        incremental: Whether it uses only text already read.
        applies: A 0/1 column of the same predictor, if this one is defined for some words only. Elsewhere a number
            is 0, and every model gets the indicator; a factor has the level `(none)`.
        label: What figures call it, in place of its name.
        type: `number`, or `factor` for categories.

    >>> Column(name="class", type="factor", label="word class").combine
    'anchor'
    """

    name: str
    unit: str = ""
    description: str = ""
    combine: Combine = "sum"
    incremental: bool = False
    applies: str | None = None
    label: str = ""
    type: Literal["number", "factor"] = "number"

    def __post_init__(self) -> None:
        if self.type == "factor" and self.combine == "sum":
            object.__setattr__(self, "combine", "anchor")
        rules = PICKING if self.type == "factor" else get_args(Combine)
        for key, value, known in (("type", self.type, ("number", "factor")), ("combine", self.combine, rules)):
            if value not in known:
                raise StudyError(f"The column {self.name!r} cannot have {key}={value!r}.", remedy=suggest(value, known))


class Variable(NamedTuple):
    """A column as a formula reads it: on the region itself, or `lag` words before it (after it, if negative).

    >>> Variable.named("prev2_length"), Variable("length", -1).name
    (Variable(column='length', lag=2), 'next1_length')
    """

    column: str
    lag: int = 0

    @classmethod
    def named(cls, name: str) -> "Variable":
        """Read the notation `prevK_NAME` and `nextK_NAME`."""
        match = re.fullmatch(r"(prev|next)([1-9][0-9]?)_(.+)", name)
        return cls(match[3], int(match[2]) * (1 if match[1] == "prev" else -1)) if match else cls(name)

    @property
    def name(self) -> str:
        """What it is called in formulas and in the analysis table."""
        return f"{'prev' if self.lag > 0 else 'next'}{abs(self.lag)}_{self.column}" if self.lag else self.column
