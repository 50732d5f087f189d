"""The tables of a report, defined once for HTML, LaTeX, Word and Markdown. CSV files get the unrounded numbers."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

from wordcost.models.fit.grid import CURVE_POINTS
from wordcost.report.checks.section import sections_of
from wordcost.report.sections.design_tables import design_tables, factorial_tables
from wordcost.report.sections.fit_tables import fit_tables
from wordcost.report.style.notes import definition_in_words, reason_in_words
from wordcost.report.style.table import (
    Cell,
    P,
    Table,
    cell,
    column_cell,
    corrected_columns,
    estimate_columns,
    f_test,
    gain_columns,
    interval,
    interval_column,
    make_table,
    model_cell,
    pair_columns,
    rounded,
)
from wordcost.report.style.wording import (
    CHOICES,
    at_words,
    choice_label,
    decimals,
    family_of_tests,
    flagged,
    flags,
    fraction,
    gain_axis,
    heading,
    listed,
    named,
    number,
    pair,
    response_unit,
    sd_axis,
    unit_axis,
    whole,
)
from wordcost.report.synthesis.tables import synthesis_tables
from wordcost.report.voice.labels import capital, cell_label, level_label, model_label, unit_of, units
from wordcost.report.voice.messages import say
from wordcost.report.voice.stored import retold
from wordcost.report.voice.terms import term_label
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import CorpusRecord
from wordcost.results.curves import Curve
from wordcost.results.design import Design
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
        "smooths": _smooths(part),
        "terms": _terms(part),
        "ledger": _ledger(part),
        "ledger_by_condition": _ledger_by_condition(part),
        "best_model": replace(
            coefficients, title=say("Coefficients of {model}", model=flagged(named(best.name), best))
        ),
        **fit_tables(part, part.every_fit()),
        **{section.name: section.table(rows, part) for section, rows in sections_of(part)},
    }
    return {name: table for name, table in found.items() if table.rows}


def caption(table: Table, part: Part) -> str:
    """A table's title when it stands alone."""
    return f"{table.title}{'' if table.title.endswith('?') else '.'} {heading(part)}"


def definitions(corpus: CorpusRecord, analysis: AnalysisRecord) -> Table:
    """What each predictor's column is. This is where a reader can find the name that a study's formulas give it."""
    text = {
        say("Predictor"): column_cell("name", analysis),
        say("Name in formulas"): cell("name"),
        say("Unit"): cell("unit", units),
        say("Definition"): cell("description", definition_in_words),
        say("Over a region"): cell("combine", retold),
        say("Uses only text already read"): cell(
            "incremental", lambda is_so: say("yes") if is_so else say("not declared")
        ),
    }
    return make_table(say("Predictors"), corpus.columns, text, {})


def _model(analysis: AnalysisRecord) -> dict[str, Cell]:
    return {say("Model"): lambda row: flagged(model_label(row.model), analysis.fit_of(row.model))}


def _comparison(analysis: AnalysisRecord) -> Table:
    ranking = {say("Parameters"): cell("n_parameters"), say("Log-likelihood"): rounded("log_likelihood", 2)}
    ranking |= {"AIC": rounded("aic"), "ΔAIC": rounded("delta_aic")}
    ranking |= {say("Weight"): cell("akaike_weight", partial(fraction, places=3)), "BIC": rounded("bic")}
    note = say(
        "The models were fitted by maximum likelihood to the same {n} {rows}{slopes}. AIC and BIC are the Akaike and "
        "the Bayesian information criterion, of which less is better. Weight is the Akaike weight.",
        n=whole(analysis.models[0].n_rows),
        rows=say("word means") if analysis.word_means else say("rows"),
        slopes=say(", without the slopes that each test adds") if analysis.paired_models else "",
    )
    if ceiling := analysis.ceiling:
        ranking[say("R² of means")] = cell("r2_of_means", partial(fraction, places=3))
        ranking[say("Ceiling")] = lambda _: fraction(ceiling.reliability, 3)
        note += " " + say(
            "R² is the share of the variance of the {n} regions' means that the fixed effects explain. The ceiling is "
            "the share that is not noise, from split halves of the readers.",
            n=whole(ceiling.n_regions),
        )
    return make_table(say("Model comparison"), analysis.comparison, {say("Model"): model_cell("name")}, ranking, note)


