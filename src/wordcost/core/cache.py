"""Slow results, kept under a checksum of all that they depend on. A damaged entry is computed again."""

import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np

from wordcost.core.errors import InputError, noting, warn
from wordcost.core.storage import cache_folder, writing

Arrays = dict[str, np.ndarray]


def remember(stage: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
    """The stored arrays for this checksum, or else computed and stored. Warnings are stored too, and given again."""
    path = cache_folder() / stage / f"{key[:40]}.npz"
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            arrays = dict(stored)
        notes = arrays.pop("_notes").tolist()
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        pass
    else:
        for note in notes:
            warn(note)
        return arrays
    with noting() as notes:
        arrays = compute()
    try:
        with writing(path) as scratch:
            np.savez(scratch, **dict[str, Any](arrays, _notes=np.array(notes, dtype=str)))
    except InputError:
        warn("The cache cannot be written, so nothing is kept for the next run. Set WORDCOST_CACHE to another folder.")
    return arrays


def remember_bytes(stage: str, key: str, compute: Callable[[], dict[str, bytes]]) -> dict[str, bytes]:
    """`remember`, for the content of files."""
    stored = remember(stage, key, lambda: {name: np.frombuffer(data, np.uint8) for name, data in compute().items()})
    return {name: array.tobytes() for name, array in stored.items()}
