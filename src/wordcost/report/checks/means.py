"""The report of marginal means and their differences."""

from functools import partial
from typing import TYPE_CHECKING, Literal

import pandas as pd

from wordcost.models.families import family_named
from wordcost.report.checks.section import Section
from wordcost.report.style.formulas import random_part
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, interval, make_table
from wordcost.report.style.wording import is_logged, named, number, p_value, response_unit
from wordcost.report.voice.labels import capital, cell_label, label_of, measure_label
from wordcost.report.voice.messages import message, say
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Interval, Number

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

_KINDS = {"pairwise": message("Difference"), "nested": message("Simple effect"), "interaction": message("Interaction")}


class MeansRow(Interval):
    """A cell's mean, or a difference between cells, on the model's scale; and under `response_`, transformed back.

    `p_adjusted` is Tukey's, over all pairs or over those within one level; so are the intervals of those.
    """

    model: str
    formula: str
    factors: str
    kind: Literal["means", "pairwise", "nested", "interaction"]
    label: str
    std_error: Number
    df: Number
    p_value: Number = None
    p_adjusted: Number = None
    response_estimate: Number = None
    response_lower: Number = None
    response_upper: Number = None


def _is_transformed(rows: list[MeansRow]) -> bool:
    return any(row.response_estimate is not None for row in rows)


def _shown(row: MeansRow, rows: list[MeansRow]) -> Interval:
    if not _is_transformed(rows):
        return row
    return Interval(estimate=row.response_estimate, lower=row.response_lower, upper=row.response_upper)


def _unit(rows: list[MeansRow], analysis: AnalysisRecord) -> str:
    if not _is_transformed(rows):
        return response_unit(analysis)
    return say("probability") if analysis.measure_kind == "yes_no" else retold(analysis.measure_unit)


def _centre(analysis: AnalysisRecord) -> str:
    """What a mean comes back as."""
    if analysis.transform == "reciprocal":
        return say("harmonic mean")
    return say("geometric mean") if is_logged(analysis) and family_named(analysis.family).is_linear else say("mean")


def _factors(rows: list[MeansRow], analysis: AnalysisRecord) -> str:
    return ", ".join(label_of(name, analysis) for name in rows[0].factors.split(", "))


class MeansSection(Section[MeansRow]):
    """A table and a figure, in the measure's own units."""

    name, place, row = "means", 4, MeansRow

    def table(self, rows: list[MeansRow], analysis: AnalysisRecord) -> Table:
        numbers = {
            f"{say('Estimate')} ({_unit(rows, analysis)})": lambda row: number(_shown(row, rows).estimate),
            say("95% CI"): lambda row: interval(_shown(row, rows)),
            "p": lambda row: p_value(row.p_value if row.p_adjusted is None else row.p_adjusted),
        }
        note = say(
            "Estimates are from {model}, with {random}. Other factors are averaged over, and numbers are at their "
            "means. Differences have Tukey's correction over all pairs, and simple effects within their level; "
            "interactions have none.",
            model=named(rows[0].model),
            random=random_part(rows[0].formula, analysis),
        )
        if _is_transformed(rows):
            note += " " + say(
                "Estimates are transformed back from {unit}, in which the tests are made.", unit=response_unit(analysis)
            )
        text = {
            "": cell("kind", lambda kind: say(_KINDS[kind]) if kind in _KINDS else capital(_centre(analysis))),
            capital(_factors(rows, analysis)): cell("label", partial(cell_label, factors={})),
        }
        return make_table(say("Marginal means"), rows, text, numbers, note)

    def method(self, rows: list[MeansRow]) -> Sentence:
        text = say(
            "Marginal means came from {model}, and pairs of them had Tukey's correction", model=named(rows[0].model)
        )
        return Sentence(text, "searle1980")

    def figure(self, rows: list[MeansRow], analysis: AnalysisRecord) -> "Figure | None":
        from wordcost.report.style.figure import forest

        shown = [(cell_label(row.label, {}), _shown(row, rows)) for row in rows if row.kind == "means"]
        table = pd.DataFrame(
            [(label, one.estimate, one.lower, one.upper, True) for label, one in shown],
            columns=["label", "estimate", "lower", "upper", "marked"],
        ).dropna()
        caption = say(
            "The estimated {centre} by {factors}, with 95% intervals, which overlap more than the tests of their "
            "differences suggest.",
            centre=_centre(analysis),
            factors=_factors(rows, analysis),
        )
        axis = f"{capital(measure_label(analysis))} ({_unit(rows, analysis)})"
        return None if table.empty else forest(table, axis, caption, zero=False)
