"""Fitting one model, or several on identical rows."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, warn
from wordcost.core.execution import ONE_CORE, Execution
from wordcost.models.engines import Engine, Estimator, load_engine
from wordcost.models.families import GAUSSIAN, Family, FamilyName, family_named
from wordcost.models.fit import diagnostics
from wordcost.models.fit.effects import infer_contrasts
from wordcost.models.fit.model import Model, one_thread
from wordcost.models.fit.result import Fit, Fitted, random_tables
from wordcost.models.fit.rows import Table, complete_rows
from wordcost.models.fit.signature import Signature
from wordcost.models.fit.simplify import next_step
from wordcost.models.formula.algebra import term_text
from wordcost.models.formula.terms import Formula, parse_formula


@dataclass(frozen=True)
class Fitter:
    """How to fit. A study passes an `estimator` that remembers its answers."""

    engine: str
    estimator: Estimator
    family: Family = GAUSSIAN
    reml: bool = False

    @classmethod
    def like(cls, fit: Fit) -> "Fitter":
        """The engine and family of an earlier fit, by maximum likelihood."""
        return cls(fit.engine, load_engine(fit.engine), fit._fitted.family)

    def model(self, rows: pd.DataFrame, formula: Formula) -> Model:
        """Bind a formula to complete rows."""
        return Model(rows, formula, family=self.family, reml=self.reml)

    def fit(self, rows: pd.DataFrame, formula: Formula) -> Fit:
        """Fit one formula to complete rows."""
        started = time.perf_counter()
        model = self.model(rows, formula)
        estimate, singular = model.estimate(self.estimator)
        seconds = time.perf_counter() - started
        with one_thread():
            spreads, inflation = diagnostics.spreads_and_inflation(model)
            separated = diagnostics.is_separated(model, estimate)
            marginal, conditional = diagnostics.r_squared(model, estimate)
        kept, has_sigma = model.scaling.kept, self.family.is_linear
        fixed = pd.DataFrame(
            {"term": [model.design.names[i] for i in kept]}
            | infer_contrasts(estimate, np.eye(len(kept)))
            | {"per_sd": estimate.beta * spreads, "vif": inflation}
        )
        blocks = [(block.group, block.names, block.levels) for block in model.design.blocks]
        random, correlations = random_tables(blocks, estimate)
        notes = diagnostics.describe(
            model, inflation, converged=estimate.converged, singular=singular, separated=separated
        )
        return Fit(
            formula=formula.text,
            engine=self.engine,
            family=self.family.name,
            reml=self.reml,
            n_rows=len(rows),
            log_likelihood=estimate.log_likelihood,
            n_parameters=len(fixed) + len(random) + len(correlations) + has_sigma,
            converged=bool(estimate.converged and not separated),
            singular=bool(singular),
            seconds=seconds,
            sigma=estimate.sigma if has_sigma else None,
            r2_marginal=marginal,
            r2_conditional=conditional,
            fixed=fixed,
            random=random,
            correlations=correlations,
            notes=tuple(notes),
            simplifications=(),
            _fitted=Fitted(
                formula,
                self.family,
                rows,
                model.coder,
                kept,
                fixed["term"].tolist(),
                [term_text(formula.fixed.terms[t]) if (t := model.design.terms[i]) >= 0 else None for i in kept],
                model.scaling.aliases(model.design.X),
                estimate,
                Signature.of(model),
                blocks,
            ),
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
            fitted = execution.map(partial(self.fit, rows), formulas.values(), "Models")
            fits = dict(zip(formulas, fitted, strict=True))
            step = next(filter(None, map(next_step, fits.values())), None) if simplify else None
            if step is None:
                return {name: replace(fit, simplifications=tuple(steps)) for name, fit in fits.items()}
            steps.append(step.description)
            formulas = {name: step.apply(formula) for name, formula in formulas.items()}


def fit_all(
    table: Table,
    formulas: Sequence[str] | Mapping[str, str],
    *,
    engine: Engine = "native",
    reml: bool = False,
    family: FamilyName = "gaussian",
    simplify: bool = False,
) -> dict[str, Fit]:
    """Fit several lme4-style formulas to identical rows: a row that any of them cannot use is left out of all.

    The fits are returned under the names given, or else as `model1`, `model2`, ...

    Args:
        table: A data frame, or the path of a table.
        formulas: A list, or a dictionary by name.
        engine: `native`, `statsmodels` or `pymer4`.
        reml: Whether to maximise the restricted likelihood, which cannot compare different fixed effects.
        family: `gaussian`, or `binomial` for a response of 0 and 1.
        simplify: Whether to remove random effects, from all the models alike, until none is singular.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"rt": [301, 318, 342, 359], "length": [2, 4, 6, 8]})
    >>> list(fit_all(table, {"none": "rt ~ 1", "length": "rt ~ length"}))
    ['none', 'length']
    """
    if isinstance(formulas, str) or not formulas:
        raise ModelError("fit_all takes several formulas.", remedy="Give a list, or a dictionary of named formulas.")
    named = formulas if isinstance(formulas, Mapping) else {f"model{i}": f for i, f in enumerate(formulas, 1)}
    parsed = {name: parse_formula(text) for name, text in named.items()}
    fitter = Fitter(engine, load_engine(engine), family_named(family), reml)
    fits = fitter.fit_all(complete_rows(table, list(parsed.values())), parsed, simplify=simplify)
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
) -> Fit:
    """Fit an lme4-style formula to a data frame or a file, by maximum likelihood unless `reml`.

    Args:
        table: A data frame, or the path of a table.
        formula: Such as `rt ~ x + (1 + x | participant)`.
        engine: `native`, `statsmodels` or `pymer4`.
        reml: Whether to maximise the restricted likelihood.
        family: `gaussian`, or `binomial` for a response of 0 and 1.
        simplify: Whether to remove random effects step by step until the fit converges and is not singular.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"rt": [301, 318, 342, 359], "length": [2, 4, 6, 8]})
    >>> fit(table, "rt ~ length").fixed["estimate"].round(1).tolist()
    [280.5, 9.9]
    """
    return fit_all(table, [formula], engine=engine, reml=reml, family=family, simplify=simplify)["model1"]
