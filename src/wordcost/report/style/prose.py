"""Sentences that cite, apart from any format."""

from collections.abc import Callable
from dataclasses import dataclass

from wordcost.report.style import references


@dataclass(frozen=True, init=False)
class Sentence:
    """Plain text without its full stop, and the keys of the works that it cites."""

    text: str
    keys: tuple[str, ...]

    def __init__(self, text: str, *keys: str) -> None:
        vars(self).update(text=text.rstrip(". "), keys=keys)


Paragraph = list[Sentence]


def cited(paragraphs: list[Paragraph]) -> list[str]:
    """The keys of all the works that they cite, in alphabetical order."""
    return sorted({key for paragraph in paragraphs for sentence in paragraph for key in sentence.keys})


def _author_year(keys: tuple[str, ...]) -> str:
    return f"({'; '.join(map(references.in_text, keys))})"


def prose(
    paragraph: Paragraph, escape: Callable[[str], str] = str, cite: Callable[[tuple[str, ...]], str] = _author_year
) -> str:
    """A paragraph as text, in a format that has these ways to escape and to cite."""
    return " ".join(escape(one.text) + (f" {cite(one.keys)}." if one.keys else ".") for one in paragraph)
