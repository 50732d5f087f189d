"""Each comparison's gain on rows that its models were not fitted to."""

from functools import cache
from typing import Annotated, ClassVar, Literal, cast

import numpy as np
from pydantic import Field

from wordcost.core.progress import track
from wordcost.models.formula.algebra import variables_of
from wordcost.models.formula.terms import Formula
from wordcost.models.inference.held_out import Folds, Scores, held_out_scores, is_trace_of, judge_gain, without_slopes
from wordcost.report.checks.held_out import HeldOutRow, HeldOutSection
from wordcost.study.checks.check import Check
from wordcost.study.data.join import UNIT_NAMES, WORD_FORM
from wordcost.study.plan.nesting import Nesting
from wordcost.study.plan.plan import Plan
from wordcost.study.stages.fitted import FittedAnalysis
from wordcost.study.stages.pairs import Pair

Unit = Literal["text", "sentence", "participant", "word type"] | Annotated[int, Field(ge=1)]
_COLUMNS = {UNIT_NAMES[name]: name for name in ("participant", WORD_FORM)}


class HeldOut(Check):
    """`held_out_unit` is what is never split between folds."""

    section: ClassVar = HeldOutSection()
    held_out: bool = False
    held_out_unit: Unit = "text"
    folds: int = Field(10, ge=2, le=1000)

    def is_wanted(self) -> bool:
        return self.held_out

    def has_work(self, plan: Plan) -> bool:
        return bool(plan.tested)

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[HeldOutRow]:
        rows, nesting = analysis.rows, Nesting(analysis.rows)

        @cache
        def folds(unit: Unit) -> Folds:
            if unit in _COLUMNS:
                return Folds.of(nesting.codes(_COLUMNS[str(unit)]), self.folds, shuffle=True, seed=analysis.seed)
            # The versions of an experiment's item are nearly the same text, so they are held out together.
            whole, size = (
                "item" if "item" in rows and unit == "text" else "text_id",
                {"text": np.inf, "sentence": 1}.get(str(unit), unit),
            )
            units = rows.groupby([whole, (rows["sentence"] - 1) // size], dropna=False).ngroup().to_numpy()
            return Folds.of(units, self.folds, shuffle=True, seed=analysis.seed)

        @cache
        def scores(formula: Formula, unit: Unit) -> Scores:
            return held_out_scores(rows, formula, analysis.fitter, folds(unit), analysis.execution)

        found = []
        for pair in track(analysis.pairs, "Held-out gain"):
            unit = self._unit(pair, nesting)
            reference, model = (scores(formula, unit) for formula in _formulas(pair))
            gain = judge_gain(reference, model, folds(unit), analysis.seed, nesting.codes("participant"))
            name = "passage" if isinstance(unit, int) else "item" if unit == "text" and "item" in rows else unit
            found.append(HeldOutRow(model=pair.model, against=pair.against, unit=name, **vars(gain)))
        return found

    def _unit(self, pair: Pair, nesting: Nesting) -> Unit:
        """The intercept of a participant or word type seen in training already holds whatever is constant there."""
        model, reference = pair.fit._fitted.formula, pair.reference._fitted.formula
        columns = [one.name for one in variables_of(model.beyond(reference) + reference.beyond(model)) if not one.lag]
        for unit, group in _COLUMNS.items() if "held_out_unit" not in self.model_fields_set else ():
            if reference.has_intercept_by(group) and any(nesting.is_constant(name, group) for name in columns):
                return cast(Unit, unit)
        return self.held_out_unit


def _formulas(pair: Pair) -> list[Formula]:
    """The reference and the model, less the slopes that either has for a term that it lacks."""
    formulas = [fit._fitted.formula for fit in (pair.reference, pair.fit)]
    slopes = [(slope, one) for one in formulas for term in one.random for slope in term.effects.terms]
    return without_slopes(formulas, [slope for slope, one in slopes if not is_trace_of(slope, one.fixed)])
