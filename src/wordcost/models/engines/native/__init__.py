"""lme4's likelihoods, computed from cross-products by block elimination, with analytic gradients."""

from wordcost.models.engines.native.gaussian import estimate_gaussian
from wordcost.models.engines.native.laplace import estimate_laplace
from wordcost.models.engines.problem import Estimate, Problem


def estimate(problem: Problem) -> Estimate:
    """Fit a scaled model."""
    return estimate_gaussian(problem) if problem.family.is_linear else estimate_laplace(problem)
