"""Do the intervals of a prediction from fillers cover the truth? python benchmarks/prediction.py [STUDIES]

Each is a whole study of simulated readers, whose effect is all due to the predictor. The exit status is 1 if an
interval covers too seldom.
"""

import os
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("tests", "tests/study/checks")]
from test_prediction import COSTS, DUE_TO_BITS, analysed, by_kind, covers, simulated

TRUTH = {"cost": sum(COSTS), "observed": DUE_TO_BITS, "predicted": DUE_TO_BITS, "gap": 0}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    n, found = int(sys.argv[1]) if sys.argv[1:] else 100, []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORDCOST_CACHE"] = folder
        for seed in range(n):
            rows = by_kind(analysed(Path(folder), simulated(seed)))
            found += [(kind, rows[kind].estimate, covers(rows[kind], truth)) for kind, truth in TRUTH.items()]
    table = pd.DataFrame(found, columns=["kind", "mean", "covered"]).groupby("kind", sort=False).mean()
    print(table.assign(truth=pd.Series(TRUTH)).round(2))
    sys.exit(bool((table["covered"] < 0.95 - 3 * (0.05 * 0.95 / n) ** 0.5).any()))
