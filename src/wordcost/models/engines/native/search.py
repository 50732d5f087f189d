"""Minimising a deviance, and checking that what was found is a minimum."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from wordcost.core.errors import ModelError
from wordcost.models.engines.native.parameters import Parameters

_GRADIENT_TOLERANCE = 1e-4
_DEVIANCE_TOLERANCE = 1e-4
_STEP = 1e-4
_FLAT = 1e-5
_FEW_LEVELS, FEW_ROWS = 15, 2000
_JOINED = 0.05
_STALE = 0.7


@dataclass(frozen=True)
class Point:
    """The deviance at `x`, which is θ and then any further parameters, scaled to unit curvature.

    `watched` is any array whose derivative the caller wants at the minimum.
    """

    x: np.ndarray
    deviance: float
    gradient: np.ndarray
    watched: np.ndarray


@dataclass(frozen=True)
class Minimum:
    """`root root'` is the parameters' covariance; `slopes` are the derivatives of `watched` along its columns."""

    point: Point
    converged: bool
    root: np.ndarray
    slopes: list[np.ndarray]


class Search:
    """Quasi-Newton descent, restarts where local optima are likely, and Newton's method to finish."""

    def __init__(
        self, evaluate: Callable[[np.ndarray], Point], parameters: Parameters, time_limit: float | None = None
    ) -> None:
        self._evaluate, self.parameters = evaluate, parameters
        self._time_limit, self._started = time_limit, time.monotonic()

    def run(self, start: np.ndarray, *, inference: bool, restart: bool = True) -> Minimum:
        """The best minimum found. Without `inference` the curvature is measured only if in doubt."""
        best = self._descend(start)
        size = self.parameters.size
        for theta in self.parameters.restarts(best.x, self._n_restarts(best)) if restart else ():
            other = self._descend(np.r_[theta, best.x[size:]], known=best)
            best = other if other.deviance < best.deviance - 1e-7 else best
        best = self._settle(best)
        if not len(start) or (not inference and self._slope(best) < 10 * _GRADIENT_TOLERANCE):
            return Minimum(best, True, np.zeros((len(start), 0)), [])
        for _ in range(8):
            minimum, step = self._examine(best)
            if step is None:
                break
            moved = min((self.at(best.x + step * 4.0**-k) for k in range(6)), key=lambda point: point.deviance)
            if moved.deviance >= best.deviance - 1e-9:
                break
            best = self._settle(self._descend(moved.x))
        return minimum

    def check_time(self) -> None:
        """Stop if the time is up."""
        if self._time_limit and time.monotonic() - self._started > self._time_limit:
            cause = f"A fit was stopped after {self._time_limit:g} seconds."
            raise ModelError(cause, remedy="Use fewer random slopes, or raise time_limit in [analysis].")

    def at(self, x: np.ndarray) -> Point:
        """The deviance, or infinity where rounding has destroyed it."""
        self.check_time()
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                return self._evaluate(x)
        except (np.linalg.LinAlgError, FloatingPointError):
            return Point(x, np.inf, np.zeros(len(x)), np.zeros(0))

    def _units(self, x: np.ndarray) -> np.ndarray:
        return np.concatenate([self.parameters.units(x), np.ones(len(x) - self.parameters.size)])

    def _slope(self, point: Point) -> float:
        return float(np.abs(point.gradient * self._units(point.x)).max(initial=0))

    def _n_restarts(self, point: Point) -> int:
        groupings = [g for g in self.parameters.layout.groupings if len(g.penalties) < len(g.terms)]
        slopes = [g for g in groupings if g.width > 1]
        near_boundary = self.parameters.flatten(point.x, 0.02) is not None
        # Likelihoods have several peaks when few levels or few rows speak for a covariance matrix.
        scarce = any(g.n_levels < _FEW_LEVELS * g.width / 2 or len(g.codes) < 3 * g.size for g in groupings)
        if self.parameters.layout.n_rows < FEW_ROWS and (near_boundary or scarce):
            return 8 if slopes else 3
        return (3 if slopes and scarce else 1) if near_boundary else 0

    def _has_joined(self, point: Point, known: Point | None) -> bool:
        """Whether a restart has come so near a known minimum, from above, that it can only end there."""
        if known is None or not 0 <= point.deviance - known.deviance < _JOINED:
            return False
        return self.parameters.distance(point.x, known.x) ** 2 < _JOINED

    def _descend(self, start: np.ndarray, known: Point | None = None) -> Point:
        best = self.at(start)
        for _ in range(30):  # The units go stale when θ moves far.
            if self._slope(best) < _GRADIENT_TOLERANCE or self._has_joined(best, known):
                break
            before, best = best, self._quasi_newton(best, known)
            if before.deviance - best.deviance < 1e-6 or self._slope(best) < 10 * _GRADIENT_TOLERANCE:
                break
        return best

    def _quasi_newton(self, origin: Point, known: Point | None) -> Point:
        units, best = self._units(origin.x), origin

        def objective(z: np.ndarray) -> tuple[float, np.ndarray]:
            nonlocal best
            point = self.at(origin.x + z * units) if z.any() else origin
            best = point if point.deviance <= best.deviance + 1e-10 else best
            return min(point.deviance - origin.deviance, 1e12), point.gradient * units

        def stop_early(_: np.ndarray) -> None:
            # Far from the origin, its units mislead: it is quicker to begin again with new ones.
            if self._has_joined(best, known) or np.abs(np.log(self._units(best.x) / units)).max() > _STALE:
                raise StopIteration

        options = {"gtol": _GRADIENT_TOLERANCE, "ftol": 0.0, "maxcor": 40, "maxiter": 100 + 10 * len(units)}
        start = np.zeros(len(units))
        optimize.minimize(objective, start, jac=True, method="L-BFGS-B", callback=stop_early, options=options)
        return best

    def _settle(self, point: Point) -> Point:
        """Put a variance that is heading for zero there, if that costs nothing."""
        for below in (1e-3, 1e-6):
            theta = self.parameters.flatten(point.x, below)
            if theta is None:
                break
            flat = self.at(np.r_[theta, point.x[len(theta) :]])
            if flat.deviance <= point.deviance + 1e-7:
                return flat
        return point

    def _examine(self, point: Point) -> tuple[Minimum, np.ndarray | None]:
        """Measure the curvature, and propose a step if there is still something to gain."""
        units = self._units(point.x)
        nearby = [self.at(point.x + step) for step in np.diag(units * _STEP)]
        if not all(np.isfinite(other.deviance) for other in nearby):
            return Minimum(point, False, np.full((len(units), 1), np.nan), []), None
        hessian = np.array([(other.gradient - point.gradient) * units / _STEP for other in nearby])
        curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
        curved = curvatures > _FLAT
        root = axes[:, curved] * np.sqrt(2 / curvatures[curved])
        changes = np.array([(other.watched - point.watched) / _STEP for other in nearby])
        pull = axes.T @ (point.gradient * units)
        newton = -pull / np.maximum(np.abs(curvatures), 1e-3)
        # The gradient is zero at a zero variance even when the deviance falls away from it.
        saddle = curvatures[0] < -1e-2
        gain = -pull @ newton / 2
        converged = bool(gain < 10 * _DEVIANCE_TOLERANCE and not saddle)
        minimum = Minimum(point, converged, root * units[:, None], list(np.tensordot(root.T, changes, 1)))
        if saddle:
            return minimum, units * axes[:, 0] * (-1 if pull[0] > 0 else 1)
        return minimum, units * (axes @ newton) if gain > _DEVIANCE_TOLERANCE / 100 else None
