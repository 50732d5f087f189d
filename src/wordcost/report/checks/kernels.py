"""The report of how effects spread in time."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING

import pandas as pd

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import CORRECTED, Cell, Table, cell, f_test, interval, make_table
from wordcost.report.style.wording import (
    counted,
    decimals,
    is_significant,
    label_of,
    listed,
    number,
    p_clause,
    response_unit,
    with_unit,
)
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Interval, Tested, frame

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

# The points of a kernel that are its knots.
_KNOTS = (0, 5, 10, 20, 40)
_MANY_CUTS = 0.05


class KernelPoint(Interval):
    """What one unit on one word adds to the time of an event that begins `delay` seconds later."""

    delay: float


class KernelRow(Tested):
    """One predictor's `kernel`, its `area` over `seconds`, and its F test, with errors clustered by `units`.

    Hardly any event follows another by less than `shortest_delay`. A missing time cut the history `n_cuts` times.
    """

    model: str
    predictor: str
    events: str
    seconds: float
    n_responses: int
    n_cuts: int
    shortest_delay: float
    units: list[str]
    statistic: float
    df: int
    df_denominator: int
    area: Interval
    kernel: list[KernelPoint]


class KernelsSection(Section[KernelRow]):
    """A table and the kernels."""

    name, place, row = "kernels", 34, KernelRow

    def table(self, rows: list[KernelRow], analysis: AnalysisRecord) -> Table:
        heights = {f"At {rows[0].kernel[i].delay:g} s": i for i in _KNOTS}
        flat = [
            SimpleNamespace(
                **row.model_dump(exclude={"kernel", "area", "units"}),
                **{name: row.kernel[i].estimate for name, i in heights.items()},
                area=row.area.estimate,
                lower=row.area.lower,
                upper=row.area.upper,
            )
            for row in rows
        ]
        numbers: dict[str, Cell] = {name: cell(name, number) for name in heights}
        numbers |= {"Area": cell("area", number), "95% interval": interval}
        note = (
            f"In {response_unit(analysis)} for each unit, on the durations of {rows[0].n_responses:,} "
            f"{rows[0].events}. The area is in {response_unit(analysis)} × s, and is not the cost of one word. "
            f"F has {rows[0].df} degrees of freedom, and tests for any effect at all, beyond rate and the controls."
        )
        text = {"Predictor": cell("predictor")}
        return make_table("The effects in time", flat, text, numbers | f_test(rows) | CORRECTED, note)

    def method(self, rows: list[KernelRow]) -> Sentence:
        row = rows[0]
        return Sentence(
            f"The durations of {row.events} were deconvolved in continuous time. Each numeric predictor of words, and "
            f"the rate of events, acted through a natural cubic spline with five knots over {row.seconds:g} s. Onsets "
            "were sums of the earlier durations, excluded ones too. The fit was by least squares with an intercept for "
            f"each participant, and standard errors were clustered by {listed(row.units)}. Each kernel was tested "
            "beside rate, and drawn from a fit without it",
            "shain2021",
            "cameron2011",
        )

    def findings(self, rows: list[KernelRow], analysis: AnalysisRecord) -> Iterator[str]:
        for row in rows:
            name, peak = label_of(row.predictor, analysis), max(row.kernel, key=lambda point: abs(point.estimate or 0))
            test = (
                f"F({row.df}, {row.df_denominator}) = {decimals(row.statistic)}, corrected {p_clause(row.p_holm or 0)}"
            )
            if is_significant(row):
                when = f"about {peak.delay:.1f} s after the word's onset" if peak.delay else "on the word itself"
                yield f"In time, {name} has an effect beyond rate, which is largest {when} ({test})."
            else:
                yield f"In time, {name} has no reliable effect beyond rate ({test})."

    def cautions(self, rows: list[KernelRow], analysis: AnalysisRecord) -> Iterator[str]:
        if rows[0].n_cuts > _MANY_CUTS * rows[0].n_responses:
            yield (
                f"Missing times cut the kernels' history {counted(rows[0].n_cuts, 'time')}, so their later parts rest "
                "on fewer words. Give the times untrimmed, and set bounds under exclude."
            )

    def figure(self, rows: list[KernelRow], analysis: AnalysisRecord) -> "Figure":
        import plotnine as p9

        from wordcost.report.style.figure import Figure, banded
        from wordcost.report.style.theme import GREY

        table = pd.concat(frame(row.kernel).assign(panel=with_unit(row.predictor, analysis)) for row in rows)
        axes = "Seconds since the word's onset", f"Effect of one unit ({response_unit(analysis)})"
        gap = {"xmin": 0, "xmax": rows[0].shortest_delay, "ymin": -float("inf"), "ymax": float("inf")}
        plot = (
            banded(table.rename(columns={"delay": "x"}), *axes)
            + p9.annotate("rect", **gap, fill=GREY, alpha=0.2)
            + p9.geom_hline(yintercept=0, color=GREY, linetype="dashed", size=0.4)
        )
        caption = (
            f"Each predictor's effect on the {rows[0].events} that follow, with a 95% band. At 0 it is on the word "
            "itself. Hardly any event begins within the grey strip, where the curve is only interpolated."
        )
        return Figure(plot, caption)
