"""The report of Bayes factors."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING

import pandas as pd

from wordcost.models.bayes.posterior import WIDTHS
from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table, cell, column_cell, interval, make_table
from wordcost.report.style.wording import listed, named, number, quoted, response_unit, winner
from wordcost.report.voice.labels import model_label
from wordcost.report.voice.messages import Voice, local, message, say, speaking, voice
from wordcost.report.voice.terms import term_label
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Record

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

# A Bayes factor beyond this, or below its reciprocal, is commonly called evidence.
_EVIDENCE = 3
# What a term of a design is set against.
NO_EFFECT = "no effect"


class Posterior(Record):
    """A tested coefficient's posterior, with its central 95% interval."""

    term: str
    prior: str
    mean: float
    sd: float
    lower: float
    upper: float


class BayesRow(Record):
    """The evidence for all that a model adds to its reference, with its relative Monte Carlo `error`.

    `curve` gives it with the priors' SDs multiplied by each of `widths`.
    """

    model: str
    against: str
    bayes_factor: float
    error: float
    widths: list[float] = list(WIDTHS)
    curve: list[float]
    posterior: list[Posterior]


def shown_factor(value: float) -> str:
    """A Bayes factor, to two figures."""
    return number(value, 2) if value < 1e5 else local(f"{value:.1e}")


def _powers_of_ten(spoken: Voice, powers: Iterable[float]) -> list[str]:
    with speaking(spoken):
        return [shown_factor(10.0 ** min(power, 300)) for power in powers]


def _hypothesis(name: str, row: BayesRow) -> str:
    """A term of a design is set against no effect, and a model against another."""
    if row.against != NO_EFFECT:
        return model_label(name)
    return say("no effect") if name == NO_EFFECT else term_label(name)


def _within_a_sentence(name: str, row: BayesRow) -> str:
    return quoted(_hypothesis(name, row)) if row.against == NO_EFFECT else named(name)


def _prior(prior: str) -> str:
    return re.sub(r"(?<=[0-9])\.", local("."), prior.replace(", ", say("; ") if local(".") == "," else ", "))


class BayesSection(Section[BayesRow]):
    """A finding, a table, the curve over prior widths, and a caution where the prior decides."""

    name, place, row = "bayes", 6, BayesRow

    def findings(self, rows: list[BayesRow], analysis: AnalysisRecord) -> Iterator[str]:
        for row in rows:
            model, against, value = (
                _within_a_sentence(row.model, row),
                _within_a_sentence(row.against, row),
                row.bayes_factor,
            )
            if 1 / _EVIDENCE < value < _EVIDENCE:
                template = message(
                    "The Bayes factor for {model} over {against} is {value}, which is evidence for neither."
                )
                yield say(template, model=model, against=against, value=shown_factor(value))
            else:
                better, worse = (model, against) if value > 1 else (against, model)
                template = message(
                    "Given the priors, the data are {times} times as likely under {better} as under {worse}."
                )
                yield say(template, times=shown_factor(max(value, 1 / value)), better=better, worse=worse)

    def table(self, rows: list[BayesRow], analysis: AnalysisRecord) -> Table:
        lines = [
            SimpleNamespace(model=row.model, against=row.against, **vars(one), bayes_factor=row.bayes_factor)
            for row in rows
            for one in row.posterior
        ]
        text = {
            say("Model"): lambda line: _hypothesis(line.model, line),
            say("Against"): lambda line: _hypothesis(line.against, line),
            say("Term"): column_cell("term", analysis),
            say("Prior"): cell("prior", _prior),
        }
        numbers = {say("Posterior mean"): cell("mean", number), say("95% credible interval"): interval}
        note = say(
            "Estimates are in {unit}. The Bayes factor is for all of a model's terms together: above 1 it favours the "
            "model, and below 1 its reference.",
            unit=response_unit(analysis),
        )
        if any(row.against == NO_EFFECT for row in rows):
            note += " " + say("For a term of the design, the prior and the posterior are those of its difference.")
        numbers[say("Bayes factor")] = cell("bayes_factor", shown_factor)
        return make_table(say("Bayes factors"), lines, text, numbers, note)

    def method(self, rows: list[BayesRow]) -> Sentence:
        priors = [
            say("{prior} for {term}", prior=_prior(one.prior), term=term_label(one.term))
            for row in rows
            for one in row.posterior
        ]
        text = say(
            "Bayes factors were Savage-Dickey ratios, found by importance sampling, with the priors {priors}, "
            "half-normal priors for standard deviations and LKJ(2) for correlations",
            priors=listed(dict.fromkeys(priors)),
        )
        return Sentence(text, "wagenmakers2010")

    def cautions(self, rows: list[BayesRow], analysis: AnalysisRecord) -> Iterator[str]:
        won = {(test.model, test.against) for test in analysis.tests if winner(test) == test.model}
        for row in rows:
            near = [value for width, value in zip(row.widths, row.curve, strict=True) if 0.25 <= width <= 4]
            if min(near) < 1 / _EVIDENCE < 1 < max(near) or min(near) < 1 < _EVIDENCE < max(near):
                yield say(
                    "The Bayes factor for {model} runs from {least} to {most} with priors four times as wide or as "
                    "narrow, so its verdict rests on the prior.",
                    model=_within_a_sentence(row.model, row),
                    least=shown_factor(min(near)),
                    most=shown_factor(max(near)),
                )
            elif (row.model, row.against) in won and row.bayes_factor < 1:
                yield say("The test favours {model}, and the Bayes factor does not.", model=named(row.model))

    def figure(self, rows: list[BayesRow], analysis: AnalysisRecord) -> "Figure":
        import plotnine as p9

        from wordcost.report.style.figure import Figure
        from wordcost.report.style.theme import BLUE, DOUBLE, GREY, SINGLE, literal, theme

        points = [
            (literal(_hypothesis(row.model, row), 28), math.log2(width), math.log10(value))
            for row in rows[:9]
            for width, value in zip(row.widths, row.curve, strict=True)
        ]
        table, columns = pd.DataFrame(points, columns=["model", "x", "y"]), min(len(rows), 3)
        plot = (
            p9.ggplot(table, p9.aes("x", "y"))
            + p9.geom_hline(yintercept=0, color=GREY, linetype="dashed", size=0.4)
            + p9.geom_hline(
                yintercept=[-math.log10(_EVIDENCE), math.log10(_EVIDENCE)], color=GREY, linetype="dotted", size=0.4
            )
            + p9.geom_line(color=BLUE, size=0.7)
            + p9.geom_point(data=table[table["x"] == 0], color=BLUE, size=1.8)
            + p9.facet_wrap("model", scales="free_y", ncol=columns)
            + p9.scale_x_continuous(breaks=[-2, 0, 2], labels=["× 1/4", say("as given"), "× 4"], minor_breaks=[])
            + p9.scale_y_continuous(labels=partial(_powers_of_ten, voice()), minor_breaks=[])
            + p9.labs(x=say("SD of the priors"), y=say("Bayes factor"))
            + theme(0.9 + 1.5 * -(-min(len(rows), 9) // columns), DOUBLE if columns > 1 else SINGLE)
        )
        return Figure(
            plot,
            say(
                "Each Bayes factor with narrower and wider priors. Above the dashed line it favours the model. "
                "The dotted lines are at 3 and 1/3."
            ),
        )
