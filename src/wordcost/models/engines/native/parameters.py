"""The variance parameters θ: the free entries of each random term's triangular factor Λ, then those of smooths."""

from collections.abc import Iterator

import numpy as np

from wordcost.models.engines.native.layout import Layout
from wordcost.models.engines.scaling import triangular

_TINY = 1e-30


def _root(covariance: np.ndarray) -> np.ndarray:
    """A lower triangular factor, of a singular matrix too."""
    sizes, axes = np.linalg.eigh(covariance)
    return triangular((axes * np.sqrt(np.maximum(sizes, 0))).T).T


class Parameters:
    """θ has no bounds, since a column of Λ may change sign without changing the model.

    A penalised term's Λ is diagonal. Its squares are the reciprocals of the penalties' sum, each divided by its θ².
    """

    def __init__(self, layout: Layout, mean_weight: float = 1.0) -> None:
        self.layout = layout
        self.masks = [np.zeros((grouping.width, grouping.width), dtype=bool) for grouping in layout.groupings]
        for number, span in self._terms():
            self.masks[number][span, span] = np.tri(span.stop - span.start, dtype=bool)
        # The variance with which one level's rows measure its effect: the yardstick for "small".
        self.noise = [g.n_levels / (layout.n_rows * mean_weight) for g in layout.groupings]
        # For each entry of a triangular factor, its grouping's number, its row and its column.
        self.entries = [(g, *place) for g, mask in enumerate(self.masks) for place in np.argwhere(mask).tolist()]
        self._ends = np.cumsum([0, *(mask.sum() for mask in self.masks)]).tolist()
        self._penalised, self.size = [], len(self.entries)
        for number, grouping in enumerate(layout.groupings):
            for term, penalties in grouping.penalties.items():
                own = slice(self.size, self.size + len(penalties))
                self._penalised.append((number, np.arange(grouping.width)[grouping.terms[term]], penalties, own))
                self.size = own.stop
        owners = [g for g, *_ in self.entries] + [g for g, _, penalties, _ in self._penalised for _ in penalties]
        self._noises = np.array(self.noise)[owners]
        self.n_levels = np.array([layout.groupings[g].n_levels for g in owners])
        rows = [(g, row) for g, row, _ in self.entries] + [(-1, i) for i in range(len(self.entries), self.size)]
        self._same_row = np.array([[one == other for other in rows] for one in rows], float).reshape(2 * [self.size])

    def _terms(self) -> Iterator[tuple[int, slice]]:
        """Those that are not penalised, each with its grouping's number."""
        for number, grouping in enumerate(self.layout.groupings):
            yield from ((number, span) for term, span in grouping.terms.items() if term not in grouping.penalties)

    def unpack(self, theta: np.ndarray) -> list[np.ndarray]:
        """Each grouping's Λ. Entries beyond θ are ignored."""
        lambdas = [np.zeros(mask.shape) for mask in self.masks]
        for factor, mask, start, stop in zip(lambdas, self.masks, self._ends, self._ends[1:], strict=False):
            factor[mask] = theta[start:stop]
        for number, at, penalties, own in self._penalised:
            lambdas[number][at, at] = (1 / (theta[own] ** 2 + _TINY) @ penalties) ** -0.5
        return lambdas

    def pack(self, matrices: list[np.ndarray], smoothing: np.ndarray | None = None) -> np.ndarray:
        """The free entries of one matrix for each grouping, and then the `smoothing` parameters."""
        free = [m[mask] for m, mask in zip(matrices, self.masks, strict=True)]
        return np.concatenate([*free, np.zeros(0) if smoothing is None else smoothing])

    def gradient(self, theta: np.ndarray, by_factor: list[np.ndarray]) -> np.ndarray:
        """The derivatives with respect to θ, from those with respect to each Λ."""
        smoothing = [np.zeros(0)]
        for number, at, penalties, own in self._penalised:
            inverse = 1 / (theta[own] ** 2 + _TINY)
            slopes = penalties @ ((inverse @ penalties) ** -1.5 * by_factor[number][at, at])
            smoothing.append(theta[own] * inverse**2 * slopes)
        return self.pack(by_factor, np.concatenate(smoothing))

    def start(self, residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Moment estimates, one effect at a time, kept away from zero, where the gradient vanishes."""
        lambdas = []
        for grouping, sums, noise in zip(
            self.layout.groupings, self.layout.project(residuals), self.noise, strict=True
        ):
            sizes = grouping.totals(grouping.Z**2 * weights[:, None])
            excess = np.divide(sums**2, sizes, out=np.ones(sums.shape), where=sizes > 0) - 1
            variances = excess.sum(axis=0) / np.maximum(sizes.sum(axis=0), _TINY)
            lambdas.append(np.diag(np.sqrt(np.maximum(variances, noise / 4))))
        smoothing = np.sqrt(10 * self._noises / np.sqrt(self.n_levels))
        return self.pack(lambdas, smoothing[len(self.entries) :])

    def of_covariances(self, covariances: list[np.ndarray]) -> np.ndarray:
        """θ for these relative covariances, one for each block, in a model without smooths."""
        lambdas = [np.zeros(mask.shape) for mask in self.masks]
        for factor, grouping in zip(lambdas, self.layout.groupings, strict=True):
            for term, span in grouping.terms.items():
                factor[span, span] = _root(covariances[term])
        return self.pack(lambdas)

    def units(self, theta: np.ndarray) -> np.ndarray:
        """Roughly the step in each parameter over which the deviance has unit curvature."""
        return np.sqrt((self._same_row @ theta[: self.size] ** 2 + self._noises) / (3 * self.n_levels))

    def distance(self, theta: np.ndarray, other: np.ndarray) -> float:
        """The largest difference between two sets of variances and covariances, in rough standard errors."""
        largest = 0.0
        for grouping, a, b, noise in zip(
            self.layout.groupings, self.unpack(theta), self.unpack(other), self.noise, strict=True
        ):
            spread = np.sqrt((b**2).sum(axis=1) + noise)
            relative = np.abs(a @ a.T - b @ b.T) / np.outer(spread, spread)
            largest = max(largest, relative.max() * np.sqrt(grouping.n_levels))
        return largest

    def flatten(self, theta: np.ndarray, below: float) -> np.ndarray | None:
        """θ with every direction whose variance is under `below` yardsticks set to zero; None if there is none."""
        lambdas, found = self.unpack(theta), False
        for number, span in self._terms():
            directions, sizes, _ = np.linalg.svd(lambdas[number][span, span])
            if (small := sizes**2 < below * self.noise[number]).any():
                lambdas[number][span, span] = triangular((directions * sizes * ~small).T).T
                found = True
        return self.pack(lambdas, theta[len(self.entries) : self.size]) if found else None

    def restarts(self, theta: np.ndarray, count: int) -> list[np.ndarray]:
        """Other places to start from: θ moved inside the boundary, unit variances, then seeded draws.

        Smooths start from both sides, since their likelihood often has one peak for a line and another for a curve.
        """
        if not count and not self._penalised:
            return []
        random, smoothing = np.random.default_rng(0), theta[len(self.entries) : self.size]
        pairs = list(zip(self.unpack(theta), self.noise, strict=True))
        starts = [
            [np.linalg.cholesky(f @ f.T * (1 + 1e-9 * np.eye(len(f))) + noise * np.eye(len(f))) for f, noise in pairs],
            [np.eye(len(f)) for f, _ in pairs],
        ]
        while len(starts) < count:
            sizes = [np.sqrt((f**2).mean() + noise) * np.exp(1.2 * random.normal()) for f, noise in pairs]
            starts.append([size * random.normal(size=f.shape) for (f, _), size in zip(pairs, sizes, strict=True)])
        yardsticks = np.sqrt(self._noises[len(self.entries) :])
        sides = [np.r_[theta[: len(self.entries)], yardsticks * times] for times in (0.3, 30) if self._penalised]
        return [self.pack(start, smoothing) for start in starts[:count]] + sides
