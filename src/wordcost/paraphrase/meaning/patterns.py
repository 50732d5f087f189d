"""The patterns of constructions, and where they fit in a sentence. `rules/en.toml` explains their notation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from wordcost.core.text import Span
from wordcost.paraphrase.pairs.tokens import lemma
from wordcost.paraphrase.resources.grammar import load_grammar
from wordcost.paraphrase.systems.words import Words

# What each numbered element covers; and under 0, the whole match.
Match = dict[int, Span]
# With no tagger, any content word W may be a noun. Q is both a preposition and an article.
_NOUN_PHRASE = re.compile("O|[DQ]?[WM]+([GPCQ]D?[WM]+)?")
_NOUN_PHRASE_EDGE = frozenset("ODQWM")
_ELEMENT = re.compile(r"^(.+?)(?:([1-9])('?))?([?*]?)$")
_COUNTS = {"": range(1, 2), "?": range(2), "*": range(4), "NP": range(1, 9)}


class Element(NamedTuple):
    """So many tokens, each of which is one of the `choices`; or else a noun phrase."""

    choices: frozenset[str]
    counts: range
    number: int
    derived: bool


class Pattern(NamedTuple):
    """The element numbered 1, and those on either side of it, each from the nearest."""

    anchor: Element
    before: tuple[Element, ...]
    after: tuple[Element, ...]


class Rule(NamedTuple):
    """`derived` holds the numbers of the words that change their part of speech."""

    name: str
    one: Pattern
    other: Pattern
    derived: frozenset[int]


@cache
def load_rules(language: str) -> list[Rule]:
    """The shipped constructions."""
    grammar, rules = load_grammar(language), []
    for name, written in grammar.constructions.items():
        for rule in written:
            sides = [[_element(text, grammar.choices) for text in side.split()] for side in rule.split(" = ")]
            derived = frozenset(element.number for side in sides for element in side if element.derived)
            rules.append(Rule(name, _pattern(sides[0]), _pattern(sides[1]), derived))
    return rules


def _element(text: str, named: dict[str, str]) -> Element:
    [(kinds, number, derived, repeat)] = _ELEMENT.findall(text)
    choices = frozenset(choice for kind in kinds.split("|") for choice in named.get(kind, kind).split("|"))
    return Element(choices, _COUNTS["NP" if kinds == "NP" else repeat], int(number or 0), bool(derived))


def _pattern(elements: list[Element]) -> Pattern:
    anchor = [element.number for element in elements].index(1)
    return Pattern(elements[anchor], tuple(reversed(elements[:anchor])), tuple(elements[anchor + 1 :]))


@dataclass(frozen=True)
class Matcher:
    """For the tokens of some sentence pairs, numbered as in their grid."""

    words: Words

    @cached_property
    def classes(self) -> str:
        """A letter for each token."""
        grammar = load_grammar(self.words.language)
        both = grammar.choices.get("PARTITIVE", "").split("|")
        return "".join(self.words.each(lambda word: "Q" if word in both else grammar.closed_tag(word) or "W", object))

    @cached_property
    def _names(self) -> list[frozenset[str]]:
        """All that a pattern may call each distinct word."""
        words, first = self.words, np.unique(self.words.forms.ids, return_index=True)[1].tolist()
        return [
            frozenset((word, lemma(word, words.language), self.classes[k], *words.tags[k]))
            for word, k in zip(words.forms.words, first, strict=True)
        ]

    @cached_property
    def _among(self) -> dict[frozenset[str], np.ndarray]:
        return {}

    def _is(self, choices: frozenset[str]) -> np.ndarray:
        if choices not in self._among:
            self._among[choices] = ~np.array(list(map(choices.isdisjoint, self._names)))[self.words.forms.ids]
        return self._among[choices]

    def possible(self, pattern: Pattern) -> np.ndarray:
        """The tokens around which it may fit. Noun phrases are checked at their edges only."""
        return self._is(pattern.anchor.choices) & self._onward(pattern.before, -1) & self._onward(pattern.after, 1)

    def _onward(self, elements: Sequence[Element], step: int) -> np.ndarray:
        grid, fits = self.words.grid, np.ones(len(self.classes), dtype=bool)
        for element in reversed(elements):
            is_phrase = "NP" in element.choices
            own, reached = self._is(_NOUN_PHRASE_EDGE if is_phrase else element.choices), fits
            fits = fits & (0 in element.counts)
            for count in range(1, element.counts.stop):
                reached = grid.along(reached & own if count == 1 or not is_phrase else reached, step, False)
                fits = fits | reached
            if is_phrase:
                fits &= grid.along(own, step, False)
        return fits

    def matches(self, pattern: Pattern, anchor: int) -> list[Match]:
        """Every way in which a pattern fits around this token."""
        grid = self.words.grid
        rights = list(self._walk(pattern.after, anchor + 1, 1, int(grid.room[anchor]) - 1))
        lefts = self._walk(pattern.before, anchor, -1, int(grid.place[anchor])) if rights else ()
        return [
            {0: (start, end), 1: (anchor, anchor + 1), **left, **right}
            for (start, left), (end, right) in product(lefts, rights)
        ]

    def _walk(self, elements: Sequence[Element], edge: int, step: int, room: int) -> Iterator[tuple[int, Match]]:
        if not elements:
            yield edge, {}
            return
        element = elements[0]
        for count in element.counts[: room + 1 - element.counts.start]:
            far = edge + step * count
            if self._fills(element, *(span := (min(edge, far), max(edge, far)))):
                own = {element.number: span} if element.number and count else {}
                yield from ((end, own | rest) for end, rest in self._walk(elements[1:], far, step, room - count))

    def _fills(self, element: Element, start: int, end: int) -> bool:
        if "NP" in element.choices:
            is_pronoun = end - start == 1 and self.words.phrases[0, start] in load_grammar(self.words.language).cases
            return is_pronoun or bool(_NOUN_PHRASE.fullmatch(self.classes, start, end))
        return all(self._is(element.choices)[start:end])
