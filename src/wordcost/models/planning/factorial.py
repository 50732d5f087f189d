"""A factorial design in a Latin square: who reads what, in which cell."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product
from math import prod

import numpy as np
from scipy import linalg

Term = tuple[str, ...]
UNITS = ("participant", "item")


@dataclass(frozen=True)
class Factorial:
    """`between` holds, for participants and for items, the factors of which each has one level only.

    Participants who get the same list are a group, and items that rotate together are a set.
    """

    levels: Mapping[str, Sequence[str]]
    between: Mapping[str, Collection[str]]

    @property
    def cells(self) -> list[tuple[str, ...]]:
        """With the last factor changing fastest."""
        return list(product(*self.levels.values()))

    def terms(self, within: str | None = None) -> list[Term]:
        """Main effects and interactions; or only those that vary within each participant, or within each item."""
        names = [name for name in self.levels if within is None or name not in self.between[within]]
        return [term for size in range(1, len(names) + 1) for term in combinations(names, size)]

    def columns(self, term: Term) -> np.ndarray:
        """Columns that sum to zero over the cells, and whose coefficients are differences from the first levels."""
        return self._crossed(term, {name: np.eye(len(own))[:, 1:] - 1 / len(own) for name, own in self.levels.items()})

    def deviations(self, term: Term) -> np.ndarray:
        """Columns that turn standard normal draws into a term whose every difference has an SD of 1."""
        return self._crossed(term, {name: linalg.helmert(len(own)).T / 2**0.5 for name, own in self.levels.items()})

    def _crossed(self, term: Term, codings: Mapping[str, np.ndarray]) -> np.ndarray:
        parts = [codings[name] if name in term else np.ones((len(own), 1)) for name, own in self.levels.items()]
        return reduce(np.kron, parts)

    @cached_property
    def square(self) -> np.ndarray:
        """The cell in which each group reads each set, or -1 if it never does."""
        sizes = {name: len(own) for name, own in self.levels.items()}
        rotated = {name: size for name, size in sizes.items() if not any(name in own for own in self.between.values())}
        n_lists = prod(rotated.values())
        groups, sets = (
            [
                (dict(zip(self.between[unit], own, strict=True)), turn)
                for own in product(*(range(sizes[name]) for name in self.between[unit]))
                for turn in range(n_lists)
            ]
            for unit in UNITS
        )
        square = np.full((len(groups), len(sets)), -1)
        for (row, (of_group, start)), (column, (of_set, step)) in product(enumerate(groups), enumerate(sets)):
            if all(of_set.get(name, level) == level for name, level in of_group.items()):
                turned = list(product(*map(range, rotated.values())))[(start + step) % n_lists]
                level_of = of_group | of_set | dict(zip(rotated, turned, strict=True))
                square[row, column] = np.ravel_multi_index([level_of[name] for name in sizes], list(sizes.values()))
        return square


@dataclass(frozen=True)
class Assumptions:
    """Each cell's mean, the residual SD, and by participant and by item the SD of each term; `()` is the intercept."""

    means: np.ndarray
    residual_sd: float
    sds: Mapping[str, Mapping[Term, float]]


@dataclass(frozen=True)
class Experiment:
    """A design at one size. Participants are dealt to the groups in turn, and items to the sets."""

    design: Factorial
    n_participants: int
    n_items: int

    @cached_property
    def groups(self) -> np.ndarray:
        """Each participant's."""
        return self._dealt(self.n_participants, "participant")

    @cached_property
    def sets(self) -> np.ndarray:
        """Each item's."""
        return self._dealt(self.n_items, "item")

    def _dealt(self, n: int, unit: str) -> np.ndarray:
        """Any that are left over are spread over the levels of the factors between them."""
        n_levels = prod(len(self.design.levels[name]) for name in self.design.between[unit])
        order = np.arange(self.design.square.shape[UNITS.index(unit)]).reshape(n_levels, -1).T.ravel()
        return np.resize(order, n)

    @cached_property
    def cells(self) -> np.ndarray:
        """The cell in which each participant reads each item, or -1."""
        return self.design.square[np.ix_(self.groups, self.sets)]

    def simulate(self, assumed: Assumptions, streams: Sequence[np.random.Generator]) -> np.ndarray:
        """For each stream, a response for each participant and item; 0 where the item is not read."""
        by_participant, by_item = (
            np.hstack([sd * self.design.deviations(term) for term, sd in assumed.sds[unit].items()]).T for unit in UNITS
        )
        participant, item = np.indices(self.cells.shape)
        responses = [
            assumed.means[self.cells]
            + (random.normal(size=(self.n_participants, len(by_participant))) @ by_participant)[participant, self.cells]
            + (random.normal(size=(self.n_items, len(by_item))) @ by_item)[item, self.cells]
            + random.normal(0, assumed.residual_sd, self.cells.shape)
            for random in streams
        ]
        return np.array(responses) * (self.cells >= 0)
