"""Text that a run stored in English, such as a warning or the reason for an exclusion, in the report's language.

The catalogue holds each such text as a pattern with numbered fields, under a context that says what kind it is. So
results that were stored long ago, or by a run in English, can be told in French. `locale/en.po` rewords those that were
written for a table or a terminal. Text that matches no pattern, as a user's own does not, stays as it is.
"""

import re
from functools import cache
from typing import Literal

from wordcost.report.voice.messages import catalogue, filled, local, voice

Kind = Literal["note", "reason", "definition", "name"]
_NUMBER = re.compile(r"[-+]?[0-9]+(,[0-9]{3})*(\.[0-9]+)?%?")


def sentences_in(text: str) -> list[str]:
    """The sentences of a warning or a definition."""
    return re.split(r"(?<=[.?]) (?=[^(])", text.strip())


def stored_form(text: str, kind: Kind) -> tuple[str, dict[str, str]] | None:
    """The catalogue's template for a text, and the values of its fields."""
    for pattern, template in _patterns(voice().language, kind):
        if match := pattern.fullmatch(text):
            return template, {name.removeprefix("_"): value for name, value in match.groupdict().items()}
    return None


def retold(text: str, kind: Kind = "name") -> str:
    """A stored text in the report's language. The values within it are numbers, or names in their turn.

    >>> from wordcost.report.voice.messages import Voice, speaking
    >>> with speaking(Voice("fr")):
    ...     retold("accuracy on this text below 0.8", "reason"), retold("my own reason", "reason")
    ('exactitude inférieure à 0,8 sur ce texte', 'my own reason')
    """
    if _NUMBER.fullmatch(text):
        return local(text)
    if form := stored_form(text, kind):
        template, fields = form
        return filled(template, {name: retold(value) for name, value in fields.items()})
    return text


@cache
def _patterns(language: str, kind: Kind) -> list[tuple[re.Pattern[str], str]]:
    """Those with the most fixed text come first, since they are the most specific."""
    entries = [(str(entry.id), str(entry.string)) for entry in catalogue(language) if entry.context == kind]
    entries.sort(key=lambda entry: -len(re.sub(r"\{[0-9]\}", "", entry[0])))
    return [
        (re.compile(re.sub(r"\\\{([0-9])\\\}", r"(?P<_\1>.*?)", re.escape(english)), re.DOTALL), template)
        for english, template in entries
    ]
