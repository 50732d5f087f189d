"""Does a prediction from fillers find a gap only where there is one? python benchmarks/prediction.py [N N N]

It runs so many whole factorial studies of simulated readers for each design, by default 200, 100 and 50. The exit
status is 1 if an interval covers the truth too seldom, or a planted gap is missed too often.
"""

import os
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd

import wordcost

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from garden_paths import COSTS, DUE_TO_BITS, analysed, by_kind, covers, simulated

GAP, LEAST_POWER = 100, 0.8
TWO = {"condition": ["easy", "hard"]}
FOUR = {"ease": ["easy", "hard"], "context": ["p", "q"]}
# Each design's factors and contexts, the planted gap, the difference that is judged, and how much of it is predictable.
DESIGNS = {
    "two conditions, no gap": (TWO, [""], 0, "hard − easy", DUE_TO_BITS),
    "two conditions, a gap": (TWO, [""], GAP, "hard − easy", DUE_TO_BITS),
    "2 × 2, no gap, interaction": (FOUR, ["p", "q"], 0, "(hard − easy) × (q − p)", 0),
}


def study(folder, seed, factors, contexts, gap, difference, predictable):
    table = simulated(seed, gap, noise=80, spread=20, contexts=contexts)
    rows = by_kind(analysed(folder, table, factors=factors), difference)
    truth = {"cost": sum(COSTS), "predicted": predictable, "observed": predictable + gap, "gap": gap}
    covered = {kind: covers(rows[kind], value) for kind, value in truth.items()}
    return covered | {"gap found": not covers(rows["gap"], 0), "mean gap": rows["gap"].estimate}


if __name__ == "__main__":
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    counts, passed = list(map(int, sys.argv[1:])) or [200, 100, 50], True
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORDCOST_CACHE"] = folder
        for number, (n, (name, design)) in enumerate(zip(counts, DESIGNS.items(), strict=False)):
            rates = pd.DataFrame(study(Path(folder), [number, seed], *design) for seed in range(n)).mean()
            coverage = ", ".join(f"{kind} {rate:.1%}" for kind, rate in rates[:4].items())
            found = f"A gap is found in {rates['gap found']:.1%}, and averages {rates['mean gap']:.1f} ms."
            print(f"{name}, {n} studies. Intervals cover: {coverage}. {found}", flush=True)
            passed &= rates[:4].min() > 0.95 - 3 * (0.05 * 0.95 / n) ** 0.5
            passed &= not design[2] or rates["gap found"] > LEAST_POWER
    sys.exit(not passed)
