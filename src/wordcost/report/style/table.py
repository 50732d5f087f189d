"""What a table is, and the cells that several share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from wordcost.models.families import family_named
from wordcost.report.style.wording import bracketed, decimals, flagged, listed, number, p_value, printable
from wordcost.report.voice.labels import OfCorpus, capital, model_label
from wordcost.report.voice.messages import message, say
from wordcost.report.voice.terms import term_label
from wordcost.results.analysis import AnalysisRecord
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

    def symbols(self) -> set[str]:
        """The headers that are statistical symbols, which the APA sets in italics."""
        return {"p", "F", "t", "z", say("df"), say("SE"), say("SD")} & set(self.headers[self.n_text :])

    def shown(self, rows: list[list[str]]) -> list[list[str]]:
        """Some of its rows as they are printed together: a model or a condition is named once above its rows."""
        repeats = [
            self.headers[0] in (say("Model"), say("Condition")) and i > 0 and row[0] == rows[i - 1][0]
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


def model_cell(key: str = "model") -> Cell:
    """A cell that shows a model with its fit's flags."""
    return lambda row: flagged(model_label(getattr(row, key)), row)


def column_cell(key: str, part: OfCorpus) -> Cell:
    """A cell that shows the label of a column or a term."""
    return cell(key, lambda name: term_label(name, part))


def parameter_cell(part: AnalysisRecord) -> Cell:
    """A cell that names a coefficient, an SD or a correlation, by its `kind`, `term` and `group`."""

    def show(row: Any) -> str:
        terms = listed(term_label(term, part) for term in (row.term or "").split(", "))
        if row.kind == "fixed" or not row.term:
            return terms or (say("Residual SD") if row.group or family_named(part.family).is_linear else "σ")
        kind = (
            message("Correlation of {term} by {group}")
            if row.kind == "correlation"
            else message("SD of {term} by {group}")
        )
        return say(kind, term=terms, group=term_label(row.group, part))

    return show


def interval(row: Interval, scale: float = 1) -> str:
    """A cell that shows `lower` and `upper`."""
    return (
        ""
        if row.lower is None or row.upper is None
        else bracketed(number(scale * row.lower), number(scale * row.upper))
    )


def interval_column(scale: float = 1) -> dict[str, Cell]:
    """That cell under its header."""
    return {say("95% CI"): partial(interval, scale=scale)}


def estimate_columns() -> dict[str, Cell]:
    """An estimate with its standard error and its interval."""
    return {say("Estimate"): cell("estimate", number), say("SE"): cell("std_error", number)} | interval_column()


def f_test(rows: Sequence[Any]) -> dict[str, Cell]:
    """The cells of an F test, if any row has one."""
    has_one = any(row.statistic is not None for row in rows)
    return {"F": rounded("statistic", 2), say("Denominator df"): rounded("df_denominator")} if has_one else {}


def term_test(rows: Sequence[Any]) -> dict[str, Cell]:
    """The cells of a type III test, which is F or χ²."""
    is_f = any(row.test == "F" for row in rows)
    numbers = {"F" if is_f else "χ²": rounded("statistic", 2), say("df"): cell("df")}
    return numbers | ({say("Denominator df"): rounded("df_denominator")} if is_f else {})


def t_test(rows: Sequence[Any], places: int) -> dict[str, Cell]:
    """The cells of t with its degrees of freedom to so many places, or of z."""
    if all(row.df is None for row in rows):
        return {"z": rounded("statistic", 2)}
    return {say("df"): rounded("df", places), "t": rounded("statistic", 2)}


def corrected_columns() -> dict[str, Cell]:
    """A p-value before and after Holm's correction."""
    return P | {capital(say("corrected p")): cell("p_holm", p_value)}


def gain_columns() -> dict[str, Cell]:
    """What a larger model gains."""
    return {say("AIC gain"): rounded("aic_gain"), "χ²": rounded("chi_square"), say("df"): rounded("df", 0)}


def pair_columns() -> dict[str, Cell]:
    """The two models of a comparison."""
    return {say("Model"): model_cell(), say("Against"): cell("against", model_label)}


P = {"p": cell("p_value", p_value)}
