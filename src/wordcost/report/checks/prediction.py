"""The report of effects that are predicted from the fillers."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Literal

import pandas as pd

from wordcost.report.checks.section import Section
from wordcost.report.style.formulas import random_part
from wordcost.report.style.notes import reason_in_words
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, column_cell, interval, interval_column, make_table
from wordcost.report.style.wording import listed, number, pair, whole
from wordcost.report.voice.labels import cell_label, label_of, unit_of
from wordcost.report.voice.messages import message, say
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.ledger import Excluded
from wordcost.results.record import Interval, Number

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

_KINDS = {
    "cost": message("Cost on the fillers"),
    "observed": message("Observed"),
    "predicted": message("Predicted"),
    "alone": message("From the predictor alone"),
    "gap": message("Observed − predicted"),
}
_IN_THE_FIGURE = {
    "observed": message("observed"),
    "predicted": message("predicted with {label}"),
    "alone": message("from {label} alone"),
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
    unit = retold(analysis.measure_unit)
    return (
        say("{unit} for each {step}", unit=unit, step=unit_of(row.predictor, analysis)) if row.kind == "cost" else unit
    )


def _stated(row: PredictionRow, analysis: AnalysisRecord) -> str:
    return f"{number(row.estimate)} {_unit(row, analysis)} {interval(row)}"


def _excludes_zero(row: PredictionRow) -> bool:
    return row.lower is not None and row.upper is not None and not row.lower <= 0 <= row.upper


class PredictionSection(Section[PredictionRow]):
    """A table, a figure, and a sentence for each difference."""

    name, place, row = "prediction", 8, PredictionRow

    def table(self, rows: list[PredictionRow], analysis: AnalysisRecord) -> Table:
        unit = retold(analysis.measure_unit)
        text = {
            say("Predictor"): column_cell("predictor", analysis),
            say("Difference"): cell("difference", partial(cell_label, factors={})),
            "": lambda row: say(_KINDS[row.kind]) + (f" ({_unit(row, analysis)})" if row.kind == "cost" else ""),
        }
        numbers = {f"{say('Estimate')} ({unit})": cell("estimate", number)} | interval_column()
        note = say(
            "The cost includes spill-over. The prediction adds the differences in length, frequency and position to "
            "the predictor's part. Its interval allows for the fit to the fillers and for the sample of items. All is "
            "fitted in {unit} as recorded, with no transform or correction for length. The intervals are not corrected "
            "for several comparisons.",
            unit=unit,
        )
        for cost in _costs(rows):
            note += " " + say(
                "For {label}, {n} readings of words in {texts} fillers were used. Left out: {lost}.",
                label=label_of(cost.predictor, analysis),
                n=whole(cost.n_rows or 0),
                texts=whole(cost.n_texts or 0),
                lost=listed(f"{whole(one.rows)} ({reason_in_words(one.reason, analysis)})" for one in cost.ledger)
                or say("none"),
            )
        return make_table(say("Predicted and observed effects"), rows, text, numbers, note)

    def method(self, rows: list[PredictionRow]) -> Sentence:
        text = say(
            "The cost of {labels} was estimated on the words of the fillers, over length, frequency, their interaction "
            "and position, with the same spill-over as in the analysis and with {random}. It was then used to predict "
            "the differences between conditions",
            labels=listed(label_of(row.predictor) for row in _costs(rows)),
            random=random_part(_costs(rows)[0].formula, None),
        )
        return Sentence(text, "vanschijndel2021", "huang2024")

    def findings(self, rows: list[PredictionRow], analysis: AnalysisRecord) -> Iterator[str]:
        found = {(row.predictor, row.difference, row.kind): row for row in rows}
        for cost in _costs(rows):
            label = label_of(cost.predictor, analysis)
            sentences = [say("On the fillers, {label} costs {size}.", label=label, size=_stated(cost, analysis))]
            sentences += [
                say(
                    "For {difference}, the fillers' model predicts {predicted} and {observed} is observed: a gap of "
                    "{gap}, which {verdict}.",
                    difference=cell_label(gap.difference, {}),
                    verdict=say("is reliable") if _excludes_zero(gap) else say("is not reliable"),
                    **{
                        kind: _stated(found[gap.predictor, gap.difference, kind], analysis)
                        for kind in ("predicted", "observed", "gap")
                    },
                )
                for gap in rows
                if gap.kind == "gap" and gap.predictor == cost.predictor
            ]
            yield " ".join(sentences)

    def cautions(self, rows: list[PredictionRow], analysis: AnalysisRecord) -> Iterator[str]:
        for cost in _costs(rows):
            label = label_of(cost.predictor, analysis)
            if not cost.converged:
                yield say("A fit for the prediction from {label} did not converge, so it may be wrong.", label=label)
            if not _excludes_zero(cost):
                yield say(
                    "The fillers show no reliable cost of {label}, so little can be predicted from it.", label=label
                )

    def figure(self, rows: list[PredictionRow], analysis: AnalysisRecord) -> "Figure":
        from wordcost.report.style.figure import forest

        shown = [row for row in rows if row.kind in ("observed", "predicted", "alone")]
        order = list(dict.fromkeys(row.difference for row in shown))
        points = [
            (_label(row, analysis, several=len(order) > 1), row.estimate, row.lower, row.upper, row.kind == "observed")
            for row in sorted(shown, key=lambda row: order.index(row.difference))
        ]
        table = pd.DataFrame(points, columns=["label", "estimate", "lower", "upper", "marked"]).drop_duplicates()
        axis = f"{cell_label(order[0], {}) if len(order) == 1 else say('Difference')} ({retold(analysis.measure_unit)})"
        caption = say(
            "The observed difference (blue) and that predicted from the fillers (grey), by their whole model and by "
            "the predictor alone, with 95% intervals."
        )
        return forest(table.dropna(), axis, caption)


def _label(row: PredictionRow, analysis: AnalysisRecord, *, several: bool) -> str:
    label = say(_IN_THE_FIGURE[row.kind], label=label_of(row.predictor, analysis))
    return pair(cell_label(row.difference, {}), label) if several else label
