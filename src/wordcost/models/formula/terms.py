"""lme4's formulas: a response, fixed terms, and random terms such as `(1 + x | g)`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import formulaic
from formulaic.errors import FormulaicError

from wordcost.core.errors import ModelError
from wordcost.models.formula.expression import Node, formula_error, parse_expression, quote
from wordcost.models.formula.functions import FACTOR_MAKERS, check_variable

MAX_TERMS = 5000
Term = tuple[Node, ...]


def term_text(term: Term) -> str:
    """A main effect or an interaction, as written."""
    return ":".join(map(str, term))


@dataclass(frozen=True)
class Terms:
    """A sum of terms after `*`, `/` and `^` are expanded, main effects first."""

    intercept: bool
    terms: tuple[Term, ...]

    def __str__(self) -> str:
        return " + ".join([str(int(self.intercept)), *map(term_text, self.terms)])

    def __contains__(self, term: Term) -> bool:
        return any(set(term) == set(own) for own in self.terms)

    @property
    def columns(self) -> list[str]:
        """The columns that the terms read."""
        return list(dict.fromkeys(name for term in self.terms for node in term for name in node.columns()))


@dataclass(frozen=True)
class RandomTerm:
    """Effects that vary together by the levels of `group`, which is one column or several crossed."""

    effects: Terms
    group: tuple[str, ...]

    def __str__(self) -> str:
        return f"({self.effects} | {':'.join(map(quote, self.group))})"

    def uncorrelated(self) -> list["RandomTerm"]:
        """What `||` stands for: one random term for each effect."""
        parts = [Terms(True, ())] * self.effects.intercept + [Terms(False, (t,)) for t in self.effects.terms]
        return [RandomTerm(part, self.group) for part in parts]


@dataclass(frozen=True)
class Formula:
    """A model's specification, apart from any data."""

    text: str
    response: Node
    fixed: Terms
    fixed_text: str
    random: tuple[RandomTerm, ...]

    @property
    def variables(self) -> list[str]:
        """The columns read for their values, as opposed to those that only group rows."""
        slopes = [name for term in self.random for name in term.effects.columns]
        return list(dict.fromkeys([*self.response.columns(), *self.fixed.columns, *slopes]))

    @property
    def uncoded_variables(self) -> list[str]:
        """The variables that are used, somewhere, without being declared a factor."""
        terms = [
            (self.response,),
            *self.fixed.terms,
            *(t for term in self.random for t in term.effects.terms),
        ]
        nodes = [node for term in terms for node in term if node.kind != "call" or node.value not in FACTOR_MAKERS]
        return [name for node in nodes for name in node.columns()]

    @property
    def predictors(self) -> list[str]:
        """The columns of the right-hand side."""
        random = [name for term in self.random for name in (*term.effects.columns, *term.group)]
        return list(dict.fromkeys([*self.fixed.columns, *random]))

    @property
    def columns(self) -> list[str]:
        """Every column that it needs."""
        return list(dict.fromkeys([*self.response.columns(), *self.predictors]))

    def with_random(self, random: list[RandomTerm]) -> "Formula":
        """The same fixed part with other random terms."""
        return parse_formula(" + ".join([f"{self.response} ~ {self.fixed_text}", *map(str, random)]))

    def with_terms(self, terms: list[Term]) -> "Formula":
        """The same random part with other fixed terms."""
        text = str(Terms(self.fixed.intercept, tuple(terms))).removeprefix("1 + ")
        return replace(self, fixed_text=text).with_random(list(self.random))


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    """Read a formula. Only column names, numbers and the functions that wordcost lists are accepted."""
    tree = parse_expression(text)
    if not tree.is_operator("~"):
        raise formula_error(text, "it has no response.")
    response, right = tree.children
    try:
        check_variable(response)
        fixed, random = [], []
        for sign, node in _summands(right):
            if sign == "+" and node.kind == "group" and node.children[0].is_operator("|", "||"):
                random += _random_terms(node.children[0])
            else:
                fixed.append(f"{sign} {node}")
        fixed_text = " ".join(fixed).removeprefix("+ ") or "1"
        terms = _expand(parse_expression(fixed_text))
    except ModelError as error:
        raise formula_error(text, error.cause, error.remedy) from None
    if (response,) in terms:
        raise formula_error(text, f"{response} is on both sides.", "Remove it from the right.")
    return Formula(text.strip(), response, terms, fixed_text, tuple(dict.fromkeys(random)))


