"""The shipped lists of words that exclude one another, and of the words for numbers."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wordcost.paraphrase.pairs.tokens import lemma, lemmas, stem

# The groups that a word is in: each is the number of a set, and of a group within it.
Places = frozenset[tuple[int, int]]
_SHORTEST_BASE = 3


@dataclass(frozen=True)
class WordLists:
    """The content of a file in `lists/`."""

    language: str
    negations: frozenset[str]
    prefixes: list[tuple[str, str]]
    suffixes: list[tuple[str, str]]
    endings: list[tuple[str, str]]
    values: dict[str, float]
    multiples: dict[str, float]
    decimal_mark: str
    by_word: dict[str, Places]
    by_stem: dict[str, Places]

    def places(self, phrase: str) -> Places:
        """As it stands and by its lemmas; failing those, as a word made from a listed one."""
        listed = self.by_word.get(phrase, frozenset()) | self.by_word.get(lemmas(phrase, self.language), frozenset())
        return listed or self.made_from(phrase)

    def made_from(self, phrase: str) -> Places:
        """Those of the listed words that it may be a form of. One lemma is not enough: *rose* is a colour too."""
        bases = (phrase.removesuffix(a) + b for a, b in self.endings if phrase.endswith(a))
        found = frozenset().union(*(self.by_word.get(base, ()) for base in bases))
        return found | self.by_stem.get(stem(phrase, self.language), frozenset())

    def reversed_by_affix(self, one: str, other: str) -> bool:
        """Whether they are one word with opposite beginnings or endings, as *unfair* and *fair* are."""
        for first, second in ((one, other), (other, one)):
            rests = [
                (first.removeprefix(a), second.removeprefix(b))
                for a, b in self.prefixes
                if first.startswith(a) and second.startswith(b)
            ]
            rests += [
                (first.removesuffix(a), second.removesuffix(b))
                for a, b in self.suffixes
                if first.endswith(a) and second.endswith(b)
            ]
            rests = [both for both in rests if min(map(len, both)) >= _SHORTEST_BASE]
            if any(lemma(a, self.language) == lemma(b, self.language) for a, b in rests):
                return True
        return False

    def number(self, tokens: Sequence[str]) -> float | None:
        """The value of the figures and number words among some tokens, if there are any.

        >>> [load_lists("fr").number(text.split()) for text in ("quatre-vingt-dix", "1,5 million", "2 500", "chat")]
        [90.0, 1500000.0, 2500.0, None]
        """
        tokens = [re.sub("^19(?=[0-9]0s$)", "", token) for token in tokens]  # The 1990s are the 90s.
        spelt = re.sub(r"(?<=\d)[ .,](?=\d{3}\b)", "", " ".join(tokens)).replace(self.decimal_mark, ".")
        total, current, found = 0.0, 0.0, False
        for part in re.split("[ -]", spelt):
            if figure := re.fullmatch(r"([0-9]{1,30}(\.[0-9]{1,30})?)[^\W\d]{0,3}", part):
                current += float(figure[1])
            elif part in self.values:
                current = (
                    80.0 + current - 4
                    if current % 100 == 4 and self.values[part] == 20
                    else current + self.values[part]
                )
            elif multiple := self.multiples.get(part.removesuffix("s")):
                current = (current or 1) * multiple
                total, current = (total + current, 0.0) if multiple >= 1000 else (total, current)
            else:
                continue
            found = True
        return round(total + current, 6) if found else None


@cache
def load_lists(language: str) -> WordLists:
    """The shipped lists."""
    data = tomllib.loads((Path(__file__).parent / "lists" / f"{language}.toml").read_text("utf-8"))
    prefixes, suffixes, endings = (
        [(one.strip("0"), other.strip("0")) for one, other in _groups(data[key])]
        for key in ("prefixes", "suffixes", "endings")
    )
    values = {word: float(k) for k, group in enumerate(_groups(data["units"])) for word in group}
    values |= {word: 10.0 * k for k, group in enumerate(_groups(data["tens"]), 2) for word in group}
    by_word: dict[str, Places] = {}
    by_stem: dict[str, Places] = {}
    for number, line in enumerate(data["sets"].replace("\n ", " ").strip().split("\n")):
        for place, group in enumerate(_groups(line)):
            for word in group:
                for index, key in ((by_word, word), (by_stem, stem(word, language))):
                    index[key] = index.get(key, frozenset()) | {(number, place)}
    negations, multiples, mark = frozenset(data["negations"].split()), data["multiples"], data["decimal_mark"]
    return WordLists(language, negations, prefixes, suffixes, endings, values, multiples, mark, by_word, by_stem)


def _groups(text: str) -> list[list[str]]:
    return [[word.replace("_", " ") for word in group.split()] for group in re.split(r"[|\n]", text.strip())]
