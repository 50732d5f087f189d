"""The compiled inner loop: Stolcke's (1995) prefix parser, on the pairs that `closures` describes.

Each token's emission is divided by the token's probability, so the prefix always weighs 1 and nothing underflows.
Work that cannot begin with the next token is skipped, which changes no value.
"""

import math

import numba
import numpy as np
from numba.extending import register_jitable

from wordcost.syntax.closures import Lists, Tables

SURPRISAL, SYNTACTIC, ENTROPY, ENDING, TAG, TOP_DOWN, BOTTOM_UP, LEFT_CORNER = range(8)
MAX_WAITING = 70_000_000
# These stay Python functions too, so that `fill_chart.py_func` runs with nothing compiled.
_compiled = register_jitable(error_model="numpy")


@register_jitable(inline="always")
def _add(into: np.ndarray, at: int, weights: np.ndarray, row: int, value: float, slope: float) -> None:
    """into[at] += weights[row] * (value, slope)."""
    into[at, 0] += weights[row, 0] * value
    into[at, 1] += weights[row, 0] * slope + weights[row, 1] * value


@numba.njit(cache=True, nogil=True, error_model="numpy")
def fill_chart(
    tables: Tables, bounds: np.ndarray, tags: np.ndarray, chances: np.ndarray, commit: bool, counted: np.ndarray
) -> np.ndarray:
    """A row for each token, in nats; NaN from the first that cannot be parsed. No rows if the chart is too large.

    Token i can be emitted by `tags[bounds[i]:bounds[i + 1]]`, with those `chances`. With `commit`, only the likeliest
    tag so far is kept, as the terminal. ENDING is the probability of the sentence ending instead of the token.
    If symbols are `counted`, a row also has their expected node counts, given the tokens up to its own. Two of these
    are only worked out on the way to the next token.
    """
    n, n_symbols, n_states, n_arcs = len(bounds) - 1, len(tables.states) - 1, len(tables.owner), len(tables.arc_child)
    values = np.full((n, 8), np.nan)
    # A state's weight from position j to the present is at j * n_states + the state.
    items = np.zeros((n * n_states, 2))
    predicted = np.zeros((n, n_symbols, 2))
    # For each position and symbol, the items that wait for that symbol to start there.
    waiting = [Lists(np.zeros(n_symbols + 1, np.int64), np.zeros(0, np.int32), np.zeros((0, 2)))]
    new_arcs, new_places, new_weights = (
        np.empty(n * n_arcs, np.int32),
        np.empty(n * n_arcs, np.int32),
        np.empty((n * n_arcs, 2)),
    )
    own, inside, expected = np.zeros((n_symbols, 2)), np.zeros((n_symbols, 2)), np.zeros((n_symbols, 2))
    merged, touched = np.zeros((n_arcs, 2)), np.empty(n_arcs + 1, np.int64)
    viable, corners, n_waiting = np.zeros(n_symbols, np.bool_), tables.left_corners, 0
    expected[0, 0] = 1.0
    for i in range(n):
        viable[:] = False
        for tag in tags[bounds[i] : bounds[i + 1]]:
            for e in range(corners.bounds[tag], corners.bounds[tag + 1]):
                viable[corners.number[e]] = True
        m = 0
        for j in range(i - 1, -1, -1):
            row = items[j * n_states : (j + 1) * n_states]
            _complete(tables, row, predicted[j], own, inside)
            if len(counted):
                _count_finished(tables, counted, inside, predicted[j], values[i - 1])
            _attach(tables, inside, predicted[j], waiting[j], row, items)
            for arc in touched[: _advance(tables, row, predicted[j], viable, merged, touched)]:
                state, value, slope = tables.arc_target[arc], merged[arc, 0], merged[arc, 1]
                merged[arc, 0] = merged[arc, 1] = 0.0
                new_arcs[m], new_places[m] = tables.arc_child[arc], j * n_states + state
                new_weights[m, 0], new_weights[m, 1] = value, slope
                m += 1
                slope -= value * tables.to_come[state]
                _add(expected, tables.arc_child[arc], predicted[j], tables.owner[state], value, slope)
        if i:
            values[i, ENDING] = inside[0, 0]
            if (n_waiting := n_waiting + m) > MAX_WAITING:
                return values[:0]
            waiting.append(_by_symbol(new_arcs[:m], new_places, new_weights, n_symbols))
        for symbol in range(n_symbols):
            if viable[symbol]:
                for e in range(corners.bounds[symbol], corners.bounds[symbol + 1]):
                    parent = corners.number[e]
                    _add(predicted[i], symbol, corners.weight, e, expected[parent, 0], expected[parent, 1])
        expected[:] = 0.0
        choices = slice(bounds[i], bounds[i + 1])
        if not _scan(tags[choices], chances[choices], commit, predicted[i], own, values[i]):
            break
        if len(counted):
            _count_opened(corners, counted, tags[choices], own, predicted[i], values[i])
    return values


@_compiled
def _count_opened(
    corners: Lists, counted: np.ndarray, tags: np.ndarray, own: np.ndarray, predicted: np.ndarray, values: np.ndarray
) -> None:
    """The prefix weighs 1, so the weight of predicting a phrase that begins with the token is its expected count."""
    values[TOP_DOWN:] = 0.0
    for tag in tags:
        for e in range(corners.bounds[tag], corners.bounds[tag + 1]):
            if counted[corners.number[e]]:
                values[TOP_DOWN] += predicted[corners.number[e], 0] * corners.weight[e, 0] * own[tag, 0]


