"""The items whose differences between conditions come nearest to cancelling."""

from itertools import combinations, product
from math import comb, prod

import numpy as np

# The most numbers that a list of every choice may hold.
_MAX_LISTED = 4_000_000
_N_STARTS, _N_SHAKES = 40, 25


def best_items(vectors: np.ndarray, groups: np.ndarray, n: int) -> tuple[np.ndarray, bool]:
    """Flags for the `n` rows of each group that have the shortest sum, and whether every choice was tried."""
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    if prod(comb(len(own), n) for own in members) * n * len(members) > _MAX_LISTED:
        return search(vectors, groups, n), False
    choices = np.array(list(product(*(combinations(own, n) for own in members)))).reshape(-1, n * len(members))
    squares = np.sum([column[choices].sum(axis=1) ** 2 for column in vectors.T], axis=0)
    return np.isin(np.arange(len(vectors)), choices[squares.argmin()]), True


def search(vectors: np.ndarray, groups: np.ndarray, n: int) -> np.ndarray:
    """Exchange items while that helps, shake the choice and go on, from many seeded starts."""
    random, products = np.random.default_rng(0), vectors @ vectors.T
    distances = products.diagonal()[:, None] + products.diagonal() - 2 * products
    distances[groups[:, None] != groups] = np.inf
    found = []
    for _ in range(_N_STARTS):
        chosen, least = np.zeros(len(vectors), dtype=bool), np.inf
        for group in np.unique(groups):
            chosen[random.choice(np.flatnonzero(groups == group), n, replace=False)] = True
        for _ in range(_N_SHAKES):
            tried = _exchanged(_shaken(chosen, groups, random), products, distances)
            if (length := tried @ products @ tried) <= least:
                chosen, least = tried, length
        found.append((least, chosen))
    return min(found, key=lambda one: one[0])[1]


def _shaken(chosen: np.ndarray, groups: np.ndarray, random: np.random.Generator) -> np.ndarray:
    chosen = chosen.copy()
    for _ in range(3):
        new = random.choice(np.flatnonzero(~chosen))
        chosen[[random.choice(np.flatnonzero(chosen & (groups == groups[new]))), new]] = False, True
    return chosen


def _exchanged(chosen: np.ndarray, products: np.ndarray, distances: np.ndarray) -> np.ndarray:
    while True:
        inside, outside, pulls = np.flatnonzero(chosen), np.flatnonzero(~chosen), products @ chosen
        changes = distances[np.ix_(inside, outside)] + 2 * (pulls[outside] - pulls[inside, None])
        old, new = np.unravel_index(changes.argmin(), changes.shape)
        if changes[old, new] > -1e-9:
            return chosen
        chosen[[inside[old], outside[new]]] = False, True
