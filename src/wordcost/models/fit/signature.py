"""A small trace of a model's data, enough to tell whether two fits can be compared and are nested."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from wordcost.core.storage import digest
from wordcost.models.engines.problem import independent_columns
from wordcost.models.fit.model import Model

_SKETCH_ROWS = 4096


@dataclass(frozen=True)
class Signature:
    """Matrices are kept as random projections, which preserve every linear dependence among their columns."""

    rows: str
    response: str
    fixed: np.ndarray
    random: list[tuple[str, np.ndarray]]

    @classmethod
    def of(cls, model: Model) -> "Signature":
        """The trace of a model."""
        n = len(model.y)
        weights = np.random.default_rng(0).uniform(1, 2, n)
        sketch = sparse.csr_array((weights, np.arange(n) % _SKETCH_ROWS, np.arange(n + 1))).T

        def project(matrix: np.ndarray) -> np.ndarray:
            return np.column_stack([sketch @ column for column in matrix.T])

        return cls(
            rows=digest(pd.util.hash_pandas_object(model.rows.index).to_numpy().data),
            response=digest(model.family.name, model.y.tobytes()),
            fixed=project(model.design.X)[:, model.scaling.kept],
            random=[(digest(pd.factorize(b.codes)[0].data), project(b.Z)) for b in model.design.blocks],
        )

    def is_within(self, other: "Signature") -> bool:
        """Whether the other model can express everything that this one can."""
        return _spans(other.fixed, self.fixed) and all(
            any(group == own_group and _spans(Z, own) for group, Z in other.random) for own_group, own in self.random
        )

    def has_fixed_part_of(self, other: "Signature") -> bool:
        """Whether the fixed columns are the same, in any order."""
        return {column.tobytes() for column in self.fixed.T} == {column.tobytes() for column in other.fixed.T}


def _spans(large: np.ndarray, small: np.ndarray) -> bool:
    return len(independent_columns(np.hstack([large, small]))[0]) == large.shape[1]
