"""The fixed and random effects of a formula, as a manuscript would give them."""

from collections.abc import Iterable

from wordcost.core.columns import Variable
from wordcost.models.formula.algebra import Term
from wordcost.models.formula.terms import RandomTerm, parse_formula
from wordcost.report.style.wording import clauses, listed
from wordcost.report.voice.labels import OfCorpus, label_of, neighbour
from wordcost.report.voice.messages import say, say_n
from wordcost.report.voice.terms import terms_label


def fixed_in_words(terms: Iterable[Term], part: OfCorpus | None) -> str:
    """A term and its lags are named once.

    >>> fixed_in_words(parse_formula("y ~ length + prev1_length + position").fixed.terms, None)
    'word length (on the word itself and the previous word) and position in the text'
    """
    lags: dict[str, list[int]] = {}
    for term in terms:
        own = {variable.lag for node in term for variable in node.variables()}
        lag = own.pop() if len(own) == 1 else 0
        unlagged = tuple(node.over(lambda variable: Variable(variable.column)) for node in term) if lag else term
        lags.setdefault(terms_label(unlagged, part), []).append(lag)
    alike: dict[tuple[int, ...], list[str]] = {}
    for label, given in lags.items():
        alike.setdefault(tuple(sorted(given)), []).append(label)
    groups = []
    for shared, labels in alike.items():
        words = listed(map(neighbour, shared))
        where = say_n("on {words}", "each on {words}", len(labels), words=words)
        groups += labels if shared == (0,) else [f"{listed(labels)} ({where})"]
    return listed(groups)


def random_in_words(terms: Iterable[RandomTerm], part: OfCorpus | None) -> str:
    """Groups with the same effects are named together.

    >>> random_in_words(parse_formula("y ~ (1 + length | participant) + (1 | item) + (1 | text_id)").random, None)
    'correlated random intercepts and slopes of word length by participant; random intercepts by item and text'
    """
    groups: dict[str, list[str]] = {}
    for term in terms:
        slopes = fixed_in_words(term.effects.terms, part)
        if term.smooth:
            effects = say("{curve} of its own", curve=slopes)
        elif not slopes:
            effects = say("random intercepts")
        elif term.effects.intercept:
            effects = say("correlated random intercepts and slopes of {terms}", terms=slopes)
        elif len(term.effects.terms) > 1:
            effects = say("correlated random slopes of {terms}", terms=slopes)
        else:
            effects = say("random slopes of {terms}", terms=slopes)
        groups.setdefault(effects, []).append(" × ".join(label_of(name, part) for name in term.group))
    return clauses(say("{effects} by {groups}", effects=effects, groups=listed(own)) for effects, own in groups.items())


def random_part(formula: str, part: OfCorpus | None) -> str:
    """The random effects of a stored formula."""
    return random_in_words(parse_formula(formula).random, part) or say("no random effects")
