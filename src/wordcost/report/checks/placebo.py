"""The report of the placebo check."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import P, Table, cell, make_table, pair_columns, rounded
from wordcost.report.style.wording import ALPHA, decimals, listed, named, p_clause, percent, whole, winner
from wordcost.report.voice.labels import model_label
from wordcost.report.voice.messages import say
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Record

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

# How unlikely the placebos' rate of significant tests must be, at a true 5%, to be worth a caution.
_CHANCE = 0.01


class PlaceboRow(Record):
    """A model's `aic_gain` among the `gains` of its placebos, which were shuffled by `unit`.

    `p_value` is its rank among them as a share, and `share_significant` the placebos' own likelihood-ratio tests at 5%.
    """

    model: str
    against: str
    unit: str
    n_placebos: int
    aic_gain: float
    p_value: float
    share_significant: float
    gains: list[float]


class PlaceboSection(Section[PlaceboRow]):
    """A table, a figure, and cautions where placebos do as well as the predictor or pass its test too often."""

    name, place, row = "placebo", 15, PlaceboRow

    def table(self, rows: list[PlaceboRow], analysis: AnalysisRecord) -> Table:
        numbers = {
            say("Placebos"): rounded("n_placebos", 0),
            say("AIC gain"): rounded("aic_gain"),
            say("Placebos' 95th percentile"): cell("gains", lambda gains: decimals(np.quantile(gains, 0.95))),
            **P,
            say("Significant placebos"): cell("share_significant", percent),
        }
        note = say(
            "Each placebo is the model with its tested predictors shuffled. p is the share of gains, the real one "
            "included, that are at least as large as the real one; it is not corrected. About 5% of placebos should "
            "pass a likelihood-ratio test."
        )
        return make_table(
            say("Placebos"), rows, pair_columns() | {say("Shuffled by"): cell("unit", retold)}, numbers, note
        )

    def method(self, rows: list[PlaceboRow]) -> Sentence:
        return Sentence(
            say(
                "Each gain was compared with those of {n} placebos, in which the tested predictors were shuffled by "
                "{units}",
                n=whole(rows[0].n_placebos),
                units=listed(dict.fromkeys(retold(row.unit) for row in rows), "or"),
            )
        )

    def cautions(self, rows: list[PlaceboRow], analysis: AnalysisRecord) -> Iterator[str]:
        won = {(test.model, test.against) for test in analysis.tests if winner(test) == test.model}
        for row in rows:
            if (row.model, row.against) in won and row.p_value > ALPHA:
                yield say(
                    "Placebos often gain as much as {model} does ({p}), so its advantage may be chance.",
                    model=named(row.model),
                    p=p_clause(row.p_value),
                )
            if special.bdtrc(round(row.share_significant * row.n_placebos) - 1, row.n_placebos, ALPHA) < _CHANCE:
                yield say(
                    "{share} of the placebos for {model} pass a likelihood-ratio test, where 5% should: the model may "
                    "lack a random effect by {unit}.",
                    share=percent(row.share_significant, 0),
                    model=named(row.model),
                    unit=retold(row.unit),
                )

    def figure(self, rows: list[PlaceboRow], analysis: AnalysisRecord) -> "Figure":
        import plotnine as p9

        from wordcost.report.style.figure import MAX_ROWS, Figure, few_breaks
        from wordcost.report.style.theme import BLUE, GREY
        from wordcost.report.style.theme import rows as by_row

        shown = rows[:MAX_ROWS]
        spread = [
            (gain, -i + 0.6 * (j / len(row.gains) - 0.5))
            for i, row in enumerate(shown)
            for j, gain in enumerate(row.gains)
        ]
        real = pd.DataFrame({"gain": [row.aic_gain for row in shown], "y": range(0, -len(shown), -1)})
        plot = (
            p9.ggplot(pd.DataFrame(spread, columns=["gain", "y"]), p9.aes("gain", "y"))
            + p9.geom_point(color=GREY, size=0.8, stroke=0, alpha=0.6)
            + p9.geom_point(data=real, color=BLUE, shape="D", size=2)
            + few_breaks()
            + p9.labs(x=say("AIC gain"))
            + by_row([model_label(row.model) for row in shown], least=0.35)
        )
        return Figure(
            plot, say("Each model's gain in AIC over its reference (blue), and those of its placebos (grey).")
        )
