"""Contexts from which words have been lost, the more often the further back they lie."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordcost.language.networks.windows import Window


@dataclass(frozen=True)
class Erasure:
    """Each word that is read erases each earlier one with the probability `rate`."""

    rate: float
    n_memories: int
    seed: int

    @cached_property
    def _distances(self) -> list[np.ndarray]:
        """How far back each memory's words lie. At each distance, the right share of the memories keeps its word.

        Every word has the same memories, so that chance makes no difference between an experiment's conditions.
        """
        random, levels = np.random.default_rng(self.seed), (np.arange(self.n_memories) + 0.5) / self.n_memories
        distances = np.arange(1, int(np.log(levels[0]) / np.log1p(-self.rate)) + 2)
        is_kept = np.array([random.permutation(levels) < (1 - self.rate) ** distance for distance in distances])
        return [distances[memory][::-1] for memory in is_kept.T]

    def memories(self, passage: Window, capacity: int) -> Iterator[Window]:
        """Each word after each of its memories. What precedes the passage's first word, a prefix, is never lost."""
        edges, tokens = passage.edges, passage.tokens
        for word in range(len(passage.rows)):
            for distances in self._distances:
                kept = [tokens[edges[i] : edges[i + 1]] for i in [*(word - distances[distances <= word]), word]]
                seen, own = np.concatenate([tokens[: edges[0]], *kept])[-capacity:], slice(word, word + 2)
                bounds = np.array([max(len(seen) - len(kept[-1]), 0), len(seen)])
                yield Window(seen, passage.rows[word : word + 1], bounds, passage.spaced[own], passage.crossed[own])
