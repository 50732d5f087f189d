"""Newton's method with the average information (Gilmour, Thompson & Cullis 1995), for large linear models.

It needs one factorisation a step, and from a good start two or three steps.
"""

from typing import TYPE_CHECKING

import numpy as np

from wordcost.models.engines.native.layout import row_matrix
from wordcost.models.engines.native.parameters import Parameters
from wordcost.models.engines.native.search import Minimum, Point, Search

if TYPE_CHECKING:
    from wordcost.models.engines.native.gaussian import Linear

# With this many levels, the average information is within a few per cent of the curvature.
_MANY_LEVELS = 200
_MAX_STEPS = 25
# In deviance: what may be left to gain, and the largest step that is taken on trust.
_ENOUGH, _TRUSTED = 2e-4, 0.2
# After a step that gains less than this, the information about the variances is as it was.
_NEAR = 1.0
_STEP = 1e-3
# Up to this many dense effects, there is memory for a second factorisation.
_WORTH_KEEPING = 2500


def backfitted_start(parameters: Parameters, y: np.ndarray) -> np.ndarray:
    """θ from fitting one factor at a time, by EM, to what the others leave of the response."""
    layout = parameters.layout
    lambdas, residuals = parameters.unpack(parameters.start(y, np.ones(len(y)))), y.copy()
    covariances = [factor @ factor.T for factor in lambdas]
    matrices = [row_matrix(g.Z, g.positions(), g.size) for g in layout.groupings]
    own = [(Z.T @ g.Z).reshape(g.n_levels, g.width, g.width) for Z, g in zip(matrices, layout.groupings, strict=True)]
    effects, penalties = [np.zeros((g.n_levels, g.width)) for g in layout.groupings], np.zeros(len(own))
    # Small factors go first, or the larger ones nested in them would take their share.
    for number in 3 * sorted(range(len(own)), key=lambda number: layout.groupings[number].n_levels):
        grouping, A, old, mask = layout.groupings[number], own[number], effects[number], parameters.masks[number]
        scores = (matrices[number].T @ residuals).reshape(old.shape)
        sums = scores + np.einsum("jab,jb->ja", A, old)
        rest = residuals @ residuals + (old * (scores + sums)).sum() + penalties.sum() - penalties[number]
        for _ in range(15 if grouping.width > 1 else 6):
            precision = np.linalg.inv(covariances[number])
            uncertainty = np.linalg.inv(A + precision)
            new = np.einsum("jab,jb->ja", uncertainty, sums)
            variance = (rest - (new * sums).sum()) / len(y)
            covariances[number] = (new.T @ new / variance + uncertainty.sum(axis=0)) / len(new) * (mask | mask.T)
        residuals -= matrices[number] @ (new - old).ravel()
        effects[number], penalties[number] = new, (new @ precision * new).sum()
    return parameters.pack([np.linalg.cholesky(matrix) for matrix in covariances])


