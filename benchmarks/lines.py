"""Line assignment against lines assigned by hand, and on simulated readers.

    python benchmarks/lines.py FOLDER              # cross-validation over passages
    python benchmarks/lines.py FOLDER --distorted  # the same, and with further errors added to the held-out trials
    python benchmarks/lines.py FOLDER --retrain    # fit the shipped weights to every trial
    python benchmarks/lines.py FOLDER --constants  # cross-validation with each constant that was set by eye changed
    python benchmarks/lines.py OZ --scanpaths      # other readers' real scanpaths, with simulated errors
    python benchmarks/lines.py --simulated

FOLDER holds Carr et al.'s (2022) `passages.json`, and `fixations.csv.gz` with the columns trial, passage, x, y, start,
end and gold_line (0 if discarded). Their repository is github.com/jwcarr/drift. OZ holds the DA1 files and
`ozcnt.txt.gz` of github.com/martin-vasilev/Oz, whose lines were corrected by hand and which nothing here was fitted to.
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
from wordcost.corpora.raw.reading import raw_reader
from wordcost.gaze.lines import moves, tracking
from wordcost.gaze.lines.assigning import assign_trial
from wordcost.gaze.lines.layout import Layout, Trial
from wordcost.gaze.lines.weights import SHIPPED, shipped, train

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "gaze"))
from passages import SCENES, Scene, carr_areas, experiment  # isort: skip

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
CONSTANTS = {
    tracking: (
        "_WANDER",
        "_WANDER_ACROSS",
        "_JUMP",
        "_USUAL_CENTRE",
        "_SPAN",
        "_UNREAD_COST",
        "_STRAY",
        "_LEAST_NOISE",
    ),
    moves: ("_FLOOR",),
}
ERRORS = {
    "ordinary errors": Scene(),
    "errors up to 0.7 lines": Scene(offset=0.7, drift=0.7, slope=0.7, noise=0.15),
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


def held_out(rows):
    return {held: fitted([row for row in rows if row[0] != held]) for held in {passage for passage, *_ in rows}}


def vary_constants(rows):
    """The weights are not fitted again, so this overstates what each constant does."""
    weights, golds = held_out(rows), [gold for *_, gold in rows]
    for module, name in ((module, name) for module, names in CONSTANTS.items() for name in names):
        usual = getattr(module, name)
        for factor in (0.5, 2):
            setattr(module, name, usual * factor)
            tracking._wandering.cache_clear()
            summary(f"{name} × {factor}", golds, [assign_trial(trial, weights[p]) for p, trial, _ in rows])
        setattr(module, name, usual)


def scanpaths(folder):
    """Every third trial. DA1 files have no y, so one is simulated around each fixation's line."""
    tables = raw_reader(folder, "da1", {"areas": folder / "ozcnt.txt.gz"}).tables()
    # The first and last region of a line are margins.
    words = tables.words.assign(size=tables.words["end"] - tables.words["start"]).groupby(["text_id", "line"])["size"]
    edges = words.agg(start="first", end=lambda sizes: sizes.sum() - sizes.iloc[-1])
    readings = [one for _, one in tables.fixations.dropna().groupby(["participant", "text_id", "trial"])][::3]
    for name, scene in ERRORS.items():
        random, results = np.random.default_rng(0), []
        for one in readings:
            start, end = edges.loc[one["text_id"].iloc[0]].to_numpy(dtype=float).T
            offset, drift, slope = random.uniform(-1, 1, 3) * [scene.offset, scene.drift, scene.slope]
            x, along = one["x"].to_numpy() + 0.5, np.linspace(0, 1, len(one))
            y = random.normal(one["y"] + offset + drift * along + slope * x / end.max(), scene.noise)
            layout = Layout(start, end, np.arange(len(start), dtype=float), 1, 1)
            results.append(assign_trial(Trial(layout, x, y, one["duration"].to_numpy()), shipped()))
        golds = [one["y"].to_numpy() for one in readings]
        summary(f"real scanpaths, {name}", golds, results)
        lines, gold = np.concatenate([lines for lines, _ in results]), np.hstack(golds)
        n_wrong = ((lines != gold) & (lines >= 0)).sum()
        print(f"Of {len(gold):,}: {n_wrong} on a wrong line, {(lines < 0).sum()} discarded.")


def cross_validate(rows, distortions):
    weights = held_out(rows)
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
    for flag in ("--distorted", "--retrain", "--constants", "--scanpaths", "--simulated"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    if options.simulated:
        simulate()
    elif options.folder is None:
        parser.error("Name the folder, or ask for --simulated.")
    elif options.constants:
        vary_constants(carr(options.folder))
    elif options.scanpaths:
        scanpaths(options.folder)
    elif options.retrain:
        rows, fingerprint = carr(options.folder), digest_file(options.folder / "fixations.csv.gz")
        SHIPPED.write_text(fitted(rows).to_json(TRAINED_ON.format(len(rows)), fingerprint) + "\n", "utf-8")
    else:
        cross_validate(carr(options.folder), DISTORTIONS if options.distorted else {})
