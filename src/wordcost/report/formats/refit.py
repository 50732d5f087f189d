"""An analysis's table and an R script that refits its models in lme4, glmmTMB, ordinal or mgcv."""

from pathlib import Path

import pandas as pd

from wordcost.models.formula.algebra import Terms, is_smooth
from wordcost.models.formula.contrasts import level_name
from wordcost.models.formula.expression import Node
from wordcost.models.formula.terms import Formula
from wordcost.report.formats.r_code import Export, string, template
from wordcost.results.analysis import AnalysisRecord


def write_refit(analysis: AnalysisRecord, rows: pd.DataFrame, folder: Path) -> None:
    """Write `ID.R` and `ID.tsv.gz`."""
    fits = analysis.every_fit()
    formulas = [fit.specification for _, fit in fits]
    export, first = Export(formulas, rows), formulas[0]
    models = [
        f"  list(name = {string(name)}, wordcost = {fit.log_likelihood!r}, reml = {level_name(fit.reml)},\n"
        f"       {_model(formula, export)})"
        for (name, fit), formula in zip(fits, formulas, strict=True)
    ]
    heading = ["# Refits the models of one wordcost analysis in R, and compares the log-likelihoods."]
    body = [
        f"family <- {string(analysis.family)}",
        f"rows$.weights <- {f'rows${export.names[first.weights]}' if first.weights else 1}",
        f"dispersion <- {f'~ {export.terms(first.dispersion)}' if first.dispersion else 'NULL'}",
        "models <- list(\n" + ",\n".join(models) + "\n)\n",
        template("refit.R"),
    ]
    export.write(
        folder / f"{analysis.id}.R", heading + (["# The data are simulated."] if analysis.simulated else []), body
    )


def _model(formula: Formula, export: Export) -> str:
    """mgcv has no correlated effects, and other bases than `cr` differ from ours, so such a model is not the `same`."""
    smooths = [term[0] for term in formula.fixed.terms if is_smooth(term)]
    if not smooths and not any(term.smooth for term in formula.random):
        return f"smooth = FALSE, same = TRUE, formula = {export.node(formula.response)} ~ {export.right_side(formula)}"
    random = []
    for part in [part for term in formula.random for part in term.uncorrelated()]:
        slopes = [export.node(node) for term in part.effects.terms for node in term]
        groups = [export.names[name] for name in part.group]
        random.append(export.random(part) if part.smooth else f's({", ".join([*groups, *slopes])}, bs = "re")')
    cubic = Node("text", "cr")
    same = all(term.effects == Terms(True, ()) for term in formula.random)
    same = same and all((node.keyword("bs") or (cubic if node.value == "te" else None)) == cubic for node in smooths)
    written = f"{export.node(formula.response)} ~ {export.right_side(formula, random)}"
    return f"smooth = TRUE, same = {level_name(same)}, formula = {written}"
