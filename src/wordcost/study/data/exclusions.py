"""Which readings leave an analysis, and why. A row is counted once, under the first reason that applies."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, warn
from wordcost.core.keys import READING_KEY, TRIAL_KEY, locate
from wordcost.core.ledger import Ledger
from wordcost.core.measures import Measure
from wordcost.core.options import OptionError, parse_options
from wordcost.core.text import fold
from wordcost.results.ledger import absence
from wordcost.study.data.conditions import by_condition, check_conditions
from wordcost.study.data.factors import outside_design, warn_of_unlisted
from wordcost.study.data.join import Join
from wordcost.study.data.privacy import is_private
from wordcost.study.data.response import word_values
from wordcost.study.spec.settings import CONDITIONS, Exclusions

Rule = tuple[str, pd.Series | np.ndarray]
NO_VALUE = "no value for"
_FEW_NEGATIVE = 0.05
_NEEDS = {
    "min_participant_accuracy": "accuracy",
    "min_accuracy": "accuracy",
    "blinks": "blink",
    "unfixated_run": "total",
    **{f"{unit}_{end}": unit for unit in ("line", "screen") for end in ("first", "last")},
}


_ABOUT_WORDS = ("punctuation", "before_punctuation", "digits", "unfixated_run", "_first", "_last")


def settle_exclusions(
    given: Mapping[str, Any], join: Join, keys: tuple[str, ...] = ("analysis", "exclude"), *, strict: bool
) -> Exclusions:
    """The study's exclusions over the corpus's. Those meant for single words are no default for longer regions."""
    defaults = dict(join.corpus.exclude) | ({"bounds": "word"} if strict else {})
    if not join.regions.about_a_word:
        defaults = {key: value for key, value in defaults.items() if not key.endswith(_ABOUT_WORDS)}
    is_by_word = (defaults | dict(given)).get("bounds") == "word" and join.corpus.fixations is None
    if (join.words.sizes > 1).any() and not is_by_word:
        defaults.pop("max_duration", None)
    options = parse_options(Exclusions, defaults | dict(given), keys=keys)
    _check(options, join, keys)
    return options


def _check(options: Exclusions, join: Join, keys: tuple[str, ...]) -> None:
    """Stop if an exclusion needs a column, or names a value, that the corpus lacks."""
    for key, column in _NEEDS.items():
        has = join.has_one_for_each_word if key.endswith(("_first", "_last")) else join.has
        if getattr(options, key) and not (has(column) or (key == "min_participant_accuracy" and has(key[4:]))):
            raise OptionError(
                f"{key} needs a column {column!r}, which the corpus lacks.",
                remedy="Add the column, or remove the key.",
                keys=(*keys, key),
            )
    for key in () if join.corpus.has_words else ("punctuation", "before_punctuation", "digits"):
        if getattr(options, key):
            raise OptionError(f"{key} needs the words, which the corpus lacks.", remedy="Remove it.", keys=(*keys, key))
    check_conditions(options, join, keys)
    for column in filter(join.has, ["accuracy", "participant_accuracy"]):
        if (options.min_accuracy or options.min_participant_accuracy) and (highest := join.column(column).max()) > 1:
            raise OptionError(f"{column} goes up to {highest:g}.", remedy="Give it as a share, from 0 to 1.", keys=keys)


def describe_exclusions(options: Exclusions, join: Join) -> dict[str, Any]:
    """The settings for results.json, without the words or participants that they list."""
    settings = options.model_dump(exclude_defaults=True, exclude=set() if _has_bounds(options, join) else {"bounds"})
    for key in settings.keys() & set(CONDITIONS):
        settings[key] = {column: [] if is_private(column, join) else values for column, values in settings[key].items()}
    return settings


def exclude(
    join: Join, measure: Measure, values: pd.Series, needed: list[str], options: Exclusions
) -> tuple[pd.Categorical, Ledger]:
    """Why each reading is left out, if it is, and the ledger. `values` are the measure's."""
    # What the reader dropped was rows of words, and says nothing of the rows of other regions.
    dropped = join.corpus.dropped if join.regions.is_every_word(join.corpus.words) else ()
    ledger = Ledger(len(values) + sum(rows for _, rows in dropped))
    for reason, rows in dropped:
        ledger = ledger.add(reason, rows)
    codes, reasons = np.full(len(values), -1), list[str]()

    def rules() -> Iterator[Rule]:
        yield from _by_flaw(join, measure)
        yield absence(measure.name), values.isna()
        yield from by_condition(options, join)
        warn_of_unlisted(join, codes < 0)
        yield "in no condition of the design", outside_design(join)
        yield from _by_accuracy(join, options)
        if measure.kind == "duration":
            yield from _by_duration(join, measure, values, options)
        if options.blinks:
            yield "next to a blink", join.column("blink") > 0
        yield from _by_word(join, options)
        if options.outlier_sd and values.nunique() > 2:
            remaining = values.where(codes < 0).groupby(join.column("participant"))
            distance = (values - remaining.transform("mean")).abs() / remaining.transform("std")
            yield f"over {options.outlier_sd:g} SD from the participant's mean", distance > options.outlier_sd
        yield from ((f"{NO_VALUE} {name}", join.column(name).isna()) for name in needed)

    for reason, applies in rules():
        leaving = (codes < 0) & np.asarray(applies, dtype=bool)
        if leaving.any():
            ledger, reasons = ledger.add(reason, int(leaving.sum())), list(dict.fromkeys([*reasons, reason]))
            codes[leaving] = reasons.index(reason)
    if (codes >= 0).all():
        told = "; ".join(f"{rows:,} {reason}" for reason, rows in ledger.entries)
        remedy = _remedy_for_no_rows(join, measure, values, needed)
        raise ModelError(f"No row of {measure.name} is left to analyse: {told}.", remedy=remedy)
    return pd.Categorical.from_codes(codes, reasons), ledger


