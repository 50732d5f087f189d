"""The report of marginal means and their differences."""

from typing import TYPE_CHECKING, Literal

import pandas as pd

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, interval, make_table
from wordcost.report.style.wording import flagged, named, number, p_value, response_unit
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Interval, Number

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

_KINDS = {"means": "Mean", "pairwise": "Difference", "nested": "Simple effect", "interaction": "Interaction"}


class MeansRow(Interval):
    """A cell's mean, or a difference between cells, on the model's scale. `response` is the same, transformed back.

    `p_adjusted` is Tukey's, over all pairs or over those within one level; so are the intervals of those.
    """

    model: str
    kind: Literal["means", "pairwise", "nested", "interaction"]
    label: str
    std_error: Number
    df: Number
    p_value: Number = None
    p_adjusted: Number = None
    response: Interval | None = None


def _unit(rows: list[MeansRow], analysis: AnalysisRecord) -> str:
    if rows[0].response is None:
        return response_unit(analysis)
    return "probability" if analysis.measure_kind == "yes_no" else analysis.measure_unit


class MeansSection(Section[MeansRow]):
    """A table and a figure, in the measure's own units."""

    name, place, row = "means", 4, MeansRow

    def table(self, rows: list[MeansRow], analysis: AnalysisRecord) -> Table:
        numbers = {
            f"Estimate ({_unit(rows, analysis)})": lambda row: number((row.response or row).estimate),
            "95% interval": lambda row: interval(row.response or row),
            "p": lambda row: p_value(row.p_value if row.p_adjusted is None else row.p_adjusted),
        }
        model = flagged(named(rows[0].model), analysis.fit_of(rows[0].model))
        note = (
            f"From {model}, with other factors averaged over and numbers at their means. Differences have Tukey's "
            "correction over all pairs, and simple effects within their level; interactions have none."
        )
        if rows[0].response:
            note += f" Estimates are transformed back from {response_unit(analysis)}, in which the tests are made."
        return make_table("Marginal means", rows, {"": cell("kind", _KINDS.get), "Of": cell("label")}, numbers, note)

    def method(self, rows: list[MeansRow]) -> Sentence:
        return Sentence(
            f"Marginal means came from {named(rows[0].model)}, and pairs of them had Tukey's correction", "searle1980"
        )

    def figure(self, rows: list[MeansRow], analysis: AnalysisRecord) -> "Figure | None":
        from wordcost.report.style.figure import forest
        from wordcost.report.style.theme import literal

        shown = [(row.label, row.response or row) for row in rows if row.kind == "means"]
        table = pd.DataFrame(
            [(label, one.estimate, one.lower, one.upper, True) for label, one in shown],
            columns=["label", "estimate", "lower", "upper", "marked"],
        ).dropna()
        caption = "Marginal means with 95% intervals, which overlap more than the tests of their differences suggest."
        axis = literal(f"{analysis.measure_label} ({_unit(rows, analysis)})", 34)
        return None if table.empty else forest(table, axis, caption, zero=False)
