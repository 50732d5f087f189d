"""The report of the parametric bootstrap."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import ESTIMATE, Table, cell, make_table
from wordcost.report.style.wording import flagged, named, number
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Interval


class BootstrapRow(Interval):
    """A coefficient (`kind` is `fixed`), the SD of a random effect or the residuals (`sd`), or a `sigma`."""

    model: str
    kind: str
    group: str | None
    term: str | None
    std_error: float
    n_simulations: int


class BootstrapSection(Section[BootstrapRow]):
    """A table."""

    name, place, row = "bootstrap", 40, BootstrapRow

    def table(self, rows: list[BootstrapRow], analysis: AnalysisRecord) -> Table:
        def parameter(row: BootstrapRow) -> str | None:
            deviation = f"SD of {row.term} by {row.group}" if row.term else "Residual SD" if row.group else "Sigma"
            return row.term if row.kind == "fixed" else deviation

        model = flagged(named(rows[0].model), analysis.fit_of(rows[0].model))
        note = f"Percentiles of {rows[0].n_simulations:,} refits of {model} to simulated responses."
        numbers = {"Estimate": cell("estimate", number)} | ESTIMATE
        return make_table("Parametric bootstrap", rows, {"Parameter": parameter}, numbers, note)

    def method(self, rows: list[BootstrapRow]) -> Sentence:
        model, n = rows[0].model, rows[0].n_simulations
        return Sentence(f"Parametric bootstrap intervals for “{model}” came from {n:,} simulations")
