"""A formula and a table as matrices, coded and named as R codes and names them."""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, suggest, warn
from wordcost.files.source import looks_numeric
from wordcost.models.formula.expression import Node
from wordcost.models.formula.functions import Factor, State, evaluate, level_name, numeric
from wordcost.models.formula.terms import Formula, Terms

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


class Coder:
    """Turns tables into matrices. The first table fixes levels, scales and knots for all later ones."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self._states: dict[str, State] = {}
        self._levels: dict[Node, list[str]] = {}
        self._groups: dict[tuple[str, ...], pd.Index] = {}

    def with_new_groups(self) -> "Coder":
        """A coder with the same scales and contrasts, which will learn the groups' levels afresh."""
        other = copy.copy(self)
        other._groups = {}
        return other

    def response(self, table: pd.DataFrame) -> np.ndarray:
        """The left-hand side."""
        value = self._value(self.formula.response, table)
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
        X, names, terms = self._matrix(self.formula.fixed, table)
        blocks = []
        for term in self.formula.random if random else ():
            Z, slopes, _ = self._matrix(term.effects, table)
            blocks.append(Block(":".join(term.group), slopes, Z, *self._group(term.group, table)))
        return Design(X, names, terms, blocks)

    def _group(self, group: tuple[str, ...], table: pd.DataFrame) -> tuple[np.ndarray, pd.Index]:
        keys = table.groupby(list(group), sort=False, observed=True, dropna=False)
        codes = keys.ngroup().to_numpy()
        first = np.empty(codes.max() + 1, dtype=int)
        first[codes[::-1]] = np.arange(len(codes))[::-1]
        seen = pd.MultiIndex.from_arrays([[level_name(v) for v in table[c].iloc[first].tolist()] for c in group])
        for column, own in zip(group, seen.levels, strict=True):
            if group not in self._groups and not pd.api.types.is_numeric_dtype(table[column]):
                _warn_of_slips(column, own)
        levels = self._groups.setdefault(group, seen.unique().sort_values())
        return levels.get_indexer(seen)[codes], levels

    def _value(self, node: Node, table: pd.DataFrame) -> np.ndarray | Factor:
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

    def _matrix(self, terms: Terms, table: pd.DataFrame) -> tuple[np.ndarray, list[str], list[int]]:
        values = {node: self._value(node, table) for node in dict.fromkeys(sum(terms.terms, ()))}
        ones = np.ones(len(table))
        columns: Columns = [(INTERCEPT, ones)] * terms.intercept
        owners = [-1] * terms.intercept
        has_mean = terms.intercept
        for index, term in enumerate(terms.terms):
            product: Columns = []
            for node in term:
                value = values[node]
                if isinstance(value, Factor):
                    # R's rule: contrasts if the term without this factor is already in the model.
                    rest = set(term) - {node}
                    covered = not rest or any(rest <= set(earlier) for earlier in terms.terms[:index])
                    own = self._coded(node, value, contrasts=covered and has_mean)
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
        matrix = np.array([column for _, column in columns]).reshape(len(columns), len(table)).T
        return matrix, [name for name, _ in columns], owners

    def _coded(self, node: Node, factor: Factor, *, contrasts: bool) -> Columns:
        codes, seen = pd.factorize(factor.values)
        if node not in self._levels:
            self._levels[node] = _ordered_levels(node, factor, seen)
        levels = self._levels[node]
        places = pd.Index(levels).get_indexer([level_name(value) for value in seen])
        if (places < 0).any():
            raise ModelError(
                f"{node} has the level {level_name(seen[np.argmin(places)])!r}, which the fit never saw.",
                remedy="Predict only for levels that occur in the fitted rows.",
            )
        names, matrix = _contrasts(levels, factor.coding) if contrasts else (levels, np.eye(len(levels)))
        return [(f"{node}{name}", row[places][codes]) for name, row in zip(names, matrix, strict=True)]


def _ordered_levels(node: Node, factor: Factor, seen: pd.Index) -> list[str]:
    # Categories keep an order that someone chose, but not the one that pandas gives them unasked.
    arranged = isinstance(seen, pd.CategoricalIndex) and (seen.ordered or not seen.categories.is_monotonic_increasing)
    if arranged or np.asarray(seen).dtype.kind in "biuf":
        levels = [level_name(value) for value in seen.sort_values()]
    else:
        levels = sorted({level_name(value) for value in seen}, key=lambda name: (name.casefold(), name.swapcase()))
        _refuse_numbers_as_text(node, levels)
        _warn_of_slips(str(node), pd.Index(levels))
    if len(levels) < 2:
        raise ModelError(f"{node} is constant: it is {levels[0]!r} on every row.", remedy="Remove it.")
    if len(levels) > MAX_COLUMNS // 4:
        raise ModelError(
            f"{node} has {len(levels):,} levels, too many for a fixed effect.",
            remedy=f"Make it a random effect: (1 | {node}).",
        )
    if factor.reference is None:
        return levels
    if factor.reference not in levels:
        raise ModelError(f"{node} has no level {factor.reference!r}.", remedy=suggest(factor.reference, levels))
    return sorted(levels, key=lambda level: level != factor.reference)


def _refuse_numbers_as_text(node: Node, levels: list[str]) -> None:
    """One slip in a column of numbers must not turn it into a factor unnoticed."""
    is_number = looks_numeric(pd.Series(levels)).to_numpy()
    if node.kind == "name" and len(levels) > 2 and is_number.mean() > 0.5:
        odd = levels[int(np.argmax(pd.isna(pd.to_numeric(levels, errors="coerce"))))]
        raise ModelError(
            f"{node} holds numbers stored as text, such as {odd!r}.",
            remedy=f"Correct the column, or write factor({node}) if these are categories.",
        )


def _warn_of_slips(name: str, levels: pd.Index) -> None:
    """The levels themselves are not shown, since they may be a licensed corpus's words or participants."""
    for mark in levels.intersection(["NA", "NaN", "N/A", "#N/A", "."]):
        warn(f"{name} is {mark!r} on some rows, which counts as a level. If it means missing, empty those cells.")
    if count := int(levels.str.normalize("NFKC").str.lower().str.strip(" .,;").duplicated(keep=False).sum()):
        warn(
            f"{count:,} levels of {name} differ from another only in case or punctuation, and are kept apart. "
            "Check for slips."
        )


def _contrasts(levels: list[str], coding: str) -> tuple[list[str], np.ndarray]:
    """Names and weights (one row for each column) of R's `contr.*` codings."""
    k = len(levels)
    column, level = np.arange(1, k)[:, None], np.arange(k)[None, :]
    numbered = [str(i) for i in range(1, k)]
    if coding == "sum":
        return numbered, 1.0 * (level == column - 1) - (level == k - 1)
    if coding == "helmert":
        return numbered, 1.0 * column * (level == column) - (level < column)
    if coding == "sdif":
        return [f"{levels[i]}-{levels[i - 1]}" for i in range(1, k)], column / k - (level < column)
    return levels[1:], np.eye(k)[1:]
