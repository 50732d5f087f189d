"""The report of the effects' shapes."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING

import pandas as pd

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import P, Table, cell, make_table
from wordcost.report.style.wording import is_significant, label_of, listed, number, p_clause, response_unit, with_unit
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
        numbers = {
            "Gain over the line": lambda row: number(1000 * row.gain),
            "95% interval": lambda row: f"[{number(1000 * row.lower)}, {number(1000 * row.upper)}]",
        }
        note = (
            f"In nats in 1,000 held-out rows, from {rows[0].n_folds} folds. A negative gain favours the line. "
            "These p-values are two-sided, and not corrected."
        )
        text = {"Predictor": cell("predictor"), "Shape": cell("shape")}
        return make_table("The shape of the effects", gains, text, numbers | P, note)

    def method(self, rows: list[ShapeRow]) -> Sentence:
        return Sentence(
            "Each effect's straight line was compared on held-out rows with a penalised cubic spline of six knots and, "
            "for predictors that are never negative, with fixed powers. Times were not transformed, numeric controls "
            "were natural splines with three degrees of freedom, and standard errors were clustered by held-out unit "
            "and by participant",
            "shain2024",
            "wilcox2023",
        )

    def findings(self, rows: list[ShapeRow], analysis: AnalysisRecord) -> Iterator[str]:
        for row in rows:
            name, test = label_of(row.predictor, analysis), f"one-sided, corrected {p_clause(row.p_holm or 0)}"
            if is_significant(row):
                yield f"The effect of {name} bends: a smooth predicts held-out rows better than a line ({test})."
            else:
                worse = listed(gain.shape for gain in row.gains if gain.upper < 0 and gain.shape != SMOOTH)
                beaten = f" The line does better than these shapes: {worse}." if worse else ""
                yield f"For {name}, a smooth predicts held-out rows no better than a line ({test}).{beaten}"

    def cautions(self, rows: list[ShapeRow], analysis: AnalysisRecord) -> Iterator[str]:
        if failed := [row.predictor for row in rows if not row.converged]:
            yield f"A fit for the shape of {listed(failed)} did not converge."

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

        unit = analysis.measure_unit if rows[0].on_raw_scale else response_unit(analysis)
        plot = (
            banded(pd.concat(map(panel, rows)), "The predictor's value", f"Total effect ({unit})")
            + p9.geom_ribbon(p9.aes(ymin="floor", ymax="top"), fill=GREY, alpha=0.4)
            + p9.geom_line(p9.aes(y="line"), linetype="dashed", size=0.4)
        )
        summed = ", summed with its spill-over," if any(row.n_lags for row in rows) else ""
        caption = (
            f"Each smooth{summed} with its 95% band, from the predictor's 1st to its 99th percentile. The dashed line "
            "is the straight fit, and the grey area shows where the predictor's values lie."
        )
        return Figure(plot, caption)
