"""A simulated 2 × 2 in self-paced reading, with fillers."""

import numpy as np
import pandas as pd

import wordcost

CELLS = ["long_object", "long_subject", "short_object", "short_subject"]
FACTORS = {
    "distance": {"long": CELLS[:2], "short": CELLS[2:]},
    "clause": {"object": CELLS[::2], "subject": CELLS[1::2]},
}
REGIONS = ["start", "verb", "end"]


def times(seed=0, *, n_participants=16, n_items=16, at_verb=(0, 0, 0, 0), for_each_letter=0):
    """`at_verb` is what each cell adds at the second of three words. In a long condition that has 4 more letters."""
    random, rows = np.random.default_rng(seed), []
    lengths, of_items = random.integers(2, 9, (2 * n_items, 3)), random.normal(0, 15, 2 * n_items)
    for participant, speed in enumerate(random.normal(400, 40, n_participants)):
        for item in range(2 * n_items):
            cell, is_item = (participant + item) % 4, item < n_items
            condition, accuracy = CELLS[cell] if is_item else None, float(random.random() < 0.9 - 0.1 * (cell == 0))
            trial = (f"p{participant}", f"{item}-{condition or 'filler'}", item if is_item else None, condition)
            for i, region in enumerate(REGIONS):
                is_verb = is_item and region == "verb"
                length = lengths[item, i] + 4 * (is_verb and cell < 2)
                mean = speed + of_items[item] + for_each_letter * length + is_verb * at_verb[cell]
                rows.append((*trial, accuracy, i + 1, "w" * length, region, round(random.normal(mean, 30))))
    names = ["participant", "text_id", "item", "condition", "accuracy", "position", "word", "segment", "reading_time"]
    return pd.DataFrame(rows, columns=names).astype({"item": "Int64"})


def study(folder, table, **analysis):
    table.to_csv(folder / "times.csv", index=False)
    return {
        "format": 2,
        "output": folder / "results",
        "corpora": {"lab": {"path": folder / "times.csv", "language": "en", "simulated": True}},
        "analysis": {"factors": FACTORS} | analysis,
    }


def at_verb(folder, table, **analysis):
    """The stored analysis of the critical region."""
    settings = study(folder, table, critical_regions="verb", **analysis)
    return wordcost.run(settings, report=False).analyses[0].to_dict()


def by_term(rows, field):
    return {row["term"]: row[field] for row in rows}
