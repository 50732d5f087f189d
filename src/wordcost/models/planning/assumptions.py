"""A design and its assumed means and SDs, from a user's words for them."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from wordcost.core.errors import ModelError, suggest, warn
from wordcost.models.planning.factorial import UNITS, Factorial, Term

MAX_CELLS = 18
# Log reading times have SDs of tenths, and reading times of tens or hundreds.
_WIDEST_LOG_SD = 3


def read_design(factors: Mapping[str, Sequence[str]], between: Mapping[str, Sequence[str]]) -> Factorial:
    """Check the factors, and the names of those that are between participants or items."""
    if not factors:
        raise ModelError("The design has no factors.", remedy="Name one, with its levels.")
    for name, levels in factors.items():
        if isinstance(levels, str) or not 1 < len(set(levels)) == len(levels):
            raise ModelError(f"The factor {name!r} needs two or more levels.", remedy="List each of them once.")
        if ":" in name or any("," in str(level) for level in levels):
            remedy = "Colons join factors, and commas levels. Rename it."
            raise ModelError(f"The factor {name!r} has a colon in its name, or a comma in a level.", remedy=remedy)
    if (n_cells := math.prod(map(len, factors.values()))) > MAX_CELLS:
        raise ModelError(f"The design has {n_cells} cells.", remedy=f"Plan for a part of it with up to {MAX_CELLS}.")
    for names in between.values():
        _check_factors(names, factors)
    return Factorial(
        {name: list(map(str, levels)) for name, levels in factors.items()},
        {unit: [name for name in factors if name in names] for unit, names in between.items()},
    )


def read_means(design: Factorial, means: float | Mapping[str, float], effects: Mapping[str, float]) -> np.ndarray:
    """Each cell's mean: as given, or from a grand mean and the effects."""
    if not isinstance(means, Mapping):
        values = np.full(len(design.cells), float(means))
        for term, size in _by_term(effects, design).items():
            if (columns := design.columns(term)).shape[1] > 1:
                cause = f"One number cannot give the effect of {':'.join(term)}, which has more than two levels."
                raise ModelError(cause, remedy="Give the mean of each cell instead.")
            values += size * columns[:, 0]
    elif effects:
        raise ModelError("The cells' means already fix the effects.", remedy="Give a grand mean with effects.")
    else:
        given = {",".join(level.strip() for level in cell.split(",")): value for cell, value in means.items()}
        cells = [",".join(cell) for cell in design.cells]
        if wrong := [cell for cell in (*given, *cells) if cell not in cells or cell not in given]:
            cause = f"The cell {wrong[0]!r} has no mean." if wrong[0] in cells else f"There is no cell {wrong[0]!r}."
            raise ModelError(cause, remedy=f"Give a mean for each of: {'; '.join(cells)}.")
        values = np.array([given[cell] for cell in cells], dtype=float)
    if not np.isfinite(values).all():
        raise ModelError("A mean or an effect is not a number.", remedy="Give each in ms.")
    return values


def read_sds(design: Factorial, sd: Mapping[str, float], *, logged: bool) -> dict[str, dict[Term, float]]:
    """By participant and by item, the SD of the intercept and of each slope that the design allows."""
    known = ["residual", *UNITS, *(f"{unit}_slopes" for unit in UNITS)]
    for name, value in sd.items():
        if name not in known and not name.startswith(tuple(f"{unit}:" for unit in UNITS)):
            slopes = [":".join((unit, *term)) for unit in UNITS for term in design.terms(unit)]
            raise ModelError(f"There is no SD called {name!r}.", remedy=suggest(name, known + slopes))
        if not 0 <= value < math.inf:
            raise ModelError(f"The SD {name!r} cannot be {value:g}.", remedy="Give a number from 0.")
        if logged and value > _WIDEST_LOG_SD:
            remedy = "With the log transform, give SDs in log units, such as 0.3."
            raise ModelError(f"The SD {name!r} is {value:g}, which looks like ms.", remedy=remedy)
    if not sd.get("residual"):
        raise ModelError("The residual SD is missing, or 0.", remedy="Give the SD of single trials as 'residual'.")
    sds = {}
    for unit in UNITS:
        own = {name.removeprefix(f"{unit}:"): value for name, value in sd.items() if name.startswith(f"{unit}:")}
        given, allowed = _by_term(own, design), design.terms(unit)
        if impossible := [term for term in given if term not in allowed]:
            cause = f"{':'.join(impossible[0])} does not vary within {unit}s, so it has no slope by {unit}."
            raise ModelError(cause, remedy="Remove that SD.")
        values = {(): sd.get(unit)} | {term: given.get(term, sd.get(f"{unit}_slopes")) for term in allowed}
        if lacking := [":".join((unit, *term)) for term, value in values.items() if value is None]:
            warn(f"No SD is given for {', '.join(lacking)}, so 0 is assumed, which may overstate the power.")
        sds[unit] = {term: value or 0.0 for term, value in values.items()}
    return sds


def _by_term(values: Mapping[str, float], design: Factorial) -> dict[Term, float]:
    """An interaction's factors may come in any order."""
    terms: dict[Term, float] = {}
    for text, value in values.items():
        names = [name.strip() for name in text.split(":")]
        _check_factors(names, design.levels)
        term = tuple(name for name in design.levels if name in names)
        if term in terms or len(term) < len(names):
            raise ModelError(f"{text} repeats a term or a factor.", remedy="Give each once.")
        terms[term] = value
    return terms


def _check_factors(names: Sequence[str], factors: Mapping[str, object]) -> None:
    for name in names:
        if name not in factors:
            raise ModelError(f"There is no factor {name!r}.", remedy=suggest(name, factors))
