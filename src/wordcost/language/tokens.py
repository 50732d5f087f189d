"""The tokens of wordcost's own n-gram models and vectors."""

import re
import unicodedata
from functools import cache

from wordcost.core.languages import any_of, language_of
from wordcost.core.text import plain_marks

TOKENISATION = "lower-case-whole-words-punctuation-apart"
# Models that name this one took each combining mark, and so each Hindi vowel sign, for punctuation.
MARKS_APART = "lower-case-punctuation-apart"


def tokenise(word: str, language: str | None) -> list[str]:
    """A displayed word's tokens, punctuation and elisions apart, in the case given.

    >>> tokenise("l'été,", "fr"), tokenise("don't!", "en")
    (["l'", 'été', ','], ["don't", '!'])
    """
    return token_pattern(language or "").findall(plain_marks(word))


@cache
def token_pattern(language: str, tokenisation: str = TOKENISATION) -> re.Pattern[str]:
    """What matches one token of a word with plain apostrophes and hyphens."""
    if tokenisation == MARKS_APART:
        letters, language = r"\w+", language if language == "fr" else ""
    else:
        marks = "".join(mark for mark in map(chr, range(0x300, 0x10000)) if unicodedata.category(mark)[0] == "M")
        letters = rf"\w[\w{marks}\u200c\u200d]*"
    elision = any_of(language_of(language).elisions)
    return re.compile(rf"(?i:{elision})(?=\w)|{letters}(?:['-]{letters})*|[^\w\s]")
