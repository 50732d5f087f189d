"""What the parser works out once for a grammar: empty phrases, and chains of left corners and of single children.

Weights are pairs (value, derivative), the derivative being by β when every probability is raised to the power β,
at β = 1. A step is (p, p ln p), and whatever is still to come is (1, -H). A prefix's weight then gives its entropy.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import linalg
from scipy.special import xlogy

from wordcost.syntax.network import Network

_MAX_ROUNDS = 100


class Lists(NamedTuple):
    """List i has the entries `bounds[i]` to `bounds[i + 1]`: each a `number` with a `weight`."""

    bounds: np.ndarray
    number: np.ndarray
    weight: np.ndarray


class Tables(NamedTuple):
    """An arc is a child together with the state that it leads to; many steps share one."""

    states: np.ndarray
    owner: np.ndarray
    to_come: np.ndarray  # For each state, the entropy of the rest of its phrase.
    arc_child: np.ndarray
    arc_target: np.ndarray
    steps: Lists  # For each state, its arcs.
    empty_steps: Lists  # For each state, where an empty child leads.
    endings: Lists  # For each symbol, the states from which it can end with no more words.
    openings: Lists  # For each symbol, the states that it leads to as the first child with words.
    left_corners: Lists  # For each symbol, those that can begin with it.
    units: Lists  # For each symbol, those that can consist of it alone.


def compile_tables(network: Network) -> Tables:
    """Everything that the chart needs."""
    n_symbols, n_states, owner = len(network.names), len(network.stop), network.owner
    source, child, target = network.source, network.child, network.target
    step, stop = _pairs(network.chance), _pairs(network.stop)
    skip = _times(step, _empty_weights(network)[child])
    skips = _matrix(source, target, skip, n_states)
    reach = _closure(skips)
    starts = np.zeros((n_states, 2))
    starts[network.states[:-1][np.diff(network.states) > 0], 0] = 1
    opening = _times(_apply((reach[0].T, reach[1].T), starts)[source], step)
    ending = _apply(reach, stop)
    to_come = _entropies_to_come(network)
    unfinished = np.column_stack([np.ones(n_states), -to_come])
    corners = _closure(_matrix(child, owner[source], _times(opening, unfinished[target]), n_symbols))
    units = _closure(_matrix(child, owner[source], _times(opening, ending[target]), n_symbols))
    arcs, arc = np.unique(child * n_states + target, return_inverse=True)
    return Tables(
        network.states,
        owner,
        to_come,
        *np.divmod(arcs, max(n_states, 1)),
        _lists(source, arc, step, n_states),
        _lists(source, target, skip, n_states),
        _lists(owner, np.arange(n_states), ending, n_symbols),
        _lists(child, target, opening, n_symbols),
        _rows(corners),
        _rows(units),
    )


_Matrix = tuple[sparse.csr_array, sparse.csr_array]


def _pairs(chances: np.ndarray) -> np.ndarray:
    return np.column_stack([chances, xlogy(chances, chances)])


def _times(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.column_stack([one[:, 0] * other[:, 0], one[:, 0] * other[:, 1] + one[:, 1] * other[:, 0]])


def _apply(matrix: _Matrix, vector: np.ndarray) -> np.ndarray:
    return np.column_stack([matrix[0] @ vector[:, 0], matrix[0] @ vector[:, 1] + matrix[1] @ vector[:, 0]])


def _matrix(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, size: int) -> _Matrix:
    kept = weights[:, 0] > 0
    value, slope = (sparse.csr_array((part, (rows[kept], columns[kept])), (size, size)) for part in weights[kept].T)
    return value, slope


def _closure(matrix: _Matrix) -> _Matrix:
    """I + M + M² + ..., by repeated squaring until the rest underflows.

    An inverse would subtract, and leave specks of rounding where there is no derivation at all.
    """
    total, power = sparse.eye_array(matrix[0].shape[0], format="csr"), matrix[0]
    for _ in range(_MAX_ROUNDS):
        if not power.count_nonzero():
            break
        total, power = total + power @ total, power @ power
    return total, total @ matrix[1] @ total


def _lists(rows: np.ndarray, index: np.ndarray, weights: np.ndarray, size: int) -> Lists:
    kept = np.flatnonzero(weights[:, 0] > 0)
    kept = kept[np.argsort(rows[kept], kind="stable")]
    return Lists(np.searchsorted(rows[kept], np.arange(size + 1)), index[kept].astype(np.int64), weights[kept])


def _rows(matrix: _Matrix) -> Lists:
    cells = matrix[0].tocoo()
    weights = np.column_stack([cells.data, matrix[1][cells.row, cells.col]])
    return _lists(cells.row, cells.col, weights, cells.shape[0])


def _entropies_to_come(network: Network) -> np.ndarray:
    own = -xlogy(network.stop, network.stop)
    np.add.at(own, network.source, network.chance * (network.entropy[network.child] - np.log(network.chance)))
    values = own.tolist()
    backwards = (array[::-1].tolist() for array in (network.source, network.target, network.chance))
    for source, target, chance in zip(*backwards, strict=True):
        values[source] += chance * values[target]
    return np.array(values, dtype=float)


def _empty_weights(network: Network) -> np.ndarray:
    """Each symbol's weight of having no words: the least root of a polynomial system, by Newton's method."""
    weights = np.zeros((len(network.names), 2))
    first = network.states[:-1]
    is_phrase = np.diff(network.states) > 0
    # empty[s] = stop[s] + the sum over steps of chance * empty[the child's first state] * empty[target].
    usable = is_phrase[network.child]
    source, inner, target = network.source[usable], first[network.child[usable]], network.target[usable]
    chance, n = network.chance[usable], len(network.stop)
    possible = network.stop > 0
    while not possible[(found := source[possible[inner] & possible[target]])].all():
        possible[found] = True
    if not possible[first[is_phrase]].any():
        return weights
    empty = np.zeros(n)
    for _ in range(_MAX_ROUNDS):
        slopes = np.r_[chance * empty[target], chance * empty[inner]]
        jacobian = sparse.csc_array((slopes, (np.r_[source, source], np.r_[inner, target])), (n, n))
        solver = linalg.splu(sparse.csc_array(sparse.eye_array(n) - jacobian))
        terms = chance * empty[inner] * empty[target]
        change = solver.solve(network.stop + np.bincount(source, terms, n) - empty) * possible
        empty += change
        if (np.abs(change) <= 1e-14 * empty).all() and empty[possible].all():
            break
    slope = solver.solve(xlogy(network.stop, network.stop) + np.bincount(source, terms * np.log(chance), n)) * possible
    weights[is_phrase] = np.column_stack([empty, slope])[first[is_phrase]]
    return weights
