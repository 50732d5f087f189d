"""The report of profile intervals."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, interval, make_table
from wordcost.report.style.wording import flagged, named, number
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Interval

_NAMES = {
    "fixed": "{term}",
    "sd": "SD of {term} by {group}",
    "correlation": "Correlation of {term} by {group}",
    "sigma": "Residual SD",
}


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
        note = f"Of {flagged(named(rows[0].model), analysis.fit_of(rows[0].model))}, by maximum likelihood."
        text = {"Parameter": lambda row: _NAMES[row.kind].format(term=row.term, group=row.group)}
        return make_table(
            "Profile intervals", rows, text, {"Estimate": cell("estimate", number), "95% interval": interval}, note
        )

    def method(self, rows: list[ProfileRow]) -> Sentence:
        return Sentence(f"Profile-likelihood intervals were found for the parameters of {named(rows[0].model)}")
