"""Line assignment against lines assigned by hand, and on simulated readers.

    python benchmarks/lines.py FOLDER              # cross-validation over passages
    python benchmarks/lines.py FOLDER --distorted  # the same, and with further errors added to the held-out trials
    python benchmarks/lines.py FOLDER --retrain    # fit the shipped weights to every trial
    python benchmarks/lines.py --simulated

FOLDER holds Carr et al.'s (2022) `passages.json`, and `fixations.csv.gz` with the columns trial, passage, x, y, start,
end and gold_line (0 if discarded). Their repository is github.com/jwcarr/drift.
"""

import argparse
import sys
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import wordcost
from wordcost.core.storage import digest_file
from wordcost.corpora.boxes import Page
from wordcost.gaze.lines.assigning import assign_trial
from wordcost.gaze.lines.layout import Layout, Trial
from wordcost.gaze.lines.weights import SHIPPED, train

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "gaze"))
from passages import SCENES, carr_areas, experiment  # isort: skip

TRAINED_ON = (
    "{} trials of Carr, Pescuma, Furlan, Ktori & Crepaldi (2022), Behavior Research Methods 54(1), 287-310, "
    "with the lines that they assigned by hand. CC BY 4.0."
)
# What is added to y, in line spacings, given the share of the line and of the trial that has passed.
DISTORTIONS = {
    "0.7 lines lower": lambda across, along, noise: 0.7,
    "0.7 lines higher": lambda across, along, noise: -0.7,
    "sloping 0.8 lines down": lambda across, along, noise: 0.8 * across,
    "sloping 0.8 lines up": lambda across, along, noise: -0.8 * across,
    "drifting 1 line down": lambda across, along, noise: along,
    "drifting 1 line up": lambda across, along, noise: -along,
    "noise of 0.15 lines": lambda across, along, noise: 0.15 * noise,
}


def carr(folder):
    areas = carr_areas(folder)
    layouts = {name: Layout.of(Page(words)) for name, words in areas.groupby("text_id")}
    rows = []
    for _, one in pd.read_csv(folder / "fixations.csv.gz").groupby("trial", sort=False):
        passage, pixels = one["passage"].iloc[0], one[["x", "y"]].to_numpy().T
        trial = Trial.from_pixels(layouts[passage], *pixels, (one["end"] - one["start"]).to_numpy())
        rows.append((passage, trial, one["gold_line"].to_numpy() - 1))
    return rows


def fitted(rows):
    return train([trial for _, trial, _ in rows], [gold for *_, gold in rows])


def distorted(trial, error):
    across, n = (trial.x - trial.layout.start.min()) / trial.layout.width, len(trial.x)
    return replace(trial, y=trial.y + error(across, np.linspace(0, 1, n), np.random.default_rng(n).normal(size=n)))


def summary(name, golds, results):
    accuracy = np.array([100 * (lines == gold).mean() for gold, (lines, _) in zip(golds, results, strict=True)])
    flagged, bad = np.array([bool(why) for _, why in results]), accuracy < 85
    print(
        f"{name}: mean {accuracy.mean():.2f}, median {np.median(accuracy):.2f}, worst {accuracy.min():.1f}; "
        f"{flagged.sum()} of {len(golds)} doubtful, among them {(flagged & bad).sum()} of the {bad.sum()} under 85%"
    )


def cross_validate(rows, distortions):
    weights = {held: fitted([row for row in rows if row[0] != held]) for held in {passage for passage, *_ in rows}}
    golds, started = [gold for *_, gold in rows], time.process_time()
    results = [assign_trial(trial, weights[passage]) for passage, trial, _ in rows]
    seconds, lines, gold = time.process_time() - started, np.concatenate([one for one, _ in results]), np.hstack(golds)
    summary(f"{len(weights)} passages, each held out", golds, results)
    print(
        f"Of {len(gold):,} fixations, {((lines != gold) & (lines >= 0) & (gold >= 0)).sum()} are on a wrong line. "
        f"Discarded: {(gold < 0).sum()} by hand, {(lines < 0).sum()} here, {((gold < 0) & (lines < 0)).sum()} by both. "
        f"{len(gold) / seconds:,.0f} fixations a CPU second."
    )
    summary("with no discards", golds, [assign_trial(trial, weights[p], discard=False) for p, trial, _ in rows])
    for name, error in distortions.items():
        summary(name, golds, [assign_trial(distorted(trial, error), weights[p]) for p, trial, _ in rows])


def simulate():
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    for seed, (name, scene) in enumerate(SCENES.items(), 1000):
        trials = [one for _, one in wordcost.assign_lines(*experiment(scene, 30, seed)).groupby("text_id")]
        results = [(one["line"].fillna(0).to_numpy(), one["doubt"].iloc[0]) for one in trials]
        summary(f"simulated, {name}", [one["true_line"].to_numpy() for one in trials], results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    for flag in ("--distorted", "--retrain", "--simulated"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    if options.simulated:
        simulate()
    elif options.folder is None:
        parser.error("Name the folder, or ask for --simulated.")
    elif options.retrain:
        rows, fingerprint = carr(options.folder), digest_file(options.folder / "fixations.csv.gz")
        SHIPPED.write_text(fitted(rows).to_json(TRAINED_ON.format(len(rows)), fingerprint) + "\n", "utf-8")
    else:
        cross_validate(carr(options.folder), DISTORTIONS if options.distorted else {})
