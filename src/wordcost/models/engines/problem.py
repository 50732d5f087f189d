"""What every engine is given and gives back."""

from dataclasses import dataclass, field

import numpy as np

from wordcost.core.errors import ModelError
from wordcost.models.families import Family
from wordcost.models.formula.matrices import Block

SINGULAR_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Problem:
    """A model as numbers. Without `inference`, an engine may leave out degrees of freedom.

    A linear model's offset and weights are already in its columns. `D` holds those of the dispersion, the intercept's
    first. Each of the `smooths` is the penalised part of a curve, as a block with one level. `start` gives relative
    covariances that are known to be near the best. The native engine gives up after `time_limit` seconds.
    """

    y: np.ndarray
    X: np.ndarray
    blocks: list[Block]
    family: Family
    reml: bool
    inference: bool = True
    time_limit: float | None = None
    offset: np.ndarray | float = 0.0
    weights: np.ndarray | None = None
    D: np.ndarray = field(default_factory=lambda: np.ones((1, 1)))
    smooths: list[Block] = field(default_factory=list)
    start: list[np.ndarray] | None = None

    @property
    def is_penalised(self) -> bool:
        """Whether it has a smooth, fixed or random."""
        return any(block.penalties is not None for block in (*self.blocks, *self.smooths))

    def require_plain(self, engine: str) -> None:
        """Stop at what only the native engine fits."""
        has_nuisance = not self.family.is_linear and (self.family.dispersion or self.family.has_thresholds)
        lacks = {f"the {self.family.name} family": has_nuisance, "smooths": self.is_penalised}
        for what, is_needed in (lacks | {"a dispersion formula": self.D.shape[1] > 1}).items():
            if is_needed:
                raise ModelError(f"The {engine} engine cannot fit {what}.", remedy="Use the native engine.")


@dataclass(frozen=True)
class Estimate:
    """An engine's answer. `beta` ends with the penalised coefficients of any smooths.

    For each block, `covariances` holds the covariance matrix of its effects and `modes` their conditional
    modes by level. The sampling variance of a contrast's variance `l' covariance l` is the sum over `J` in
    `jacobians` of `(l' J l)²`, which gives Satterthwaite's degrees of freedom; with none, tests use z. After Kenward
    and Roger's adjustment those refer to the one matrix in `unadjusted`.

    `sigma` is a linear model's residual SD, or else 1. `nuisance` holds the family's further parameters, and
    `nuisance_covariance` their covariance with the unpenalised coefficients and then with each other. `freedom` has
    two rows, with each penalised coefficient's effective and reference degrees of freedom.
    """

    log_likelihood: float
    beta: np.ndarray
    covariance: np.ndarray
    jacobians: list[np.ndarray]
    sigma: float
    covariances: list[np.ndarray]
    modes: list[np.ndarray]
    converged: bool
    nuisance: np.ndarray = field(default_factory=lambda: np.zeros(0))
    nuisance_covariance: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    freedom: np.ndarray = field(default_factory=lambda: np.zeros((2, 0)))
    unadjusted: list[np.ndarray] = field(default_factory=list)

    def is_singular(self, blocks: list[Block]) -> bool:
        """Whether some combination of random effects has no variance, on scaled columns. A curve may be straight."""
        floor, pairs = (SINGULAR_TOLERANCE * self.sigma) ** 2, zip(blocks, self.covariances, strict=True)
        return any(np.linalg.eigvalsh(matrix)[0] < floor for block, matrix in pairs if block.penalties is None)
