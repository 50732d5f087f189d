"""The tables of a factorial experiment."""

from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

from wordcost.report.sections.design_prose import coding, difference_scale, shown_scale
from wordcost.report.style.table import CORRECTED, Cell, P, Table, cell, interval, make_table, rounded
from wordcost.report.style.wording import (
    FAMILIES_OF_TESTS,
    capital,
    decimals,
    flagged,
    listed,
    number,
    random_part,
    response_unit,
)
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
    errors = f"within participants over {listed(design.within)}" if design.within else "over participants"
    title = f"Mean {design.measure_label} by condition and region"
    note = f"In {unit}, after exclusions. In brackets are standard errors {errors}."
    note += f" A condition gives its levels of {listed(design.factors)}." if len(design.factors) > 1 else ""
    if len(design.conditions) > _MOST_COLUMNS:
        text = {"Condition": cell("condition"), "Region": cell("region")}
        table = make_table(title, design.means, text, {"Mean": shown}, note)
    else:
        columns = {one.condition: column(one.condition) for one in design.conditions}
        table = make_table(title, design.regions, {"": str}, columns, note)
    records = [SimpleNamespace(**row.model_dump(exclude={"levels"})) for row in design.means]
    return replace(table, records=records)


def _conditions(design: Design) -> Table:
    numbers = {"Trials": rounded("n_trials", 0)}
    if any(row.accuracy is not None for row in design.conditions):
        numbers["Accuracy (%)"] = cell("accuracy", lambda share: None if share is None else decimals(100 * share))
    numbers |= {"Rows": rounded("n_rows_read", 0), "Excluded (%)": lambda row: decimals(100 * row.share_lost)}
    reasons = sum(
        (Counter({line.reason: line.rows for line in row.ledger}) for row in design.conditions), Counter[str]()
    )
    why = "; ".join(f"{reason}: {n:,}" for reason, n in reasons.most_common())
    note = (
        f"Trials and accuracy are counted before exclusions, and rows over all the regions. Excluded: {why or 'none'}."
    )
    text = {capital(", ".join(design.factors)): cell("condition")}
    title = f"{'Accuracy and exclusions' if 'Accuracy (%)' in numbers else 'Exclusions'} by condition"
    table = make_table(title, design.conditions, text, numbers, note)
    return replace(table, records=[SimpleNamespace(**row.model_dump(exclude={"ledger"})) for row in design.conditions])


def factorial_tables(analysis: AnalysisRecord) -> dict[str, Table]:
    """Those of one region's tests."""
    if not (factorial := analysis.factorial):
        return {}
    fit, is_f = analysis.fit_of(BASELINE), any(row.test == "F" for row in factorial.terms)
    numbers = {"F" if is_f else "χ²": rounded("statistic", 2), "df": cell("df")}
    numbers |= {"Denominator df": rounded("df_denominator")} if is_f else {}
    note = (
        f"Type III tests. {coding(factorial.factors)}. The random effects were {random_part(fit.formula)}. A term's "
        f"corrected p allows for its tests {FAMILIES_OF_TESTS[analysis.holm_family]}, by Holm's method."
    )
    title = flagged("Tests of the design", fit)
    return {
        "design_tests": make_table(title, factorial.terms, {"Term": cell("term")}, numbers | CORRECTED, note),
        "design_differences": _differences("Differences between conditions", factorial.differences, analysis),
        "simple_effects": _differences("Simple effects", factorial.simple_effects, analysis),
    }


def _differences(title: str, rows: list[CellDifference], analysis: AnalysisRecord) -> Table:
    (scale, unit), lines = difference_scale(analysis), []
    for row in rows:
        sides = [f"{one} − {other}" for one, other in row.sides.values()]
        between = sides[0] if len(sides) == 1 else " × ".join(f"({side})" for side in sides)
        within = ", ".join(f"{name} = {level}" for name, level in row.within.items())
        labels = {"term": row.term, "between": between, "within": within}
        lines.append(SimpleNamespace(**labels, **row.model_dump(exclude={"term", "sides", "within"})))

    def size(value: float | None) -> str:
        return "" if value is None else number(scale * value)

    text = {"Term": cell("term"), "Between": cell("between")}
    text |= {"Within": cell("within")} if any(row.within for row in rows) else {}
    numbers = {
        f"Difference ({unit})": cell("response_estimate", size),
        "95% interval": lambda row: f"[{size(row.response_lower)}, {size(row.response_upper)}]",
    }
    note = "From the model, with other factors averaged over. Among three levels or more, p and intervals are Tukey's."
    if any(row.estimate != row.response_estimate for row in rows):
        numbers[f"In {response_unit(analysis)}"] = lambda row: f"{number(row.estimate)} {interval(row)}"
        note += f" The tests are in {response_unit(analysis)}; differences in {unit} are transformed back."
        if any(len(row.sides) > 1 for row in rows):
            note += " An interaction may exist on one scale and not on the other."
    is_z = all(row.df is None for row in rows)
    test = {"z": rounded("statistic", 2)} if is_z else {"df": rounded("df"), "t": rounded("statistic", 2)}
    return make_table(title, lines, text, numbers | test | P, f"{note} No p is otherwise corrected.")
