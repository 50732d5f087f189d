"""Where a model's gain falls among those of placebos: the same model, with its tested predictors shuffled."""

from functools import partial
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field, StrictBool
from scipy import special

from wordcost.core.errors import ModelError, muted, warn
from wordcost.core.fingerprints import table_digest
from wordcost.models.engines import load_engine
from wordcost.models.engines.problem import Estimate
from wordcost.models.fit.fitting import Fitter
from wordcost.models.formula.terms import Formula
from wordcost.report.checks.placebo import PlaceboRow, PlaceboSection
from wordcost.report.style.wording import ALPHA
from wordcost.study.checks.check import Check
from wordcost.study.data.shuffling import Placebos
from wordcost.study.plan.plan import Plan
from wordcost.study.stages.fitted import FittedAnalysis
from wordcost.study.stages.pairs import Pair

_USUAL_NUMBER = 200


class Placebo(Check):
    """`placebo` is true, or the number of placebos for each model."""

    section: ClassVar = PlaceboSection()
    placebo: StrictBool | Annotated[int, Field(ge=19, le=10_000)] = False

    def is_wanted(self) -> bool:
        return bool(self.placebo)

    def has_work(self, plan: Plan) -> bool:
        return bool(plan.tested)

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[PlaceboRow]:
        rows = []
        for pair in analysis.own_pairs.values():
            kept = pair.reference._fitted.formula.fixed.variables
            if pair.test().larger != pair.model:
                warn(f"The model {pair.model!r} does not extend {pair.against!r}, so it has no placebo.")
            elif variables := [one for one in pair.fit._fitted.formula.fixed.variables if one not in kept]:
                rows += self._rows(pair, Placebos(variables, kept, analysis.selection, analysis.rows), analysis)
            else:
                warn(f"The model {pair.model!r} adds no predictor that {pair.against!r} lacks, so it has no placebo.")
        return rows

    def _rows(self, pair: Pair, placebos: Placebos, analysis: FittedAnalysis) -> list[PlaceboRow]:
        n, random = _USUAL_NUMBER if self.placebo is True else int(self.placebo), np.random.default_rng(analysis.seed)
        drawn, formulas = (
            [placebos.draw(random) for _ in range(n)],
            (pair.reference._fitted.formula, pair.fit._fitted.formula),
        )
        real, df = pair.reference.aic - pair.fit.aic, pair.fit.n_parameters - pair.reference.n_parameters

        def compute() -> list[PlaceboRow]:
            fitter = Fitter(pair.fit.engine, load_engine(pair.fit.engine), analysis.plan.family)
            rows = analysis.rows[list(dict.fromkeys([*formulas[0].columns, *formulas[1].columns]))]
            values = {name for formula in formulas for name in formula.variables}
            # Groups are told apart faster by numbers than by their names.
            rows = rows.assign(**{name: pd.factorize(rows[name])[0] for name in rows if name not in values})
            outcomes = analysis.execution.map(
                partial(_chi_square, rows, placebos.rows, formulas, fitter, pair.reference._fitted.estimate),
                drawn,
                "Placebos",
            )
            statistics = np.array([outcome for outcome in outcomes if outcome is not None])
            if len(statistics) < n / 2:
                raise ModelError(
                    f"Only {len(statistics)} of {n} placebos could be fitted.", remedy="Use a simpler model."
                )
            gains = statistics - 2 * df
            return [
                PlaceboRow(
                    model=pair.model,
                    against=pair.against,
                    unit=placebos.unit,
                    n_placebos=len(gains),
                    aic_gain=real,
                    p_value=(1 + (gains >= real - 1e-6).sum()) / (1 + len(gains)),
                    share_significant=(special.chdtrc(df, statistics) < ALPHA).mean(),
                    gains=gains.round(3).tolist(),
                )
            ]

        about = (pair.model, pair.against, pair.reference.formula, [table_digest(one) for one in drawn])
        return self.remembered(PlaceboRow, pair.fit, about, compute)


def _chi_square(
    rows: pd.DataFrame,
    places: np.ndarray,
    formulas: tuple[Formula, Formula],
    fitter: Fitter,
    real: Estimate,
    placebo: pd.DataFrame,
) -> float | None:
    """Twice the placebo's gain in log-likelihood. The reference is refitted too, since it may have the slopes."""
    rows = rows.assign(**{name: values.array.take(places) for name, values in placebo.items()})
    try:
        with muted():
            reference = fitter.model(rows, formulas[0])
            small = reference.estimate(fitter.estimator, inference=False, near=reference.loosened(real))[0]
            # A placebo's coefficients are near zero, so they leave the variances much as they were.
            near = small if formulas[0].random == formulas[1].random else None
            large = fitter.model(rows, formulas[1]).estimate(fitter.estimator, inference=False, near=near)[0]
    except ModelError:
        return None
    return max(2 * (large.log_likelihood - small.log_likelihood), 0) if small.converged and large.converged else None
