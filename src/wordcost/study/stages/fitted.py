"""An analysis whose models have been fitted: what its further checks and its record are made from."""

from dataclasses import dataclass, replace

import pandas as pd

from wordcost.core.execution import Execution
from wordcost.core.keys import READING_KEY
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit
from wordcost.models.formula.algebra import Term
from wordcost.models.formula.terms import Formula
from wordcost.models.inference.wald import reml_refit
from wordcost.results.fits import BASELINE, Test
from wordcost.study.data.join import Join
from wordcost.study.data.privacy import number_forms
from wordcost.study.data.residuals import residualised
from wordcost.study.data.table import Selection, select
from wordcost.study.plan.nesting import Nesting
from wordcost.study.plan.plan import Plan
from wordcost.study.plan.random_effects import Needs, settle
from wordcost.study.spec.settings import Exclusions, StudyOptions
from wordcost.study.stages.engine import fitter_for
from wordcost.study.stages.pairs import Pair, make_pairs

_DESCRIBING = ("region", "label", "word", "sentence")


def selected(plan: Plan, join: Join, exclusions: Exclusions) -> Selection:
    """The readings of one analysis. Exclusions look at times as they were recorded."""
    selection = select(join, plan.measure, plan.needed, exclusions)
    selection = residualised(selection, exclusions, plan.transform) if plan.options.residual_times else selection
    return replace(selection, averaging=tuple(plan.needed)) if plan.options.average else selection


@dataclass(frozen=True)
class AnalysisTable:
    """The rows of one analysis, and its plan as settled on them."""

    plan: Plan
    selection: Selection
    rows: pd.DataFrame

    @classmethod
    def of(cls, plan: Plan, join: Join, exclusions: Exclusions, study: StudyOptions) -> "AnalysisTable":
        """Exclude, and gather the columns."""
        selection = selected(plan, join, exclusions)
        contrasted = [contrast.column for name, contrast in join.shared.contrasts.items() if name in plan.needed]
        names = [*READING_KEY, *filter(join.has, _DESCRIBING), *plan.units, *plan.needed, *contrasted]
        rows = selection.rows(dict.fromkeys([*names, *join.predictors.computed]))
        rows = rows if study.show_text else number_forms(rows, plan.formulas.values())
        return cls(settle(plan, rows), selection, rows)


@dataclass(frozen=True)
class FittedAnalysis:
    """`fits` are the models as they are ranked, and `pairs` as they are tested. `design` is a design's REML refit."""

    plan: Plan
    selection: Selection
    rows: pd.DataFrame
    fitter: Fitter
    fits: dict[str, Fit]
    pairs: list[Pair]
    tests: list[Test]
    seed: int
    execution: Execution
    design: Fit | None = None

    @classmethod
    def of(cls, table: AnalysisTable, seed: int, execution: Execution) -> "FittedAnalysis":
        """Fit every model, and every test's own."""
        plan, rows, fitter = table.plan, table.rows, fitter_for(table.plan)
        fits = fitter.fit_all(rows, plan.formulas, simplify=plan.options.simplify, execution=execution)
        pairs = make_pairs(plan, fitter, fits, rows, execution)
        design = reml_refit(fits[BASELINE], fitter) if plan.design and plan.options.reml else None
        tests = [pair.test() for pair in pairs]
        return cls(plan, table.selection, rows, fitter, fits, pairs, tests, seed, execution, design)

    @property
    def chosen(self) -> str:
        """The model with the lowest AIC."""
        return min(self.fits, key=lambda model: self.fits[model].aic)

    @property
    def largest_first(self) -> list[str]:
        """The models, by their numbers of parameters."""
        return sorted(self.fits, key=lambda name: -self.fits[name].n_parameters)

    def for_testing(self, model: str, terms: list[Term]) -> Formula:
        """A model's formula with the random effects that the study would give a test of these of its terms."""
        return Needs(self.plan, Nesting(self.rows)).for_testing(self.fits[model]._fitted.formula, terms)

    def refit(self, formula: Formula) -> Fit:
        """A fit to read effects from: by REML, if the study's are."""
        return replace(self.fitter, reml=self.plan.options.reml and self.plan.family.is_linear).fit(self.rows, formula)

    @property
    def own_pairs(self) -> dict[str, Pair]:
        """Each model with its reference."""
        return {pair.model: pair for pair in self.pairs if pair.against == self.plan.references[pair.model]}

    @property
    def tested(self) -> dict[str, Fit]:
        """Each model as its own test fitted it by maximum likelihood."""
        return self.fits | {model: pair.fit for model, pair in self.own_pairs.items()}

    @property
    def reported(self) -> dict[str, Fit]:
        """The same, or its REML refit, which is where its effects are read from."""
        refits = {model: pair.reported for model, pair in self.own_pairs.items()}
        return self.fits | refits | ({BASELINE: self.design} if self.design else {})
