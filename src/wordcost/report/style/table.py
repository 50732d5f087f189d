"""What a table is, and the cells that several share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from wordcost.report.style.wording import (
    decimals,
    flagged,
    number,
    p_value,
    printable,
)
from wordcost.results.record import Interval

Cell = Callable[[Any], Any]


@dataclass(frozen=True)
class Table:
    """Plain text in cells. The first `n_text` columns are words, and the others numbers."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    n_text: int
    note: str
    records: Sequence[object]

    def shown(self, rows: list[list[str]]) -> list[list[str]]:
        """Some of its rows as they are printed together: a model or a condition is named once above its rows."""
        repeats = [
            self.headers[0] in ("Model", "Condition") and i > 0 and row[0] == rows[i - 1][0]
            for i, row in enumerate(rows)
        ]
        return [["", *row[1:]] if repeat else row for row, repeat in zip(rows, repeats, strict=True)]


def make_table(
    title: str, records: Sequence[object], text: dict[str, Cell], numbers: dict[str, Cell], note: str = ""
) -> Table:
    """A table with a row for each record. `text` and `numbers` give each column's header and cell."""
    cells = text | numbers
    rows = [
        ["" if (value := show(row)) is None else printable(str(value)) for show in cells.values()] for row in records
    ]
    return Table(title, list(cells), rows, len(text), note, records)


def cell(key: str, show: Callable[[Any], Any] = lambda value: value) -> Cell:
    """A cell that shows one field."""
    return lambda row: show(getattr(row, key))


def rounded(key: str, places: int = 1) -> Cell:
    """A cell that shows a number to so many places."""
    return cell(key, partial(decimals, places=places))


def with_flags(key: str) -> Cell:
    """A cell that shows a name with its fit's flags."""
    return lambda row: flagged(getattr(row, key), row)


def interval(row: Interval) -> str:
    """A cell that shows `lower` and `upper`."""
    return "" if row.lower is None else f"[{number(row.lower)}, {number(row.upper)}]"


def f_test(rows: Sequence[Any]) -> dict[str, Cell]:
    """The cells of an F test, if any row has one."""
    has_one = any(row.statistic is not None for row in rows)
    return {"F": rounded("statistic", 2), "Denominator df": rounded("df_denominator")} if has_one else {}


P = {"p": cell("p_value", p_value)}
CORRECTED = P | {"Corrected p": cell("p_holm", p_value)}
GAIN = {"AIC gain": rounded("aic_gain"), "χ²": rounded("chi_square"), "df": rounded("df", 0)}
PAIR = {"Model": with_flags("model"), "Against": cell("against")}
ESTIMATE = {"SE": cell("std_error", number), "95% interval": interval}
