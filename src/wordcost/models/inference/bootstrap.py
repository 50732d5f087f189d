"""The parametric bootstrap: intervals and a test from responses drawn from a fitted model."""

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError
from wordcost.core.execution import Execution
from wordcost.models.engines.problem import Estimate
from wordcost.models.fit.model import nuisance_of
from wordcost.models.fit.result import Fit, rebuild
from wordcost.models.fit.tables import random_tables
from wordcost.models.inference.comparison import likelihood_ratio
from wordcost.models.inference.simulation import ratio_statistics, simulate, truth_of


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
        [parameters(one) for (one,) in simulate(truth_of(fit, model), [model], fit.engine, n, seed, execution)]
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
    statistics = ratio_statistics(simulate(truth_of(small, models[0]), models, small.engine, n, seed, Execution(jobs)))
    return float((1 + (statistics >= observed - 1e-6).sum()) / (1 + len(statistics)))
