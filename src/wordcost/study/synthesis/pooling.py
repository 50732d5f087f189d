"""A study's syntheses: which analyses belong together, and their pooled estimates."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, noting, warn
from wordcost.models.formula.contrasts import alphabetical
from wordcost.models.inference.comparison import holm
from wordcost.models.pooling.pooled import Pooling, inferred, merged
from wordcost.report.style.wording import listed
from wordcost.results.record import Interval, frame
from wordcost.results.synthesis import CorpusEstimate, Level, Moderation, PooledRow, Synthesis
from wordcost.study.spec.settings import About, SynthesisOptions
from wordcost.study.stages.analyses import Finished
from wordcost.study.stages.corpus_run import CorpusRun
from wordcost.study.stages.record import analysis_id
from wordcost.study.stages.rivals import every_rival
from wordcost.study.synthesis.estimates import Contribution, Estimand, contributions
from wordcost.study.synthesis.moderators import describe
from wordcost.study.synthesis.sharing import sharing_groups

# A few corpora may agree by chance, and the interval should not be narrower for that.
_POOLING = Pooling(floor=True)
_INFERRED = ("estimate", "std_error", "df", "p_value", "lower", "upper")
_SPREAD = ("tau2", "i2", "q_p_value", "prediction_lower", "prediction_upper")


def synthesise(runs: list[CorpusRun], finished: list[Finished], options: SynthesisOptions) -> list[Synthesis]:
    """One for each set of analyses that has an estimate in common."""
    by_name, by_id = {run.section.name: run for run in runs}, {one.record.id: one for one in finished}
    sets = _sets(runs, by_id)
    groups = sharing_groups({name: run.corpus.words for name, run in by_name.items()}, options.shared) if sets else {}

    @cache
    def given(name: str) -> list[Contribution]:
        return list(contributions(by_id[name].record, every_rival(by_id[name].fitted)))

    found = []
    for name, ids in sets.items():
        members = [by_id[one] for one in ids]
        about = {one.record.corpus: describe(by_name[one.record.corpus], one.fitted.plan.measure) for one in members}
        with noting() as notes:
            rows = _Pooler(groups, about, options.moderators).rows([part for one in ids for part in given(one)])
        if any(len(row.corpora) > 1 for row in rows):
            found.append(_record(name, members, groups, rows, list(dict.fromkeys(notes))))
    return found


def _sets(runs: list[CorpusRun], done: Mapping[str, Finished]) -> dict[str, list[str]]:
    """The analyses that have the same regions and measure. The corpora's first ones go together in any case."""
    alike: dict[str, list[str]] = {}
    for planned in [planned for run in runs for planned in run.analyses if planned.id in done]:
        name = analysis_id("synthesis", planned.join.regions.name, planned.plan.measure.name)
        alike.setdefault(name, []).append(planned.id)
    firsts = [run.analyses[0] for run in runs if run.analyses[0].id in done]
    ids = [planned.id for planned in firsts]
    if ids not in alike.values() and len({planned.join.regions.name for planned in firsts}) == 1:
        # With one analysis each, a further synthesis of some of them would say the same again.
        alike = {"synthesis": ids} | {name: own for name, own in alike.items() if not set(own) <= set(ids)}
    return {name: own for name, own in alike.items() if len(own) > 1}


def _record(
    name: str, members: list[Finished], groups: Mapping[str, int], rows: list[PooledRow], notes: list[str]
) -> Synthesis:
    records = [one.record for one in members]
    together = [[one.corpus for one in records if groups[one.corpus] == group] for group in set(groups.values())]
    if failed := [one.corpus for one in records if not all(fit.converged for _, fit in one.every_fit())]:
        notes.append(f"A fit to {listed(failed)} did not converge, so what is pooled from it may be wrong.")
    if wordless := [one.record.corpus for one in members if not one.fitted.selection.join.corpus.has_words]:
        notes.append(f"The words of {listed(wordless)} are unknown. If another corpus has its texts, set shared.")
    return Synthesis(
        id=name,
        simulated=any(one.simulated for one in records),
        analyses={one.corpus: one.id for one in records},
        measures={one.corpus: one.measure_label for one in records},
        region_set=None if records[0].region_set == "word" else records[0].region_set,
        shared=[group for group in together if len(group) > 1],
        rows=rows,
        notes=notes,
    )


