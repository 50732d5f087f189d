"""What every engine is given and gives back, and the scaling between that and the user's units."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from wordcost.core.errors import ModelError
from wordcost.models.families import Family
from wordcost.models.formula.design import Block, Design

ALIAS_TOLERANCE = 1e-7
SINGULAR_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Problem:
    """A model as numbers. Without `inference`, an engine may leave out degrees of freedom.

    The native engine gives up after `time_limit` seconds.
    """

    y: np.ndarray
    X: np.ndarray
    blocks: list[Block]
    family: Family
    reml: bool
    inference: bool = True
    time_limit: float | None = None


@dataclass(frozen=True)
class Estimate:
    """An engine's answer.

    For each block, `covariances` holds the covariance matrix of its effects and `modes` their conditional
    modes by level. The sampling variance of a contrast's variance `l' covariance l` is the sum over `J` in
    `jacobians` of `(l' J l)²`, which gives Satterthwaite's degrees of freedom; with none, tests use z.
    """

    log_likelihood: float
    beta: np.ndarray
    covariance: np.ndarray
    jacobians: list[np.ndarray]
    sigma: float
    covariances: list[np.ndarray]
    modes: list[np.ndarray]
    converged: bool

    @property
    def singular(self) -> bool:
        """Whether some combination of random effects has no variance. Meaningful on scaled columns."""
        floor = (SINGULAR_TOLERANCE * self.sigma) ** 2
        return any(np.linalg.eigvalsh(matrix)[0] < floor for matrix in self.covariances)


def triangular(matrix: np.ndarray) -> np.ndarray:
    """The R of a QR decomposition."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def independent_columns(X: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The columns that earlier ones do not determine, and a triangular `R` with `R'R = X'X / n` for them."""
    R = np.zeros((0, X.shape[1]))
    for start in range(0, len(X) if X.shape[1] else 0, 8192):  # In pieces that stay in the processor's cache.
        R = triangular(np.vstack([R, X[start : start + 8192]]))
    sizes, kept = np.linalg.norm(R, axis=0), list(range(X.shape[1]))
    while kept:
        part = triangular(R[:, kept])
        novelty = np.zeros(len(kept))
        novelty[: len(part)] = np.abs(np.diag(part))
        lost = np.flatnonzero(novelty <= ALIAS_TOLERANCE * sizes[kept])
        if not len(lost):
            return kept, part * np.sign(np.diag(part))[:, None] / np.sqrt(len(X))
        del kept[lost[0]]
    return [], np.zeros((0, 0))


class Scaling:
    """Makes fixed columns, and the columns within each random term, orthonormal. The model stays the same."""

    def __init__(self, design: Design, *, family: Family, reml: bool) -> None:
        self.family, self.reml = family, reml
        self.kept, self.R = independent_columns(design.X)
        if not self.kept:
            raise ModelError("The model has no fixed effect.", remedy="Keep the intercept.")
        self._fixed = _inverse(self.R)
        self.X = (design.X if len(self.kept) == design.X.shape[1] else design.X[:, self.kept]) @ self._fixed
        self._random = [_block_scaling(block) for block in design.blocks]
        self.blocks = [replace(b, Z=b.Z @ T) for b, T in zip(design.blocks, self._random, strict=True)]

    def aliases(self, X: np.ndarray) -> np.ndarray:
        """Each of the design's columns that was left out, as a weighted sum of those that were kept."""
        return self._fixed @ (self.X.T @ X[:, np.delete(np.arange(X.shape[1]), self.kept)]) / len(X)

    def problem(self, y: np.ndarray, *, inference: bool) -> Problem:
        """The scaled model. A continuous response becomes its standardised least-squares residual."""
        shift, unit = self._response(y)
        return Problem((y - self.X @ shift) / unit, self.X, self.blocks, self.family, self.reml, inference)

    def restore(self, estimate: Estimate, y: np.ndarray) -> Estimate:
        """An estimate of the scaled model, in the user's units."""
        shift, unit = self._response(y)
        (n, p), F = self.X.shape, self._fixed * unit
        offset = (n - p * self.reml) * np.log(unit) + self.reml * np.log(np.diag(self.R)).sum()
        random = [T * unit for T in self._random]
        return Estimate(
            log_likelihood=float(estimate.log_likelihood - offset),
            beta=F @ estimate.beta + self._fixed @ shift,
            covariance=F @ estimate.covariance @ F.T,
            jacobians=[F @ J @ F.T for J in estimate.jacobians],
            sigma=float(estimate.sigma * unit),
            covariances=[T @ S @ T.T for T, S in zip(random, estimate.covariances, strict=True)],
            modes=[modes @ T.T for T, modes in zip(random, estimate.modes, strict=True)],
            converged=estimate.converged,
        )

    def _response(self, y: np.ndarray) -> tuple[np.ndarray, float]:
        if not self.family.is_linear:
            return np.zeros(self.X.shape[1]), 1.0
        shift = self.X.T @ y / len(y)
        unit = float(np.sqrt(np.mean((y - self.X @ shift) ** 2)))
        if unit <= 1e-11 * np.abs(y).max():
            raise ModelError(
                "The fixed effects give the response exactly, so nothing is left to model.",
                remedy="Check that the response varies, and that no predictor is a copy of it.",
            )
        return shift, unit


def _inverse(R: np.ndarray) -> np.ndarray:
    return linalg.solve_triangular(R, np.eye(len(R)))


def _block_scaling(block: Block) -> np.ndarray:
    kept, R = independent_columns(block.Z)
    for i, name in enumerate(block.names):
        if i not in kept:
            raise ModelError(
                f"The slope of {name} by {block.group} cannot be estimated: "
                "that column is constant, or a combination of the others in its term.",
                remedy="Remove the slope.",
            )
    return _inverse(R)
