"""lme4's formulas as trees: a response, fixed terms, and random terms such as `(1 + x | g)`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import count, takewhile

from wordcost.core.errors import ModelError
from wordcost.models.formula.algebra import Summand, Term, Terms, expand, is_smooth
from wordcost.models.formula.expression import Node, formula_error, parse_expression, quote
from wordcost.models.formula.functions import FACTOR_MAKERS, check_variable

INTERCEPT_ONLY = Terms(True, ())


@dataclass(frozen=True)
class RandomTerm:
    """Effects that vary together by the levels of `group`, which is one column or several crossed.

    Its one effect may be a smooth, for a curve by level. `s(a, b, bs = "re")` is `unsettled` until the rows show which
    of the two is the factor.
    """

    effects: Terms
    group: tuple[str, ...]
    unsettled: bool = False

    @classmethod
    def curves(cls, variable: Node, group: str, k: int) -> "RandomTerm":
        """A curve of its own for each level."""
        settings = (Node("keyword", "bs", (Node("text", "fs"),)), Node("keyword", "k", (Node("number", str(k)),)))
        return cls(Terms(False, ((Node("call", "s", (variable, *settings)),),)), (group,))

    @property
    def smooth(self) -> Node | None:
        """What gives its curves, if it has those."""
        return next((term[0] for term in self.effects.terms if is_smooth(term)), None)

    def __str__(self) -> str:
        if node := self.smooth:
            return str(replace(node, children=(node.children[0], Node("name", self.group[0]), *node.children[1:])))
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
    takes out. `source` is the text that it was read from, until it is changed. The column of `weights` and the terms
    of the `dispersion` are given beside that text.
    """

    response: Node
    written: tuple[Summand, ...]
    fixed: Terms
    removed: tuple[Term, ...]
    random: tuple[RandomTerm, ...]
    source: str | None = None
    weights: str | None = None
    dispersion: Terms | None = None

    @classmethod
    def of(cls, response: Node, summands: Iterable[Summand]) -> "Formula":
        """The formula with this right-hand side, in which random terms may stand anywhere."""
        check_variable(response, ["cbind"])
        written, random = [], []
        for sign, node in summands:
            if sign == "+" and node.kind == "group" and node.children[0].is_operator("|", "||"):
                random += _random_terms(node.children[0])
            elif sign == "+" and node.is_call("s") and node.keyword("bs") in (Node("text", "re"), Node("text", "fs")):
                random.append(_random_smooth(node))
            else:
                written.append((sign, node))
        for _, node in filter(_is_offset, written):
            check_variable(node, ["offset"])
        written = written or [("+", Node("number", "1"))]
        fixed, removed = expand([summand for summand in written if not _is_offset(summand)])
        if (response,) in fixed:
            raise ModelError(f"{response} is on both sides.", remedy="Remove it from the right.")
        return cls(response, tuple(written), fixed, removed, tuple(dict.fromkeys(random)))

    def given(self, weights: str | None, dispersion: str | None) -> "Formula":
        """With a column of weights, and a formula such as `~ group` for the dispersion."""
        if weights and self.response.is_call("cbind"):
            raise ModelError("cbind() already gives the numbers of trials.", remedy="Leave the weights out.")
        return replace(self, weights=weights, dispersion=_dispersion(dispersion) if dispersion else None)

    @property
    def offsets(self) -> list[Node]:
        """What is added to the linear predictor as it stands."""
        return list(dict.fromkeys(node for _, node in filter(_is_offset, self.written)))

    @property
    def known_columns(self) -> list[str]:
        """Those that a prediction without random effects needs."""
        return list(dict.fromkeys([*self.fixed.columns, *(name for node in self.offsets for name in node.columns())]))

    @property
    def scale_columns(self) -> list[str]:
        """Those of the weights and the dispersion."""
        return [*([self.weights] if self.weights else []), *(self.dispersion.columns if self.dispersion else [])]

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
        return list(dict.fromkeys([*self.response.columns(), *self.known_columns, *self.scale_columns, *slopes]))

    @property
    def uncoded_variables(self) -> list[str]:
        """The variables that are used, somewhere, without being declared a factor."""
        terms = [(self.response,), *self.fixed.terms, *(t for term in self.random for t in term.effects.terms)]
        terms += [tuple(self.offsets), *(self.dispersion.terms if self.dispersion else ())]
        nodes = [node for term in terms for node in term if not node.is_call(*FACTOR_MAKERS)]
        unsettled = [name for term in self.random if term.unsettled for name in term.group]
        return [*(name for node in nodes for name in node.columns()), *unsettled, *filter(None, [self.weights])]

    @property
    def predictors(self) -> list[str]:
        """The columns of the right-hand side."""
        random = [name for term in self.random for name in (*term.effects.columns, *term.group)]
        return list(dict.fromkeys([*self.known_columns, *random]))

    @property
    def columns(self) -> list[str]:
        """Every column that it needs."""
        return list(dict.fromkeys([*self.response.columns(), *self.predictors, *self.scale_columns]))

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
        return self._rewritten([*intercept, *map(_added, terms), *filter(_is_offset, self.written)])

    def adding(self, terms: Iterable[Term]) -> "Formula":
        """With those of these fixed terms that it lacks."""
        new = [_added(term) for term in dict.fromkeys(terms) if term not in self.fixed]
        return self._rewritten([*self.written, *new])

    def with_matrices(self, columns: Collection[str]) -> "Formula":
        """Within `s()`, a name that is no column stands for the columns `NAME_0`, `NAME_1`, ... if there are such."""

        def widened(node: Node) -> Node:
            if node.kind != "name":
                return replace(node, children=tuple(map(widened, node.children)))
            names = list(takewhile(columns.__contains__, (f"{node.value}_{i}" for i in count())))
            parts = tuple(Node("name", name) for name in names)
            return Node("matrix", node.value, parts) if parts and node.value not in columns else node

        written = [(sign, widened(node) if node.is_call("s") else node) for sign, node in self.written]
        return self if tuple(written) == self.written else replace(self._rewritten(written), source=self.source)

    def _rewritten(self, written: list[Summand]) -> "Formula":
        formula = Formula.of(self.response, written).with_random(self.random)
        return replace(formula, weights=self.weights, dispersion=self.dispersion)

    def with_slopes(self, slopes: Iterable[Term], group: str) -> "Formula":
        """With these slopes in its first random term by the group."""
        new = Terms(False, tuple(self.slopes_by(group)))
        lacking = tuple(slope for slope in dict.fromkeys(slopes) if slope not in new)
        if not lacking:
            return self
        plain = [term for term in self.random if term.group == (group,) and not term.smooth]
        old = plain[0] if plain else RandomTerm(INTERCEPT_ONLY, (group,))
        wider = RandomTerm(Terms(old.effects.intercept, old.effects.terms + lacking), (group,))
        return self.with_random(wider if term == old else term for term in [*self.random, old])

    def keeping_slopes(self, keep: Callable[[Term], bool]) -> "Formula":
        """Without its other random slopes."""
        narrowed = [
            replace(term, effects=Terms(term.effects.intercept, tuple(filter(keep, term.effects.terms))))
            for term in self.random
        ]
        if narrowed == list(self.random):
            return self
        return self.with_random(term for term in narrowed if term.effects.intercept or term.effects.terms)


