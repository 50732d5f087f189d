"""The analysis table: the readings that are used, with the columns that are needed, and the ledger of the others."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, ModelError, muted
from wordcost.core.keys import READING_KEY, describe_key, locate
from wordcost.core.ledger import Ledger
from wordcost.core.measures import Measure
from wordcost.gaze.readings import REGION_ROW
from wordcost.study.data.averaging import averaged
from wordcost.study.data.contrasts import check_weighted
from wordcost.study.data.exclusions import NO_VALUE, exclude
from wordcost.study.data.join import Join
from wordcost.study.data.response import response
from wordcost.study.spec.settings import CONDITIONS, Exclusions


@dataclass(frozen=True)
class Selection:
    """Which of a join's readings are `used` for a measure. `reasons` gives each other one's line in the ledger."""

    join: Join
    measure: Measure
    values: pd.Series
    reasons: pd.Categorical
    ledger: Ledger
    # If the readings are averaged, the columns that must then have a mean.
    averaging: tuple[str, ...] | None = None

    @property
    def used(self) -> np.ndarray:
        """A flag for each reading."""
        return self.reasons.codes < 0

    @cached_property
    def _regions(self) -> np.ndarray:
        return pd.factorize(self.join.readings[REGION_ROW].to_numpy()[self.used])[0]

    @property
    def examples(self) -> np.ndarray:
        """For each of the `rows`, its reading, or the first of those that it is the mean of."""
        used = np.flatnonzero(self.used)
        return used if self.averaging is None else used[np.unique(self._regions, return_index=True)[1]]

    def rows(self, columns: Iterable[str]) -> pd.DataFrame:
        """These columns, on the rows that are analysed."""
        rows = self.readings(columns)
        return rows if self.averaging is None else averaged(rows, self._regions, self.averaging)

    def readings(self, columns: Iterable[str]) -> pd.DataFrame:
        """These columns, on the readings that are used."""
        used = self.used
        values = {name: self.values if name == self.measure.name else self.join.column(name) for name in columns}
        return pd.DataFrame({name: column.array[used] for name, column in values.items()}, copy=False)


def select(join: Join, measure: Measure, needed: list[str], options: Exclusions) -> Selection:
    """Exclude, and then stop at whatever is wrong with a reading that remains. `needed` are the models' columns."""
    values = response(measure, join)
    reasons, ledger = exclude(join, measure, values, [name for name in needed if name != measure.name], options)
    selection = Selection(join, measure, values, reasons, ledger)
    lacks_a_value = np.array([*(reason.startswith(NO_VALUE) for reason in reasons.categories), False])
    check_weighted(join, needed, selection.used | lacks_a_value[reasons.codes])
    _check_faults(selection, needed)
    _check_bounds(selection)
    return selection


def check_early(join: Join, measure: Measure, needed: list[str], options: Exclusions) -> None:
    """Make the checks of `select` before the texts are scored, where they can fail and need no scores."""
    looked_at = [measure.name, *(column for key in CONDITIONS for column in getattr(options, key))]
    if (join.corpus.faults or join.shared.contrasts) and all(map(join.is_known, looked_at)):
        with suppress(ModelError), muted():
            select(join, measure, list(filter(join.is_known, needed)), options)


def _check_faults(selection: Selection, needed: list[str]) -> None:
    join, used = selection.join, selection.used
    for fault in join.corpus.faults:
        readers = [name for name in needed if join.variable(name).column == fault.measure]
        if fault.measure is None or readers:
            faulty = np.r_[locate(join.shared.readings, fault.rows, READING_KEY) >= 0, False][join.word_readings]
            lagged = [join.column(name)[used] < 0 for name in readers if join.variable(name).lag]
            if (join.words.any(faulty) & used).any() or np.any(lagged):
                error = fault.error
                remedy = f"{error.remedy} Or leave such rows out in [analysis.exclude]."
                raise InputError(error.cause, remedy=remedy, path=error.path, line=error.line)


def _check_bounds(selection: Selection) -> None:
    measure, values = selection.measure, selection.values.astype(float)
    least, most = (sign * np.inf if end is None else end for sign, end in zip((-1, 1), measure.bounds, strict=True))
    sizes = selection.join.words.sizes if measure.combine == "sum" else 1
    if (
        outside := ((values < np.minimum(least, least * sizes)) | (values > np.maximum(most, most * sizes)))
        & selection.used
    ).any():
        row = int(np.argmax(outside))
        raise InputError(
            f"{measure.name} is {values[row]:g} at {describe_key(selection.join.readings, row, READING_KEY)}, "
            f"outside its bounds of {least:g} to {most:g}.",
            remedy=f"Correct or exclude such rows, or change kind or bounds in [measures.{measure.name}].",
        )
