"""The cost of a predictor on an experiment's fillers, word by word, and what that predicts for other regions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError, muted
from wordcost.core.keys import TRIAL_KEY
from wordcost.gaze.anchored import WordRegions
from wordcost.gaze.combining import combine_words
from wordcost.models.families import GAUSSIAN
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit
from wordcost.models.formula.expression import quote
from wordcost.models.formula.terms import Formula, parse_formula
from wordcost.predictors.lexical import LEXICAL
from wordcost.results.analysis import Excluded
from wordcost.study.data.conditions import by_condition
from wordcost.study.data.exclusions import settle_exclusions
from wordcost.study.data.join import REGION_ID, WORD_FORM, Join
from wordcost.study.data.table import select
from wordcost.study.plan.nesting import Nesting
from wordcost.study.spec.settings import CONDITIONS, Exclusions
from wordcost.study.stages.fitted import FittedAnalysis

Marks = Mapping[str, Sequence[bool | float | str]]
_GROUPS = ("participant", REGION_ID, WORD_FORM)


def every_word(join: Join) -> Join:
    """The same corpus with each word as a region."""
    return Join(join.shared, WordRegions().build("word", join.corpus.words), join.shared.readings)


def filler_flags(words: Join, marks: Marks) -> np.ndarray:
    """Which readings have all these values; or, without any, no condition."""
    if not marks:
        return words.column("condition").isna().to_numpy() if words.has("condition") else np.zeros(0, dtype=bool)
    return np.all([holds for _, holds in by_condition(Exclusions(where=dict(marks)), words)], axis=0)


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
        flags, depths = filler_flags(words, marks), range(plan.options.spillover + 1)
        lags = [Variable(predictor, lag).name for lag in depths]
        applies = plan.columns[predictor].applies if predictor in plan.columns else None
        controls = [" * ".join(Variable(name, lag).name for name in LEXICAL) for lag in depths]
        controls += ["sentence_position", *(quote(Variable(applies, lag).name) for lag in depths if applies)]
        fixed = f"{quote(plan.measure.name)} ~ {' + '.join([*map(quote, lags), *controls])}"
        needed = parse_formula(fixed).columns
        with muted():  # The analysis has given the same warnings.
            selection = select(words, plan.measure, needed, _exclusions(analysis, words, flags))
        rows = selection.rows(dict.fromkeys([*TRIAL_KEY, *_GROUPS, *needed]))[flags[selection.used]]
        if rows["text_id"].isin(analysis.rows["text_id"]).any():
            remedy = "Leave the fillers out of the analysis, or change fillers in [analysis]."
            raise ModelError("Some fillers are among the analysed texts.", remedy=remedy)
        if len(rows) < 2 or rows[predictor].nunique() < 2:
            remedy = "Check [analysis.exclude], spillover, and that the fillers have values."
            raise ModelError(f"No words of fillers are left on which {predictor} varies.", remedy=remedy)
        rows = rows.reset_index(drop=True)
        fit = linear_fitter(analysis).fit(rows, _with_random(fixed, lags, Nesting(rows)))
        lost = pd.Series(selection.reasons[flags]).value_counts(sort=False)
        ledger = [Excluded(reason=reason, rows=n) for reason, n in lost.items() if n]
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


def _exclusions(analysis: FittedAnalysis, words: Join, flags: np.ndarray) -> Exclusions:
    """The study's, less the conditions that are there to pick its items or regions, and so would leave no filler."""

    def spares_some(key: str, column: str, values: object) -> bool:
        one = Exclusions.model_validate({key: {column: values}})
        return words.has(column) and not all(holds[flags].all() for _, holds in by_condition(one, words))

    given = dict(analysis.plan.options.exclude)
    for key in [key for key in CONDITIONS if given.get(key)]:
        given[key] = {name: own for name, own in given[key].items() if spares_some(key, name, own)}
    return settle_exclusions(given, words, strict=analysis.plan.strict)
