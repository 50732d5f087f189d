"""The sufficient statistics of a complete Latin square under its maximal model.

An orthogonal rotation splits the responses into independent parts: in each group, how its participants differ in their
means on the sets; in each set, how its items differ in their means by the groups; the mean of each group on each set,
which alone holds the fixed effects; and pure residuals. No part grows with the numbers of participants and items.
"""

from dataclasses import dataclass, replace

import numpy as np

from wordcost.models.planning.factorial import UNITS, Experiment

# The random terms' places. The residual is a term with one effect for each row.
PARTICIPANT, ITEM, RESIDUAL = range(3)


@dataclass(frozen=True)
class Stratum:
    """`freedom` independent normal vectors of one covariance, and for each simulation the sum of their products.

    `Z` holds, for each random term that they have, an array of rows by levels by effects. `X` is that of their mean.
    """

    freedom: int
    products: np.ndarray
    Z: dict[int, np.ndarray]
    X: np.ndarray | None = None

    def of(self, simulations: np.ndarray) -> "Stratum":
        """The same for only these."""
        return replace(self, products=self.products[simulations])


def stratify(experiment: Experiment, responses: np.ndarray) -> tuple[list[Stratum], np.ndarray]:
    """From simulations by participants by items. The first stratum has the fixed effects; its vectors come too."""
    design, square = experiment.design, experiment.design.square
    members = [np.eye(n)[own] for n, own in zip(square.shape, (experiment.groups, experiment.sets), strict=True)]
    sizes = [own.sum(axis=0) for own in members]
    by_group, by_set = (own / np.sqrt(size) for own, size in zip(members, sizes, strict=True))
    # Any basis of the effects gives the same maximal model. In an orthogonal one the search is best conditioned.
    bases = [
        np.hstack([design.deviations(term) * 2 ** len(term) for term in [(), *design.terms(unit)]]) for unit in UNITS
    ]
    means = by_group.T @ responses @ by_set
    groups, sets = np.nonzero(square >= 0)
    cells, of_group, of_set = square[groups, sets], np.sqrt(sizes[0][groups, None]), np.sqrt(sizes[1][sets, None])
    X = np.hstack([design.columns(term) for term in [(), *design.terms()]])[cells] * of_group * of_set
    Z = {
        PARTICIPANT: np.eye(len(square))[groups, :, None] * (bases[0][cells] * of_set)[:, None],
        ITEM: np.eye(len(square.T))[sets, :, None] * (bases[1][cells] * of_group)[:, None],
    }
    strata = [_stratum(1, means[:, None, groups, sets], Z, X)]
    for term, sums, grid in (
        (PARTICIPANT, responses @ by_set, square),
        (ITEM, responses.mT @ by_group, square.T),
    ):
        for number, row in enumerate(grid):
            vectors = sums[:, members[term][:, number] > 0][:, :, row >= 0]
            effects = (bases[term][row] * np.sqrt(sizes[1 - term][:, None]))[row >= 0, None]
            centred = vectors - vectors.mean(axis=1, keepdims=True)
            strata.append(_stratum(vectors.shape[1] - 1, centred, {term: effects}))
    rest = responses - by_group @ (by_group.T @ responses)
    rest -= rest @ by_set @ by_set.T
    freedom = int(((sizes[0][groups] - 1) * (sizes[1][sets] - 1)).sum())
    return [*strata, _stratum(freedom, rest.reshape(len(rest), -1, 1), {})], means[:, groups, sets]


def _stratum(freedom: int, vectors: np.ndarray, Z: dict[int, np.ndarray], X: np.ndarray | None = None) -> Stratum:
    return Stratum(freedom, vectors.mT @ vectors, Z | {RESIDUAL: np.eye(vectors.shape[2])[:, :, None]}, X)
