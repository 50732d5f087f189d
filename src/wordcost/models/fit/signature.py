"""A small trace of a model's data, enough to tell whether two fits can be compared and are nested."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from wordcost.core.storage import digest
from wordcost.models.engines.scaling import independent_columns
from wordcost.models.fit.model import Model

_SKETCH_ROWS = 4096


@dataclass(frozen=True)
class Signature:
    """Matrices are kept as random projections, which preserve every linear dependence among their columns."""

    rows: str
    response: str
    fixed: np.ndarray
    random: list[tuple[str, np.ndarray]]
    # What nested models share, and the columns of the dispersion.
    kind: str
    dispersion: np.ndarray

    @classmethod
    def of(cls, model: Model) -> "Signature":
        """The trace of a model."""
        n = len(model.y)
        weights = np.random.default_rng(0).uniform(1, 2, n)
        sketch = sparse.csr_array((weights, np.arange(n) % _SKETCH_ROWS, np.arange(n + 1))).T

        def project(matrix: np.ndarray) -> np.ndarray:
            if n <= _SKETCH_ROWS:
                return matrix * weights[:, None]
            return np.column_stack([sketch @ column for column in matrix.T])

        return cls(
            rows=digest(pd.util.hash_pandas_object(model.rows.index).to_numpy().data),
            response=digest(
                str(model.family.is_discrete),
                model.family.outcomes(model.y, model.weights).tobytes(),
                b"" if model.weights is None else model.weights.tobytes(),
            ),
            fixed=project(model.design.X)[:, model.scaling.kept],
            random=[(digest(pd.factorize(b.codes)[0].data), project(b.Z)) for b in model.design.blocks],
            kind=digest(model.family.name, np.asarray(model.design.offset).tobytes()),
            dispersion=project(np.broadcast_to(model.D, (n, model.D.shape[1]))),
        )

    def is_within(self, other: "Signature") -> bool:
        """Whether the other model can express everything that this one can."""
        if self.kind != other.kind or (self.dispersion.shape[1] > 1 and not _spans(other.dispersion, self.dispersion)):
            return False
        return _spans(other.fixed, self.fixed) and all(
            any(group == own_group and _spans(Z, own) for group, Z in other.random) for own_group, own in self.random
        )

    def has_fixed_part_of(self, other: "Signature") -> bool:
        """Whether the fixed columns are the same, in any order."""
        return {column.tobytes() for column in self.fixed.T} == {column.tobytes() for column in other.fixed.T}


def _spans(large: np.ndarray, small: np.ndarray) -> bool:
    return len(independent_columns(np.hstack([large, small]))[0]) == len(independent_columns(large)[0])
