"""The compiled inner loop of the search for best analyses: the greatest log weight of each symbol over each span."""

from typing import NamedTuple

import numba
import numpy as np

from wordcost.syntax.network import Network


class Arcs(NamedTuple):
    """A network by its arcs, each a child with the state that it leads to.

    Child X has the arcs `of_child[X]` to `of_child[X + 1]`, and arc a the steps `steps[a]` to `steps[a + 1]`.
    """

    of_child: np.ndarray
    target: np.ndarray
    steps: np.ndarray
    source: np.ndarray
    weight: np.ndarray
    states: np.ndarray

    @classmethod
    def of(cls, network: Network) -> "Arcs":
        """With the weights as logarithms."""
        n_states = max(len(network.stop), 1)
        order = np.argsort(keys := network.child * n_states + network.target, kind="stable")
        arcs, firsts = np.unique(keys[order], return_index=True)
        of_child = np.searchsorted(arcs // n_states, np.arange(len(network.names) + 1))
        steps, weight = np.r_[firsts, len(order)], np.log(network.chance[order])
        return cls(of_child, arcs % n_states, steps, network.source[order], weight, network.states)


@numba.njit(cache=True, nogil=True)
def fill_spans(arcs: Arcs, symbols: np.ndarray, ending: np.ndarray, i: int, last: int) -> np.ndarray:
    """Fill `symbols[j, i]` for every j up to `last`, given the spans that end earlier.

    Returns, for each j and state, the best weight of the way on from there to i. `ending` is that at i itself.
    """
    rest, best = np.full((i + 1, len(ending)), -np.inf), np.empty(len(arcs.target))
    rest[i] = ending
    for j in range(last, -1, -1):
        best[:] = -np.inf
        for k in range(j + 1, i):
            _offer(arcs, symbols[j, k], rest[k], best, rest[j])
        # Empty and single children make a span depend on itself, so go round until nothing improves.
        improved = True
        while improved:
            for symbol in range(len(arcs.states) - 1):
                if arcs.states[symbol] < arcs.states[symbol + 1]:
                    symbols[j, i, symbol] = rest[j, arcs.states[symbol]]
            improved = _offer(arcs, symbols[j, i], rest[i], best, rest[j])
            improved |= _offer(arcs, symbols[j, j], rest[j], best, rest[j])
    return rest


@numba.njit(cache=True, nogil=True)
def _offer(arcs: Arcs, children: np.ndarray, onward: np.ndarray, best: np.ndarray, row: np.ndarray) -> bool:
    """Try every child over one span, followed by the best way on from its end."""
    improved = False
    for child in range(len(children)):
        if children[child] > -np.inf:
            for arc in range(arcs.of_child[child], arcs.of_child[child + 1]):
                weight = children[child] + onward[arcs.target[arc]]
                if weight > best[arc]:
                    best[arc], improved = weight, True
                    for step in range(arcs.steps[arc], arcs.steps[arc + 1]):
                        row[arcs.source[step]] = max(row[arcs.source[step]], weight + arcs.weight[step])
    return improved
