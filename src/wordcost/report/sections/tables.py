"""The tables of a report, defined once for HTML, LaTeX, Word and Markdown. CSV files get the unrounded numbers."""

from dataclasses import replace

from wordcost.report.sections.check_tables import check_tables
from wordcost.report.style.table import (
    CORRECTED,
    ESTIMATE,
    GAIN,
    PAIR,
    P,
    Table,
    cell,
    interval,
    make_table,
    rounded,
    with_flags,
)
from wordcost.report.style.wording import (
    CHOICES,
    Fields,
    capital,
    every_fit,
    fit_of,
    flagged,
    flags,
    heading,
    named,
    number,
    response_unit,
)


def tables(part: Fields) -> dict[str, Table]:
    """The tables of an analysis or of a specification curve that have rows, by the end of their files' names."""
    found = {"specifications": _specifications(part)} if "specifications" in part else _main(part) | check_tables(part)
    return {name: table for name, table in found.items() if table.rows}


def caption(table: Table, part: Fields) -> str:
    """A table's title when it stands alone."""
    return f"{table.title}{'.' * (table.title[-1] != '?')} {heading(part)}."


def definitions(corpus: Fields) -> Table:
    """What each predictor's column is."""
    read = cell("incremental", {True: "yes", False: "not declared"}.get)
    text = {"Column": cell("name"), "Unit": cell("unit"), "Definition": cell("description")}
    return make_table("Predictors", corpus["columns"], text, {"Only text already read": read})


def _main(analysis: Fields) -> dict[str, Table]:
    unit, paired = response_unit(analysis), bool(analysis["paired_models"])
    ranking = {
        "Parameters": cell("n_parameters"),
        "Log-likelihood": rounded("log_likelihood", 2),
        "AIC": rounded("aic"),
    }
    ranking |= {"ΔAIC": rounded("delta_aic"), "Weight": rounded("akaike_weight", 3), "BIC": rounded("bic")}
    effect = {
        "Model": lambda row: flagged(row["model"], fit_of(analysis, row["model"])),
        "Predictor": cell("predictor"),
        "Unit": cell("predictor", analysis["units"].get),
    }
    size = {
        f"Effect ({unit})": cell("estimate", number),
        "95% interval": interval,
        "For one SD": cell("per_sd", number),
    }
    ledger = make_table(
        "Rows", analysis["ledger"], {"": cell("reason", "Excluded: {}".format)}, {"Rows": rounded("rows", 0)}
    )
    ledger.rows[:] = [["Read", f"{analysis['n_rows_read']:,}"], *ledger.rows, ["Used", f"{analysis['n_rows']:,}"]]
    best = fit_of(analysis, analysis["chosen"])
    coefficients = fit_tables(analysis, [(best["name"], best)])["coefficients"]
    return {
        "comparison": make_table(
            "Model comparison",
            analysis["comparison"],
            {"Model": with_flags("name")},
            ranking,
            f"Fitted by maximum likelihood to the same {analysis['n_rows']:,} rows"
            + ", without the slopes that each test adds" * paired
            + ". Weight is the Akaike weight.",
        ),
        "tests": make_table(
            "Tests",
            analysis["tests"],
            PAIR,
            GAIN | CORRECTED,
            "Each test refits its two models with slopes for the terms in which they differ. " * paired
            + "Likelihood-ratio tests of nested models, with Holm's correction over all such tests in the study.",
        ),
        "effects": make_table(
            "Effects",
            analysis["effects"],
            effect,
            size | P,
            "For one unit of the predictor"
            + ", summed with its spill-over" * any(len(row["terms"]) > 1 for row in analysis["effects"])
            + ". These p-values are not corrected.",
        ),
        "ledger": ledger,
        "best_model": replace(coefficients, title=f"Coefficients of {flagged(named(best['name']), best)}"),
    } | fit_tables(analysis, every_fit(analysis))


def fit_tables(analysis: Fields, fits: list[tuple[str, Fields]]) -> dict[str, Table]:
    """The coefficients and random effects of some fits. One fit alone needs no column for its name."""

    def gathered(key: str) -> list[Fields]:
        states = [{"converged": fit["converged"], "singular": fit["singular"]} for _, fit in fits]
        return [
            {"model": name} | row | state for (name, fit), state in zip(fits, states, strict=True) for row in fit[key]
        ]

    model, fixed = {"Model": with_flags("model")} if len(fits) > 1 else {}, gathered("fixed")
    is_z = all(row["df"] is None for row in fixed)
    test = {"z": rounded("statistic", 2)} if is_z else {"df": rounded("df", 0), "t": rounded("statistic", 2)}
    spread = {"Levels": rounded("n_levels", 0), "SD": cell("sd", number)}
    return {
        "coefficients": make_table(
            "Coefficients",
            fixed,
            model | {"Term": cell("term")},
            {"Estimate": cell("estimate", number)} | ESTIMATE | test | P | {"VIF": rounded("vif")},
            f"Estimates are in {response_unit(analysis)}, and p-values are not corrected. "
            "VIF is the variance inflation factor.",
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


def _specifications(curve: Fields) -> Table:
    rows = curve["specifications"]
    varying = [key for key in CHOICES if len({row[key] for row in rows}) > 1] or ["measure"]
    choices = {capital(CHOICES[key]): cell(key) for key in varying}
    if any(row["error"] or flags(row) for row in rows):
        choices["Fit"] = lambda row: row["error"] or flags(row)
    effect = {"Effect": cell("estimate", number), "95% interval": interval} if curve["column"] else {}
    note = "An effect is for one unit, with its spill-over, in the measure's units, their logarithm or log-odds. "
    numbers = {"Rows": rounded("n_rows", 0)} | effect | {"AIC gain": rounded("aic_gain")} | P
    return make_table("Specifications", rows, choices, numbers, note * bool(effect) + "The p-values are not corrected.")
