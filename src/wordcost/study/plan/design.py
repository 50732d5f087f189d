"""What a factorial design adds to a plan: its terms, and an analysis for each region."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd

from wordcost.core.options import OptionError
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.raw.timed.displays import NO_SEGMENT
from wordcost.gaze.positions import PositionRegions
from wordcost.gaze.readings import REGION_ROW
from wordcost.gaze.regions import RegionOptions
from wordcost.gaze.spans import SpanRegions
from wordcost.models.formula.algebra import Term
from wordcost.models.formula.contrasts import level_name
from wordcost.models.formula.expression import parse_expression, quote
from wordcost.study.data.factors import outside_design
from wordcost.study.data.join import Join


def design_terms(factors: Iterable[str]) -> list[Term]:
    """Every main effect and interaction, in sum contrasts."""
    nodes = [parse_expression(f"C({quote(name)}, sum)") for name in factors]
    return [term for size in range(1, len(nodes) + 1) for term in combinations(nodes, size)]


def factors_of(term: Term) -> list[str]:
    """The factors in one of those."""
    return [name for node in term for name in node.columns()]


def marked_regions(words: pd.DataFrame) -> list[str]:
    """The labels of the words' segments; none if they only number the words."""
    segments = words.get("segment", words["position"]).astype("str")
    segments = segments[segments.notna() & (segments != NO_SEGMENT)]
    return [] if (segments == words["position"][segments.index].astype("str")).all() else segments.unique().tolist()


def design_regions(given: dict[str, RegionOptions], words: pd.DataFrame) -> dict[str, RegionOptions]:
    """By default the marked regions, or else the positions. Labels are analysed apart, unless the study says not."""
    default = {"region": SpanRegions() if marked_regions(words) else PositionRegions()}
    return {
        name: options.model_copy(update={"separately": True})
        if isinstance(options, SpanRegions) and "separately" not in options.model_fields_set
        else options
        for name, options in (given or default).items()
    }


def words_with_design(corpus: Corpus) -> pd.DataFrame:
    """The words, with their texts' item and condition if some other table gives one for each text."""
    words = corpus.words
    for name, table in product(("item", "condition"), (corpus.texts, corpus.trials, corpus.readings)):
        if name not in words and table is not None and name in table:
            pairs = table[["text_id", name]].dropna().drop_duplicates()
            if pairs["text_id"].is_unique:
                by_text = dict(zip(pairs["text_id"], map(level_name, pairs[name]), strict=True))
                words = words.assign(**{name: words["text_id"].map(by_text).astype("str")})
    return words


def labels_in_design(join: Join) -> list[str]:
    """Those of the regions that the design's trials have, in reading order."""
    table = join.regions.table.iloc[np.unique(join.readings[REGION_ROW].to_numpy()[~outside_design(join)])]
    table = table[table["label"] != NO_SEGMENT]
    if table.empty:
        remedy = "Check the regions' keys, and that each factor lists the conditions of one experiment."
        raise OptionError(
            f"No trial of the design has a region of {join.regions.name!r}.", remedy=remedy, keys=("regions",)
        )
    return _in_reading_order(table)


def _in_reading_order(regions: pd.DataFrame) -> list[str]:
    """Their labels, each after those that precede it in some text; by mean position where the texts disagree."""
    by_position = regions.groupby("label", observed=True)["position"].mean().sort_values(kind="stable").index.tolist()
    graph = TopologicalSorter[str]({label: [] for label in by_position})
    for _, labels in regions.drop_duplicates(["text_id", "label"]).groupby("text_id", observed=True)["label"]:
        for earlier, later in pairwise(labels):
            graph.add(later, earlier)
    try:
        graph.prepare()
    except CycleError:
        return by_position
    ordered, ready = list[str](), list[str]()
    while graph.is_active():
        ready = sorted([*ready, *graph.get_ready()], key=by_position.index)
        ordered.append(ready.pop(0))
        graph.done(ordered[-1])
    return ordered
