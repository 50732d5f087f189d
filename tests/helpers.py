"""Simulated data and independent calculations that several test files use."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wordcost

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("WORDCOST_SHARED", ROOT.parent / "shared")).resolve()
MATERIAL = Path(wordcost.__file__).parent / "demo" / "material"
quiet = pytest.mark.filterwarnings("ignore::wordcost.WordcostWarning")


def crossed(seed=0, n_participants=12, n_items=24, keep=0.8):
    """Participants by items, with items in sentences in texts, and an effect of 2 for x."""
    random = np.random.default_rng(seed)
    participant, item = np.nonzero(random.random((n_participants, n_items)) < keep)
    table = pd.DataFrame({"participant": participant, "item": item, "sentence": item // 3, "text_id": item // 6})
    table = table.assign(
        x=random.normal(size=len(item)),
        z=random.normal(size=n_items)[item] + 3,
        f=random.choice(["b", "a", "C"], len(item)),
        kind=random.integers(0, 5, n_items)[item],
    )
    by_participant = random.normal(0, [2, 1], (n_participants, 2))[participant]
    y = 10 + (2 + by_participant[:, 1]) * table["x"] + by_participant[:, 0] + random.normal(0, 1.5, n_items)[item]
    y = random.normal(y + random.normal(0, 1.5, n_items)[item // 3], 1)
    return table.assign(y=y, hit=(random.logistic((y - y.mean()) / 2) > 0).astype(int))


def responses(seed=0, *size):
    """`crossed`, with a response for every family, in each of which x has an effect."""
    table, random = crossed(seed, *size), np.random.default_rng([seed, 1])
    eta, n = (table["y"] - table["y"].mean()) / 4, random.integers(2, 9, len(table))
    return table.assign(
        n=n,
        time=random.gamma(12, 25 * np.exp(eta / 3)),
        yes=random.binomial(n, 1 / (1 + np.exp(-eta))),
        count=random.poisson(random.gamma(3, np.exp(0.6 * eta))),
        rating=1 + np.searchsorted([-2, -0.5, 0.7, 2], random.logistic(1.5 * eta)),
        events=random.poisson(3 * np.exp(0.6 * eta)),
    )


def readings(seed=0, n_participants=8):
    """Simulated self-paced times on three of the demo's texts: 4 ms for each character."""
    random = np.random.default_rng(seed)
    words = wordcost.read_words(MATERIAL / "texts-en.txt").query("text_id in ['1', '2', '3']")
    by_word = 250 + 4 * words["word"].str.len() + random.normal(0, 15, len(words))
    tables = [
        words[["text_id", "position", "word"]].assign(
            participant=f"p{number}", reading_time=random.normal(by_word + random.normal(0, 30), 25).round()
        )
        for number in range(n_participants)
    ]
    return pd.concat(tables, ignore_index=True)


def small_study(folder, table=None, **analysis):
    """The settings of a study of `readings`, which tests sentence position over length."""
    path = folder / "times.csv"
    (readings() if table is None else table).to_csv(path, index=False)
    defaults = {"baseline": "length + (1 | participant) + (1 | region_id)", "models": {"more": "+ sentence_position"}}
    return {
        "output": folder / "results",
        "corpora": {"lab": {"format": "table", "path": path, "language": "en", "simulated": True}},
        "analysis": defaults | analysis,
    }


def ledger(analysis):
    return dict(analysis.ledger.to_numpy())
