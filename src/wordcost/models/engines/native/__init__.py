"""Mixed models' likelihoods, computed from cross-products by block elimination, with analytic gradients."""

from wordcost.models.engines.native.gaussian import Linear
from wordcost.models.engines.native.laplace import Laplace
from wordcost.models.engines.problem import Estimate, Problem


def likelihood(problem: Problem) -> Linear | Laplace:
    """What is maximised for a scaled model."""
    return Linear(problem) if problem.family.is_linear else Laplace(problem)


def estimate(problem: Problem) -> Estimate:
    """Fit a scaled model."""
    model = likelihood(problem)
    return model.estimate(model.minimise())
