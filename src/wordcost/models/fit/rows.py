"""The rows that a set of models is fitted to."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from wordcost.core.errors import ModelError, suggest, warn
from wordcost.files.source import Source, read_source
from wordcost.models.formula.terms import Formula

Table: TypeAlias = pd.DataFrame | Source | str | os.PathLike[str]


def needed_columns(formulas: Sequence[Formula]) -> list[str]:
    """Every column that any of the formulas needs."""
    return list(dict.fromkeys(name for formula in formulas for name in formula.columns))


def opened(table: Table, formulas: Sequence[Formula]) -> tuple[pd.DataFrame | Source, list[Formula]]:
    """The table, read if it is a file, and the formulas over its columns."""
    if not isinstance(table, pd.DataFrame | Source):
        table = read_source(Path(table), needed_columns(formulas))
    columns = set((table.cells if isinstance(table, Source) else table).columns)
    return table, [formula.with_matrices(columns) for formula in formulas]


def complete_rows(table: Table, formulas: Sequence[Formula], also: Sequence[str] = ()) -> pd.DataFrame:
    """The rows that have a value in every column of every formula, and of `also`."""
    names = list(dict.fromkeys([*needed_columns(formulas), *also]))
    if not isinstance(table, pd.DataFrame):
        table = _typed(table if isinstance(table, Source) else read_source(Path(table), names), formulas, names)
    require_columns(table, names)
    missing = table[names].isna()
    incomplete = missing.any(axis=1)
    if not incomplete.any() and len(table):
        return table[names]
    counts = ", ".join(f"{name}: {count:,}" for name, count in missing.sum().items() if count)
    if incomplete.all():
        raise ModelError(f"No row has every value that is needed ({counts or 'no rows'}).", remedy="Check the table.")
    warn(f"{incomplete.sum():,} of {len(table):,} rows lack a value ({counts}) and are left out of every model.")
    return table.loc[~incomplete, names]


def require_columns(table: pd.DataFrame, names: Sequence[str]) -> None:
    """Stop unless each name is exactly one column."""
    for name in names:
        if name not in table:
            raise ModelError(f"The table has no column {name!r}.", remedy=suggest(name, map(str, table.columns)))
        if list(table.columns).count(name) > 1:
            raise ModelError(f"Two columns are called {name!r}.", remedy="Rename one.")


def _typed(source: Source, formulas: Sequence[Formula], names: list[str]) -> pd.DataFrame:
    """Columns that only group rows, or stand inside `factor()`, may mix numbers and text."""
    numbers = {name for formula in formulas for name in formula.uncoded_variables}
    variables = {name for formula in formulas for name in formula.variables}
    readers = dict.fromkeys(variables, source.levels) | dict.fromkeys(numbers, source.typed)
    return pd.DataFrame({name: readers.get(name, source.identifiers)(name) for name in names})
