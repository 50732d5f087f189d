"""A pronoun, with all that the resolvers weigh at it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordcost.anaphora.mentions.phrases import Phrase
from wordcost.anaphora.resolvers.memory import Entity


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
