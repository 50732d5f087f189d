"""The time to retrieve a pronoun's referent from memory by its cues (Lewis & Vasishth 2005)."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from wordcost.anaphora.mentions.phrases import UNKNOWN, Phrase
from wordcost.anaphora.resolvers.memory import Entity

# Time comes from counts of words, never from the reading times that are to be explained.
SECONDS_PER_WORD = 0.25
_DECAY, _MOST_STRENGTH, _LATENCY_MS = 0.5, 1.5, 140


def activations(ages: Sequence[Sequence[float]], matches: np.ndarray) -> np.ndarray:
    """Each item's, from the seconds since each of its uses and which cues (columns) it matches.

    >>> activations([[1, 4], [9]], np.array([[True, True], [False, False]])).round(3).tolist()
    [1.905, -1.099]
    """
    base = np.log([sum(age**-_DECAY for age in own) for own in ages])
    strength = _MOST_STRENGTH - np.log(np.maximum(matches.sum(axis=0), 1))
    return np.asarray(base + matches @ strength / matches.shape[1])


def latency(activation: float) -> float:
    """In ms.

    >>> round(latency(1.905), 1)
    20.8
    """
    return _LATENCY_MS * math.exp(-activation)


def retrieval_time(pronoun: Phrase, role: str, entities: list[Entity], word_starts: Sequence[int]) -> float:
    """That of the most active entity. The cues are the pronoun's number, its role, and its gender if it shows one."""
    now = bisect_right(word_starts, pronoun.place)
    ages = [
        [SECONDS_PER_WORD * max(now - bisect_right(word_starts, start), 1) for start, _ in entity.heads]
        for entity in entities
    ]
    matches = np.array([_matches(pronoun, role, entity) for entity in entities])
    return latency(activations(ages, matches).max())


def _matches(pronoun: Phrase, role: str, entity: Entity) -> list[bool]:
    """An entity is taken to be singular unless it is known not to be. A possessive looks for a subject."""
    is_subject = entity.last.role in ("subject", "open")
    cues = [
        (entity.number == "plural") == (pronoun.number == "plural"),
        is_subject == (role in ("subject", "possessor")),
    ]
    if pronoun.gender == UNKNOWN:
        return cues
    gender = entity.pronoun.gender if entity.gender == UNKNOWN and entity.pronoun else entity.gender
    if gender != UNKNOWN:
        return [*cues, gender == pronoun.gender]
    return [*cues, (entity.kind in ("person", UNKNOWN)) != (pronoun.gender == "neuter")]
