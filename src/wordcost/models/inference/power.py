"""The power of a fitted model's test, from responses drawn with assumed effects."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from wordcost.core.errors import ModelError, suggest
from wordcost.core.execution import Execution
from wordcost.models.fit.model import Model
from wordcost.models.fit.result import Fit
from wordcost.models.fit.wald_tests import f_test
from wordcost.models.formula.matrices import parents
from wordcost.models.inference.simulation import ratio_statistics, simulate, truth_of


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
    truth = replace(truth_of(fit, large), estimate=replace(fitted.estimate, beta=beta))
    if reml:
        tested = np.eye(len(terms))[[term in effects for term in terms]]
        refits = simulate(truth, [large], fit.engine, n, seed, execution, inference=True)
        return np.array([f_test(estimate, tested)[2] for (estimate,) in refits])
    statistics = ratio_statistics(simulate(truth, [large.without(effects), large], fit.engine, n, seed, execution))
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
