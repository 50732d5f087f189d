"""The statsmodels engine: plain regressions, and the mixed models that `MixedLM` can express."""

import warnings
from typing import Any

import numpy as np
from statsmodels.genmod.families import Binomial, Poisson
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS
from statsmodels.regression.mixed_linear_model import MixedLM, VCSpec

from wordcost.core.errors import ModelError, warn
from wordcost.models.engines.native.gaussian import condition_on
from wordcost.models.engines.problem import Estimate, Problem
from wordcost.models.formula.matrices import Block, parents

_FAMILIES = {"binomial": Binomial, "poisson": Poisson}
_SLOW_CELLS = 2_000_000
_MAX_CELLS = 400_000_000


def estimate(problem: Problem) -> Estimate:
    """Fit a scaled model, or refuse a structure that statsmodels has no way to express."""
    problem.require_plain("statsmodels")
    if not problem.blocks:
        return _without_random_effects(problem)
    if not problem.family.is_linear:
        raise _refusal(f"statsmodels has no maximum-likelihood fit for {problem.family.name} mixed models.")
    main, groups = _grouping(problem)
    components = [block for block in problem.blocks if block is not main]
    _check_size(components, groups)
    rows = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    levels = [[np.unique(block.codes[own]) for own in rows] for block in components]
    matrices = [
        [(block.codes[own, None] == seen) * block.Z[own] for own, seen in zip(rows, by_group, strict=True)]
        for block, by_group in zip(components, levels, strict=True)
    ]
    labels = [[list(map(str, seen)) for seen in by_group] for by_group in levels]
    model = MixedLM(
        problem.y,
        problem.X,
        groups,
        exog_re=None if main is None else main.Z,
        exog_vc=VCSpec([f"v{i}" for i in range(len(components))], labels, matrices) if components else None,
    )
    result, converged = _best_fit(model, problem.reml)
    variances = iter(result.vcomp)
    covariances = [np.asarray(result.cov_re) if b is main else np.array([[next(variances)]]) for b in problem.blocks]
    # statsmodels defines standard errors otherwise than lme4, and has no modes for a singular fit.
    covariance, modes = condition_on(problem, covariances, result.scale)
    return Estimate(result.llf, result.fe_params, covariance, [], np.sqrt(result.scale), covariances, modes, converged)


def _refusal(cause: str) -> ModelError:
    return ModelError(cause, remedy="Use the native engine, which fits this model as written.")


def _without_random_effects(problem: Problem) -> Estimate:
    n, p = problem.X.shape
    if not problem.family.is_linear:
        with warnings.catch_warnings(action="ignore"):  # Separation is diagnosed alike for every engine.
            y, offset = problem.family.outcomes(problem.y, problem.weights), problem.offset + np.zeros(n)
            y = y if problem.weights is None else np.column_stack([y, problem.weights - y])
            result = GLM(y, problem.X, family=_FAMILIES[problem.family.name](), offset=offset).fit()
        return Estimate(result.llf, result.params, result.cov_params(), [], 1.0, [], [], result.converged)
    result = OLS(problem.y, problem.X).fit()
    restricted = -((n - p) * (1 + np.log(2 * np.pi * result.scale)) + p * np.log(n)) / 2
    covariance = result.cov_params()
    jacobians = [covariance * np.sqrt(2 / (n - p))]
    likelihood = restricted if problem.reml else result.llf
    return Estimate(likelihood, result.params, covariance, jacobians, np.sqrt(result.scale), [], [], True)


def _grouping(problem: Problem) -> tuple[Block | None, np.ndarray]:
    """The term whose factor contains all the others, if any, and the independent groups of rows."""
    outermost = [b for b in problem.blocks if all(parents(o.codes, b.codes) is not None for o in problem.blocks)]
    main = max(outermost, key=lambda block: block.Z.shape[1], default=None)
    for block in problem.blocks:
        if block is not main and block.Z.shape[1] > 1:
            raise _refusal(
                f"statsmodels cannot express correlated slopes by {block.group} here: it allows them "
                "in one term only, whose factor contains every other."
            )
    return main, np.zeros(len(problem.y), dtype=int) if main is None else main.codes


def _check_size(components: list[Block], groups: np.ndarray) -> None:
    cells = len(groups) * sum(len(block.levels) for block in components) // (groups.max() + 1)
    if cells > _MAX_CELLS:
        raise _refusal("This crossed design is too large for statsmodels, which stores it as one dense matrix.")
    if cells > _SLOW_CELLS:
        warn("statsmodels fits crossed factors as one large group, which takes minutes. The native engine is faster.")


def _best_fit(model: Any, reml: bool) -> tuple[Any, bool]:
    """No one of its optimisers is dependable, so each starts where the best so far stopped."""
    best, converged = None, False
    for method, options in (("bfgs", {"gtol": 1e-8}), ("powell", {"xtol": 1e-6, "ftol": 1e-12}), ("nm", {})):
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                start = None if best is None else best.params_object
                result = model.fit(start, reml=reml, method=[method], maxiter=2000, **options)
        except (np.linalg.LinAlgError, ValueError):
            continue
        if np.isfinite(result.llf):
            converged = best is not None and abs(result.llf - best.llf) < 1e-4
            best = result if best is None or result.llf > best.llf else best
            if converged:
                break
    if best is None:
        raise _refusal("statsmodels failed to fit this model.")
    return best, converged
