"""Cutting a displayed word into a grammar's terminals. Nothing but the word itself is looked at."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from wordcost.core.text import bare, is_title_or_initial
from wordcost.syntax.lexicon import word_classes

QUOTE = '"'
_SHAPES = {"…": "...", "—": "--", "–": "--", **dict.fromkeys(["``", "''", *"“”«»‹›„`‘"], QUOTE)}
_JOINERS = str.maketrans("’ʼ‑‐", "''--")
_MARK = r"\.{2,}|-{2,}|``|''|\S"
# Marks that separate tokens even with no space around them. Digits keep theirs: 1,000 and 9/11.
_INNER = re.compile(r"(\.{2,}|-{2,}|[…—–()\[\]«»“”\"!?; ]|(?<![0-9])[,/:]|[,/:](?![0-9]))")
_ENGLISH = re.compile(r"(.+?)(n't|'(?:s|re|ve|m|ll|d)|(?<=^can)not|(?<=^gon)na|(?<=^wan)na)", re.IGNORECASE)
_ELISION = re.compile(r"([cdjlmnst]'|(?:jus|lors|puis|quoi|quel)?qu'|aujourd')(.+)", re.IGNORECASE)
_CLITIC = re.compile(
    r"(.+?)((?:-t)?-(?:ils?|elles?|on|je|tu|nous|vous|ce|moi|toi|lui|leur|les?|la|y|en|ci|là))", re.IGNORECASE
)


def one_shape(token: str, before: str) -> str:
    """A token with one shape for quotes, dashes and apostrophes. After an s, a lone apostrophe may be a possessive."""
    token = _SHAPES.get(token, token).translate(_JOINERS)
    return QUOTE if token == "'" and not before.lower().endswith("s") else token


@dataclass(frozen=True)
class Tokeniser:
    """`known` holds the terminals. A grammar that wordcost did not estimate is `bare`: it may lack punctuation."""

    known: Container[str]
    language: str
    bare: bool
    hyphens_apart: bool = False

    def split(self, word: str) -> list[str]:
        """A word's tokens, without the punctuation that the grammar has no terminal for."""
        if self.bare and self._find(word):
            return [word]
        return [token for token in self._tokens(word) if bare(token) or self.terminal(token) in self.known]

    def terminal(self, token: str) -> str:
        """The token as the grammar spells it, or else its class. If it has neither, the token itself."""
        return self._find(token) or next((name for name in word_classes(token) if name in self.known), token)

    def _find(self, token: str) -> str | None:
        spellings = (token, token.lower(), token.replace("œ", "oe").lower())
        return next((spelling for spelling in spellings if spelling in self.known), None)

    def _tokens(self, word: str) -> Iterator[str]:
        for part in _INNER.split(word.translate(_JOINERS)):
            core = bare(part)
            head, _, tail = part.partition(core) if core else (part, "", "")
            abbreviated = tail.startswith(".") and self._is_abbreviation(core)
            if abbreviated or (tail.startswith(("'", "-")) and self.language == "fr" and self._find(core + tail[0])):
                core, tail = core + tail[0], tail[1:]
            yield from (self._mark(mark, "") for mark in re.findall(_MARK, head))
            yield from self._split(core) if core else ()
            yield from (self._mark(mark, "" if i else core) for i, mark in enumerate(re.findall(_MARK, tail)))

    def _is_abbreviation(self, core: str) -> bool:
        """A treebank's stray `week.` must not swallow the end of every sentence that ends in that word."""
        if self._find(f"{core}.") and (core == "etc" or not self._find(core)):
            return True
        return not self.bare and (
            is_title_or_initial(core, self.language) or bool(re.fullmatch(r"([^\W\d]\.)+[^\W\d]", core))
        )

    def _mark(self, mark: str, before: str) -> str:
        return mark if self.bare and mark in self.known else one_shape(mark, before)

    def _split(self, core: str) -> list[str]:
        if self._find(core) and (self.bare or self.language != "en" or not _ENGLISH.fullmatch(core)):
            return [core]
        if self.language == "fr" and (found := _ELISION.fullmatch(core)):
            return [found[1], *self._split(found[2])]
        if found := (_CLITIC if self.language == "fr" else _ENGLISH).fullmatch(core):
            return [*self._split(found[1]), found[2]]
        return re.findall("[^-]+|-", core) if self.hyphens_apart else [core]
