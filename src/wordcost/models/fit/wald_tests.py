"""Tests and intervals for weighted sums of coefficients."""

import numpy as np
from scipy import special

from wordcost.core.errors import ModelError
from wordcost.models.engines.problem import Estimate

_NO_LIMIT = 1e12


def infer_contrasts(
    estimate: Estimate, contrasts: np.ndarray, level: float = 0.95, shift: np.ndarray | float = 0.0
) -> dict[str, np.ndarray]:
    """Estimate, test and interval for each row of weights: Satterthwaite's t where the engine allows, else z."""
    if not 0 < level < 1:
        raise ModelError(f"An interval's level cannot be {level}.", remedy="Give a fraction, such as 0.95.")

    def form(matrix: np.ndarray) -> np.ndarray:
        return np.einsum("ij,jk,ik->i", contrasts, matrix, contrasts)

    value, variance = contrasts @ estimate.beta + shift, form(estimate.covariance)
    plain = form(estimate.unadjusted[0]) if estimate.unadjusted else variance
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(variance)
        df = 2 * plain**2 / sum((form(J) ** 2 for J in estimate.jacobians), np.zeros(len(value)))
        statistic = value / error
    margin = error * special.stdtrit(np.minimum(df, _NO_LIMIT), (1 + level) / 2)
    return {
        "estimate": value,
        "std_error": error,
        "df": np.where(np.isinf(df), np.nan, df),
        "statistic": statistic,
        "p_value": 2 * special.stdtr(np.minimum(df, _NO_LIMIT), -np.abs(statistic)),
        "lower": value - margin,
        "upper": value + margin,
    }


def f_test(estimate: Estimate, contrasts: np.ndarray) -> tuple[float, float, float]:
    """F, its denominator's degrees of freedom, and p, for these sums of coefficients all being zero.

    The contrasts are made independent, and their t distributions' variances matched (Fai & Cornelius 1996).
    """
    axes = np.linalg.eigh(contrasts @ estimate.covariance @ contrasts.T)[1]
    parts = infer_contrasts(estimate, axes.T @ contrasts)
    statistic, q, freedom = float(np.mean(parts["statistic"] ** 2)), len(contrasts), parts["df"]
    if np.isnan(freedom).all():
        return statistic, np.inf, float(special.chdtrc(q, q * statistic))
    if q > 1 and estimate.unadjusted:
        times, denominator = _kenward_roger(estimate, contrasts)
        statistic *= times
    elif q == 1 or (freedom <= 2).any():
        denominator = float(freedom[0] if q == 1 or np.ptp(freedom) < 1e-8 else 2)
    else:
        expected = float((freedom / (freedom - 2)).sum())
        denominator = 2 * expected / (expected - q)
    return statistic, denominator, float(special.fdtrc(q, denominator, statistic))


def _kenward_roger(estimate: Estimate, contrasts: np.ndarray) -> tuple[float, float]:
    """What F is multiplied by, and its denominator's degrees of freedom (Kenward & Roger 1997, section 4)."""
    q, plain = len(contrasts), contrasts @ estimate.unadjusted[0] @ contrasts.T
    changes = [np.linalg.solve(plain, contrasts @ J @ contrasts.T) for J in estimate.jacobians]
    a1, a2 = sum(np.trace(one) ** 2 for one in changes), sum(np.trace(one @ one) for one in changes)
    g = ((q + 1) * a1 - (q + 4) * a2) / ((q + 2) * a2)
    c1, c2, c3 = np.array([g, q - g, q + 2 - g]) / (3 * q + 2 * (1 - g)) * (a1 + 6 * a2) / (2 * q)
    denominator = 4 + (q + 2) / ((1 - a2 / q) ** 2 * (1 + c1) / ((1 - c2) ** 2 * (1 - c3)) - 1)
    return float(denominator * (1 - a2 / q) / (denominator - 2)), float(denominator)
