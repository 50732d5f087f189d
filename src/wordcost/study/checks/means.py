"""The marginal means of some factors' cells, and their differences."""

from typing import ClassVar

import pandas as pd

from wordcost.core.errors import suggest, warn
from wordcost.core.options import OptionError
from wordcost.models.fit.result import records
from wordcost.models.formula.contrasts import level_name
from wordcost.models.inference.means import means_tables
from wordcost.report.checks.means import MeansRow, MeansSection
from wordcost.study.checks.check import Check
from wordcost.study.plan.plan import Plan
from wordcost.study.spec.settings import Names
from wordcost.study.stages.fitted import FittedAnalysis


class Means(Check):
    """From the largest model that has all these factors, with the random effects that their terms need."""

    section: ClassVar = MeansSection()
    means: Names = []

    def is_wanted(self) -> bool:
        return bool(self.means)

    def prepare(self, plan: Plan) -> None:
        if self.means and not any(set(self.means) <= set(one.fixed.columns) for one in plan.formulas.values()):
            known = [name for formula in plan.formulas.values() for name in formula.fixed.columns]
            lacking = next((name for name in self.means if name not in known), self.means[0])
            cause = f"No model has the factors {', '.join(self.means)}."
            raise OptionError(cause, remedy=suggest(lacking, known), keys=("analysis", "means"))

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[MeansRow]:
        formulas = {name: fit._fitted.formula for name, fit in analysis.fits.items()}
        having = [name for name, formula in formulas.items() if set(self.means) <= set(formula.fixed.columns)]
        model = max(having, key=lambda name: analysis.fits[name].n_parameters)
        terms = [t for t in formulas[model].fixed.terms if all(set(node.columns()) <= set(self.means) for node in t)]
        fit = analysis.refit(analysis.for_testing(model, terms))
        if not fit.converged:
            warn("The fit for the marginal means did not converge, so they may be wrong.")
        tables, rows = means_tables(fit, self.means), []
        for kind in [kind for kind in tables if not kind.endswith("_response")]:
            back = (
                records(tables[f"{kind}_response"][["estimate", "lower", "upper"]])
                if f"{kind}_response" in tables
                else None
            )
            first = list(tables[kind]).index("estimate")
            numbers = records(tables[kind].iloc[:, first:].drop(columns="statistic", errors="ignore"))
            for i, (label, own) in enumerate(zip(_labels(kind, tables[kind].iloc[:, :first]), numbers, strict=True)):
                named = {"model": model, "kind": kind, "label": label, "response": back and back[i]}
                rows.append(MeansRow.model_validate(named | own))
        return rows


def _labels(kind: str, table: pd.DataFrame) -> list[str]:
    parts = [list(map(level_name, row)) for row in table.to_numpy(dtype=object).tolist()]
    if kind == "interaction":
        return [" × ".join(f"({part})" for part in row) for row in parts]
    return [f"{row[0]}, for {', '.join(row[1:])}" if kind == "nested" else ", ".join(row) for row in parts]
