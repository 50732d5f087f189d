"""Simulated fixations to word measures: the whole command, its growth, and the computation beside eyekit's.

Needs `pip install eyekit`, the Cairo library, and a Unix system.
"""

import statistics
import tempfile
import time
from pathlib import Path

import eyekit
import numpy as np
import pandas as pd
from command import whole_command

import wordcost

N_TEXTS, N_WORDS, PER_TRIAL = 100, 60, 64
PEER = {
    "first_pass": eyekit.measure.gaze_duration,
    "go_past": eyekit.measure.go_past_duration,
    "total": eyekit.measure.total_fixation_duration,
    "first_fixation": eyekit.measure.initial_fixation_duration,
    "n_fixations": eyekit.measure.number_of_fixations,
}


def simulated(n_fixations):
    random = np.random.default_rng(0)
    steps = random.choice(
        [-3, -1, 0, 1, 2, 3], (n_fixations // PER_TRIAL, PER_TRIAL), p=[0.03, 0.1, 0.17, 0.4, 0.25, 0.05]
    )
    trial = np.repeat(np.arange(len(steps)), PER_TRIAL)
    return pd.DataFrame(
        {
            "participant": [f"p{n}" for n in trial // N_TEXTS],
            "text_id": trial % N_TEXTS,
            "position": np.clip(steps.cumsum(axis=1), 1, N_WORDS).ravel(),
            "duration": random.gamma(8, 28, steps.size).round().astype(int),
        }
    )


def with_eyekit(fixations):
    """Five measures for every word. Laying out the text and the fixations is not timed."""
    areas = list(eyekit.TextBlock(" ".join(["word"] * N_WORDS), position=(0, 100), font_size=20).words())
    sequences = []
    for _, trial in fixations.groupby(["participant", "text_id"], sort=False):
        ends = trial["duration"].cumsum()
        places = [areas[position - 1] for position in trial["position"]]
        rows = zip(places, ends - trial["duration"], ends, strict=True)
        sequences.append(eyekit.FixationSequence([(area.x, area.y, start, end) for area, start, end in rows]))
    started = time.perf_counter()
    rows = [[measure(area, sequence) for measure in PEER.values()] for sequence in sequences for area in areas]
    return time.perf_counter() - started, pd.DataFrame(rows, columns=list(PEER))


def with_wordcost(fixations):
    """Every measure, with the checking of the table."""
    texts = wordcost.split_words({str(text): " ".join(["word"] * N_WORDS) for text in range(N_TEXTS)})
    started = time.perf_counter()
    table = wordcost.measures(wordcost.Corpus.from_tables(fixations=fixations, words=texts), late_first_pass=True)
    return time.perf_counter() - started, table


if __name__ == "__main__":
    print("| fixations | seconds | peak MB |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for size in (250_000, 1_000_000, 2_000_000):
            path = Path(folder, "fixations.csv")
            simulated(size).to_csv(path, index=False)
            seconds, peaks = zip(*(whole_command("measures", path) for _ in range(3)), strict=True)
            print(f"| {size:,} | {statistics.median(seconds):.1f} | {max(peaks):.0f} |")
    fixations = simulated(100_000)
    theirs, expected = with_eyekit(fixations)
    runs = [with_wordcost(fixations) for _ in range(3)]
    ours = statistics.median(seconds for seconds, _ in runs)
    same = (runs[0][1][list(PEER)].fillna(0) == expected.fillna(0)).mean()
    print(
        f"\n{len(fixations):,} fixations: eyekit {theirs:.1f} s, wordcost {ours:.2f} s, "
        f"{theirs / ours:.0f} times as fast"
    )
    print("rows that agree:", ", ".join(f"{name} {share:.1%}" for name, share in same.items()))
