"""Each region's mean, to be shown under its words."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from wordcost.core.errors import ModelError, muted
from wordcost.core.measures import Measure
from wordcost.gaze.readings import REGION_ROW
from wordcost.results.excerpts import RegionMeans, pack
from wordcost.study.data.table import Selection
from wordcost.study.stages.analyses import Finished
from wordcost.study.stages.corpus_run import CorpusRun
from wordcost.study.stages.fitted import selected


@dataclass(frozen=True)
class MeansByRegion:
    """`regions` has the rows of each one's `first` and `last` measured word, its `label`, its `mean` and its `n`."""

    measure: Measure
    region_set: str
    regions: pd.DataFrame
    word_means: bool

    def within(self, places: pd.Series) -> RegionMeans | None:
        """Those whose words are all shown. `places` numbers the shown rows of the word table."""
        regions = self.regions.assign(**{end: self.regions[end].map(places) for end in ("first", "last")})
        regions = regions.dropna(subset=["first", "last"]).sort_values("first", kind="stable")
        if regions.empty:
            return None
        return RegionMeans(
            measure=self.measure.name,
            measure_unit=self.measure.unit,
            region_set=self.region_set,
            first=pack(regions["first"]),
            last="" if regions["first"].equals(regions["last"]) else pack(regions["last"]),
            labels=regions["label"].tolist() if regions["label"].ne("").any() else [],
            mean=pack(regions["mean"]),
            n="" if self.word_means else pack(regions["n"]),
        )


def means_by_region(run: CorpusRun, finished: Sequence[Finished]) -> list[MeansByRegion]:
    """One for each region set and measure. An experiment's untested regions are included, under the same exclusions."""
    fitted = {one.record.id: one.fitted.selection for one in finished}
    asked = {planned.id for planned in run.analyses}
    by_set: dict[tuple[str, str], list[Selection]] = {}
    for planned in run.regions:
        selection = fitted.get(planned.id)
        if planned.id not in asked:
            with suppress(ModelError), muted(), run.study.origin.pointing(run.section.name):
                selection = selected(planned.plan, planned.join, planned.exclusions)
        if selection:
            by_set.setdefault((planned.region_set, planned.plan.measure.name), []).append(selection)
    return [
        MeansByRegion(own[0].measure, name, pd.concat(map(_means, own), ignore_index=True), run.corpus.word_means)
        for (name, _), own in by_set.items()
    ]


def _means(selection: Selection) -> pd.DataFrame:
    regions, used = selection.join.regions, selection.used
    values = pd.Series(selection.values.astype(float).to_numpy()[used])
    means = values.groupby(selection.join.readings[REGION_ROW].to_numpy()[used]).agg(mean="mean", n="count")
    table = regions.table.iloc[means.index].set_axis(means.index)
    return means.assign(
        first=table["first"] + regions.offset,
        last=table["last"] + regions.offset,
        label=table["label"].astype("str").fillna("") if "label" in table else "",
    )
