"""The F test of nested fixed effects on a REML fit, with degrees of freedom as lmerTest finds them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit
from wordcost.models.fit.wald_tests import f_test
from wordcost.models.inference.comparison import likelihood_ratio


@dataclass(frozen=True)
class NestedTest:
    """`p_value` is that of the F `statistic` where there is one, and otherwise that of the likelihood ratio."""

    chi_square: float
    df: int
    p_value: float
    statistic: float | None = None
    df_denominator: float | None = None


def restrictions(small: Fit, large: Fit) -> np.ndarray:
    """The sums of the larger model's coefficients that the smaller holds at zero, one to a row."""
    inside = np.linalg.lstsq(large._fitted.signature.fixed, small._fitted.signature.fixed)[0]
    added = ~np.isin(large._fitted.names, small._fitted.names)
    if added.sum() == len(inside) - inside.shape[1] and np.abs(inside[added]).max() < 1e-6:
        return np.eye(len(inside))[added]
    return linalg.null_space(inside.T).T


def nested_test(small: Fit, large: Fit, restricted: Fit | None) -> NestedTest:
    """By F on `restricted`, the larger model's REML refit, if there is one and only unpenalised effects differ."""
    ratio = likelihood_ratio(small, large)
    if restricted is None or ratio.df != len(large._fitted.names) - len(small._fitted.names):
        return NestedTest(**vars(ratio))
    estimate = restricted._fitted.estimate
    if len(large._fitted.smooths) > len(small._fitted.smooths):
        return NestedTest(**vars(ratio))
    if not estimate.jacobians or not np.isfinite(estimate.jacobians).all():
        return NestedTest(**vars(ratio))
    statistic, denominator, p_value = f_test(estimate, restrictions(small, large))
    return NestedTest(ratio.chi_square, ratio.df, p_value, statistic, denominator)


def reml_refit(fit: Fit, fitter: Fitter) -> Fit | None:
    """The same model by REML, if its family has one."""
    if not fitter.family.is_linear:
        return None
    refit = replace(fitter, reml=True).fit(fit._fitted.rows, fit._fitted.formula)
    return replace(refit, simplifications=fit.simplifications)
