"""The discourse entities of the text read so far, and the rules that link mentions other than pronouns."""

from collections import ChainMap
from collections.abc import Hashable, MutableMapping
from dataclasses import dataclass, field, replace
from itertools import islice

from wordcost.anaphora.mentions.parse import Parse
from wordcost.anaphora.mentions.phrases import NOUNS, UNKNOWN, Phrase

MAX_WINDOW = 200
_KEPT_HEADS = 12
# In sentences.
_FAR = 10
# In entities.
_NEAR = 30
_PROMINENCE = {"subject": 0, "open": 0, "topic": 0, "possessor": 1, "object": 2, "indirect object": 3}


@dataclass(slots=True)
class Entity:
    """A chain so far; a further mention makes a new one. `local` are its mentions in its last sentence.

    `heads` are the cores of its latest mentions, and `members` the entities that a plural has gathered into it.
    """

    key: Hashable
    last: Phrase
    noun: Phrase | None = None
    local: tuple[Phrase, ...] = ()
    gender: str = UNKNOWN
    number: str = UNKNOWN
    kind: str = UNKNOWN
    pronoun: Phrase | None = None
    n_mentions: int = 0
    n_pronouns: int = 0
    n_subjects: int = 0
    acts: bool = False
    sentences: tuple[int, ...] = ()
    uses: tuple[tuple[str, str], ...] = ()
    heads: tuple[tuple[int, int], ...] = ()
    members: tuple["Entity", ...] = ()
    # Features already worked out, since an entity is a candidate for many pronouns.
    standing: dict[int | None, list[str]] = field(default_factory=dict)
    agreement: dict[Hashable, tuple[list[str], bool]] = field(default_factory=dict)

    def with_mention(self, phrase: Phrase, acts: bool) -> "Entity":
        """The entity after one more mention. What a noun says of it stands; a pronoun may have been misread."""
        is_noun = not phrase.is_pronominal
        describes = is_noun or self.noun is None
        is_local = phrase.sentence == self.last.sentence and self.n_mentions > 0
        return Entity(
            self.key,
            phrase,
            phrase if is_noun else self.noun,
            (*self.local[-5:], phrase) if is_local else (phrase,),
            phrase.gender if is_noun and phrase.gender != UNKNOWN else self.gender,
            phrase.number if describes and phrase.number != UNKNOWN else self.number,
            phrase.kind if describes and phrase.kind != UNKNOWN and self.kind != "person" else self.kind,
            phrase
            if phrase.form in ("pronoun", "possessive") and not _says_less(phrase, self.pronoun)
            else self.pronoun,
            self.n_mentions + 1,
            self.n_pronouns + bool(phrase.pronoun),
            self.n_subjects + (phrase.role == "subject"),
            self.acts or acts,
            self.sentences if is_local else (*self.sentences[-5:], phrase.sentence),
            (*(self.uses[-5:] if is_local else ()), (phrase.verb, phrase.role)),
            (*self.heads[1 - _KEPT_HEADS :], phrase.core),
            self.members,
        )

    @property
    def is_only_gathered(self) -> bool:
        """Whether it is a candidate made for one plural, and has not been mentioned as such."""
        return not self.n_mentions

    def name(self, text: str) -> str:
        """Its latest noun phrase, or else its latest mention; or its members'."""
        if self.members and not self.noun:
            return " + ".join(member.name(text) for member in self.members)
        return text[slice(*(self.noun or self.last).offsets)]


def _says_less(phrase: Phrase, other: Phrase | None) -> bool:
    return other is not None and phrase.gender == UNKNOWN != other.gender and phrase.number == other.number


