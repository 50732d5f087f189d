"""The tables of a fit that follow from its estimate alone."""

from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from wordcost.models.engines.problem import Estimate
from wordcost.models.families.ordinal import Ordinal
from wordcost.models.fit.model import Model
from wordcost.models.formula.matrices import Block

_NUISANCE = ["term", "estimate", "std_error", "statistic", "p_value", "lower", "upper"]


class Labels(NamedTuple):
    """What a random term's effects and levels are called. For curves, `sizes` is their columns' mean squares."""

    group: str
    names: list[str]
    levels: pd.Index
    sizes: np.ndarray | None

    @classmethod
    def of(cls, block: Block) -> "Labels":
        """Those of a block."""
        return cls(
            block.group, block.names, block.levels, None if block.penalties is None else (block.Z**2).mean(axis=0)
        )


def deviations_and_correlations(
    blocks: list[Labels], covariances: list[np.ndarray]
) -> tuple[list[tuple[str, str, float, int]], list[tuple[str, list[str], float]]]:
    """The rows of `random_tables`. Curves have one SD: that of their values over the rows."""
    deviations, correlations = [], []
    for (group, names, levels, sizes), covariance in zip(blocks, covariances, strict=True):
        sd = np.sqrt(np.maximum(np.diag(covariance), 0))
        if sizes is not None:
            deviations.append((group, names[0], np.sqrt(sizes @ sd**2), len(levels)))
            continue
        deviations += [(group, name, value, len(levels)) for name, value in zip(names, sd, strict=True)]
        for i, j in combinations(range(len(names)), 2):
            value = min(max(covariance[i, j] / (sd[i] * sd[j]), -1), 1) if sd[i] * sd[j] else np.nan
            correlations.append((group, [names[i], names[j]], value))
    return deviations, correlations


def random_tables(blocks: list[Labels], estimate: Estimate) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The standard deviations and the correlations of the random effects."""
    deviations, correlations = deviations_and_correlations(blocks, estimate.covariances)
    return (
        pd.DataFrame(deviations, columns=["group", "term", "sd", "n_levels"]),
        pd.DataFrame(correlations, columns=["group", "terms", "correlation"]),
    )


def nuisance_rows(model: Model, estimate: Estimate) -> list[tuple[str | float, ...]]:
    """An ordinal model's thresholds, as R's `ordinal` gives them; or the coefficients of the dispersion's logarithm."""
    m, joint = len(estimate.nuisance), estimate.nuisance_covariance
    if isinstance(family := model.family, Ordinal):
        names = [f"{low:g}|{high:g}" for low, high in pairwise(family.ratings)]
        values = family.basis @ estimate.nuisance - estimate.beta[0]
        variances = (family.basis @ joint[:, joint.shape[1] - m :] * family.basis).sum(axis=1)
        variances += estimate.covariance[0, 0] - 2 * family.basis @ joint[:, 0]
    else:
        names, values, variances = (
            model.dispersion_names[:m],
            estimate.nuisance,
            joint[:, joint.shape[1] - m :].diagonal(),
        )
    errors, z = np.sqrt(np.where(variances > 0, variances, np.nan)), special.ndtri(0.975)
    columns = (values / errors, 2 * special.ndtr(-np.abs(values / errors)), values - z * errors, values + z * errors)
    return list(zip(names, values, errors, *columns, strict=True))


def nuisance_table(rows: list[tuple[str | float, ...]]) -> pd.DataFrame:
    """Those rows as a table."""
    return pd.DataFrame(rows, columns=_NUISANCE)
