"""Tokens as the word-aligned corpora cut them, with their stems and lemmas."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import simplemma
import Stemmer

from wordcost.core.errors import InputError, suggest
from wordcost.core.text import fold

Tokens = tuple[str, ...]
LANGUAGES = ("en", "fr")
_COMMON = r"(?:[^\W\d_]\.){2,}|\d+(?:[.,:]\d+)+|\.\.\.|--"
_ELIDED = r"(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu)['’ʼ]"
_ENCLITIC = r"-(?:t-)?(?:je|tu|ils?|elles?|on|nous|vous|ce|moi|toi|lui|les?|la|y|en|là|ci)\b(?!-\w{4})"
_WHOLE = r"aujourd['’ʼ]hui|quelqu['’ʼ]une?|presqu['’ʼ]îles?|prud['’ʼ]hom\w+|rendez-vous|garde-à-vous"
_PATTERNS = {
    "en": rf"{_COMMON}|\w+(?=n['’ʼ]t\b)|n['’ʼ]t\b|['’ʼ](?:s|re|ve|ll|d|m)\b|o['’ʼ]\w+|\w+(?:-\w+)*|\S",
    "fr": rf"{_COMMON}|{_WHOLE}|{_ELIDED}|{_ENCLITIC}|\w+(?:(?!{_ENCLITIC})-\w+)*|\S",
}
_TOKEN = {language: re.compile(pattern, re.IGNORECASE) for language, pattern in _PATTERNS.items()}
_CONTRACTED = {
    "en": {"n't": "not", "'re": "be", "'m": "be", "'ve": "have", "'ll": "will", "ca": "can", "wo": "will", "'s": "'s"},
    "fr": {
        "l'": "le",
        "d'": "de",
        "qu'": "que",
        "n'": "ne",
        "j'": "je",
        "c'": "ce",
        "s'": "se",
        "m'": "me",
        "t'": "te",
    },
}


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
    return tuple(_TOKEN[language].findall(text))


def folded(tokens: Sequence[str]) -> Tokens:
    """The tokens in lower case."""
    return tuple(map(fold, tokens))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language)


@lru_cache(2**18)
def stem(word: str, language: str) -> str:
    """The Snowball stem of a lower-case word."""
    return _stemmer(language).stemWord(word) or word


@lru_cache(2**18)
def lemma(word: str, language: str) -> str:
    """The dictionary form of a lower-case word, out of context."""
    found = _CONTRACTED[language].get(word) or fold(simplemma.lemmatize(word, language))
    return word if " " in found else found


def lemmas(phrase: str, language: str) -> str:
    """A lower-case phrase with each word in its dictionary form.

    >>> lemmas("took the boats", "en")
    'take the boat'
    """
    return " ".join(lemma(word, language) for word in phrase.split(" "))