@dataclass
class Memory:
    """Entities by key, the most recent of them in order, and the centres of Grosz, Joshi & Weinstein (1995)."""

    entities: MutableMapping[Hashable, Entity] = field(default_factory=dict)
    by_word: MutableMapping[Hashable, Hashable] = field(default_factory=dict)
    counts: MutableMapping[str, int] = field(default_factory=dict)
    recent: dict[Hashable, Entity] = field(default_factory=dict)
    phrases: list[Phrase] = field(default_factory=list)
    current: list[tuple[Phrase, Hashable]] = field(default_factory=list)
    forward: tuple[Hashable, ...] = ()
    backward: Hashable = None
    quoted: bool = False

    def fork(self) -> "Memory":
        """A copy in which to read part of a sentence. Its cost does not depend on the length of the text."""
        return replace(
            self,
            entities=ChainMap({}, self.entities),
            by_word=ChainMap({}, self.by_word),
            counts=ChainMap({}, self.counts),
            recent=dict(self.recent),
            phrases=list(self.phrases),
            current=[],
        )

    def candidates(self, window: int) -> list[Entity]:
        """The entities mentioned last, from the latest back."""
        return list(islice(reversed(self.recent.values()), window))

    def add(self, phrase: Phrase, key: Hashable, acts: bool = False) -> None:
        """Record a mention of the entity `key`, which is new if the key is."""
        if not phrase.is_pronominal:
            phrase.repeats = self.counts.get(phrase.lemma, 0)
            self.counts[phrase.lemma] = phrase.repeats + 1
        entity = (self.entities.get(key) or Entity(key, phrase)).with_mention(phrase, acts)
        self.recent.pop(key, None)
        self.entities[key] = entity
        # The speaker is no candidate unless the chain also names them, which only gold chains can know.
        if phrase.form != "speaker" or entity.noun or entity.pronoun:
            self.recent[key] = entity
        if len(self.recent) > MAX_WINDOW:
            oldest = self.recent.pop(next(iter(self.recent)))
            oldest.standing.clear()
            oldest.agreement.clear()
        for word in _words(phrase):
            self.by_word[word] = key
        phrase.entity = key
        self.phrases.append(phrase)
        self.current.append((phrase, key))

    def end_sentence(self) -> None:
        """Rank its entities by role. The backward centre is the first of the last sentence's that it took up."""
        if self.current:
            ranked = sorted(self.current, key=lambda pair: (_PROMINENCE.get(pair[0].role, 4), pair[0].depth))
            forward = dict.fromkeys(key for _, key in ranked)
            self.backward = next((key for key in self.forward if key in forward), None)
            self.forward, self.current = tuple(forward), []
        del self.phrases[:-MAX_WINDOW]

    def link(self, phrase: Phrase, parse: Parse) -> Hashable:
        """The entity that a mention takes up by its grammar or its words, or None."""
        is_wary = parse.lexicon.format > 1
        if (head := _bound_to(phrase, parse)) >= 0 and not (is_wary and _only_describes(phrase, parse)):
            for other, key in reversed(self.current):
                if other.head == head and other.form != "speaker":
                    return key
        if phrase.form in ("indefinite", "quantified"):
            return None
        for word in _words(phrase):
            entity = self.entities.get(self.by_word.get(word))
            if entity and _may_repeat(phrase, entity) and not (is_wary and _is_probably_another(phrase, entity)):
                return entity.key
        return self._named_at_last(phrase) if is_wary and parse.lexicon.language == "en" else None

    def _named_at_last(self, phrase: Phrase) -> Hashable:
        """An excerpt may call someone *he* before it names him. A surname alone takes him for known."""
        is_surname = len(phrase.names) == 1 and phrase.kind in ("person", UNKNOWN) and phrase.number != "plural"
        if not (is_surname and phrase.role == "subject"):
            return None
        for entity in self.candidates(_NEAR):
            gender = entity.pronoun.gender if entity.pronoun and entity.number == "singular" else ""
            is_earlier = entity.noun is None and entity.last.sentence < phrase.sentence
            if is_earlier and gender in ("masculine", "feminine") and phrase.gender in (gender, UNKNOWN):
                return entity.key
        return None


def _words(phrase: Phrase) -> list[Hashable]:
    """What a later mention must repeat: a whole name, its last or first part, or the head noun, modified or not."""
    if phrase.names:
        return [phrase.names, phrase.names[-1], phrase.names[0]]
    if phrase.form == "speaker" or (phrase.form in NOUNS and phrase.form != "coordination"):
        noun = (phrase.lemma, phrase.number, phrase.form == "speaker")
        return [(*noun, phrase.modifiers), noun] if phrase.modifiers else [noun]
    return []


def _may_repeat(phrase: Phrase, entity: Entity) -> bool:
    last, noun = entity.last, entity.noun
    if last.sentence == phrase.sentence and last.end > phrase.start:
        return False
    if phrase.names and noun:
        two_people = len(phrase.names) > 1 and len(noun.names) > 1 and phrase.names != noun.names
        return not two_people and {phrase.gender, entity.gender} != {"masculine", "feminine"}
    if noun and phrase.form != "speaker":
        # The blue car is not the red car, nor the other car the car; and a verb's subject is not its object.
        contrasted = noun.modifiers and phrase.modifiers and noun.modifiers.isdisjoint(phrase.modifiers)
        same_verb = (last.sentence, last.governor) == (phrase.sentence, phrase.governor)
        opposed = same_verb and {last.role, phrase.role} == {"subject", "object"}
        return not (contrasted or opposed or (phrase.modifiers - noun.modifiers) & {"other", "autre"})
    return True


def _is_probably_another(phrase: Phrase, entity: Entity) -> bool:
    """Most common nouns that come again long after, or with a new restriction, are about something else."""
    if phrase.names or phrase.form == "speaker" or entity.noun is None:
        return False
    if phrase.restriction and phrase.restriction != entity.noun.restriction:
        return True
    return phrase.sentence - entity.last.sentence > _FAR and entity.kind != "person" and entity.n_mentions < 3


def _only_describes(phrase: Phrase, parse: Parse) -> bool:
    """An apposition or a predicate such as "five" or "mayor". French parsers also take lists for appositions."""
    if phrase.role not in ("apposition", "predicate") or phrase.is_pronominal:
        return False
    return parse.lexicon.language == "fr" or (phrase.form == "bare" and not phrase.restriction)


def _bound_to(phrase: Phrase, parse: Parse) -> int:
    """The head of the mention that grammar alone makes this one repeat, or -1."""
    if phrase.form == "relative":
        clause = next((i for i in parse.ancestors(phrase.head) if parse.relations[i] == "acl"), -1)
        before = (i for i in range(phrase.start - 1, -1, -1) if parse.tags[i] in ("NOUN", "PROPN", "PRON"))
        return parse.heads[clause] if clause >= 0 else next(before, -1)
    if phrase.form in ("reflexive", "silent subject"):
        return parse.subject(phrase.governor)
    if phrase.role == "apposition":
        return phrase.governor
    if phrase.role == "predicate" and parse.lexicon.language == "en" and not phrase.prepositional:
        denied = any(parse.words[i] in ("not", "n't", "never") for i in parse.children[phrase.head])
        return parse.subject(phrase.head) if phrase.form in NOUNS and not denied else -1
    return -1
