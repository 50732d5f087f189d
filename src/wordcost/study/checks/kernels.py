"""How each tested effect spreads in time, by deconvolution."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import special

from wordcost.core.errors import ModelError, warn
from wordcost.core.options import OptionError
from wordcost.models.fit.grid import CURVE_POINTS
from wordcost.models.fit.model import one_thread
from wordcost.models.formula.algebra import variables_of
from wordcost.models.formula.design import Coder
from wordcost.models.inference.paired import Clusters
from wordcost.models.timing.clustered import ClusteredFit
from wordcost.models.timing.convolution import convolve, kernel_basis, onsets_of
from wordcost.report.checks.kernels import KernelPoint, KernelRow, KernelsSection
from wordcost.results.record import Interval
from wordcost.study.checks.check import Check
from wordcost.study.data.events import Events
from wordcost.study.data.join import UNIT_NAMES, Join
from wordcost.study.plan.nesting import Nesting
from wordcost.study.plan.plan import Plan
from wordcost.study.stages.fitted import FittedAnalysis
from wordcost.study.stages.rivals import sampled_units

_KEYS = ("analysis", "kernels")
_USUAL_SECONDS, _FEWEST_EVENTS = 2, 5


class Kernels(Check):
    """Each tested predictor of words, in the first model that tests it. `kernel_seconds` is how long it may act."""

    section: ClassVar = KernelsSection()
    kernels: bool = False
    kernel_seconds: float | None = Field(None, ge=0.5, le=30)

    def is_wanted(self) -> bool:
        return self.kernels

    def has_work(self, plan: Plan) -> bool:
        return bool(plan.tested)

    def check_corpus(self, join: Join) -> None:
        if self.kernels and not join.regions.is_every_word(join.corpus.words):
            raise OptionError("Kernels are fitted to every word.", remedy="Leave the regions out.", keys=_KEYS)
        if self.kernels and join.corpus.fixations is None and "reading_time" not in join.shared.readings:
            cause = "Kernels need to know when each word was read, and measures of words do not tell."
            remedy = "Give fixations or self-paced times; or set analysis.kernels = false for this corpus."
            raise OptionError(cause, remedy=remedy, keys=_KEYS)

    def prepare(self, plan: Plan) -> None:
        if self.kernels and (plan.word_means or plan.options.residual_times or plan.measure.kind != "duration"):
            remedy = "Analyse times as they were recorded; or set analysis.kernels = false for this corpus."
            raise OptionError("Kernels are fitted to each reader's own times.", remedy=remedy, keys=_KEYS)

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[KernelRow]:
        join, plan = analysis.selection.join, analysis.plan
        if join.corpus.fixations is None and plan.measure.name != "reading_time":
            raise ModelError(f"{plan.measure.name} has no times of onset.", remedy="Analyse reading_time.")
        events, rows = Events.of(join), dict[str, KernelRow]()
        seconds = self.kernel_seconds or max(_USUAL_SECONDS, round(_FEWEST_EVENTS * np.median(events.durations) / 1000))
        for model in plan.tested:
            timed = _timed(analysis, model)
            tested = [variable.name for variable in plan.predictors(model) if variable.name not in rows]
            if others := [name for name in tested if name not in timed]:
                warn(f"{', '.join(others)} has no kernel: that needs a plain number for each word.")
            if tested := [name for name in tested if name in timed]:
                controls = [name for name in timed if name not in tested]
                with one_thread():
                    rows |= {row.predictor: row for row in _fit(analysis, model, events, controls, tested, seconds)}
        return list(rows.values())


def _timed(analysis: FittedAnalysis, model: str) -> list[str]:
    """The columns that enter a model as plain slopes, and describe each word."""
    terms = analysis.fits[model]._fitted.formula.fixed.terms
    plain = [variable for term in terms if len(term) == 1 and (variable := term[0].variable) and not variable.lag]
    names = [variable.name for variable in plain if variable.name in analysis.plan.of_words]
    return [name for name in names if analysis.rows[name].dtype.kind in "iuf"]


def _fit(
    analysis: FittedAnalysis, model: str, events: Events, controls: list[str], tested: list[str], seconds: float
) -> Iterator[KernelRow]:
    """Exclusions remove responses, and never events. Rate is the kernel of an event as such.

    The test has rate in its baseline, and the curve does not. Rate is made of the earlier durations, which hold the
    predictor's effect, so with drift it would take up much of the kernel's tail.
    """
    selection, formula, basis = analysis.selection, analysis.fits[model]._fitted.formula, kernel_basis(seconds)
    at = np.flatnonzero((events.readings >= 0) & selection.used[events.readings])
    places = (np.cumsum(selection.used) - 1)[events.readings[at]]
    values = np.column_stack([events.words >= 0, *(_centred(selection.join, n, events) for n in controls + tested)])
    timed = convolve(values, onsets_of(events.durations / 1000, events.runs), events.runs, basis, seconds, at)
    untimed = [
        term
        for term in formula.fixed.terms
        if not any(variable.lag > 0 or variable.name in tested for variable in variables_of([term]))
        if str(term[0]) not in controls or len(term) > 1
    ]
    plain = Coder(formula.with_terms(untimed)).design(analysis.rows, random=False).X[places]
    is_repeated = pd.Series(events.readings[at]).duplicated().to_numpy()
    X = np.hstack([plain, is_repeated[:, None], timed.reshape(len(at), -1)])
    del timed
    nesting, measure = Nesting(analysis.rows), analysis.plan.measure.name
    units = sampled_units(tested, nesting, analysis.plan.units)
    y = analysis.plan.family.linear(Coder(formula).response(pd.DataFrame({measure: events.durations[at]})))
    y = y if analysis.plan.family.is_linear else np.log(y)
    width, size, rate = X.shape[1], len(basis.knots), plain.shape[1] + 1
    clusters = Clusters([nesting.codes(unit)[places] for unit in units])
    readers = nesting.codes("participant")[places]
    whole = ClusteredFit.of(np.delete(X, slice(rate, rate + size), axis=1), y, readers, clusters)
    given_rate = ClusteredFit.of(X, y, readers, clusters)
    delays = np.linspace(0, seconds, CURVE_POINTS)
    for i, name in enumerate(tested, -len(tested)):
        statistic, denominator, p_value = given_rate.part(range(width + i * size, width + (i + 1) * size)).test()
        own = whole.part(range(width + (i - 1) * size, width + i * size))
        *points, area = _intervals(own, np.vstack([basis(delays), np.trapezoid(basis(delays), delays, axis=0)]))
        yield KernelRow(
            model=model,
            predictor=name,
            events="key presses" if selection.join.corpus.fixations is None else "fixations",
            seconds=seconds,
            n_responses=len(at),
            n_cuts=events.n_cuts,
            shortest_delay=np.quantile(events.durations, 0.01) / 1000,
            units=[UNIT_NAMES[unit] for unit in units],
            statistic=statistic,
            df=size,
            df_denominator=denominator,
            p_value=p_value,
            area=area,
            kernel=[KernelPoint(delay=delay, **dict(point)) for delay, point in zip(delays, points, strict=True)],
        )


def _centred(join: Join, name: str, events: Events) -> np.ndarray:
    """Uncentred, every kernel would share in rate's. A word with no value counts as an average one."""
    by_word = join.by_word(name)
    assert by_word is not None
    values = np.where(events.words < 0, np.nan, by_word.to_numpy(dtype=float, na_value=np.nan)[events.words])
    return np.nan_to_num(values - np.nanmean(values))


def _intervals(fit: ClusteredFit, weights: np.ndarray) -> list[Interval]:
    margins = special.stdtrit(fit.df, 0.975) * fit.errors(weights)
    pairs = zip(weights @ fit.beta, margins, strict=True)
    return [Interval(estimate=value, lower=value - margin, upper=value + margin) for value, margin in pairs]
