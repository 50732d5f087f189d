"""Each comparison's gain on rows that its models were not fitted to."""

from dataclasses import replace
from functools import cache, partial
from typing import Annotated, ClassVar, Literal, cast

import numpy as np
from pydantic import Field

from wordcost.core.options import OptionError
from wordcost.core.progress import track
from wordcost.models.fit.fitting import Fitter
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

Unit = Literal["text", "sentence", "participant", "word type", "row"] | Annotated[int, Field(ge=1)]
_COLUMNS = {UNIT_NAMES[name]: name for name in ("participant", WORD_FORM)}


class HoldingOut(Check):
    """A check that scores rows which its models were not fitted to. `held_out_unit` is never split between folds."""

    held_out_unit: Unit = "text"
    folds: int = Field(10, ge=2, le=1000)
    folds_in_order: bool = False
    held_out_reml: bool = False

    def split(self, analysis: FittedAnalysis, unit: Unit) -> Folds:
        """The analysis's rows, dealt into folds."""
        rows = analysis.rows
        if unit == "row":
            units = np.arange(len(rows))
        elif unit in _COLUMNS:
            units = Nesting(rows).codes(_COLUMNS[str(unit)])
        else:
            # The versions of an experiment's item are nearly the same text, so they are held out together.
            whole = "item" if "item" in rows and unit == "text" else "text_id"
            parts = (rows["sentence"] - 1) // {"text": np.inf, "sentence": 1}.get(str(unit), unit)
            units = rows.groupby([whole, parts], dropna=False, sort=not self.folds_in_order).ngroup().to_numpy()
        return Folds.of(units, self.folds, shuffle=not self.folds_in_order, seed=analysis.seed)

    def for_folds(self, fitter: Fitter) -> Fitter:
        """How each fold's model is fitted. REML divides the residuals' variance by the rows less the coefficients."""
        return replace(fitter, reml=self.held_out_reml and fitter.family.is_linear, df="satterthwaite")

    def prepare(self, plan: Plan) -> None:
        if self.is_wanted() and self.held_out_unit == "row" and not plan.word_means:
            cause = (
                "Single rows can be held out only from word means: another reader's time on the word would be known."
            )
            raise OptionError(cause, remedy="Hold out sentences or texts.", keys=("analysis", "held_out_unit"))


class HeldOut(HoldingOut):
    """Each test's gain."""

    section: ClassVar = HeldOutSection()
    held_out: bool = False

    def is_wanted(self) -> bool:
        return self.held_out

    def has_work(self, plan: Plan) -> bool:
        return bool(plan.tested)

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[HeldOutRow]:
        rows, nesting = analysis.rows, Nesting(analysis.rows)
        folds = cache(partial(self.split, analysis))

        @cache
        def scores(formula: Formula, unit: Unit) -> Scores:
            return held_out_scores(rows, formula, self.for_folds(analysis.fitter), folds(unit), analysis.execution)

        found = []
        for pair in track(analysis.pairs, "Held-out gain"):
            unit = self._unit(pair, nesting)
            reference, model = (scores(formula, unit) for formula in _formulas(pair))
            gain = judge_gain(reference, model, folds(unit), analysis.seed, nesting.codes("participant"))
            name = "passage" if isinstance(unit, int) else "item" if unit == "text" and "item" in rows else unit
            about = {"model": pair.model, "against": pair.against, "unit": name, "reml": self.held_out_reml}
            found.append(HeldOutRow.model_validate(about | vars(gain) | {"in_order": self.folds_in_order}))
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