def _remedy_for_no_rows(join: Join, measure: Measure, values: pd.Series, needed: list[str]) -> str:
    """The exclusions are to blame only if some row has all that the models need."""
    if values.isna().all():
        return f"{measure.name} is missing on every row. Check its column, or analyse another measure."
    lacking = pd.DataFrame({name: join.column(name).isna() for name in needed}, index=values.index)[values.notna()]
    if not lacking.any(axis=1).all():
        return "Relax [analysis.exclude]."
    lags = [name for name in needed if join.variable(name).lag]
    if empty := [name for name in needed if name not in lags and lacking[name].all()]:
        return f"{empty[0]} is missing on every row. Check where its values come from, or take it out of the models."
    if not lacking.drop(columns=lags).any(axis=1).all():
        return (
            f"No row has all of {', '.join(name for name in lags if lacking[name].any())}, which need other words of "
            "the same text. Lower spillover in [analysis], or take those lags out of the formulas."
        )
    gaps = ", ".join(name for name in needed if lacking[name].any())
    return f"No row has all of {gaps}. Fill in their values, or take one out of the models."


def _by_flaw(join: Join, measure: Measure) -> Iterator[Rule]:
    """One word's flaw costs its whole region, whose sum would otherwise be too short."""
    for flaw in join.corpus.flaws:
        if measure.kind == "duration" or not flaw.times_only:
            is_flawed = np.r_[locate(join.shared.readings, flaw.rows, READING_KEY) >= 0, False]
            yield flaw.reason, join.words.any(is_flawed[join.word_readings])


def _has_bounds(options: Exclusions, join: Join) -> bool:
    """Whether it matters what the bounds on durations apply to."""
    return bool((options.min_duration or options.max_duration) and (join.words.sizes > 1).any())


