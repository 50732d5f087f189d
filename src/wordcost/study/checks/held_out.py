"""Each comparison's gain on rows that its models were not fitted to."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from wordcost.core.progress import track
from wordcost.models.inference.held_out import Folds, held_out_scores, judge_gain
from wordcost.report.checks.held_out import HeldOutRow, HeldOutSection
from wordcost.study.checks.check import Check
from wordcost.study.stages.fitted import FittedAnalysis


class HeldOut(Check):
    """`held_out_unit` is what is never split between folds."""

    section: ClassVar = HeldOutSection()
    held_out: bool = False
    held_out_unit: Literal["text", "sentence"] | Annotated[int, Field(ge=1)] = "text"
    folds: int = Field(10, ge=2, le=1000)

    def is_wanted(self) -> bool:
        return self.held_out

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[HeldOutRow]:
        rows, unit = analysis.rows, self.held_out_unit
        size = {"text": np.inf, "sentence": 1}.get(str(unit), unit)
        # The versions of an experiment's item are nearly the same text, so they are held out together.
        whole = "item" if "item" in rows and unit == "text" else "text_id"
        units = rows.groupby([whole, (rows["sentence"] - 1) // size]).ngroup().to_numpy()
        folds = Folds.of(units, self.folds, shuffle=True, seed=analysis.seed)
        formulas = {fit.formula: fit._fitted.formula for pair in analysis.pairs for fit in (pair.reference, pair.fit)}
        scores = {
            text: held_out_scores(rows, formula, analysis.fitter, folds, analysis.execution)
            for text, formula in track(formulas.items(), "Held-out gain")
        }
        return [
            HeldOutRow(
                model=pair.model,
                against=pair.against,
                **vars(judge_gain(scores[pair.reference.formula], scores[pair.fit.formula], folds, analysis.seed)),
            )
            for pair in analysis.pairs
        ]
