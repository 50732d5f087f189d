"""What a reader of a fit should know about it, in plain words."""

import numpy as np

from wordcost.models.engines.problem import Estimate
from wordcost.models.engines.scaling import independent_columns
from wordcost.models.fit.model import Model

HIGH_INFLATION = 10
_SEPARATED_LOG_ODDS = 15


def spreads_and_inflation(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Each unpenalised column's standard deviation, and its variance inflation factor `1 / (1 - R²)`."""
    scaling = model.scaling
    kept, weights = scaling.kept[: scaling.n_free], None if scaling.roots is None else scaling.roots**2
    columns = [model.design.X[:, i] for i in kept]
    spreads = np.array([x.std(ddof=1) for x in columns])
    variances = spreads**2 * (len(model.y) - 1) / len(model.y)
    if weights is not None:
        variances = np.array([np.cov(x, aweights=weights, ddof=0) for x in columns])
    inflation = variances * (np.linalg.inv(scaling.R) ** 2).sum(axis=1)
    spreads[[model.design.terms[i] < 0 for i in kept]] = np.nan
    return spreads, np.where(np.isfinite(spreads) & model.formula.fixed.intercept, inflation, np.nan)


def _fixed_part(model: Model, estimate: Estimate) -> np.ndarray:
    beta = np.zeros(len(model.design.names))
    beta[model.scaling.kept] = estimate.beta
    return model.design.X @ beta


def r_squared(model: Model, estimate: Estimate) -> tuple[float, float]:
    """Marginal and conditional R² (Nakagawa & Schielzeth 2013, with Johnson's 2014 extension to slopes)."""
    eta = _fixed_part(model, estimate)
    fixed = np.var(eta, ddof=1)
    random = sum(
        (b.Z.T @ b.Z * S).sum() / len(eta) for b, S in zip(model.design.blocks, estimate.covariances, strict=True)
    )
    residual = model.family.residual_variance(eta + model.design.offset + random / 2, model.scale(estimate))
    return float(fixed / (fixed + random + residual)), float((fixed + random) / (fixed + random + residual))


def is_separated(model: Model, estimate: Estimate) -> bool:
    """Whether the fixed effects predict some outcomes perfectly, so that their log-odds or logarithm has no bound."""
    if not model.family.is_discrete:
        return False
    X, R, p = model.scaling.X, model.scaling.R, model.scaling.n_free
    variances = np.einsum("ij,ij->i", X @ (R @ estimate.covariance[:p, :p] @ R.T), X)
    return not variances.max() < _SEPARATED_LOG_ODDS**2


def of_the_family(model: Model, estimate: Estimate) -> list[str]:
    """What speaks against the response's distribution."""
    if not model.family.is_discrete:
        return []
    eta, taken = _fixed_part(model, estimate) + model.design.offset, 0.0
    for block, modes, covariance in zip(model.design.blocks, estimate.modes, estimate.covariances, strict=True):
        eta += block.effect(modes)
        # Spherical modes' squares add up to about the degrees of freedom that they take.
        taken += (modes @ np.linalg.pinv(covariance, hermitian=True) * modes).sum()
    if (freedom := len(eta) - model.scaling.n_free - taken) < 1 or any(
        len(b.levels) == len(eta) for b in model.design.blocks
    ):
        return []
    return list(filter(None, [model.family.advice(model.y, eta, model.scale(estimate), freedom)]))


def describe(model: Model, inflation: np.ndarray, *, converged: bool, singular: bool, separated: bool) -> list[str]:
    """One sentence or two for each thing that is amiss."""
    design, kept, notes = model.design, model.scaling.kept, []
    if separated:
        is_binary = set(np.unique(model.y)) == {0, 1}
        notes.append(
            f"The fit did not converge: the predictors separate the {'0s from the 1s' if is_binary else 'outcomes'}, "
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
        # A smooth's straight part may be another term's, which changes nothing in the curve.
        if i not in kept and not any(i in smooth.columns for smooth in design.smooths):
            why = "constant" if np.ptp(design.X[:, i]) == 0 else "aliased (the columns before it determine it)"
            notes.append(f"{name} is {why}, so it was left out.")
    # Products and splines are collinear with their own parts by construction, which does no harm.
    terms = model.formula.fixed.terms
    uses = [name for term in terms for name in {name for node in term for name in node.columns()}]
    for i, factor in zip(kept, inflation, strict=False):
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
