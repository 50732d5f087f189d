"""A formula and a table as matrices, coded and named as R codes and names them."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError
from wordcost.models.formula.algebra import Terms
from wordcost.models.formula.contrasts import CODINGS, Factor, level_name, ordered_levels, warn_of_slips
from wordcost.models.formula.expression import Node
from wordcost.models.formula.functions import State, evaluate, numeric
from wordcost.models.formula.terms import Formula

INTERCEPT = "(Intercept)"
MAX_COLUMNS = 2000
Columns = list[tuple[str, np.ndarray]]


@dataclass(frozen=True)
class Block:
    """One random term: `Z` holds its columns, and `codes` each row's level, or -1 for an unseen one."""

    group: str
    names: list[str]
    Z: np.ndarray
    codes: np.ndarray
    levels: pd.Index

    def effect(self, by_level: np.ndarray) -> np.ndarray:
        """What these effects, one row for each level, add to each observation."""
        return np.einsum("ik,ik->i", self.Z, by_level[self.codes]) * (self.codes >= 0)

    def variance(self, covariance: np.ndarray) -> np.ndarray:
        """The variance that the term adds to each observation."""
        return np.einsum("ik,ik->i", self.Z @ covariance, self.Z)


def parents(inner: np.ndarray, outer: np.ndarray) -> np.ndarray | None:
    """The outer level that each inner level lies in, or None if the factors are not nested."""
    parent = np.zeros(inner.max() + 1, dtype=int)
    parent[inner] = outer
    return parent if np.array_equal(parent[inner], outer) else None


@dataclass(frozen=True)
class Design:
    """The right-hand side of a model. `terms` gives, for each column of `X`, its term (-1: the intercept)."""

    X: np.ndarray
    names: list[str]
    terms: list[int]
    blocks: list[Block]


@dataclass(frozen=True)
class EveryLevel:
    """In place of a factor's value: the mean over all its levels, with equal weights."""

    coding: str


NodeValue = np.ndarray | Factor | EveryLevel


@cache
def _weights(coding: str, n_levels: int) -> np.ndarray:
    return CODINGS[coding].weights(list(map(str, range(n_levels))))


