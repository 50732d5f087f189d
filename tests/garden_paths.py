"""Simulated experiments with fillers, whose times rise with a column of `bits`, and the studies that analyse them."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from helpers import MATERIAL

import wordcost
from wordcost.study.output.loading import read_results

COSTS = (6, 3)
EXTRA_BITS = 5
# Words 5 and 6 are the region, and the first has the extra bits, so all of their spill-over falls inside it.
DUE_TO_BITS = EXTRA_BITS * sum(COSTS)


@cache
def vocabulary():
    known = wordcost.read_words(MATERIAL / "texts-en.txt")["word"]
    return known[known.str.isalpha() & known.str.islower()].unique()


def materials(random, n_items, n_fillers, contexts):
    """Hard versions have more bits on word 5. `version` is a text's place in the Latin square."""
    texts, position = [], np.arange(1, 10)
    for number in range(n_items + n_fillers):
        text = {"position": position, "word": random.choice(vocabulary(), 9), "bits": random.gamma(4, 2, 9)}
        text |= {"oddity": random.normal(0, 5, 9), "segment": 1 + (position > 4) + (position > 6), "number": number}
        if number >= n_items:
            texts.append(text | {"text_id": f"filler{number}", "kind": "filler"})
            continue
        for version, (context, ease) in enumerate(product(contexts, ["easy", "hard"])):
            bits = text["bits"] + (random.normal(EXTRA_BITS, 1) * (position == 5) if ease == "hard" else 0)
            design = {"item": str(number), "condition": ease + context, "version": version, "kind": "target"}
            design |= {"ease": ease, "context": context} if context else {}
            texts.append(text | design | {"text_id": f"{number}{ease}{context}", "bits": bits})
    return pd.concat(map(pd.DataFrame, texts))


def simulated(seed=0, gap=0, n_participants=24, n_items=16, n_fillers=24, noise=25, spread=0, contexts=("",)):
    """In the last context, word 5 of a hard version takes `gap` ms longer than its bits explain.

    `spread` is the SD of each condition's own effect by participant and by item, and of a trial's pace.
    The `noise` is skewed.
    """
    random, n_versions = np.random.default_rng(seed), 2 * len(contexts)
    table = materials(random, n_items, n_fillers, contexts)
    table = table.merge(pd.DataFrame({"participant": range(n_participants)}), how="cross")
    table = table[table["version"].isna() | (table["version"] == (table["participant"] + table["number"]) % n_versions)]
    reader, number, version = table["participant"], table["number"], table["version"].fillna(0).astype(int)
    unexplained = (
        gap * (version == n_versions - 1)
        + random.normal(0, spread, (n_participants, n_versions))[reader, version]
        + random.normal(0, spread, (n_items + n_fillers, n_versions))[number, version]
    )
    times = (
        random.normal(300, 30, n_participants)[reader]
        + random.normal(0, spread, (n_participants, n_items + n_fillers))[reader, number]
        + random.normal(COSTS[0], 1, n_participants)[reader] * table["bits"]
        + COSTS[1] * table.groupby(["participant", "text_id"])["bits"].shift(fill_value=8)
        + 3 * table["word"].str.len()
        + unexplained * ((table["position"] == 5) & (table["kind"] == "target"))
        + table["oddity"]
        + noise * (random.gamma(2, 1, len(table)) - 2) / 2**0.5
    )
    return table.drop(columns=["oddity", "version"]).assign(reading_time=times)


def settings(folder, table, only="2", **analysis):
    """A study of the region `only`: with a factorial design if `factors` are given, and else with a model."""
    table.to_csv(folder / "times.csv", index=False)
    keys = {"models": {"condition": "+ condition"}, "exclude": {"unless": {"kind": "target"}}}
    return {
        "format": 2,
        "figure_formats": ["svg"],
        "table_formats": ["csv"],
        "corpora": {"lab": {"format": "table", "path": str(folder / "times.csv"), "language": "en", "simulated": True}},
        "regions": {"part": {"kind": "span", "only": only}},
        "analysis": {"prediction": "bits"} | ({} if "factors" in analysis else keys) | analysis,
    }


def analysed(folder, table, **keys):
    wordcost.run(settings(folder, table, **keys), out=folder / "out", report=False)
    return stored(folder / "out")


def stored(folder):
    return read_results(folder / "results.json").analyses[0]


def by_kind(analysis, difference="hard − easy"):
    return {row.kind: row for row in analysis.checks["prediction"] if row.difference in ("", difference)}


def covers(row, value):
    return row.lower < value < row.upper
