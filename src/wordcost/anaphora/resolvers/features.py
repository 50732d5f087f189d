"""The entity model's features, in groups by theory. A feature is a name, `group: what`, that holds or does not.

A distance or count is coded by the thresholds that it reaches, so that neighbouring values share most weights.
"""

from bisect import bisect_right
from collections.abc import Callable, Hashable
from itertools import compress
from typing import Literal

from wordcost.anaphora.mentions.parse import Parse
from wordcost.anaphora.mentions.phrases import UNKNOWN, Phrase
from wordcost.anaphora.resolvers.constraints import Constraints
from wordcost.anaphora.resolvers.gathering import gathered_features
from wordcost.anaphora.resolvers.memory import Entity, Memory

Group = Literal["agreement", "syntax", "accessibility", "centering", "coherence"]
NO_ANTECEDENT = "none: no antecedent"
GENDER_CLASH = "agreement: gender differs, never yet a pronoun"
AGREES = "agreement: all agrees"
_ARGUMENTS = ("subject", "object", "indirect object", "oblique", "predicate")
_BEFORE = {
    "VERB": "verb",
    "AUX": "verb",
    "ADP": "preposition",
    "CCONJ": "and",
    "SCONJ": "subordinator",
    "PUNCT": "mark",
}


class _Scale:
    def __init__(self, name: str, *thresholds: int) -> None:
        self.thresholds = thresholds
        self.names = [[f"{name} >= {low}" for low in thresholds[:i]] for i in range(len(thresholds) + 1)]

    def __call__(self, value: int) -> list[str]:
        return self.names[bisect_right(self.thresholds, value)]


_SENTENCES = _Scale("accessibility: sentences back", 1, 2, 3, 4, 7)
_ENTITIES = _Scale("accessibility: entities back", 1, 2, 3, 5, 8, 12, 20)
_AGREEING = _Scale("agreement: agreeing entities that are closer", 1, 2, 3, 5, 8)
_CHARACTERS = _Scale("accessibility: characters back", 8, 20, 40, 80, 160, 320)
_MENTIONS = _Scale("accessibility: mentions", 2, 3, 5, 10, 20)
_PRONOUNS = _Scale("accessibility: pronouns", 1, 2, 4)
_SUBJECTS = _Scale("syntax: times a subject", 1, 2, 4)
_RECENT = _Scale("accessibility: recent sentences with a mention", 2, 3, 4)
_BY_FORM = {form: _Scale(f"accessibility: {form}, sentences back", 1, 2, 4) for form in ("pronoun", "name", "noun")}
_AGREEING_BACK = _Scale("agreement: agreeing pronoun, sentences back", 0, 1, 2, 4)
_REPEATS = _Scale("accessibility: earlier uses of its noun", 1, 2, 4, 8)
_DEPTH = _Scale("syntax: depth", 1, 2)
_SALIENT: dict[str, Callable[[Entity], bool]] = {
    "pronoun": lambda entity: bool(entity.last.pronoun),
    "subject": lambda entity: any(role in ("subject", "open") for _, role in entity.uses),
    "person": lambda entity: entity.kind == "person" or entity.acts or (entity.kind == UNKNOWN and bool(entity.noun)),
    "repeated entity": lambda entity: entity.n_mentions > 1,
}


