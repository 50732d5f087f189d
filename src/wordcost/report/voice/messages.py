"""The language that a report is being written in, and its catalogue of messages.

A message is written in English where it is used, and `locale/fr.po` gives its French. The voice is ambient, as a locale
is, so that no sentence, table or figure has to pass it on.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from importlib import resources

from babel import Locale
from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po

# French joins a preposition to the article or the vowel that follows it, which a message cannot know beforehand.
_JOINED = {
    "de le ": "du ",
    "de les ": "des ",
    "à le ": "au ",
    "à les ": "aux ",
    **{f"{word}e {vowel}": f"{word}’{vowel}" for word in ("d", "qu") for vowel in "aeéiou"},
}
_BEFORE_A_FIELD = re.compile(r"(?:\b(de|à|que) )?\{(\w+)\}")


@dataclass(frozen=True)
class Voice:
    """A report's `language`, the study's own `labels`, and the default labels of its `corpora` and of their `columns`.

    Under the corpus "", `columns` has the labels that suit all the corpora at once. `measures` gives the study's
    label for a measure by the one that was stored, and `regions` the region that an analysis has to itself.
    """

    language: str = "en"
    labels: Mapping[str, str] = field(default_factory=dict)
    corpora: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    measures: Mapping[str, str] = field(default_factory=dict)
    regions: Mapping[str, str] = field(default_factory=dict)


_VOICE: ContextVar[Voice | None] = ContextVar("voice", default=None)


def voice() -> Voice:
    """That of the report being written, or else plain English."""
    return _VOICE.get() or Voice()


@contextmanager
def speaking(chosen: Voice) -> Iterator[None]:
    """Within this, all messages, numbers and labels are in the chosen voice."""
    token = _VOICE.set(chosen)
    try:
        yield
    finally:
        _VOICE.reset(token)


@cache
def catalogue(language: str) -> Catalog:
    """The messages of one language."""
    with (resources.files(__package__) / "locale" / f"{language}.po").open("rb") as file:
        return read_po(file)


@cache
def locale_of(language: str) -> Locale:
    """Its plurals, its marks in numbers, and its names for other languages."""
    return Locale.parse(language)


def message(text: str) -> str:
    """Mark a message that is kept in a table, and given to `say` later."""
    return text


def say(text: str, /, **fields: object) -> str:
    """A message in the report's language, with its fields filled in.

    >>> with speaking(Voice("fr")):
    ...     say("the baseline")
    'le modèle de base'
    """
    entry = catalogue(voice().language).get(text)
    return filled(str(entry.string) if entry and entry.string and not entry.pluralizable else text, fields)


def say_n(one: str, many: str, n: int, /, **fields: object) -> str:
    """A message whose form depends on a count, which is its field `n`.

    >>> say_n("{n} word", "{n} words", 1), say_n("{n} word", "{n} words", 1200)
    ('1 word', '1,200 words')
    """
    entry = catalogue(voice().language).get(one)
    forms = entry.string if entry and entry.string and entry.pluralizable else (one, many)
    return filled(forms[locale_of(voice().language).plural_form(n) != "one"], {"n": local(f"{n:,}"), **fields})


def filled(template: str, fields: Mapping[str, object]) -> str:
    """A template with its fields' values, in which nothing is read as a field again."""

    def fill(match: re.Match[str]) -> str:
        word, text = match[1], str(fields[match[2]])
        if not word:
            return text
        text = f"{word} {text}"
        return next((new + text[len(old) :] for old, new in _JOINED.items() if text.startswith(old)), text)

    return _BEFORE_A_FIELD.sub(fill, template) if fields else template


def local(digits: str) -> str:
    """A number that was formatted in English, with the marks of the report's language and a true minus sign.

    >>> with speaking(Voice("fr")):
    ...     local("-1,234.5%").split()
    ['−1', '234,5', '%']
    """
    marks = {",": "\u202f", ".": ",", "%": "\u00a0%"} if voice().language == "fr" else {}
    return digits.translate({ord(mark): new for mark, new in (marks | {"-": "−"}).items()})
