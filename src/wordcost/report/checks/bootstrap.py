"""The report of the parametric bootstrap."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, estimate_columns, make_table, parameter_cell
from wordcost.report.style.wording import flagged, named, whole
from wordcost.report.voice.messages import say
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
        model, n = flagged(named(rows[0].model), analysis.fit_of(rows[0].model)), whole(rows[0].n_simulations)
        note = say("The intervals are percentiles of {n} refits of {model} to simulated responses.", n=n, model=model)
        return make_table(
            say("Parametric bootstrap"), rows, {say("Parameter"): parameter_cell(analysis)}, estimate_columns(), note
        )

    def method(self, rows: list[BootstrapRow]) -> Sentence:
        model, n = named(rows[0].model), whole(rows[0].n_simulations)
        return Sentence(say("Parametric bootstrap intervals for {model} came from {n} simulations", model=model, n=n))
