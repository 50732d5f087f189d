"""The report of how effects spread in time."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING

import pandas as pd

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, column_cell, corrected_columns, f_test, interval_column, make_table
from wordcost.report.style.wording import (
    decimals,
    f_clause,
    is_significant,
    listed,
    number,
    p_clause,
    response_unit,
    setting,
    unit_axis,
    whole,
)
from wordcost.report.voice.labels import label_of, with_unit
from wordcost.report.voice.messages import say
from wordcost.report.voice.stored import retold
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
        numbers = {
            say("At {delay} s", delay=setting(rows[0].kernel[i].delay)): cell(name, number)
            for name, i in heights.items()
        }
        numbers |= {say("Area"): cell("area", number)} | interval_column()
        note = say(
            "Effects are in {unit} for each unit, on the durations of {n} {events}. The area is in {unit} × s, and is "
            "not the cost of one word. F has {df} degrees of freedom, and tests for any effect at all, beyond rate and "
            "the controls.",
            unit=response_unit(analysis),
            n=whole(rows[0].n_responses),
            events=retold(rows[0].events),
            df=rows[0].df,
        )
        text = {say("Predictor"): column_cell("predictor", analysis)}
        return make_table(say("The effects in time"), flat, text, numbers | f_test(rows) | corrected_columns(), note)

    def method(self, rows: list[KernelRow]) -> Sentence:
        text = say(
            "The durations of {events} were deconvolved in continuous time. Each numeric predictor of words, and the "
            "rate of events, acted through a natural cubic spline with five knots over {seconds} s. Onsets were sums "
            "of the earlier durations, excluded ones too. The fit was by least squares with an intercept for each "
            "participant, and standard errors were clustered by {units}. Each kernel was tested beside rate, and drawn "
            "from a fit without it",
            events=retold(rows[0].events),
            seconds=setting(rows[0].seconds),
            units=listed(map(retold, rows[0].units)),
        )
        return Sentence(text, "shain2021", "cameron2011")

    def findings(self, rows: list[KernelRow], analysis: AnalysisRecord) -> Iterator[str]:
        for row in rows:
            label, peak = label_of(row.predictor, analysis), max(row.kernel, key=lambda point: abs(point.estimate or 0))
            statistic = f_clause(row.df, str(row.df_denominator), decimals(row.statistic))
            test = f"{statistic}, {p_clause(row.p_holm or 0, corrected=True)}"
            later = say("about {delay} s after the word's onset", delay=decimals(peak.delay))
            if is_significant(row):
                when = later if peak.delay else say("on the word itself")
                yield say(
                    "In time, {label} has an effect beyond rate, which is largest {when} ({test}).",
                    label=label,
                    when=when,
                    test=test,
                )
            else:
                yield say("In time, {label} has no reliable effect beyond rate ({test}).", label=label, test=test)

    def cautions(self, rows: list[KernelRow], analysis: AnalysisRecord) -> Iterator[str]:
        if rows[0].n_cuts > _MANY_CUTS * rows[0].n_responses:
            yield say(
                "Missing times cut the kernels' history {n} times, so their later parts rest on fewer words. Give the "
                "times untrimmed, and set bounds among the exclusions.",
                n=whole(rows[0].n_cuts),
            )

    def figure(self, rows: list[KernelRow], analysis: AnalysisRecord) -> "Figure":
        import plotnine as p9

        from wordcost.report.style.figure import Figure, banded
        from wordcost.report.style.theme import GREY

        table = pd.concat(frame(row.kernel).assign(panel=with_unit(row.predictor, analysis)) for row in rows)
        axes = say("Seconds since the word's onset"), unit_axis(analysis)
        gap = {"xmin": 0, "xmax": rows[0].shortest_delay, "ymin": -float("inf"), "ymax": float("inf")}
        plot = (
            banded(table.rename(columns={"delay": "x"}), *axes)
            + p9.annotate("rect", **gap, fill=GREY, alpha=0.2)
            + p9.geom_hline(yintercept=0, color=GREY, linetype="dashed", size=0.4)
        )
        caption = say(
            "Each predictor's effect on the {events} that follow, with a 95% band. At 0 it is on the word "
            "itself. Hardly any event begins within the grey strip, where the curve is only interpolated.",
            events=retold(rows[0].events),
        )
        return Figure(plot, caption)
