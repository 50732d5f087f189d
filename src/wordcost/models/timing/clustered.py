"""Least squares with an intercept for each reader, and errors that allow for any dependence within clusters.

A reader's speed drifts, so neighbouring residuals are alike, and so are neighbouring values of a convolved column.
Random effects do not describe that, and a mixed model's errors would be too small.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from wordcost.core.errors import ModelError
from wordcost.models.engines.scaling import independent_columns
from wordcost.models.inference.paired import Clusters, sums_by


@dataclass(frozen=True)
class ClusteredFit:
    """Coefficients that the rows cannot identify are missing."""

    beta: np.ndarray
    covariance: np.ndarray
    df: int

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, readers: np.ndarray, clusters: Clusters) -> "ClusteredFit":
        """`X` is overwritten, since it can be large. Of columns that repeat others, the later are left out."""
        sizes = np.bincount(readers)
        y = y - (np.bincount(readers, y) / sizes)[readers]
        for column in X.T:
            size = np.abs(column).max()
            column -= (np.bincount(readers, column) / sizes)[readers]
            column *= np.abs(column).max() > 1e-9 * size
        kept = independent_columns(X)[0]
        X = X if len(kept) == X.shape[1] and np.all(np.diff(kept) > 0) else X[:, kept]
        norms = np.linalg.norm(X, axis=0)
        bread = np.linalg.inv(X.T @ X / np.outer(norms, norms)) / np.outer(norms, norms)
        estimates = bread @ (y @ X)
        X *= (y - X @ estimates)[:, None]
        meat = clusters.covariance(lambda codes: sums_by(codes, X) @ bread)
        n = max(kept) + 1
        beta, covariance = np.full(n, np.nan), np.full((n, n), np.nan)
        beta[kept], covariance[np.ix_(kept, kept)] = estimates, meat
        return cls(beta, covariance, clusters.df)

    def part(self, columns: range) -> "ClusteredFit":
        """Some of the coefficients, all of which must be identified."""
        if columns.stop > len(self.beta) or np.isnan(self.beta[columns]).any():
            raise ModelError("The rows cannot tell it from the other terms.", remedy="Use a longer kernel_seconds.")
        return ClusteredFit(self.beta[columns], self.covariance[np.ix_(columns, columns)], self.df)

    def test(self) -> tuple[float, int, float]:
        """Whether all are zero: F, its denominator's degrees of freedom, and p, as for Hotelling's T²."""
        n = len(self.beta)
        if (denominator := self.df - n + 1) < 1:
            raise ModelError(f"Its test needs more than {n} readers and sentences.", remedy="Give more of them.")
        statistic = float(self.beta @ np.linalg.pinv(self.covariance) @ self.beta) * denominator / (n * self.df)
        return statistic, denominator, float(special.fdtrc(n, denominator, statistic))

    def errors(self, weights: np.ndarray) -> np.ndarray:
        """The standard errors of weighted sums of the coefficients."""
        return np.sqrt(np.einsum("ij,jk,ik->i", weights, self.covariance, weights))
