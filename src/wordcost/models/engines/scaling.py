"""The scaling between the user's units and those in which engines work."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import linalg

from wordcost.core.errors import ModelError
from wordcost.models.engines.problem import Estimate, Problem
from wordcost.models.families import Family
from wordcost.models.formula.matrices import Block, Design

ALIAS_TOLERANCE = 1e-7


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
        part = R if len(kept) == X.shape[1] else triangular(R[:, kept])
        novelty = np.zeros(len(kept))
        novelty[: len(part)] = np.abs(np.diag(part))
        lost = np.flatnonzero(novelty <= ALIAS_TOLERANCE * sizes[kept])
        if not len(lost):
            return kept, part * np.sign(np.diag(part))[:, None] / np.sqrt(len(X))
        del kept[lost[0]]
    return [], np.zeros((0, 0))


@dataclass(frozen=True)
class Units:
    """The user's coefficients are `fixed @ beta + origin`, and likewise for the random effects and the nuisance."""

    fixed: np.ndarray
    origin: np.ndarray
    random: list[np.ndarray]
    nuisance: np.ndarray | None
    log_sigma: float
    log_likelihood: float

    def restore(self, estimate: Estimate) -> Estimate:
        """An estimate of the scaled model, in the user's units."""
        F, m = self.fixed, len(estimate.nuisance)
        N = np.eye(m) if self.nuisance is None else self.nuisance[:m, :m]
        nuisance, joint = N @ estimate.nuisance, estimate.nuisance_covariance
        nuisance[:1] += self.log_sigma
        if joint.size:
            p = joint.shape[1] - m
            joint = N @ np.hstack([joint[:, :p] @ F[:p, :p].T, joint[:, p:] @ N.T])
        return replace(
            estimate,
            log_likelihood=float(estimate.log_likelihood + self.log_likelihood),
            beta=F @ estimate.beta + self.origin,
            covariance=F @ estimate.covariance @ F.T,
            jacobians=[F @ J @ F.T for J in estimate.jacobians],
            unadjusted=[F @ V @ F.T for V in estimate.unadjusted],
            sigma=float(estimate.sigma * np.exp(self.log_sigma)),
            covariances=[T @ S @ T.T for T, S in zip(self.random, estimate.covariances, strict=True)],
            modes=[modes @ T.T for T, modes in zip(self.random, estimate.modes, strict=False)],
            nuisance=nuisance,
            nuisance_covariance=joint,
        )

    def relative_covariances(self, estimate: Estimate) -> list[np.ndarray]:
        """Those of an estimate in the user's units, as the scaled model has them."""
        inverses = [np.linalg.inv(T) * np.exp(self.log_sigma) / estimate.sigma for T in self.random]
        return [T @ S @ T.T for T, S in zip(inverses, estimate.covariances, strict=True)]


