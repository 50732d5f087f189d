"""Random slopes for the terms that a study tests."""

from wordcost.models.formula.algebra import Term, Terms
from wordcost.models.formula.expression import Node
from wordcost.models.formula.terms import Formula, RandomTerm
from wordcost.study.data.join import Join


def slope_of(term: Term, group: str, join: Join) -> Term:
    """The part of a term that varies within the group, if any: of `x:native`, by participant, that is `x`."""

    def varies(node: Node) -> bool:
        return join.has(group) and any(join.varies_within(group, name) for name in node.columns())

    return tuple(filter(varies, term))


def with_slopes(formula: Formula, slopes: list[Term], group: str) -> Formula:
    """The formula with these slopes in its first random term by the group."""
    if not any(slopes):
        return formula
    own = [term for term in formula.random if term.group == (group,)]
    new = tuple(slope for slope in dict.fromkeys(slopes) if slope and not any(slope in term.effects for term in own))
    old = own[0] if own else RandomTerm(Terms(True, ()), (group,))
    wider = RandomTerm(Terms(old.effects.intercept, old.effects.terms + new), (group,))
    return formula.with_random([wider if term == old else term for term in dict.fromkeys([*formula.random, old])])
