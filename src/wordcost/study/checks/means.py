"""The marginal means of some factors' cells, and their differences."""

from typing import ClassVar

import pandas as pd

from wordcost.core.errors import suggest, warn
from wordcost.core.options import OptionError
from wordcost.models.fit.result import records
from wordcost.models.formula.contrasts import level_name
from wordcost.models.formula.terms import Formula
from wordcost.models.inference.means import means_tables
from wordcost.report.checks.means import MeansRow, MeansSection
from wordcost.study.checks.check import Check
from wordcost.study.plan.plan import Plan
from wordcost.study.spec.settings import Names
from wordcost.study.stages.fitted import FittedAnalysis


class Means(Check):
    """From the largest model that has all these factors, with the random effects that their terms need.

    A factor that the models have only through its contrasts stands for those.
    """

    section: ClassVar = MeansSection()
    means: Names = []

    def is_wanted(self) -> bool:
        return bool(self.means)

    def prepare(self, plan: Plan) -> None:
        if self.means and not any(self._columns(formula, plan) for formula in plan.formulas.values()):
            known = [name for formula in plan.formulas.values() for name in formula.fixed.columns]
            lacking = next((name for name in self.means if name not in known), self.means[0])
            cause = f"No model has the factors {', '.join(self.means)}."
            raise OptionError(cause, remedy=suggest(lacking, known), keys=("analysis", "means"))

    def _columns(self, formula: Formula, plan: Plan) -> list[str]:
        """The formula's columns for the factors; none unless it has them all."""
        had, contrasts = formula.fixed.columns, plan.options.contrasts
        found = [[name] if name in had else [c for c in had if name in contrasts.get(c, ())] for name in self.means]
        return [column for columns in found for column in columns] if all(found) else []

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[MeansRow]:
        plan, formulas = analysis.plan, {name: fit._fitted.formula for name, fit in analysis.fits.items()}
        model = next(name for name in analysis.largest_first if self._columns(formulas[name], plan))
        columns = self._columns(formulas[model], plan)
        terms = [t for t in formulas[model].fixed.terms if all(set(node.columns()) <= set(columns) for node in t)]
        fit = analysis.refit(analysis.for_testing(model, terms))
        if not fit.converged:
            warn("The fit for the marginal means did not converge, so they may be wrong.")
        coded = {name: own for name in columns for own in plan.options.contrasts.get(name, {}).values()}
        labels = {
            name: {value: " or ".join(level for level in own if own[level] == value) for value in own.values()}
            for name, own in coded.items()
        }
        tables, rows = means_tables(fit, columns, labels), []
        shared = {"model": model, "formula": fit.formula, "factors": ", ".join(self.means)}
        for kind in [kind for kind in tables if not kind.endswith("_response")]:
            first = list(tables[kind]).index("estimate")
            numbers = tables[kind].iloc[:, first:].drop(columns="statistic", errors="ignore")
            if (back := tables.get(f"{kind}_response")) is not None:
                numbers = numbers.join(back[["estimate", "lower", "upper"]].add_prefix("response_"))
            numbers = numbers.assign(label=_labels(kind, tables[kind].iloc[:, :first]))
            rows += [MeansRow.model_validate(shared | {"kind": kind} | own) for own in records(numbers)]
        return rows


def _labels(kind: str, table: pd.DataFrame) -> list[str]:
    parts = [list(map(level_name, row)) for row in table.to_numpy(dtype=object).tolist()]
    if kind == "interaction":
        return [" × ".join(f"({part})" for part in row) for row in parts]
    return [f"{row[0]}, for {', '.join(row[1:])}" if kind == "nested" else ", ".join(row) for row in parts]
