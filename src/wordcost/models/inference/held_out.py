"""How much better one model predicts rows that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, warn
from wordcost.core.execution import Execution, check_seed
from wordcost.models.engines import Engine, load_engine
from wordcost.models.families import FamilyName, family_named
from wordcost.models.fit.fitted import linear_predictor
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.model import row_scale
from wordcost.models.fit.rows import Table, complete_rows, opened
from wordcost.models.formula.algebra import Term, Terms, is_smooth, term_text
from wordcost.models.formula.terms import Formula, parse_formula
from wordcost.models.inference.comparison import check_formulas
from wordcost.models.inference.paired import clustered_variance

_RARE = 0.02
_EXACT_UNITS = 16
_PERMUTATIONS = 9999


@dataclass(frozen=True)
class HeldOutGain:
    """`gain` is in nats for each row. `smallest_p` is the least that `p_value` could have been with `n_units` units.

    `std_error` is over the units that were held out, and `participant_std_error` over participants, if they are known.
    """

    gain: float
    std_error: float
    p_value: float
    smallest_p: float
    n_units: int
    n_folds: int
    converged: bool
    participant_std_error: float | None = None


@dataclass(frozen=True)
class Scores:
    """Each row's log-likelihood under the fit to the other folds, and whether all those fits converged."""

    values: np.ndarray
    converged: bool


