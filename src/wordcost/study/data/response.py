"""A measure's value for each reading of a region."""

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.core.measures import DURATIONS, KNOWN_MEASURES, OCULOMOTOR, Measure
from wordcost.core.options import OptionError
from wordcost.corpora.plausibility import check_unit
from wordcost.gaze.combining import combine_words
from wordcost.study.data.join import Join
from wordcost.study.spec.measures import MeasureOptions

_KEYS = ("analysis", "measures")


def settle_measure(name: str, options: MeasureOptions, join: Join) -> Measure:
    """What a measure is, once it is known that these regions have it."""
    if not join.has_one_for_each_word(name) or join.has(name):
        join.check(name, _KEYS)
    values = join.column(name) if join.has(name) else join.over_words(name)
    _check_numbers(name, values)
    if name in join.shared.readings and name not in KNOWN_MEASURES:
        values = join.over_words(name)  # The anchors alone may all have one value.
    measure = options.measure(name, values, is_over_words=bool((join.words.sizes > 1).any()))
    if name not in DURATIONS and options.kind == "duration" and measure.unit == "ms":
        check_unit(values.astype(float).to_frame(name))
    if _needs_combining(measure, join) and measure.combine is None:
        _check_one_value(measure, join)
    if name == "skipped" and (absent := join.n_absent()):
        warn(
            f"{absent:,} words have no row in a trial that read their text. If they were skipped, "
            "skipping is understated: give them rows."
        )
    if name not in KNOWN_MEASURES and not options.kind and values.min() == 0 and values.max() > 50:
        warn(
            f"{name} is 0 on {(values == 0).sum():,} rows, which are analysed. If 0 means not fixated, "
            f'name it as one of: {", ".join(DURATIONS)}; or set kind = "duration" in [measures.{name}].'
        )
    return measure


def response(measure: Measure, join: Join) -> pd.Series:
    """Its values. A declared duration of 0 did not happen, and is missing."""
    if not _needs_combining(measure, join) or measure.combine == "anchor":
        return _happened(measure, join.column(measure.name))
    values = word_values(measure, join).to_numpy(dtype=float, na_value=np.nan)
    if measure.combine is None:  # The region's words agree, where they have a value.
        return pd.Series(values).groupby(join.words.owners).first()
    combined = combine_words(values, join.words.sizes, measure.combine, absent_is_zero=measure.absent_is_zero)
    lacks_a_row = join.words.any(join.word_readings < 0) if measure.name in join.shared.readings else False
    return pd.Series(np.where(lacks_a_row, np.nan, combined))


def word_values(measure: Measure, join: Join) -> pd.Series:
    """Its value on each word of each reading's region."""
    return _happened(measure, join.over_words(measure.name))


def _happened(measure: Measure, values: pd.Series) -> pd.Series:
    return values.mask(values == 0) if measure.kind == "duration" and measure.bounds[0] == 0 else values


def _needs_combining(measure: Measure, join: Join) -> bool:
    """Whether it was recorded for words, and the regions are not just their anchors."""
    is_measured = join.corpus.fixations is not None and measure.name in join.readings
    is_anchor = (join.words.sizes == 1).all() and not join.regions.offset
    is_predictor = measure.name in join.predictors
    return join.has_one_for_each_word(measure.name) and not (is_measured or is_anchor or is_predictor)


def _check_numbers(name: str, values: pd.Series) -> None:
    if not pd.api.types.is_numeric_dtype(values):
        text = values.dropna().astype("str")
        example = text[pd.to_numeric(text.str.replace(",", "."), errors="coerce").isna()].head(1).tolist()
        raise OptionError(
            f"The measure {name!r} holds text {example}.", remedy="Give numbers, or empty cells.", keys=_KEYS
        )


def _check_one_value(measure: Measure, join: Join) -> None:
    name, regions = measure.name, join.regions.name
    if (join.words.sizes == 1).all():
        return
    if name in (*KNOWN_MEASURES, *OCULOMOTOR):
        summable = " or ".join(known.name for known in KNOWN_MEASURES.values() if known.combine)
        cause = f"{name} of the regions {regions!r} is not a sum over their words, and needs fixations."
        raise OptionError(cause, remedy=f"Give fixations, or analyse {summable}.", keys=_KEYS)
    if join.over_words(name).groupby(join.words.owners).nunique().max() > 1:
        raise OptionError(
            f"{name} differs between the words of a region of {regions!r}, and nothing says how it combines over them.",
            remedy=f'Add [measures.{name}] with combine = "sum" (as for times), "mean", "any", "all" or "anchor".',
            keys=_KEYS,
        )
