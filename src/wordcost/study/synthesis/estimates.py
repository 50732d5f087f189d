"""What one analysis contributes to a synthesis."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordcost.report.checks.held_out import HeldOutSection
from wordcost.report.style.wording import named, response_unit
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.fits import BASELINE, Rival
from wordcost.results.record import Inferred
from wordcost.results.synthesis import CorpusEstimate, Quantity

_NORMAL_LIMIT = 1.96


class Estimand(NamedTuple):
    """Estimates are pooled only if all of this is the same."""

    quantity: Quantity
    model: str
    term: str | None
    against: str | None
    unit: str


Contribution = tuple[Estimand, str, CorpusEstimate]


def contributions(analysis: AnalysisRecord, rivals: list[Rival]) -> Iterator[Contribution]:
    """Each of its estimates that has a standard error, with a label."""
    unit = response_unit(analysis)
    # A word's mean has far less noise than one reading of it, so the two gains are of different sizes.
    nats = f"nats in 1,000 {'word means' if analysis.word_means else 'readings'}"
    if analysis.measure_unit != "ms":
        nats += f" of {analysis.measure_label}"

    def of(estimand: Estimand, label: str, row: Inferred) -> Iterator[Contribution]:
        if row.estimate is not None and row.std_error:
            values = row.model_dump(include={"estimate", "std_error", "lower", "upper"})
            yield estimand, label, CorpusEstimate(corpus=analysis.corpus, **values)

    def in_nats(gain: float, error: float, margin: float) -> CorpusEstimate:
        values = {"estimate": gain, "std_error": error, "lower": gain - margin, "upper": gain + margin}
        return CorpusEstimate(corpus=analysis.corpus, **{name: 1000 * value for name, value in values.items()})

    for slope in analysis.effects:
        per, label = analysis.units.get(slope.predictor, "unit"), analysis.labels.get(slope.predictor, slope.predictor)
        is_first = slope.model == next(one.model for one in analysis.effects if one.predictor == slope.predictor)
        estimand = Estimand("effect", slope.model, slope.predictor, None, f"{unit} per {per}")
        yield from of(estimand, label if is_first else f"{label} in {named(slope.model)}", slope)
    sloped = [(slope.model, slope.terms) for slope in analysis.effects]
    for row in [row for row in analysis.differences if (row.model, row.terms) not in sloped]:
        term = " × ".join(f"{second} − {first}" for first, second in row.sides.values())
        yield from of(Estimand("difference", row.model, term, None, unit), term, row)
    for cells in analysis.factorial.differences if analysis.factorial else ():
        term = f"{cells.term}: {' × '.join(' − '.join(sides) for sides in cells.sides.values())}"
        yield from of(Estimand("difference", BASELINE, term, None, unit), term, cells)
    for held in HeldOutSection().rows(analysis):
        # Texts and participants are both samples. Adding their variances counts the noise twice, which is cautious.
        if error := float(np.hypot(held.std_error, held.participant_std_error or 0)):
            label = held.model if held.against == BASELINE else f"{held.model} over {held.against}"
            estimand = Estimand("gain", held.model, None, held.against, nats)
            yield estimand, label, in_nats(held.gain, error, _NORMAL_LIMIT * error)
    for rival in [rival for rival in rivals if rival.std_error]:
        estimand, label = (
            Estimand("lead", rival.model, None, rival.against, nats),
            f"{rival.model} over {rival.against}",
        )
        yield estimand, label, in_nats(rival.gain, rival.std_error, rival.upper - rival.gain)
