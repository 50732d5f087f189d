"""The report of held-out gain."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import (
    CORRECTED,
    PAIR,
    Table,
    cell,
    make_table,
)
from wordcost.report.style.wording import ALPHA, flagged, is_significant, listed, named, number, winner
from wordcost.results.analysis import AnalysisRecord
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


class HeldOutSection(Section[HeldOutRow]):
    """A table, a figure, and a caution where a test is not confirmed."""

    name, place, row = "held_out", 10, HeldOutRow

    def table(self, rows: list[HeldOutRow], analysis: AnalysisRecord) -> Table:
        numbers = {"Gain": cell("gain", number), "SE over units": cell("std_error", number)}
        if any(row.participant_std_error is not None for row in rows):
            numbers["SE over participants"] = cell("participant_std_error", number)
        note = (
            f"In nats for each row, from {rows[0].n_folds} folds that never split a unit. "
            f"The one-sided permutation test cannot give a p below {max(row.smallest_p for row in rows):.2g}."
        )
        units = {"Units": lambda row: f"{row.n_units:,} {row.unit}s"}
        return make_table("Held-out gain", rows, PAIR | units, numbers | CORRECTED, note)

    def method(self, rows: list[HeldOutRow]) -> Sentence:
        folds = f"{'contiguous ' if rows[0].in_order else ''}folds{', each fitted by REML,' if rows[0].reml else ''}"
        return Sentence(
            f"Gain in held-out log-likelihood was measured over {rows[0].n_folds} {folds} and tested by a one-sided "
            f"paired permutation of whole {listed(dict.fromkeys(f'{row.unit}s' for row in rows), 'or')}"
        )

    def cautions(self, rows: list[HeldOutRow], analysis: AnalysisRecord) -> Iterator[str]:
        won = {(test.model, test.against) for test in analysis.tests if winner(test) == test.model}
        unconfirmed = [row for row in rows if (row.model, row.against) in won and not is_significant(row)]
        if doubted := [row for row in unconfirmed if (row.p_value or 0) > row.smallest_p]:
            pairs = listed(f"{named(row.model)} over {named(row.against)}" for row in doubted)
            yield f"Held-out data do not confirm the advantage of {pairs}."
        if len(doubted) < len(unconfirmed):
            yield "There are too few held-out units for their test to confirm anything. Use a smaller held_out_unit."
        if uneven := [r for r in rows if is_significant(r) and r.gain < _ONE_SIDED * (r.participant_std_error or 0)]:
            pairs = listed(f"{named(row.model)} over {named(row.against)}" for row in uneven)
            yield f"The held-out gain of {pairs} differs so much between participants that it may not hold for others."

    def figure(self, rows: list[HeldOutRow], analysis: AnalysisRecord) -> "Figure":
        from wordcost.report.style.figure import forest

        def line(row: HeldOutRow) -> tuple[str, float, float, float, bool]:
            label = row.model if row.against == "baseline" else f"{row.model} against {row.against}"
            gain, margin = 1000 * row.gain, 1000 * row.margin
            return flagged(label, row), gain, gain - margin, gain + margin, is_significant(row)

        return forest(
            pd.DataFrame(map(line, rows), columns=["label", "estimate", "lower", "upper", "marked"]),
            "Gain (nats in 1,000 rows)",
            "Gain in held-out log-likelihood over the baseline, or the model named, with 1.96 times the larger of its "
            f"standard errors each way. Blue where the corrected p is below {ALPHA}.",
        )
