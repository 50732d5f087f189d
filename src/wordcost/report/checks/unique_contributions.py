"""The report of unique contributions."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import CORRECTED, GAIN, Table, f_test, make_table, with_flags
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
        note = f"“{rows[0].model}” against itself without each predictor, its lags and its interactions."
        text = {"Predictor": with_flags("predictor")}
        return make_table("Unique contributions", rows, text, GAIN | f_test(rows) | CORRECTED, note)

    def method(self, rows: list[PredictorTest]) -> Sentence:
        return Sentence(f"Unique contributions were tested by removing each predictor from “{rows[0].model}”")
