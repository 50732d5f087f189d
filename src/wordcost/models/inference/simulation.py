"""New responses drawn from a fitted model: the parametric bootstrap, and power."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from wordcost.core.errors import ModelError, suggest, warn
from wordcost.core.execution import Execution, check_seed
from wordcost.models.engines import load_engine
from wordcost.models.engines.problem import Estimate
from wordcost.models.families import Family
from wordcost.models.fit.model import Model, nuisance_of
from wordcost.models.fit.result import Fit, rebuild
from wordcost.models.fit.tables import random_tables
from wordcost.models.fit.wald_tests import f_test
from wordcost.models.formula.matrices import Design, parents
from wordcost.models.inference.comparison import likelihood_ratio

MAX_SIMULATIONS = 100_000


@dataclass(frozen=True)
class Power:
    """The share of simulations in which the test was significant, with its exact 95% interval."""

    power: float
    lower: float
    upper: float
    n_simulations: int

    @classmethod
    def of(cls, p_values: np.ndarray, alpha: float) -> "Power":
        """The share of these that is below alpha, with Clopper and Pearson's interval."""
        hits, total = int((p_values < alpha).sum()), len(p_values)
        lower = special.betaincinv(hits, total - hits + 1, 0.025) if hits else 0.0
        upper = special.betaincinv(hits + 1, total - hits, 0.975) if hits < total else 1.0
        return cls(hits / total, float(lower), float(upper), total)


@dataclass(frozen=True)
class _Truth:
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


def _truth(fit: Fit, model: Model) -> _Truth:
    return _Truth(
        model.design, fit._fitted.kept, fit._fitted.estimate, fit._fitted.family, model.scale(fit._fitted.estimate)
    )


def _refit(
    truth: _Truth, models: list[Model], engine: str, inference: bool, seed: np.random.SeedSequence
) -> list[Estimate]:
    y = truth.draw(np.random.default_rng(seed))
    try:
        return [replace(model.estimate(load_engine(engine), y, inference=inference)[0], modes=[]) for model in models]
    except ModelError:
        return []


