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
from wordcost.models.engines.native.kenward_roger import check_kenward_roger, kenward_roger
from wordcost.models.engines.problem import Estimate
from wordcost.models.engines.scaling import Scaling
from wordcost.models.families import Family
from wordcost.models.formula.algebra import Terms
from wordcost.models.formula.design import Coder
from wordcost.models.formula.expression import Node, quote
from wordcost.models.formula.terms import INTERCEPT_ONLY, Formula, RandomTerm

_controller = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager[Any]:
    """One thread gives the same sums on any number of cores, and most of these matrices are too small for more."""
    return _controller().limit(limits=1, user_api="blas")


def row_scale(family: Family, estimate: Estimate, coder: Coder, table: pd.DataFrame) -> np.ndarray:
    """What the family needs for these rows beyond the linear predictor."""
    return family.scale(nuisance_of(family, estimate), coder.dispersion(table)[0], coder.weights(table))


def nuisance_of(family: Family, estimate: Estimate) -> np.ndarray:
    """A linear model without a dispersion formula has just its residual SD."""
    return np.log([estimate.sigma]) if family.is_linear and not len(estimate.nuisance) else estimate.nuisance


class Model:
    """`rows` must be complete. The design is kept, so that simulated responses are cheap to refit.

    With `adjusted`, its estimates have Kenward and Roger's covariance.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        formula: Formula,
        *,
        family: Family,
        reml: bool,
        adjusted: bool = False,
        coder: Coder | None = None,
    ) -> None:
        formula = _settled(formula, rows)
        check_family(formula, family, reml=reml)
        self.rows, self.formula, self.reml, self.adjusted = rows, formula, reml, adjusted
        self.coder = coder or Coder(formula, has_ratings=family.has_thresholds)
        self.y, self.weights = self.coder.response(rows), self.coder.weights(rows)
        self.family = family.fitted_to(self.y, self.weights, str(formula.response))
        self.design, (self.D, self.dispersion_names) = self.coder.design(rows), self.coder.dispersion(rows)
        with one_thread():
            self.scaling = Scaling(self.design, self.weights, self.D, family=self.family, reml=reml)
        self._check()

    def without(self, names: Collection[str]) -> "Model":
        """The same model with these coefficients held at zero."""
        other = copy.copy(self)
        estimable = [i in self.scaling.kept and name not in names for i, name in enumerate(self.design.names)]
        other.design = replace(self.design, X=self.design.X * estimable)
        other.scaling = Scaling(other.design, self.weights, self.D, family=self.family, reml=self.reml)
        return other

    def estimate(
        self, estimator: Estimator, y: np.ndarray | None = None, *, inference: bool = True, near: Estimate | None = None
    ) -> tuple[Estimate, bool]:
        """The estimate in the user's units, and whether it is singular.

        The search may start `near` the variances of a model with the same random effects. On ample data it then looks
        no further.
        """
        try:
            with one_thread():
                problem, units = self.scaling.problem(self.y if y is None else y, inference=inference)
                if self.adjusted:
                    check_kenward_roger(problem)
                near = near if near and self._has_blocks_of(near) else None
                scaled = estimator(replace(problem, start=units.relative_covariances(near)) if near else problem)
                scaled = kenward_roger(problem, scaled) if self.adjusted and inference else scaled
                return units.restore(scaled), scaled.is_singular(problem.blocks)
        except np.linalg.LinAlgError:
            raise ModelError(
                f"The model {self.formula.text!r} has no maximum: it can reproduce the response exactly.",
                remedy="Check that the response varies within groups, or use fewer terms.",
            ) from None

    def loosened(self, estimate: Estimate) -> Estimate:
        """Another model's estimate to start near, with every variance moved off zero, where a search would stick."""
        if not self._has_blocks_of(estimate):
            return estimate
        noises = [estimate.sigma**2 * len(block.levels) / (block.Z**2).sum(axis=0) for block in self.design.blocks]
        return replace(
            estimate, covariances=[S + np.diag(n / 8) for S, n in zip(estimate.covariances, noises, strict=True)]
        )

    def _has_blocks_of(self, estimate: Estimate) -> bool:
        return [len(matrix) for matrix in estimate.covariances] == [block.Z.shape[1] for block in self.design.blocks]

    def scale(self, estimate: Estimate) -> np.ndarray:
        """What the family needs for each row beyond the linear predictor."""
        return self.family.scale(nuisance_of(self.family, estimate), self.D, self.weights)

    def n_parameters(self, estimate: Estimate) -> int:
        """As lme4 counts them. A smooth counts its free coefficients and its smoothing parameters."""
        variances = sum(block.n_parameters for block in (*self.scaling.blocks, *self.scaling.smooths))
        return self.scaling.n_free + variances + len(nuisance_of(self.family, estimate))

    def _check(self) -> None:
        n = len(self.y)
        if n <= self.scaling.n_free:
            raise ModelError(f"There are too few rows ({n}) for this many fixed effects.", remedy="Use fewer terms.")
        for block in self.design.blocks:
            if len(block.levels) < 2:
                raise ModelError(f"{block.group} has only one level.", remedy="Remove its random effects.")
            n_effects = len(block.levels) * (len(block.names) if block.penalties is None else 1)
            if not self.family.is_discrete and n_effects >= n:
                raise ModelError(
                    f"There are {n_effects:,} random effects by {block.group} for {n:,} rows, so they cannot be told "
                    "from the residuals.",
                    remedy="Remove that term or its slopes.",
                )


