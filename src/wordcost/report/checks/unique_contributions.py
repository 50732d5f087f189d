"""The report of unique contributions."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, corrected_columns, f_test, gain_columns, make_table
from wordcost.report.style.wording import flagged, named
from wordcost.report.voice.labels import label_of
from wordcost.report.voice.messages import say
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Flagged, Number, Tested


class PredictorTest(Tested, Flagged):
    """A test about one predictor of a model, with the fields of a `NestedTest`."""

    model: str
    predictor: str
    aic_gain: float
    chi_square: Number
    df: int
    statistic: Number = None
    df_denominator: Number = None


class UniqueSection(Section[PredictorTest]):
    """A table."""

    name, place, row = "unique_contributions", 20, PredictorTest

    def table(self, rows: list[PredictorTest], analysis: AnalysisRecord) -> Table:
        note = say(
            "Each test is of {model} against itself without one predictor, its lags and its interactions.",
            model=named(rows[0].model),
        )
        text = {say("Predictor"): lambda row: flagged(label_of(row.predictor, analysis), row)}
        return make_table(
            say("Unique contributions"), rows, text, gain_columns() | f_test(rows) | corrected_columns(), note
        )

    def method(self, rows: list[PredictorTest]) -> Sentence:
        return Sentence(
            say("Unique contributions were tested by removing each predictor from {model}", model=named(rows[0].model))
        )
