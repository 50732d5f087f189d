"""Warnings about models that would overstate the evidence."""

from wordcost.core.columns import lag_name, lag_of
from wordcost.core.errors import warn
from wordcost.models.formula.algebra import Term, Terms, term_text
from wordcost.models.formula.terms import Formula
from wordcost.study.data.join import REGION_ID, Join


def advise_slopes(name: str, formula: Formula, slopes: list[Term], group: str) -> None:
    """A tested term needs a slope by each group that it varies within."""
    own = [random.effects for random in formula.random if random.group == (group,)]
    if lacking := [term_text(term) for term in slopes if not any(term in effects for effects in own)]:
        warn(
            f"The model {name!r} has no slope by {group} for {', '.join(lacking)}, "
            f"which overstates the evidence. Set {group}_slopes = true."
        )


def advise_same_random(name: str, formula: Formula, reference: Formula) -> None:
    """A test of predictors needs the same random effects on both sides."""
    if set(formula.random) != set(reference.random):
        warn(
            f"The model {name!r} differs from its reference in random effects too, so its test is not one of its "
            'predictors alone. Give both the same, or set participant_slopes = "per_comparison".'
        )


def advise_intercepts(name: str, formula: Formula, terms: list[Term], join: Join) -> None:
    """A predictor of words needs an intercept by region."""
    groups = [set(term.group) for term in formula.random if term.effects.intercept]
    of_words = any(join.spills_over(lag_of(column)[0]) for column in Terms(False, tuple(terms)).columns)
    if of_words and not any(REGION_ID in group or {"text_id", "position"} <= group for group in groups):
        warn(f"The model {name!r} has no intercept by region, which overstates the evidence. Add (1 | {REGION_ID}).")


def advise_baseline(baseline: Formula, formulas: dict[str, Formula]) -> None:
    """A lagged predictor needs the same lags of length and frequency."""
    controlled = baseline.fixed.columns
    lags = {lag_of(name)[1] for formula in formulas.values() for name in formula.fixed.columns} - {0}
    wanted = [lag_name(name, k) for k in sorted(lags) for name in ("length", "log_frequency") if name in controlled]
    if lacking := [name for name in wanted if name not in controlled]:
        warn(f"The baseline lacks {', '.join(lacking)}, so a lagged predictor may take credit for them.")
