"""The report of the tests of linearity."""

from collections.abc import Iterator

from wordcost.report.checks.section import Section
from wordcost.report.checks.unique_contributions import PredictorTest
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import (
    Table,
    column_cell,
    corrected_columns,
    f_test,
    gain_columns,
    make_table,
    model_cell,
)
from wordcost.report.style.wording import is_significant, listed
from wordcost.report.voice.labels import label_of
from wordcost.report.voice.messages import say
from wordcost.results.analysis import AnalysisRecord


class LinearitySection(Section[PredictorTest]):
    """A table, and a caution where a line is only a summary."""

    name, place, row = "linearity", 30, PredictorTest

    def table(self, rows: list[PredictorTest], analysis: AnalysisRecord) -> Table:
        text = {say("Model"): model_cell(), say("Predictor"): column_cell("predictor", analysis)}
        note = say(
            "Natural splines with four degrees of freedom are tested against straight lines, with each participant's "
            "own curvature in both. A small p speaks against a line."
        )
        return make_table(
            say("Are the effects linear?"), rows, text, gain_columns() | f_test(rows) | corrected_columns(), note
        )

    def method(self, rows: list[PredictorTest]) -> Sentence:
        return Sentence(say("Linearity was tested against natural splines with four degrees of freedom"))

    def cautions(self, rows: list[PredictorTest], analysis: AnalysisRecord) -> Iterator[str]:
        if bent := listed(label_of(row.predictor, analysis) for row in rows if is_significant(row)):
            yield say("A curve fits better than a line for {labels}, so one slope is only a summary.", labels=bent)