def _tests(analysis: AnalysisRecord) -> Table:
    by_f = f_test(analysis.tests)
    notes = [
        say("Each test refits its two models with slopes for the terms in which they differ.")
        if analysis.paired_models
        else "",
        say("Nested models are tested by F on a REML refit, where there is an F.")
        if by_f
        else say("Nested models are tested by their likelihood ratio."),
        say("A corrected p allows for all the tests {family}, by Holm's method.", family=family_of_tests(analysis)),
    ]
    numbers = gain_columns() | by_f | corrected_columns()
    return make_table(say("Tests of models"), analysis.tests, pair_columns(), numbers, " ".join(notes).strip())


def _rivals(analysis: AnalysisRecord) -> Table:
    numbers = {gain_axis(): cell("gain", lambda gain: number(1000 * gain))} | interval_column(1000)
    note = say(
        "Neither model of a pair contains the other. The gain is in log-likelihood, and its two-sided paired test has "
        "errors clustered by {units}.",
        units=listed(dict.fromkeys(retold(unit) for rival in analysis.rivals for unit in rival.units)),
    )
    return make_table(
        say("Models that are not nested"), analysis.rivals, pair_columns(), numbers | corrected_columns(), note
    )


def _effects(analysis: AnalysisRecord) -> Table:
    text = _model(analysis) | {say("Predictor"): column_cell("predictor", analysis)}
    text[say("Unit")] = cell("predictor", partial(unit_of, analysis=analysis))
    size = {unit_axis(analysis): cell("estimate", number)} | interval_column()
    size[sd_axis(analysis)] = lambda row: f"{number(row.per_sd)} {interval(row, row.sd)}"
    spill = (
        say("Each effect is summed with its spill-over.") if any(len(row.terms) > 1 for row in analysis.effects) else ""
    )
    note = (
        f"{spill} {say('The p-values are not corrected.')} {say('CI = confidence interval; SD = standard deviation.')}"
    )
    return make_table(say("Effects"), analysis.effects, text, size | P, note.strip())


def _differences(analysis: AnalysisRecord) -> Table:
    def between(sides: dict[str, list[str]]) -> str:
        return " × ".join(
            pair(term_label(name, analysis), f"{level_label(high, name)} − {level_label(low, name)}")
            for name, (low, high) in sides.items()
        )

    size = {say("Difference ({unit})", unit=response_unit(analysis)): cell("estimate", number)} | interval_column()
    note = say("These do not depend on how the conditions are coded. × marks a difference of differences.")
    text = _model(analysis) | {say("Between"): cell("sides", between)}
    return make_table(
        say("Differences"), analysis.differences, text, size | P, f"{note} {say('The p-values are not corrected.')}"
    )


def _smooths(analysis: AnalysisRecord) -> Table:
    rows = [
        SimpleNamespace(
            model=fit.name, **row.model_dump(exclude={"grid"}), converged=fit.converged, singular=fit.singular
        )
        for fit in (analysis.fit_of(one.name) for one in analysis.models)
        for row in fit.smooths
    ]
    numbers = {
        say("Effective df"): rounded("edf", 2),
        say("Reference df"): rounded("df", 2),
        say("Statistic"): rounded("statistic", 2),
    }
    note = say(
        "A smooth with one effective degree of freedom is a straight line. Its test, which is not corrected, is "
        "against no effect: F, or χ² for counts and ratings."
    )
    text = {say("Model"): model_cell(), say("Smooth"): column_cell("term", analysis)}
    return make_table(say("Smooths"), rows, text, numbers | P, note)


