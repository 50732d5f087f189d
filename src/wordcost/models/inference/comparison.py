"""Comparing fits by likelihood. A comparison that would be wrong is refused."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from wordcost.core.errors import ModelError, suggest, warn
from wordcost.models.fit.differences import holm_corrected
from wordcost.models.fit.result import Fit
from wordcost.models.formula.terms import Formula


def check_comparable(one: Fit, other: Fit) -> None:
    """Stop unless the two likelihoods are of the same observations, on the same scale."""
    a, b = one._fitted, other._fitted
    if a.signature.rows != b.signature.rows:
        raise ModelError(
            f"These models were fitted to different rows ({one.n_rows:,} and {other.n_rows:,}).",
            remedy="Fit them together with fit_all, which uses identical rows.",
        )
    if a.family.is_discrete != b.family.is_discrete:
        raise ModelError(
            f"The likelihoods of the {one.family} and {other.family} families cannot be compared: one is a "
            "density, and "
            "the other a probability.",
            remedy="Compare gaussian, lognormal and gamma with each other, and the families of counts with each other.",
        )
    if one.weights != other.weights:
        raise ModelError("These models have different weights.", remedy="Give both the same, or none.")
    if a.signature.response != b.signature.response:
        raise _different_responses(f"{a.formula.response}, {one.family}", f"{b.formula.response}, {other.family}")
    if one.reml != other.reml or (one.reml and not a.signature.has_fixed_part_of(b.signature)):
        raise _different_fixed_effects()
    if one.reml and one.family != other.family:
        raise ModelError("REML fits of different families cannot be compared.", remedy="Fit by maximum likelihood.")


def check_formulas(formulas: Sequence[Formula], *, reml: bool = False) -> None:
    """Refuse, before any fitting, what the formulas alone show to be incomparable."""
    first = formulas[0]
    for other in formulas:
        if other.response != first.response:
            raise _different_responses(first.response, other.response)
        if reml and set(other.fixed.columns) != set(first.fixed.columns):
            raise _different_fixed_effects()


def _different_fixed_effects() -> ModelError:
    return ModelError(
        "A REML fit can be compared only with another that has the same fixed effects.",
        remedy="Fit by maximum likelihood, which is the default.",
    )


def _different_responses(one: object, other: object) -> ModelError:
    return ModelError(
        f"The responses differ ({one}; {other}), so the likelihoods and AICs cannot be compared.",
        remedy="Fit and report each response on its own. The lognormal family compares with the others.",
    )


def is_nested(small: Fit, large: Fit) -> bool:
    """Whether `small` is a special case of `large`, judged by their columns and not by their spelling."""
    return small.n_parameters < large.n_parameters and small._fitted.signature.is_within(large._fitted.signature)


@dataclass(frozen=True)
class LikelihoodRatio:
    """Twice the gain in log-likelihood, and its chi-square test."""

    chi_square: float
    df: int
    p_value: float


def likelihood_ratio(small: Fit, large: Fit) -> LikelihoodRatio:
    """The chi-square test of two nested fits."""
    check_comparable(small, large)
    if not is_nested(small, large):
        raise ModelError(
            f"{small.formula!r} is not a special case of {large.formula!r}.", remedy="Compare them by AIC."
        )
    statistic, df = 2 * (large.log_likelihood - small.log_likelihood), large.n_parameters - small.n_parameters
    if statistic < -0.01:
        warn(f"{large.formula!r} fits worse than a model that it contains, so it did not reach its maximum.")
    statistic = max(statistic, 0.0)
    return LikelihoodRatio(statistic, df, float(special.chdtrc(df, statistic)))


def holm(p_values: Sequence[float] | pd.Series) -> np.ndarray:
    """Holm's (1979) correction for the number of tests. A missing value is no test.

    Args:
        p_values: Those of all the tests of one family.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    return holm_corrected(np.asarray(p_values, dtype=float))


def compare(fits: Sequence[Fit] | Mapping[str, Fit], *, against: str | None = None) -> pd.DataFrame:
    """One row for each fit: AIC, ΔAIC from the best, Akaike weight, BIC, and a likelihood-ratio test if nested.

    Args:
        fits: Fits to the same rows, as `fit_all` gives them, or a list.
        against: The name of the fit to test the others against. By default each is tested against the largest
            one that is nested in it.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"x": range(24), "y": [x + x * x % 7 for x in range(24)], "text_id": list("abcd") * 6})
    >>> compare(wordcost.fit_all(table, ["y ~ 1", "y ~ x"]))["against"].tolist()[1]
    'model1'
    """
    if isinstance(fits, Fit):
        raise ModelError("compare takes several fits.", remedy="Give a list, or what fit_all returns.")
    named = dict(fits) if isinstance(fits, Mapping) else {f"model{i}": fit for i, fit in enumerate(fits, 1)}
    if not named:
        raise ModelError("There is nothing to compare.", remedy="Give at least one fit.")
    if against is not None and against not in named:
        raise ModelError(f"No model is called {against!r}.", remedy=suggest(against, named))
    rows = []
    for name, fit in named.items():
        check_comparable(next(iter(named.values())), fit)
        fields = ("formula", "n_parameters", "log_likelihood", "aic", "bic", "converged", "singular")
        row = {"name": name} | {field: getattr(fit, field) for field in fields}
        smaller = [other for other in named if against in (None, other) and is_nested(named[other], fit)]
        row["against"] = max(smaller, key=lambda other: named[other].n_parameters, default=None)
        untested = dict.fromkeys(("chi_square", "df", "p_value"), np.nan)
        rows.append(row | (vars(likelihood_ratio(named[row["against"]], fit)) if smaller else untested))
    table = pd.DataFrame(rows).astype({"df": "Int64"})
    table.insert(5, "delta_aic", table["aic"] - table["aic"].min())
    table.insert(6, "akaike_weight", special.softmax(-table["delta_aic"].to_numpy() / 2))
    return table.assign(p_holm=holm(table["p_value"]))
