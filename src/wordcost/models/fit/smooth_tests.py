"""What a fit says about each smooth: its effective degrees of freedom, its test, and its curve with a band."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from wordcost.models.engines.scaling import triangular
from wordcost.models.fit.grid import Grid
from wordcost.models.formula.functions import numeric
from wordcost.models.formula.matrices import Smooth

# Points along each axis of a smooth of one, two or three columns.
_POINTS = {1: 101, 2: 21, 3: 9}
_QUADRATURE = (np.arange(48) + 0.5) / 48
_COLUMNS = ["term", "edf", "df", "statistic", "p_value", "grid"]


def smooth_table(grid: Grid, smooths: list[Smooth], *, has_scale: bool) -> pd.DataFrame:
    """`df` is the test's reference degrees of freedom, and `statistic` is F, or with a known scale chi-square."""
    estimate, rows = grid.estimate, []
    n_free = len(grid.kept) - estimate.freedom.shape[1]
    freedom = np.hstack([np.ones((2, n_free)), estimate.freedom])
    X = grid.coder.design(grid.rows, random=False).X if smooths else np.zeros(0)
    for smooth in smooths:
        own = [i for i, column in enumerate(grid.kept) if column in smooth.columns]
        columns = np.array(grid.kept)[own] - smooth.columns.start
        beta, covariance, (edf, rank) = (
            estimate.beta[own],
            estimate.covariance[np.ix_(own, own)],
            freedom[:, own].sum(axis=1),
        )
        root = triangular(X[:, smooth.columns][:, columns])
        residual = len(X) - freedom[0].sum() if has_scale else np.inf
        first = root @ smooth.basis.first[columns]
        statistic, rank, p_value = _test(root @ beta, root @ covariance @ root.T, first, min(rank, len(own)), residual)
        curve = _curve(grid, smooth, columns, beta, covariance)
        rows.append((smooth.name, edf, rank, statistic / rank if has_scale else statistic, p_value, curve))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _curve(grid: Grid, smooth: Smooth, columns: np.ndarray, beta: np.ndarray, covariance: np.ndarray) -> list[Any]:
    """The term alone, over the range of its columns."""
    nodes = smooth.node.arguments
    ranges = [numeric(grid.coder.value(node, grid.rows)) for node in nodes]
    axes = np.meshgrid(*(np.linspace(x.min(), x.max(), _POINTS[len(nodes)]) for x in ranges), indexing="ij")
    at = {str(node): axis.ravel() for node, axis in zip(nodes, axes, strict=True)}
    basis = smooth.basis(list(at.values()))[:, columns]
    fit, error = basis @ beta, np.sqrt(np.einsum("ij,jk,ik->i", basis, covariance, basis))
    margin = special.ndtri(0.975) * error
    return pd.DataFrame(at | {"fit": fit, "std_error": error, "lower": fit - margin, "upper": fit + margin}).to_dict(
        "records"
    )


def _test(
    values: np.ndarray, covariance: np.ndarray, first: np.ndarray, rank: float, residual: float
) -> tuple[float, float, float]:
    """Wood's (2013) Wald statistic with a pseudo-inverse of fractional rank; that rank; and p."""
    sizes, axes = (part[..., ::-1] for part in np.linalg.eigh(covariance))
    usable = int((sizes > sizes[0] * 1e-14).sum())
    rank = max(min(rank, usable), 1)
    whole, part = int(rank), rank % 1
    z = (axes.T @ values * np.where(first @ axes < 0, -1, 1))[:usable] / np.sqrt(sizes[:usable])
    if not part:
        return float(z[:whole] @ z[:whole]), rank, _tail(np.array(z[:whole] @ z[:whole]), whole, residual)
    # The last two directions are mixed, with a sign that is arbitrary. p is the mean over both signs.
    statistics = (
        z[:whole] @ z[:whole]
        + part * z[whole] ** 2
        + np.array([1, -1]) * (np.sqrt(2 * part * (1 - part)) * z[whole - 1] * z[whole])
    )
    # The null is χ²(whole - 1) + a χ²(1) + b χ²(1): a χ²(whole + 1) times a factor that is independent of it.
    mixed = (1 + part + np.sqrt(1 - part**2) * np.cos(np.pi * _QUADRATURE)) / 2
    shares = 1 - _QUADRATURE ** (2 / (whole - 1)) if whole > 1 else np.ones(1)
    factors = 1 + np.outer(shares, mixed - 1)
    return float(statistics[0]), rank, _tail(statistics[:, None, None] / factors, whole + 1, residual)


def _tail(statistics: np.ndarray, df: int, residual: float) -> float:
    chances = special.chdtrc(df, statistics) if np.isinf(residual) else special.fdtrc(df, residual, statistics / df)
    return float(np.mean(chances))
