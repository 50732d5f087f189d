"""Fitting one model, or several on identical rows."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, get_args

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, suggest, warn
from wordcost.core.execution import ONE_CORE, Execution
from wordcost.models.engines import Engine, Estimator, load_engine
from wordcost.models.engines.problem import Estimate
from wordcost.models.families import GAUSSIAN, Family, FamilyName, family_named
from wordcost.models.fit import diagnostics
from wordcost.models.fit.fitted import Fitted
from wordcost.models.fit.model import Model, nuisance_of, one_thread
from wordcost.models.fit.result import Fit
from wordcost.models.fit.rows import Table, complete_rows, opened
from wordcost.models.fit.signature import Signature
from wordcost.models.fit.simplify import next_step
from wordcost.models.fit.tables import Labels, nuisance_rows, random_tables
from wordcost.models.fit.wald_tests import infer_contrasts
from wordcost.models.formula.algebra import term_text
from wordcost.models.formula.terms import Formula, parse_formula

DegreesOfFreedom = Literal["satterthwaite", "kenward-roger"]


@dataclass(frozen=True)
class Fitter:
    """How to fit. A study passes an `estimator` that remembers its answers. `df` matters only with `reml`."""

    engine: str
    estimator: Estimator
    family: Family = GAUSSIAN
    reml: bool = False
    df: DegreesOfFreedom = "satterthwaite"

    @classmethod
    def like(cls, fit: Fit) -> "Fitter":
        """The engine and family of an earlier fit, by maximum likelihood."""
        return cls(fit.engine, load_engine(fit.engine), fit._fitted.family)

    def model(self, rows: pd.DataFrame, formula: Formula) -> Model:
        """Bind a formula to complete rows."""
        return Model(
            rows, formula, family=self.family, reml=self.reml, adjusted=self.reml and self.df == "kenward-roger"
        )

    def fit(self, rows: pd.DataFrame, formula: Formula) -> Fit:
        """Fit one formula to complete rows."""
        started = time.perf_counter()
        model = self.model(rows, formula)
        estimate, singular = model.estimate(self.estimator)
        seconds, formula = time.perf_counter() - started, model.formula
        with one_thread():
            spreads, inflation = diagnostics.spreads_and_inflation(model)
            separated = diagnostics.is_separated(model, estimate)
            marginal, conditional = diagnostics.r_squared(model, estimate)
            fitted = _kept(model, estimate)
        shown = fitted.shown
        fixed = pd.DataFrame(
            {"term": [fitted.names[i] for i in shown]}
            | infer_contrasts(estimate, np.eye(len(fitted.names))[shown])
            | {"per_sd": estimate.beta[shown] * spreads[shown], "vif": inflation[shown]}
        )
        random, correlations = random_tables(fitted.blocks, estimate)
        notes = diagnostics.describe(
            model, inflation, converged=estimate.converged, singular=singular, separated=separated
        )
        dispersion = nuisance_of(self.family, estimate)
        return Fit(
            formula=formula.text,
            engine=self.engine,
            family=self.family.name,
            reml=self.reml,
            n_rows=len(rows),
            log_likelihood=estimate.log_likelihood,
            n_parameters=model.n_parameters(estimate),
            converged=bool(estimate.converged and not separated),
            singular=bool(singular),
            seconds=seconds,
            sigma=self.family.sigma(float(np.exp(dispersion[0]))) if len(dispersion) == 1 else None,
            r2_marginal=marginal,
            r2_conditional=conditional,
            fixed=fixed,
            random=random,
            correlations=correlations,
            notes=(*notes, *([] if separated else diagnostics.of_the_family(model, estimate))),
            simplifications=(),
            _fitted=fitted,
            weights=formula.weights,
            dispersion_formula=f"~ {formula.dispersion}" if formula.dispersion else None,
            df_method="kenward-roger" if estimate.unadjusted else "satterthwaite" if estimate.jacobians else None,
        )

    def fit_all(
        self,
        rows: pd.DataFrame,
        formulas: Mapping[str, Formula],
        *,
        simplify: bool = False,
        execution: Execution = ONE_CORE,
    ) -> dict[str, Fit]:
        """Fit each formula. A simplification applies to all, so that they stay comparable."""
        steps: list[str] = []
        while True:
            # The first model that needs a step decides it, and then the others' fits would be thrown away.
            every = list(formulas.values())
            fitted = [self.fit(rows, every[0])] if simplify and execution == ONE_CORE else []
            if not any(map(next_step, fitted)):
                fitted += execution.map(partial(self.fit, rows), every[len(fitted) :], "Models")
            fits = dict(zip(formulas, fitted, strict=False))
            step = next(filter(None, map(next_step, fits.values())), None) if simplify else None
            if step is None:
                return {name: replace(fit, simplifications=tuple(steps)) for name, fit in fits.items()}
            steps.append(step.description)
            formulas = {name: step.apply(formula) for name, formula in formulas.items()}


def _kept(model: Model, estimate: Estimate) -> Fitted:
    design, kept, terms = model.design, model.scaling.kept, model.formula.fixed.terms
    hidden = {column for smooth in design.smooths for column in smooth.columns}
    hidden |= {0} if model.family.has_thresholds else set()
    return Fitted(
        formula=model.formula,
        family=model.family,
        rows=model.rows,
        coder=model.coder,
        kept=kept,
        names=[design.names[i] for i in kept],
        sources=[term_text(terms[design.terms[i]]) if design.terms[i] >= 0 else None for i in kept],
        aliases=model.scaling.aliases(design.X),
        estimate=estimate,
        signature=Signature.of(model),
        blocks=list(map(Labels.of, design.blocks)),
        shown=[place for place, column in enumerate(kept) if column not in hidden],
        smooths=design.smooths,
        nuisance_rows=nuisance_rows(model, estimate) if len(estimate.nuisance) or model.family.has_thresholds else [],
    )


def fit_all(
    table: Table,
    formulas: Sequence[str] | Mapping[str, str],
    *,
    engine: Engine = "native",
    reml: bool = False,
    family: FamilyName = "gaussian",
    simplify: bool = False,
    weights: str | None = None,
    dispersion: str | None = None,
    df: DegreesOfFreedom = "satterthwaite",
) -> dict[str, Fit]:
    """Fit several lme4-style formulas to identical rows: a row that any of them cannot use is left out of all.

    The fits are returned under the names given, or else as `model1`, `model2`, ...

    Args:
        table: A data frame, or the path of a table.
        formulas: A list, or a dictionary by name.
        engine: `native`, `statsmodels` or `pymer4`.
        reml: Whether to maximise the restricted likelihood, which cannot compare different fixed effects.
        family: `gaussian`, `lognormal`, `gamma`, `binomial`, `poisson`, `negative_binomial` or `ordinal`.
        simplify: Whether to remove random effects, from all the models alike, until none is singular.
        weights: A column of precisions; for a binomial share, of the numbers of trials.
        dispersion: A formula such as `~ group`, for the logarithm of the residual SD, the shape or the size.
        df: `satterthwaite`, or with `reml`, `kenward-roger`.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"rt": [301, 318, 342, 359], "length": [2, 4, 6, 8]})
    >>> list(fit_all(table, {"none": "rt ~ 1", "length": "rt ~ length"}))
    ['none', 'length']
    """
    if isinstance(formulas, str) or not formulas:
        raise ModelError("fit_all takes several formulas.", remedy="Give a list, or a dictionary of named formulas.")
    named = formulas if isinstance(formulas, Mapping) else {f"model{i}": f for i, f in enumerate(formulas, 1)}
    parsed = {name: parse_formula(text).given(weights, dispersion) for name, text in named.items()}
    if df not in get_args(DegreesOfFreedom):
        raise ModelError(f"Unknown degrees of freedom {df!r}.", remedy=suggest(df, get_args(DegreesOfFreedom)))
    if df == "kenward-roger" and not reml:
        raise ModelError("Kenward-Roger's adjustment is of a REML fit.", remedy="Add --reml, or reml=True.")
    fitter = Fitter(engine, load_engine(engine), family_named(family), reml, df)
    table, bound = opened(table, list(parsed.values()))
    fits = fitter.fit_all(complete_rows(table, bound), dict(zip(named, bound, strict=True)), simplify=simplify)
    for name, one in fits.items():
        for note in one.notes:
            warn(f"{name}: {note}" if len(fits) > 1 else note)
    return fits


def fit(
    table: Table,
    formula: str,
    *,
    engine: Engine = "native",
    reml: bool = False,
    family: FamilyName = "gaussian",
    simplify: bool = False,
    weights: str | None = None,
    dispersion: str | None = None,
    df: DegreesOfFreedom = "satterthwaite",
) -> Fit:
    """Fit an lme4-style formula to a data frame or a file, by maximum likelihood unless `reml`.

    Args:
        table: A data frame, or the path of a table.
        formula: Such as `rt ~ x + (1 + x | participant)`.
        engine: `native`, `statsmodels` or `pymer4`.
        reml: Whether to maximise the restricted likelihood.
        family: `gaussian`, `lognormal`, `gamma`, `binomial`, `poisson`, `negative_binomial` or `ordinal`.
        simplify: Whether to remove random effects step by step until the fit converges and is not singular.
        weights: A column of precisions; for a binomial share, of the numbers of trials.
        dispersion: A formula such as `~ group`, for the logarithm of the residual SD, the shape or the size.
        df: `satterthwaite`, or with `reml`, `kenward-roger`.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"rt": [301, 318, 342, 359], "length": [2, 4, 6, 8]})
    >>> fit(table, "rt ~ length").fixed["estimate"].round(1).tolist()
    [280.5, 9.9]
    """
    return fit_all(
        table,
        [formula],
        engine=engine,
        reml=reml,
        family=family,
        simplify=simplify,
        weights=weights,
        dispersion=dispersion,
        df=df,
    )["model1"]
