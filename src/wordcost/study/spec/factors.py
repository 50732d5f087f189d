"""`[analysis.factors]`: the factors of an experiment's design."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

from wordcost.core.options import Options
from wordcost.models.formula.contrasts import level_name

MAX_FACTORS = 4
_REMEDY = 'Write its levels, as in ["long", "short"], or the conditions of each, as in { long = ["a", "c"], ... }.'


class FactorOptions(Options):
    """Each of the `levels` stands for some values of the `column`. With none, the column's values are the levels."""

    column: str
    levels: dict[str, list[str]] = {}


def level_names(values: Any) -> list[str]:
    """One name or a list of them, where a number is a name too."""
    values = values if isinstance(values, list) else [values]
    if not all(isinstance(value, str | int | float) for value in values):
        raise ValueError("Give a name, or a list of names.")
    return list(map(level_name, values))


def _names(values: Any) -> list[str]:
    if values == [] or isinstance(values, Mapping):
        raise ValueError(_REMEDY)
    return level_names(values)


def _factor(name: str, given: Any) -> FactorOptions:
    if given is True or isinstance(given, FactorOptions):
        return FactorOptions(column=name) if given is True else given
    if not isinstance(given, list | Mapping):
        raise ValueError(f"{name} is no factor. {_REMEDY}")
    if isinstance(given, list):
        column, levels = name, [(level, [level]) for level in _names(given)]
    else:
        is_nested = len(given) == 1 and isinstance(next(iter(given.values())), Mapping)
        column, by_level = next(iter(given.items())) if is_nested else ("condition", given)
        levels = [(level, _names(values)) for level, values in by_level.items()]
    values = [value for _, own in levels for value in own]
    if len(set(values)) < len(values):
        raise ValueError(f"{name} lists {max(values, key=values.count)!r} twice. Give it to one level.")
    if len(levels) < 2:
        raise ValueError(f"{name} needs two levels or more. {_REMEDY}")
    return FactorOptions(column=column, levels=dict(levels))


def _factors(given: Any) -> dict[str, FactorOptions]:
    named = given if isinstance(given, Mapping) else dict.fromkeys(_names(given), True) if given else {}
    if len(named) > MAX_FACTORS:
        raise ValueError(f"A design may have {MAX_FACTORS} factors. Put the others in the baseline.")
    factors = {name: _factor(name, own) for name, own in named.items()}
    covered: dict[str, tuple[str, set[str]]] = {}
    for name, factor in factors.items():
        if values := {value for own in factor.levels.values() for value in own}:
            other, theirs = covered.setdefault(factor.column, (name, values))
            if odd := sorted(values ^ theirs):
                raise ValueError(f"Only one of {other} and {name} lists {odd[0]!r}. Give it a level of each.")
    return factors


Factors = Annotated[dict[str, FactorOptions], BeforeValidator(_factors)]
