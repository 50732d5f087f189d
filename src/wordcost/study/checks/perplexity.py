"""Each language model's perplexity on the corpus, beside what its surprisal gains."""

from typing import ClassVar

import pandas as pd

from wordcost.core.errors import warn
from wordcost.core.options import OptionError
from wordcost.report.checks.perplexity import PerplexityRow, PerplexitySection
from wordcost.study.checks.check import Check
from wordcost.study.data.join import Join
from wordcost.study.plan.plan import Plan
from wordcost.study.spec.settings import Names
from wordcost.study.stages.fitted import FittedAnalysis

_KEYS = ("analysis", "perplexity")


class Perplexity(Check):
    """`perplexity` lists columns of surprisal in bits."""

    section: ClassVar = PerplexitySection()
    perplexity: Names = []

    def is_wanted(self) -> bool:
        return bool(self.perplexity)

    def has_work(self, plan: Plan) -> bool:
        return bool(plan.tested)

    def check_corpus(self, join: Join) -> None:
        for name in self.perplexity:
            join.check(name, _KEYS)
            if name not in join.predictors and not join.describes_words(name):
                raise OptionError(f"{name} is not a number for each word.", remedy="Name surprisals.", keys=_KEYS)

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[PerplexityRow]:
        plan, join = analysis.plan, analysis.selection.join
        # By the word and on the same words, so that models with different tokenisers compare.
        words = pd.DataFrame({name: join.by_word(name) for name in self.perplexity}).dropna()
        alone = {one[0].name: model for model in reversed(plan.tested) if len(one := plan.predictors(model)) == 1}
        rows = []
        for name in words:
            if name not in alone:
                warn(f"No model adds just {name}, so it has no gain to set beside its perplexity.")
                continue
            pair = analysis.own_pairs[alone[name]]
            rows.append(
                PerplexityRow(
                    model=pair.model,
                    against=pair.against,
                    column=name,
                    n_words=len(words),
                    perplexity=2 ** words[name].mean(),
                    gain=(pair.fit.log_likelihood - pair.reference.log_likelihood) / pair.fit.n_rows,
                )
            )
        return rows
