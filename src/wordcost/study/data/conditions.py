"""The exclusions by a column's value: `where` and `unless`, on a region's anchor, any of its words or all."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from wordcost.core.errors import suggest, warn
from wordcost.core.measures import MEASURES, OCULOMOTOR
from wordcost.core.options import OptionError
from wordcost.models.formula.contrasts import level_name
from wordcost.study.data.join import Join
from wordcost.study.data.privacy import is_private
from wordcost.study.spec.settings import CONDITIONS, Exclusions


def check_conditions(options: Exclusions, join: Join, keys: tuple[str, ...]) -> None:
    """Stop at a column, or a value of one, that the corpus lacks."""
    for key in CONDITIONS:
        for column, values in getattr(options, key).items():
            if not join.has_one_for_each_word(column) or key in ("where", "unless") or join.has(column):
                join.check(column, (*keys, key))
            if not join.is_known(column):
                continue
            found = join.over_words(column) if join.has_one_for_each_word(column) else join.column(column)
            found = found if key.endswith(("_any", "_all")) else pd.concat([found, join.column(column)])
            levels = [level_name(value) for value in found.dropna().unique()]
            for value in values:
                is_number = _spelling(value).lstrip("-").replace(".", "", 1).isdigit()
                if not (
                    is_number if pd.api.types.is_numeric_dtype(found) else _spelling(value) in map(_spelling, levels)
                ):
                    cause = f"{column} is never {level_name(value)!r}."
                    raise OptionError(cause, remedy=suggest(level_name(value), levels), keys=(*keys, key))


def by_condition(options: Exclusions, join: Join) -> Iterator[tuple[str, np.ndarray]]:
    """Each condition's reason, and the readings that it excludes."""
    for key in CONDITIONS:
        verb, _, words = key.partition("_")
        for column, values in getattr(options, key).items():
            scope = words or _scope(verb, column, values, join)
            if scope == "anchor":
                holds = _matches(join.column(column), values)
            else:
                matches = _matches(join.over_words(column), values)
                holds = join.words.any(matches) if scope == "any" else ~join.words.any(~matches)
            named = (
                f"one of the {len(values)} listed" if is_private(column, join) else " or ".join(map(level_name, values))
            )
            reason = f"{column} {'is' if verb == 'where' else 'is not'} {named}{_ON.get((verb, scope), '')}"
            yield reason, holds if verb == "where" else ~holds


_ON = {
    ("where", "any"): " on some word",
    ("where", "all"): " on every word",
    ("unless", "any"): " on any word",
    ("unless", "all"): " on every word",
}


def _scope(verb: str, column: str, values: Sequence[object], join: Join) -> str:
    """What a reader did on any word of a region counts against it. What describes the text is the anchor's."""
    is_of_region = column in (*MEASURES, *OCULOMOTOR, "blink", "position") or column in join.predictors
    if is_of_region or not join.has_one_for_each_word(column) or join.readings is join.shared.readings:
        return "anchor"
    at_anchor = _matches(join.column(column), values)
    if not (_matches(join.over_words(column), values) != at_anchor[join.words.owners]).any():
        return "anchor"
    if column in join.shared.readings and not (join.regions.about_a_word and join.by_word(column) is not None):
        return "any" if verb == "where" else "all"
    if not join.regions.about_a_word:
        warn(
            f"{column} differs between the words of the regions {join.regions.name!r}, and {verb} looks only at "
            f"each region's anchor. To look at all its words, write {verb}_any or {verb}_all."
        )
    return "anchor"


def _matches(found: pd.Series, values: Sequence[object]) -> np.ndarray:
    codes, seen = pd.factorize(found)
    wanted = set(map(_spelling, values))
    return np.array([*(_spelling(value) in wanted for value in seen), False])[codes]


def _spelling(value: object) -> str:
    """true, 1 and "1" are one value, however the table and the study happen to write it."""
    return {"TRUE": "1", "FALSE": "0"}.get(level_name(value).upper(), level_name(value))
