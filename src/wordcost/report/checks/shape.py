"""The report of the effects' shapes."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING

import pandas as pd

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import P, Table, cell, column_cell, interval_column, make_table
from wordcost.report.style.wording import gain_axis, is_significant, listed, number, p_clause, response_unit
from wordcost.report.voice.labels import label_of, with_unit
from wordcost.report.voice.messages import say
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Interval, Record, Tested, frame

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

LINE, SMOOTH = "line", "smooth"


class ShapeGain(Record):
    """A shape's held-out gain over the line, in nats for each row, with a two-sided test."""

    shape: str
    gain: float
    std_error: float
    df: int
    lower: float
    upper: float
    p_value: float


class CurvePoint(Interval):
    """The smooth at `x`, the straight `line` there, and the `share` of the rows that are nearest to it."""

    x: float
    line: float
    share: float


class ShapeRow(Tested):
    """One predictor with its lags. `p_value` is one-sided, for the smooth's gain over the line."""

    model: str
    predictor: str
    n_lags: int
    on_raw_scale: bool
    converged: bool
    n_folds: int
    gains: list[ShapeGain]
    curve: list[CurvePoint]


class ShapeSection(Section[ShapeRow]):
    """A table of shapes, and the curves."""

    name, place, row = "shape", 32, ShapeRow

    def table(self, rows: list[ShapeRow], analysis: AnalysisRecord) -> Table:
        gains = [SimpleNamespace(predictor=row.predictor, **dict(gain)) for row in rows for gain in row.gains]
        numbers = {gain_axis(): lambda row: number(1000 * row.gain), **interval_column(1000)}
        note = say(
            "The gain is over a straight line, on the held-out rows of {n} folds. A negative gain favours the line. "
            "These p-values are two-sided, and not corrected.",
            n=rows[0].n_folds,
        )
        text = {say("Predictor"): column_cell("predictor", analysis), say("Shape"): cell("shape", retold)}
        return make_table(say("The shape of the effects"), gains, text, numbers | P, note)

    def method(self, rows: list[ShapeRow]) -> Sentence:
        text = say(
            "Each effect's straight line was compared on held-out rows with a penalised cubic spline of six knots and, "
            "for predictors that are never negative, with fixed powers. Times were not transformed, numeric controls "
            "were natural splines with three degrees of freedom, and standard errors were clustered by held-out unit "
            "and by participant"
        )
        return Sentence(text, "shain2024", "wilcox2023")

    def findings(self, rows: list[ShapeRow], analysis: AnalysisRecord) -> Iterator[str]:
        for row in rows:
            label, test = (
                label_of(row.predictor, analysis),
                say("one-sided, {p}", p=p_clause(row.p_holm or 0, corrected=True)),
            )
            if is_significant(row):
                yield say(
                    "The effect of {label} bends: a smooth predicts held-out rows better than a line ({test}).",
                    label=label,
                    test=test,
                )
            else:
                worse = listed(retold(gain.shape) for gain in row.gains if gain.upper < 0 and gain.shape != SMOOTH)
                beaten = " " + say("The line does better than these shapes: {shapes}.", shapes=worse) if worse else ""
                yield (
                    say(
                        "For {label}, a smooth predicts held-out rows no better than a line ({test}).",
                        label=label,
                        test=test,
                    )
                    + beaten
                )

    def summary(self, analyses: Sequence[AnalysisRecord]) -> Iterator[str]:
        tested = [(analysis, row) for analysis in analyses for row in self.rows(analysis)]
        bent = [label_of(row.predictor, analysis) for analysis, row in tested if is_significant(row)]
        if bent:
            yield say(
                "For {labels}, a curve predicts new data reliably better than a straight line, in {k} of the {n} "
                "tests of shape.",
                labels=listed(dict.fromkeys(bent)),
                k=len(bent),
                n=len(tested),
            )
        elif tested:
            yield say("No curve predicts new data reliably better than a straight line.")

    def cautions(self, rows: list[ShapeRow], analysis: AnalysisRecord) -> Iterator[str]:
        if failed := listed(label_of(row.predictor, analysis) for row in rows if not row.converged):
            yield say("A fit for the shape of {labels} did not converge.", labels=failed)

    def figure(self, rows: list[ShapeRow], analysis: AnalysisRecord) -> "Figure":
        import plotnine as p9

        from wordcost.report.style.figure import Figure, banded
        from wordcost.report.style.theme import GREY

        def panel(row: ShapeRow) -> pd.DataFrame:
            table = frame(row.curve)
            height = table["upper"].max() - table["lower"].min()
            floor = table["lower"].min() - 0.25 * height
            top = floor + 0.2 * height * table["share"] / table["share"].max()
            return table.assign(panel=with_unit(row.predictor, analysis), floor=floor, top=top)

        unit = retold(analysis.measure_unit) if rows[0].on_raw_scale else response_unit(analysis)
        plot = (
            banded(pd.concat(map(panel, rows)), say("The predictor's value"), say("Total effect ({unit})", unit=unit))
            + p9.geom_ribbon(p9.aes(ymin="floor", ymax="top"), fill=GREY, alpha=0.4)
            + p9.geom_line(p9.aes(y="line"), linetype="dashed", size=0.4)
        )
        caption = say(
            "Each smooth curve{summed} with its 95% band, from the predictor's 1st to its 99th percentile. The dashed "
            "line is the straight fit, and the grey area shows where the predictor's values lie.",
            summed=say(", summed with its spill-over,") if any(row.n_lags for row in rows) else "",
        )
        return Figure(plot, caption)
