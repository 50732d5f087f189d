"""The tables of fitted models in full: their coefficients and their random effects."""

from functools import cache
from types import SimpleNamespace

from wordcost.models.families import family_named
from wordcost.report.style.table import P, Table, cell, estimate_columns, make_table, rounded, t_test
from wordcost.report.style.wording import flagged, fraction, listed, number, response_unit
from wordcost.report.voice.labels import model_label
from wordcost.report.voice.messages import say
from wordcost.report.voice.stored import retold
from wordcost.report.voice.terms import term_label
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.fits import BASELINE, FitRecord, PairedFit


def fit_label(fit: FitRecord, analysis: AnalysisRecord) -> str:
    """A model, with the test that it was refitted for."""
    parts = [model_label(fit.name)]
    if isinstance(fit, PairedFit) and fit.test != BASELINE:
        further = fit.against not in (None, analysis.reference_of(fit.test))
        against = " " + say("against {model}", model=model_label(fit.against or "")) if further else ""
        parts.append(say("in the test of {tests}", tests=model_label(fit.test) + against))
    return ", ".join([*parts, *([say("by REML")] if fit.reml else [])])


def fit_tables(analysis: AnalysisRecord, fits: list[tuple[str, FitRecord]]) -> dict[str, Table]:
    """The coefficients and random effects of some fits. One fit alone needs no column for its name."""

    def gathered(key: str) -> list[SimpleNamespace]:
        return [
            SimpleNamespace(model=name, **vars(row), converged=fit.converged, singular=fit.singular)
            for name, fit in fits
            for row in getattr(fit, key)
        ]

    labels, unit = {name: flagged(fit_label(fit, analysis), fit) for name, fit in fits}, response_unit(analysis)
    label = cache(lambda term, source=None: term_label(term, analysis, source))
    model, fixed = {say("Model"): cell("model", labels.get)} if len(fits) > 1 else {}, gathered("fixed")
    group, dispersion = {say("Group"): cell("group", label)}, retold(family_named(analysis.family).dispersion or "")
    return {
        "coefficients": make_table(
            say("Coefficients"),
            fixed,
            model | {say("Term"): lambda row: label(row.term, row.source)},
            estimate_columns()
            | t_test(fixed, 0)
            | P
            | {say("For one SD"): cell("per_sd", number), "VIF": rounded("vif")},
            say(
                "Estimates are in {unit}, and p-values are not corrected. VIF is the variance inflation factor.",
                unit=unit,
            ),
        ),
        "thresholds": make_table(
            say("Thresholds"),
            gathered("thresholds"),
            model | {say("Between"): cell("term")},
            estimate_columns(),
            say("Estimates are in log-odds."),
        ),
        "dispersion": make_table(
            say("Dispersion"),
            gathered("dispersion"),
            model | {say("Term"): cell("term", label)},
            estimate_columns(),
            say("These are coefficients of the logarithm of the {dispersion}.", dispersion=dispersion),
        ),
        "random_effects": make_table(
            say("Random effects"),
            gathered("random"),
            model | group | {say("Effect"): cell("term", label)},
            {say("Levels"): rounded("n_levels", 0), say("SD"): cell("sd", number)},
        ),
        "random_correlations": make_table(
            say("Correlations of random effects"),
            gathered("correlations"),
            model | group | {say("Effects"): cell("terms", lambda terms: listed(map(label, terms)))},
            {say("Correlation"): cell("correlation", fraction)},
        ),
    }