@dataclass(frozen=True)
class Folds:
    """Each row's unit, which is never split, and each row's fold."""

    units: np.ndarray
    folds: np.ndarray

    @classmethod
    def of(cls, units: np.ndarray, n_folds: int, *, shuffle: bool, seed: int) -> "Folds":
        """Deal units numbered from 0 into folds: at random, or in runs as R's `cut(1:n, k)` makes them."""
        n = int(units.max()) + 1
        if min(n, n_folds) < 2:
            raise ModelError(
                f"Held-out gain needs at least two units and two folds; there are {n} and {n_folds}.",
                remedy="Hold out smaller units, such as sentences.",
            )
        k = min(n_folds, n)
        fold = (
            np.random.default_rng(seed).permutation(n) % k
            if shuffle
            else np.maximum(-(-np.arange(n) * k // (n - 1)), 1) - 1
        )
        return cls(units, fold[units])


def is_trace_of(slope: Term, terms: Terms) -> bool:
    """Whether a random effect is that of one of the terms. A smooth's are its variables' slopes and curves."""
    own = [(node,) for term in terms.terms if is_smooth(term) for node in term[0].arguments]
    return ((slope[0].children[0],) if is_smooth(slope) else slope) in Terms(False, (*terms.terms, *own))


def without_slopes(formulas: Sequence[Formula], terms: Sequence[Term]) -> list[Formula]:
    """The formulas for the gain of these terms' average effects.

    In the reference, each reader's slope would predict with the term all the same. In the model alone, it would give
    a gain whenever readers differ, though the average effect were zero.
    """
    gone = Terms(False, tuple(terms))
    return [formula.keeping_slopes(lambda slope: slope not in gone) for formula in formulas]


def held_out_scores(rows: pd.DataFrame, formula: Formula, fitter: Fitter, folds: Folds, execution: Execution) -> Scores:
    """Fit to all folds but one, and score that one, for each in turn."""
    masks = [folds.folds == fold for fold in np.unique(folds.folds)]
    results = execution.map(partial(_score_fold, rows, formula, fitter), masks, "Folds")
    scores = np.empty(len(rows))
    for mask, (values, _) in zip(masks, results, strict=True):
        scores[mask] = values
    return Scores(scores, all(converged for _, converged in results))


def _score_fold(rows: pd.DataFrame, formula: Formula, fitter: Fitter, held: np.ndarray) -> tuple[np.ndarray, bool]:
    try:
        model = fitter.model(rows[~held], formula)
        estimate, _ = model.estimate(fitter.estimator, inference=False)
        tested = _without_rare_levels(rows[held], rows[~held], formula)
        mean, unseen = linear_predictor(model.coder, model.scaling.kept, estimate, tested)
    except ModelError as error:
        raise ModelError(f"With one fold held out: {error.cause}", remedy="Hold out smaller units.") from None
    y, scale = model.coder.response(rows[held]), row_scale(model.family, estimate, model.coder, tested)
    return model.family.predictive_density(y, mean, unseen, scale), estimate.converged


def _without_rare_levels(held: pd.DataFrame, fitted: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """A rare level, such as a word class, may occur in one fold only. It is then scored as the commonest."""
    for name in {variable.name for variable in formula.fixed.variables}:
        if held[name].dtype.kind == "O" and 0 < (is_new := ~held[name].isin(fitted[name].unique())).mean() <= _RARE:
            held = held.assign(**{name: held[name].mask(is_new, fitted[name].mode()[0])})
    return held


def judge_gain(
    baseline: Scores, model: Scores, folds: Folds, seed: int, participants: np.ndarray | None
) -> HeldOutGain:
    """A paired permutation test that swaps the two models over whole units.

    It is one-sided: a useless predictor makes held-out predictions worse on average, not equally good.
    """
    gains = model.values - baseline.values
    totals = np.bincount(folds.units, gains)
    n, observed = len(totals), totals.sum() - 1e-9 * np.abs(totals).sum()
    if n <= _EXACT_UNITS:
        signs = 1 - 2 * (np.arange(2**n)[:, None] >> np.arange(n) & 1)
        count, trials = int((signs @ totals >= observed).sum()), 2**n
    else:
        random, batch = np.random.default_rng(seed), 99
        draws = (random.integers(0, 2, (batch, n), dtype=np.int8) for _ in range(_PERMUTATIONS // batch))
        count, trials = (
            1 + sum(int(((1 - 2 * d) @ totals >= observed).sum()) for d in draws),
            _PERMUTATIONS + 1,
        )
    return HeldOutGain(
        gain=float(gains.mean()),
        std_error=clustered_variance(gains, folds.units) ** 0.5,
        p_value=count / trials,
        smallest_p=1 / trials,
        n_units=n,
        n_folds=len(np.unique(folds.folds)),
        converged=baseline.converged and model.converged,
        participant_std_error=None
        if participants is None or not participants.any()
        else clustered_variance(gains, participants) ** 0.5,
    )


def held_out_gain(
    table: Table,
    baseline: str,
    model: str,
    *,
    by: str | None = "text_id",
    folds: int = 10,
    shuffle: bool = True,
    engine: Engine = "native",
    family: FamilyName = "gaussian",
    seed: int = 0,
    jobs: int = 1,
    participant: str = "participant",
    weights: str | None = None,
    dispersion: str | None = None,
) -> HeldOutGain:
    """The mean gain in held-out log-likelihood of the formula `model` over `baseline`, with a permutation test.

    Args:
        table: A data frame, or the path of a table.
        baseline: The formula to gain over. Its random slopes for terms that only `model` has are left out of both.
        model: The formula to test.
        by: Rows that share a value of this column stay together. With None each row stands alone.
        folds: How many parts are held out in turn.
        shuffle: Whether units are dealt into folds at random, or in runs in the table's order.
        engine: `native`, `statsmodels` or `pymer4`.
        family: As for `fit`.
        seed: Fixes the folds and the permutations.
        jobs: How many processes to use; -1 for one on each core.
        participant: The column for `participant_std_error`, if the formulas use it.
        weights: As for `fit`.
        dispersion: As for `fit`, in both models.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"x": range(24), "y": [x + x * x % 7 for x in range(24)], "text_id": list("abcd") * 6})
    >>> held_out_gain(table, "y ~ 1", "y ~ x").p_value
    0.0625
    """
    formulas = [parse_formula(text).given(weights, dispersion) for text in (baseline, model)]
    check_formulas(formulas)
    table, formulas = opened(table, formulas)
    tested = Terms(False, tuple(formulas[1].beyond(formulas[0])))
    if traces := [slope for term in formulas[0].random for slope in term.effects.terms if is_trace_of(slope, tested)]:
        warn(
            f"The baseline's random slopes for {', '.join(dict.fromkeys(map(term_text, traces)))} are left out of both "
            "models, since with them it would predict from what is being tested."
        )
        formulas = without_slopes(formulas, traces)
    check_seed(seed)
    fitter = Fitter(engine, load_engine(engine), family_named(family))
    rows = complete_rows(table, formulas, [by] if by else [])
    split = Folds.of(pd.factorize(rows[by])[0] if by else np.arange(len(rows)), folds, shuffle=shuffle, seed=seed)
    small, large = (held_out_scores(rows, formula, fitter, split, Execution(jobs)) for formula in formulas)
    result = judge_gain(small, large, split, seed, pd.factorize(rows[participant])[0] if participant in rows else None)
    if not result.converged:
        warn("The fit to at least one fold did not converge, so the held-out gain may be wrong.")
    return result
