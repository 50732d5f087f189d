"""lme4's formulas as trees: a response, fixed terms, and random terms such as `(1 + x | g)`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce

from wordcost.core.errors import ModelError
from wordcost.models.formula.algebra import Summand, Term, Terms, expand
from wordcost.models.formula.expression import Node, formula_error, parse_expression, quote
from wordcost.models.formula.functions import FACTOR_MAKERS, check_variable

INTERCEPT_ONLY = Terms(True, ())


@dataclass(frozen=True)
class RandomTerm:
    """Effects that vary together by the levels of `group`, which is one column or several crossed."""

    effects: Terms
    group: tuple[str, ...]

    def __str__(self) -> str:
        return f"({self.effects} | {':'.join(map(quote, self.group))})"

    def uncorrelated(self) -> list["RandomTerm"]:
        """What `||` stands for: one random term for each effect."""
        slopes = [Terms(False, (term,)) for term in self.effects.terms]
        return [
            RandomTerm(part, self.group) for part in ([INTERCEPT_ONLY, *slopes] if self.effects.intercept else slopes)
        ]


@dataclass(frozen=True)
class Formula:
    """A model's specification, apart from any data.

    `written` is the fixed part as the user wrote it, `fixed` what that expands to, and `removed` the terms that it
    takes out. `source` is the text that it was read from, until it is changed.
    """

    response: Node
    written: tuple[Summand, ...]
    fixed: Terms
    removed: tuple[Term, ...]
    random: tuple[RandomTerm, ...]
    source: str | None = None

    @classmethod
    def of(cls, response: Node, summands: Iterable[Summand]) -> "Formula":
        """The formula with this right-hand side, in which random terms may stand anywhere."""
        check_variable(response)
        written, random = [], []
        for sign, node in summands:
            if sign == "+" and node.kind == "group" and node.children[0].is_operator("|", "||"):
                random += _random_terms(node.children[0])
            else:
                written.append((sign, node))
        written = written or [("+", Node("number", "1"))]
        fixed, removed = expand(written)
        if (response,) in fixed:
            raise ModelError(f"{response} is on both sides.", remedy="Remove it from the right.")
        return cls(response, tuple(written), fixed, removed, tuple(dict.fromkeys(random)))

    @property
    def text(self) -> str:
        """In lme4's notation."""
        return self.source or f"{self.response} ~ {self.right_side}"

    @property
    def right_side(self) -> str:
        """What follows the ~."""
        parts = [*(f"{sign} {node}" for sign, node in self.written), *(f"+ {term}" for term in self.random)]
        return " ".join(parts).removeprefix("+ ")

    @property
    def variables(self) -> list[str]:
        """The columns read for their values, as opposed to those that only group rows."""
        slopes = [name for term in self.random for name in term.effects.columns]
        return list(dict.fromkeys([*self.response.columns(), *self.fixed.columns, *slopes]))

    @property
    def uncoded_variables(self) -> list[str]:
        """The variables that are used, somewhere, without being declared a factor."""
        terms = [(self.response,), *self.fixed.terms, *(t for term in self.random for t in term.effects.terms)]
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

    def beyond(self, other: "Formula") -> list[Term]:
        """Its fixed terms that the other lacks."""
        return [term for term in self.fixed.terms if term not in other.fixed]

    def slopes_by(self, group: str) -> list[Term]:
        """The terms whose effects vary by this column."""
        return [slope for term in self.random if term.group == (group,) for slope in term.effects.terms]

    def has_intercept_by(self, *group: str) -> bool:
        """Whether there is a random intercept by these columns together, perhaps within others."""
        return any(term.effects.intercept and set(group) <= set(term.group) for term in self.random)

    def with_random(self, random: Iterable[RandomTerm]) -> "Formula":
        """The same fixed part with other random terms."""
        return replace(self, random=tuple(dict.fromkeys(random)), source=None)

    def with_terms(self, terms: Sequence[Term]) -> "Formula":
        """The same random part with other fixed terms."""
        intercept = [] if self.fixed.intercept else [("+", Node("number", "0"))]
        return Formula.of(self.response, [*intercept, *map(_added, terms)]).with_random(self.random)

    def adding(self, terms: Iterable[Term]) -> "Formula":
        """With those of these fixed terms that it lacks."""
        new = [_added(term) for term in dict.fromkeys(terms) if term not in self.fixed]
        return Formula.of(self.response, [*self.written, *new]).with_random(self.random)

    def with_slopes(self, slopes: Iterable[Term], group: str) -> "Formula":
        """With these slopes in its first random term by the group."""
        new = Terms(False, tuple(self.slopes_by(group)))
        lacking = tuple(slope for slope in dict.fromkeys(slopes) if slope not in new)
        if not lacking:
            return self
        old = next((term for term in self.random if term.group == (group,)), RandomTerm(INTERCEPT_ONLY, (group,)))
        wider = RandomTerm(Terms(old.effects.intercept, old.effects.terms + lacking), (group,))
        return self.with_random(wider if term == old else term for term in [*self.random, old])

    def keeping_slopes(self, keep: Callable[[Term], bool]) -> "Formula":
        """Without its other random slopes."""
        narrowed = [
            RandomTerm(Terms(term.effects.intercept, tuple(filter(keep, term.effects.terms))), term.group)
            for term in self.random
        ]
        if narrowed == list(self.random):
            return self
        return self.with_random(term for term in narrowed if term.effects.intercept or term.effects.terms)


def _added(term: Term) -> Summand:
    return "+", reduce(lambda left, right: Node("operator", ":", (left, right)), term)


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    """Read a formula. Only column names, numbers and the functions that wordcost lists are accepted."""
    tree = parse_expression(text)
    if not tree.is_operator("~"):
        raise formula_error(text, "it has no response.")
    try:
        return replace(Formula.of(tree.children[0], summands(tree.children[1])), source=text.strip())
    except ModelError as error:
        raise formula_error(text, error.cause, error.remedy) from None


def summands(node: Node) -> Iterator[Summand]:
    """The parts of a right-hand side, each with its sign."""
    if node.is_operator("+", "-"):
        yield from summands(node.children[0])
        yield node.value, node.children[1]
    else:
        yield "+", node


def _random_terms(bar: Node) -> list[RandomTerm]:
    effects = expand([("+", bar.children[0])])[0]
    if not effects.intercept and not effects.terms:
        raise ModelError(f"({bar}) has no effect to vary.", remedy="Write (1 | group) for intercepts.")
    terms = [RandomTerm(effects, group) for group in _groups(bar.children[1])]
    return [part for term in terms for part in term.uncorrelated()] if bar.value == "||" else terms


def _groups(node: Node) -> list[tuple[str, ...]]:
    """`a/b` is `b:a` and `a`, under lme4's names."""
    if node.variable:
        return [(node.variable.name,)]
    if node.kind == "group" or (node.kind == "call" and node.value in ("factor", "as.factor")):
        return _groups(node.children[0])
    if node.is_operator(":", "/"):
        left, right = map(_groups, node.children)
        if node.value == "/":
            return [inner + left[0] for inner in right] + left
        if len(left) == len(right) == 1:
            return [left[0] + right[0]]
    raise ModelError(f"{node} cannot group rows.", remedy="After | write a column, a:b or a/b.")