class Site:
    """A pronoun in its sentence. If the parse is not complete, it ends at the pronoun and says nothing of it.

    `is_object` says how to read a pronoun that may be an object or a possessive.
    """

    def __init__(self, phrase: Phrase, parse: Parse, memory: Memory, *, is_object: bool | None = None) -> None:
        assert phrase.pronoun
        self.phrase, self.parse, self.memory, self.pronoun = phrase, parse, memory, phrase.pronoun
        i, lexicon = phrase.head, parse.lexicon
        self.before = _BEFORE.get(parse.tags[i - 1], "other") if i else "nothing"
        nearby = [lexicon.connectives.get(word) for word in parse.words[max(i - 3, 0) : i]]
        self.connective = "cause" if "cause" in nearby[-2:] else next(filter(None, nearby[:-3:-1]), "none")
        is_parsed = parse.complete and phrase.role != "other" and self.pronoun.case != "possessive"
        self.role = phrase.role if is_parsed else self._expected_role()
        if is_object is not None:
            self.role = "possessor" if not is_object else "oblique" if self.before == "preposition" else "object"
        self.case = {"possessor": "possessive", "subject": "subject"}.get(self.role, "object")
        verbs = [j for j in range(i) if parse.tags[j] == "VERB"]
        self.above = parse.ancestors(i) if parse.complete or not verbs else [verbs[-1], *parse.ancestors(verbs[-1])]
        # The verb that is still open, whatever the pronoun turns out to be.
        is_open = not parse.complete and verbs and self.before in ("verb", "preposition")
        self.open_verb = verbs[-1] if is_open else phrase.governor
        self.governor = self.open_verb if self.role in ("object", "oblique") else phrase.governor
        self.subject = next((j for j in map(parse.subject, self.above) if j >= 0 and j != i), -1)
        self.own_subject = parse.subject(self.governor) if self.role != "possessor" else -1
        self.last_subject = next((p for p, _ in reversed(memory.current) if p.role in ("subject", "open")), None)
        self.taken_up = {key for _, key in memory.current}
        self.personal = phrase.role == "subject" and phrase.verb in lexicon.personal_verbs
        self.constraints = Constraints(phrase, parse, memory, self.role) if lexicon.format > 1 else None

    @property
    def contexts(self) -> tuple[str, ...]:
        """The kinds of pronoun that have weights of their own, on top of those that all share."""
        return (self.pronoun.referent, self.case, *{self.pronoun.case} & {"dative", "demonstrative"})

    def _expected_role(self) -> str:
        case = self.pronoun.case
        if case == "demonstrative":
            case = "either"
        if case == "possessive" or (case == "either" and self.pronoun.gender == "feminine"):
            return "possessor"
        if self.before == "preposition" and (case != "subject" or self.pronoun.gender == "feminine"):
            return "oblique"
        return "subject" if case == "subject" or (case == "either" and self.before != "verb") else "object"

    def options(self, entities: list[Entity]) -> tuple[list[list[str]], list[list[str]]]:
        """For each entity and then for none: the features known before the pronoun is seen, and those it adds."""
        gathered = [entity for entity in entities if entity.is_only_gathered]
        entities = entities[: len(entities) - len(gathered)]
        before, after, agreeing, n_agreeing = [], [], [], 0
        wanted, shown = list(_SALIENT), (self.pronoun, self.phrase.gender, self.phrase.number, self.personal)
        for rank, entity in enumerate(entities):
            before.append(self._context(entity, rank))
            key = (*shown, entity.last.pronoun and self.phrase.sentence)
            if key not in entity.agreement:
                entity.agreement[key] = self._agreement(entity)
            known, agrees = entity.agreement[key]
            features = known + self._relation(entity)
            if agrees:
                features += _AGREEING(n_agreeing)
                n_agreeing += 1
                for name in [name for name in wanted if _SALIENT[name](entity)]:
                    wanted.remove(name)
                    features.append(f"agreement: closest agreeing {name}")
            after.append(features)
            agreeing.append(agrees)
        none = [NO_ANTECEDENT, f"syntax: no antecedent for a {self.role}", f"syntax: no antecedent after {self.before}"]
        if not n_agreeing:
            none.append("agreement: nothing agrees")
        if self.parse.complete and self.governor >= 0:
            below = {self.parse.relations[child] for child in self.parse.children[self.governor]}
            none += [f"syntax: no antecedent, verb has {one}" for one in ("cop", "ccomp", "csubj") if one in below]
            if self.parse.relations[self.phrase.head] == "expl":
                none.append("syntax: no antecedent, expletive")
        if self.constraints:
            for features, more in zip([*after, none], self.constraints.after(entities, agreeing), strict=True):
                features += more
        near = [entity.last.sentence >= self.phrase.sentence - 1 for entity in compress(entities, agreeing)]
        after += [none[1:] + gathered_features(entity, has_rival=any(near)) for entity in gathered]
        return [*before, *[none[:1]] * (len(gathered) + 1)], [*after, none[1:]]

    def _context(self, entity: Entity, rank: int) -> list[str]:
        last, phrase, memory = entity.last, self.phrase, self.memory
        back = phrase.sentence - last.sentence
        if back not in entity.standing:
            fixed = entity.standing.get(None) or entity.standing.setdefault(None, _standing(entity))
            recent = _RECENT(len(entity.sentences) - bisect_right(entity.sentences, phrase.sentence - 6))
            entity.standing[back] = [*fixed, *_SENTENCES(back), *_BY_FORM[_form(last)](back), *recent]
        features = [*entity.standing[back], *_ENTITIES(rank), *_CHARACTERS(phrase.place - last.place)]
        if last.quoted != phrase.quoted:
            features.append("accessibility: across a quotation mark")
        if entity.key in memory.forward or not back:
            features += self._centering(entity.key)
        if back <= 1:
            features.append(f"syntax: {last.role} in {'the last' if back else 'this'} sentence")
            features.append(f"coherence: {'subject' if last.role == 'subject' else 'other'} before {self.connective}")
            features += self._causality(entity)
        if not back:
            if last.end > phrase.start:
                features.append("syntax: contains the pronoun")
            elif last.end >= phrase.start - 1:
                features.append(f"syntax: ends just before, after {self.before}")
            if any(one is self.last_subject for one in entity.local):
                features += ["syntax: latest subject", f"syntax: latest subject, after {self.before}"]
        return features

    def _centering(self, key: Hashable) -> list[str]:
        forward, backward = self.memory.forward, self.memory.backward
        if key not in forward:
            return ["centering: not in the last sentence"]
        features = [f"centering: forward centre {min(forward.index(key) + 1, 4)}"]
        if key == backward:
            features.append("centering: backward centre")
        centre = next(other for other in forward if other == key or other in self.taken_up)
        first = self.memory.current[0][1] if self.memory.current else key
        if centre == backward or backward is None:
            return [*features, f"centering: {'continue' if centre == first else 'retain'}"]
        return [*features, f"centering: {'smooth' if centre == first else 'rough'} shift"]

    def _causality(self, entity: Entity) -> list[str]:
        """Counted once for each quarter of the verb's bias towards this argument."""
        if self.constraints and self.constraints.causes:
            return self.constraints.before(entity)
        for mention in reversed(entity.local):
            bias = self.parse.lexicon.causality.get(mention.verb)
            own_verb = mention.sentence == self.phrase.sentence and mention.governor == self.open_verb
            if bias and mention.role in _ARGUMENTS[:4] and not own_verb:
                towards = bias if (mention.role == "subject") != mention.passive else -bias
                return ["coherence: implicit cause", f"coherence: implicit cause, after {self.connective}"] * round(
                    4 * max(towards, 0)
                )
        return []

    def _agreement(self, entity: Entity) -> tuple[list[str], bool]:
        phrase, used = self.phrase, entity.pronoun
        gender, number = _match(phrase.gender, entity.gender), _match(phrase.number, entity.number)
        features = [f"agreement: gender {gender}", f"agreement: number {number}"]
        agrees = "differs" not in (gender, number) and entity.last.form != "speaker"
        if number == "differs":
            features.append(f"agreement: number differs, {entity.kind}")
            if not used:
                features.append(f"agreement: number differs, {entity.last.form}")
        if gender == "differs" and not used:
            features.append(GENDER_CLASH)
        if used:
            same = _match(phrase.gender, used.gender) != "differs" and phrase.number == used.number
            features.append(f"agreement: earlier pronoun {'agrees' if same else 'differs'}")
            features.append(
                f"agreement: earlier pronoun {'agrees' if same else 'differs'}, "
                f"noun {'agrees' if agrees else 'differs'}"
            )
            agrees = same and entity.last.form != "speaker"
        elif self.parse.lexicon.language == "en" and self.pronoun.referent != "plural":
            is_person = entity.kind in ("person", UNKNOWN, "animal")
            agrees = agrees and (is_person if self.pronoun.referent == "singular" else entity.kind != "person")
        if agrees and entity.last.pronoun:
            features += _AGREEING_BACK(phrase.sentence - entity.last.sentence)
            if entity.last.pronoun == self.pronoun:
                features.append("agreement: the very same pronoun")
        if self.personal:
            features.append(f"agreement: a person's verb, {'one who acts' if entity.acts else entity.kind}")
        if agrees:
            features.append(AGREES)
        return features, agrees

    def _relation(self, entity: Entity) -> list[str]:
        phrase, features = self.phrase, []
        if entity.last.role == self.role:
            features.append("syntax: parallel role")
        if phrase.verb and (phrase.verb, self.role) in entity.uses:
            features.append("syntax: same role of the same word")
        if entity.last.sentence != phrase.sentence:
            return features
        if any(one.end > phrase.start for one in entity.local):
            features.append("syntax: binding, inside a mention of it")
        for mention in entity.local:
            shares = mention.governor == self.governor >= 0 and mention.role in _ARGUMENTS
            if self.role in _ARGUMENTS and (shares or mention.head == self.own_subject):
                features.append(f"syntax: binding, argument of the same verb as a {self.role}")
                features.append("syntax: binding, argument of the same verb")
            elif mention.head == self.subject:
                features.append("syntax: binding, nearest commanding subject")
            elif mention.role == "subject" and mention.governor in self.above:
                features.append("syntax: binding, commanding subject")
            elif mention.governor in self.above and mention.role in _ARGUMENTS:
                features.append("syntax: binding, commanding object")
            elif mention.head in self.above and mention.end <= phrase.start:
                features.append("syntax: binding, conjoined or modified")
        return list(dict.fromkeys(features))