def _summands(node: Node) -> Iterator[tuple[str, Node]]:
    if node.is_operator("+", "-"):
        yield from _summands(node.children[0])
        yield node.value, node.children[1]
    else:
        yield "+", node


def _random_terms(bar: Node) -> list[RandomTerm]:
    effects = _expand(bar.children[0])
    if not effects.intercept and not effects.terms:
        raise ModelError(f"({bar}) has no effect to vary.", remedy="Write (1 | group) for intercepts.")
    terms = [RandomTerm(effects, group) for group in _groups(bar.children[1])]
    return [part for term in terms for part in term.uncorrelated()] if bar.value == "||" else terms


def _groups(node: Node) -> list[tuple[str, ...]]:
    """`a/b` is `b:a` and `a`, under lme4's names."""
    if node.kind == "name":
        return [(node.value,)]
    if node.kind == "group" or (node.kind == "call" and node.value in ("factor", "as.factor")):
        return _groups(node.children[0])
    if node.is_operator(":", "/"):
        left, right = map(_groups, node.children)
        if node.value == "/":
            return [inner + left[0] for inner in right] + left
        if len(left) == len(right) == 1:
            return [left[0] + right[0]]
    raise ModelError(f"{node} cannot group rows.", remedy="After | write a column, a:b or a/b.")


def _expand(node: Node) -> Terms:
    """formulaic does the algebra, and sees nothing but placeholders."""
    variables: dict[Node, str] = {}
    text, size = _placeholders(node, variables)
    if size > MAX_TERMS:
        raise ModelError(f"it expands to over {MAX_TERMS:,} terms.", remedy="Use fewer interactions.")
    try:
        expanded = [{factor.expr for factor in term.factors} for term in formulaic.Formula(text)]
    except FormulaicError:
        raise ModelError(f"{node} is not a sum of terms.") from None
    terms = (tuple(v for v, name in variables.items() if name in names) for names in expanded)
    return Terms({"1"} in expanded, tuple(dict.fromkeys(term for term in terms if term)))


def _placeholders(node: Node, variables: dict[Node, str]) -> tuple[str, int]:
    """The expression over v0, v1, ..., and a bound on its number of terms."""
    if node.kind in ("name", "call"):
        check_variable(node)
        return variables.setdefault(node, f"v{len(variables)}"), 1
    if node.kind == "number" and node.value in ("0", "1"):
        return node.value, 1
    if node.kind in ("group", "sign"):
        text, size = _placeholders(node.children[0], variables)
        return (f"({text})" if node.kind == "group" else node.value + text), size
    if node.is_operator("^") and node.children[0].kind == "group" and node.children[1].value in tuple("123456"):
        text, size = _placeholders(node.children[0], variables)
        return f"{text}**{node.children[1].value}", size ** int(node.children[1].value)
    if node.is_operator("+", "-", "*", "/", ":", "%in%"):
        (left, a), (right, b) = (_placeholders(child, variables) for child in node.children)
        mark = node.value.replace("%in%", ":")  # formulaic's %in% adds a main effect, and R's does not.
        return f"{left} {mark} {right}", {"*": a * b + a + b, ":": a * b}.get(mark, a + b)
    if node.is_operator("|", "||"):
        raise ModelError("a random term is out of place.", remedy="Add it in brackets: + (1 | group).")
    raise ModelError(f"{node} is not a term.", remedy="Put arithmetic inside I(), as in I(x^2).")
