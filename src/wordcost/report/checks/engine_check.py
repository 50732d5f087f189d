"""The report of a refit on a second engine."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, make_table, model_cell, rounded
from wordcost.report.style.wording import named
from wordcost.report.voice.messages import say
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
            say("Log-likelihood"): rounded("log_likelihood", 3),
            say("Difference"): rounded("log_likelihood_difference", 4),
            say("Estimates"): rounded("estimate_difference", 4),
            say("Agrees"): cell("agrees", {True: say("yes"), False: say("NO")}.get),
        }
        note = say("Estimates gives the largest difference of a coefficient, in standard errors.")
        return make_table(
            say("Second engine"), rows, {say("Model"): model_cell(), say("Engine"): cell("engine")}, numbers, note
        )

    def method(self, rows: list[EngineRow]) -> Sentence:
        engine = "wordcost" if rows[0].engine == "native" else rows[0].engine
        return Sentence(
            say("As a check, {model} was refitted with {engine}", model=named(rows[0].model), engine=engine)
        )
