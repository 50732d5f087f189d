"""How often the tests reject a true null, on simulated readers with slopes of their own."""

import argparse
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import binomtest

import wordcost

BASELINE = "y ~ length + (1 + x | participant) + (1 | item)"


def p_values(seed, n_participants=30, n_texts=20, n_words=8):
    random = np.random.default_rng(seed)
    n_items = n_texts * n_words
    participant, item = np.nonzero(random.random((n_participants, n_items)) < 0.7)
    length = random.normal(size=n_items)
    x = (0.5 * length + random.normal(size=n_items))[item]
    by_participant = random.normal(0, [30, 5], (n_participants, 2))[participant]
    mean = 10 * length[item] + by_participant[:, 0] + by_participant[:, 1] * x + random.normal(0, 15, n_items)[item]
    table = pd.DataFrame({"participant": participant, "item": item, "text_id": item // n_words, "x": x})
    table = table.assign(length=length[item], y=random.normal(mean, 50))
    with warnings.catch_warnings(action="ignore", category=wordcost.WordcostWarning):
        fits = wordcost.fit_all(table, [BASELINE, BASELINE + " + x"])
        held_out = wordcost.held_out_gain(table, BASELINE, BASELINE + " + x", seed=seed)
    return wordcost.compare(fits)["p_value"][1], fits["model2"].contrast({"x": 1})["p_value"], held_out.p_value


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=1000)
    n = parser.parse_args().simulations
    rejected = (np.array(Parallel(-1)(delayed(p_values)(seed) for seed in range(n))) <= 0.05).sum(axis=0)
    for name, count in zip(["likelihood ratio", "Satterthwaite t", "held-out permutation"], rejected, strict=True):
        low, high = binomtest(int(count), n).proportion_ci()
        print(f"{name}: {count / n:.1%} of {n} rejected at 5% (95% interval {low:.1%} to {high:.1%})")
