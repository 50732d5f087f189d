"""The maximal model of a complete Latin square, fitted by REML to many simulations at once, with its F tests."""

from dataclasses import dataclass

import numpy as np

from wordcost.models.engines.problem import SINGULAR_TOLERANCE, Estimate
from wordcost.models.fit.wald_tests import f_test
from wordcost.models.planning.deviance import Roots, derivatives, deviance, solve
from wordcost.models.planning.factorial import Experiment
from wordcost.models.planning.strata import ITEM, PARTICIPANT, RESIDUAL, Stratum, stratify

_MAX_STEPS, _MAX_HALVINGS = 100, 20
# The deviance still to be gained at which a search ends, and the curvature below which a direction is flat.
_TOLERANCE, _FLAT = 1e-9, 1e-6


@dataclass(frozen=True)
class Tests:
    """For each simulation: a p-value for each term, and how its fit ended."""

    p_values: np.ndarray
    converged: np.ndarray
    singular: np.ndarray


def fit_and_test(experiment: Experiment, responses: np.ndarray) -> Tests:
    """Satterthwaite's F for each term, as `Fit.terms` gives it. `responses` is simulations by participants by items."""
    read = responses[:, experiment.cells >= 0, None]
    standard = (responses - read.mean(axis=1, keepdims=True)) / read.std(axis=1, keepdims=True)
    strata, vectors = stratify(experiment, standard * (experiment.cells >= 0))
    parameters = Roots([strata[0].Z[term].shape[2] for term in (PARTICIPANT, ITEM, RESIDUAL)])
    x, converged = _minimise(strata, parameters)
    sizes = [experiment.design.columns(term).shape[1] for term in [(), *experiment.design.terms()]]
    hypotheses = np.split(np.eye(sum(sizes)), np.cumsum(sizes)[:-1])[1:]
    p_values = [[f_test(one, rows)[2] for rows in hypotheses] for one in _estimates(strata, vectors, parameters, x)]
    *roots, sigma = parameters.unpack(x)
    least = np.min([np.abs(np.linalg.eigvalsh(root)).min(axis=1) for root in roots], axis=0)
    return Tests(np.array(p_values), converged, least < SINGULAR_TOLERANCE * sigma.ravel())


def _start(strata: list[Stratum], parameters: Roots) -> np.ndarray:
    """Moment estimates, kept away from zero, where the gradient vanishes."""
    variance, roots = strata[-1].products / strata[-1].freedom, []
    for term in (PARTICIPANT, ITEM):
        own = [(one, np.linalg.pinv(one.Z[term][:, 0])) for one in strata[1:] if term in one.Z]
        seen = np.mean([inverse @ one.products @ inverse.T / one.freedom for one, inverse in own], axis=0)
        noise = variance * np.mean([inverse @ inverse.T for _, inverse in own], axis=0)
        sizes, axes = np.linalg.eigh(seen - noise)
        roots.append(axes * np.sqrt(np.maximum(sizes[:, None], noise[:, :1, :1] / 10)) @ axes.mT)
    return parameters.pack([*roots, np.sqrt(variance)])


def _minimise(strata: list[Stratum], parameters: Roots) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method, downhill along any axis that curves the wrong way, with steps halved until they gain."""
    x = _start(strata, parameters)
    active, converged = np.arange(len(x)), np.zeros(len(x), dtype=bool)
    best = deviance(strata, parameters.unpack(x))
    for _ in range(_MAX_STEPS):
        gradient, hessian = derivatives([one.of(active) for one in strata], parameters, x[active])
        curvatures, axes = _axes(hessian)
        pull = (gradient[:, None] @ axes)[:, 0]
        along = np.clip(-pull / np.maximum(np.abs(curvatures), _FLAT), -5, 5)
        # The gradient is zero at a zero variance even when the deviance falls away from it.
        is_saddle = curvatures < -1e-3
        along = np.where(is_saddle, np.copysign(np.maximum(np.abs(along), 1), along), along)
        converged[active] = (-(pull * along).sum(axis=1) < _TOLERANCE) & ~is_saddle.any(axis=1)
        steps, active = (axes @ along[:, :, None])[~converged[active], :, 0], active[~converged[active]]
        waiting = active
        for _ in range(_MAX_HALVINGS):
            if not waiting.size:
                break
            tried = parameters.positive(x[waiting] + steps)
            reached = deviance([one.of(waiting) for one in strata], parameters.unpack(tried))
            gains = reached < best[waiting] + _TOLERANCE
            x[waiting[gains]], best[waiting[gains]] = tried[gains], reached[gains]
            steps, waiting = steps[~gains] / 2, waiting[~gains]
        if not (active := np.setdiff1d(active, waiting)).size:
            break
    return x, converged


def _axes(hessian: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The curvatures, along axes that are scaled so that those are about 1."""
    units = 1 / np.sqrt(np.maximum(np.abs(np.einsum("nii->ni", hessian)), 1))
    curvatures, axes = np.linalg.eigh(hessian * units[:, None] * units[:, :, None])
    return curvatures, axes * units[:, :, None]


def _estimates(strata: list[Stratum], vectors: np.ndarray, parameters: Roots, x: np.ndarray) -> list[Estimate]:
    """Just what an F test reads: the coefficients, their covariance, and its change along each axis of uncertainty."""
    roots = parameters.unpack(x)
    solved = solve(strata[0], roots)
    assert solved.weights is not None
    assert solved.covariance is not None
    by_parameter = []
    for term, change in enumerate(parameters.changes(x)):
        pulls = np.tensordot(solved.weights, strata[0].Z[term], 1)
        by_entry = np.einsum("nila,njlb->nabij", pulls, pulls, optimize=True)
        by_parameter.append(change @ by_entry.reshape(len(x), change.shape[2], -1))
    curvatures, axes = _axes(derivatives(strata, parameters, x)[1])
    spread = axes * np.sqrt(np.where(curvatures > _FLAT, 2 / np.maximum(curvatures, _FLAT), 0))[:, None]
    jacobians = (spread.mT @ np.concatenate(by_parameter, axis=1)).reshape(*x.shape, *solved.covariance.shape[1:])
    betas = (solved.weights @ vectors[:, :, None])[:, :, 0]
    return [
        Estimate(np.nan, beta, covariance, jacobians=list(own), sigma=np.nan, covariances=[], modes=[], converged=True)
        for beta, covariance, own in zip(betas, solved.covariance, jacobians, strict=True)
    ]
