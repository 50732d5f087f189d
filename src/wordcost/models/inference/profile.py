"""Profile-likelihood intervals: the least and greatest value of each parameter that fits nearly as well as the best."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import optimize, special

from wordcost.core.errors import ModelError, warn
from wordcost.core.progress import track
from wordcost.models.engines.native import likelihood
from wordcost.models.engines.native.search import Point, Search
from wordcost.models.fit.model import Model, one_thread
from wordcost.models.fit.result import Fit
from wordcost.models.fit.tables import deviations_and_correlations

_COLUMNS = ["kind", "group", "term", "estimate", "lower", "upper"]
# In deviance: how near its bound a limit must lie.
_TOLERANCE = 0.005


def profile(fit: Fit, *, level: float = 0.95) -> pd.DataFrame:
    """Profile intervals, by maximum likelihood, for each `kind`: `fixed`, `sd`, `correlation` and `sigma`.

    Args:
        fit: A model without smooths. One by REML is fitted again.
        level: That of the intervals.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"x": range(24), "y": [x + x * x % 7 for x in range(24)]})
    >>> profile(wordcost.fit(table, "y ~ x"))[["kind", "lower", "upper"]].round(2).values.tolist()[1]
    ['fixed', 0.93, 1.1]
    """
    if not 0 < level < 1:
        raise ModelError(f"An interval's level cannot be {level}.", remedy="Give a fraction, such as 0.95.")
    with one_thread():
        region = _Region(fit, float(special.chdtri(1, 1 - level)))
        limits = [region.limits(i) for i in track(range(len(region.labels)), "Profiles")]
    table = pd.DataFrame([(*label, *own) for label, own in zip(region.labels, limits, strict=True)], columns=_COLUMNS)
    if lost := int(table[["lower", "upper"]].isna().to_numpy().sum()):
        warn(f"{lost} of the profile limits could not be found, and are left empty.")
    return table


class _Region:
    """The parameters whose deviance is within `margin` of the least. A limit is an extreme over that region."""

    def __init__(self, fit: Fit, margin: float) -> None:
        self.fitted, self.margin = fit._fitted, margin
        model = Model(self.fitted.rows, self.fitted.formula, family=self.fitted.family, reml=False)
        problem, self.units = model.scaling.problem(model.y, inference=True)
        if problem.is_penalised:
            raise ModelError("A model with smooths has no profile intervals.", remedy="Use the smooths' own bands.")
        own = likelihood(problem)
        self.model, size = own.unprofiled(own.minimise()), own.parameters.size
        self._at = Search(self.model.evaluate, own.parameters).at
        self.steps = np.r_[own.parameters.units(self.model.optimum), np.ones(len(self.model.optimum) - size)]
        self.least = self._at(self.model.optimum).deviance
        # A variance has no slope at zero, so the search starts just inside.
        self.nudge = np.r_[0.2 * np.where(self.model.optimum[:size] < 0, -1, 1), np.zeros(len(self.steps) - size)]
        self.has_sigma = problem.family.is_linear and not self.fitted.formula.dispersion
        self.labels: list[tuple[str, str | None, str | None]] = [("fixed", None, term) for term in fit.fixed["term"]]
        self.labels += [("sd", group, term) for group, term in fit.random[["group", "term"]].to_numpy()]
        self.labels += [
            ("correlation", g, ", ".join(terms)) for g, terms in fit.correlations[["group", "terms"]].to_numpy()
        ]
        self.labels += [("sigma", None, None)] if self.has_sigma else []
        self._pairs = [(None, ())] * (len(fit.fixed) + len(fit.random)) + fit.correlations[
            ["group", "terms"]
        ].to_numpy().tolist()
        self._can_vanish: set[tuple[str | None, str | None]] = set()

    def values(self, z: np.ndarray) -> np.ndarray:
        """Every parameter in the user's units, with variances for the SDs, so many steps from the best."""
        (beta, covariances, sigma), units = self.model.parts(self.model.optimum + z * self.steps), self.units
        covariances = [T @ S @ T.T for T, S in zip(units.random, covariances, strict=True)]
        deviations, correlations = deviations_and_correlations(self.fitted.blocks, covariances)
        return np.r_[
            (units.fixed @ beta + units.origin)[self.fitted.shown],
            [row[2] ** 2 for row in deviations],
            [row[2] for row in correlations],
            [sigma * np.exp(units.log_sigma)] if self.has_sigma else [],
        ]

    def limits(self, i: int) -> tuple[float, float, float]:
        """A parameter's estimate and limits. An SD's must be asked for before its correlations'."""
        (kind, group, term), best = self.labels[i], self.values(np.zeros(len(self.steps)))[i]
        if kind == "correlation" and any((group, name) in self._can_vanish for name in self._pairs[i][1]):
            return best, -1.0, 1.0
        ends = []
        for sign in (-1, 1):
            value, slack = self._extreme(lambda z: sign * self.values(z)[i])  # noqa: B023
            bound = {("sd", -1): 0.0, ("correlation", -1): -1.0, ("correlation", 1): 1.0}.get((kind, sign), np.nan)
            scale = max(best, self.values(self.nudge)[i]) if kind == "sd" else 1
            is_at_bound = slack > -_TOLERANCE and abs(sign * value - bound) < 1e-4 * scale
            ends.append(bound if is_at_bound else sign * value if abs(slack) < _TOLERANCE else np.nan)
        if kind != "sd":
            return best, ends[0], ends[1]
        self._can_vanish |= {(group, term)} if ends[0] == 0 else set()
        return np.sqrt(best), np.sqrt(ends[0]), np.sqrt(ends[1])

    def _extreme(self, value: Callable[[np.ndarray], float]) -> tuple[float, float]:
        """The greatest value in the region, and how far the deviance there is below its bound."""

        @lru_cache(maxsize=1)
        def point(z: tuple[float, ...]) -> Point:
            return self._at(self.model.optimum + np.array(z) * self.steps)

        def slack(z: np.ndarray) -> float:
            return max(self.least + self.margin - point(tuple(z)).deviance, -1e6)

        slope = optimize.approx_fprime(self.nudge, value, 1e-6)
        size, origin = np.linalg.norm(slope) or 1.0, value(self.nudge)
        found = optimize.minimize(
            lambda z: (origin - value(z)) / size,
            self.nudge + 0.5 * slope / size,
            jac="3-point",
            method="SLSQP",
            constraints={"type": "ineq", "fun": slack, "jac": lambda z: -point(tuple(z)).gradient * self.steps},
            options={"ftol": 1e-7, "maxiter": 200},
        )
        return value(found.x), slack(found.x) if found.status in (0, 8) else np.nan
