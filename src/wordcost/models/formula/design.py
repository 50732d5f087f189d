"""A formula and a table as matrices, coded and named as R codes and names them."""

import copy
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import linalg

from wordcost.core.errors import ModelError
from wordcost.models.formula.algebra import Terms
from wordcost.models.formula.contrasts import CODINGS, Factor, level_name, ordered_levels, warn_of_slips
from wordcost.models.formula.expression import Node
from wordcost.models.formula.functions import State, evaluate, numeric
from wordcost.models.formula.matrices import Block, Design, Smooth
from wordcost.models.formula.smooths import Curves
from wordcost.models.formula.terms import Formula, RandomTerm

INTERCEPT = "(Intercept)"
MAX_COLUMNS = 2000
Columns = list[tuple[str, np.ndarray]]


@dataclass(frozen=True)
class EveryLevel:
    """In place of a factor's value: for each row a weighted sum over its levels, by default their mean."""

    coding: str
    weights: np.ndarray | None = None


NodeValue = np.ndarray | Factor | EveryLevel | Curves


@cache
def _weights(coding: str, n_levels: int) -> np.ndarray:
    return CODINGS[coding].weights(list(map(str, range(n_levels))))


class Coder:
    """Turns tables into matrices. The first table fixes `levels`, scales and knots for all later ones."""

    def __init__(self, formula: Formula, *, has_ratings: bool = False) -> None:
        self.formula, self.has_ratings = formula, has_ratings
        self.levels: dict[Node, list[str]] = {}
        self._states: dict[str, State] = {}
        self._groups: dict[tuple[str, ...], pd.Index] = {}

    def with_new_groups(self) -> "Coder":
        """A coder with the same scales and contrasts, which will learn the groups' levels afresh."""
        other = copy.copy(self)
        other._groups = {}
        return other

    def response(self, table: pd.DataFrame) -> np.ndarray:
        """The left-hand side. That of `cbind` is the share of yeses, and ordered categories count from 1."""
        value = self.value(self.formula.response, table)
        assert not isinstance(value, Curves)
        if self.formula.response.is_call("cbind"):
            return numeric(value)[:, 0] / self.weights(table)
        if isinstance(value, Factor) and getattr(value.values.dtype, "ordered", False) and self.has_ratings:
            return value.values.cat.codes.to_numpy() + 1.0
        if isinstance(value, Factor) and pd.api.types.is_bool_dtype(value.values):
            return numeric(value)
        if isinstance(value, Factor) or value.ndim != 1:
            raise ModelError(
                f"The response {self.formula.response} is not a column of numbers.",
                remedy='Use numbers; for a yes-or-no response, 0 and 1, or I(answer == "yes").',
            )
        return value

    def weights(self, table: pd.DataFrame) -> np.ndarray | None:
        """The formula's weights, or the numbers of trials that `cbind` gives."""
        if self.formula.response.is_call("cbind"):
            counts = numeric(self.value(self.formula.response, table))
            name, weights = f"The sum of {self.formula.response}", counts.sum(axis=1) * (counts.min(axis=1) >= 0)
        elif self.formula.weights:
            name = self.formula.weights
            weights = numeric(self.value(Node("call", "offset", (Node("name", name),)), table))
        else:
            return None
        if bad := int((weights <= 0).sum()):
            raise ModelError(f"{name} is 0 or has a negative number on {bad:,} rows.", remedy="Exclude those rows.")
        return weights

    def dispersion(self, table: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
        """The columns of the dispersion formula, and their names. Without one, a single 1 stands for every row."""
        if not (terms := self.formula.dispersion):
            return np.ones((1, 1)), [INTERCEPT]
        return self.matrix(terms, {n: self.value(n, table) for term in terms.terms for n in term}, len(table))[:2]

    def offset(self, table: pd.DataFrame) -> np.ndarray | float:
        """The sum of the formula's offsets."""
        return sum((numeric(self.value(node, table)) for node in self.formula.offsets), 0.0)

    def design(self, table: pd.DataFrame, *, random: bool = True) -> Design:
        """The right-hand side."""
        every = [self.formula.fixed, *(term.effects for term in self.formula.random if random)]
        nodes = dict.fromkeys(node for terms in every for term in terms.terms for node in term)
        values = {node: self.value(node, table) for node in nodes}
        X, names, terms = self.matrix(self.formula.fixed, values, len(table))
        blocks = []
        for term in self.formula.random if random else ():
            group = self._group(term.group, table)
            if term.smooth and isinstance(curves := values[term.smooth], Curves):
                Z, penalties = self._random_curves(term, curves)
                blocks.append(Block(term.group[0], [_label(term.smooth)] * Z.shape[1], Z, *group, penalties))
            else:
                Z, slopes, _ = self.matrix(term.effects, values, len(table))
                blocks.append(Block(":".join(term.group), slopes, Z, *group))
        smooths = []
        for index, (node, *_) in enumerate(self.formula.fixed.terms):
            if isinstance(curves := values[node], Curves):
                start, width = terms.index(index), curves.columns.shape[1]
                smooths += [
                    Smooth(_label(node, level), node, curves.basis, range(start + i * width, start + (i + 1) * width))
                    for i, level in enumerate(curves.levels)
                ]
        return Design(X, names, terms, blocks, self.offset(table), smooths)

    def _random_curves(self, term: RandomTerm, curves: Curves) -> tuple[np.ndarray, np.ndarray]:
        """The bends share a variance. The level and the slope have one each, unless another term gives it them."""
        assert term.smooth
        line = np.column_stack([np.ones(len(curves.columns)), curves.columns[:, 0]])
        state = self._states.setdefault(str(term), {})
        if not state:
            state["straight"] = np.linalg.lstsq(line, curves.columns[:, 1:])[0]
        others = [other for other in self.formula.random if other.group == term.group]
        # Of several curves by one factor, the first has the level.
        has_level = any(other.effects.intercept for other in others) or any(
            other.smooth for other in others[: others.index(term)]
        )
        line_kept = line[:, [not has_level, not any(term.smooth.children[:1] in other.effects for other in others)]]
        Z = np.hstack([line_kept, curves.columns[:, 1:] - line @ state["straight"]])
        return Z, linalg.block_diag(np.eye(line_kept.shape[1]), curves.basis.penalties)

    def _group(self, group: tuple[str, ...], table: pd.DataFrame) -> tuple[np.ndarray, pd.Index]:
        """Each row's place among the levels, which are tuples of names in sorted order; -1 for a new level."""
        codes, parts = np.zeros(len(table), dtype=np.intp), list[np.ndarray]()
        for column in group:
            own, values = pd.factorize(table[column], use_na_sentinel=False)
            named = np.array(list(map(level_name, values.tolist())), dtype=object)
            places, names = pd.factorize(named, sort=True)
            if group not in self._groups and not pd.api.types.is_numeric_dtype(table[column]):
                warn_of_slips(column, names.tolist())
            codes, pairs = pd.factorize(codes * len(names) + places[own], sort=True)
            parts = [*(part[pairs // len(names)] for part in parts), names[pairs % len(names)]]
        seen = pd.Index(list(zip(*parts, strict=True)), tupleize_cols=False)
        levels = self._groups.setdefault(group, seen)
        return (codes if levels is seen else levels.get_indexer(seen)[codes]), levels

    def value(self, node: Node, table: pd.DataFrame) -> np.ndarray | Factor | Curves:
        """One variable of the formula on these rows."""
        try:
            with np.errstate(all="ignore"):
                value = evaluate(node, table, self._states)
            if isinstance(value, Factor | Curves):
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
        factors = [node for node, value in values.items() if isinstance(value, Factor | EveryLevel)]
        for index, term in enumerate(terms.terms):
            product: Columns = []
            for node in term:
                value = values[node]
                if isinstance(value, Curves):
                    own = [
                        (f"{_label(node, level)}.{i}", column * share)
                        for level, share in zip(value.levels, value.shares.T, strict=True)
                        for i, column in enumerate(value.columns.T, 1)
                    ]
                elif not isinstance(value, np.ndarray):
                    own = self._coded(node, value, n_rows, contrasts=self.has_contrasts(terms, index, node, factors))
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

    @staticmethod
    def has_contrasts(terms: Terms, index: int, node: Node, factors: Collection[Node]) -> bool:
        """R's rule for a factor in a term: contrasts, if the term without it is already in the model.

        Without an intercept, the very first factor has a column for each level.
        """
        if not terms.intercept:
            first = next((i, one) for i, term in enumerate(terms.terms) for one in term if one in factors)
            if first == (index, node):
                return False
        rest = set(terms.terms[index]) - {node}
        return not rest or any(rest <= set(earlier) for earlier in terms.terms[:index])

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
        if isinstance(factor, Factor):
            coded = weights.T[:, codes]
        else:
            coded = (
                np.tile(weights.mean(axis=0), (n_rows, 1)) if factor.weights is None else factor.weights @ weights
            ).T
        return [(f"{node}{name}", column) for name, column in zip(names, coded, strict=True)]


def _label(node: Node, level: str = "") -> str:
    """A smooth as mgcv names it."""
    by = node.keyword("by")
    return f"{node.value}({','.join(map(str, node.arguments))}){f':{by}{level}' if by else ''}"
