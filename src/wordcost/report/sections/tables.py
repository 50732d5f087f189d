"""The tables of a report, defined once for HTML, LaTeX, Word and Markdown. CSV files get the unrounded numbers."""

from dataclasses import replace
from types import SimpleNamespace

from wordcost.models.families import family_named
from wordcost.models.fit.grid import CURVE_POINTS
from wordcost.report.checks.section import sections_of
from wordcost.report.sections.design_tables import design_tables, factorial_tables
from wordcost.report.style.table import (
    CORRECTED,
    ESTIMATE,
    GAIN,
    PAIR,
    Cell,
    P,
    Table,
    cell,
    f_test,
    interval,
    make_table,
    rounded,
    with_flags,
)
from wordcost.report.style.wording import (
    CHOICES,
    FAMILIES_OF_TESTS,
    at_words,
    capital,
    decimals,
    flagged,
    flags,
    heading,
    listed,
    named,
    number,
    response_unit,
)
from wordcost.report.synthesis.tables import synthesis_tables
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import CorpusRecord
from wordcost.results.curves import Curve
from wordcost.results.design import Design
from wordcost.results.fits import FitRecord
from wordcost.results.study import Part
from wordcost.results.synthesis import Synthesis

# Of a curve's points, the table shows every so many.
_CURVE_STEP = 10


def tables(part: Part) -> dict[str, Table]:
    """Those of its tables that have rows, by the end of their files' names."""
    if isinstance(part, Synthesis):
        return synthesis_tables(part)
    if isinstance(part, Curve):
        return {"specifications": _specifications(part)}
    if isinstance(part, Design):
        return design_tables(part)
    best = part.fit_of(part.chosen)
    coefficients = fit_tables(part, [(best.name, best)])["coefficients"]
    found = {
        **factorial_tables(part),
        "comparison": _comparison(part),
        "tests": _tests(part),
        "rivals": _rivals(part),
        "effects": _effects(part),
        "differences": _differences(part),
        "smooths": _smooths([(fit.name, part.fit_of(fit.name)) for fit in part.models]),
        "terms": _terms(part),
        "ledger": _ledger(part),
        "ledger_by_condition": _ledger_by_condition(part),
        "best_model": replace(coefficients, title=f"Coefficients of {flagged(named(best.name), best)}"),
        **fit_tables(part, part.every_fit()),
        **{section.name: section.table(rows, part) for section, rows in sections_of(part)},
    }
    return {name: table for name, table in found.items() if table.rows}


def caption(table: Table, part: Part) -> str:
    """A table's title when it stands alone."""
    return f"{table.title}{'' if table.title.endswith('?') else '.'} {heading(part)}."


def definitions(corpus: CorpusRecord) -> Table:
    """What each predictor's column is."""
    read = cell("incremental", {True: "yes", False: "not declared"}.get)
    text = {"Column": cell("name"), "Unit": cell("unit"), "Definition": cell("description")}
    text["Over a region"] = cell("combine")
    return make_table("Predictors", corpus.columns, text, {"Only text already read": read})


def _model(analysis: AnalysisRecord) -> dict[str, Cell]:
    return {"Model": lambda row: flagged(row.model, analysis.fit_of(row.model))}


def _comparison(analysis: AnalysisRecord) -> Table:
    ranking = {
        "Parameters": cell("n_parameters"),
        "Log-likelihood": rounded("log_likelihood", 2),
        "AIC": rounded("aic"),
    }
    ranking |= {"ΔAIC": rounded("delta_aic"), "Weight": rounded("akaike_weight", 3), "BIC": rounded("bic")}
    slopes = ", without the slopes that each test adds" if analysis.paired_models else ""
    rows = f"{analysis.models[0].n_rows:,} {'word means' if analysis.word_means else 'rows'}"
    note = f"Fitted by maximum likelihood to the same {rows}{slopes}. Weight is the Akaike weight."
    if ceiling := analysis.ceiling:
        ranking |= {"R² of means": rounded("r2_of_means", 3), "Ceiling": lambda _: decimals(ceiling.reliability, 3)}
        note += (
            f" R² is the share of the variance of the {ceiling.n_regions:,} regions' means that the fixed effects "
            "explain. The ceiling is the share that is not noise, from split halves of the readers."
        )
    return make_table("Model comparison", analysis.comparison, {"Model": with_flags("name")}, ranking, note)


