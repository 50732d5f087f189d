"""How well the conditions of an experiment's materials match, and which items match best."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from wordcost.core.errors import InputError, warn
from wordcost.core.options import as_list
from wordcost.tools.matching_materials import Materials
from wordcost.tools.matching_search import best_items


@dataclass(frozen=True)
class Matching:
    """What `match_items` found.

    Attributes:
        differences: For `all` the `items` and any that are `chosen`, a row for each `region`, `predictor` (in its
            `unit`) and pair of conditions: `first` and `second`, their `n_` and `mean_`, the second's `difference` from
            the first with its 95% interval from `lower` to `upper`, and that difference `standardised`.
        chosen: The best-matched items, in the table's order.
        materials: Their rows of the table, as text.
        exhaustive: Whether every choice was tried.
    """

    differences: pd.DataFrame
    chosen: list[str]
    materials: pd.DataFrame
    exhaustive: bool


def match_items(
    materials: str | os.PathLike[str],
    predictors: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    columns: Sequence[str] = (),
    region_mark: str | None = None,
    labels: Sequence[str] = (),
    only: Sequence[str] = (),
    choose: int | None = None,
    language: str = "en",
    encoding: str | None = None,
) -> Matching:
    """Compare each two conditions in each region, and choose the items that bring their means closest.

    Intervals are paired if the conditions share their items, and otherwise Welch's. A standardised difference is over
    the root of the two conditions' mean variance among all the items. The choice minimises the sum of their squares.
    The result has the table `differences`; with `choose`, also the `chosen` items, their rows as `materials`, and
    whether the search was `exhaustive`.

    Args:
        materials: A table of `item`, `condition` and `text`; or of `item`, `condition`, `position` and `word`, with any
            regions in `segment`.
        predictors: By name, the keys of each, as in a study's `[predictors.NAME]` sections.
        columns: What to compare: predictors' columns, or the table's own. By default `length`, `log_frequency` and
            every number that the predictors give.
        region_mark: A string, such as `/`, that divides the texts into regions.
        labels: A name for each region, in order. Without them regions are numbered.
        only: The regions to compare; by default all.
        choose: How many items to keep. If conditions have items of their own, it is so many for each.
        language: The texts' language, as a code such as `en` or `fr`.
        encoding: The file's encoding, if it is not UTF-8.

    >>> from pathlib import Path
    >>> rows = ["item,condition,text", "1,a,cat", "1,b,dog", "2,a,ox", "2,b,elephant", "3,a,horse", "3,b,sheep"]
    >>> _ = Path("items.csv").write_text("\\n".join(rows), encoding="utf-8")
    >>> matching = match_items("items.csv", columns=["length"], choose=2)
    >>> matching.chosen, matching.differences[["items", "difference"]].values.tolist()
    (['1', '3'], [['all', 2.0], ['chosen', 0.0]])
    """
    path = Path(materials)
    read = Materials.read(path, language, region_mark, as_list(labels), encoding)
    groups = _groups(read.rows, path)
    if choose is not None and not 2 <= choose <= (most := groups.value_counts().min()):
        raise InputError(f"{choose} items cannot be chosen.", remedy=f"Choose 2 or more, of the {most}.", path=path)
    values = read.values(predictors or {}, as_list(columns), as_list(only))
    by_condition = {name: own.droplevel("condition") for name, own in values.groupby(level="condition", sort=False)}
    if (lacking := values.isna().stack([0, 1, 2]).loc[lambda cells: cells.eq(True)]).size:
        item, condition, region, name, _ = lacking.index[0]
        cause = f"{lacking.size:,} values are missing, such as {name} of item {item} ({condition}) in region {region}."
        if choose:
            raise InputError(cause, remedy="Fill them in, or compare other columns or regions.", path=path)
        warn(f"{cause} Those items are left out of those comparisons.")
    tables = [_compare(by_condition, groups.index).assign(items="all")]
    chosen, exhaustive = groups.index[:0], True
    if choose:
        flags, exhaustive = best_items(_contributions(by_condition, groups.index), groups.to_numpy(), choose)
        chosen = groups.index[flags]
        tables.append(_compare(by_condition, chosen).assign(items="chosen"))
    table = pd.concat(tables, ignore_index=True)
    kept = read.source.cells.loc[read.rows.index[read.rows["item"].isin(chosen)]].reset_index(drop=True)
    return Matching(table[["items", *table.columns.drop("items")]], chosen.tolist(), kept, exhaustive)


def _groups(rows: pd.DataFrame, path: Path) -> pd.Series:
    """For each item, a number that it shares with those that come in the same conditions."""
    has = pd.crosstab(rows["item"], rows["condition"]).loc[rows["item"].unique()] > 0
    for first, second in combinations(has, 2):
        if (has[first] & has[second]).any() and (odd := has.index[has[first] != has[second]]).size:
            had, lacked = (first, second) if has[first][odd[0]] else (second, first)
            cause = f"Item {odd[0]} has the condition {had!r} but not {lacked!r}, and other items have both."
            line = int(rows.index[rows["item"] == odd[0]][0])
            raise InputError(cause, remedy="Add that version, or remove the item.", path=path, line=line)
    return pd.Series(has.to_numpy().argmax(axis=1), has.index)


def _spread(first: pd.DataFrame, second: pd.DataFrame) -> pd.Series:
    """Rounding error in a column that never varies is no spread."""
    return ((first.var() + second.var()) / 2).pow(0.5).round(12)


def _contributions(by_condition: Mapping[str, pd.DataFrame], items: pd.Index) -> np.ndarray:
    """What each item adds to each standardised difference. No choice can change one whose conditions never vary."""
    parts = []
    for first, second in combinations(by_condition.values(), 2):
        spread = _spread(first, second)
        parts.append(
            (second.reindex(items, fill_value=0) - first.reindex(items, fill_value=0)) / spread.where(spread > 0)
        )
    return np.nan_to_num(np.hstack(parts))


def _compare(by_condition: Mapping[str, pd.DataFrame], items: pd.Index) -> pd.DataFrame:
    rows, pairs = [], list(combinations(by_condition, 2))
    spreads = {(a, b): _spread(by_condition[a], by_condition[b]) for a, b in pairs}
    for key in next(iter(by_condition.values())):
        for a, b in pairs:
            first, second = (by_condition[name][key].loc[lambda own: own.index.isin(items)] for name in (a, b))
            found = _difference(first, second)
            with np.errstate(divide="ignore"):
                size = found["difference"] and found["difference"] / spreads[a, b][key]
            names = {"region": key[0], "predictor": key[1], "unit": key[2], "first": a, "second": b}
            rows.append(names | found | {"standardised": size})
    return pd.DataFrame(rows)


def _difference(first: pd.Series, second: pd.Series) -> dict[str, float]:
    if first.index.isin(second.index).any():
        differences = (second - first).dropna()
        first, second, samples = first[differences.index], second[differences.index], [differences]
    else:
        first, second = samples = [first.dropna(), second.dropna()]
    variances = np.array([own.sem() ** 2 for own in samples])
    margin, difference = np.sqrt(variances.sum()).round(12), round(second.mean() - first.mean(), 12) + 0.0
    if margin > 0:
        freedom = variances.sum() ** 2 / (variances**2 / [len(own) - 1 for own in samples]).sum()
        margin *= special.stdtrit(freedom, 0.975)
    means = {"n_first": len(first), "n_second": len(second), "mean_first": first.mean(), "mean_second": second.mean()}
    return means | {"difference": difference, "lower": difference - margin, "upper": difference + margin}
