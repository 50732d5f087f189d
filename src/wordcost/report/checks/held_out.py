"""The report of held-out gain."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, corrected_columns, make_table, pair_columns, rounded
from wordcost.report.style.wording import flagged, gain_axis, is_significant, listed, named, number, winner
from wordcost.report.voice.labels import model_label
from wordcost.report.voice.messages import local, say
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.fits import BASELINE
from wordcost.results.record import Number, Tested

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

_ONE_SIDED = 1.645


class HeldOutRow(Tested):
    """A `HeldOutGain` of one model over another, with the `unit` that was held out."""

    model: str
    against: str
    gain: float
    std_error: float
    participant_std_error: Number = None
    smallest_p: float
    n_units: int
    n_folds: int
    converged: bool
    unit: str = "unit"
    in_order: bool = False
    reml: bool = False

    @property
    def margin(self) -> float:
        """1.96 times the larger of its standard errors."""
        return 1.96 * max(self.std_error, self.participant_std_error or 0)


def _of_winners(rows: list[HeldOutRow], analysis: AnalysisRecord) -> list[HeldOutRow]:
    won = {(test.model, test.against) for test in analysis.tests if winner(test) == test.model}
    return [row for row in rows if (row.model, row.against) in won]


class HeldOutSection(Section[HeldOutRow]):
    """A table, a figure, and a caution where a test is not confirmed."""

    name, place, row = "held_out", 10, HeldOutRow

    def table(self, rows: list[HeldOutRow], analysis: AnalysisRecord) -> Table:
        def thousands(value: float | None) -> str:
            return "" if value is None else number(1000 * value)

        numbers = {gain_axis(): cell("gain", thousands), say("SE over units"): cell("std_error", thousands)}
        if any(row.participant_std_error is not None for row in rows):
            numbers[say("SE over participants")] = cell("participant_std_error", thousands)
        note = say(
            "The gain is in log-likelihood, from {n} folds that never split a unit. The one-sided permutation test "
            "cannot give a p below {p}.",
            n=rows[0].n_folds,
            p=local(f"{max(row.smallest_p for row in rows):.2g}"),
        )
        text = pair_columns() | {say("Unit held out"): cell("unit", retold)}
        numbers = {say("Units"): rounded("n_units", 0)} | numbers | corrected_columns()
        return make_table(say("Held-out gain"), rows, text, numbers, note)

    def method(self, rows: list[HeldOutRow]) -> Sentence:
        return Sentence(
            say(
                "Gain in held-out log-likelihood was measured over {n} {folds}{reml} and tested by a one-sided paired "
                "permutation, with the {unit} as its unit",
                n=rows[0].n_folds,
                folds=say("contiguous folds") if rows[0].in_order else say("folds"),
                reml=say(", each fitted by REML,") if rows[0].reml else "",
                unit=listed(dict.fromkeys(retold(row.unit) for row in rows), "or"),
            )
        )

    def summary(self, analyses: Sequence[AnalysisRecord]) -> Iterator[str]:
        passed = [is_significant(row) for one in analyses for row in _of_winners(self.rows(one), one)]
        if len(passed) > 1 and len(set(passed)) == 1:
            yield (
                say("Data held out from the fit confirm each of the {n} reliable tests.", n=len(passed))
                if passed[0]
                else say("Data held out from the fit confirm none of the {n} reliable tests.", n=len(passed))
            )
        elif len(passed) > 1:
            yield say("Data held out from the fit confirm {k} of the {n} reliable tests.", k=sum(passed), n=len(passed))
        elif passed:
            confirmed = say("Data held out from the fit confirm this.")
            yield confirmed if passed[0] else say("Data held out from the fit do not confirm this.")

    def cautions(self, rows: list[HeldOutRow], analysis: AnalysisRecord) -> Iterator[str]:
        def pairs(some: list[HeldOutRow]) -> str:
            if all(row.against == BASELINE for row in some):
                return say(
                    "{model} over {against}", model=listed(named(row.model) for row in some), against=named(BASELINE)
                )
            return listed(
                say("{model} over {against}", model=named(row.model), against=named(row.against)) for row in some
            )

        unconfirmed = [row for row in _of_winners(rows, analysis) if not is_significant(row)]
        if doubted := [row for row in unconfirmed if (row.p_value or 0) > row.smallest_p]:
            yield say("Held-out data do not confirm the advantage of {pairs}.", pairs=pairs(doubted))
        if len(doubted) < len(unconfirmed):
            yield say("There are too few held-out units for their test to confirm anything. Hold out smaller units.")
        if uneven := [r for r in rows if is_significant(r) and r.gain < _ONE_SIDED * (r.participant_std_error or 0)]:
            yield say(
                "The held-out gain of {pairs} differs so much between participants that it may not hold for others.",
                pairs=pairs(uneven),
            )

    def figure(self, rows: list[HeldOutRow], analysis: AnalysisRecord) -> "Figure":
        from wordcost.report.style.figure import forest

        def line(row: HeldOutRow) -> tuple[str, float, float, float, bool]:
            against = "" if row.against == BASELINE else " " + say("against {model}", model=model_label(row.against))
            gain, margin = 1000 * row.gain, 1000 * row.margin
            return (
                flagged(model_label(row.model) + against, row),
                gain,
                gain - margin,
                gain + margin,
                is_significant(row),
            )

        caption = say(
            "Gain in held-out log-likelihood over the baseline, or the model named, with 1.96 times the larger of its "
            "standard errors each way. Blue where the corrected p is below .05."
        )
        table = pd.DataFrame(map(line, rows), columns=["label", "estimate", "lower", "upper", "marked"])
        return forest(table, gain_axis(), caption)
