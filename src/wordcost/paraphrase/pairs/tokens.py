"""Tokens as the word-aligned corpora cut them, with their stems and lemmas."""

import re
import sys
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import simplemma

from wordcost.core.errors import InputError, suggest
from wordcost.core.languages import any_of, language_of
from wordcost.core.text import fold, plain_marks

if sys.version_info < (3, 15):
    from Stemmer import Stemmer
else:  # The same algorithms in Python, since PyStemmer would need a compiler there.
    from snowballstemmer import stemmer as Stemmer

Tokens = tuple[str, ...]
LANGUAGES = ("en", "fr")
_COMMON = r"(?:[^\W\d_]\.){2,}|\d+(?:[.,:]\d+)+|\.\.\.|--"


def check_language(language: str) -> str:
    """The language, if there are rules for it."""
    if language not in LANGUAGES:
        raise InputError(f"Paraphrases are not supported in {language!r}.", remedy=suggest(language, LANGUAGES))
    return language


def tokenise(text: str, language: str) -> Tokens:
    """Words and punctuation, with clitics cut off.

    >>> tokenise("Nora's boat didn't leave.", "en")
    ('Nora', "'s", 'boat', 'did', "n't", 'leave', '.')
    >>> tokenise("L'a-t-il vu, ce rendez-vous ?", "fr")
    ("L'", 'a', '-t-il', 'vu', ',', 'ce', 'rendez-vous', '?')
    """
    text = unicodedata.normalize("NFC", text)
    shapes = [(text[slice(*match.span())], match[0]) for match in _token_pattern(language).finditer(plain_marks(text))]
    # A token keeps its shape, unless that could no longer be folded once it is cut off, as with ‘s.
    return tuple(typed if plain_marks(typed) == plain else plain for typed, plain in shapes)


@cache
def _token_pattern(code: str) -> re.Pattern[str]:
    language = language_of(code)
    # Stored links count tokens with -leur left on its verb.
    enclitic = rf"-(?:t-)?{any_of(tuple(form for form in language.enclitics if form != 'leur'))}\b(?!-\w{{4}})"
    negation = any_of(tuple(form for form in language.contractions if not form.startswith("'")))
    choices = [
        _COMMON,
        rf"\w+(?={negation}\b)",
        rf"{any_of(language.contractions)}\b",
        *language.unbroken,
        any_of(language.elisions),
        enclitic,
        rf"\w+(?:(?!{enclitic})-\w+)*",
        r"\S",
    ]
    return re.compile("|".join(choices), re.IGNORECASE)


def folded(tokens: Sequence[str]) -> Tokens:
    """The tokens in lower case."""
    return tuple(map(fold, tokens))


@cache
def _stemmer(language: str) -> Stemmer:
    return Stemmer({"en": "english", "fr": "french"}[language])


@lru_cache(2**18)
def stem(word: str, language: str) -> str:
    """The Snowball stem of a lower-case word."""
    return _stemmer(language).stemWord(word) or word


@lru_cache(2**18)
def lemma(word: str, language: str) -> str:
    """The dictionary form of a lower-case word, out of context."""
    rules = language_of(language)
    if not word or (word in rules.contractions and word.endswith("s")):
        return word  # 's may be is, has or a possessive.
    found = dict(rules.full_forms).get(word) or fold(simplemma.lemmatize(word, language))
    return word if " " in found else found


def lemmas(phrase: str, language: str) -> str:
    """A lower-case phrase with each word in its dictionary form.

    >>> lemmas("took the boats", "en")
    'take the boat'
    """
    return " ".join(lemma(word, language) for word in phrase.split(" "))