def _tests(analysis: AnalysisRecord) -> Table:
    slopes = (
        "Each test refits its two models with slopes for the terms in which they differ. "
        if analysis.paired_models
        else ""
    )
    by_f = f_test(analysis.tests)
    method = (
        "Nested models are tested by F on a REML refit, where there is an F"
        if by_f
        else "Likelihood-ratio tests of nested models"
    )
    note = f"{slopes}{method}, with Holm's correction over all such tests {FAMILIES_OF_TESTS[analysis.holm_family]}."
    return make_table("Tests", analysis.tests, PAIR, GAIN | by_f | CORRECTED, note)


def _rivals(analysis: AnalysisRecord) -> Table:
    def thousands(value: float) -> str:
        return number(1000 * value)

    numbers = {
        "Gain": cell("gain", thousands),
        "95% interval": lambda row: f"[{thousands(row.lower)}, {thousands(row.upper)}]",
    }
    units = listed(dict.fromkeys(f"{unit}s" for rival in analysis.rivals for unit in rival.units))
    note = (
        "Neither model of a pair contains the other. The gain in log-likelihood is in nats for 1,000 rows, with a "
        f"two-sided paired test over {units}."
    )
    return make_table("Models that are not nested", analysis.rivals, PAIR, numbers | CORRECTED, note)


def _effects(analysis: AnalysisRecord) -> Table:
    text = _model(analysis) | {"Predictor": cell("predictor"), "Unit": cell("predictor", analysis.units.get)}
    size = {f"Effect ({response_unit(analysis)})": cell("estimate", number), "95% interval": interval}
    spill = ", summed with its spill-over" if any(len(row.terms) > 1 for row in analysis.effects) else ""
    note = f"For one unit of the predictor{spill}. These p-values are not corrected."
    return make_table("Effects", analysis.effects, text, size | {"For one SD": cell("per_sd", number)} | P, note)


def _differences(analysis: AnalysisRecord) -> Table:
    def between(sides: dict[str, list[str]]) -> str:
        return " × ".join(f"{name}: {high} less {low}" for name, (low, high) in sides.items())

    size = {f"Difference ({response_unit(analysis)})": cell("estimate", number), "95% interval": interval}
    note = (
        "These do not depend on how the conditions are coded. × marks a difference of differences. The p-values "
        "are not corrected."
    )
    return make_table(
        "Differences", analysis.differences, _model(analysis) | {"Between": cell("sides", between)}, size | P, note
    )


def _smooths(fits: list[tuple[str, FitRecord]]) -> Table:
    rows = [
        SimpleNamespace(model=name, **row.model_dump(exclude={"grid"}), converged=fit.converged, singular=fit.singular)
        for name, fit in fits
        for row in fit.smooths
    ]
    numbers = {
        "Effective df": rounded("edf", 2),
        "Reference df": rounded("df", 2),
        "Statistic": rounded("statistic", 2),
    }
    note = (
        "A smooth with one effective degree of freedom is a straight line. Its test, which is not corrected, "
        "is against "
        "no effect: F, or χ² for counts and ratings."
    )
    return make_table("Smooths", rows, {"Model": with_flags("model"), "Smooth": cell("term")}, numbers | P, note)


def _terms(analysis: AnalysisRecord) -> Table:
    rows = [
        SimpleNamespace(model=one.model, term=one.term, kind=one.kind, **vars(point) | {"at": at_words(point.at)})
        for one in analysis.term_effects
        for i, point in enumerate(one.points)
        if one.kind != "curve" or i % CURVE_POINTS % _CURVE_STEP == 0
    ]
    what = cell("kind", lambda kind: "slope" if kind == "slope" else "mean")
    text = _model(analysis) | {"Term": cell("term"), "At": cell("at"), "Value": what}
    note = (
        f"In {response_unit(analysis)}; a slope is for one unit. Other numbers are at their means, and factors "
        "are averaged over."
    )
    return make_table("Means and slopes of terms", rows, text, {"Estimate": cell("estimate", number)} | ESTIMATE, note)


