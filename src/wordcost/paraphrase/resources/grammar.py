"""A language's variation rules, and the parts of speech that a word can have."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wordcost.core.text import bare
from wordcost.paraphrase.pairs.tokens import lemma

OPEN, CLOSED = "NVAR", "DPCOXGMS"


@dataclass(frozen=True)
class Pattern:
    """The tags of a phrase's first and last words, and of those between, each of which may be optional."""

    first: str
    last: str
    between: tuple[tuple[str, bool], ...]

    def matches(self, tags: list[str]) -> bool:
        """Whether words with these possible tags fit."""
        return _share(self.first, tags[0]) and _share(self.last, tags[-1]) and _fits(self.between, tags[1:-1])


@dataclass(frozen=True)
class Rule:
    """Two patterns whose edge words are related: in the same order, or `crossed`. A `single` one is of one word."""

    one: Pattern
    other: Pattern
    crossed: bool
    single: bool


@dataclass(frozen=True)
class Grammar:
    """The content of a file in `rules/`."""

    language: str
    rules: tuple[Rule, ...]
    words: dict[str, str]
    endings: dict[str, str]

    def closed_tag(self, word: str) -> str:
        """The tag of a function word, a number or a mark; nothing for a content word."""
        return self.words.get(word) or ("S" if not bare(word) else "M" if word[0].isdigit() else "")

    def tags(self, word: str, known: Mapping[str, str]) -> str:
        """Every tag that a lower-case word may have, with no regard to context.

        >>> [load_grammar("en").tags(word, {"boat": "N"}) for word in ("the", "boats", "slowly", "blick")]
        ['D', 'N', 'R', 'NVA']
        """
        if found := self.closed_tag(word) or known.get(word, "") + known.get(lemma(word, self.language), ""):
            return found
        return next((self.endings[word[-size:]] for size in range(5, 0, -1) if word[-size:] in self.endings), "NVA")


@cache
def load_grammar(language: str) -> Grammar:
    """The shipped rules, each in both directions."""
    data = tomllib.loads((Path(__file__).parent / "rules" / f"{language}.toml").read_text("utf-8"))
    sides = [[side.split() for side in rule.split("=")] for rules in data["rules"].values() for rule in rules]
    rules = [
        Rule(_pattern(one), _pattern(other), one[0][-1] != other[0][-1], len(one) == 1)
        for both in sides
        for one, other in (both, both[::-1])
    ]
    words, endings = (
        {word: tag for tag, text in data[key].items() for word in text.split()} for key in ("words", "endings")
    )
    return Grammar(language, tuple(dict.fromkeys(rules)), words, endings)


def _pattern(elements: list[str]) -> Pattern:
    tags = [re.sub("[12?]", "", element) for element in elements]
    return Pattern(tags[0], tags[-1], tuple(zip(tags, ("?" in one for one in elements), strict=True))[1:-1])


def _share(wanted: str, possible: str) -> bool:
    return any(tag in possible for tag in wanted)


def _fits(elements: tuple[tuple[str, bool], ...], tags: list[str]) -> bool:
    if not elements:
        return not tags
    (wanted, optional), rest = elements[0], elements[1:]
    return (bool(tags) and _share(wanted, tags[0]) and _fits(rest, tags[1:])) or (optional and _fits(rest, tags))
