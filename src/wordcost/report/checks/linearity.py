"""The report of the tests of linearity."""

from collections.abc import Iterator

from wordcost.report.checks.section import Section
from wordcost.report.checks.unique_contributions import PredictorTest
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import (
    CORRECTED,
    GAIN,
    Table,
    cell,
    f_test,
    make_table,
    with_flags,
)
from wordcost.report.style.wording import is_significant, listed
from wordcost.results.analysis import AnalysisRecord


class LinearitySection(Section[PredictorTest]):
    """A table, and a caution where a line is only a summary."""

    name, place, row = "linearity", 30, PredictorTest

    def table(self, rows: list[PredictorTest], analysis: AnalysisRecord) -> Table:
        text = {"Model": with_flags("model"), "Predictor": cell("predictor")}
        note = (
            "Natural splines with four degrees of freedom against straight lines, with each participant's own "
            "curvature in both. A small p speaks against a line."
        )
        return make_table("Are the effects linear?", rows, text, GAIN | f_test(rows) | CORRECTED, note)

    def method(self, rows: list[PredictorTest]) -> Sentence:
        return Sentence("Linearity was tested against natural splines with four degrees of freedom")

    def cautions(self, rows: list[PredictorTest], analysis: AnalysisRecord) -> Iterator[str]:
        if bent := [row.predictor for row in rows if is_significant(row)]:
            yield f"A curve fits better than a line for {listed(bent)}, so one slope is only a summary."
