"""The effect of condition that a predictor's cost on the fillers predicts, beside the one observed."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import special

from wordcost.core.errors import ModelError, warn
from wordcost.core.options import OptionError
from wordcost.predictors.lexical import LEXICAL
from wordcost.report.checks.prediction import PredictionRow, PredictionSection
from wordcost.study.checks.check import Check
from wordcost.study.data.conditions import check_conditions
from wordcost.study.data.join import Join
from wordcost.study.data.response import response
from wordcost.study.plan.plan import Plan
from wordcost.study.prediction.choosing import every_word, filler_flags
from wordcost.study.prediction.differences import Conditions, Uncertain
from wordcost.study.prediction.fillers import FillerModel
from wordcost.study.spec.settings import Exclusions, Names, Values
from wordcost.study.stages.fitted import FittedAnalysis


class Prediction(Check):
    """`prediction` names predictors, each with a model of its own. `fillers` has the values that mark the fillers."""

    section: ClassVar = PredictionSection()
    prediction: Names = []
    fillers: dict[str, Values] = {}

    def is_wanted(self) -> bool:
        return bool(self.prediction)

    def prepare(self, plan: Plan) -> None:
        if self.prediction and plan.word_means:
            cause = "A prediction needs each participant's own rows."
            raise OptionError(cause, remedy="Give those, and do not average.", keys=("analysis", "prediction"))

    def check_corpus(self, join: Join) -> None:
        keys = ("analysis", "fillers" if self.fillers else "prediction")
        if not self.prediction:
            if self.fillers:
                raise OptionError("fillers is for prediction.", remedy="Name a predictor in prediction.", keys=keys)
            return
        words = every_word(join)
        for name in (*self.prediction, *LEXICAL):
            words.check(name, ("analysis", "prediction"))
            if name not in words.predictors and not words.describes_words(name):
                cause = f"{name} is not a number for each word."
                raise OptionError(cause, remedy="Name one, such as a surprisal.", keys=("analysis", "prediction"))
        try:
            check_conditions(Exclusions(where=self.fillers), words, keys)
        except OptionError as error:
            raise OptionError(error.cause, remedy=error.remedy, keys=keys) from None
        if not filler_flags(words, self.fillers, join.shared.factors).any():
            remedy = (
                'Leave their condition empty, or say what marks them, as in fillers = { kind = "filler" }. '
                "For raw files, set keep_fillers = true."
            )
            raise OptionError("The corpus has no fillers.", remedy=remedy, keys=keys)

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[PredictionRow]:
        _check_additive(analysis)
        models = {name: FillerModel.of(analysis, name, self.fillers) for name in dict.fromkeys(self.prediction)}
        return [row for name, model in models.items() for row in _rows(analysis, name, model)]


def _check_additive(analysis: FittedAnalysis) -> None:
    measure, join = analysis.plan.measure, analysis.selection.join
    if measure.kind not in ("duration", "amplitude") or measure.name not in join.shared.readings:
        raise ModelError(f"{measure.name} is not a time or an amplitude for each word.")
    is_of_words = measure.combine in ("sum", "mean") and not measure.absent_is_zero and join.corpus.fixations is None
    if ((join.words.sizes > 1).any() and not is_of_words) or join.regions.by_character or join.regions.grow:
        cause = f"In these regions {measure.name} is not the sum or the mean of a value for every word."
        raise ModelError(cause, remedy="Use regions of one word.")


def _predictable(analysis: FittedAnalysis, columns: np.ndarray) -> np.ndarray:
    """Whole items leave, so that the conditions still have the same ones."""
    items = analysis.rows["item" if "item" in analysis.rows else "text_id"]
    lacking = items[np.isnan(columns).any(axis=1)].unique()
    kept = ~items.isin(lacking).to_numpy()
    if not kept.any():
        remedy = "The first words of a text have no earlier words: lower spillover, or analyse later regions."
        raise ModelError("Every item lacks a value that the prediction needs.", remedy=remedy)
    if len(lacking):
        warn(f"The prediction leaves out {len(lacking):,} items, in which a word or an earlier one lacks a value.")
    return kept


def _rows(analysis: FittedAnalysis, predictor: str, model: FillerModel) -> Iterator[PredictionRow]:
    columns, beta = model.columns(analysis), model.fit._fitted.estimate.beta
    kept = _predictable(analysis, columns)
    columns, conditions = columns[kept], Conditions.of(analysis, kept)
    # The study may analyse residual times, but what the fillers predict is the time as it was recorded.
    selection = analysis.selection
    values = response(selection.measure, selection.join).to_numpy(dtype=float)[selection.used][kept]
    as_read, unexplained = conditions.fit(values), conditions.fit(values - columns @ beta)
    converged = all(fit.converged for fit in (model.fit, as_read, unexplained))
    shared = {"predictor": predictor, "converged": converged}
    about = {"formula": model.fit.formula, "n_texts": model.n_texts, "n_rows": model.fit.n_rows, "ledger": model.ledger}
    cost = Uncertain.of(model.fit, model.is_own * 1.0)
    yield PredictionRow.model_validate(shared | about | {"kind": "cost"} | _interval(cost))
    for label, weights in conditions.differences():
        observed, (difference, deviations) = (
            conditions.observed(as_read, weights),
            conditions.over_items(columns, weights),
        )
        alone, whole = (Uncertain.of(model.fit, difference * mask) for mask in (model.is_own, 1))
        by_item = [
            (float(((deviations @ (beta * mask)) ** 2).sum()), len(deviations) - 1) for mask in (model.is_own, 1)
        ]
        found = {
            "observed": observed,
            "predicted": Uncertain(whole.estimate, [*whole.parts, by_item[1]]),
            "alone": Uncertain(alone.estimate, [*alone.parts, by_item[0]]),
            # Items that are predicted to differ more may do so, so the two estimates' variances do not simply add.
            "gap": Uncertain(
                observed.estimate - whole.estimate, conditions.observed(unexplained, weights).parts + whole.parts
            ),
        }
        for kind, one in found.items():
            yield PredictionRow.model_validate(shared | {"kind": kind, "difference": label} | _interval(one))


def _interval(one: Uncertain) -> dict[str, float]:
    """With Welch and Satterthwaite's degrees of freedom for a sum of variances."""
    variances, freedoms = pd.DataFrame(one.parts).to_numpy().T
    error = float(np.sqrt(variances.sum()))
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = float(error**4 / (variances**2 / freedoms).sum())
    margin = error and error * float(special.stdtrit(min(freedom, 1e12), 0.975))
    ends = {"lower": one.estimate - margin, "upper": one.estimate + margin}
    return {"estimate": one.estimate, "std_error": error, "df": freedom} | ends
