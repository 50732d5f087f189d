"""The cost of a predictor on an experiment's fillers, word by word, and what that predicts for other regions."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError
from wordcost.gaze.combining import combine_words
from wordcost.models.families import GAUSSIAN
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit
from wordcost.models.formula.expression import quote
from wordcost.models.formula.terms import Formula, parse_formula
from wordcost.predictors.lexical import LEXICAL
from wordcost.results.ledger import Excluded
from wordcost.study.data.join import REGION_ID, WORD_FORM, Join
from wordcost.study.plan.nesting import Nesting
from wordcost.study.prediction.choosing import Marks, every_word, filler_rows
from wordcost.study.stages.fitted import FittedAnalysis

_GROUPS = ("participant", REGION_ID, WORD_FORM)


def linear_fitter(analysis: FittedAnalysis) -> Fitter:
    """By REML, for a measure as it was recorded, whatever the study's family."""
    return replace(analysis.fitter, family=GAUSSIAN, reml=True, df="satterthwaite")


@dataclass(frozen=True)
class FillerModel:
    """`lags` are the predictor's own column and those of the earlier words. `ledger` counts the readings left out."""

    words: Join
    fit: Fit
    lags: list[str]
    n_texts: int
    ledger: list[Excluded]

    @classmethod
    def of(cls, analysis: FittedAnalysis, predictor: str, marks: Marks) -> "FillerModel":
        """Over length, frequency and position, with the predictor's slopes by participant."""
        plan, words = analysis.plan, every_word(analysis.selection.join)
        depths = range(plan.options.spillover + 1)
        lags = [Variable(predictor, lag).name for lag in depths]
        applies = plan.columns[predictor].applies if predictor in plan.columns else None
        controls = [" * ".join(Variable(name, lag).name for name in LEXICAL) for lag in depths]
        controls += ["sentence_position", *(quote(Variable(applies, lag).name) for lag in depths if applies)]
        fixed = f"{quote(plan.measure.name)} ~ {' + '.join([*map(quote, lags), *controls])}"
        rows, ledger = filler_rows(analysis, words, marks, parse_formula(fixed).columns, _GROUPS)
        if len(rows) < 2 or rows[predictor].nunique() < 2:
            remedy = "Check [analysis.exclude], spillover, and that the fillers have values."
            raise ModelError(f"No words of fillers are left on which {predictor} varies.", remedy=remedy)
        fit = linear_fitter(analysis).fit(rows, _with_random(fixed, lags, Nesting(rows)))
        return cls(words, fit, lags, rows["text_id"].nunique(), ledger)

    @property
    def is_own(self) -> np.ndarray:
        """Which coefficients are the predictor's."""
        return np.isin(self.fit._fitted.names, list(map(quote, self.lags)))

    def columns(self, analysis: FittedAnalysis) -> np.ndarray:
        """Its fixed columns for each analysed reading, combined over the region's words. Missing if any word's are."""
        join, fitted = analysis.selection.join, self.fit._fitted
        used = analysis.selection.used
        readings = join.word_readings[used[join.words.owners]]
        table = pd.DataFrame({name: self.words.column(name).iloc[readings] for name in fitted.formula.fixed.columns})
        is_known = table.notna().all(axis=1).to_numpy() & (readings >= 0)
        X = np.full((len(table), len(fitted.kept)), np.nan)
        if is_known.any():
            X[is_known] = fitted.coder.design(table[is_known], random=False).X[:, fitted.kept]
        rule = analysis.plan.measure.combine or "sum"
        return np.column_stack([combine_words(column, join.words.sizes[used], rule) for column in X.T])


def _with_random(fixed: str, lags: list[str], nesting: Nesting) -> Formula:
    groups = [group for group in _GROUPS if nesting.groups_rows(group)]
    if WORD_FORM in groups and nesting.are_alike(WORD_FORM, REGION_ID):
        groups.remove(WORD_FORM)
    slopes = {"participant": ["1", *map(quote, lags)]}
    return parse_formula(fixed + "".join(f" + ({' + '.join(slopes.get(g, ['1']))} | {g})" for g in groups))