class Newton:
    """For a model with neither smooths nor a dispersion formula. `search` keeps the time."""

    def __init__(self, model: "Linear", search: Search) -> None:
        self.model, self.search, self.parameters = model, search, model.parameters
        assert model.products
        self._products, self._few = model.products, np.flatnonzero(self.parameters.n_levels < _MANY_LEVELS)
        self._lone = np.array([len(self.parameters.masks[g]) == 1 for g, _, _ in self.parameters.entries])
        self._projected = self._products.times(
            np.zeros((model.layout.matrix.shape[1], model.p + 1)), np.eye(model.p + 1)
        )

    def run(self, x: np.ndarray, *, inference: bool) -> Minimum:
        """The nearest minimum. The curvature in factors with few levels is measured, not approximated."""
        converged, is_sure = False, not (inference and len(self._few))
        trusted = _TRUSTED / 20 if len(self._few) else _TRUSTED
        gain = np.inf
        for _ in range(_MAX_STEPS):
            self.search.check_time()
            is_rough = is_sure or gain > _NEAR
            gradient, bending = self._slopes(x, rough=is_rough)
            here = self.model.at(x).deviance
            if gain > _NEAR:
                information, measured_at = self._information(x)[0], x
            growth = np.divide(x, measured_at, out=np.ones(len(x)), where=self._lone & (measured_at != 0))
            step, gain, least_curvature = self._step(x, gradient, information * np.outer(growth, growth), bending)
            if gain < _ENOUGH:
                converged = least_curvature > -1e-2
                break
            halvings = next((k for k in range(8) if self._deviance(x + step / 2**k) < here), None)
            if halvings is None:
                break
            x = x + step / 2**halvings
            # If the step gained what was foreseen, the curvature is right, and next to nothing is left.
            shortfall = here - self.model.at(x).deviance - gain
            if converged := is_sure and gain < trusted and shortfall**2 < _ENOUGH * gain:
                break
        here = self.model.at(x).deviance
        if (flat := self.parameters.flatten(x, 1e-3)) is not None and self._deviance(flat) <= here + _ENOUGH:
            x = flat
        point = Point(x, self.model.at(x).deviance, gradient, x[:0])
        if not (inference and converged):
            return Minimum(point, converged, np.zeros((len(x), 0)), [])
        return self._examine(point, bending, is_fresh=flat is None and not is_rough)

    def _step(
        self, x: np.ndarray, gradient: np.ndarray, information: np.ndarray, bending: np.ndarray
    ) -> tuple[np.ndarray, float, float]:
        """Newton's step, the gain that it foresees, and the least curvature.

        From above, the deviance is nearer quadratic in a lone variance than in its root, unless that heads for zero.
        """
        units = self.parameters.units(x)
        by_variance = self._lone & (gradient * x > 0)
        while True:
            hessian = information + bending * np.outer(~by_variance, ~by_variance)
            curvatures, axes = np.linalg.eigh(hessian * np.outer(units, units))
            step = -units * (axes @ (axes.T @ (gradient * units) / np.maximum(np.abs(curvatures), 1e-2)))
            squares = x**2 + 2 * x * step
            if not (overshoots := by_variance & (squares < x**2 / 100)).any():
                moved = np.where(by_variance, np.sign(x) * np.sqrt(np.abs(squares)) - x, step)
                return moved, -gradient @ step / 2, float(curvatures[0])
            by_variance &= ~overshoots

    def _deviance(self, x: np.ndarray) -> float:
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                return self.model.at(x).deviance
        except (np.linalg.LinAlgError, FloatingPointError):
            return np.inf

    def _slopes(self, x: np.ndarray, *, rough: bool) -> tuple[np.ndarray, np.ndarray]:
        """The gradient, and the curvature that comes from a covariance being quadratic in θ."""
        elimination = self.model.at(x).elimination
        by_factor = elimination.gradient(self.model.seed(x), rough=rough)[0]
        twice = [one @ np.linalg.pinv(factor) for one, factor in zip(by_factor, elimination.lambdas, strict=True)]
        entries = self.parameters.entries
        bending = np.array([[twice[g][a, c] if (g, b) == (h, d) else 0 for h, c, d in entries] for g, a, b in entries])
        return self.parameters.gradient(x, by_factor), (bending + bending.T) / 2

    def _information(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The average information, and for each of θ the derivative of what the model watches."""
        at, layout, freedom = self.model.at(x), self.model.layout, self.model.freedom
        whitened = self._products.times(-at.elimination.solve(self._projected), np.eye(self.model.p + 1))
        of_X, scores = whitened[:, :-1], whitened @ np.append(-at.beta, 1.0)
        # Z times a column of `moved` is the derivative of V, applied to the whitened residuals.
        moved, changes = np.zeros((len(scores), len(x))), []
        for i, (g, row, column) in enumerate(self.parameters.entries):
            factor, place = at.elimination.lambdas[g], layout.places[g]
            change = np.outer(np.arange(len(factor)) == row, factor[:, column])
            moved[place, i] = (scores[place].reshape(-1, len(factor)) @ (change + change.T)).ravel()
            by_level = of_X[place].reshape(-1, len(factor), self.model.p)
            half = by_level[:, row].T @ (factor[:, column] @ by_level)
            changes.append(at.unscaled @ (half + half.T) @ at.unscaled)
        products = self._products.times(moved, np.zeros((self.model.p + 1, len(x))))
        fixed, falls = of_X.T @ moved, scores @ moved / at.squares
        information = moved.T @ products - products.T @ at.elimination.solve(products) - fixed.T @ at.unscaled @ fixed
        covariances = (np.array(changes) - falls[:, None, None] * at.unscaled) * at.squares / freedom
        watched = np.column_stack([covariances.reshape(len(x), -1), -(at.unscaled @ fixed).T, -falls / 2])
        return freedom * (information / at.squares - np.outer(falls, falls)), watched

    def _examine(self, point: Point, bending: np.ndarray, *, is_fresh: bool) -> Minimum:
        x, units = point.x, self.parameters.units(point.x)
        information, watched = self._information(x)
        hessian = information + bending
        gradient = point.gradient if is_fresh or not len(self._few) else self._slopes(x, rough=False)[0]
        kept = self.model.at(x) if self.model.layout.n_dense < _WORTH_KEEPING else None
        for i in self._few:
            self.search.check_time()
            moved = self._slopes(x + _STEP * units * (np.arange(len(x)) == i), rough=False)[0]
            hessian[i] = hessian[:, i] = (moved - gradient) / (_STEP * units[i])
        self.model.last = kept or self.model.last
        curvatures, axes = np.linalg.eigh(hessian * np.outer(units, units))
        root = units[:, None] * axes[:, curvatures > 1e-5] * np.sqrt(2 / curvatures[curvatures > 1e-5])
        return Minimum(point, bool(curvatures[0] > -1e-2), root, list(root.T @ watched))
