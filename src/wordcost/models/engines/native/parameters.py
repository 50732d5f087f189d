"""The variance parameters θ: the free entries of each random term's triangular factor Λ."""

import numpy as np

from wordcost.models.engines.native.layout import Layout
from wordcost.models.engines.problem import triangular


class Parameters:
    """θ has no bounds, since a column of Λ may change sign without changing the model."""

    def __init__(self, layout: Layout, mean_weight: float = 1.0) -> None:
        self.layout = layout
        self._masks = []
        for grouping in layout.groupings:
            mask = np.zeros((grouping.width, grouping.width), dtype=bool)
            for span in grouping.terms.values():
                mask[span, span] = np.tri(span.stop - span.start, dtype=bool)
            self._masks.append(mask)
        self.size = int(sum(mask.sum() for mask in self._masks))
        # The variance with which one level's rows measure its effect: the yardstick for "small".
        self._noise = [g.n_levels / (layout.n_rows * mean_weight) for g in layout.groupings]

    def unpack(self, theta: np.ndarray) -> list[np.ndarray]:
        """Each grouping's Λ. Entries beyond θ are ignored."""
        lambdas, used = [], 0
        for mask in self._masks:
            factor = np.zeros(mask.shape)
            count = int(mask.sum())
            factor[mask] = theta[used : used + count]
            lambdas.append(factor)
            used += count
        return lambdas

    def pack(self, matrices: list[np.ndarray]) -> np.ndarray:
        """The free entries of one matrix for each grouping."""
        return np.concatenate([np.zeros(0)] + [m[mask] for m, mask in zip(matrices, self._masks, strict=True)])

    def start(self, residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Moment estimates, one effect at a time, kept away from zero, where the gradient vanishes."""
        lambdas = []
        for grouping, sums, noise in zip(
            self.layout.groupings, self.layout.project(residuals), self._noise, strict=True
        ):
            sizes = grouping.totals(grouping.Z**2 * weights[:, None])
            excess = np.divide(sums**2, sizes, out=np.ones(sums.shape), where=sizes > 0) - 1
            lambdas.append(np.diag(np.sqrt(np.maximum(excess.sum(axis=0) / sizes.sum(axis=0), noise / 4))))
        return self.pack(lambdas)

    def units(self, theta: np.ndarray) -> np.ndarray:
        """Roughly the step in each parameter over which the deviance has unit curvature."""
        steps = [
            np.sqrt(((factor**2).sum(axis=1, keepdims=True) + noise) / (3 * grouping.n_levels)) * np.ones(factor.shape)
            for grouping, factor, noise in zip(self.layout.groupings, self.unpack(theta), self._noise, strict=True)
        ]
        return self.pack(steps)

    def distance(self, theta: np.ndarray, other: np.ndarray) -> float:
        """The largest difference between two sets of variances and covariances, in rough standard errors."""
        largest = 0.0
        for grouping, a, b, noise in zip(
            self.layout.groupings, self.unpack(theta), self.unpack(other), self._noise, strict=True
        ):
            spread = np.sqrt((b**2).sum(axis=1) + noise)
            relative = np.abs(a @ a.T - b @ b.T) / np.outer(spread, spread)
            largest = max(largest, relative.max() * np.sqrt(grouping.n_levels))
        return largest

    def flatten(self, theta: np.ndarray, below: float) -> np.ndarray | None:
        """θ with every direction whose variance is under `below` yardsticks set to zero; None if there is none."""
        lambdas, found = self.unpack(theta), False
        for grouping, factor, noise in zip(self.layout.groupings, lambdas, self._noise, strict=True):
            for span in grouping.terms.values():
                directions, sizes, _ = np.linalg.svd(factor[span, span])
                if (small := sizes**2 < below * noise).any():
                    factor[span, span] = triangular((directions * sizes * ~small).T).T
                    found = True
        return self.pack(lambdas) if found else None

    def restarts(self, theta: np.ndarray, count: int) -> list[np.ndarray]:
        """Other places to start from: θ moved inside the boundary, unit variances, then seeded draws."""
        random = np.random.default_rng(0)
        pairs = list(zip(self.unpack(theta), self._noise, strict=True))
        starts = [
            [np.linalg.cholesky(f @ f.T * (1 + 1e-9 * np.eye(len(f))) + noise * np.eye(len(f))) for f, noise in pairs],
            [np.eye(len(f)) for f, _ in pairs],
        ]
        while len(starts) < count:
            sizes = [np.sqrt((f**2).mean() + noise) * np.exp(1.2 * random.normal()) for f, noise in pairs]
            starts.append([size * random.normal(size=f.shape) for (f, _), size in zip(pairs, sizes, strict=True)])
        return [self.pack(start) for start in starts[:count]]