def _ledger(analysis: AnalysisRecord) -> Table:
    lines = make_table(
        "Rows", analysis.ledger, {"": cell("reason", "Excluded: {}".format)}, {"Rows": rounded("rows", 0)}
    )
    return replace(lines, rows=[["Read", f"{analysis.n_rows_read:,}"], *lines.rows, ["Used", f"{analysis.n_rows:,}"]])


def _ledger_by_condition(analysis: AnalysisRecord) -> Table:
    rows = [
        SimpleNamespace(condition=one.condition, reason=reason, rows=n, share=n / one.n_rows_read)
        for one in analysis.ledger_by_condition
        for reason, n in [
            ("Read", one.n_rows_read),
            *((f"Excluded: {x.reason}", x.rows) for x in one.ledger),
            ("Used", one.n_rows),
        ]
    ]
    numbers = {"Rows": rounded("rows", 0), "%": cell("share", lambda share: decimals(100 * share))}
    return make_table("Rows by condition", rows, {"Condition": cell("condition"), "": cell("reason")}, numbers)


def fit_tables(analysis: AnalysisRecord, fits: list[tuple[str, FitRecord]]) -> dict[str, Table]:
    """The coefficients and random effects of some fits. One fit alone needs no column for its name."""

    def gathered(key: str) -> list[SimpleNamespace]:
        return [
            SimpleNamespace(model=name, **vars(row), converged=fit.converged, singular=fit.singular)
            for name, fit in fits
            for row in getattr(fit, key)
        ]

    model, fixed = {"Model": with_flags("model")} if len(fits) > 1 else {}, gathered("fixed")
    is_z = all(row.df is None for row in fixed)
    test = {"z": rounded("statistic", 2)} if is_z else {"df": rounded("df", 0), "t": rounded("statistic", 2)}
    spread = {"Levels": rounded("n_levels", 0), "SD": cell("sd", number)}
    estimate = {"Estimate": cell("estimate", number)} | ESTIMATE
    return {
        "coefficients": make_table(
            "Coefficients",
            fixed,
            model | {"Term": cell("term")},
            estimate | test | P | {"VIF": rounded("vif")},
            f"Estimates are in {response_unit(analysis)}, and p-values are not corrected. "
            "VIF is the variance inflation factor.",
        ),
        "thresholds": make_table(
            "Thresholds", gathered("thresholds"), model | {"Between": cell("term")}, estimate, "In log-odds."
        ),
        "dispersion": make_table(
            "Dispersion",
            gathered("dispersion"),
            model | {"Term": cell("term")},
            estimate,
            f"These are coefficients of the logarithm of the {family_named(analysis.family).dispersion}.",
        ),
        "random_effects": make_table(
            "Random effects", gathered("random"), model | {"Group": cell("group"), "Effect": cell("term")}, spread
        ),
        "random_correlations": make_table(
            "Correlations of random effects",
            gathered("correlations"),
            model | {"Group": cell("group"), "Effects": cell("terms", ", ".join)},
            {"Correlation": rounded("correlation", 2)},
        ),
    }


def _specifications(curve: Curve) -> Table:
    rows = curve.specifications
    varying = [key for key in CHOICES if len({getattr(row, key) for row in rows}) > 1] or ["measure"]
    choices = {capital(CHOICES[key]): cell(key) for key in varying}
    if any(row.error or flags(row) for row in rows):
        choices["Fit"] = lambda row: row.error or flags(row)
    effect = {"Effect": cell("estimate", number), "95% interval": interval} if curve.column else {}
    note = (
        "An effect is for one unit, with its spill-over, in the measure's units, their logarithm or "
        "reciprocal, or log-odds. "
        if effect
        else ""
    )
    numbers = {"Rows": rounded("n_rows", 0)} | effect | {"AIC gain": rounded("aic_gain")} | P
    return make_table("Specifications", rows, choices, numbers, f"{note}The p-values are not corrected.")