def _by_duration(join: Join, measure: Measure, values: pd.Series, options: Exclusions) -> Iterator[Rule]:
    """A region whose time is made of its words' is left out if any of those is out of bounds."""
    is_of_words = _has_bounds(options, join) and measure.combine in ("sum", "mean")
    is_of_words = is_of_words and join.has_one_for_each_word(measure.name)
    if is_of_words and options.bounds is None:
        warn(
            f"min_duration and max_duration apply to the whole of each region of {join.regions.name!r}, so they cut "
            'off the slow end of a slow condition. For bounds on each word, set format = 2 or bounds = "word".'
        )
    if options.min_duration and measure.bounds[0] is None and (values < 0).mean() > _FEW_NEGATIVE:
        warn(
            f"{measure.name} is often negative, and min_duration excludes all those rows. If it is not a duration, "
            f'set kind = "amplitude" in [measures.{measure.name}].'
        )
    unit = "ms" if measure.unit == "units" else measure.unit
    by_word = is_of_words and options.bounds == "word"
    values = word_values(measure, join) if by_word else values
    for bound, beyond, outside in (
        (options.min_duration, "shorter", values.lt),
        (options.max_duration, "longer", values.gt),
    ):
        if bound and by_word:
            yield f"a word {beyond} than {bound:g} {unit}", join.words.any(outside(bound))
        elif bound:
            yield f"{beyond} than {bound:g} {unit}", outside(bound)


def _by_accuracy(join: Join, options: Exclusions) -> Iterator[Rule]:
    if least := options.min_participant_accuracy:
        yield f"participant's accuracy below {least:g}", _participant_accuracy(join) < least
    if least := options.min_accuracy:
        yield f"accuracy on this text below {least:g}", _is_inaccurate(join, least)


def _is_inaccurate(join: Join, least: float) -> np.ndarray:
    """In a maze each word has an accuracy of its own, and a wrong choice on any counts against the region."""
    return (join.column("accuracy") < least).to_numpy() | join.words.any(join.over_words("accuracy") < least)


def _participant_accuracy(join: Join) -> pd.Series:
    if join.has("participant_accuracy"):
        return join.column("participant_accuracy")
    # Every trial counts, fillers too, so that all region sets lose the same participants.
    tables = (join.shared.readings, join.corpus.trials)
    table = next((one for one in tables if one is not None and "accuracy" in one), None)
    if table is None:
        return join.column("accuracy").groupby(join.column("participant"), observed=True).transform("mean")
    by_trial = table["accuracy"].astype(float).groupby([table[name] for name in TRIAL_KEY], observed=True).mean()
    return join.column("participant").map(by_trial.groupby("participant", observed=True).mean()).astype(float)


def _by_word(join: Join, options: Exclusions) -> Iterator[Rule]:
    """These look at a region's anchor, and at a spill-over region's own word too."""
    looked_at = [join.anchors + step for step in {0, join.regions.offset}]

    def having(test: Callable[[str], bool]) -> np.ndarray:
        join.check("word", ("analysis", "exclude"))
        return join.corpus.words["word"].map(lambda word: test(fold(word))).to_numpy(dtype=bool)[looked_at].any(axis=0)

    if options.unfixated_run:
        yield (
            f"in a run of {options.unfixated_run} or more unfixated words",
            _unfixated_runs(join) >= options.unfixated_run,
        )
    for unit in ("sentence", "line", "screen"):
        for end, step in (("first", -1), ("last", 1)):
            if getattr(options, f"{unit}_{end}"):
                # Lines may be numbered afresh on each screen.
                columns = [unit, "screen"] if unit == "line" and join.has("screen") else [unit]
                edges = [
                    join.near(name, rows, step) != join.near(name, rows, 0) for name in columns for rows in looked_at
                ]
                yield f"{end} word of a {unit}", np.any(edges, axis=0)
    if options.punctuation is True:
        yield "word with punctuation", having(lambda word: any(map(_is_punctuation, word)))
    elif marks := options.punctuation:
        yield f"word with {' or '.join(marks)}", having(lambda word: bool(set(fold(str(marks))) & set(word)))
    if options.before_punctuation:
        yield "word that ends in punctuation", having(lambda word: _is_punctuation(word[-1]))
    if options.digits:
        yield "word with a digit", having(lambda word: any(map(str.isdigit, word)))


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] == "P"


def _unfixated_runs(join: Join) -> np.ndarray:
    """The length of the run of never-fixated words that each anchor is in, which may be track loss."""
    words = join.shared.readings.sort_values(READING_KEY)
    unfixated = words["total"].isna()
    follows = words.groupby(TRIAL_KEY)["position"].diff() == 1
    lengths = unfixated.groupby((~(follows & unfixated & unfixated.shift(fill_value=False))).cumsum()).transform("sum")
    return lengths.to_numpy()[locate(join.readings, words, READING_KEY)]