def _form(phrase: Phrase) -> str:
    return "pronoun" if phrase.is_pronominal else "name" if phrase.form == "name" else "noun"


def _match(one: str, other: str) -> str:
    return "not shown" if one == UNKNOWN else UNKNOWN if other == UNKNOWN else "same" if one == other else "differs"


def _standing(entity: Entity) -> list[str]:
    """What holds of an entity whichever pronoun comes."""
    last, noun = entity.last, entity.noun
    features = [
        f"agreement: animacy {entity.kind}",
        f"accessibility: last form {last.form}",
        f"accessibility: last noun {noun.form if noun else 'absent'}",
        f"syntax: role {last.role}",
        f"syntax: {_form(last)} as {last.role}",
        *_MENTIONS(entity.n_mentions),
        *_PRONOUNS(entity.n_pronouns),
        *_SUBJECTS(entity.n_subjects),
        *_DEPTH(last.depth),
        *_REPEATS(noun.repeats if noun else 0),
    ]
    holds = {
        "agreement: first or second person": last.form == "speaker",
        "agreement: subject of a person's verb": entity.acts,
        "syntax: in a prepositional phrase": last.prepositional,
        "syntax: one of a coordination": last.conjunct,
        "syntax: a subject in its last sentence": any(one.role == "subject" for one in entity.local),
        "syntax: main subject": any(one.role == "subject" and not one.depth for one in entity.local),
        "accessibility: long phrase": last.end - last.start > 5,
        "centering: first mention of its sentence": entity.local[0].rank == 0,
        "centering: in the first sentence": entity.sentences[0] == 0 and len(entity.sentences) < 6,
        "centering: topic": any(one.marked == "topic" for one in entity.local),
        "centering: cleft": any(one.marked == "cleft" for one in entity.local),
    }
    return features + [name for name, held in holds.items() if held]
