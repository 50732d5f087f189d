"""A language's variation rules, and the parts of speech that a word can have."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from wordcost.core.text import bare
from wordcost.paraphrase.pairs.phrases import MAX_PHRASE
from wordcost.paraphrase.pairs.tokens import lemma

OPEN, CLOSED = "NVAR", "DPCOXGMS"
# Every way to fill a pattern, with or without its optional words. Each word has the mask of the tags that it may have.
Pattern = tuple[tuple[int, ...], ...]


@cache
def tag_mask(tags: str) -> int:
    """Tags as bits."""
    return sum(1 << k for k, tag in enumerate(OPEN + CLOSED) if tag in tags)


@dataclass(frozen=True)
class Rule:
    """Two patterns whose edge words are related: `straight`, in the same order; `crossed`; or `single` words."""

    one: Pattern
    other: Pattern
    shape: str


@dataclass(frozen=True)
class Grammar:
    """The content of a file in `rules/`."""

    language: str
    rules: tuple[Rule, ...]
    words: dict[str, str]
    endings: dict[str, str]
    roles: dict[str, int]
    inflections: tuple[tuple[str, ...], ...]
    cases: dict[str, int]
    constructions: dict[str, list[str]]
    choices: dict[str, str]

    def closed_tag(self, word: str) -> str:
        """The tag of a function word, a number or a mark; nothing for a content word."""
        return self.words.get(word) or ("S" if not bare(word) else "M" if word[0].isdigit() else "")

    def inflection(self, word: str) -> int:
        """0 for a dictionary form, or else the place of its ending among the `inflections`, from 1."""
        if lemma(word, self.language) == word:
            return 0
        return next(number for number, endings in enumerate(self.inflections, 1) if word.endswith(endings))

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
        Rule(_pattern(one), _pattern(other), _shape(one, other)) for both in sides for one, other in (both, both[::-1])
    ]
    words, endings = (
        {word: tag for tag, text in data[key].items() for word in text.split()} for key in ("words", "endings")
    )
    roles, cases = (
        {word: number for number, text in enumerate(data[key]) for word in text.split()} for key in ("roles", "cases")
    )
    inflections = (*(tuple(text.split()) for text in data["inflections"]), ("",))
    return Grammar(
        language,
        tuple(dict.fromkeys(rules)),
        words,
        endings,
        roles,
        inflections,
        cases,
        data["constructions"],
        data["choices"],
    )


def _shape(one: list[str], other: list[str]) -> str:
    return "single" if len(one) == 1 else "straight" if one[0][-1] == other[0][-1] else "crossed"


def _pattern(elements: list[str]) -> Pattern:
    choices = [(tag_mask(element), 0) if "?" in element else (tag_mask(element),) for element in elements]
    filled = (tuple(filter(None, masks)) for masks in product(*choices))
    return tuple(masks for masks in filled if len(masks) <= MAX_PHRASE)
