"""Factors: the order of their levels, and the codings that turn them into columns."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from formulaic.transforms import contrasts

from wordcost.core.errors import ModelError, suggest, warn
from wordcost.files.source import looks_numeric

MAX_LEVELS = 500
_MISSING_MARKS = ("na", "nan", "n/a", "#n/a", "<na>", ".")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d"})


@dataclass(frozen=True)
class Factor:
    """Categories, with the contrasts to code them by. The `reference` is a level's name, or its place from 1."""

    values: pd.Series
    reference: str | int | None = None
    coding: str = "treatment"


@dataclass(frozen=True)
class Coding:
    """One of R's `contr.*` codings: formulaic's weights, under R's names."""

    contrasts: contrasts.Contrasts
    names: Callable[[list[str]], list[str]]

    def weights(self, levels: list[str]) -> np.ndarray:
        """A row for each level and a column for each contrast."""
        return np.asarray(self.contrasts.get_coding_matrix(levels), dtype=float)


def _numbered(levels: list[str]) -> list[str]:
    return [str(number) for number in range(1, len(levels))]


CODINGS = {
    "treatment": Coding(contrasts.TreatmentContrasts(), lambda levels: levels[1:]),
    "sum": Coding(contrasts.SumContrasts(), _numbered),
    "helmert": Coding(contrasts.HelmertContrasts(), _numbered),
    "sdif": Coding(contrasts.DiffContrasts(), lambda levels: [f"{b}-{a}" for a, b in pairwise(levels)]),
}


def level_name(value: object) -> str:
    """A level as text: 3.0 is "3", and True is R's "TRUE"."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def alphabetical(name: str) -> tuple[str, str, str]:
    """As R sorts in English and French: by letter, then by accent, then with lower case first.

    >>> sorted(["zèle", "Été", "eau", "été"], key=alphabetical)
    ['eau', 'été', 'Été', 'zèle']
    """
    accented = unicodedata.normalize("NFD", name.casefold())
    letters = "".join(mark for mark in accented if not unicodedata.combining(mark))
    return letters.translate(_LIGATURES), accented, name.swapcase()


def ordered_levels(name: str, factor: Factor, seen: pd.Index, *, declared: bool) -> list[str]:
    """The levels, reference first. Unless the formula `declared` a factor, text that looks like numbers is refused."""
    # Categories keep an order that someone chose, but not the one that pandas gives them unasked.
    arranged = isinstance(seen, pd.CategoricalIndex) and (seen.ordered or not seen.categories.is_monotonic_increasing)
    if arranged or np.asarray(seen).dtype.kind in "biuf":
        levels = [level_name(value) for value in seen.sort_values()]
    else:
        levels = sorted({level_name(value) for value in seen}, key=alphabetical)
        if not declared:
            _refuse_numbers_as_text(name, levels)
        warn_of_slips(name, levels)
    if len(levels) < 2:
        raise ModelError(f"{name} is constant: it is {levels[0]!r} on every row.", remedy="Remove it.")
    if len(levels) > MAX_LEVELS:
        cause = f"{name} has {len(levels):,} levels, too many for a fixed effect."
        raise ModelError(cause, remedy=f"Make it a random effect: (1 | {name}).")
    reference = _reference(name, factor.reference, levels)
    return sorted(levels, key=lambda level: level != reference)


def _reference(name: str, reference: str | int | None, levels: list[str]) -> str:
    if reference is None:
        return levels[0]
    if isinstance(reference, int) and 1 <= reference <= len(levels):
        if str(reference) in levels and levels[reference - 1] != str(reference):
            warn(
                f"In {name}, as in R, {reference} is the place of the level {levels[reference - 1]!r}. "
                f'For the level of that name, write ref = "{reference}".'
            )
        return levels[reference - 1]
    if str(reference) not in levels:
        raise ModelError(f"{name} has no level {reference!r}.", remedy=suggest(str(reference), levels))
    return str(reference)


def _refuse_numbers_as_text(name: str, levels: list[str]) -> None:
    """One slip in a column of numbers must not turn it into a factor unnoticed."""
    if len(levels) > 2 and looks_numeric(pd.Series(levels)).mean() > 0.5:
        odd = levels[int(np.argmax(pd.isna(pd.to_numeric(levels, errors="coerce"))))]
        raise ModelError(
            f"{name} holds numbers stored as text, such as {odd!r}.",
            remedy=f"Correct the column, or write factor({name}) if these are categories.",
        )


def warn_of_slips(name: str, levels: list[str]) -> None:
    """The levels themselves are not shown, since they may be a licensed corpus's words or participants."""
    if name.endswith("word_form"):
        return  # A study makes these from the words, and "na" is a word of many languages.
    for mark in [level for level in levels if level.lower() in _MISSING_MARKS]:
        warn(f"{name} is {mark!r} on some rows, which counts as a level. If it means missing, empty those cells.")
    plain = [unicodedata.normalize("NFKC", level).lower().strip(" .,;") for level in levels]
    if len(set(plain)) < len(plain):
        warn(
            f"{pd.Index(plain).duplicated(keep=False).sum():,} levels of {name} differ from another only in case or "
            "punctuation, and are kept apart. Check for slips."
        )
