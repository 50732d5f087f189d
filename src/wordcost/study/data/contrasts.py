"""The checks of a study's contrasts against the corpus."""

import numpy as np

from wordcost.core.options import OptionError
from wordcost.models.formula.contrasts import level_name
from wordcost.study.data.join import Join


def check_contrasts(join: Join) -> None:
    """Stop unless each contrast has a new name, and weights only levels of its column."""
    for name, contrast in join.shared.contrasts.items():
        keys = ("analysis", "contrasts", name)
        if join.owners(name) or contrast.column in join.shared.contrasts:
            cause = f"The contrast {name!r} needs a new name, and a column of the corpus."
            raise OptionError(cause, remedy="Rename it.", keys=keys)
        join.check(contrast.column, keys)
        if join.is_known(name) and not set(contrast.weights) <= _levels(join, name, slice(None)):
            raise _mismatch(join, name, slice(None))


def check_weighted(join: Join, names: list[str], used: np.ndarray) -> None:
    """Stop if a level that is analysed has no weight in a contrast among these columns. Excluded fillers need none."""
    for name in filter(join.shared.contrasts.__contains__, names):
        if join.is_known(name) and not _levels(join, name, used) <= set(join.shared.contrasts[name].weights):
            raise _mismatch(join, name, used)


def _levels(join: Join, name: str, rows: np.ndarray | slice) -> set[str]:
    return set(map(level_name, join.column(join.shared.contrasts[name].column)[rows].dropna().unique()))


def _mismatch(join: Join, name: str, rows: np.ndarray | slice) -> OptionError:
    contrast = join.shared.contrasts[name]
    return OptionError(
        f"The contrast {name!r} weights {', '.join(sorted(contrast.weights))}, "
        f"and {contrast.column} has {', '.join(sorted(_levels(join, name, rows))[:20])}.",
        remedy="Give each level a weight, if only 0, or exclude its rows.",
        keys=("analysis", "contrasts", name),
    )
