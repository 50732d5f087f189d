"""Adaptive importance sampling of several densities at once, from one mixture (Cornuet et al. 2012)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, special

from wordcost.models.bayes.marginal import Draws, Marginal

_TAIL_DF = 8
_BATCH = 1000
MAX_DRAWS = 60_000
_GROWTH = np.r_[0, 2.0 ** np.arange(12)]
# In nats: a gain that marks a peak of its own.
_ESCAPED = 2
# For each draw, its log density under each target.
Targets = Callable[[Draws], np.ndarray]


@dataclass(frozen=True)
class _Proposal:
    """A multivariate t distribution, from which `size` points were drawn."""

    centre: np.ndarray
    root: np.ndarray
    size: int

    def draw(self, random: np.random.Generator) -> np.ndarray:
        normal = random.normal(size=(self.size, len(self.centre))) @ self.root.T
        return self.centre + normal / np.sqrt(random.chisquare(_TAIL_DF, (self.size, 1)) / _TAIL_DF)

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """Up to a constant that all share, and multiplied by the size."""
        distance = (linalg.solve_triangular(self.root, (points - self.centre).T, lower=True) ** 2).sum(axis=0)
        volume = np.log(self.root.diagonal()).sum() - np.log(self.size)
        return -(_TAIL_DF + len(self.centre)) / 2 * np.log1p(distance / _TAIL_DF) - volume


def effective_size(log_weights: np.ndarray) -> np.ndarray:
    """Kish's effective number of draws, along the last axis."""
    return 1 / (special.softmax(log_weights, axis=-1) ** 2).sum(axis=-1)


def sample(marginal: Marginal, targets: Targets, effective: int, seed: int) -> tuple[Draws, np.ndarray]:
    """Draws, and the log density of the mixture that they came from.

    Each round serves the target with the fewest effective draws, until all have `effective`.
    """
    random, size = np.random.default_rng(seed), min(_BATCH, max(effective, 200))
    proposals = [_around_mode(marginal, targets, 0, marginal.start, size)]
    peaks: dict[int, list[_Proposal]] = {0: []}
    draws = marginal.draws(proposals[0].draw(random))
    densities, mixture = targets(draws), proposals[0].log_density(draws.points)
    while (sizes := effective_size(densities - mixture)).min() < effective and len(mixture) < MAX_DRAWS:
        worst = int(sizes.argmin())
        log_weights = densities[worst] - mixture
        if worst not in peaks and sizes[worst] < sizes[0] / 10:
            starts = _escapes(marginal, targets, worst, proposals[0].centre)
            starts = starts if len(starts) > 1 else [draws.points[densities[worst].argmax()]]
            peaks[worst] = added = [_around_mode(marginal, targets, worst, start, size) for start in starts]
        else:
            added = _around_peaks(draws.points, log_weights, peaks.setdefault(worst, []), size)
        for proposal in added:
            new = marginal.draws(proposal.draw(random))
            of_new = special.logsumexp([one.log_density(new.points) for one in proposals], axis=0)
            draws, densities = draws + new, np.hstack([densities, targets(new)])
            mixture = np.logaddexp(np.r_[mixture, of_new], proposal.log_density(draws.points))
            proposals.append(proposal)
    return draws, mixture


def _escapes(marginal: Marginal, targets: Targets, which: int, centre: np.ndarray) -> list[np.ndarray]:
    """The points at which one SD has grown to take up an effect that is held at zero.

    Participants' slopes can do that, or items', and each gives the density a peak of its own.
    """
    starts = []
    for place in marginal.deviation_places:
        points = np.tile(centre, (len(_GROWTH), 1))
        points[:, place] += _GROWTH
        gains = targets(marginal.draws(points))[which]
        if gains.max() > gains[0] + _ESCAPED:
            starts.append(points[gains.argmax()])
    return starts


def _around_peaks(points: np.ndarray, log_weights: np.ndarray, peaks: list[_Proposal], size: int) -> list[_Proposal]:
    """A proposal from the draws nearest to each peak, with that peak's share of the size."""
    if len(peaks) < 2:
        return [_around_draws(points, log_weights, size)]
    nearest = np.argmax([peak.log_density(points) for peak in peaks], axis=0)
    shares = np.bincount(nearest, special.softmax(log_weights))
    return [
        _around_draws(points[nearest == k], log_weights[nearest == k], int(size * share) + 1)
        for k, share in enumerate(shares)
        if share * len(peaks) > 0.02 and (nearest == k).sum() > 4 * points.shape[1] ** 1.5
    ] or [_around_draws(points, log_weights, size)]


def _around_mode(marginal: Marginal, targets: Targets, which: int, start: np.ndarray, size: int) -> _Proposal:
    steps, d = marginal.steps, len(start)
    moves = np.vstack([np.zeros(d), 1e-5 * np.eye(d)])

    def value_and_slope(z: np.ndarray) -> tuple[float, np.ndarray]:
        values = np.minimum(-targets(marginal.draws(start + (z + moves) * steps))[which], 1e15)
        return values[0], (values[1:] - values[0]) / 1e-5

    mode = optimize.minimize(value_and_slope, np.zeros(d), jac=True, method="L-BFGS-B", options={"gtol": 0.02}).x
    here = value_and_slope(mode)[1]
    hessian = np.array([(value_and_slope(mode + step)[1] - here) / 0.1 for step in 0.1 * np.eye(d)])
    curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
    covariance = axes / np.clip(curvatures, 0.05, 1e6) @ axes.T * np.outer(steps, steps)
    return _Proposal(start + mode * steps, np.linalg.cholesky(covariance), size)


def _around_draws(points: np.ndarray, log_weights: np.ndarray, size: int) -> _Proposal:
    """With the weighted draws' mean and covariance. Weights that rest on too few for that are evened out first."""
    needed = min(15 * points.shape[1], len(points) / 4)
    for _ in range(40):
        if effective_size(log_weights) >= needed:
            break
        log_weights = log_weights * 0.8
    weights = special.softmax(log_weights)
    centred = points - weights @ points
    return _Proposal(weights @ points, np.linalg.cholesky(0.85 * centred.T @ (centred * weights[:, None])), size)
