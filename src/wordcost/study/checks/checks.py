"""What a study can ask for beyond the comparison: held-out gain, a second engine, splines, simulations."""

import logging
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.columns import lag_of
from wordcost.core.errors import ModelError, warn
from wordcost.core.fingerprints import table_digest
from wordcost.core.progress import track
from wordcost.core.storage import digest
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit, records
from wordcost.models.formula.expression import quote
from wordcost.models.inference import contributions, simulation
from wordcost.models.inference.held_out import Folds, held_out_scores, judge_gain
from wordcost.study.plan.planning import Plan
from wordcost.study.spec.settings import AnalysisOptions
from wordcost.study.stages.cache import CachedEngine, remember_json
from wordcost.study.stages.pairs import Pair

log = logging.getLogger("wordcost")
Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Checks:
    """The fitted models of one analysis, and how to fit more."""

    plan: Plan
    options: AnalysisOptions
    fitter: Fitter
    fits: dict[str, Fit]
    rows: pd.DataFrame
    chosen: str
    seed: int
    jobs: int

    def run(self, pairs: list[Pair]) -> dict[str, Rows]:
        """Each check's rows, which are empty if it was not asked for."""
        options = self.options
        wanted = {
            "held_out": (options.held_out, lambda: self._held_out(pairs)),
            "unique_contributions": (options.unique_contributions, self._unique),
            "linearity": (options.linearity, self._linearity),
            "bootstrap": (options.bootstrap, self._bootstrap),
            "power": (options.power, self._power),
            "engine_check": (options.check_engine, self._second_engine),
        }
        results: dict[str, Rows] = {name: [] for name in wanted}
        for name, (asked, check) in wanted.items():
            if asked:
                log.info("  %s", name.replace("_", " "))
                try:
                    results[name] = check()
                except ModelError as error:  # The comparison stands without it.
                    warn(f"{name} could not be computed. {error}")
        return results

    def _held_out(self, pairs: list[Pair]) -> Rows:
        unit = self.options.held_out_unit
        size = {"text": np.inf, "sentence": 1}.get(str(unit), unit)
        # The versions of an experiment's item are nearly the same text, so they are held out together.
        whole = "item" if "item" in self.rows and unit == "text" else "text_id"
        units = self.rows.groupby([whole, (self.rows["sentence"] - 1) // size]).ngroup().to_numpy()
        folds = Folds.of(units, self.options.folds, shuffle=True, seed=self.seed)
        formulas = {fit.formula: fit._fitted.formula for pair in pairs for fit in (pair.reference, pair.fit)}
        scores = {
            text: held_out_scores(self.rows, formula, self.fitter, folds, self.jobs)
            for text, formula in track(formulas.items(), "Held-out gain")
        }
        return [
            {"model": pair.model, "against": pair.against}
            | asdict(judge_gain(scores[pair.reference.formula], scores[pair.fit.formula], folds, self.seed))
            for pair in pairs
        ]

    def _unique(self) -> Rows:
        largest = max(self.fits, key=lambda name: (len(self.fits[name].fixed), self.fits[name].n_parameters))
        return records(contributions.drop_each(self.fits[largest], self.fitter, None).assign(model=largest))

    def _linearity(self) -> Rows:
        rows: Rows = []
        for model in self.plan.tested:
            lines, done = contributions.linear_terms(self.fits[model]), [row["predictor"] for row in rows]
            new = [name for name in self.plan.predictors(model) if name in lines and name not in done]
            rows += records(contributions.bend_each(self.fits[model], self.fitter, new).assign(model=model))
        return rows

    def _bootstrap(self) -> Rows:
        fit = self.fits[self.chosen]
        return remember_json(
            self._key("bootstrap", fit),
            lambda: records(
                simulation.bootstrap(fit, n=self.options.simulations, seed=self.seed, jobs=self.jobs).assign(
                    model=self.chosen
                )
            ),
        )

    def _power(self) -> Rows:
        return [self._power_for(predictor, effect) for predictor, effect in self.options.power.items()]

    def _power_for(self, predictor: str, effect: float) -> dict[str, Any]:
        """The test is the study's own: of the predictor with its lags, which are given no effect."""
        model = next(name for name, fit in self.fits.items() if predictor in fit._fitted.formula.fixed.columns)
        fit = self.fits[model]
        lags = [
            quote(name)
            for name in fit._fitted.formula.fixed.columns
            if lag_of(name)[0] == predictor and lag_of(name)[1] >= 0
        ]
        effects = {name: 0.0 for name in lags if name in set(fit.fixed["term"])} | {quote(predictor): effect}
        result = remember_json(
            self._key(repr(effects), fit),
            lambda: asdict(simulation.power(fit, effects, n=self.options.simulations, seed=self.seed, jobs=self.jobs)),
        )
        return {"model": model, "predictor": predictor, "effect": effect} | result

    def _key(self, task: str, fit: Fit) -> str:
        settings = (
            task,
            self.chosen,
            fit.formula,
            fit.engine,
            fit.family,
            self.options.simulations,
            self.seed,
        )
        return digest(repr(settings), table_digest(self.rows[fit._fitted.formula.columns]))

    def _second_engine(self) -> Rows:
        engine, first = str(self.options.check_engine), self.fits[self.chosen]
        second = replace(self.fitter, engine=engine, estimator=CachedEngine(engine)).fit(
            self.rows, first._fitted.formula
        )
        likelihood = second.log_likelihood - first.log_likelihood
        estimates = float(((second.fixed["estimate"] - first.fixed["estimate"]).abs() / first.fixed["std_error"]).max())
        agrees = abs(likelihood) < 0.01 and estimates < 0.01
        if not agrees:
            warn(f"The {engine} engine does not agree with {first.engine} on the model {self.chosen!r}.")
        row = {"model": self.chosen, "engine": engine, "log_likelihood": second.log_likelihood}
        row |= {"log_likelihood_difference": likelihood, "estimate_difference": estimates}
        return [row | {"agrees": agrees, "converged": second.converged, "singular": second.singular}]
