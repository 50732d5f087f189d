"""The differences between conditions that are predicted, and their estimates."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, warn
from wordcost.models.fit.result import Fit
from wordcost.models.fit.wald_tests import infer_contrasts
from wordcost.models.formula.algebra import variables_of
from wordcost.models.formula.contrasts import level_name
from wordcost.models.formula.terms import parse_formula
from wordcost.study.data.join import REGION_ID
from wordcost.study.plan.nesting import Nesting
from wordcost.study.plan.random_effects import Needs
from wordcost.study.prediction.fillers import linear_fitter
from wordcost.study.stages.fitted import FittedAnalysis

# A column of texts with more values than this is no design's factor.
_FEW = 12


@dataclass(frozen=True)
class Uncertain:
    """An estimate, and the independent parts of its variance, each with its degrees of freedom."""

    estimate: float
    parts: list[tuple[float, float]]

    @classmethod
    def of(cls, fit: Fit, weights: np.ndarray) -> "Uncertain":
        """A weighted sum of a fit's coefficients."""
        found = infer_contrasts(fit._fitted.estimate, weights[None])
        freedom = np.nan_to_num(found["df"][0], nan=np.inf)
        return cls(float(found["estimate"][0]), [(float(found["std_error"][0]) ** 2, float(freedom))])


@dataclass(frozen=True)
class Conditions:
    """The crossed factors of an analysis. In `rows` each is a column of numbered levels, under a key of `levels`."""

    analysis: FittedAnalysis
    rows: pd.DataFrame
    levels: dict[str, list[str]]

    @classmethod
    def of(cls, analysis: FittedAnalysis, kept: np.ndarray) -> "Conditions":
        """The design's factors or the tested ones, if they describe texts and are crossed; or else `condition`."""
        plan, rows = analysis.plan, analysis.rows[kept].reset_index(drop=True)
        nesting, table = Nesting(rows), rows[list(plan.units)]
        tested = variables_of(term for terms in plan.tested.values() for term in terms)
        names = [*plan.options.factors] or [v.name for v in tested if v.name not in plan.of_words and not v.lag]

        def is_factor(name: str) -> bool:
            is_complete = name in rows and bool(rows[name].notna().all())
            return is_complete and 1 < nesting.n_levels(name) <= _FEW and nesting.is_constant(name, "text_id")

        levels = dict[str, list[str]]()
        for name in [*filter(is_factor, names)] or filter(is_factor, ["condition"]):
            codes, values = pd.factorize(rows[name], sort=True)
            keys = [f"factor{k}" for k in range(len(levels) + 1)]
            wider = table.assign(**{keys[-1]: codes})
            if len(wider[keys].drop_duplicates()) == prod(map(len, levels.values())) * len(values):
                table, levels[name] = wider, [_level(analysis, name, value) for value in values]
        if not levels:
            remedy = "Name the factors that tell the versions of an item apart."
            raise ModelError("The analysis compares no conditions of the texts.", remedy=remedy)
        if pooled := [name for name in plan.options.factors if name not in levels and nesting.n_levels(name) > 1]:
            warn(f"The prediction pools over {', '.join(pooled)}, since it compares only crossed factors of the texts.")
        return cls(analysis, table, {f"factor{k}": labels for k, labels in enumerate(_told_apart(levels))})

    def differences(self) -> Iterator[tuple[str, np.ndarray]]:
        """Labels and the cells' weights: each level against the first, overall and within each cell of the others.

        Beside a factor of two levels, one with more only divides the cells. Last come the interactions of two factors.
        """
        levels = list(self.levels.values())
        shape = list(map(len, levels))
        codes = np.indices(shape).reshape(len(shape), -1)
        steps = [
            (axis, f"{labels[level]} − {labels[0]}", (codes[axis] == level) * 1.0 - (codes[axis] == 0))
            for axis, labels in enumerate(levels)
            for level in range(1, len(labels))
        ]
        for axis, label, signs in [step for step in steps if shape[step[0]] == 2 or 2 not in shape]:
            yield label, signs / (signs > 0).sum()
            places = [", ".join(levels[k][code] for k, code in enumerate(cell) if k != axis) for cell in codes.T]
            for place in dict.fromkeys(places) if len(shape) > 1 else ():
                yield f"{label}, for {place}", signs * (np.array(places) == place)
        for (axis, label, signs), (other_axis, other_label, other_signs) in combinations(steps, 2):
            if axis != other_axis:
                yield f"({label}) × ({other_label})", 4 * signs * other_signs / np.abs(signs * other_signs).sum()

    @property
    def cells(self) -> np.ndarray:
        """Each row's."""
        return np.ravel_multi_index(self.rows[list(self.levels)].to_numpy().T, list(map(len, self.levels.values())))

    def fit(self, values: np.ndarray) -> Fit:
        """The cells' means of these values, with the random effects that the study would give their tests."""
        in_order = {key: self.rows[key].map("level{:02}".format) for key in self.levels}
        rows = self.rows.assign(**in_order, value=values)
        nesting = Nesting(rows)
        intercepts = [f"(1 | {group})" for group in ("participant", self._item) if nesting.groups_rows(group)]
        formula = parse_formula(" + ".join([f"value ~ {' * '.join(self.levels)}", *intercepts]))
        formula = Needs(self.analysis.plan, nesting).for_testing(formula, list(formula.fixed.terms))
        return linear_fitter(self.analysis).fit(rows, formula)

    def observed(self, fit: Fit, weights: np.ndarray) -> Uncertain:
        """A difference in such a fit."""
        return Uncertain.of(fit, weights @ fit.means(*self.levels)._weights)

    def over_items(self, values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A difference in columns that describe regions, with every item counting once, and each item's deviation.

        The squares of the deviations sum to the variance over items: as for a paired t, or for Welch's.
        """
        keys = [self.cells, self.rows[self._item].astype("str"), self.rows[REGION_ID].astype("str")]
        versions = pd.DataFrame(values).groupby(keys).mean().groupby(level=[0, 1]).mean()
        by_cell, cells = versions.groupby(level=0), versions.index.get_level_values(0).to_numpy()
        n = np.bincount(cells)[cells]
        shares = weights[cells] / np.sqrt(n * np.maximum(n - 1, 1))
        deviations = (versions - by_cell.transform("mean")).mul(shares, axis=0)[shares != 0].groupby(level=1).sum()
        return weights @ by_cell.mean().to_numpy(), deviations.to_numpy()

    @property
    def _item(self) -> str:
        return "item" if "item" in self.rows and self.rows["item"].notna().all() else "text_id"


def _level(analysis: FittedAnalysis, name: str, value: object) -> str:
    """A contrast's value goes by the levels that have it, and a bare number by its column."""
    for weights in analysis.plan.options.contrasts.get(name, {}).values():
        return " or ".join(level for level, weight in weights.items() if weight == value)
    return value if isinstance(value, str) and not value[:1].isdigit() else f"{name} {level_name(value)}"


def _told_apart(levels: dict[str, list[str]]) -> list[list[str]]:
    """Levels go by their factors' names too if two factors share one, as they may yes and no."""
    labels = [label for of_factor in levels.values() for label in of_factor]
    if len(set(labels)) == len(labels):
        return list(levels.values())
    return [[f"{name} {label}" for label in of_factor] for name, of_factor in levels.items()]
