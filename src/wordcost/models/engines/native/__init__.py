"""lme4's likelihoods, computed from cross-products by block elimination, with analytic gradients."""

from wordcost.models.engines.native.binomial import estimate_binomial
from wordcost.models.engines.native.gaussian import estimate_gaussian
from wordcost.models.engines.problem import Estimate, Problem


def estimate(problem: Problem) -> Estimate:
    """Fit a scaled model."""
    return estimate_binomial(problem) if problem.binomial else estimate_gaussian(problem)
