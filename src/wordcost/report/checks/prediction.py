"""The report of effects that are predicted from the fillers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import pandas as pd

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, interval, make_table
from wordcost.report.style.wording import counted, label_of, listed, number, random_part
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.ledger import Excluded
from wordcost.results.record import Interval, Number

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

_KINDS = {
    "cost": "Cost on the fillers",
    "observed": "Observed",
    "predicted": "Predicted",
    "alone": "From the predictor alone",
    "gap": "Observed − predicted",
}


class PredictionRow(Interval):
    """A predictor's `cost` for each unit, summed with its spill-over; or one account of a `difference` in the measure.

    `predicted` is from the fillers' whole model, `alone` is the predictor's part of that, and `gap` what is left. Only
    a cost has that model's `formula`, its numbers of texts and rows, and the `ledger` of the fillers' other readings.
    """

    predictor: str
    kind: Literal["cost", "observed", "predicted", "alone", "gap"]
    difference: str = ""
    std_error: Number
    df: Number
    converged: bool
    formula: str = ""
    n_texts: int | None = None
    n_rows: int | None = None
    ledger: list[Excluded] = []


def _costs(rows: list[PredictionRow]) -> list[PredictionRow]:
    return [row for row in rows if row.kind == "cost"]


def _unit(row: PredictionRow, analysis: AnalysisRecord) -> str:
    each = f" for each {analysis.units.get(row.predictor, 'unit')}" if row.kind == "cost" else ""
    return analysis.measure_unit + each


def _stated(row: PredictionRow, analysis: AnalysisRecord) -> str:
    return f"{number(row.estimate)} {_unit(row, analysis)} {interval(row)}"


def _excludes_zero(row: PredictionRow) -> bool:
    return row.lower is not None and row.upper is not None and not row.lower <= 0 <= row.upper


class PredictionSection(Section[PredictionRow]):
    """A table, a figure, and a sentence for each difference."""

    name, place, row = "prediction", 8, PredictionRow

    def table(self, rows: list[PredictionRow], analysis: AnalysisRecord) -> Table:
        text = {
            "Predictor": cell("predictor", lambda name: label_of(name, analysis)),
            "Difference": cell("difference"),
            "": lambda row: _KINDS[row.kind] + (f" ({_unit(row, analysis)})" if row.kind == "cost" else ""),
        }
        numbers = {f"Estimate ({analysis.measure_unit})": cell("estimate", number), "95% interval": interval}
        note = (
            "The cost includes spill-over. The prediction adds the differences in length, frequency and position to "
            "the predictor's part. Its interval allows for the fit to the fillers and for the sample of items. All is "
            f"fitted in {analysis.measure_unit} as recorded, with no transform or correction for length. The intervals "
            "are not corrected for several comparisons."
        )
        for cost in _costs(rows):
            lost = listed(f"{one.rows:,} ({one.reason})" for one in cost.ledger) or "none"
            note += (
                f" For {cost.predictor}, {counted(cost.n_rows or 0, 'reading')} of words in "
                f"{counted(cost.n_texts or 0, 'filler')} were used. Left out: {lost}."
            )
        return make_table("Predicted and observed effects", rows, text, numbers, note)

    def method(self, rows: list[PredictionRow]) -> Sentence:
        costs = _costs(rows)
        return Sentence(
            f"The cost of {listed(row.predictor for row in costs)} was estimated on the words of the fillers, over "
            "length, frequency, their interaction and position, with the same spill-over as in the analysis and the "
            f"random effects {random_part(costs[0].formula)}, and used to predict the differences between conditions",
            "vanschijndel2021",
            "huang2024",
        )

    def findings(self, rows: list[PredictionRow], analysis: AnalysisRecord) -> Iterator[str]:
        found = {(row.predictor, row.difference, row.kind): row for row in rows}
        for cost in _costs(rows):
            sentences = [f"On the fillers, {label_of(cost.predictor, analysis)} costs {_stated(cost, analysis)}."]
            for gap in [row for row in rows if row.kind == "gap" and row.predictor == cost.predictor]:
                predicted, observed = (found[gap.predictor, gap.difference, kind] for kind in ("predicted", "observed"))
                sentences.append(
                    f"For {gap.difference}, the fillers' model predicts {_stated(predicted, analysis)} and "
                    f"{_stated(observed, analysis)} is observed: a gap of {_stated(gap, analysis)}, which is "
                    f"{'reliable' if _excludes_zero(gap) else 'not reliable'}."
                )
            yield " ".join(sentences)

    def cautions(self, rows: list[PredictionRow], analysis: AnalysisRecord) -> Iterator[str]:
        for cost in _costs(rows):
            if not cost.converged:
                yield f"A fit for the prediction from {cost.predictor} did not converge, so it may be wrong."
            if not _excludes_zero(cost):
                yield f"The fillers show no reliable cost of {cost.predictor}, so little can be predicted from it."

    def figure(self, rows: list[PredictionRow], analysis: AnalysisRecord) -> "Figure":
        from wordcost.report.style.figure import forest
        from wordcost.report.style.theme import literal

        shown = [row for row in rows if row.kind in ("observed", "predicted", "alone")]
        order = list(dict.fromkeys(row.difference for row in shown))
        points = [
            (_label(row, analysis, several=len(order) > 1), row.estimate, row.lower, row.upper, row.kind == "observed")
            for row in sorted(shown, key=lambda row: order.index(row.difference))
        ]
        table = pd.DataFrame(points, columns=["label", "estimate", "lower", "upper", "marked"]).drop_duplicates()
        axis = f"{order[0] if len(order) == 1 else 'Difference'} ({analysis.measure_unit})"
        caption = (
            "The observed difference (blue) and that predicted from the fillers (grey), by their whole model and by "
            "the predictor alone, with 95% intervals."
        )
        return forest(table.dropna(), literal(axis, 70), caption)


def _label(row: PredictionRow, analysis: AnalysisRecord, *, several: bool) -> str:
    name = label_of(row.predictor, analysis)
    label = {"observed": "observed", "predicted": f"predicted with {name}", "alone": f"from {name} alone"}[row.kind]
    return f"{row.difference}: {label}" if several else label