class Coder:
    """Turns tables into matrices. The first table fixes `levels`, scales and knots for all later ones."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.levels: dict[Node, list[str]] = {}
        self._states: dict[str, State] = {}
        self._groups: dict[tuple[str, ...], pd.Index] = {}

    def with_new_groups(self) -> "Coder":
        """A coder with the same scales and contrasts, which will learn the groups' levels afresh."""
        other = copy.copy(self)
        other._groups = {}
        return other

    def response(self, table: pd.DataFrame) -> np.ndarray:
        """The left-hand side."""
        value = self.value(self.formula.response, table)
        if isinstance(value, Factor) and pd.api.types.is_bool_dtype(value.values):
            return numeric(value)
        if isinstance(value, Factor) or value.ndim != 1:
            raise ModelError(
                f"The response {self.formula.response} is not a column of numbers.",
                remedy='Use numbers; for a yes-or-no response, 0 and 1, or I(answer == "yes").',
            )
        return value

    def design(self, table: pd.DataFrame, *, random: bool = True) -> Design:
        """The right-hand side."""
        every = [self.formula.fixed, *(term.effects for term in self.formula.random if random)]
        nodes = dict.fromkeys(node for terms in every for term in terms.terms for node in term)
        values = {node: self.value(node, table) for node in nodes}
        X, names, terms = self.matrix(self.formula.fixed, values, len(table))
        blocks = []
        for term in self.formula.random if random else ():
            Z, slopes, _ = self.matrix(term.effects, values, len(table))
            blocks.append(Block(":".join(term.group), slopes, Z, *self._group(term.group, table)))
        return Design(X, names, terms, blocks)

    def _group(self, group: tuple[str, ...], table: pd.DataFrame) -> tuple[np.ndarray, pd.Index]:
        if len(group) == 1:
            codes, values = pd.factorize(table[group[0]], use_na_sentinel=False)
            names = [list(map(level_name, values.tolist()))]
        else:
            codes = table.groupby(list(group), sort=False, observed=True, dropna=False).ngroup().to_numpy()
            first = np.unique(codes, return_index=True)[1]
            names = [list(map(level_name, table[column].iloc[first].tolist())) for column in group]
        seen = list(zip(*names, strict=True))
        if group not in self._groups:
            for column, own in zip(group, names, strict=True):
                if not pd.api.types.is_numeric_dtype(table[column]):
                    warn_of_slips(column, list(dict.fromkeys(own)))
            self._groups[group] = pd.Index(sorted(set(seen)), tupleize_cols=False)
        places = {level: place for place, level in enumerate(self._groups[group].tolist())}
        return np.array([places.get(level, -1) for level in seen], dtype=np.intp)[codes], self._groups[group]

    def value(self, node: Node, table: pd.DataFrame) -> np.ndarray | Factor:
        """One variable of the formula on these rows."""
        try:
            with np.errstate(all="ignore"):
                value = evaluate(node, table, self._states)
            if isinstance(value, Factor):
                return value
            value = numeric(value)
        except ModelError as error:
            raise ModelError(f"{node} cannot be computed: {error.cause}", remedy=error.remedy) from None
        if bad := int((~np.isfinite(value).reshape(len(table), -1)).any(axis=1).sum()):
            raise ModelError(
                f"{node} is infinite or undefined on {bad:,} of {len(table):,} rows.",
                remedy="Exclude those rows. A duration that did not happen should be empty, not 0.",
            )
        return value

    def matrix(
        self, terms: Terms, values: Mapping[Node, NodeValue], n_rows: int
    ) -> tuple[np.ndarray, list[str], list[int]]:
        """The columns of some terms, given their variables' values; their names; and the term of each."""
        columns: Columns = [(INTERCEPT, np.ones(n_rows))] if terms.intercept else []
        owners = [-1] * len(columns)
        has_mean = terms.intercept
        for index, term in enumerate(terms.terms):
            product: Columns = []
            for node in term:
                value = values[node]
                if not isinstance(value, np.ndarray):
                    # R's rule: contrasts if the term without this factor is already in the model.
                    rest = set(term) - {node}
                    covered = not rest or any(rest <= set(earlier) for earlier in terms.terms[:index])
                    own = self._coded(node, value, n_rows, contrasts=covered and has_mean)
                    has_mean = True
                elif value.ndim == 1 or value.shape[1] == 1:
                    own = [(str(node), value.ravel())]
                else:
                    own = [(f"{node}{i}", column) for i, column in enumerate(value.T, 1)]
                if len(columns) + len(own) * max(len(product), 1) > MAX_COLUMNS:
                    raise ModelError(f"The model has over {MAX_COLUMNS:,} columns.", remedy="Use fewer terms.")
                product = [(f"{a}:{b}", x * y) for b, y in own for a, x in product] or own
            columns += product
            owners += [index] * len(product)
        matrix = np.array([column for _, column in columns]).reshape(len(columns), n_rows).T
        return matrix, [name for name, _ in columns], owners

    def level_codes(self, node: Node, factor: Factor) -> np.ndarray:
        """Each row's place among the factor's levels."""
        codes, seen = pd.factorize(factor.values)
        if node not in self.levels:
            self.levels[node] = ordered_levels(str(node), factor, seen, declared=not node.variable)
        places = {level: place for place, level in enumerate(self.levels[node])}
        names = list(map(level_name, seen.tolist()))
        for name in names:
            if name not in places:
                cause = f"{node} has the level {name!r}, which the fit never saw."
                raise ModelError(cause, remedy="Predict only for levels that occur in the fitted rows.")
        return np.array([places[name] for name in names])[codes]

    def _coded(self, node: Node, factor: Factor | EveryLevel, n_rows: int, *, contrasts: bool) -> Columns:
        codes = self.level_codes(node, factor) if isinstance(factor, Factor) else None
        levels, coding = self.levels[node], CODINGS[factor.coding]
        names, weights = (
            (coding.names(levels), _weights(factor.coding, len(levels))) if contrasts else (levels, np.eye(len(levels)))
        )
        return [
            (f"{node}{name}", np.full(n_rows, column.mean()) if codes is None else column[codes])
            for name, column in zip(names, weights.T, strict=True)
        ]
