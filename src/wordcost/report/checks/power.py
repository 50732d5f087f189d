"""The report of power."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, column_cell, interval_column, make_table, rounded
from wordcost.report.style.wording import ALPHA, flagged, fraction, number, unit_axis, whole
from wordcost.report.voice.labels import model_label
from wordcost.report.voice.messages import local, say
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
        text = {
            say("Model"): lambda row: flagged(model_label(row.model), analysis.fit_of(row.model)),
            say("Predictor"): column_cell("predictor", analysis),
        }
        numbers = {
            unit_axis(analysis): cell("effect", number),
            say("Power"): cell("power", fraction),
            **interval_column(),
        }
        numbers |= {say("Uncorrected"): cell("power_uncorrected", fraction)} if rows[0].alpha < ALPHA else {}
        note = say(
            "Power is how often the model's own test, at {level}, finds this effect in simulated responses with no "
            "spill-over.",
            level=_level(rows[0]),
        )
        return make_table(say("Power"), rows, text, numbers | {say("Simulations"): rounded("n_simulations", 0)}, note)

    def method(self, rows: list[PowerRow]) -> Sentence:
        n, level = whole(rows[0].n_simulations), _level(rows[0])
        return Sentence(say("Power was estimated from {n} simulations, at {level}", n=n, level=level))


def _level(row: PowerRow) -> str:
    if row.alpha < ALPHA:
        level, n = local(f"{100 * row.alpha:.2g}%"), round(ALPHA / row.alpha)
        return say("the {level} that Holm's correction asks of the smallest of {n} p-values", level=level, n=n)
    return say("an uncorrected 5%")
