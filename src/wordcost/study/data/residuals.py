"""Reading times corrected for length, by a line for each participant (Ferreira & Clifton 1986)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.core.keys import TRIAL_KEY, locate
from wordcost.core.measures import Measure
from wordcost.core.options import OptionError
from wordcost.gaze.readings import REGION_ROW
from wordcost.models.families import GAUSSIAN, Family
from wordcost.study.data.join import Join
from wordcost.study.data.table import Selection
from wordcost.study.spec.settings import Exclusions, Transform

_KEYS = ("analysis", "residual_times")


def residual_measure(measure: Measure, family: Family, transform: Transform, join: Join) -> Measure:
    """The measure under its new label, if it can be corrected."""
    is_by_word = measure.combine == "sum" and not measure.absent_is_zero and measure.name in join.shared.readings
    if not is_by_word or family is not GAUSSIAN or transform == "reciprocal":
        raise OptionError(
            f"{measure.name} has no residual times, which are for self-paced or Maze times, plain or logged.",
            remedy='Remove residual_times, and write baseline = "length".',
            keys=_KEYS,
        )
    join.check("length", _KEYS)
    return replace(measure, label=f"{'length-corrected' if transform == 'log' else 'residual'} {measure.label}")


def residualised(selection: Selection, exclusions: Exclusions, transform: Transform) -> Selection:
    """Each time less what its words' lengths predict.

    A time that will be logged is divided by the prediction instead, and multiplied by a typical one, so that its
    logarithm is the residual and a constant, and differences can still be told in ms.
    """
    join, rows = selection.join, selection.join.word_readings
    by_word = _predicted(join, selection.measure.name, exclusions, is_logged=transform == "log")
    predicted = np.bincount(join.words.owners, np.where(rows >= 0, by_word[rows], np.nan), len(selection.values))
    if transform != "log":
        return replace(selection, values=selection.values - predicted)
    return replace(selection, values=selection.values / predicted * np.exp(np.log(predicted[selection.used]).mean()))


def _predicted(join: Join, name: str, exclusions: Exclusions, *, is_logged: bool) -> np.ndarray:
    """For each reading of a word. The lines are fitted to every word within the bounds, except in practice."""
    readings, trials = join.shared.readings, join.corpus.trials
    times, people = readings[name].astype(float), readings["participant"].to_numpy()
    lengths = pd.Series(join.predictors["length"].to_numpy(dtype=float)[readings[REGION_ROW]], index=times.index)
    fitted = (times > 0) & times.between(exclusions.min_duration or 0, exclusions.max_duration or np.inf)
    if trials is not None and "practice" in trials:
        fitted &= ~trials["practice"].to_numpy(dtype=bool, na_value=False)[locate(readings, trials, TRIAL_KEY)]
    fitted |= (times > 0) & ~fitted.groupby(people).transform("any")
    _warn_without_fillers(join)

    def mean(values: pd.Series) -> pd.Series:
        return values.where(fitted).groupby(people).transform("mean")

    y, x = times.where(fitted).transform(np.log) if is_logged else times, lengths - mean(lengths)
    line = (mean(y) + x * (mean(x * y) / mean(x**2)).where(mean(x**2) > 1e-9, 0)).to_numpy()
    return np.exp(line) if is_logged else line


def _warn_without_fillers(join: Join) -> None:
    tables = (join.corpus.trials, join.corpus.words, join.shared.readings)
    conditions = next((table["condition"] for table in tables if table is not None and "condition" in table), None)
    if conditions is not None and conditions.notna().all() and not conditions.astype("str").str.match("(?i)fill").any():
        warn(
            "Residual times are fitted to the items alone, so they lose part of any effect that goes with length. "
            "Keep the fillers in the corpus; for raw files, set keep_fillers = true."
        )
