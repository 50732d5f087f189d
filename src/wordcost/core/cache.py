"""Slow results, kept under a checksum of all that they depend on. A damaged entry is computed again."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from wordcost.core.errors import InputError, noting, warn
from wordcost.core.storage import cache_folder, writing

Arrays = dict[str, np.ndarray]


def recall(stage: str, key: str) -> Arrays | None:
    """The arrays stored under this checksum, if they are there and whole."""
    try:
        with _path(stage, key).open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            return dict(stored)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def store(stage: str, key: str, arrays: Arrays) -> None:
    """Keep arrays under a checksum, or warn that they cannot be kept."""
    try:
        with writing(_path(stage, key)) as scratch:
            np.savez(scratch, **dict[str, Any](arrays))
    except InputError:
        warn("The cache cannot be written, so nothing is kept for the next run. Set WORDCOST_CACHE to another folder.")


def _path(stage: str, key: str) -> Path:
    return cache_folder() / stage / f"{key[:40]}.npz"


def remember(stage: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
    """The stored arrays for this checksum, or else computed and stored. Warnings are stored too, and given again."""
    if (arrays := recall(stage, key)) and "_notes" in arrays:
        for note in arrays.pop("_notes").tolist():
            warn(note)
        return arrays
    with noting() as notes:
        arrays = compute()
    store(stage, key, arrays | {"_notes": np.array(notes, dtype=str)})
    return arrays


def remember_bytes(stage: str, key: str, compute: Callable[[], dict[str, bytes]]) -> dict[str, bytes]:
    """`remember`, for the content of files."""
    stored = remember(stage, key, lambda: {name: np.frombuffer(data, np.uint8) for name, data in compute().items()})
    return {name: array.tobytes() for name, array in stored.items()}
