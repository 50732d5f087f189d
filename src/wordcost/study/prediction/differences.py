"""The differences between conditions that are predicted, and their estimates."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError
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
_FEW = 8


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
        """The tested factors that describe texts, as far as they are crossed; or else `condition`."""
        rows, levels = analysis.rows[kept].reset_index(drop=True), dict[str, list[str]]()
        nesting, table = Nesting(rows), rows[list(analysis.plan.units)]
        tested = variables_of(term for terms in analysis.plan.tested.values() for term in terms)
        names = [one.name for one in tested if one.name not in analysis.plan.of_words and not one.lag]
        for name in filter(rows.__contains__, [*names, "condition"]):
            if name == "condition" and name not in names and levels:
                break
            if 1 < nesting.n_levels(name) <= _FEW and nesting.is_constant(name, "text_id") and rows[name].notna().all():
                codes, values = pd.factorize(rows[name], sort=True)
                wider = table.assign(**{(key := f"factor{len(levels)}"): codes})
                if len(wider[[*levels, key]].drop_duplicates()) == prod(map(len, levels.values())) * len(values):
                    table, levels[key] = wider, [_level(analysis, name, value) for value in values]
        if not levels:
            raise ModelError("The analysis compares no conditions.", remedy="Test a factor of the texts.")
        return cls(analysis, table, levels)

    def differences(self) -> Iterator[tuple[str, np.ndarray]]:
        """Labels and the cells' weights: each level against the first, overall and within each cell of the others."""
        shape = [len(own) for own in self.levels.values()]
        codes = np.indices(shape).reshape(len(shape), -1)
        for axis, own in enumerate(self.levels.values()):
            if len(own) > 2 and 2 in shape:
                continue
            others = [
                ", ".join(names[code] for k, (names, code) in enumerate(zip(self.levels.values(), cell, strict=True)) if k != axis)
                for cell in codes.T
            ]
            for level in range(1, len(own)):
                label, signs = f"{own[level]} − {own[0]}", (codes[axis] == level) * 1.0 - (codes[axis] == 0)
                yield label, signs / len(set(others))
                for place in dict.fromkeys(others) if len(shape) > 1 else ():
                    yield f"{label}, for {place}", signs * (np.array(others) == place)

    @property
    def cells(self) -> np.ndarray:
        """Each row's."""
        return np.ravel_multi_index(self.rows[list(self.levels)].to_numpy().T, list(map(len, self.levels.values())))

    def fit(self, values: np.ndarray) -> Fit:
        """The cells' means of these values, with the random effects that the study would give their tests."""
        rows = self.rows.astype(dict.fromkeys(self.levels, "str")).assign(value=values)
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
    return value if isinstance(value, str) else f"{name} {level_name(value)}"
