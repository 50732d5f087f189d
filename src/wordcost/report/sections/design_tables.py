"""The tables of a factorial experiment."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

from wordcost.report.sections.design_prose import coding, difference_scale, lost_rows, shown_scale
from wordcost.report.style.formulas import random_part
from wordcost.report.style.notes import reasons_in_words
from wordcost.report.style.table import (
    Cell,
    P,
    Table,
    cell,
    column_cell,
    corrected_columns,
    interval,
    make_table,
    rounded,
    t_test,
    term_test,
)
from wordcost.report.style.wording import (
    at_words,
    bracketed,
    decimals,
    factors_of,
    family_of_tests,
    flagged,
    listed,
    number,
    response_unit,
)
from wordcost.report.voice.labels import capital, cell_label, label_of, level_label, measure_label
from wordcost.report.voice.messages import say
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.design import CellDifference, CellMean, Design
from wordcost.results.fits import BASELINE

# With more conditions than this, a column for each would not fit on a page.
_MOST_COLUMNS = 8


def design_tables(design: Design) -> dict[str, Table]:
    """The means, and each condition's accuracy and exclusions."""
    return {"means_by_region": _means(design), "conditions": _conditions(design)}


def _means(design: Design) -> Table:
    scale, unit = shown_scale(design)

    def shown(row: CellMean | None) -> str:
        error = f" ({number(scale * row.std_error, 2)})" if row and row.std_error is not None else ""
        return f"{number(scale * row.mean)}{error}" if row else ""

    def column(condition: str) -> Cell:
        return lambda region: shown(cells.get((region, condition)))

    cells = {(row.region, row.condition): row for row in design.means}
    within = listed(label_of(name, design) for name in design.within)
    errors = say("within participants over {factors}", factors=within) if within else say("over participants")
    title = say("Mean {measure} by condition and region", measure=measure_label(design))
    note = say(
        "Means are in {unit}, after exclusions. In brackets are standard errors {errors}.", unit=unit, errors=errors
    )
    if len(design.factors) > 1:
        note += " " + say("A condition gives its levels of {factors}.", factors=factors_of(design))
    condition = partial(cell_label, factors=design.factors)
    columns = {condition(one.condition): column(one.condition) for one in design.conditions}
    if len(columns) > _MOST_COLUMNS or len(columns) < len(design.conditions):
        text = {say("Condition"): cell("condition", condition), say("Region"): cell("region", level_label)}
        table = make_table(title, design.means, text, {say("Mean"): shown}, note)
    else:
        table = make_table(title, design.regions, {"": level_label}, columns, note)
    records = [SimpleNamespace(**row.model_dump(exclude={"levels"})) for row in design.means]
    return replace(table, records=records)


def _conditions(design: Design) -> Table:
    numbers, title = {say("Trials"): rounded("n_trials", 0)}, say("Exclusions by condition")
    if any(row.accuracy is not None for row in design.conditions):
        numbers[say("Accuracy (%)")] = cell("accuracy", lambda share: None if share is None else decimals(100 * share))
        title = say("Accuracy and exclusions by condition")
    numbers |= {say("Rows"): rounded("n_rows_read", 0), say("Excluded (%)"): lambda row: decimals(100 * row.share_lost)}
    note = say(
        "Trials and accuracy are counted before exclusions, and rows over all the regions. Excluded: {reasons}.",
        reasons=reasons_in_words(lost_rows(design).most_common(), design) or say("none"),
    )
    header = capital(", ".join(label_of(name, design) for name in design.factors))
    text = {header: cell("condition", partial(cell_label, factors=design.factors))}
    table = make_table(title, design.conditions, text, numbers, note)
    return replace(table, records=[SimpleNamespace(**row.model_dump(exclude={"ledger"})) for row in design.conditions])


def factorial_tables(analysis: AnalysisRecord) -> dict[str, Table]:
    """Those of one region's tests."""
    if not (factorial := analysis.factorial):
        return {}
    fit, terms = analysis.fit_of(BASELINE), factorial.terms
    note = say(
        "The tests are of type III. {coding}. The model had {random}. A term's corrected p allows for its tests "
        "{family}, by Holm's method.",
        coding=coding(factorial.factors),
        random=random_part(fit.formula, analysis),
        family=family_of_tests(analysis),
    )
    title, text = flagged(say("Tests of the design"), fit), {say("Term"): column_cell("term", analysis)}
    return {
        "design_tests": make_table(title, terms, text, term_test(terms) | corrected_columns(), note),
        "design_differences": _differences(say("Differences between conditions"), factorial.differences, analysis),
        "simple_effects": _differences(say("Simple effects"), factorial.simple_effects, analysis),
    }


def _differences(title: str, rows: list[CellDifference], analysis: AnalysisRecord) -> Table:
    (scale, unit), model_unit = difference_scale(analysis), response_unit(analysis)

    def between(row: CellDifference, show: Callable[[str, str], str]) -> str:
        sides = [f"{show(one, name)} − {show(other, name)}" for name, (one, other) in row.sides.items()]
        return sides[0] if len(sides) == 1 else " × ".join(f"({side})" for side in sides)

    def size(value: float | None) -> str:
        return "" if value is None else number(scale * value)

    text: dict[str, Cell] = {
        say("Term"): column_cell("term", analysis),
        say("Between"): partial(between, show=level_label),
    }
    if any(row.within for row in rows):
        text[say("Within")] = cell("within", partial(at_words, analysis=analysis))
    numbers: dict[str, Cell] = {
        say("Difference ({unit})", unit=unit): cell("response_estimate", size),
        say("95% CI"): lambda row: bracketed(size(row.response_lower), size(row.response_upper)),
    }
    notes = [
        say(
            "Estimates are the model's, with other factors averaged over. Among three levels or more, p and "
            "intervals are Tukey's."
        )
    ]
    if any(row.estimate != row.response_estimate for row in rows):
        numbers[say("In {unit}", unit=model_unit)] = lambda row: f"{number(row.estimate)} {interval(row)}"
        notes.append(
            say("The tests are in {scale}; differences in {unit} are transformed back.", scale=model_unit, unit=unit)
        )
        if any(len(row.sides) > 1 for row in rows):
            notes.append(say("An interaction may exist on one scale and not on the other."))
    note = " ".join([*notes, say("No p is otherwise corrected.")])
    records = [
        SimpleNamespace(
            term=row.term,
            between=between(row, lambda level, _: level),
            within=", ".join(f"{name} = {level}" for name, level in row.within.items()),
            **row.model_dump(exclude={"term", "sides", "within"}),
        )
        for row in rows
    ]
    return replace(make_table(title, rows, text, numbers | t_test(rows, 1) | P, note), records=records)
