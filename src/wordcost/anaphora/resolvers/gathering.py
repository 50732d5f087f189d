"""A plural that gathers two people who were mentioned apart: "John met Mary. They talked.\""""

from itertools import combinations

from wordcost.anaphora.mentions.phrases import UNKNOWN, Phrase
from wordcost.anaphora.resolvers.memory import Entity

GATHERED = "agreement: two people gathered"
# The corpora mark no such antecedents, so these start from assumed sizes. They are odds against no antecedent.
ASSUMED = {GATHERED: 0.5, f"{GATHERED}, of one verb": 1.5, f"{GATHERED}, and no plural agrees": 2.0}
_LATEST = 3


def gathered(pronoun: Phrase, entities: list[Entity]) -> Entity | None:
    """Two of the latest people, from this sentence or the last: those of one verb, or else the last two."""
    if pronoun.number != "plural" or pronoun.form == "demonstrative pronoun":
        return None
    people = [
        entity
        for entity in entities
        if entity.last.sentence >= pronoun.sentence - 1 and entity.last.offsets[1] <= pronoun.place
        if _is_one_person(entity) and not entity.last.conjunct
    ]
    pairs = [pair for pair in combinations(people[:_LATEST], 2) if _agree(pronoun, pair)]
    if not pairs:
        return None
    later, earlier = max(pairs, key=of_one_verb)
    key = frozenset((later.key, earlier.key))
    if any(entity.key == key for entity in entities):
        return None
    heads = tuple(sorted(earlier.heads + later.heads))
    return Entity(key, later.last, number="plural", kind="person", heads=heads, members=(earlier, later))


def gathered_features(entity: Entity, *, has_rival: bool) -> list[str]:
    """`has_rival` says that a plural of this sentence or the last agrees with the pronoun."""
    holds = zip(ASSUMED, (True, of_one_verb(entity.members), not has_rival), strict=True)
    return [name for name, held in holds if held]


def of_one_verb(people: tuple[Entity, ...]) -> bool:
    """Whether they were last mentioned with one verb."""
    return len({(one.last.sentence, one.last.governor) for one in people}) == 1


def _is_one_person(entity: Entity) -> bool:
    used = entity.pronoun.pronoun if entity.pronoun else None
    is_person = entity.kind == "person" or (entity.kind == UNKNOWN and entity.last.form == "name")
    return (
        entity.number != "plural"
        and not entity.members
        and (is_person or (entity.acts and bool(used and used.referent == "singular")))
    )


def _agree(pronoun: Phrase, people: tuple[Entity, ...]) -> bool:
    """*Elles* are all women, and *ils* are not."""
    genders = {one.gender for one in people}
    return {"feminine": "masculine" not in genders, "masculine": genders != {"feminine"}}.get(pronoun.gender, True)
