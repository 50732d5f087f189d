"""How the native engine's time grows with rows and participants: python benchmarks/growth.py [PATTERN]

The data are simulated. Every model has three correlated slopes by participant, and intercepts by word. Each design
runs in a process of its own, so that the peak memory, which includes the table, is its own.
"""

import multiprocessing
import re
import resource
import statistics
import sys
import time
import warnings

import numpy as np
import pandas as pd

import wordcost

FORMULA = "y ~ a + b + c + d + (1 + a + b + c | participant) + (1 | item)"


def scattered(random, n_participants, n_items, share):
    """Each participant reads this share of the words, at random."""
    items = [np.flatnonzero(random.random(n_items) < share) for _ in range(n_participants)]
    return np.repeat(np.arange(n_participants), list(map(len, items))), np.concatenate(items)


def by_text(random, n_participants, n_texts, n_read, length):
    """Each participant reads some of the texts, whole."""
    texts = np.argsort(random.random((n_participants, n_texts)))[:, :n_read]
    return np.repeat(np.arange(n_participants), n_read * length), (
        texts[:, :, None] * length + np.arange(length)
    ).ravel()


# In each list, times are given as multiples of the first design's.
DESIGNS = [
    {
        "40 × 5,000 words, half read": (scattered, 40, 5000, 0.5),
        "40 × 50,000 words, half read": (scattered, 40, 50_000, 0.5),
        "400 × 5,000 words, half read": (scattered, 400, 5000, 0.5),
    },
    {
        "80, each on 5 of 20 texts of 150 words": (by_text, 80, 20, 5, 150),
        "800, each on 5 of 20 texts of 150 words": (by_text, 800, 20, 5, 150),
    },
    {"2,000, each on 2 of 40 texts of 250 words": (by_text, 2000, 40, 2, 250)},
    {"2,000 × 10,000 words, a twentieth read at random": (scattered, 2000, 10_000, 0.05)},
]


def simulated(design, *sizes):
    random = np.random.default_rng(0)
    participant, item = design(random, *sizes)
    x = random.normal(size=(item.max() + 1, 4))[item]
    slopes = random.normal(3, [2, 2, 2, 0], (sizes[0], 4))[participant]
    y = random.normal(0, 30, sizes[0])[participant] + random.normal(0, 20, item.max() + 1)[item]
    y = random.normal(y + (x * slopes).sum(axis=1), 80)
    return pd.DataFrame(x, columns=list("abcd")).assign(participant=participant, item=item, y=y)


def measured(design):
    """Rows, the median CPU seconds of up to five fits, and the peak MB. A first, small fit loads the code."""
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    wordcost.fit(simulated(scattered, 200, 1000, 0.02), FORMULA)
    table, times = simulated(*design), []
    while len(times) < 5 and sum(times) < 8:
        started = time.process_time()
        assert wordcost.fit(table, FORMULA).converged
        times.append(time.process_time() - started)
    return len(table), statistics.median(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    print(
        "| simulated participants and words | rows | CPU seconds | times the first | peak MB |\n" + "| --- " * 5 + "|"
    )
    for designs in DESIGNS:
        first = None
        for name in [name for name in designs if re.search("".join(sys.argv[1:]), name)]:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                n_rows, seconds, peak = pool.apply(measured, [designs[name]])
            first = first or seconds
            print(f"| {name} | {n_rows:,} | {seconds:.2f} | {seconds / first:.1f} | {peak:,.0f} |", flush=True)
