"""Item, condition and other columns from a trial's label, by a pattern such as `RRC{item}_{condition}`."""

import re
from collections.abc import Sequence
from typing import Annotated

import pandas as pd
from pydantic import AfterValidator, BeforeValidator

from wordcost.core.keys import READING_KEY
from wordcost.core.measures import MEASURES
from wordcost.core.options import as_list

_FIELD = re.compile(r"\{\s*([^\W\d]\w*)\s*(?:=([^{}]+))?\}")
_PARTS = re.compile(r"(\{[^{}]*\}|\*)")
RESERVED = (
    *(*READING_KEY, *MEASURES, "word", "label", "segment", "sentence", "correct", "distractor", "time_to_correct"),
    *(
        "accuracy",
        "n_questions",
        "participant_accuracy",
        "presentation_order",
        "practice",
        "repeated",
        "language",
        "start",
        "end",
    ),
)
# These say which trials someone saw, and are not factors of the design.
NOT_FACTORS = ("item", "list", "group", "experiment", "block")


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """`{name}` is a column, `{name=a|b}` one with only those values, and `*` anything. Case does not count.

    A column ends where the text after it first appears. Two that touch part where digits begin or end.

    >>> compile_pattern("E{item}{condition}-*").match("E12b-list2").groupdict()
    {'item': '12', 'condition': 'b'}
    """
    parts = list(filter(None, _PARTS.split(pattern)))
    # Each stretch has at most one part of unknown length, and is never tried again, so matching cannot take long.
    stretches, names = [""], list[str]()
    for part, after in zip(parts, [*parts[1:], ""], strict=False):
        if part == "*":
            stretches.append(".*?")
        elif field := _FIELD.fullmatch(part):
            name, choices = field.groups()
            if name in names or name in RESERVED or not name.isidentifier():
                raise ValueError(f"Give {{{name}}} another name, since there is already such a column.")
            names.append(name)
            if choices:
                values = sorted((choice.strip() for choice in choices.split("|")), key=len, reverse=True)
                stretches[-1] += f"(?P<{name}>{'|'.join(map(re.escape, values))})"
            elif after == "*" or (after.startswith("{") and "=" not in after):
                stretches[-1] += rf"(?P<{name}>\d++|\D++)"
            else:
                stretches.append(f"(?P<{name}>.+?)")
        elif "{" in part or "}" in part:
            raise ValueError('Put the name of each column in braces, as in "RRC{item}_{condition}".')
        else:
            stretches[-1] += re.escape(part)
    stretches[-1] += r"\Z"
    return re.compile("".join(f"(?>{stretch})" for stretch in stretches), re.IGNORECASE | re.DOTALL)


def _checked(patterns: list[str]) -> list[str]:
    for pattern in patterns:
        compile_pattern(pattern)
    return patterns


Patterns = Annotated[list[str], BeforeValidator(as_list), AfterValidator(_checked)]


def columns_of(labels: pd.Series, patterns: Sequence[str]) -> pd.DataFrame:
    """The columns that the first pattern to fit each label gives, empty where none does.

    Without a `{condition}`, the condition is the other factors joined with `_`.

    >>> columns_of(pd.Series(["3_long_object", "practice"]), ["{item}_{distance}_{clause}"])["condition"].tolist()
    ['long_object', nan]
    """
    compiled = list(map(compile_pattern, patterns))

    def read(label: str) -> dict[str, str]:
        values = next((match.groupdict() for pattern in compiled if (match := pattern.match(label))), {})
        factors = [value for name, value in values.items() if name not in NOT_FACTORS]
        return {"condition": "_".join(factors)} | values if factors else values

    by_label = {label: read(label) for label in labels.dropna().unique()}
    names = dict.fromkeys(name for pattern in compiled for name in pattern.groupindex)
    names |= dict.fromkeys(name for values in by_label.values() for name in values)
    rows = [by_label.get(label, {}) for label in labels]
    return pd.DataFrame(rows, index=labels.index, columns=list(names), dtype="str")


def fits(labels: pd.Series, patterns: Sequence[str]) -> pd.Series:
    """Whether each label fits one of the patterns."""
    compiled = list(map(compile_pattern, patterns))
    return labels.isin([label for label in labels.dropna().unique() if any(one.match(label) for one in compiled)])
