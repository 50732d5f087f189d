"""The pymer4 engine: lme4 and lmerTest themselves.

R receives only numbers, in columns named here (y, x0, z0_1, g0), so no text of the user's ever reaches it.
"""

import warnings
from typing import Any

import numpy as np

from wordcost.core.errors import ModelError, UnavailableError
from wordcost.models.engines.problem import Estimate, Problem

# lme4's gradient check is unreliable on large tables, and skipped on the largest, so a fit counts as
# converged when a second optimiser, started where the first stopped, finds nothing more.
_R_FUNCTIONS = """
list(
  control = function(generalised, second) {
    optimizer <- if (second) "nloptwrap" else "bobyqa"
    limits <- if (second) list(xtol_abs = 1e-9, xtol_rel = 1e-7, ftol_abs = 1e-9) else list(maxfun = 2e5)
    if (generalised) lme4::glmerControl(optimizer, optCtrl = limits, calc.derivs = second, tolPwrss = 1e-12,
                                     check.conv.singular = "ignore", check.conv.grad = "ignore")
    else lme4::lmerControl(optimizer, optCtrl = limits, calc.derivs = FALSE, check.conv.singular = "ignore")
  },
  start = function(m) {
    theta <- lme4::getME(m, "theta")
    if (lme4::isGLMM(m)) list(theta = theta, fixef = lme4::fixef(m)) else list(theta = theta)
  },
  likelihood = function(m, reml) as.numeric(logLik(m, REML = reml)),
  mixed = function(m, groups) suppressWarnings(list(
    reml = lme4::isREML(m), beta = lme4::fixef(m), covariance = as.matrix(vcov(m)), sigma = sigma(m),
    covariances = lapply(lme4::VarCorr(m)[groups], as.numeric),
    modes = lapply(lme4::ranef(m, condVar = FALSE)[groups], function(x) t(as.matrix(x))),
    jacobians = if (is(m, "lmerModLmerTest")) m@Jac_list else list(),
    spread = if (is(m, "lmerModLmerTest")) m@vcov_varpar else numeric()
  )),
  plain = function(m) list(beta = coef(m), covariance = vcov(m), sigma = sigma(m), converged = !isFALSE(m$converged))
)
"""


def _load() -> tuple[Any, Any, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):
            import rpy2.robjects as ro

            ro.r("suppressPackageStartupMessages(library(lmerTest)); options(warn = -1)")
            from pymer4 import tidystats
    except Exception as error:  # rpy2 raises its own errors for a missing R, library or package.
        raise UnavailableError(
            f"pymer4 cannot start ({str(error).strip()}).",
            remedy="Install R and the packages that docs/models.md lists.",
        ) from None
    return ro, tidystats, ro.r(_R_FUNCTIONS).rx2


# R starts on import, so that its start-up is not timed as part of a fit.
ro, tidystats, r = _load()


def r_versions() -> dict[str, str]:
    """The versions of R and of the packages that fit and test."""
    packages = {"R": "base", "lme4": "lme4", "lmerTest": "lmerTest"}
    return {name: ro.r(f'as.character(packageVersion("{package}"))')[0] for name, package in packages.items()}


def estimate(problem: Problem) -> Estimate:
    """Fit a scaled model in R."""
    from rpy2.rinterface_lib.embedded import RRuntimeError

    problem.require_plain("pymer4")
    columns = {"y": ro.FloatVector(problem.family.outcomes(problem.y, problem.weights))}
    columns |= {f"x{i}": ro.FloatVector(x) for i, x in enumerate(problem.X.T)}
    formula = f"{'y' if problem.weights is None else 'cbind(y, n - y)'} ~ " + " + ".join(["0", *list(columns)[1:]])
    if problem.weights is not None:
        columns["n"] = ro.FloatVector(problem.weights)
    if isinstance(problem.offset, np.ndarray):
        columns["o"], formula = ro.FloatVector(problem.offset), f"{formula} + offset(o)"
    for number, block in enumerate(problem.blocks):
        slopes = {f"z{number}_{i}": ro.FloatVector(z) for i, z in enumerate(block.Z.T)}
        columns |= slopes | {f"g{number}": ro.r["factor"](ro.IntVector(block.codes))}
        formula += f" + (0 + {' + '.join(slopes)} | g{number})"
    try:
        return (_mixed if problem.blocks else _plain)(problem, ro.Formula(formula), ro.DataFrame(columns))
    except RRuntimeError as error:
        raise ModelError(f"R could not fit the model: {str(error).strip()}", remedy="Try the native engine.") from None


def _square(values: Any) -> np.ndarray:
    flat = np.array(list(values), dtype=float)
    return flat.reshape(2 * [round(len(flat) ** 0.5)])


def _plain(problem: Problem, formula: Any, table: Any) -> Estimate:
    family = problem.family
    model = tidystats.lm(formula, table) if family.is_linear else tidystats.glm(formula, data=table, family=family.name)
    part = r("plain")(model).rx2
    covariance, (n, p) = _square(part("covariance")), problem.X.shape
    return Estimate(
        log_likelihood=r("likelihood")(model, problem.reml)[0],
        beta=np.array(list(part("beta"))),
        covariance=covariance,
        jacobians=[covariance * np.sqrt(2 / (n - p))] if family.is_linear else [],
        sigma=part("sigma")[0] if family.is_linear else 1.0,
        covariances=[],
        modes=[],
        converged=bool(part("converged")[0]),
    )


def _mixed(problem: Problem, formula: Any, table: Any) -> Estimate:
    generalised = not problem.family.is_linear
    # pymer4's model classes ignore REML=False; these functions pass it on.
    fit, options = (
        (tidystats.glmer, {"family": problem.family.name}) if generalised else (tidystats.lmer, {"REML": problem.reml})
    )
    first = fit(formula, data=table, control=r("control")(generalised, False), **options)
    model = fit(formula, data=table, control=r("control")(generalised, True), start=r("start")(first), **options)
    before, after = (r("likelihood")(m, problem.reml)[0] for m in (first, model))
    part = r("mixed")(model, ro.StrVector([f"g{i}" for i in range(len(problem.blocks))])).rx2
    if bool(part("reml")[0]) != problem.reml:
        raise ModelError("R did not use the method that was asked for (ML or REML).", remedy="Install pymer4 0.9.2.")
    jacobians = []
    if len(part("jacobians")):
        sizes, axes = np.linalg.eigh(_square(part("spread")))
        jacobians = list(
            np.tensordot((axes * np.sqrt(np.maximum(sizes, 0))).T, [_square(j) for j in part("jacobians")], 1)
        )
    return Estimate(
        log_likelihood=after,
        beta=np.array(list(part("beta"))),
        covariance=_square(part("covariance")),
        jacobians=jacobians,
        sigma=part("sigma")[0],
        covariances=[_square(matrix) for matrix in part("covariances")],
        modes=[
            np.array(list(m)).reshape(len(b.levels), -1) for m, b in zip(part("modes"), problem.blocks, strict=True)
        ],
        converged=abs(after - before) < 0.005,
    )
