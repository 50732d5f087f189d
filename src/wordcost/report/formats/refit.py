"""An analysis's table and an R script that refits its models in lme4.

A study may come from a stranger, so the script is written from the formulas' trees, never from their text.
"""

import gzip
import inspect
import re
from importlib import resources
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from wordcost.core.storage import writing
from wordcost.models.families import family_named
from wordcost.models.fit.rows import needed_columns
from wordcost.models.formula.algebra import Terms
from wordcost.models.formula.contrasts import level_name
from wordcost.models.formula.expression import Node
from wordcost.models.formula.functions import FUNCTIONS
from wordcost.models.formula.terms import Formula, parse_formula
from wordcost.results.analysis import AnalysisRecord

_RESERVED = re.compile(r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_.*)?|column[0-9]+")


def write_refit(analysis: AnalysisRecord, rows: pd.DataFrame, folder: Path) -> None:
    """Write `ID.R` and `ID.tsv.gz`, which holds the models' columns with every digit."""
    fits = analysis.every_fit()
    formulas = [parse_formula(fit.formula) for _, fit in fits]
    names = {
        name: name if re.fullmatch(r"[A-Za-z][A-Za-z0-9_.]*", name) and not _RESERVED.fullmatch(name) else f"column{i}"
        for i, name in enumerate(needed_columns(formulas), 1)
    }
    table = pa.table({safe: _for_r(rows[name]) for name, safe in names.items()})
    with (
        writing(folder / f"{analysis.id}.tsv.gz") as path,
        path.open("wb") as file,
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed,
    ):
        csv.write_csv(table, packed, csv.WriteOptions(delimiter="\t"))
    renamed = [f"# {safe} is {_string(name)}" for name, safe in names.items() if name != safe]
    types = ",\n".join(f'  {safe} = "{_type(rows[name])}"' for name, safe in names.items())
    models = [
        f"  list(name = {_string(name)}, "
        f"wordcost = {fit.log_likelihood!r}, reml = {level_name(fit.reml)},\n"
        f"       formula = {_formula(formula, names)})"
        for (name, fit), formula in zip(fits, formulas, strict=True)
    ]
    lines = [
        "# Refits the models of one wordcost analysis in lme4, and compares the log-likelihoods.",
        *(["# The data are simulated."] if analysis.simulated else []),
        *renamed,
        f"file <- {_string(analysis.id + '.tsv.gz')}",
        f"types <- c(\n{types}\n)",
        f"family <- {'NULL' if family_named(analysis.family).is_linear else _string(analysis.family)}",
        "models <- list(\n" + ",\n".join(models) + "\n)\n",
        (resources.files(__package__) / "templates" / "refit.R").read_text("utf-8"),
    ]
    with writing(folder / f"{analysis.id}.R") as path:
        path.write_text("\n".join(lines), "utf-8")


def _type(values: pd.Series) -> str:
    return (
        "logical"
        if pd.api.types.is_bool_dtype(values)
        else "numeric"
        if pd.api.types.is_numeric_dtype(values)
        else "character"
    )


def _for_r(values: pd.Series) -> pa.Array:
    if _type(values) != "character":
        return pa.array(values)
    codes, levels = pd.factorize(values)
    return pa.array(list(map(level_name, levels))).take(codes)


def _string(text: str) -> str:
    """In plain ASCII, so that R reads it alike in every locale."""
    return '"' + re.sub(r"[^ !#-\[\]-~]", lambda mark: f"\\U{{{ord(mark[0]):04x}}}", text) + '"'


def _formula(formula: Formula, names: dict[str, str]) -> str:
    def summed(terms: Terms) -> str:
        return " + ".join(
            [str(int(terms.intercept)), *(":".join(str(_safe(n, names)) for n in term) for term in terms.terms)]
        )

    random = [f"({summed(term.effects)} | {':'.join(names[name] for name in term.group)})" for term in formula.random]
    return " + ".join([f"{_safe(formula.response, names)} ~ {summed(formula.fixed)}", *random])


def _safe(node: Node, names: dict[str, str]) -> Node:
    """The expression over the exported names. Arguments are named, since R's functions take theirs in another order."""
    if node.variable:
        return Node("symbol", names[node.variable.name])
    if node.kind in ("text", "symbol"):
        return Node("symbol", _string(node.value))
    children = [_safe(child, names) for child in node.children]
    if node.kind == "call":
        plain = [child for child in children if child.kind != "keyword"]
        keys = list(inspect.signature(FUNCTIONS[node.value]).parameters)[2:]
        later = [Node("keyword", key, (child,)) for key, child in zip(keys, plain[1:], strict=False)]
        children = [*plain[:1], *later, *(child for child in children if child.kind == "keyword")]
    return Node(node.kind, node.value, tuple(children))
