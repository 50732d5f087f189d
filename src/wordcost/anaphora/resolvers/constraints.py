"""The classic constraints on a pronoun, read from the words before it: binding, parallelism and implicit causality.

Corpora hold too few clear cases to settle their weights, so `FIXED` are not fitted to them, and `ASSUMED` start from
the direction that experiments find.
"""

from collections.abc import Hashable
from typing import NamedTuple

from wordcost.anaphora.mentions.parse import Parse
from wordcost.anaphora.mentions.phrases import UNKNOWN, Phrase
from wordcost.anaphora.resolvers.memory import Entity, Memory

BOUND = "syntax: binding, subject of its own clause"
PERHAPS_BOUND = "syntax: binding, perhaps subject of its own clause"
NO_OTHER = "syntax: binding leaves nothing that agrees"
PARALLEL = "syntax: object in a parallel clause"
KNOWN_CLASH = "agreement: gender is known, and differs"
NUMBER_CLASH = "agreement: number is known, and differs"
ONLY_ONE = "agreement: the only one that agrees"
CAUSE = "coherence: a tenth of the verb's bias, before because"
OBJECT_BEFORE_CAUSE = "coherence: object of a biased verb, before because"
# CAUSE is fitted to Ferstl et al.'s (2011) norms by benchmarks/textbook.py. The other sizes are assumptions.
# OBJECT_BEFORE_CAUSE takes back enough of each corpus's preference for subjects to leave about two to one.
FIXED = {
    language: {BOUND: -10.0, NUMBER_CLASH: -4.0, CAUSE: 0.21, OBJECT_BEFORE_CAUSE: offset}
    for language, offset in (("en", 1.5), ("fr", 0.8))
}
ASSUMED = {PERHAPS_BOUND: -2.5, NO_OTHER: 1.0, PARALLEL: 3.0, KNOWN_CLASH: -3.0, ONLY_ONE: 1.5}

_OBJECTS = ("object", "indirect object", "oblique")
_CLITICS = ("ne", "n'", "me", "m'", "te", "t'", "se", "s'", "le", "la", "les", "lui", "leur", "y")
# Their infinitive has a subject of its own: "il le fait venir".
_CAUSATIVE = ("faire", "laisser", "voir", "entendre", "envoyer")
_REPORTING = ("say", "think", "believe", "know", "hope", "feel", "claim", "announce", "admit", "argue", "decide", "add")
_CAUSAL = ("because", "parce", "car", "puisque", "puisqu'")
# A verb further than this many tokens from the pronoun has no say.
_NEAR = 12


class _Subject(NamedTuple):
    """The head of the mention that is the subject of the pronoun's clause."""

    head: int
    is_certain: bool


def object_chance(parse: Parse, phrase: Phrase) -> float | None:
    """For *her* and *leur*, the probability of being an object and not a possessive; None for other pronouns."""
    i, lexicon = phrase.head, parse.lexicon
    if parse.words[i] not in ("her", "leur"):
        return None
    if parse.complete or i + 1 < len(parse.words):
        after = parse.tags[i + 1 : i + 2]
        if lexicon.language == "fr":
            return float(after in (["VERB"], ["AUX"], []) or _follows_subject(parse, i))
        return float(phrase.role != "possessor" and after not in (["NOUN"], ["PROPN"]))
    before = parse.tags[i - 1] if i else ""
    if lexicon.language == "fr":
        return 1.0 if _follows_subject(parse, i) else 0.15 if before in ("VERB", "ADP") else 0.0
    if before == "VERB":
        return 0.75 if parse.lemma(i - 1) in lexicon.taking_people else 0.15
    if before == "ADP":
        is_governed = i > 1 and f"{parse.lemma(i - 2)}_{parse.words[i - 1]}" in lexicon.causality
        return 0.75 if is_governed else 0.4 if parse.words[i - 1] in lexicon.personal_prepositions else 0.1
    return 0.0


def _follows_subject(parse: Parse, i: int) -> bool:
    """Whether a French word stands where only a clitic can."""
    if not i:
        return False
    word = parse.words[i - 1]
    return word in ("ne", "le", "la", "les", "-") or parse.tags[i - 1] in ("PROPN", "PRON", "NOUN")


