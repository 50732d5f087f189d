"""Cutting a displayed word into a grammar's terminals. Nothing but the word itself is looked at."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from wordcost.core.languages import ENGLISH, Language, any_of, language_of
from wordcost.core.text import bare, outer_marks, plain_marks
from wordcost.syntax.lexicon import word_classes

QUOTE = '"'
_SHAPES = {"…": "...", "—": "--", "–": "--", **dict.fromkeys(["``", "''", *"“”«»‹›„`‘"], QUOTE)}
_MARK = r"\.{2,}|-{2,}|``|''|\S"
# Marks that separate tokens even with no space around them. Digits keep theirs: 1,000 and 9/11.
_INNER = re.compile(r"(\.{2,}|-{2,}|[…—–()\[\]«»“”\"!?; ]|(?<![0-9])[,/:]|[,/:](?![0-9]))")
# The Penn Treebank's cuts, which also serve a language that declares no enclitics.
_PENN = re.compile(rf"(.+?)({any_of(ENGLISH.contractions)}|(?<=^can)not|(?<=^gon)na|(?<=^wan)na)", re.IGNORECASE)
# French treebanks cut these as they do an elision, unless the grammar has the whole word.
_FUSED = ("quelqu'", "aujourd'")


def one_shape(token: str, before: str) -> str:
    """A token with one shape for quotes, dashes and apostrophes. After an s, a lone apostrophe may be a possessive."""
    token = plain_marks(_SHAPES.get(token, token))
    return QUOTE if token == "'" and not before.lower().endswith("s") else token


@dataclass(frozen=True)
class Tokeniser:
    """`known` holds the terminals. A grammar that wordcost did not estimate is `bare`: it may lack punctuation."""

    known: Collection[str]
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
        token = plain_marks(token)
        spellings = (token, token.lower(), token.replace("œ", "oe").lower())
        return next((self._spelt[spelling] for spelling in spellings if spelling in self._spelt), None)

    @cached_property
    def _spelt(self) -> dict[str, str]:
        """The terminals by their plain spelling. Of two that share one, the plain one counts."""
        return {plain_marks(one): one for one in sorted(self.known, key=lambda one: plain_marks(one) == one)}

    def _tokens(self, word: str) -> Iterator[str]:
        word = plain_marks(word)
        # A treebank may keep and/or whole.
        is_whole = "/" in bare(word) and self._find(bare(word))
        for part in word.split(" ") if is_whole else _INNER.split(word):
            head, core, tail = outer_marks(part)
            abbreviated = tail.startswith(".") and self._is_abbreviation(core)
            if abbreviated or (tail.startswith(("'", "-")) and self._rules.elisions and self._find(core + tail[0])):
                core, tail = core + tail[0], tail[1:]
            yield from (self._mark(mark, "") for mark in re.findall(_MARK, head))
            yield from self._split(core) if core else ()
            yield from (self._mark(mark, "" if i else core) for i, mark in enumerate(re.findall(_MARK, tail)))

    def _is_abbreviation(self, core: str) -> bool:
        """A treebank's stray `week.` must not swallow the end of every sentence that ends in that word."""
        if self._find(f"{core}.") and (core == "etc" or not self._find(core)):
            return True
        return not self.bare and (
            self._rules.is_title_or_initial(core) or bool(re.fullmatch(r"([^\W\d]\.)+[^\W\d]", core))
        )

    def _mark(self, mark: str, before: str) -> str:
        return mark if self.bare and mark in self._spelt else one_shape(mark, before)

    @cached_property
    def _rules(self) -> Language:
        return language_of(self.language)

    @cached_property
    def _elision(self) -> re.Pattern[str]:
        return re.compile(f"({any_of(self._rules.elisions + _FUSED)})(.+)", re.IGNORECASE)

    @cached_property
    def _enclitic(self) -> re.Pattern[str]:
        if not self._rules.enclitics:
            return _PENN
        return re.compile(f"(.+?)((?:-t)?-{any_of(self._rules.enclitics)})", re.IGNORECASE)

    def _split(self, core: str) -> list[str]:
        if self._find(core) and (self.bare or not self._rules.contractions or not _PENN.fullmatch(core)):
            return [core]
        if self._rules.elisions and (found := self._elision.fullmatch(core)):
            return [found[1], *self._split(found[2])]
        if found := self._enclitic.fullmatch(core):
            return [*self._split(found[1]), found[2]]
        return re.findall("[^-]+|-", core) if self.hyphens_apart else [core]
