"""The report of language models' gains against their perplexities."""

from typing import TYPE_CHECKING

import pandas as pd

from wordcost.report.checks.held_out import HeldOutSection
from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, make_table, model_cell
from wordcost.report.style.wording import gain_axis, number, whole
from wordcost.report.voice.labels import model_label
from wordcost.report.voice.messages import say
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Record

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure


class PerplexityRow(Record):
    """2 to the mean of a `column` over `n_words` words, and its model's `gain` in nats for each fitted row."""

    model: str
    against: str
    column: str
    n_words: int
    perplexity: float
    gain: float


class PerplexitySection(Section[PerplexityRow]):
    """A table and a figure."""

    name, place, row = "perplexity", 12, PerplexityRow

    def table(self, rows: list[PerplexityRow], analysis: AnalysisRecord) -> Table:
        numbers = {say("Perplexity"): cell("perplexity", number), gain_axis(): lambda row: number(1000 * row.gain)}
        note = say(
            "Perplexity is for each word, over {n} words. The gain is in the fit to all rows.", n=whole(rows[0].n_words)
        )
        ordered = sorted(rows, key=lambda row: row.perplexity)
        return make_table(say("Language models"), ordered, {say("Model"): model_cell()}, numbers, note)

    def method(self, rows: list[PerplexityRow]) -> Sentence:
        return Sentence(say("Perplexity was 2 to the power of the mean surprisal of the corpus's words"))

    def figure(self, rows: list[PerplexityRow], analysis: AnalysisRecord) -> "Figure":
        import plotnine as p9

        from wordcost.report.style.figure import Figure
        from wordcost.report.style.theme import BLUE, DOUBLE, FONT_SIZE, SINGLE, literal, theme

        held = {(row.model, row.against): row for row in HeldOutSection().rows(analysis)}
        points = []
        for row in rows:
            own = held.get((row.model, row.against))
            gain, margin = (1000 * own.gain, 1000 * own.margin) if own else (1000 * row.gain, 0)
            points.append((literal(model_label(row.model), 16), row.perplexity, gain, gain - margin, gain + margin))
        table = pd.DataFrame(points, columns=["label", "x", "y", "lower", "upper"])
        plot = (
            p9.ggplot(table, p9.aes("x", "y"))
            + p9.geom_linerange(p9.aes(ymin="lower", ymax="upper"), color=BLUE, alpha=0.5)
            + p9.geom_point(color=BLUE, size=1.8)
            + p9.geom_text(p9.aes(label='"  " + label'), size=FONT_SIZE - 2, ha="left", va="bottom")
            + p9.scale_x_log10(expand=(0.08, 0, 0.4, 0), minor_breaks=[])
            + p9.labs(x=say("Perplexity for each word (lower is better)"), y=gain_axis())
            + theme(2.6, SINGLE if len(rows) < 5 else DOUBLE)
        )
        kind = say("held-out gain, with its interval,") if held else say("gain in fit")
        return Figure(plot, say("Each language model's {gain} against its perplexity on the corpus.", gain=kind))