class Constraints:
    """What they say of each entity, for a pronoun with this `role`."""

    def __init__(self, phrase: Phrase, parse: Parse, memory: Memory, role: str) -> None:
        self.phrase, self.parse, self.role = phrase, parse, role
        self.current = [mention for mention, _ in memory.current if mention.end <= phrase.start]
        self.earlier = [one for one in memory.phrases[-2 * _NEAR :] if one.sentence >= phrase.sentence - 1]
        self.subject = self._own_subject() if role in _OBJECTS else None
        head = self.subject.head if self.subject else -1
        self.bound = {mention.entity for mention in self.current if mention.head == head}
        self.causes = self._causes()

    def before(self, entity: Entity) -> list[str]:
        """The features that do not depend on the pronoun."""
        return self.causes.get(entity.key, [])

    def after(self, entities: list[Entity], agreeing: list[bool]) -> list[list[str]]:
        """Those that do, for each entity and then for none."""
        is_certain = bool(self.subject and self.subject.is_certain)
        free = [entity for entity, agrees in zip(entities, agreeing, strict=True) if agrees]
        free = [entity for entity in free if not (is_certain and entity.key in self.bound)]
        parallel = self._parallel({entity.key for entity in free})
        rows = []
        for entity in entities:
            holds = {
                BOUND if is_certain else PERHAPS_BOUND: entity.key in self.bound,
                PARALLEL: entity.key == parallel,
                KNOWN_CLASH: self._clashes(entity),
                NUMBER_CLASH: self._differs_in_number(entity),
                ONLY_ONE: len(free) == 1 and entity is free[0] and entity.last.sentence >= self.phrase.sentence - 1,
            }
            rows.append([name for name, held in holds.items() if held])
        return [*rows, [NO_OTHER] if any(agreeing) and not free else []]

    def _clashes(self, entity: Entity) -> bool:
        """A person's gender comes from a list of names and titles, and is surer than a tagger's."""
        genders = {self.phrase.gender, entity.gender}
        is_open = self.phrase.number == "plural" and self.phrase.gender == "masculine"
        return entity.kind == "person" and UNKNOWN not in genders and len(genders) > 1 and not is_open

    def _differs_in_number(self, entity: Entity) -> bool:
        """*They* may be a group or a person of unknown gender, and a name that looks plural may be one thing."""
        noun, number = entity.noun, self.phrase.number
        if noun is None or entity.number in (UNKNOWN, number) or (entity.pronoun and entity.pronoun.number == number):
            return False
        if number == "plural":
            return entity.gender != UNKNOWN and entity.kind != "group" and noun.form != "quantified"
        return self.phrase.gender != "neuter" and noun.form not in ("name", "coordination", "quantified", "bare")

    def _own_subject(self) -> _Subject | None:
        parse, i = self.parse, self.phrase.head
        if not i:
            return None
        if parse.tags[i - 1] == "ADP" and parse.words[i] not in ("le", "la", "les", "l'"):
            if parse.words[i - 1] in parse.lexicon.spatial and not self._is_governed(i - 1):
                return None
            found = self._controller(self._last_verb(i))
            is_adjacent = self._last_verb(i) == i - 2 and parse.words[i] != "it"
            return found and found._replace(is_certain=found.is_certain and is_adjacent)
        if parse.lexicon.language == "fr":
            return self._subject_of_clitic()
        # "The firm said it" may go on "was closing".
        if parse.tags[i - 1] != "VERB" or (parse.words[i] == "it" and parse.lemma(i - 1) in _REPORTING):
            return None
        found = self._controller(i - 1)
        return found and found._replace(
            is_certain=found.is_certain and self.phrase.form == "pronoun" and parse.words[i] != "it"
        )

    def _is_governed(self, preposition: int) -> bool:
        verb = preposition - 1
        return verb >= 0 and f"{self.parse.lemma(verb)}_{self.parse.words[preposition]}" in self.parse.lexicon.causality

    def _last_verb(self, before: int) -> int:
        return next((j for j in range(before - 1, -1, -1) if self.parse.tags[j] == "VERB"), -1)

    def _subject_of_clitic(self) -> _Subject | None:
        """A clitic comes straight after its subject, or after the word that governs its infinitive."""
        parse, j = self.parse, self.phrase.head - 1
        while j > 0 and parse.words[j] in _CLITICS:
            j -= 1
        if ending := [mention for mention in self.current if mention.end == j + 1]:
            mention = min(ending, key=lambda one: one.start)
            return _Subject(mention.head, not mention.prepositional and mention.role not in _OBJECTS[1:])
        verb = self._last_verb(j + 1)
        if verb < 0 or parse.lemma(verb) in _CAUSATIVE or parse.words[self.phrase.head] in ("elle", "elles", "eux"):
            return None
        is_joined = parse.tags[j] in ("VERB", "ADP") or parse.words[j] in ("et", "puis", "en", "pour", "sans")
        found = self._controller(verb) if is_joined or parse.words[j] == "," else None
        return found and found._replace(is_certain=found.is_certain and j == verb)

    def _controller(self, verb: int) -> _Subject | None:
        """A verb's subject. An infinitive's is the object of the verb above, if that has one."""
        parse, is_certain = self.parse, True
        while verb >= 0:
            above = parse.heads[verb]
            if subjects := [j for j in parse.dependents(verb, "nsubj") if j < self.phrase.head]:
                is_relative = parse.is_relative(subjects[0]) and parse.lexicon.language == "en"
                return _Subject(above if is_relative else subjects[0], is_certain and subjects[0] < verb)
            relation = parse.relations[verb]
            if above < 0 or relation not in ("xcomp", "conj", "advcl", "acl"):
                return None
            if relation == "acl":
                return _Subject(above, False)
            if relation == "xcomp" and (objects := [j for j in parse.dependents(above, "obj", "iobj") if j < verb]):
                return _Subject(objects[0], is_certain and parse.lemma(above) not in ("promise", "promettre"))
            verb, is_certain = above, is_certain and relation != "advcl"
        return None

    def _parallel(self, free: set[Hashable]) -> Hashable:
        """The object of the clause before, where its subject would do as well (Smyth 1994)."""
        own = next((one for one in self.current if self.subject and one.head == self.subject.head), None)
        if own is None or own.is_pronominal:
            return None
        before = [one for one in self.earlier if one.place < own.place and one.governor >= 0]
        last = next((one for one in reversed(before) if one.role in ("subject", *_OBJECTS)), None)
        if last is None or last.role == "subject" or (last.sentence, last.governor) == (own.sentence, own.governor):
            return None
        subjects = [
            one for one in before if (one.sentence, one.governor, one.role) == (last.sentence, last.governor, "subject")
        ]
        is_ambiguous = bool(subjects) and {subjects[0].entity, last.entity} <= free
        is_next = own.start == 0 if last.sentence < own.sentence else self._is_conjoined(own)
        return last.entity if is_ambiguous and is_next else None

    def _is_conjoined(self, subject: Phrase) -> bool:
        words = self.parse.words[max(subject.start - 2, 0) : subject.start]
        return any(word in ("and", "then", "et", "puis", "ensuite", "but", "mais") for word in words)

    def _causes(self) -> dict[Hashable, list[str]]:
        """The arguments of the last biased verb, straight before "because" (Garvey & Caramazza 1974)."""
        i = self.phrase.head
        if not any(word in _CAUSAL for word in self.parse.words[max(i - 2, 0) : i]) or self.parse.words[i - 1] == "of":
            return {}
        verb = max((one.governor for one in self.current if one.bias is not None), default=-1)
        if i - verb > _NEAR:
            return {}
        arguments = [one for one in self.current if one.governor == verb and one.bias is not None]
        if len({one.role == "subject" for one in arguments}) < 2:
            return {}
        return {
            one.entity: [CAUSE] * round(10 * max(one.bias or 0, 0)) + [OBJECT_BEFORE_CAUSE] * (one.role != "subject")
            for one in arguments
        }
