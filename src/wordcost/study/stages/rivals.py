"""The paired tests of models that are not nested: those that the study compares, and the best against its rivals."""

from functools import cache
from itertools import combinations

import numpy as np

from wordcost.core.errors import ModelError, warn
from wordcost.models.fit.result import Fit
from wordcost.models.formula.algebra import variables_of
from wordcost.models.inference.comparison import is_nested
from wordcost.models.inference.paired import Clusters, row_scores
from wordcost.results.fits import Rival
from wordcost.study.data.join import REGION_ID, SENTENCE_ID, UNIT_NAMES, WORD_FORM
from wordcost.study.plan.nesting import Nesting
from wordcost.study.stages.fitted import FittedAnalysis

# With fewer sentences than this, the regions are taken for the items.
_FEW_SENTENCES = 8


def compare_rivals(analysis: FittedAnalysis) -> list[Rival]:
    """One row for each pair, with the p-value not yet corrected."""
    fits, best = analysis.fits, analysis.chosen
    asked = [(test.model, test.against) for test in analysis.tests if test.larger is None]
    tested = [{test.model, test.against} for test in analysis.tests]
    others = [name for name in fits if name != best and {best, name} not in tested]
    pairs = asked + [
        (best, n) for n in others if not (is_nested(fits[n], fits[best]) or is_nested(fits[best], fits[n]))
    ]
    return _compare(analysis, pairs)


def every_rival(analysis: FittedAnalysis) -> list[Rival]:
    """Every pair that is not nested and has one reference, or is tested. Corpora may differ in which model is best."""
    fits, references = analysis.fits, analysis.plan.references
    pairs = [
        (one, other)
        for one, other in combinations(references, 2)
        if references[one] == references[other] or references[one] == other or references[other] == one
    ]
    return _compare(
        analysis, [(a, b) for a, b in pairs if not (is_nested(fits[a], fits[b]) or is_nested(fits[b], fits[a]))]
    )


def _compare(analysis: FittedAnalysis, pairs: list[tuple[str, str]]) -> list[Rival]:
    fits, nesting = analysis.fits, Nesting(analysis.rows)

    @cache
    def without_slopes(name: str) -> Fit:
        """A slope by participant for the rival's predictor would do that predictor's work."""
        formula = fits[name]._fitted.formula
        plain = formula.keeping_slopes(lambda _: False)
        return fits[name] if plain is formula else analysis.fitter.fit(analysis.rows, plain)

    @cache
    def scores(name: str, known: tuple[str, ...]) -> np.ndarray:
        return row_scores(without_slopes(name), known)

    @cache
    def clusters(units: tuple[str, ...]) -> Clusters:
        return Clusters([nesting.codes(unit) for unit in units])

    rivals = []
    for model, against in pairs:
        one, other = fits[model]._fitted.formula, fits[against]._fitted.formula
        columns = [variable.name for variable in variables_of(one.beyond(other) + other.beyond(one))]
        if not columns or not (units := sampled_units(columns, nesting, analysis.plan.units)):
            continue
        known = () if any(nesting.is_constant(name, "participant") for name in columns) else ("participant",)
        try:
            test = clusters(units).test(scores(model, known) - scores(against, known))
        except ModelError as error:
            warn(f"{model!r} and {against!r} could not be compared. {error}")
            continue
        both = [without_slopes(model), without_slopes(against)]
        rivals.append(
            Rival(
                model=model,
                against=against,
                units=[UNIT_NAMES[unit] for unit in units],
                converged=all(fit.converged for fit in both),
                singular=any(fit.singular for fit in both),
                **vars(test),
            )
        )
    return rivals


def sampled_units(columns: list[str], nesting: Nesting, known: tuple[str, ...]) -> tuple[str, ...]:
    """What the rows are a sample of, for a comparison of these columns."""
    if "item" in known:
        passage = "item"
    elif any(nesting.is_constant(name, "text_id") for name in columns):
        passage = "text_id"
    else:
        passage = SENTENCE_ID if nesting.n_levels(SENTENCE_ID) >= _FEW_SENTENCES else REGION_ID
    types = [WORD_FORM] if WORD_FORM in known and nesting.n_levels(WORD_FORM) >= _FEW_SENTENCES else []
    return tuple(unit for unit in ("participant", passage, *types) if nesting.n_levels(unit) > 1)
