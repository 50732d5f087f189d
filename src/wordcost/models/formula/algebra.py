"""R's algebra of terms: what `+`, `-`, `:`, `*`, `/`, `^` and `%in%` make of a formula's variables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError
from wordcost.models.formula.expression import Node
from wordcost.models.formula.functions import SMOOTHS, check_variable

MAX_TERMS = 5000
# A main effect has one node, and an interaction several.
Term = tuple[Node, ...]
# A part of a sum, after its + or -.
Summand = tuple[str, Node]
_Sets = list[frozenset[Node]]


def term_text(term: Term) -> str:
    """A main effect or an interaction, as written."""
    return ":".join(map(str, term))


def is_smooth(term: Term) -> bool:
    """Whether it is `s()` or `te()`."""
    return term[0].is_call(*SMOOTHS)


def variables_of(terms: Iterable[Term]) -> list[Variable]:
    """The columns that some terms read, each with its lag."""
    return list(dict.fromkeys(variable for term in terms for node in term for variable in node.variables()))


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
    def variables(self) -> list[Variable]:
        """The columns that the terms read, each with its lag."""
        return variables_of(self.terms)

    @property
    def columns(self) -> list[str]:
        """Their names in a table."""
        return [variable.name for variable in self.variables]


def expand(summands: Sequence[Summand]) -> tuple[Terms, tuple[Term, ...]]:
    """The terms of a sum, and those that it removes with `-` and does not add again."""
    algebra = _Algebra()
    kept: _Sets = []
    for sign, node in summands:
        kept = algebra.combine(sign, kept, node, adding=True)

    for node in [node for term in kept if len(term) > 1 for node in term if node.is_call(*SMOOTHS)]:
        check_variable(node)

    def ordered(sets: _Sets) -> tuple[Term, ...]:
        return tuple(tuple(node for node in algebra.nodes if node in members) for members in sorted(sets, key=len))

    return Terms(algebra.intercept, ordered(kept)), ordered([term for term in algebra.removed if term not in kept])


class _Algebra:
    """As in R, a 0 or 1 sets the intercept wherever it stands, and variables keep the order of their first mention."""

    def __init__(self) -> None:
        self.intercept = True
        self.nodes: dict[Node, None] = {}
        self.removed: _Sets = []

    def combine(self, sign: str, left: _Sets, node: Node, *, adding: bool) -> _Sets:
        if sign == "+":
            return _distinct(left + self.terms(node, adding=adding))
        right = self.terms(node, adding=not adding)
        self.removed += right
        return [term for term in left if term not in right]

    def terms(self, node: Node, *, adding: bool) -> _Sets:
        if node.kind in ("name", "lag", "call"):
            check_variable(node, SMOOTHS)
            self.nodes[node] = None
            return [frozenset([node])]
        if node.kind == "number" and node.value in ("0", "1"):
            self.intercept = adding == (node.value == "1")
            return []
        if node.kind in ("group", "sign"):
            return self.combine(node.value or "+", [], node.children[0], adding=adding)
        if node.is_operator("+", "-"):
            return self.combine(
                node.value, self.terms(node.children[0], adding=adding), node.children[1], adding=adding
            )
        if node.is_operator("^") and node.children[0].kind == "group" and node.children[1].value in tuple("123456"):
            base = power = self._operand(node.children[0], node, adding)
            for _ in range(int(node.children[1].value) - 1):
                power = _products(base, power)
            return power
        if node.is_operator(":", "*", "/", "%in%"):
            left, right = (self._operand(child, node, adding) for child in node.children)
            if node.value == "%in%":
                return _products(left, [frozenset().union(*right)])
            if node.value == "/":
                return _distinct(left + _products([frozenset().union(*left)], right))
            return _distinct(left + right + _products(left, right)) if node.value == "*" else _products(left, right)
        if node.is_operator("|", "||"):
            raise ModelError("a random term is out of place.", remedy="Add it in brackets: + (1 | group).")
        raise ModelError(f"{node} is not a term.", remedy="Put arithmetic inside I(), as in I(x^2).")

    def _operand(self, node: Node, whole: Node, adding: bool) -> _Sets:
        if terms := self.terms(node, adding=adding):
            return terms
        raise ModelError(f"{node} has no variable to combine in {whole}.", remedy="Put arithmetic inside I().")


def _products(left: _Sets, right: _Sets) -> _Sets:
    _check_size(len(left) * len(right))
    return _distinct([a | b for a in left for b in right])


def _distinct(terms: _Sets) -> _Sets:
    _check_size(len(terms))
    return list(dict.fromkeys(terms))


def _check_size(n_terms: int) -> None:
    if n_terms > MAX_TERMS:
        raise ModelError(f"it expands to over {MAX_TERMS:,} terms.", remedy="Use fewer interactions.")