class Scaling:
    """Makes free columns, and the columns within each random term, orthonormal. The model stays the same.

    `kept` lists the design's columns that have a coefficient: the `n_free` that are not penalised, those of smooths
    last, and then the penalised ones. A linear model's rows are multiplied by the roots of their weights.
    """

    def __init__(
        self, design: Design, weights: np.ndarray | None, D: np.ndarray, *, family: Family, reml: bool
    ) -> None:
        self.family, self.reml, self.offset, self.weights = family, reml, design.offset, weights
        self.roots = np.sqrt(weights / weights.mean()) if weights is not None and family.is_linear else None
        curved = {column for smooth in design.smooths for column in smooth.columns}
        penalised = [column for smooth in design.smooths for column in smooth.penalised]
        free = sorted(set(range(len(design.names))) - set(penalised), key=lambda column: (column in curved, column))
        X = self.weighted(design.X[:, free] if curved else design.X)
        independent, self.R = independent_columns(X)
        if not independent:
            raise ModelError("The model has no fixed effect.", remedy="Keep the intercept.")
        self.kept, self.n_free = [free[i] for i in independent] + penalised, len(independent)
        self._fixed = _inverse(self.R)
        self.X = (X if len(independent) == X.shape[1] else X[:, independent]) @ self._fixed
        scaled = [self._block(block) for block in design.blocks]
        self.blocks, self._random = [block for block, _ in scaled], [T for _, T in scaled]
        codes, levels = np.zeros(len(X), dtype=np.intp), pd.RangeIndex(1)
        curves = [
            self._block(Block(f"{i} {s.name}", [], design.X[:, s.penalised], codes, levels, s.basis.penalties))
            for i, s in enumerate(design.smooths)
        ]
        self.smooths, self._curves = [block for block, _ in curves], [T for _, T in curves]
        self.D, self._nuisance = _dispersion(D)

    def weighted(self, columns: np.ndarray) -> np.ndarray:
        """Columns, or one, with each row multiplied by the root of its weight."""
        return columns if self.roots is None else (columns.T * self.roots).T

    def aliases(self, X: np.ndarray) -> np.ndarray:
        """Each of the design's columns that was left out, as a weighted sum of those that were kept."""
        left_out = self.weighted(X[:, np.delete(np.arange(X.shape[1]), self.kept)])
        weights = self._fixed @ (self.X.T @ left_out) / len(X)
        return np.vstack([weights, np.zeros((len(self.kept) - self.n_free, weights.shape[1]))])

    def problem(self, y: np.ndarray, *, inference: bool) -> tuple[Problem, Units]:
        """The scaled model. A linear model's response becomes its standardised least-squares residual."""
        problem = Problem(y, self.X, self.blocks, self.family, self.reml, inference, D=self.D, smooths=self.smooths)
        if not self.family.is_linear:
            problem = replace(problem, offset=self.offset, weights=self.weights)
            return problem, self._units(np.zeros(self.n_free), 1.0, 0.0)
        linear = self.weighted(self.family.linear(y) - self.offset)
        shift = self.X.T @ linear / len(y)
        residuals = linear - self.X @ shift
        unit = float(np.sqrt(np.mean(residuals**2)))
        if unit <= 1e-11 * np.abs(linear).max():
            raise ModelError(
                "The fixed effects give the response exactly, so nothing is left to model.",
                remedy="Check that the response varies, and that no predictor is a copy of it.",
            )
        jacobian = self.family.log_jacobian(y) + (0 if self.roots is None else np.log(self.roots).sum())
        jacobian -= (len(y) - self.n_free * self.reml) * np.log(unit) + self.reml * np.log(np.diag(self.R)).sum()
        return replace(problem, y=residuals / unit), self._units(shift, unit, jacobian)

    def _units(self, shift: np.ndarray, unit: float, log_likelihood: float) -> Units:
        fixed = linalg.block_diag(self._fixed, *self._curves) if self._curves else self._fixed
        mean_weight = self.weights.mean() if self.weights is not None and self.roots is not None else 1
        return Units(
            fixed=fixed * unit,
            origin=fixed[:, : self.n_free] @ shift,
            random=[T * unit for T in self._random],
            nuisance=self._nuisance,
            log_sigma=float(np.log(unit) + np.log(mean_weight) / 2),
            log_likelihood=log_likelihood,
        )

    def _block(self, block: Block) -> tuple[Block, np.ndarray]:
        """Penalised columns are only rescaled, so that a smoothing parameter of 1 gives the freest a variance of 1."""
        Z = self.weighted(block.Z)
        if block.penalties is not None:
            sizes = np.sqrt(np.mean(Z**2, axis=0))
            penalties = block.penalties / np.where(sizes > 0, sizes, 1) ** 2
            penalties /= np.where(penalties > 0, penalties, np.inf).min(axis=1, keepdims=True)
            T = np.diag(1 / np.where(sizes > 0, sizes, 1))
            return replace(block, Z=Z @ T, penalties=penalties), T
        kept, R = independent_columns(Z)
        for i, name in enumerate(block.names):
            if i not in kept:
                raise ModelError(
                    f"The slope of {name} by {block.group} cannot be estimated: "
                    "that column is constant, or a combination of the others in its term.",
                    remedy="Remove the slope.",
                )
        return replace(block, Z=Z @ (T := _inverse(R))), T


def _inverse(R: np.ndarray) -> np.ndarray:
    return linalg.lapack.dtrtri(R)[0]


def _dispersion(D: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    if D.shape[1] == 1:
        return D, None
    kept, R = independent_columns(D)
    if len(kept) < D.shape[1]:
        cause = "A column of the dispersion formula is constant, or a combination of the others."
        raise ModelError(cause, remedy="Remove that term.")
    return D @ _inverse(R), _inverse(R)
