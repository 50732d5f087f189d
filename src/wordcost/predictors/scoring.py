"""Putting predictors' columns on a word table: in the order that they need, checked, and from the cache."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pandas as pd

from wordcost.core.cache import Arrays, remember
from wordcost.core.columns import NOT_APPLICABLE, Column
from wordcost.core.errors import InputError, WordcostError, muted, suggest
from wordcost.core.fingerprints import NoFingerprintError
from wordcost.core.keys import WORD_KEY, check_key, match_rows
from wordcost.core.options import OptionError
from wordcost.predictors.lexical import BUILT_IN
from wordcost.predictors.predictor import Predictor, Versions

log = logging.getLogger("wordcost")


def declared(name: str, predictor: Predictor) -> dict[str, Column]:
    """A section's columns under their full names, as in `gpt2_surprisal`, and under those that they replace."""
    own = {
        column.name: replace(
            column, name=f"{name}_{column.name}", applies=column.applies and f"{name}_{column.applies}"
        )
        for column in predictor.declare()
    }
    replacing = [replace(own[mine], name=built_in) for built_in, mine in predictor.replaced_columns().items()]
    return {column.name: column for column in (*own.values(), *replacing)}


class Scorer:
    """The `columns` that named predictors and the built-in ones give to one word table.

    A built-in column is computed when it is first asked for. The others are missing until `score` has run.
    """

    def __init__(self, words: pd.DataFrame, predictors: Mapping[str, Predictor], *, cached: bool = False) -> None:
        self.words, self.predictors, self.cached = words, predictors, cached
        self.versions: dict[str, Versions | None] = {}
        self._values: dict[str, pd.Series] = {}
        self._owners: dict[str, str] = {}
        named: dict[str, Column] = {}
        for name, predictor in predictors.items():
            own = declared(name, predictor)
            reserved = {
                column.name for one in BUILT_IN for column in one.declare()
            } - predictor.replaced_columns().keys()
            if twice := own.keys() & {*named, *reserved}:
                cause = f"Two predictors give a column {min(twice)!r}."
                raise OptionError(cause, remedy="Rename one.", keys=("predictors", name))
            named |= own
            self._owners |= dict.fromkeys(own, name)
        self.built_in = {c.name: one for one in BUILT_IN for c in one.declare() if c.name not in named}
        self.columns = {name: one.declare()[0] for name, one in self.built_in.items()} | named

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __getitem__(self, name: str) -> pd.Series:
        if name in self.built_in and name not in self._values:
            predictor = self.built_in[name]
            self._require_words(name)
            values = self._computed(name, predictor, predictor.prepare(self.words))[name]
            self._values[name] = values.astype("int64") if self.columns[name].unit == "character" else values
        return self._values.get(name, pd.Series(np.nan, index=self.words.index))

    def is_known(self, name: str) -> bool:
        """Whether a column's values can be had without slow work."""
        return name in self._values or name in self.built_in

    @property
    def computed(self) -> list[str]:
        """The columns that have values, in the order of `columns`."""
        return [name for name in self.columns if name in self._values]

    def prepare(self) -> None:
        """Make every quick check."""
        for name in self._in_order():
            predictor = self.predictors[name]
            self._require_words(name)
            self.versions[name] = predictor.prepare(self._input(predictor))

    def score(self) -> None:
        """Compute every named predictor."""
        for name in self._in_order():
            predictor = self.predictors[name]
            values = self._computed(name, predictor, self.versions[name])
            self._values |= {f"{name}_{column}": own for column, own in values.items()}
            self._values |= {built_in: values[mine] for built_in, mine in predictor.replaced_columns().items()}

    def add_if_possible(self, names: Iterable[str]) -> None:
        """Compute built-in columns that no model reads, so that nothing about them is worth a warning or an error."""
        for name in names:
            with suppress(WordcostError), muted():
                self[name]

    def everything(self, *, lexical: bool = True) -> pd.DataFrame:
        """The words with the columns of every named predictor, and if `lexical` the built-in ones."""
        self.prepare()
        for name in self.built_in if lexical else ():
            self[name]
        self.score()
        return self.words.assign(**{name: self._values[name] for name in self.computed})

    def _require_words(self, name: str) -> None:
        if "word" not in self.words:
            raise InputError(f"{name} needs the words, which the files lack.", remedy="Give the corpus its texts.")

    def _in_order(self) -> list[str]:
        for name, predictor in self.predictors.items():
            for column in predictor.needed_columns():
                if column not in self:
                    cause = f"The predictor {name!r} needs the column {column!r}, which no predictor gives."
                    raise OptionError(cause, remedy=suggest(column, self.columns), keys=("predictors", name))
        after = {
            name: [self._owners[column] for column in predictor.needed_columns() if column in self._owners]
            for name, predictor in self.predictors.items()
        }
        try:
            return list(TopologicalSorter(after).static_order())
        except CycleError as error:
            cause = f"Predictors need each other's columns: {', '.join(dict.fromkeys(error.args[1]))}."
            raise OptionError(cause, remedy="Break the circle.", keys=("predictors",)) from None

    def _input(self, predictor: Predictor) -> pd.DataFrame:
        return self.words.filter(predictor.word_columns(self.words)).assign(
            **{name: self[name] for name in predictor.needed_columns()}
        )

    def _computed(self, name: str, predictor: Predictor, versions: Versions | None) -> dict[str, pd.Series]:
        words, key = self._input(predictor), None
        if self.cached and versions is not None:
            with suppress(NoFingerprintError):
                key = predictor.value_fingerprint(words, versions)

        def compute() -> Arrays:
            if key and name in self.predictors:
                log.info("  scoring with %s", name)
            return _checked(predictor.compute(words.copy()), predictor.declare(), words, f"the predictor {name!r}")

        arrays = remember("predictors", key, compute) if key else compute()
        return {column.name: _series(arrays, i, words.index) for i, column in enumerate(predictor.declare())}