def check_family(formula: Formula, family: Family, *, reml: bool = False) -> None:
    """Stop at what the family does not have."""
    model = f"A model of the {family.name} family"
    if reml and not family.is_linear:
        raise ModelError(f"A {family.name} model has no REML fit.", remedy="Leave REML off.")
    if formula.response.is_call("cbind") and family.weights != "numbers of trials":
        raise ModelError(f"{model} has one column for its response.", remedy="cbind() needs the binomial family.")
    if formula.weights and not family.weights:
        remedy = "Give one row for each observation. For what a count is out of, add offset(log(n))."
        raise ModelError(f"{model} takes no weights.", remedy=remedy)
    if formula.dispersion and not family.dispersion:
        remedy = "Leave it out, or use the gaussian, lognormal, gamma or negative_binomial family."
        raise ModelError(f"{model} has no dispersion to give a formula for.", remedy=remedy)
    if family.has_thresholds and not formula.fixed.intercept:
        raise ModelError(f"{model} has thresholds for its intercept.", remedy="Remove the 0 or - 1.")
    if family.link.name == "log" and formula.response.is_call("log", "log2", "log10"):
        remedy = f"Give the response as it was measured: {formula.response.children[0]}."
        raise ModelError(f"{model} takes the logarithm itself.", remedy=remedy)


def _settled(formula: Formula, rows: pd.DataFrame) -> Formula:
    """In `s(a, b, bs = "re")`, as in mgcv, a column of text is a factor."""

    def settled(term: RandomTerm) -> RandomTerm:
        names = [*term.effects.columns, *term.group]
        factors = [name for name in names if not pd.api.types.is_numeric_dtype(rows[name])]
        if not factors:
            remedy = f"Mark the factor, as in factor({quote(names[1])}), or write it as in lme4: {term}."
            raise ModelError(f'Both columns of s({", ".join(names)}, bs = "re") hold numbers.', remedy=remedy)
        slopes = tuple((Node("name", name),) for name in names if name not in factors)
        return RandomTerm(Terms(False, slopes) if slopes else INTERCEPT_ONLY, tuple(factors))

    if not any(term.unsettled for term in formula.random):
        return formula
    return formula.with_random(settled(term) if term.unsettled else term for term in formula.random)