def _added(term: Term) -> Summand:
    return "+", reduce(lambda left, right: Node("operator", ":", (left, right)), term)


def _is_offset(summand: Summand) -> bool:
    return summand[0] == "+" and summand[1].is_call("offset")


def _dispersion(text: str) -> Terms | None:
    try:
        terms = expand(list(summands(parse_expression(text.strip().removeprefix("~")))))[0]
        if not terms.intercept or any(map(is_smooth, terms.terms)):
            raise ModelError("it needs its intercept, and can have no smooth.")
    except ModelError as error:
        remedy = 'Write fixed terms only, as in "~ group + length".'
        raise ModelError(f"The dispersion formula cannot be used. {error.cause}", remedy=remedy) from None
    return terms if terms.terms else None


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
    if any(map(is_smooth, effects.terms)):
        raise ModelError(f"({bar}) holds a smooth.", remedy='For a curve by level, write s(x, group, bs = "fs").')
    terms = [RandomTerm(effects, group) for group in _groups(bar.children[1])]
    return [part for term in terms for part in term.uncorrelated()] if bar.value == "||" else terms


def _random_smooth(node: Node) -> RandomTerm:
    """mgcv's `s(g, bs = "re")` is `(1 | g)`, and `s(x, g, bs = "re")` is `(0 + x | g)`."""
    parts, is_curve = node.arguments, node.keyword("bs") == Node("text", "fs")
    declared = [part for part in parts if part.is_call("factor", "as.factor")]
    settings = [child for child in node.children if child.kind == "keyword"]
    allowed = ("bs", "k", "m") if is_curve else ("bs",)
    if not 1 + is_curve <= len(parts) <= 2 or any(setting.value not in allowed for setting in settings):
        raise ModelError(f"{node} cannot be read.", remedy='Write s(g, bs = "re") or s(x, g, bs = "fs", k = 5).')
    if node.keyword("m") not in (None, Node("number", "2")):
        raise ModelError(f"{node} asks for another penalty than wordcost's, which is m = 2.", remedy="Leave m out.")
    factor = declared[0] if declared else parts[-1]
    (group, *nested), others = _groups(factor), [part for part in parts if part is not factor]
    if nested or len(group) > 1:
        raise ModelError(f"{factor} is not one column.", remedy="Write it as in lme4: (1 | a/b).")
    if not others:
        return RandomTerm(INTERCEPT_ONLY, group)
    effect = Node("call", "s", (others[0], *(s for s in settings if s.value != "m"))) if is_curve else others[0]
    check_variable(effect, ["s"] * is_curve)
    return RandomTerm(Terms(False, ((effect,),)), group, not (is_curve or declared) and effect.kind == "name")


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
