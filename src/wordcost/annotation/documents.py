"""A text as sentences of tokens, with its dependency parse, its mentions and their chains where they are known."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from wordcost.core.languages import ENGLISH, any_of
from wordcost.core.text import plain_marks

# A longer sentence is read in pieces, so that time stays linear in a text without full stops.
MAX_SENTENCE = 300
_JOINS_LEFT = re.compile(rf"[.,)\]}}…]+|-[^\W\d].*|{any_of(ENGLISH.contractions)}", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[(\[{]|[^\W\d]+'")


class Token(NamedTuple):
    """Tags and relations are those of Universal Dependencies. `head` counts from 0 in the sentence; -1 is none."""

    form: str
    start: int
    end: int
    lemma: str = ""
    tag: str = ""
    features: str = ""
    head: int = -1
    relation: str = ""


class Mention(NamedTuple):
    """Tokens `start` to `end` (excluded) of a sentence. `chain` is None if unknown; `given` holds gold features."""

    start: int
    end: int
    chain: str | None = None
    given: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Utterance:
    """A sentence, or a turn of speech."""

    tokens: tuple[Token, ...]
    mentions: tuple[Mention, ...] = ()

    def part(self, start: int, end: int) -> "Utterance":
        """These tokens alone: arcs that leave them are dropped, and mentions are clipped."""
        tokens = tuple(
            token
            if token.head < 0 or (not start and token.head < end)
            else token._replace(head=token.head - start)
            if start <= token.head < end
            else token._replace(head=-1, relation="")
            for token in self.tokens[start:end]
        )
        mentions = tuple(
            Mention(mention.start - start, min(mention.end, end) - start, mention.chain, mention.given)
            for mention in self.mentions
            if start <= mention.start < end
        )
        return Utterance(tokens, mentions)


@dataclass(frozen=True)
class Document:
    """Token offsets count characters of `text`.

    It `has_mentions` if they were annotated, and `is_raw` if it was tagged here, so that any part can be tagged again.
    """

    name: str
    text: str
    sentences: tuple[Utterance, ...]
    has_mentions: bool = False
    is_raw: bool = False

    @property
    def is_unparsed(self) -> bool:
        """Whether it has neither a parse nor gold features to stand in for one."""
        return not any(
            any(token.tag and (token.head >= 0 or token.relation == "root") for token in sentence.tokens)
            or any(mention.given for mention in sentence.mentions)
            for sentence in self.sentences
        )


@dataclass
class Draft:
    """A document while it is being read. Mentions count tokens through the whole document."""

    name: str
    tokens: list[Token] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    breaks: list[int] = field(default_factory=lambda: [0])
    pieces: list[str] = field(default_factory=list)
    length: int = 0

    def write(self, form: str, space: bool | None = None) -> tuple[int, int]:
        """Add to the text and return the offsets. Where the file does not tell of a space before, the forms do."""
        if space is None:
            before = plain_marks(self.pieces[-1]) if self.pieces else ""
            space = not (_JOINS_LEFT.fullmatch(plain_marks(form)) or _JOINS_RIGHT.fullmatch(before))
        if self.pieces and space:
            self.pieces.append(" ")
            self.length += 1
        self.pieces.append(form)
        self.length += len(form)
        return self.length - len(form), self.length

    def end_sentence(self) -> None:
        """Close the sentence, if it has any token."""
        if len(self.tokens) > self.breaks[-1]:
            self.breaks.append(len(self.tokens))

    def finish(self) -> Document:
        """The document. A mention that runs past its sentence is clipped there."""
        self.end_sentence()
        waiting = sorted(self.mentions, key=lambda mention: mention[:2], reverse=True)
        sentences = []
        for start, end in zip(self.breaks, self.breaks[1:], strict=False):
            own = []
            while waiting and waiting[-1].start < end:
                mention = waiting.pop()
                own.append(mention._replace(start=mention.start - start, end=min(mention.end, end) - start))
            sentences.append(Utterance(tuple(self.tokens[start:end]), tuple(own)))
        return Document(self.name, "".join(self.pieces), tuple(in_pieces(sentences)), bool(self.mentions))


def in_pieces(sentences: Iterable[Utterance]) -> Iterator[Utterance]:
    """The sentences, with those over `MAX_SENTENCE` tokens divided."""
    for sentence in sentences:
        if len(sentence.tokens) <= MAX_SENTENCE:
            yield sentence
            continue
        starts = range(0, len(sentence.tokens), MAX_SENTENCE)
        mentions: list[list[Mention]] = [[] for _ in starts]
        for mention in sentence.mentions:
            mentions[mention.start // MAX_SENTENCE].append(mention)
        for start, own in zip(starts, mentions, strict=True):
            yield Utterance(sentence.tokens, tuple(own)).part(start, min(start + MAX_SENTENCE, len(sentence.tokens)))


def chains_from_links(links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Name each connected component after one of its members.

    >>> chains_from_links([("b", "a"), ("c", "b"), ("e", "d")])
    {'b': 'a', 'a': 'a', 'c': 'a', 'e': 'd', 'd': 'd'}
    """
    parent: dict[str, str] = {}

    def root(name: str) -> str:
        while parent.setdefault(name, name) != name:
            parent[name] = parent[parent[name]]
            name = parent[name]
        return name

    for one, other in links:
        first = root(one)
        parent[first] = root(other)
    return {name: root(name) for name in list(parent)}