def _simulate(
    truth: _Truth, models: list[Model], engine: str, n: int, seed: int, execution: Execution, *, inference: bool = False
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


def _statistics(results: list[list[Estimate]]) -> np.ndarray:
    return np.array([max(2 * (large.log_likelihood - small.log_likelihood), 0) for small, large in results])


def bootstrap(fit: Fit, *, n: int = 1000, level: float = 0.95, seed: int = 0, jobs: int = 1) -> pd.DataFrame:
    """Percentile intervals for the coefficients and standard deviations, from refits to simulated responses.

    Args:
        fit: The model to draw responses from.
        n: The number of refits.
        level: That of the intervals.
        seed: The same seed gives the same result.
        jobs: How many processes to use; -1 for one on each core.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"x": range(24), "y": [x + x * x % 7 for x in range(24)], "text_id": list("abcd") * 6})
    >>> bootstrap(wordcost.fit(table, "y ~ x"), n=20)["term"].tolist()[:2]
    ['(Intercept)', 'x']
    """
    return bootstrap_intervals(fit, n, level, seed, Execution(jobs))


def bootstrap_intervals(fit: Fit, n: int, level: float, seed: int, execution: Execution) -> pd.DataFrame:
    """`bootstrap`, run in a given way."""
    if not 0 < level < 1:
        raise ModelError(f"An interval's level cannot be {level}.", remedy="Give a fraction, such as 0.95.")

    family = fit._fitted.family

    def parameters(estimate: Estimate) -> np.ndarray:
        deviations = random_tables(fit._fitted.blocks, estimate)[0]["sd"].to_numpy(dtype=float)
        sigma = [] if fit.sigma is None else [family.sigma(np.exp(nuisance_of(family, estimate)[0]))]
        return np.r_[estimate.beta[fit._fitted.shown], deviations, sigma]

    model = rebuild(fit)
    draws = np.array(
        [parameters(one) for (one,) in _simulate(_truth(fit, model), [model], fit.engine, n, seed, execution)]
    )
    labels: list[tuple[str | None, ...]] = [("fixed", None, term) for term in fit.fixed["term"]]
    labels += [("sd", group, term) for group, term in zip(fit.random["group"], fit.random["term"], strict=True)]
    labels += [("sd", "Residual", None) if family.is_linear else ("sigma", None, None)] * (fit.sigma is not None)
    lower, upper = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return pd.DataFrame(labels, columns=["kind", "group", "term"]).assign(
        estimate=parameters(fit._fitted.estimate),
        std_error=draws.std(axis=0, ddof=1),
        lower=lower,
        upper=upper,
        n_simulations=len(draws),
    )


def bootstrap_test(small: Fit, large: Fit, *, n: int = 1000, seed: int = 0, jobs: int = 1) -> float:
    """The likelihood ratio's p-value under responses simulated from `small`. Valid for variances too.

    Args:
        small: A special case of `large`, fitted to the same rows.
        large: The model to test.
        n: The number of simulations.
        seed: The same seed gives the same result.
        jobs: How many processes to use; -1 for one on each core.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"x": range(24), "y": [x + x * x % 7 for x in range(24)], "text_id": list("abcd") * 6})
    >>> bootstrap_test(wordcost.fit(table, "y ~ 1"), wordcost.fit(table, "y ~ x"), n=19)
    0.05
    """
    observed = likelihood_ratio(small, large).chi_square
    models = [rebuild(small), rebuild(large)]
    statistics = _statistics(_simulate(_truth(small, models[0]), models, small.engine, n, seed, Execution(jobs)))
    return float((1 + (statistics >= observed - 1e-6).sum()) / (1 + len(statistics)))


def power(
    fit: Fit,
    effects: Mapping[str, float],
    *,
    levels: Mapping[str, int] | None = None,
    alpha: float = 0.05,
    n: int = 200,
    seed: int = 0,
    jobs: int = 1,
) -> Power:
    """How often the likelihood-ratio test finds these coefficients, if they have these sizes and all else is as fitted.

    Args:
        fit: The model to draw responses from.
        effects: The assumed size of each coefficient under test, by its name.
        levels: Another number of levels for a grouping column, such as `{"participant": 80}`.
        alpha: The p-value below which a test counts.
        n: The number of simulations.
        seed: The same seed gives the same result.
        jobs: How many processes to use; -1 for one on each core.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"x": range(24), "y": [x + x * x % 7 for x in range(24)], "text_id": list("abcd") * 6})
    >>> power(wordcost.fit(table, "y ~ x"), {"x": 1.0}, n=20).power
    1.0
    """
    if not 0 < alpha < 1:
        raise ModelError(f"alpha cannot be {alpha}.", remedy="Give a number between 0 and 1.")
    return Power.of(simulated_p_values(fit, effects, levels or {}, n, seed, Execution(jobs)), alpha)


def simulated_p_values(
    fit: Fit,
    effects: Mapping[str, float],
    levels: Mapping[str, int],
    n: int,
    seed: int,
    execution: Execution,
    *,
    reml: bool = False,
) -> np.ndarray:
    """Those of the test of these coefficients, in responses simulated with them. With `reml` it is the F test."""
    terms = fit._fitted.names
    if not effects:
        raise ModelError("Power needs an effect.", remedy='Write {"surprisal": 2.0}.')
    fit.contrast(effects)  # Stops at a name that is not a coefficient.
    fitted = fit._fitted
    rows = fitted.rows
    for column, count in levels.items():
        rows = _resize(rows, fit, column, count)
    adjusted, coder = reml and bool(fitted.estimate.unadjusted), fitted.coder.with_new_groups()
    large = Model(rows, fitted.formula, family=fitted.family, reml=reml, adjusted=adjusted, coder=coder)
    if large.scaling.kept != fitted.kept:
        raise ModelError("With so few levels, some coefficient cannot be estimated.", remedy="Ask for more levels.")
    beta = np.array([effects.get(term, value) for term, value in zip(terms, fitted.estimate.beta, strict=True)])
    truth = replace(_truth(fit, large), estimate=replace(fitted.estimate, beta=beta))
    if reml:
        tested = np.eye(len(terms))[[term in effects for term in terms]]
        refits = _simulate(truth, [large], fit.engine, n, seed, execution, inference=True)
        return np.array([f_test(estimate, tested)[2] for (estimate,) in refits])
    statistics = _statistics(_simulate(truth, [large.without(effects), large], fit.engine, n, seed, execution))
    return special.chdtrc(len(effects), statistics)


def _resize(rows: pd.DataFrame, fit: Fit, column: str, count: int) -> pd.DataFrame:
    """Take the column's levels in turn until there are `count`. A copy is a new level, as is all nested in it."""
    groups = list(dict.fromkeys(name for term in fit._fitted.formula.random for name in term.group))
    if column not in groups:
        raise ModelError(f"{column!r} does not group rows in this model.", remedy=suggest(column, groups))
    codes, seen = pd.factorize(rows[column])
    if count < 2 or count * len(rows) / len(seen) > 2e7:
        raise ModelError(
            f"{count} levels of {column} cannot be simulated.",
            remedy="Ask for 2 or more, and under 20 million rows.",
        )
    # Levels are dealt evenly from the groups that the fixed effects put them in, such as native and not.
    by_level = rows[fit._fitted.formula.fixed.columns].groupby(codes)
    between = [
        name for name, most in by_level.nunique().max().items() if most == 1 and rows[name].nunique() <= len(seen) / 2
    ]
    levels = by_level.first().assign(_all=0).sample(frac=1, random_state=0).groupby([*between, "_all"], observed=True)
    codes = ((levels.cumcount() + 0.5) / levels["_all"].transform("size")).rank(method="first").sort_index().to_numpy(
        dtype=int
    )[codes] - 1
    renamed = [name for name in groups if parents(pd.factorize(rows[name])[0], codes) is not None]
    copies = []
    for start in range(0, count, len(seen)):
        copy = rows[codes < count - start]
        copies.append(copy.assign(**{name: copy[name].astype("str") + f"/{start}" for name in renamed}))
    return pd.concat(copies, ignore_index=True)
