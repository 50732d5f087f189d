"""Reading a document from left to right, stopping at each pronoun.

In the incremental mode a pronoun is resolved from its sentence cut off there: raw text is parsed again up to the
pronoun, and a given parse loses every arc that reaches it or beyond. Earlier sentences are known whole.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordcost.anaphora.mentions.detection import detect_mentions
from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.mentions.parse import Parse
from wordcost.anaphora.mentions.phrases import NOUNS, Phrase, describe
from wordcost.anaphora.mentions.repair import repaired
from wordcost.anaphora.resolvers.attending import Attend, Attention
from wordcost.anaphora.resolvers.constraints import object_chance
from wordcost.anaphora.resolvers.features import Site
from wordcost.anaphora.resolvers.gathering import gathered
from wordcost.anaphora.resolvers.memory import Entity, Memory
from wordcost.annotation.documents import Document, Mention, Token, Utterance
from wordcost.annotation.tagging import parse_spans
from wordcost.core.text import plain_marks

# The earlier pronouns of a sentence that are resolved again for each later one; a bound keeps the time down.
_REREAD = 8
_CONJUNCTION = re.compile(r"\s(?:because|(?:parce\s+|puis|lors|tandis\s+|pendant\s+)qu[e'])$", re.IGNORECASE)
_QUOTES = {"“": True, "«": True, "``": True, "”": False, "»": False, "''": False}


class Alternative(NamedTuple):
    """The less likely reading of a pronoun that may be an object or a possessive, and its `chance`."""

    chance: float
    contexts: tuple[str, ...]
    after: list[list[str]]


@dataclass
class Stop:
    """A pronoun, and what precedes it: entities and mentions, each from the latest back.

    It is `complete` if the whole sentence was seen. `before` and `after` are the features of each entity, and then of
    none, that do not and do depend on the pronoun. `anaphoric` tells whether gold chains give it an antecedent,
    and is None where they are silent. `attention` has further features, from a language model.
    """

    pronoun: Phrase
    complete: bool
    entities: list[Entity]
    mentions: list[Phrase]
    contexts: tuple[str, ...]
    before: list[list[str]]
    after: list[list[str]]
    role: str
    alternative: Alternative | None = None
    attention: np.ndarray | None = None
    anaphoric: bool | None = None
    probabilities: np.ndarray | None = None

    @property
    def is_target(self) -> bool:
        """Whether the pronoun has a cost. The others are resolved only to keep chains whole."""
        return bool(self.pronoun.pronoun and self.pronoun.pronoun.target)

    @property
    def right(self) -> list[bool]:
        """For each entity, whether its latest mention is in the pronoun's gold chain; then whether none is.

        No gold chain says which people a plural gathers, so that is as right as no antecedent.
        """
        right = [entity.last.chain == self.pronoun.chain is not None for entity in self.mentioned]
        return right + [not any(right)] * (len(self.entities) - len(right) + 1)

    @property
    def mentioned(self) -> list[Entity]:
        """The entities, less any that was gathered for this pronoun, which comes last."""
        return [entity for entity in self.entities if not entity.is_only_gathered]

    @property
    def expected(self) -> list[list[str]]:
        """`before`, for the options that are there before the pronoun is seen."""
        return [*self.before[: len(self.mentioned)], self.before[-1]]


@dataclass(frozen=True)
class Reader:
    """`choose` gives a pronoun's entity, or None for a new one. Without it, the chains so far are the gold ones.

    For `training`, even the pronouns that have no cost are read incrementally, and *her* and *leur* are read as what
    they turn out to be. `attend` gives a language model's attention.
    """

    lexicon: Lexicon
    window: int
    incremental: bool = False
    choose: Callable[[Stop], Entity | None] | None = None
    training: bool = False
    attend: Attend | None = None

    def stops(self, document: Document) -> Iterator[Stop]:
        """One for each pronoun, in order."""
        return (stop for _, _, stop in self.mentions(document) if stop)

    def mentions(self, document: Document) -> Iterator[tuple[Phrase, bool, Stop | None]]:
        """Each mention, whether its entity is new, and its stop if it is a pronoun."""
        memory, chains = Memory(), set()
        attention = Attention(self.attend, document.text, self.lexicon) if self.attend else None
        for number, sentence in enumerate(document.sentences):
            parse = Parse(self._sound(sentence, document), self.lexicon)
            phrases = _phrases(parse, sentence.mentions if document.has_mentions else None, number, memory)
            # These come first, while the memory holds nothing of this sentence.
            early = [
                self._early_stop(document, phrase, memory.fork(), attention, self._truth(phrase, parse))
                if self.incremental and phrase.pronoun and (phrase.pronoun.target or self.training)
                else None
                for phrase in phrases
            ]
            for phrase, stop in zip(phrases, early, strict=True):
                late = (
                    self._stop(phrase, parse, memory, attention)
                    if phrase.pronoun and (self.choose or not stop)
                    else None
                )
                key, stop = self._key(phrase, parse, memory, late), stop or late
                if stop and phrase.chain is not None:
                    stop.anaphoric = phrase.chain in chains
                yield phrase, key not in memory.entities, stop
                self._add(phrase, key, memory)
                chains.add(phrase.chain)
            memory.quoted = _quotations(parse, memory.quoted)[-1]
            memory.end_sentence()

    def next_mentions(self, document: Document, every: int) -> Iterator[tuple[Stop, bool]]:
        """Some mentions of any form, each met as if it were a pronoun, and whether it is one. Chains are gold."""
        memory, n_seen, form = Memory(), 0, next(iter(self.lexicon.pronouns))
        for number, sentence in enumerate(document.sentences):
            parse = Parse(sentence, self.lexicon)
            phrases = _phrases(parse, sentence.mentions, number, memory)
            for phrase in phrases:
                is_wanted = phrase.chain is not None and (phrase.form in NOUNS or bool(phrase.pronoun))
                n_seen += is_wanted
                if is_wanted and not n_seen % every:
                    token = sentence.tokens[phrase.start]
                    cut = sentence.part(0, phrase.start)
                    cut = replace(cut, tokens=(*cut.tokens, Token(form, token.start, token.end, form)))
                    yield self._last_stop(cut, cut.mentions, phrase, memory.fork(), None, None), bool(phrase.pronoun)
            for phrase in phrases:
                self._add(phrase, self._key(phrase, parse, memory, None), memory)
            memory.quoted = _quotations(parse, memory.quoted)[-1]
            memory.end_sentence()

    def _sound(self, sentence: Utterance, document: Document) -> Utterance:
        return repaired(sentence, self.lexicon) if document.is_raw and self.lexicon.format > 1 else sentence

    def _truth(self, phrase: Phrase, parse: Parse) -> float | None:
        return object_chance(parse, phrase) if self.training else None

    def _stop(
        self, phrase: Phrase, parse: Parse, memory: Memory, attention: Attention | None, chance: float | None = None
    ) -> Stop:
        entities = memory.candidates(self.window)
        if self.lexicon.format > 1:
            chance = object_chance(parse, phrase) if chance is None else chance
            entities += filter(None, [gathered(phrase, entities)])
        site = Site(phrase, parse, memory, is_object=None if chance is None else chance > 0.5)
        stop = Stop(
            phrase, parse.complete, entities, memory.phrases[::-1], site.contexts, *site.options(entities), site.role
        )
        if chance and chance < 1:
            other = Site(phrase, parse, memory, is_object=chance <= 0.5)
            stop.alternative = Alternative(min(chance, 1 - chance), other.contexts, other.options(entities)[1])
        stop.attention = attention.features(phrase, entities) if attention else None
        return stop

    def _early_stop(
        self, document: Document, pronoun: Phrase, memory: Memory, attention: Attention | None, chance: float | None
    ) -> Stop:
        sentence = _up_to(document, pronoun, self.lexicon)
        read = self._sound(Utterance(sentence.tokens[:-1]), document)
        sentence = replace(sentence, tokens=(*read.tokens, sentence.tokens[-1]))
        found = sentence.mentions if document.has_mentions else None
        return self._last_stop(sentence, found, pronoun, memory, attention, chance)

    def _last_stop(
        self,
        sentence: Utterance,
        found: tuple[Mention, ...] | None,
        pronoun: Phrase,
        memory: Memory,
        attention: Attention | None,
        chance: float | None,
    ) -> Stop:
        """At the last token of a cut-off sentence. Its earlier mentions are detected unless they are `found`."""
        parse, last = Parse(sentence, self.lexicon, complete=False), len(sentence.tokens) - 1
        found = detect_mentions(parse) if found is None else found
        given = next((one.given for one in found if one[:3] == (last, last + 1, pronoun.chain)), None)
        mentions = (*(one for one in found if one.start < last), Mention(last, last + 1, pronoun.chain, given))
        *earlier, phrase = _phrases(parse, mentions, pronoun.sentence, memory)
        n_pronouns = sum(bool(other.pronoun) for other in earlier)
        for other in earlier:
            n_pronouns -= bool(other.pronoun)
            if not (other.pronoun and self.choose):
                self._add(other, self._key(other, parse, memory, None), memory)
            elif n_pronouns < _REREAD:
                self._add(other, self._key(other, parse, memory, self._stop(other, parse, memory, attention)), memory)
        return self._stop(phrase, parse, memory, attention, chance)

    def _key(self, phrase: Phrase, parse: Parse, memory: Memory, stop: Stop | None) -> Hashable:
        new = (phrase.place, phrase.form == "coordination")
        if not self.choose:
            return phrase.chain or new
        if stop:
            chosen = self.choose(stop)
            if chosen and chosen.is_only_gathered:
                memory.entities[chosen.key] = chosen
            return chosen.key if chosen else new
        return memory.link(phrase, parse) or (new if new not in memory.entities else (*new, phrase.offsets))

    def _add(self, phrase: Phrase, key: Hashable, memory: Memory) -> None:
        memory.add(phrase, key, phrase.role == "subject" and phrase.verb in self.lexicon.personal_verbs)


def _phrases(parse: Parse, mentions: tuple[Mention, ...] | None, number: int, memory: Memory) -> list[Phrase]:
    quoted = _quotations(parse, memory.quoted)
    phrases = [describe(parse, one, number) for one in (detect_mentions(parse) if mentions is None else mentions)]
    for rank, phrase in enumerate(phrases):
        phrase.rank, phrase.quoted = rank if phrase.start > phrases[0].start else 0, quoted[phrase.start]
    return phrases


def _quotations(parse: Parse, inside: bool) -> list[bool]:
    """For each token, whether a quotation is open. A straight mark opens one if it touches the next token."""
    found = []
    for i, token in enumerate(parse.tokens):
        if token.form == '"':
            inside = not i or parse.tokens[i - 1].end < token.start
        else:
            inside = _QUOTES.get(token.form, inside)
        found.append(inside)
    return found or [inside]


def _conjunction(words: re.Match[str], offset: int) -> Iterator[Token]:
    for word in re.finditer(r"\S+", words[0]):
        start = offset + words.start() + word.start()
        yield Token(word[0], start, start + len(word[0]), word[0].lower(), "SCONJ")


def _up_to(document: Document, pronoun: Phrase, lexicon: Lexicon) -> Utterance:
    """The sentence before a pronoun, and then the pronoun with nothing but its spelling."""
    sentence = document.sentences[pronoun.sentence]
    token, before = sentence.tokens[pronoun.start], sentence.part(0, pronoun.start).tokens
    form = plain_marks(token.form).rpartition("-")[2]
    if document.is_raw:
        start = sentence.tokens[0].start
        # How dit-il and a-t-il are divided depends on what follows them, so their hyphens are left out.
        read = plain_marks(document.text[start : token.end - len(form)])
        end = start + len(read.removesuffix("-").removesuffix("-t").rstrip())
        # A parser hangs a conjunction that opens nothing on the noun before it, so it does not get to see one.
        dangling = _CONJUNCTION.search(plain_marks(document.text[start:end])) if lexicon.format > 1 else None
        spans = [(start, start + dangling.start() if dangling else end)]
        before = next((part.tokens for part in parse_spans(document.text, spans, lexicon.language)[::-1]), ())
        if dangling:
            before = (*before, *_conjunction(dangling, start))
    bare = Token(form, token.end - len(form), token.end, form)
    return Utterance((*before, bare), sentence.part(0, pronoun.end).mentions)
