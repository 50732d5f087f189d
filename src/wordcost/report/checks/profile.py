"""The report of profile intervals."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, interval_column, make_table, parameter_cell
from wordcost.report.style.wording import flagged, named, number
from wordcost.report.voice.messages import say
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Interval


class ProfileRow(Interval):
    """A parameter whose `kind` is `fixed`, `sd`, `correlation` or `sigma`."""

    model: str
    kind: str
    group: str | None
    term: str | None


class ProfileSection(Section[ProfileRow]):
    """A table."""

    name, place, row = "profile_intervals", 42, ProfileRow

    def table(self, rows: list[ProfileRow], analysis: AnalysisRecord) -> Table:
        model = flagged(named(rows[0].model), analysis.fit_of(rows[0].model))
        note = say("The parameters are those of {model}, by maximum likelihood.", model=model)
        numbers = {say("Estimate"): cell("estimate", number)} | interval_column()
        return make_table(say("Profile intervals"), rows, {say("Parameter"): parameter_cell(analysis)}, numbers, note)

    def method(self, rows: list[ProfileRow]) -> Sentence:
        return Sentence(
            say("Profile-likelihood intervals were found for the parameters of {model}", model=named(rows[0].model))
        )
