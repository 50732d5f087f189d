"""Compiled loops between a large coupling and the dense matrix. Each stays in one row of that at a time.

For a sparse coupling, `order` lists the entries by column, `levels` and `columns` give each entry's
place, and `ends` each level's last.
"""

import numpy as np
from numba import njit


@njit(cache=True, fastmath=True)
def subtract_upper_gram(
    order: np.ndarray, levels: np.ndarray, columns: np.ndarray, ends: np.ndarray, values: np.ndarray, out: np.ndarray
) -> None:
    """Take each level's products with itself from the upper triangle."""
    for entry in order:
        row, others = out[columns[entry]], columns[entry : ends[levels[entry]]]
        for effect in range(len(values)):
            own = values[effect, entry : ends[levels[entry]]]
            first = own[0]
            for i in range(len(own)):
                row[others[i]] -= first * own[i]


@njit(cache=True, fastmath=True)
def half_quadratic(
    order: np.ndarray, levels: np.ndarray, columns: np.ndarray, ends: np.ndarray, values: np.ndarray, middle: np.ndarray
) -> np.ndarray:
    """For each level, what gives `C middle C'` when it is added to its transpose."""
    width = len(values)
    out = np.zeros((len(ends), width, width))
    for entry in order:
        row, others = middle[columns[entry]], columns[entry : ends[levels[entry]]]
        for effect in range(width):
            own = values[effect, entry : ends[levels[entry]]]
            total = -own[0] * row[others[0]] / 2
            for i in range(len(own)):
                total += own[i] * row[others[i]]
            for other in range(width):
                out[levels[entry], effect, other] += total * values[other, entry]
    return out


@njit(cache=True)
def subtract_upper(out: np.ndarray, columns: np.ndarray, square: np.ndarray) -> None:
    """Take a square's upper triangle from these rows and columns."""
    for i in range(len(columns)):
        row, own = out[columns[i]], square[i]
        for j in range(i, len(columns)):
            row[columns[j]] -= own[j]


@njit(cache=True)
def take_upper(matrix: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The upper triangle of these rows and columns."""
    square = np.zeros((len(columns), len(columns)))
    for i in range(len(columns)):
        row, own = matrix[columns[i]], square[i]
        for j in range(i, len(columns)):
            own[j] = row[columns[j]]
    return square
