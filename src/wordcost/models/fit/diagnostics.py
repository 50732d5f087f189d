"""What a reader of a fit should know about it, in plain words."""

import numpy as np
from scipy import linalg

from wordcost.models.engines.problem import Estimate, independent_columns
from wordcost.models.fit.model import Model

HIGH_INFLATION = 10
_SEPARATED_LOG_ODDS = 15


def spreads_and_inflation(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Each fixed column's standard deviation, and its variance inflation factor `1 / (1 - R²)`."""
    X, kept = model.design.X, model.scaling.kept
    spreads = np.array([X[:, i].std(ddof=1) for i in kept])
    inverse = linalg.solve_triangular(model.scaling.R, np.eye(len(kept)))
    inflation = spreads**2 * (len(X) - 1) / len(X) * (inverse**2).sum(axis=1)
    spreads[[model.design.terms[i] < 0 for i in kept]] = np.nan
    return spreads, np.where(np.isfinite(spreads) & model.formula.fixed.intercept, inflation, np.nan)


def r_squared(model: Model, estimate: Estimate) -> tuple[float, float]:
    """Marginal and conditional R² (Nakagawa & Schielzeth 2013, with Johnson's 2014 extension to slopes)."""
    fixed = np.var(model.scaling.X @ (model.scaling.R @ estimate.beta), ddof=1)
    random = sum(b.variance(S).mean() for b, S in zip(model.design.blocks, estimate.covariances, strict=True))
    total = fixed + random + model.family.residual_variance(estimate.sigma)
    return float(fixed / total), float((fixed + random) / total)


def is_separated(model: Model, estimate: Estimate) -> bool:
    """Whether the fixed effects predict some outcomes perfectly, so that their log-odds have no bound."""
    if model.family.is_linear:
        return False
    X, R = model.scaling.X, model.scaling.R
    variances = np.einsum("ij,ij->i", X @ (R @ estimate.covariance @ R.T), X)
    return not variances.max() < _SEPARATED_LOG_ODDS**2


def describe(model: Model, inflation: np.ndarray, *, converged: bool, singular: bool, separated: bool) -> list[str]:
    """One sentence or two for each thing that is amiss."""
    design, kept, notes = model.design, model.scaling.kept, []
    if separated:
        notes.append(
            "The fit did not converge: the predictors separate the 0s from the 1s, "
            "so a coefficient has no finite value."
        )
    elif not converged:
        notes.append(
            "The fit did not converge, so its numbers may be wrong. Try simpler random effects, or another engine."
        )
    if singular:
        notes.append(
            "The fit is singular: a random effect has no variance, or some are perfectly correlated. "
            "The data do not support the whole random structure."
        )
    for i, name in enumerate(design.names):
        if i not in kept:
            why = "constant" if np.ptp(design.X[:, i]) == 0 else "aliased (the columns before it determine it)"
            notes.append(f"{name} is {why}, so it was left out.")
    # Products and splines are collinear with their own parts by construction, which does no harm.
    terms = model.formula.fixed.terms
    uses = [name for term in terms for name in {name for node in term for name in node.columns()}]
    for i, factor in zip(kept, inflation, strict=True):
        alone = factor > HIGH_INFLATION and design.terms.count(design.terms[i]) == 1
        if alone and all(uses.count(name) == 1 for node in terms[design.terms[i]] for name in node.columns()):
            notes.append(
                f"{design.names[i]} has a variance inflation of {factor:.0f}: "
                "the other predictors nearly determine it, so its estimate is unstable."
            )
    for group in dict.fromkeys(block.group for block in design.blocks):
        own = [block.Z for block in design.blocks if block.group == group]
        if len(own) > 1 and len(independent_columns(np.hstack(own))[0]) < sum(Z.shape[1] for Z in own):
            notes.append(f"The random terms by {group} overlap, so their variances cannot be told apart.")
    return notes
