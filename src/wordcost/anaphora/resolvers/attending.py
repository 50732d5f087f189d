"""A language model's attention from a pronoun to each entity, as features of the entity model."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.mentions.phrases import Phrase
from wordcost.anaphora.resolvers.memory import Entity
from wordcost.core.text import plain_marks

# Added to a share before its logarithm. The logarithms are then shifted to be near 0 for a likely entity.
_FLOOR, _SHIFT = 0.001, 2.0


class Rows(Protocol):
    """A model's attention within one text."""

    def row(self, character: int) -> tuple[np.ndarray, np.ndarray]:
        """The ends of the tokens before the one that holds a character, and each head's weight on each."""


# Given a text and the characters that will be asked about.
Attend = Callable[[str, Sequence[int]], Rows]


class Attention:
    """That of one text. The model looks from every word that is spelt like a pronoun, whatever it turns out to be."""

    def __init__(self, attend: Attend, text: str, lexicon: Lexicon) -> None:
        forms = "|".join(f"{form[:-1]}(?=')" if form.endswith("'") else rf"{form}(?!\w)" for form in lexicon.pronouns)
        found = list(re.finditer(rf"(?<!\w)(?:{forms})", plain_marks(text), re.IGNORECASE))
        self._last_letters = {match.end() - 1 for match in found}
        self._rows = attend(text, sorted(self._last_letters)) if found else None

    def features(self, pronoun: Phrase, entities: list[Entity]) -> np.ndarray | None:
        """A row for each entity and then for none. None if the pronoun is not a word of its own, as in a typing error.

        Each head gives an entity the log of its share of the weight on all entities' mentions. It gives "none" the log
        of that whole weight, in a second set of columns.
        """
        character = next(
            (at for at in (pronoun.offsets[1] - 1, pronoun.offsets[1] - 2) if at in self._last_letters), -1
        )
        if self._rows is None or character < pronoun.offsets[0] or not entities:
            return None
        ends, weights = self._rows.row(character)
        on = np.zeros((len(entities), len(ends)), dtype=np.float32)
        for i, entity in enumerate(entities):
            for start, end in entity.heads:
                if len(ends) and end >= ends[0]:
                    on[i, ends.searchsorted(start, "right") : ends.searchsorted(end - 1, "right") + 1] = 1
        mass, whole = on @ weights, on.max(axis=0) @ weights
        features = np.zeros((len(entities) + 1, 2, weights.shape[1]), dtype=np.float32)
        features[:-1, 0] = np.log(mass / (whole + 1e-9) + _FLOOR) + _SHIFT
        features[-1, 1] = np.log(whole + _FLOOR) + _SHIFT
        return features.reshape(len(features), -1)


def attention_names(n_columns: int) -> list[str]:
    """Those of the features' columns. Heads are numbered from 0, layer by layer."""
    return [f"attention: {what} of head {i}" for what in ("share", "whole weight") for i in range(n_columns // 2)]
