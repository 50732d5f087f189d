"""Cutting and spelling displayed words as another tool's model does, so far as its vocabulary shows."""

import html
import re
from collections.abc import Iterable

from wordcost.core.languages import Language, any_of
from wordcost.core.text import bare, outer_marks, plain_marks
from wordcost.language.tokens import token_pattern

_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_MOSES_ESCAPE = re.compile(r"&(?:apos|quot|amp|lt|gt|#91|#93|#124|#39);", re.IGNORECASE)
# What may stand for a mark that the vocabulary lacks: before a word, and after it.
_OPENING = {"“": ("``", '"'), '"': ("``",), "‘": ("`", "'")}
_CLOSING = {"”": ("''", '"'), '"': ("''",), "…": ("...",)}
# Numbers and abbreviations: 3.5, 1,000, 10:30, u.s.
_DOTTED = r"\d+(?:[.,:]\d+)+|\b(?:[^\W\d_]\.)+[^\W\d_]\b\.?"
# In a vocabulary that keeps case, far more than this share of the words have a capital and small letters.
_CAPITALISED = 0.02
_MOST_MARKS = 3


class Vocabulary:
    """Its case, its escapes, and whether it cuts off clitics and cuts up numbers.

    >>> from wordcost.core.languages import ENGLISH
    >>> Vocabulary(["DON", "&apos;T", ","]).tokens("Don’t,", ENGLISH)
    ['DON', '&apos;T', ',']
    """

    def __init__(self, tokens: Iterable[str]) -> None:
        self._spelt: dict[str, str] = {}
        for token in tokens:
            plain = _unescaped(token)
            if plain == token or plain not in self._spelt:
                self._spelt[plain] = token
        # Placeholders such as <UNK> and [NOISE] say nothing about case.
        words = [word for word in self._spelt if word[:1].isalpha()]
        lower, upper = sum(map(str.islower, words)), sum(map(str.isupper, words))
        mixed = sum(word != word.lower() and word != word.upper() for word in words)
        self._case = str if mixed > _CAPITALISED * len(words) else str.upper if upper > lower else str.lower
        self._keeps_dots = any(re.fullmatch(_DOTTED, word) for word in self._spelt)
        self._keeps_apostrophes = any(re.search(r"\w'|'\w", word) for word in self._spelt)

    def tokens(self, word: str, language: Language) -> list[str]:
        """A word's tokens, less the punctuation that the model lacks. What it does not know is left as it is."""
        word = plain_marks(word)
        if found := self._find(word):
            return [found]
        return [token for part in word.split(" ") for token in self._part(part, language)] or [word]

    def _find(self, form: str) -> str | None:
        return self._spelt.get(self._case(form)) or self._spelt.get(form)

    def _part(self, part: str, language: Language) -> list[str]:
        head, core, tail = outer_marks(part)
        if not core:
            return self._marks(head, _CLOSING)
        # A token may take in some of the punctuation around it, as u.s. and 'em do.
        for n_before in range(min(len(head), _MOST_MARKS), -1, -1):
            for n_after in range(min(len(tail), _MOST_MARKS), -1, -1):
                cut = len(head) - n_before
                if found := self._find(head[cut:] + core + tail[:n_after]):
                    return [*self._marks(head[:cut], _OPENING), found, *self._marks(tail[n_after:], _CLOSING)]
        pattern = token_pattern("").pattern
        pieces = re.findall(f"{_DOTTED}|{pattern}" if self._keeps_dots else pattern, core)
        inner = [
            token
            for piece in pieces
            for token in (self._word(piece, language) if bare(piece) else self._marks(piece, _CLOSING))
        ]
        return [*self._marks(head, _OPENING), *inner, *self._marks(tail, _CLOSING)]

    def _marks(self, marks: str, others: dict[str, tuple[str, ...]]) -> list[str]:
        tokens = []
        for run in re.findall(r"\.\.\.|--|``|''|.", marks):
            for mark in [run] if run in self._spelt else run:
                tokens += [self._spelt[one] for one in (mark, *others.get(mark, ())) if one in self._spelt][:1]
        return tokens

    def _word(self, word: str, language: Language) -> list[str]:
        """A clitic that the vocabulary lists is cut off, whether or not its host is known."""
        if found := self._find(word):
            return [found]
        if (elided := re.fullmatch(r"([^']+')(.+)", word)) and (clitic := self._find(elided[1])):
            return [clitic, *self._word(elided[2], language)]
        for ending in ("n't", r"'\w+", f"-t-{any_of(language.enclitics)}", f"-{any_of(language.enclitics)}"):
            if (cut := re.fullmatch(f"(.+)({ending})", word, re.IGNORECASE)) and (clitic := self._find(cut[2])):
                return [*self._word(cut[1], language), clitic]
        if "-" in word and "@-@" in self._spelt:
            return self._apart(word.split("-"), ["@-@"], language)
        if "'" in word and not self._keeps_apostrophes and all(map(self._find, word.split("'"))):
            return self._apart(word.split("'"), self._marks("'", {}), language)
        return [self._case(word)]

    def _apart(self, parts: list[str], between: list[str], language: Language) -> list[str]:
        return [token for part in parts for token in (*between, *self._word(part, language))][len(between) :]


def _unescaped(token: str) -> str:
    """As a text would show it, with plain apostrophes and hyphens."""
    return _BRACKETS.get(token.lower()) or plain_marks(
        _MOSES_ESCAPE.sub(lambda one: html.unescape(one[0].lower()), token)
    )
