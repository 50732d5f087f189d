"""A term's effect, from predictions over a grid of its variables (Searle, Speed & Milliken 1980).

Other factors are averaged over with equal weights, and other numbers are held at their means, as is an offset. As in
emmeans, a number with just two values, such as a contrast, counts as a factor.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import prod

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, suggest
from wordcost.models.engines.problem import Estimate
from wordcost.models.fit.effects import Effect, EffectKind
from wordcost.models.fit.scales import Scale
from wordcost.models.formula.algebra import Term, term_text
from wordcost.models.formula.contrasts import Factor
from wordcost.models.formula.design import Coder, EveryLevel, NodeValue
from wordcost.models.formula.expression import Node
from wordcost.models.formula.smooths import Curves

CURVE_POINTS = 41
MAX_CELLS = 20_000
_ESTIMABLE = 1e-6


@dataclass(frozen=True)
class _Axis:
    """One direction of the grid: what is `shown` for each step, and the `values` of the columns there."""

    shown: pd.DataFrame
    values: pd.DataFrame


class Grid:
    """`aliases` gives each column that the fit left out as a weighted sum of those that it `kept`."""

    def __init__(
        self, coder: Coder, rows: pd.DataFrame, kept: list[int], aliases: np.ndarray, estimate: Estimate, scale: Scale
    ) -> None:
        self.coder, self.rows, self.kept, self.aliases = coder, rows, kept, aliases
        self.estimate, self.scale = estimate, scale
        self.fixed = coder.formula.fixed
        self.nodes = list(dict.fromkeys(node for term in self.fixed.terms for node in term))

    def find(self, name: str) -> Term:
        """The term written so, or the one over just these columns, as `x` names `ns(x, 3)`."""
        wanted = "".join(name.replace("`", "").split())
        known = {"".join(term_text(term).replace("`", "").split()): term for term in self.fixed.terms}
        if wanted in known:
            return known[wanted]
        parts = wanted.split(":")
        over = [next((n for n in self.nodes if {"".join(c.split()) for c in n.columns()} == {p}), None) for p in parts]
        if None in over:
            raise ModelError(f"The model has no term {name!r}.", remedy=suggest(name, map(term_text, self.fixed.terms)))
        return tuple(node for node in over if node)

    def effect(self, term: Term, *, by_unit: bool = False) -> Effect:
        """Means over a term's factors; or its first number's slope or curve at each step of the others.

        `by_unit` takes a number with two values for a number all the same.
        """
        factors = [node for node in term if node in self.coder.levels]
        columns = list(dict.fromkeys(name for node in term if node not in factors for name in node.columns()))
        numbers = [name for name in columns if self._is_number(name) and (by_unit or not self.has_two_values(name))]
        axes = [self._levels(node) for node in factors] + [self._distinct(c) for c in columns if c not in numbers]
        axes += [self._steps(name, self._around_mean(name)) for name in numbers[1:]]
        if not numbers:
            return self._effect(term, "means", *self._weights(axes, columns))
        x = self.rows[numbers[0]].to_numpy(dtype=float)
        points = np.linspace(x.min(), x.max(), CURVE_POINTS)
        at, weights = self._weights([*axes, self._steps(numbers[0], points)], columns)
        along = weights.reshape(-1, CURVE_POINTS, weights.shape[1])
        if np.abs(np.diff(along, 2, axis=1)).max() > 1e-9 * np.abs(np.diff(along, axis=1)).max():
            return self._effect(term, "curve", at, weights)
        slopes = (along[:, -1] - along[:, 0]) / (np.ptp(points) or np.nan)
        return self._effect(term, "slope", at.iloc[::CURVE_POINTS, :-1].reset_index(drop=True), slopes)

    def rise(self, column: str, points: np.ndarray) -> Effect:
        """The prediction at each of a column's points, less that at the first."""
        at, weights = self._weights([self._steps(column, points)], [column])
        effect = self._effect((Node("name", column),), "curve", at, weights - weights[0])
        return replace(effect, _shift=np.zeros(len(at)))

    def means(self, names: Sequence[str], *, proportional: bool = False) -> Effect:
        """The mean of each cell of these factors. With `proportional`, the other factors' cells count by their rows."""
        axes = {name: self._factor(name) for name in dict.fromkeys(names)}
        own = [column for axis in axes.values() for column in axis.values]
        others = [self._levels(n) for n in self.nodes if n in self.coder.levels and not set(n.columns()) & set(own)]
        others += [self._distinct(c) for c in self._two_valued() if c not in own]
        others = others if proportional else []
        at, weights = self._weights([*axes.values(), *others], self._two_valued())
        if others:
            counts = self.rows.groupby([column for axis in others for column in axis.values], observed=True).size()
            cells = reduce(lambda a, b: a.merge(b, how="cross"), (axis.values for axis in others))
            shares = cells.merge(counts.rename("\0").reset_index(), how="left")["\0"].fillna(0).to_numpy()
            weights = shares @ weights.reshape(-1, len(cells), weights.shape[1]) / shares.sum()
            at = at.iloc[:: len(cells), : len(axes)].reset_index(drop=True)
        return self._effect(tuple(Node("name", name) for name in axes), "means", at, weights)

    def _two_valued(self) -> list[str]:
        numbers = [c for n in self.nodes if n not in self.coder.levels for c in n.columns() if self._is_number(c)]
        return [name for name in dict.fromkeys(numbers) if self.has_two_values(name)]

    def _factor(self, name: str) -> _Axis:
        for node in self.nodes:
            if node in self.coder.levels and (name == str(node) or [name] == list(dict.fromkeys(node.columns()))):
                return self._levels(node)
        if name not in self.fixed.columns:
            raise ModelError(f"The model has no factor {name!r}.", remedy=suggest(name, self.fixed.columns))
        if self._is_number(name) and not self.has_two_values(name):
            remedy = f"For means by its values, fit factor({name}); for its slope or curve, use Fit.effect."
            raise ModelError(f"{name} is a number, not a factor.", remedy=remedy)
        return self._distinct(name)

    def has_two_values(self, column: str) -> bool:
        """Whether a column of numbers holds just two."""
        x = self.rows[column].to_numpy(dtype=float)
        return bool(x.min() < x.max() and ((x == x.min()) | (x == x.max())).all())

    def estimable(self, weights: np.ndarray) -> np.ndarray:
        """Rows over the design's columns, as rows over the coefficients; missing where the data cannot tell them."""
        kept, left_out = weights[:, self.kept], np.delete(weights, self.kept, axis=1)
        size = 1 + np.abs(kept) @ np.abs(self.aliases)
        kept[(np.abs(kept @ self.aliases - left_out) > _ESTIMABLE * size).any(axis=1)] = np.nan
        return kept

    def _effect(self, term: Term, kind: EffectKind, at: pd.DataFrame, weights: np.ndarray) -> Effect:
        shift = np.full(len(at), 0.0 if kind == "slope" else np.mean(self.coder.offset(self.rows)))
        return Effect(
            term_text(term), kind, self.scale.name, at, self.estimable(weights), self.estimate, shift, self.scale
        )

    def _is_number(self, column: str) -> bool:
        return pd.api.types.is_numeric_dtype(self.rows[column]) and not pd.api.types.is_bool_dtype(self.rows[column])

    def _around_mean(self, column: str) -> np.ndarray:
        x = self.rows[column].to_numpy(dtype=float)
        return np.unique(np.clip(x.mean() + x.std(ddof=1) * np.array([-1, 0, 1]), x.min(), x.max()))

    @staticmethod
    def _steps(column: str, values: object) -> _Axis:
        table = pd.DataFrame({column: values})
        return _Axis(table, table)

    def _distinct(self, column: str) -> _Axis:
        return self._steps(column, self.rows[column].drop_duplicates().sort_values().array)

    def _levels(self, node: Node) -> _Axis:
        """Each level, with a row that has it."""
        factor = self.coder.value(node, self.rows)
        assert isinstance(factor, Factor)
        examples = np.unique(self.coder.level_codes(node, factor), return_index=True)[1]
        columns = list(dict.fromkeys(node.columns()))
        name = columns[0] if node.variable or (node.kind == "call" and node.children[0].variable) else str(node)
        return _Axis(pd.DataFrame({name: self.coder.levels[node]}), self.rows[columns].iloc[examples])

    @cached_property
    def _centre(self) -> dict[str, object]:
        """Where each column is held."""

        def centre(name: str) -> object:
            values = self.rows[name]
            if not self._is_number(name):
                return values.mode().iloc[0]
            return (values.min() + values.max()) / 2 if self.has_two_values(name) else values.mean()

        return {name: centre(name) for name in self.fixed.columns}

    def _weights(self, axes: list[_Axis], numbers: list[str]) -> tuple[pd.DataFrame, np.ndarray]:
        """Every combination of the axes' steps, the last varying fastest, and its row of the design."""
        if (n_cells := prod(len(axis.shown) for axis in axes)) > MAX_CELLS:
            raise ModelError(f"This term has {n_cells:,} cells; the limit is {MAX_CELLS:,}.", remedy="Choose another.")
        steps = np.indices([len(axis.shown) for axis in axes]).reshape(len(axes), -1)

        def crossed(tables: list[pd.DataFrame]) -> dict[str, object]:
            parts = [
                {name: table[name].array.take(at) for name in table} for table, at in zip(tables, steps, strict=True)
            ]
            return reduce(dict.__or__, parts)

        varying = crossed([axis.values for axis in axes])
        for_factors = pd.DataFrame(self._centre | varying)
        # A row that stands for a level of `factor(x > 3)` says nothing of where the number x is held.
        held = {name: self._centre[name] for name in varying if name not in numbers and self._is_number(name)}
        for_numbers = for_factors.assign(**held)

        def value(node: Node) -> NodeValue:
            if node not in self.coder.levels:
                own, by = self.coder.value(node, for_numbers), node.keyword("by")
                return (
                    own.averaged() if isinstance(own, Curves) and by and not set(by.columns()) <= set(varying) else own
                )
            if set(node.columns()) <= set(varying):
                return self.coder.value(node, for_factors)
            example = self.coder.value(node, self.rows.iloc[:1])
            assert isinstance(example, Factor)
            return EveryLevel(example.coding)

        X = self.coder.matrix(self.fixed, {node: value(node) for node in self.nodes}, n_cells)[0]
        return pd.DataFrame(crossed([axis.shown for axis in axes])), X
