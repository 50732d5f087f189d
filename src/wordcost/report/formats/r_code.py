"""Tables and formulas for R.

A study may come from a stranger, so scripts are written from the formulas' trees, never from their text.
"""

import gzip
import inspect
import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from wordcost.core.storage import writing
from wordcost.models.fit.rows import needed_columns
from wordcost.models.formula.algebra import Terms
from wordcost.models.formula.contrasts import level_name
from wordcost.models.formula.expression import Node
from wordcost.models.formula.functions import FUNCTIONS, SMOOTHS
from wordcost.models.formula.terms import Formula, RandomTerm

_RESERVED = re.compile(r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_.*)?|column[0-9]+")


def string(text: str) -> str:
    """In plain ASCII, so that R reads it alike in every locale."""
    return '"' + re.sub(r"[^ !#-\[\]-~]", lambda mark: f"\\U{{{ord(mark[0]):04x}}}", text) + '"'


def template(name: str) -> str:
    """A fixed part of a script."""
    return (resources.files(__package__) / "templates" / name).read_text("utf-8")


class Export:
    """The columns that some formulas need, under `names` that R takes as they are."""

    def __init__(self, formulas: Sequence[Formula], rows: pd.DataFrame) -> None:
        self.rows = rows
        self.names = {
            name: name
            if re.fullmatch(r"[A-Za-z][A-Za-z0-9_.]*", name) and not _RESERVED.fullmatch(name)
            else f"column{i}"
            for i, name in enumerate(needed_columns(formulas), 1)
        }
        self.groups = {name for formula in formulas for term in formula.random for name in term.group}
        self.groups -= {name for formula in formulas for name in formula.variables}

    def write(self, script: Path, heading: list[str], body: list[str]) -> None:
        """The script, which first reads its `rows`, and beside it the table, with every digit."""
        file = script.with_name(script.name.removesuffix(".R") + ".tsv.gz")
        table = pa.table({safe: _for_r(self.rows[name]) for name, safe in self.names.items()})
        with writing(file) as path, path.open("wb") as raw, gzip.GzipFile("", "wb", 1, raw, mtime=0) as packed:
            csv.write_csv(table, packed, csv.WriteOptions(delimiter="\t"))
        types = ",\n".join(f'  {safe} = "{self._type(name)}"' for name, safe in self.names.items())
        lines = [
            *heading,
            *(f"# {safe} is {string(name)}" for name, safe in self.names.items() if name != safe),
            f"file <- {string(file.name)}",
            f"types <- c(\n{types}\n)",
            template("rows.R"),
            *body,
        ]
        with writing(script) as path:
            path.write_text("\n".join(lines), "utf-8")

    def _type(self, name: str) -> str:
        return "character" if name in self.groups else _type(self.rows[name])

    def node(self, node: Node) -> str:
        """An expression over the exported names."""
        return str(self._safe(node))

    def terms(self, terms: Terms) -> str:
        """A sum of terms."""
        return " + ".join([str(int(terms.intercept)), *(":".join(map(self.node, term)) for term in terms.terms)])

    def random(self, term: RandomTerm) -> str:
        """A random term in lme4's notation, or a curve by level in mgcv's."""
        group = ":".join(self.names[name] for name in term.group)
        if smooth := term.smooth:
            return f"s({self.node(smooth.children[0])}, {group}, {', '.join(map(self.node, smooth.children[1:]))})"
        return f"({self.terms(term.effects)} | {group})"

    def right_side(self, formula: Formula, random: list[str] | None = None) -> str:
        """With its random terms, or these in their place."""
        random = list(map(self.random, formula.random)) if random is None else random
        return " + ".join([self.terms(formula.fixed), *map(self.node, formula.offsets), *random])

    def _safe(self, node: Node) -> Node:
        """Arguments are named, since R's functions take theirs in another order."""
        if node.variable:
            return Node("symbol", self.names[node.variable.name])
        if node.kind in ("text", "symbol"):
            return Node("symbol", string(node.value))
        children = [self._safe(child) for child in node.children]
        if node.kind == "call" and not node.is_call(*SMOOTHS, "c", "cbind"):
            plain = [child for child in children if child.kind != "keyword"]
            keys = list(inspect.signature(FUNCTIONS[node.value]).parameters)[2:]
            later = [Node("keyword", key, (child,)) for key, child in zip(keys, plain[1:], strict=False)]
            children = [*plain[:1], *later, *(child for child in children if child.kind == "keyword")]
        return Node(node.kind, node.value, tuple(children))


def _type(values: pd.Series) -> str:
    if pd.api.types.is_bool_dtype(values):
        return "logical"
    return "numeric" if pd.api.types.is_numeric_dtype(values) else "character"


def _for_r(values: pd.Series) -> pa.Array:
    if _type(values) != "character":
        return pa.array(values)
    codes, levels = pd.factorize(values)
    return pa.array(list(map(level_name, levels))).take(codes)