@dataclass(frozen=True)
class _Pooler:
    """By corpus, its group of those that share texts, and its values of the moderators."""

    groups: Mapping[str, int]
    about: Mapping[str, About]
    moderators: list[str]

    def rows(self, given: list[Contribution]) -> list[PooledRow]:
        estimates: dict[Estimand, list[CorpusEstimate]] = {}
        for estimand, _, estimate in given:
            estimates.setdefault(estimand, []).append(estimate)
        labels = {estimand: label for estimand, label, _ in reversed(given)}
        rows = [self._row(estimand, labels[estimand], own) for estimand, own in estimates.items()]
        return [row for quantity in ("effect", "difference", "gain", "lead") for row in _corrected(rows, quantity)]

    def _row(self, estimand: Estimand, label: str, estimates: list[CorpusEstimate]) -> PooledRow:
        table = frame(estimates)
        table["group"] = pd.factorize(table["corpus"].map(self.groups))[0]
        unknown: dict[str, Any] = dict.fromkeys(_INFERRED)
        row = PooledRow(
            **estimand._asdict(),
            **unknown,
            label=label,
            corpora=estimates,
            n_independent=table["group"].nunique(),
            common=_common(table) if len(table) > 1 else None,
        )
        if row.n_independent < 2:
            return row
        pooled = _POOLING.pool(table, table["group"].to_numpy())
        values = {name: getattr(pooled, name) for name in (*_INFERRED, *_SPREAD)}
        return row.changed(**values, moderators=list(self._moderations(table)))

    def _moderations(self, table: pd.DataFrame) -> Iterator[Moderation]:
        for name in self.moderators:
            table = table.assign(value=[self.about[corpus][name] for corpus in table["corpus"]])
            try:
                pooled = _POOLING.pool(table, table["group"].to_numpy(), ["value"])
            except ModelError:
                warn(
                    f"The moderator {name} cannot always be tested: it needs two values, and more corpora than values, "
                    f"which {listed(table['corpus'])} do not give."
                )
                continue
            assert pooled.moderators
            assert pooled.coefficients is not None
            is_number = pd.api.types.is_numeric_dtype(table["value"])
            values = [] if is_number else sorted(set(table["value"]), key=alphabetical)
            yield Moderation.model_validate(
                {key: pooled.moderators[key] for key in ("statistic", "df", "p_value", "tau2")}
                | {
                    "moderator": name,
                    "df_denominator": pooled.moderators["q_df"],
                    "slope": pooled.coefficients.iloc[1][["estimate", "lower", "upper"]].to_dict()
                    if is_number
                    else None,
                    "levels": [_level(value, table[table["value"] == value]) for value in values],
                }
            )


def _common(table: pd.DataFrame) -> Interval:
    """The average by precision. It says nothing of other corpora."""
    independent = merged(table, pd.factorize(table["group"])[0])[0]
    (one,) = merged(independent, np.zeros(len(independent), dtype=int), 0.0)[0].itertuples()
    values = inferred(one.estimate, one.std_error, np.inf)
    return Interval(**{name: values[name] for name in ("estimate", "lower", "upper")})


def _level(value: str, table: pd.DataFrame) -> Level:
    return Level(value=value, corpora=table["corpus"].tolist(), **dict(_common(table)))


def _corrected(rows: list[PooledRow], quantity: str) -> list[PooledRow]:
    """Holm's correction runs over the rows of one quantity, and apart from that over their moderators."""
    rows = [row for row in rows if row.quantity == quantity]
    own = iter(holm([row.p_value for row in rows if row.p_value is not None]).tolist())
    of_moderators = iter(holm([one.p_value or 0 for row in rows for one in row.moderators]).tolist())
    return [
        row.changed(
            p_holm=None if row.p_value is None else next(own),
            moderators=[one.changed(p_holm=next(of_moderators)) for one in row.moderators],
        )
        for row in rows
    ]
