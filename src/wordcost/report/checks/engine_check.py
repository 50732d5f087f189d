"""The report of a refit on a second engine."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, make_table, rounded, with_flags
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Flagged, Number


class EngineRow(Flagged):
    """`estimate_difference` is the largest difference of a coefficient, in standard errors."""

    model: str
    engine: str
    log_likelihood: float
    log_likelihood_difference: float
    estimate_difference: Number
    agrees: bool


class EngineSection(Section[EngineRow]):
    """A table."""

    name, place, row = "engine_check", 60, EngineRow

    def table(self, rows: list[EngineRow], analysis: AnalysisRecord) -> Table:
        numbers = {
            "Log-likelihood": rounded("log_likelihood", 3),
            "Difference": rounded("log_likelihood_difference", 4),
            "Estimates": rounded("estimate_difference", 4),
            "Agrees": cell("agrees", {True: "yes", False: "NO"}.get),
        }
        note = "Estimates gives the largest difference of a coefficient, in standard errors."
        return make_table(
            "Second engine", rows, {"Model": with_flags("model"), "Engine": cell("engine")}, numbers, note
        )

    def method(self, rows: list[EngineRow]) -> Sentence:
        return Sentence(f"The model “{rows[0].model}” was refitted with {rows[0].engine} as a check")
