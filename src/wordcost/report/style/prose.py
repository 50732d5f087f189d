"""Sentences that cite, apart from any format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from wordcost.report.style import references
from wordcost.report.style.places import gathered
from wordcost.report.style.wording import clauses, uncapital
from wordcost.report.voice.messages import say
from wordcost.results.analysis import AnalysisRecord


@dataclass(frozen=True, init=False)
class Sentence:
    """Plain text without its full stop, and the keys of the works that it cites."""

    text: str
    keys: tuple[str, ...]

    def __init__(self, text: str, *keys: str) -> None:
        vars(self).update(text=text.rstrip(". "), keys=keys)


Paragraph = list[Sentence]
# Paragraphs under their headings.
Sections = dict[str, list[Paragraph]]


def cited(sections: Sections) -> list[str]:
    """The keys of all the works that they cite, in alphabetical order."""
    sentences = [sentence for paragraphs in sections.values() for paragraph in paragraphs for sentence in paragraph]
    return sorted({key for sentence in sentences for key in sentence.keys})


def said_once(sentences: Sequence[tuple[AnalysisRecord, Iterable[Sentence]]]) -> Paragraph:
    """The sentences of several analyses, with none repeated. Those that are not true of all say of which they are."""
    by_place: dict[str, Paragraph] = {}
    for sentence, place in gathered(sentences).items():
        by_place.setdefault(place, []).append(sentence)
    paragraph = by_place.pop("", [])
    for place, own in by_place.items():
        if len(own) > 1:
            paragraph += [Sentence(say("The following applies only to {place}", place=place)), *own]
        else:
            text = say("For {place}, {sentence}", place=place, sentence=uncapital(own[0].text))
            paragraph.append(Sentence(text, *own[0].keys))
    return paragraph


def _author_year(keys: tuple[str, ...]) -> str:
    """As the APA has it, the same authors are named once for all their years."""
    works = sorted((references.in_text(key).rpartition(", ") for key in set(keys)), key=lambda one: str(one).casefold())
    by_authors = groupby(works, key=lambda work: work[0])
    return f"({clauses(', '.join([authors, *(work[2] for work in own)]) for authors, own in by_authors)})"


def prose(
    paragraph: Paragraph, escape: Callable[[str], str] = str, cite: Callable[[tuple[str, ...]], str] = _author_year
) -> str:
    """A paragraph as text, in a format that has these ways to escape and to cite."""
    return " ".join(escape(one.text) + (f" {cite(one.keys)}." if one.keys else ".") for one in paragraph)
