"""An experiment's means by condition and region, and each condition's accuracy and exclusions."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import special

from wordcost.core.errors import ModelError, muted
from wordcost.core.keys import TRIAL_KEY
from wordcost.results.design import CellMean, ConditionSummary, Design
from wordcost.results.ledger import Excluded
from wordcost.study.data.factors import cells
from wordcost.study.data.table import Selection
from wordcost.study.stages.corpus_run import CorpusRun, PlannedAnalysis
from wordcost.study.stages.fitted import selected
from wordcost.study.stages.record import analysis_id


def describe_designs(run: CorpusRun, fitted: set[str]) -> Iterator[Design]:
    """One for each region set and measure. `fitted` are the ids of the analyses that have results."""
    by_set: dict[tuple[str, str], list[PlannedAnalysis]] = {}
    for planned in run.regions if run.section.analysis.factors else ():
        by_set.setdefault((planned.region_set, planned.plan.measure.name), []).append(planned)
    for (region_set, measure), every in by_set.items():
        selections = {}
        for planned in every:
            # Whatever is amiss with a region that is tested has been said.
            with suppress(ModelError), muted(), run.study.origin.pointing(run.section.name):
                selections[planned.label] = selected(planned.plan, planned.join, planned.exclusions)
        if not selections:
            continue
        rows, levels = _rows(selections)
        used, declared = rows[rows["reason"].isna()], every[0].plan.measure
        by_participant = levels.loc[used["cell"]].groupby(used["participant"].to_numpy())
        within = [name for name in levels if by_participant[name].nunique().max() > 1]
        join, asked = every[0].join, {planned.id for planned in run.analyses}
        has_questions = join.has("n_questions") and bool(join.column("n_questions").astype(float).gt(0).any())
        yield Design(
            id=analysis_id(run.section.name, region_set, f"{measure}-design"),
            corpus=run.section.name,
            region_set=region_set,
            measure=measure,
            measure_label=declared.label,
            measure_unit=declared.unit,
            measure_kind=declared.kind,
            simulated=run.corpus.simulated,
            factors={name: levels[name].unique().tolist() for name in levels},
            within=within,
            regions=list(selections),
            analyses={planned.label: planned.id for planned in every if planned.id in fitted},
            failed=[planned.label for planned in every if planned.id in asked - fitted],
            n_participants_read=rows["participant"].nunique(),
            n_participants=used["participant"].nunique(),
            n_items=used["item"].nunique() or None,
            accuracy_of_choices=join.has("correct") and join.has("n_questions") and not has_questions,
            means=[mean for label in selections for mean in _means(used[used["region"] == label], levels, label)],
            conditions=[_condition(own, ", ".join(levels.loc[cell])) for cell, own in rows.groupby("cell")],
        )


def _rows(selections: Mapping[str, Selection]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The readings of the design's texts, each with the number of its `cell`; and the levels of each cell."""
    parts, factors = [], []
    for label, selection in selections.items():
        join = selection.join
        accuracy = join.column("accuracy").astype(float).to_numpy() if join.has("accuracy") else np.nan
        values, reasons = selection.values.astype(float).to_numpy(), np.asarray(selection.reasons, dtype=object)
        item = join.column("item").to_numpy() if join.has("item") else np.nan
        parts.append(
            join.readings[TRIAL_KEY].assign(region=label, value=values, reason=reasons, accuracy=accuracy, item=item)
        )
        factors.append(cells(join))
    rows, levels = pd.concat(parts, ignore_index=True), pd.concat(factors, ignore_index=True)
    kept = levels.notna().all(axis=1) & rows["text_id"].isin(rows["text_id"][rows["reason"].isna()].unique())
    cell = levels[kept].groupby(list(levels), observed=True).ngroup()
    return rows[kept].assign(cell=cell), levels[kept].astype("str").groupby(cell).first()


def standard_errors(by_participant: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Those of each column's mean, without the differences between its rows, and how many rows each rests on.

    With no gaps these are Cousineau's (2005) with Morey's (2008) correction. Deviations are taken from the columns'
    means first, so that a participant who lacks a cell, or belongs to another group, brings no bias. A cell whose
    participants have no other gets the ordinary standard error.
    """
    deviations, n_cells = by_participant - by_participant.mean(), by_participant.count(axis=1)
    correction = np.sqrt(n_cells / (n_cells - 1).where(n_cells > 1))
    within = deviations.sub(deviations.mean(axis=1), axis=0).mul(correction, axis=0)
    spread = within.std().where(within.count() > 1, deviations.std())
    return spread / np.sqrt(by_participant.count()), within.count().where(within.count() > 1, deviations.count())


def _means(rows: pd.DataFrame, levels: pd.DataFrame, region: str) -> Iterator[CellMean]:
    errors, n = standard_errors(rows.pivot_table("value", "participant", "cell", observed=True))
    for cell, own in rows.groupby("cell"):
        mean, margin = own["value"].mean(), errors[cell] * special.stdtrit(n[cell] - 1, 0.975)
        yield CellMean(
            region=region,
            condition=", ".join(levels.loc[cell]),
            levels=levels.loc[cell].to_dict(),
            n_rows=len(own),
            n_participants=own["participant"].nunique(),
            mean=mean,
            std_error=errors[cell],
            lower=mean - margin,
            upper=mean + margin,
        )


def _condition(rows: pd.DataFrame, name: str) -> ConditionSummary:
    by_trial = rows.groupby(TRIAL_KEY, observed=True)["accuracy"].mean()
    return ConditionSummary(
        condition=name,
        n_trials=len(by_trial),
        accuracy=by_trial.mean(),
        n_rows_read=len(rows),
        n_rows=int(rows["reason"].isna().sum()),
        ledger=[Excluded(reason=str(reason), rows=n) for reason, n in rows["reason"].value_counts().items()],
    )
