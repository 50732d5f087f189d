"""The report of power."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, interval, make_table, rounded
from wordcost.report.style.wording import ALPHA, flagged, number, response_unit
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Number, Record


class PowerRow(Record):
    """The `Power` of a test at `alpha` to find this `effect`."""

    model: str
    predictor: str
    effect: float
    power: float
    lower: float
    upper: float
    n_simulations: int
    alpha: float = ALPHA
    power_uncorrected: Number = None


class PowerSection(Section[PowerRow]):
    """A table."""

    name, place, row = "power", 50, PowerRow

    def table(self, rows: list[PowerRow], analysis: AnalysisRecord) -> Table:
        text = {"Model": lambda row: flagged(row.model, analysis.fit_of(row.model)), "Predictor": cell("predictor")}
        numbers = {f"Effect ({response_unit(analysis)})": cell("effect", number), "Power": rounded("power", 2)}
        numbers |= {"95% interval": interval} | (
            {"Uncorrected": rounded("power_uncorrected", 2)} if rows[0].alpha < ALPHA else {}
        )
        note = (
            f"How often the model's own test, at {_level(rows[0])}, finds this effect in simulated responses with "
            "no spill-over."
        )
        return make_table("Power", rows, text, numbers | {"Simulations": rounded("n_simulations", 0)}, note)

    def method(self, rows: list[PowerRow]) -> Sentence:
        return Sentence(f"Power was estimated from {rows[0].n_simulations:,} simulations, at {_level(rows[0])}")


def _level(row: PowerRow) -> str:
    if row.alpha < ALPHA:
        return (
            f"the {100 * row.alpha:.2g}% that Holm's correction asks of the smallest of {ALPHA / row.alpha:.0f} "
            "p-values"
        )
    return f"an uncorrected {ALPHA:.0%}"
