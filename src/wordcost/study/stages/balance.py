"""The ledger by condition, and whether conditions or participants lose unequal shares of their rows."""

import numpy as np
import pandas as pd
from scipy import special

from wordcost.core.errors import warn
from wordcost.models.formula.contrasts import alphabetical, level_name
from wordcost.results.ledger import ConditionLedger, Excluded
from wordcost.study.data.privacy import is_private
from wordcost.study.data.table import Selection
from wordcost.study.plan.plan import Plan

_MOST_CONDITIONS = 20
# A gap is worth a caution if it is this wide, and this unlikely by chance.
_GAP, _CHANCE = 0.03, 0.01


def ledger_by_condition(plan: Plan, selection: Selection) -> list[ConditionLedger]:
    """By the design's factors, or else `condition`, or else the tested factors that do not describe words."""
    join = selection.join
    tested = [variable.name for model in plan.tested for variable in plan.predictors(model)]
    named = [join.shared.contrasts[name].column if name in join.shared.contrasts else name for name in tested]
    names = ["condition"] if join.has("condition") else [name for name in named if name not in plan.of_words]
    names = list(join.shared.factors) or names
    columns = {name: join.column(name) for name in names if not is_private(name, join)}
    columns = {name: values for name, values in columns.items() if _is_factor(values)}
    if not columns:
        return []
    found = []
    for levels, rows in pd.DataFrame(columns).groupby(list(columns), observed=True).indices.items():
        counts = np.bincount(selection.reasons.codes[rows] + 1, minlength=len(selection.reasons.categories) + 1)
        lines = zip(selection.reasons.categories, counts[1:].tolist(), strict=True)
        ledger = [Excluded(reason=reason, rows=n) for reason, n in lines if n]
        name = ", ".join(map(level_name, levels if isinstance(levels, tuple) else [levels]))
        found.append(ConditionLedger(condition=name, n_rows_read=len(rows), n_rows=int(counts[0]), ledger=ledger))
    if len(found) > _MOST_CONDITIONS:
        return []
    _warn_if_unequal([one for one in found if one.n_rows])
    return sorted(found, key=lambda one: alphabetical(one.condition))


def warn_of_lost_participants(selection: Selection) -> None:
    """Those who keep under half the share of rows that others do, without being excluded whole."""
    codes = pd.factorize(selection.join.readings["participant"])[0]
    read, used = np.bincount(codes), np.bincount(codes, selection.used)
    usual = float(np.median((used / read)[used > 0]))
    if few := int(
        ((used > 0) & (used < usual * read / 2) & (special.bdtr(used, read, usual) < _CHANCE / len(read))).sum()
    ):
        warn(
            f"{few:,} of {(used > 0).sum():,} participants keep under {usual / 2:.0%} of their rows, where most keep "
            f"{usual:.0%}. What is left of theirs may not be ordinary reading: consider excluding them."
        )


def _is_factor(values: pd.Series) -> bool:
    return values.nunique() <= (2 if pd.api.types.is_numeric_dtype(values) else _MOST_CONDITIONS)


def _warn_if_unequal(conditions: list[ConditionLedger]) -> None:
    """Conditions that are excluded whole, such as fillers, are no part of the comparison."""
    read, shares = np.array([one.n_rows_read for one in conditions]), np.array([one.share_lost for one in conditions])
    if np.ptp(shares) < _GAP:
        return
    overall = read @ shares / read.sum()
    if special.chdtrc(len(read) - 1, read @ (shares - overall) ** 2 / (overall * (1 - overall))) < _CHANCE:
        most, least = conditions[int(shares.argmax())], conditions[int(shares.argmin())]
        had = {line.reason: line.rows / least.n_rows_read for line in least.ledger}
        cause = max(most.ledger, key=lambda line: line.rows / most.n_rows_read - had.get(line.reason, 0))
        warn(
            f"Conditions lose unequal shares of their rows: {most.share_lost:.1%} of “{most.condition}” and "
            f"{least.share_lost:.1%} of “{least.condition}”, mostly as “{cause.reason}”. "
            "That can hide a difference between them, or make one."
        )
