"""A formula bound to its rows, checked and ready for any engine."""

import copy
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from wordcost.core.errors import ModelError
from wordcost.models.engines import Estimator
from wordcost.models.engines.problem import Estimate, Scaling
from wordcost.models.families import Family
from wordcost.models.formula.design import Coder
from wordcost.models.formula.terms import Formula

_controller = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[Any]:
    """These matrices are too small to gain from threads, and one thread gives the same sums on any number of cores."""
    return _controller().limit(limits=1, user_api="blas")


class Model:
    """`rows` must be complete. The design is kept, so that simulated responses are cheap to refit."""

    def __init__(
        self, rows: pd.DataFrame, formula: Formula, *, family: Family, reml: bool, coder: Coder | None = None
    ) -> None:
        if reml and not family.is_linear:
            raise ModelError(f"A {family.name} model has no REML fit.", remedy="Leave REML off.")
        self.rows, self.formula, self.family, self.reml = rows, formula, family, reml
        self.coder = coder or Coder(formula)
        self.y = self.coder.response(rows)
        self.design = self.coder.design(rows)
        with one_thread():
            self.scaling = Scaling(self.design, family=family, reml=reml)
        self._check()

    def without(self, names: Collection[str]) -> "Model":
        """The same model with these coefficients held at zero."""
        other = copy.copy(self)
        estimable = [i in self.scaling.kept and name not in names for i, name in enumerate(self.design.names)]
        other.design = replace(self.design, X=self.design.X * estimable)
        other.scaling = Scaling(other.design, family=self.family, reml=self.reml)
        return other

    def estimate(
        self, estimator: Estimator, y: np.ndarray | None = None, *, inference: bool = True
    ) -> tuple[Estimate, bool]:
        """The estimate in the user's units, and whether it is singular."""
        y = self.y if y is None else y
        try:
            with one_thread():
                scaled = estimator(self.scaling.problem(y, inference=inference))
                return self.scaling.restore(scaled, y), scaled.singular
        except np.linalg.LinAlgError:
            raise ModelError(
                f"The model {self.formula.text!r} has no maximum: it can reproduce the response exactly.",
                remedy="Check that the response varies within groups, or use fewer terms.",
            ) from None

    def _check(self) -> None:
        n = len(self.y)
        self.family.check(self.y, str(self.formula.response))
        if n <= len(self.scaling.kept):
            raise ModelError(f"{n} rows are too few for this many fixed effects.", remedy="Use fewer terms.")
        for block in self.design.blocks:
            if len(block.levels) < 2:
                raise ModelError(f"{block.group} has only one level.", remedy="Remove its random effects.")
            if self.family.is_linear and len(block.levels) * len(block.names) >= n:
                raise ModelError(
                    f"There are {len(block.levels) * len(block.names):,} random effects by {block.group} for "
                    f"{n:,} rows, so they cannot be told from the residuals.",
                    remedy="Remove that term or its slopes.",
                )
