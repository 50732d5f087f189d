"""The record of one analysis: a corpus, a region set and a measure."""

import logging
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, noting, warn
from wordcost.models.fit.result import Fit
from wordcost.models.inference.comparison import compare
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.fits import BASELINE, FitRecord, PairedFit, Ranked
from wordcost.results.ledger import Excluded
from wordcost.results.record import Record, Settings
from wordcost.study.checks.check import Check
from wordcost.study.plan.plan import Plan
from wordcost.study.stages import views
from wordcost.study.stages.balance import ledger_by_condition, warn_of_lost_participants
from wordcost.study.stages.ceiling import explained, noise_ceiling
from wordcost.study.stages.effects import Effects
from wordcost.study.stages.factorial import design_tests
from wordcost.study.stages.fitted import FittedAnalysis
from wordcost.study.stages.partial import Partials
from wordcost.study.stages.rivals import compare_rivals

log = logging.getLogger("wordcost")
_TEST = ("against", "chi_square", "df", "p_value", "p_holm")


def analysis_id(corpus: str, region_set: str, measure: str) -> str:
    """A name that is safe for files and links."""
    return re.sub(r"[^\w-]+", "_", f"{corpus}-{region_set}-{measure}")


def run_checks(fitted: FittedAnalysis, checks: Sequence[Check], n_tests: int) -> dict[str, list[Record]]:
    """Each check's rows, which are none if it was not asked for. The comparison stands without one that fails."""
    found: dict[str, list[Record]] = {check.section.name: [] for check in checks}
    for check in checks:
        if check.is_wanted():
            log.info("  %s", check.section.name.replace("_", " "))
            try:
                found[check.section.name] = list(check.run(fitted, n_tests))
            except ModelError as error:
                warn(f"{check.section.name} could not be computed. {error}")
    return found


def describe(
    corpus: str, fitted: FittedAnalysis, exclusions: Settings, words: pd.DataFrame, *, show_text: bool
) -> AnalysisRecord:
    """All but the further checks. The study corrects the p-values once all its analyses are done."""
    plan, rows, selection, reported = fitted.plan, fitted.rows, fitted.selection, fitted.reported
    join, measure = selection.join, plan.measure
    name = analysis_id(corpus, join.regions.name, measure.name)
    has_sample = show_text and join.corpus.has_words
    with noting() as notes:
        by_condition, rivals = ledger_by_condition(plan, selection), compare_rivals(fitted)
        warn_of_lost_participants(selection)
        factorial = design_tests(plan.design, reported[BASELINE]) if plan.design else None
    for note in dict.fromkeys(note for fit in reported.values() for note in fit.notes):
        models = [model for model, fit in reported.items() if note in fit.notes]
        warn(f"{name}, {'every model' if len(models) == len(reported) > 1 else ', '.join(models)}: {note}")
    effects = [Effects(plan, model, reported[model], rows) for model in plan.tested]
    slopes = [(own, own.slopes()) for own in effects]
    # Each predictor's details come from the first model that tests it.
    first = {slope.variable: (own, slope) for own, every in reversed(slopes) for slope in every}
    detailed = [(own, slope) for own, every in slopes for slope in every if first[slope.variable][0] is own]
    partials = {own.model: Partials(own.fit, rows) for own, _ in detailed} if plan.family.is_linear else {}
    linear = [(partials[slope.model], slope) for _, slope in detailed if partials]
    ceiling = noise_ceiling(fitted)
    values, predictors = rows[measure.name].astype(float), views.numeric_predictors(plan, rows)
    return AnalysisRecord(
        id=name,
        corpus=corpus,
        region_set=join.regions.name,
        measure=measure.name,
        measure_label=measure.label,
        measure_unit=measure.unit,
        measure_kind=measure.kind,
        measure_combine=measure.combine if (join.words.sizes > 1).any() else None,
        transform=plan.transform,
        residual_times=plan.options.residual_times,
        family=plan.family.name,
        units={name: column.unit for name, column in plan.columns.items() if column.unit},
        labels={name: column.label for name, column in plan.columns.items() if column.label},
        codings={name: dict(own.weights) for name, own in join.shared.contrasts.items() if name in plan.needed},
        word_means=plan.word_means,
        n_participants=0 if join.corpus.word_means else join.readings["participant"][selection.used].nunique(),
        simulated=join.corpus.simulated,
        n_rows_read=selection.ledger.n_rows_read,
        n_rows=selection.ledger.n_rows,
        ledger=[Excluded(reason=reason, rows=n) for reason, n in selection.ledger.entries],
        ledger_by_condition=by_condition,
        exclusions=exclusions,
        chosen=fitted.chosen,
        comparison=_comparison(fitted, beside_ceiling=ceiling is not None),
        ceiling=ceiling,
        models=[FitRecord.of(fit, name=model) for model, fit in fitted.fits.items()],
        paired_models=[
            PairedFit.of(fit, name=model, test=pair.model, against=pair.against)
            for pair in (fitted.pairs if plan.pairs else ())
            for model, fit in ((pair.against, pair.reference), (pair.model, pair.fit))
        ],
        reml_models=[
            PairedFit.of(fit, name=model, test=pair.model, against=pair.against)
            for pair in fitted.pairs
            for model, fit in pair.refits.items()
        ]
        + ([PairedFit.of(fitted.design, name=BASELINE, test=BASELINE)] if fitted.design else []),
        tests=fitted.tests,
        factorial=factorial,
        rivals=rivals,
        typical=_typical(values, plan, reported[fitted.chosen]),
        correlations=views.correlations(predictors, rows),
        residuals=views.residuals(reported[fitted.chosen]),
        sample=views.sample(words, measure.name, predictors, join.predictors.computed) if has_sample else None,
        notes=notes,
        effects=[own.total(slope) for own, every in slopes for slope in every],
        spillover=[row for own, slope in detailed for row in own.by_lag(slope)],
        partial_effects=[row for partial, slope in linear for row in partial.by_bin(slope)],
        participant_effects=[
            row
            for partial, slope in ([] if plan.word_means else linear)
            for row in partial.by_participant(slope, named=show_text)
        ],
        term_effects=[row for own, every in slopes for row in own.term_effects(every)],
        differences=[row for own, every in slopes for row in own.differences(every)],
    )


def _typical(values: pd.Series, plan: Plan, fit: Fit) -> float:
    """The mean on the scale of the model, transformed back."""
    if plan.transform == "reciprocal":
        return float(1 / (1 / values).mean())
    if plan.family.link.name == "log":
        return float(np.exp(fit._fitted.eta(random=False).mean()))
    return float(np.exp(np.log(values).mean()) if plan.transform == "log" else values.mean())


def _comparison(fitted: FittedAnalysis, *, beside_ceiling: bool) -> list[Ranked]:
    """The ranking by AIC, each model with the test against its reference if it contains that."""
    references = fitted.plan.references
    own = {
        test.model: test
        for test in fitted.tests
        if test.against == references[test.model] and test.larger == test.model
    }
    ranking = Ranked.from_table(compare(fitted.fits, against=BASELINE).drop(columns=list(_TEST)))
    if beside_ceiling:
        ranking = [row.changed(r2_of_means=explained(fitted.fits[row.name], fitted.rows)) for row in ranking]
    return [
        row.changed(**{key: getattr(own[row.name], key) for key in (*_TEST, "statistic", "df_denominator")})
        if row.name in own
        else row
        for row in ranking
    ]
