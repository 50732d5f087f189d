"""Slow results, kept under a checksum of all that they depend on. A damaged entry is computed again."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from wordcost.core.cache import Arrays, remember
from wordcost.core.fingerprints import code_fingerprint
from wordcost.core.storage import digest
from wordcost.models.engines import load_engine
from wordcost.models.engines.problem import Estimate, Problem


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
        key = digest(
            code_fingerprint("wordcost.models.engines.native"),
            repr(settings),
            *(np.ascontiguousarray(array).data for array in arrays),
        )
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
