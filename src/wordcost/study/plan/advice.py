"""Warnings about models that would overstate the evidence."""

import pandas as pd

from wordcost.core.columns import Variable
from wordcost.core.errors import warn
from wordcost.models.formula.algebra import Terms, term_text
from wordcost.predictors.lexical import LEXICAL
from wordcost.results.fits import BASELINE
from wordcost.study.data.join import UNIT_NAMES, unit_name
from wordcost.study.plan.nesting import Nesting
from wordcost.study.plan.plan import Plan
from wordcost.study.plan.random_effects import Needs

# With fewer levels than this, a likelihood-ratio test at 5% rejects a true null 6% of the time or more.
_FEW_LEVELS = 30


def advise(plan: Plan, rows: pd.DataFrame) -> None:
    """Say what a settled plan lacks."""
    needs = Needs(plan, Nesting(rows))
    _advise_baseline(plan)
    _advise_design(needs)
    for name, terms in plan.tested.items():
        formula = plan.pair(name, plan.references[name])[name]
        _advise_slopes(name, needs)
        groups = needs.intercepts(terms, formula.fixed) + needs.neighbours(terms) if terms else []
        for group in needs.lacking(formula, groups):
            warn(
                f"The model {name!r} has no intercept by {unit_name(group)}, which overstates the "
                f"evidence. Add (1 | {group}), or set {'add_intercepts = true' if plan.strict else 'format = 2'}."
            )
        if terms and not plan.pairs and set(formula.random) != set(plan.formulas[plan.references[name]].random):
            warn(
                f"The model {name!r} differs from its reference in random effects too, so its test is not one of its "
                'predictors alone. Give both the same, or set participant_slopes = "per_comparison".'
            )
    if (plan.tested or plan.design) and plan.family.is_linear and not plan.options.reml:
        _advise_reml(needs)


def _advise_slopes(name: str, needs: Needs) -> None:
    plan = needs.plan
    formula = plan.pair(name, plan.references[name])[name]
    for group in [group for group, wanted in needs.slopes.items() if not wanted]:
        had = Terms(False, tuple(formula.slopes_by(group)))
        if lacking := [s for s in needs.slopes_by(group, plan.tested[name], Terms(False, ())) if s not in had]:
            key = "participant_slopes" if group == "participant" else "item_slopes"
            remedy = "format = 2" if group not in ("participant", "item") and not plan.strict else f"{key} = true"
            warn(
                f"The model {name!r} has no slope by {UNIT_NAMES[group]} for "
                f"{', '.join(map(term_text, lacking))}, which overstates the evidence. Set {remedy}."
            )


def _advise_design(needs: Needs) -> None:
    formula = needs.plan.formulas[BASELINE]
    terms = [term for term in needs.plan.design if term in formula.fixed]
    for group in [group for group, wanted in needs.slopes.items() if not wanted]:
        had = Terms(False, tuple(formula.slopes_by(group)))
        if any(slope not in had for slope in needs.slopes_by(group, terms, formula.fixed)):
            warn(f"The design lacks slopes by {group}, which overstates the evidence. Remove {group}_slopes.")


def _advise_reml(needs: Needs) -> None:
    for group in filter(needs.nesting.groups_rows, needs.slopes):
        if (n := needs.nesting.n_levels(group)) < _FEW_LEVELS:
            warn(
                f"With {n} {UNIT_NAMES[group]}s, tests by maximum likelihood overstate the evidence. "
                f"Set {'reml = true' if needs.plan.strict else 'format = 2'}, which tests on a REML fit."
            )
            return


def _advise_baseline(plan: Plan) -> None:
    """A lagged predictor needs the same lags of length and frequency."""
    controlled = plan.formulas[BASELINE].fixed.variables
    lags = {variable.lag for formula in plan.formulas.values() for variable in formula.fixed.variables} - {0}
    wanted = [Variable(name, k) for k in sorted(lags) for name in LEXICAL if Variable(name) in controlled]
    if lacking := [variable.name for variable in wanted if variable not in controlled]:
        warn(f"The baseline lacks {', '.join(lacking)}, so a lagged predictor may take the credit.")
