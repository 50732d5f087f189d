"""The terms and coefficients of formulas, in words."""

import re
from collections.abc import Iterable
from contextlib import suppress

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError
from wordcost.models.formula.algebra import Term
from wordcost.models.formula.expression import Node, parse_expression
from wordcost.models.formula.functions import FACTOR_MAKERS
from wordcost.report.voice.labels import OfCorpus, columns_of, label_of, level_label
from wordcost.report.voice.messages import message, say

_CURVE = message("a curve over {label}")
_CALLS = {
    "log": message("log {label}"),
    "sqrt": message("the square root of {label}"),
    "scale": message("{label} (standardised)"),
    "center": message("{label} (centred)"),
    **dict.fromkeys(("ns", "bs", "poly", "s", "te"), _CURVE),
}
_COLON = re.compile(r"(?:`[^`]*`|\((?:[^()]|\([^()]*\))*\)|[^:])+")


def node_label(node: Node, part: OfCorpus | None) -> str:
    """One variable of a term. Arithmetic is left as it is written, with its columns' labels."""
    if node.variable:
        return label_of(node.variable.name, part)
    inner = " × ".join(dict.fromkeys(label_of(variable.name, part) for variable in node.variables()))
    is_plain = node.kind == "call" and bool(node.arguments) and bool(node.arguments[0].variable)
    if is_plain and node.value in FACTOR_MAKERS:
        return label_of(next(node.variables()).name, part)
    if is_plain and node.value in _CALLS:
        return say(_CALLS[node.value], label=inner)
    written = node.children[0] if node.is_call("I") else node
    return str(written.over(lambda variable: Variable(label_of(variable.name, part)))).replace("`", "")


def terms_label(term: Term, part: OfCorpus | None) -> str:
    """A main effect or an interaction."""
    return " × ".join(node_label(node, part) for node in term)


def term_label(name: str, part: OfCorpus | None = None, source: str | None = None) -> str:
    """A term or a coefficient, by the name that R would give it. `source` is the term that a coefficient belongs to.

    >>> term_label("length:scale(log_frequency)"), term_label("clauseobject", source="clause")
    ('word length × word frequency (standardised)', 'clause: object')
    """
    if name == "(Intercept)":
        return say("intercept")
    if " × " in name:
        return " × ".join(label_of(factor, part) for factor in name.split(" × "))
    sources = [*_COLON.findall(source or ""), *columns_of(part)]
    return " × ".join(_piece(piece, sources, part) for piece in _COLON.findall(name))


def _piece(name: str, sources: Iterable[str], part: OfCorpus | None) -> str:
    """A variable, and after it perhaps one of its levels or the number of one of its columns."""
    call = re.match(r"[\w.]+\(.*\)", name)
    starts = [one for one in sources if name.startswith(one) and not name.startswith(f"{one}_")]
    variable = max(starts, key=len, default=call[0] if call else name)
    label = label_of(variable, part)
    with suppress(ModelError):
        node = parse_expression(variable)
        label = node_label(node, part) if call or node.variable else label
    level = name[len(variable) :]
    return say("{name}: {value}", name=label, value=level_label(level, variable)) if level else label
