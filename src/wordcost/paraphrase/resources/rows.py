"""Sparse matrices whose rows have names: their dot products, and their form in the cache."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
from numba import njit
from scipy import sparse

from wordcost.core.cache import Arrays

_PARTS = ("data", "indices", "indptr")


def numbered(names: Sequence[str]) -> dict[str, int]:
    """Each name's row."""
    return dict(zip(names, range(len(names)), strict=True))


@dataclass(frozen=True)
class NamedRows:
    """A table with a row for each of some words or phrases."""

    phrases: list[str]

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each phrase's row."""
        return numbered(self.phrases)


def row_numbers(rows: Mapping[str, int], names: Iterable[str]) -> np.ndarray:
    """The row of each name, or -1."""
    return np.fromiter(map(rows.get, names, repeat(-1)), dtype=np.int64)


def dot_products(matrix: sparse.csr_array, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of each of the rows `ones` with its row of `others`; 0 where either is -1."""
    sizes, products = np.append(np.diff(matrix.indptr), 0), np.zeros(len(ones))
    swap = sizes[ones] > sizes[others]
    short, long = np.where(swap, others, ones), np.where(swap, ones, others)
    latest, dense = np.full(matrix.shape[0], -1, dtype=np.int32), np.zeros(matrix.shape[1])
    _dots(matrix.indptr, matrix.indices, matrix.data, short, long, latest, np.empty_like(short), dense, products)
    return products


@njit(cache=True)
def _dots(
    starts: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    short: np.ndarray,
    long: np.ndarray,
    latest: np.ndarray,
    earlier: np.ndarray,
    dense: np.ndarray,
    out: np.ndarray,
) -> None:
    """Each long row is spread out once, for a chain of all its couples, as *the* has thousands of translations."""
    for couple in range(len(out)):
        earlier[couple] = -2
        if short[couple] >= 0 and long[couple] >= 0:
            earlier[couple], latest[long[couple]] = latest[long[couple]], couple
    for first in range(len(out)):
        if earlier[first] == -1:
            row = long[first]
            for k in range(starts[row], starts[row + 1]):
                dense[keys[k]] = values[k]
            couple = latest[row]
            while couple >= 0:
                total = 0.0
                for k in range(starts[short[couple]], starts[short[couple] + 1]):
                    total += values[k] * dense[keys[k]]
                out[couple], couple = total, earlier[couple]
            for k in range(starts[row], starts[row + 1]):
                dense[keys[k]] = 0.0


def pack_names(names: Iterable[str]) -> np.ndarray:
    """As bytes. No name holds a line break."""
    return np.frombuffer("".join(f"{name}\n" for name in names).encode(), dtype=np.uint8)


def unpack_names(packed: np.ndarray) -> list[str]:
    """The reverse of `pack_names`."""
    return packed.tobytes().decode().split("\n")[:-1]


def pack_matrix(name: str, matrix: sparse.csr_array) -> Arrays:
    """As plain arrays."""
    return {f"{name}.{part}": np.asarray(getattr(matrix, part)) for part in (*_PARTS, "shape")}


def unpack_matrix(name: str, arrays: Arrays) -> sparse.csr_array:
    """The reverse of `pack_matrix`."""
    return sparse.csr_array(tuple(arrays[f"{name}.{part}"] for part in _PARTS), shape=tuple(arrays[f"{name}.shape"]))
