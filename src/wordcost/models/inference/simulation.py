"""Drawing new responses from a fitted model, and fitting models to them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wordcost.core.errors import ModelError, warn
from wordcost.core.execution import Execution, check_seed
from wordcost.models.engines import load_engine
from wordcost.models.engines.problem import Estimate
from wordcost.models.families import Family
from wordcost.models.fit.model import Model
from wordcost.models.fit.result import Fit
from wordcost.models.formula.matrices import Design

MAX_SIMULATIONS = 100_000


@dataclass(frozen=True)
class Truth:
    """The model that responses are drawn from."""

    design: Design
    kept: list[int]
    estimate: Estimate
    family: Family
    scale: np.ndarray

    def draw(self, random: np.random.Generator) -> np.ndarray:
        mean = self.design.X[:, self.kept] @ self.estimate.beta + self.design.offset
        for block, covariance in zip(self.design.blocks, self.estimate.covariances, strict=True):
            sizes, axes = np.linalg.eigh(covariance)
            root = (axes * np.sqrt(np.maximum(sizes, 0))) @ axes.T
            mean += block.effect(random.normal(size=(len(block.levels), len(sizes))) @ root)
        return self.family.simulate(mean, self.scale, random)


def truth_of(fit: Fit, model: Model) -> Truth:
    """A fit's estimates, on the rows of this model."""
    return Truth(
        model.design, fit._fitted.kept, fit._fitted.estimate, fit._fitted.family, model.scale(fit._fitted.estimate)
    )


def _refit(
    truth: Truth, models: list[Model], engine: str, inference: bool, seed: np.random.SeedSequence
) -> list[Estimate]:
    y = truth.draw(np.random.default_rng(seed))
    try:
        return [replace(model.estimate(load_engine(engine), y, inference=inference)[0], modes=[]) for model in models]
    except ModelError:
        return []


def simulate(
    truth: Truth, models: list[Model], engine: str, n: int, seed: int, execution: Execution, *, inference: bool = False
) -> list[list[Estimate]]:
    """Each simulation has its own stream of random numbers, so where it runs cannot change the result."""
    if not 2 <= n <= MAX_SIMULATIONS:
        raise ModelError(f"{n} simulations cannot be run.", remedy=f"Ask for 2 to {MAX_SIMULATIONS:,}.")
    check_seed(seed)
    results = execution.map(
        partial(_refit, truth, models, engine, inference), np.random.SeedSequence(seed).spawn(n), "Simulations"
    )
    usable = [fits for fits in results if fits and all(estimate.converged for estimate in fits)]
    if len(usable) < n / 2:
        raise ModelError(f"Only {len(usable)} of {n} simulated fits converged.", remedy="Use a simpler model.")
    if len(usable) < n:
        warn(f"{n - len(usable)} of {n} simulated fits did not converge and are left out.")
    return usable


def ratio_statistics(results: list[list[Estimate]]) -> np.ndarray:
    """The likelihood-ratio statistic of each pair of a smaller and a larger model."""
    return np.array([max(2 * (large.log_likelihood - small.log_likelihood), 0) for small, large in results])