@_compiled
def _count_finished(
    tables: Tables, counted: np.ndarray, inside: np.ndarray, predicted: np.ndarray, values: np.ndarray
) -> None:
    """The phrases over one span, and those whose first child is."""
    openings = tables.openings
    for symbol in range(len(inside)):
        if inside[symbol, 0] > 0:
            values[BOTTOM_UP] += counted[symbol] * predicted[symbol, 0] * inside[symbol, 0]
            for e in range(openings.bounds[symbol], openings.bounds[symbol + 1]):
                parent = tables.owner[openings.number[e]]
                values[LEFT_CORNER] += (
                    counted[parent] * predicted[parent, 0] * openings.weight[e, 0] * inside[symbol, 0]
                )


@_compiled
def _scan(
    tags: np.ndarray, chances: np.ndarray, commit: bool, predicted: np.ndarray, own: np.ndarray, values: np.ndarray
) -> bool:
    """Read one token: its measures go to `values`, and its tags' rescaled weights to `own`."""
    total, structural, best, most = 0.0, 0.0, 0, 0.0
    for k in range(len(tags)):
        share = predicted[tags[k], 0] * chances[k]
        total, structural = total + share, structural + predicted[tags[k], 0]
        if share > most:
            best, most = k, share
    if not total > 0:
        return False
    if commit:
        total = structural = predicted[tags[best], 0]
    entropy = 0.0
    for k in range(len(tags)):
        if predicted[tags[k], 0] > 0 and (k == best or not commit):
            value = (1.0 if commit else chances[k]) / total
            own[tags[k], 0], own[tags[k], 1] = value, value * math.log(value)
            entropy -= predicted[tags[k], 0] * own[tags[k], 1] + predicted[tags[k], 1] * value
    values[SURPRISAL], values[SYNTACTIC] = -math.log(total), -math.log(structural)
    values[ENTROPY], values[TAG] = entropy, tags[best]
    return True


@_compiled
def _complete(tables: Tables, row: np.ndarray, predicted: np.ndarray, own: np.ndarray, inside: np.ndarray) -> None:
    """Each symbol's `inside` weight over a span. `own` comes with the span's tags, if any, and is left at zero."""
    endings, units = tables.endings, tables.units
    inside[:] = 0.0
    for symbol in range(len(own)):
        if predicted[symbol, 0] > 0:
            value, slope = own[symbol, 0], own[symbol, 1]
            own[symbol, 0] = own[symbol, 1] = 0.0
            for e in range(endings.bounds[symbol], endings.bounds[symbol + 1]):
                state = endings.number[e]
                value += row[state, 0] * endings.weight[e, 0]
                slope += row[state, 0] * endings.weight[e, 1] + row[state, 1] * endings.weight[e, 0]
            if value > 0:
                for e in range(units.bounds[symbol], units.bounds[symbol + 1]):
                    if predicted[units.number[e], 0] > 0:
                        _add(inside, units.number[e], units.weight, e, value, slope)


@_compiled
def _attach(
    tables: Tables, inside: np.ndarray, predicted: np.ndarray, waiting: Lists, row: np.ndarray, items: np.ndarray
) -> None:
    """Let each phrase over a span open a larger one, or go on with one that began earlier."""
    openings, places, weights = tables.openings, waiting.number, waiting.weight
    for symbol in range(len(inside)):
        value, slope = inside[symbol, 0], inside[symbol, 1]
        if value > 0:
            for e in range(openings.bounds[symbol], openings.bounds[symbol + 1]):
                if predicted[tables.owner[openings.number[e]], 0] > 0:
                    _add(row, openings.number[e], openings.weight, e, value, slope)
            # Unsigned indices spare the test for negative ones, in the loop that takes most of the time.
            for k in range(np.uint64(waiting.bounds[symbol]), np.uint64(waiting.bounds[symbol + 1])):
                _add(items, np.uint64(places[k]), weights, k, value, slope)  # type: ignore[arg-type]


@_compiled
def _advance(
    tables: Tables, row: np.ndarray, predicted: np.ndarray, viable: np.ndarray, merged: np.ndarray, touched: np.ndarray
) -> int:
    """Empty a span's items into the arcs that can take the next token. Returns how many were `touched`."""
    steps, empty_steps, arc_child, n = tables.steps, tables.empty_steps, tables.arc_child, 0
    for symbol in range(len(predicted)):
        if predicted[symbol, 0] > 0:
            for state in range(tables.states[symbol], tables.states[symbol + 1]):
                value, slope = row[state, 0], row[state, 1]
                if value > 0:
                    row[state, 0] = row[state, 1] = 0.0
                    for e in range(empty_steps.bounds[state], empty_steps.bounds[state + 1]):
                        _add(row, empty_steps.number[e], empty_steps.weight, e, value, slope)
                    for e in range(steps.bounds[state], steps.bounds[state + 1]):
                        arc = steps.number[e]
                        if viable[arc_child[arc]] and steps.weight[e, 0] * value > 0:
                            touched[n] = arc
                            n += merged[arc, 0] == 0
                            _add(merged, arc, steps.weight, e, value, slope)
    return n


@_compiled
def _by_symbol(symbols: np.ndarray, places: np.ndarray, weights: np.ndarray, n_symbols: int) -> Lists:
    """A counting sort."""
    bounds = np.zeros(n_symbols + 2, np.int64)
    for symbol in symbols:
        bounds[symbol + 2] += 1
    for symbol in range(n_symbols):
        bounds[symbol + 2] += bounds[symbol + 1]
    index, weight = np.empty(len(symbols), np.int32), np.empty((len(symbols), 2))
    for k in range(len(symbols)):
        at = bounds[symbols[k] + 1]
        bounds[symbols[k] + 1] += 1
        index[at], weight[at, 0], weight[at, 1] = places[k], weights[k, 0], weights[k, 1]
    return Lists(bounds[:-1], index, weight)
