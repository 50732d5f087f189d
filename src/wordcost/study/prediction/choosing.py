"""Which readings of an experiment's fillers a predictor's cost is fitted to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, muted
from wordcost.core.keys import TRIAL_KEY
from wordcost.gaze.anchored import WordRegions
from wordcost.results.ledger import Excluded
from wordcost.study.data.conditions import by_condition
from wordcost.study.data.exclusions import settle_exclusions
from wordcost.study.data.join import Join
from wordcost.study.data.table import select
from wordcost.study.spec.factors import FactorOptions
from wordcost.study.spec.settings import CONDITIONS, Exclusions
from wordcost.study.stages.fitted import FittedAnalysis

Marks = Mapping[str, Sequence[bool | float | str]]


def every_word(join: Join) -> Join:
    """The same corpus with each word as a region, and with no design, since fillers are in none of its cells."""
    shared = replace(join.shared, factors={})
    return Join(shared, WordRegions().build("word", join.corpus.words), shared.readings)


def filler_flags(words: Join, marks: Marks, factors: Mapping[str, FactorOptions]) -> np.ndarray:
    """Which readings of words have all these values; or, with none, no condition. Practice never counts."""
    if marks:
        flags = np.all(
            [
                holds
                for _, holds in by_condition(Exclusions(where={name: list(own) for name, own in marks.items()}), words)
            ],
            axis=0,
        )
    else:
        names = ["condition"] if words.has("condition") else [factor.column for factor in factors.values()]
        flags = np.zeros(len(words.readings), dtype=bool)
        for values in map(words.column, names):
            flags |= (values.isna() | values.astype("str").str.lower().str.startswith("filler")).to_numpy(dtype=bool)
    if words.has("practice") and pd.api.types.is_bool_dtype(is_practice := words.column("practice")):
        flags &= ~is_practice.to_numpy(dtype=bool, na_value=False)
    return flags


def filler_rows(
    analysis: FittedAnalysis, words: Join, marks: Marks, needed: list[str], groups: Sequence[str]
) -> tuple[pd.DataFrame, list[Excluded]]:
    """The analysed participants' readings of fillers that pass the study's exclusions, and the ledger of the others."""
    flags = filler_flags(words, marks, analysis.plan.options.factors)
    with muted():  # The analysis has given the same warnings.
        selection = select(words, analysis.plan.measure, needed, _exclusions(analysis, words, flags))
    rows = selection.rows(dict.fromkeys([*TRIAL_KEY, *groups, *needed]))[flags[selection.used]]
    is_analysed = rows["participant"].isin(analysis.rows["participant"])
    lost = Counter(pd.Series(selection.reasons[flags]).value_counts(sort=False).to_dict())
    lost["participant is not in the analysis"] += int((~is_analysed).sum())
    if rows["text_id"][is_analysed].isin(analysis.rows["text_id"]).any():
        remedy = "Leave the fillers out of the analysis, or change fillers in [analysis]."
        raise ModelError("Some fillers are among the analysed texts.", remedy=remedy)
    return rows[is_analysed].reset_index(drop=True), [Excluded(reason=why, rows=n) for why, n in lost.items() if n]


def _exclusions(analysis: FittedAnalysis, words: Join, flags: np.ndarray) -> Exclusions:
    """The study's, less the conditions that are there to pick its items or regions, and so would leave no filler."""

    def spares_some(key: str, column: str, values: object) -> bool:
        rule = Exclusions.model_validate({key: {column: values}})
        return words.has(column) and not all(holds[flags].all() for _, holds in by_condition(rule, words))

    given = dict(analysis.plan.options.exclude)
    for key in [key for key in CONDITIONS if given.get(key)]:
        given[key] = {name: values for name, values in given[key].items() if spares_some(key, name, values)}
    return settle_exclusions(given, words, strict=analysis.plan.strict)