def _series(arrays: Arrays, number: int, index: pd.Index) -> pd.Series:
    values, levels = arrays[f"values{number}"], arrays.get(f"levels{number}")
    return pd.Series(values if levels is None else pd.Categorical.from_codes(values, levels.tolist()), index=index)


def _checked(table: object, columns: list[Column], words: pd.DataFrame, where: str) -> Arrays:
    """A predictor's table joined to the words by key, in their order. A factor is its codes and its levels."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("It returned no table.", remedy="Return text_id, position and its columns.", path=where)
    check_key(table, WORD_KEY, where)
    table = table.set_axis(match_rows(table, words, WORD_KEY, where, "the corpus"))
    joined = {column.name: _typed(table, column, where).reindex(range(len(words))) for column in columns}
    arrays: Arrays = {}
    for number, column in enumerate(columns):
        values = joined[column.name]
        elsewhere = joined[column.applies] == 0 if column.applies else np.zeros(len(words), dtype=bool)
        if column.type == "number":
            arrays[f"values{number}"] = values.mask(elsewhere, 0).to_numpy()
            continue
        if elsewhere.any():
            values = values.cat.set_categories(list(dict.fromkeys([NOT_APPLICABLE, *values.cat.categories])))
            values[elsewhere] = NOT_APPLICABLE
        arrays[f"values{number}"] = values.cat.codes.to_numpy()
        arrays[f"levels{number}"] = np.array(values.cat.categories, dtype=str)
    return arrays


def _typed(table: pd.DataFrame, column: Column, where: str) -> pd.Series:
    if column.type == "factor" and column.name in table:
        values = table[column.name]
        is_arranged = isinstance(values.dtype, pd.CategoricalDtype) or pd.api.types.is_numeric_dtype(values)
        return (values if is_arranged else values.astype("str")).astype("category")
    if column.name not in table or not pd.api.types.is_numeric_dtype(table[column.name]):
        remedy = 'Return every declared column, and declare one of text with type="factor".'
        raise InputError(f"It gave no numbers called {column.name!r}.", remedy=remedy, path=where)
    values = table[column.name]
    if np.isinf(numbers := values.to_numpy(dtype=float, na_value=np.nan)).any():
        cause = f"{column.name} is infinite for some words."
        raise InputError(cause, remedy="Smooth it, or leave them missing.", path=where)
    return pd.Series(numbers, index=table.index)
