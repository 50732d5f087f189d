"""A design's factors, checked against the corpus."""

import numpy as np
import pandas as pd

from wordcost.core.errors import suggest, warn
from wordcost.core.options import OptionError
from wordcost.models.formula.contrasts import level_name
from wordcost.study.data.join import Join

MOST_LEVELS = 12
_NOT_CONDITIONS = ("filler", "practice", "practise")


def check_factors(join: Join) -> None:
    """Stop unless each factor has a name of its own, and a few levels that the corpus has. `join` is of every word."""
    for name, factor in join.shared.factors.items():
        keys = ("analysis", "factors", name)
        if name in join.shared.contrasts or (name != factor.column and join.owners(name)):
            raise OptionError(f"There is already a column {name!r}.", remedy="Rename the factor.", keys=keys)
        if not join.owners(factor.column) or factor.column in join.predictors:
            columns = [column for column in join.names if join.owners(column) and column not in join.predictors]
            raise OptionError(
                f"There is no column {factor.column!r}.", remedy=suggest(factor.column, columns), keys=keys
            )
        join.check(factor.column, keys)
        seen = list(map(level_name, join.source_of(name).dropna().unique()))
        for value in [value for values in factor.levels.values() for value in values if value not in seen]:
            raise OptionError(f"{factor.column} is never {value!r}.", remedy=suggest(value, seen), keys=keys)
        if not 2 <= len(levels := list(factor.levels) or seen) <= MOST_LEVELS:
            remedy = f"A factor has 2 to {MOST_LEVELS}: list those of the design. A number belongs in the baseline."
            raise OptionError(f"{name} has {len(levels):,} levels.", remedy=remedy, keys=keys)
        for level in [level for level in levels if not factor.levels and level.lower().startswith(_NOT_CONDITIONS)]:
            warn(f"{level!r} counts as a level of {name}. To leave it out, list the design's levels in the study.")
    if join.shared.factors and not join.has("item"):
        raise OptionError(
            "A factorial design needs to know which texts are versions of one item.",
            remedy='Name that column in the corpus\'s section, as in columns = { item = "set" }, or give a pattern.',
            keys=("analysis", "factors"),
        )


def outside_design(join: Join) -> np.ndarray:
    """The readings that are in no cell, as those of fillers are."""
    lacking = [join.column(name).isna().to_numpy() for name in join.shared.factors]
    return np.any([np.zeros(len(join.readings), dtype=bool), *lacking], axis=0)


def warn_of_unlisted(join: Join, remaining: np.ndarray) -> None:
    """A condition that no level lists is left out, which may be an oversight."""
    for name, factor in join.shared.factors.items():
        values = join.source_of(name)[join.column(name).isna().to_numpy() & remaining].dropna().unique()
        if unlisted := [own for own in map(level_name, values) if not own.lower().startswith(_NOT_CONDITIONS)]:
            warn(
                f"No level lists {len(unlisted):,} of the values of {factor.column}, so their rows are left out.",
                quoting=f"Among them: {', '.join(sorted(unlisted)[:8])}.",
            )


def cells(join: Join) -> pd.DataFrame:
    """Each reading's level of each factor."""
    return pd.DataFrame({name: join.column(name) for name in join.shared.factors})
