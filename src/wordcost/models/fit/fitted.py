"""What a fit keeps in order to predict, compare and simulate."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wordcost.models.engines.problem import Estimate
from wordcost.models.families import Family
from wordcost.models.fit.effects import Effect
from wordcost.models.fit.grid import Grid
from wordcost.models.fit.scales import Scale
from wordcost.models.fit.signature import Signature
from wordcost.models.fit.tables import Labels
from wordcost.models.formula.design import Coder
from wordcost.models.formula.matrices import Smooth
from wordcost.models.formula.terms import Formula


@dataclass(frozen=True)
class Fitted:
    """What a `Fit` keeps in order to predict, compare and simulate. Not public.

    `names` and `sources` are those of all the coefficients, and `shown` the places of those in the table `fixed`.
    """

    formula: Formula
    family: Family
    rows: pd.DataFrame
    coder: Coder
    kept: list[int]
    names: list[str]
    sources: list[str | None]
    aliases: np.ndarray
    estimate: Estimate
    signature: Signature
    blocks: list[Labels]
    shown: list[int]
    smooths: list[Smooth]
    nuisance_rows: list[tuple[str | float, ...]]

    @cached_property
    def grid(self) -> Grid:
        """What gives the effects of its terms."""
        scale = Scale.of(self.formula.response, self.family)
        return Grid(self.coder, self.rows, self.kept, self.aliases, self.estimate, scale)

    def eta(self, *, random: bool = True) -> np.ndarray:
        """The linear predictor of the fitted rows."""
        return linear_predictor(self.coder, self.kept, self.estimate, self.rows, random=random)[0]

    def modes_of(self, effect: Effect, group: str) -> dict[str, float]:
        """How far each level of a group lies from an effect's first value, by the conditional modes of its slopes."""
        weights, found = dict(zip(self.names, effect._weights[0], strict=True)), Counter[str]()
        for (own, names, levels, _), modes in zip(self.blocks, self.estimate.modes, strict=True):
            if own == group:
                found.update(
                    dict(zip((level[0] for level in levels), modes @ [weights.get(n, 0) for n in names], strict=True))
                )
        return dict(found)


def linear_predictor(
    coder: Coder, kept: list[int], estimate: Estimate, table: pd.DataFrame, *, random: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's prediction from the effects of levels seen in training, and the variance that unseen levels add."""
    design = coder.design(table, random=random)
    mean, unseen = design.X[:, kept] @ estimate.beta + design.offset, np.zeros(len(table))
    for block, modes, covariance in zip(design.blocks, estimate.modes, estimate.covariances, strict=False):
        mean += block.effect(modes)
        unseen += block.variance(covariance) * (block.codes < 0)
    return mean, unseen
