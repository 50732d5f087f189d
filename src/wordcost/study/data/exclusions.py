"""Which readings leave an analysis, and why. A row is counted once, under the first reason that applies."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.columns import lag_name
from wordcost.core.errors import ModelError, suggest
from wordcost.core.keys import READING_KEY, TRIAL_KEY, locate
from wordcost.core.ledger import Ledger
from wordcost.core.measures import DURATIONS, MEASURES, OCULOMOTOR
from wordcost.core.options import OptionError, parse_options
from wordcost.core.text import fold
from wordcost.models.formula.contrasts import level_name
from wordcost.study.data.join import Join
from wordcost.study.data.privacy import is_private
from wordcost.study.spec.settings import Exclusions

Rule = tuple[str, pd.Series | np.ndarray]
_NEEDS = {
    "min_participant_accuracy": "accuracy",
    "min_accuracy": "accuracy",
    "blinks": "blink",
    "unfixated_run": "total",
    **{f"{unit}_{end}": unit for unit in ("line", "screen") for end in ("first", "last")},
}


_ABOUT_WORDS = ("punctuation", "before_punctuation", "digits", "unfixated_run", "_first", "_last")


def settle_exclusions(
    given: Mapping[str, Any], join: Join, keys: tuple[str, ...] = ("analysis", "exclude")
) -> Exclusions:
    """The study's exclusions over the corpus's. Those meant for single words are no default for longer regions."""
    defaults = dict(join.corpus.exclude)
    table = join.regions.table
    if not join.regions.about_a_word:
        defaults = {key: value for key, value in defaults.items() if not key.endswith(_ABOUT_WORDS)}
    if (table["first"] != table["last"]).any():
        defaults.pop("max_duration", None)
    options = parse_options(Exclusions, defaults | dict(given), keys=keys)
    _check(options, join, keys)
    return options


def _check(options: Exclusions, join: Join, keys: tuple[str, ...]) -> None:
    """Stop if an exclusion needs a column, or names a value, that the corpus lacks."""
    for key, column in _NEEDS.items():
        if getattr(options, key) and not (
            join.has(lag_name(column, key.endswith(("_first", "_last"))))
            or (key == "min_participant_accuracy" and join.has(key[4:]))
        ):
            raise OptionError(
                f"{key} needs a column {column!r}, which the corpus lacks.",
                remedy="Add the column, or remove the key.",
                keys=(*keys, key),
            )
    for key, rules in (("where", options.where), ("unless", options.unless)):
        for column, values in rules.items():
            join.check(column, (*keys, key))
            found = join.column(column)
            levels = [level_name(value) for value in found.dropna().unique()]
            for value in values:
                is_number = _spelling(value).lstrip("-").replace(".", "", 1).isdigit()
                if not (
                    is_number if pd.api.types.is_numeric_dtype(found) else _spelling(value) in map(_spelling, levels)
                ):
                    cause = f"{column} is never {level_name(value)!r}."
                    raise OptionError(cause, remedy=suggest(level_name(value), levels), keys=(*keys, key))
    for column in filter(join.has, ["accuracy", "participant_accuracy"]):
        if (options.min_accuracy or options.min_participant_accuracy) and (highest := join.column(column).max()) > 1:
            raise OptionError(f"{column} goes up to {highest:g}.", remedy="Give it as a share, from 0 to 1.", keys=keys)


def describe_exclusions(options: Exclusions, join: Join) -> dict[str, Any]:
    """The settings for results.json, without the words or participants that they list."""
    settings = options.model_dump(exclude_defaults=True)
    for key in settings.keys() & {"where", "unless"}:
        settings[key] = {column: [] if is_private(column, join) else values for column, values in settings[key].items()}
    return settings


def exclude(join: Join, measure: str, needed: list[str], options: Exclusions) -> tuple[np.ndarray, Ledger]:
    """Which readings are used, and the ledger of the others. `needed` are the columns of all the models."""
    values = join.column(measure)
    # What the reader dropped was rows of words, and says nothing of the rows of other regions.
    dropped = join.corpus.dropped if join.regions.is_every_word(join.corpus.words) else ()
    ledger = Ledger(len(values) + sum(rows for _, rows in dropped))
    for reason, rows in dropped:
        ledger = ledger.add(reason, rows)
    used = np.ones(len(values), dtype=bool)
    # A measure under the user's own name is taken for a duration unless it has only two values.
    is_duration = measure in DURATIONS or (measure not in (*MEASURES, *OCULOMOTOR) and values.nunique() > 2)

    def rules() -> Iterator[Rule]:
        yield f"no {measure}" + " (skipped)" * (measure == "first_pass"), values.isna()
        yield from _by_reader(join, options)
        if is_duration and options.min_duration:
            yield f"shorter than {options.min_duration:g} ms", values < options.min_duration
        if is_duration and options.max_duration:
            yield f"longer than {options.max_duration:g} ms", values > options.max_duration
        if options.blinks:
            yield "next to a blink", join.column("blink") > 0
        yield from _by_word(join, options)
        if options.outlier_sd and values.nunique() > 2:
            remaining = values.where(used).groupby(join.column("participant"))
            distance = (values - remaining.transform("mean")).abs() / remaining.transform("std")
            yield f"over {options.outlier_sd:g} SD from the participant's mean", distance > options.outlier_sd
        yield from ((f"no value for {name}", join.column(name).isna()) for name in needed)

    for reason, applies in rules():
        leaving = used & np.asarray(applies, dtype=bool)
        ledger = ledger.add(reason, int(leaving.sum()))
        used &= ~leaving
    if not used.any():
        reasons = "; ".join(f"{rows:,} {reason}" for reason, rows in ledger.entries)
        raise ModelError(f"No row of {measure} is left to analyse: {reasons}.", remedy="Relax [analysis.exclude].")
    return used, ledger


def _by_reader(join: Join, options: Exclusions) -> Iterator[Rule]:
    for verb, rules in (("is", options.where), ("is not", options.unless)):
        for column, values in rules.items():
            codes, seen = pd.factorize(join.column(column))
            wanted = {_spelling(value) for value in values}
            matches = np.array([*(_spelling(value) in wanted for value in seen), False])[codes]
            named = (
                f"one of the {len(values)} listed" if is_private(column, join) else " or ".join(map(level_name, values))
            )
            yield f"{column} {verb} {named}", matches == (verb == "is")
    if options.min_participant_accuracy:
        yield (
            f"participant's accuracy below {options.min_participant_accuracy:g}",
            _participant_accuracy(join) < options.min_participant_accuracy,
        )
    if options.min_accuracy:
        yield (
            f"accuracy on this text below {options.min_accuracy:g}",
            join.column("accuracy") < options.min_accuracy,
        )


def _spelling(value: object) -> str:
    """true, 1 and "1" are one value, however the table and the study happen to write it."""
    return {"TRUE": "1", "FALSE": "0"}.get(level_name(value).upper(), level_name(value))


def _participant_accuracy(join: Join) -> pd.Series:
    if join.has("participant_accuracy"):
        return join.column("participant_accuracy")
    table = pd.DataFrame({name: join.column(name) for name in ("participant", "text_id", "trial", "accuracy")})
    by_trial = table.groupby(["participant", "text_id", "trial"])["accuracy"].mean()
    return table["participant"].map(by_trial.groupby("participant").mean()).astype(float)


def _by_word(join: Join, options: Exclusions) -> Iterator[Rule]:
    """These look at a region's anchor, and at a spill-over region's own word too."""
    looked_at = [join.anchors + step for step in {0, join.regions.offset}]
    spellings = join.corpus.words["word"].map(fold)

    def having(test: Callable[[str], bool]) -> np.ndarray:
        return spellings.map(test).to_numpy(dtype=bool)[looked_at].any(axis=0)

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
