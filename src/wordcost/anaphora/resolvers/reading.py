"""Reading a document from left to right, stopping at each pronoun.

In the incremental mode a pronoun is resolved from its sentence cut off there. Earlier sentences are known whole.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace

from wordcost.anaphora.mentions.detection import detect_mentions
from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.mentions.parse import Parse
from wordcost.anaphora.mentions.phrases import NOUNS, Phrase, describe
from wordcost.anaphora.mentions.repair import repaired
from wordcost.anaphora.resolvers.attending import Attend, Attention
from wordcost.anaphora.resolvers.constraints import object_chance
from wordcost.anaphora.resolvers.cutting import up_to
from wordcost.anaphora.resolvers.features import Site
from wordcost.anaphora.resolvers.gathering import gathered
from wordcost.anaphora.resolvers.memory import Entity, Memory
from wordcost.anaphora.resolvers.stop import Alternative, Stop
from wordcost.annotation.documents import Document, Mention, Token, Utterance

# The earlier pronouns of a sentence that are resolved again for each later one; a bound keeps the time down.
_REREAD = 8
_QUOTES = {"“": True, "«": True, "``": True, "”": False, "»": False, "''": False}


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
        sentence = up_to(document, pronoun, self.lexicon)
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