def _terms(analysis: AnalysisRecord) -> Table:
    rows = [
        SimpleNamespace(model=one.model, term=one.term, kind=one.kind, **vars(point))
        for one in analysis.term_effects
        for i, point in enumerate(one.points)
        if one.kind != "curve" or i % CURVE_POINTS % _CURVE_STEP == 0
    ]
    text = _model(analysis) | {
        say("Term"): column_cell("term", analysis),
        say("At"): cell("at", partial(at_words, analysis=analysis)),
        say("Value"): cell("kind", lambda kind: say("slope") if kind == "slope" else say("mean")),
    }
    note = say("Values are in {unit}; a slope is for one unit.", unit=response_unit(analysis))
    note += " " + say("Other numbers are at their means, and factors are averaged over.")
    table = make_table(say("Means and slopes of terms"), rows, text, estimate_columns(), note)
    for row in rows:  # The file keeps the study's own names, as it does elsewhere.
        row.at = ", ".join(f"{name} = {one if isinstance(one, str) else f'{one:.4g}'}" for name, one in row.at.items())
    return table


def _fate(reason: str, analysis: AnalysisRecord) -> str:
    return pair(say("Excluded"), reason_in_words(reason, analysis))


def _ledger(analysis: AnalysisRecord) -> Table:
    text = {"": cell("reason", partial(_fate, analysis=analysis))}
    lines = make_table(say("Rows read, excluded and used"), analysis.ledger, text, {say("Rows"): rounded("rows", 0)})
    first, last = [say("Read"), whole(analysis.n_rows_read)], [say("Used"), whole(analysis.n_rows)]
    return replace(lines, rows=[first, *lines.rows, last])


def _ledger_by_condition(analysis: AnalysisRecord) -> Table:
    rows, shown = [], {"Read": say("Read"), "Used": say("Used")}
    for one in analysis.ledger_by_condition:
        lost = {f"Excluded: {line.reason}": line for line in one.ledger}
        shown |= {key: _fate(line.reason, analysis) for key, line in lost.items()}
        counts = {"Read": one.n_rows_read, **{key: line.rows for key, line in lost.items()}, "Used": one.n_rows}
        rows += [
            SimpleNamespace(condition=one.condition, reason=reason, rows=n, share=n / one.n_rows_read)
            for reason, n in counts.items()
        ]
    factors = analysis.factorial.factors if analysis.factorial else {}
    text = {say("Condition"): cell("condition", partial(cell_label, factors=factors)), "": cell("reason", shown.get)}
    numbers = {say("Rows"): rounded("rows", 0), "%": cell("share", lambda share: decimals(100 * share))}
    return make_table(say("Rows by condition"), rows, text, numbers)


def _specifications(curve: Curve) -> Table:
    rows = curve.specifications
    varying = [key for key in CHOICES if len({getattr(row, key) for row in rows}) > 1] or ["measure"]
    choices = {capital(say(CHOICES[key])): cell(key, partial(choice_label, key, curve=curve)) for key in varying}
    if any(row.error or flags(row) for row in rows):
        choices[say("Fit")] = lambda row: row.error or flags(row)
    effect, note = dict[str, Cell](), say("The p-values are not corrected.")
    if curve.column:
        effect = {say("Effect"): cell("estimate", number), **interval_column()}
        effect[say("Standardised effect")] = cell("standardised", partial(number, digits=2))
        scales = say(
            "An effect is for one unit, with its spill-over, in the measure's units, their logarithm or reciprocal, or "
            "log-odds. The standardised effect is in SD of the response for one SD of the predictor."
        )
        note = f"{scales} {note}"
    numbers = {say("Rows"): rounded("n_rows", 0)} | effect | {say("AIC gain"): rounded("aic_gain")} | P
    return make_table(say("Specifications"), rows, choices, numbers, note)
