"""Slow results, kept under a checksum of all that they depend on. A damaged entry is computed again."""

import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, noting, warn
from wordcost.core.storage import cache_folder, digest, writing
from wordcost.models.engines import load_engine
from wordcost.models.engines.problem import Estimate, Problem

Arrays = dict[str, np.ndarray]
# The code that each stage runs, and the libraries whose version can change its numbers.
_STAGES = {
    "predictors": (
        ("text.py", "files", "annotation", "corpora", "language", "syntax", "anaphora", "paraphrase", "predictors"),
        ("transformers", "tokenizers", "spacy", "simplemma", "wordfreq"),
    ),
    "fits": (("models",), ("statsmodels", "pymer4")),
}


@cache
def _code_version(stage: str) -> str:
    package = Path(__file__).parent.parent
    parts, libraries = _STAGES[stage]
    found = [file for part in parts for file in (package / part, *sorted((package / part).rglob("*")))]
    files = [file for file in found if file.is_file() and "__pycache__" not in file.parts]
    return digest(*(file.read_bytes() for file in files), json.dumps(library_versions(libraries)))


def library_versions(names: tuple[str, ...]) -> dict[str, str]:
    """The versions of those that are installed."""
    return {name: found.version for name in names for found in metadata.distributions(name=name)}


def table_digest(table: pd.DataFrame) -> str:
    """A checksum of a table's names and values."""
    return digest(*map(str, table.columns), pd.util.hash_pandas_object(table, index=False).to_numpy().data)


def remember(stage: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
    """The stored arrays for this key, or else computed and stored. Warnings are stored too, and given again."""
    path = cache_folder() / stage / f"{digest(key, _code_version(stage))[:40]}.npz"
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


def remember_json(key: str, compute: Callable[[], Any]) -> Any:
    """`remember`, for the outcome of many fits."""
    return json.loads(str(remember("fits", key, lambda: {"json": np.array(json.dumps(compute()))})["json"]))


@dataclass(frozen=True)
class CachedEngine:
    """An engine that never fits the same numbers twice."""

    engine: str

    def __call__(self, problem: Problem) -> Estimate:
        """The engine's estimate."""
        arrays = [
            problem.y,
            problem.X,
            *(array for block in problem.blocks for array in (block.Z, block.codes)),
        ]
        settings = (
            self.engine,
            problem.binomial,
            problem.reml,
            problem.inference,
            [b.group for b in problem.blocks],
        )
        key = digest(repr(settings), *(np.ascontiguousarray(array).data for array in arrays))
        return _unpack(remember("fits", key, lambda: _pack(load_engine(self.engine)(problem))))


def _pack(estimate: Estimate) -> Arrays:
    arrays: Arrays = {}
    for name, value in vars(estimate).items():
        arrays |= (
            {f"{name}.{i}": one for i, one in enumerate(value)}
            if isinstance(value, list)
            else {name: np.asarray(value)}
        )
    return arrays


def _unpack(arrays: Arrays) -> Estimate:
    def value(name: str) -> Any:
        if name not in arrays:
            return [array for key, array in arrays.items() if key.startswith(f"{name}.")]
        return arrays[name] if arrays[name].ndim else arrays[name].item()

    return Estimate(**{field.name: value(field.name) for field in fields(Estimate)})
