"""Do whole studies hold their error rates? Everything runs through `wordcost.run`, with the defaults of format 2.

    python benchmarks/truth.py simulated [--n 400] [--first 0] [--only PATTERN] [--jobs 2]
    python benchmarks/truth.py curves [--n 400] [--only PATTERN] [--jobs 2]
    python benchmarks/truth.py placebos [--n 400] [--jobs 2]     # needs the UCL corpus

`simulated` runs each design of designs.py with no effect, and counts the uncorrected tests with p < 0.05; and with a
planted effect, and counts the 95% intervals that cover it. `curves` does the same for kernels, shapes and pooled
effects, with the planted effect in a quarter of the runs. `placebos` runs the placebo check on real first-pass times.
The exit status is 1 if a rate is out of bounds. With fewer than 400 runs the bounds are widened to allow for chance.
"""

import argparse
import os
import re
import sys
import tempfile
import warnings
import zlib

import numpy as np
from curves import CURVES
from designs import DESIGNS, OTHER_TESTS, SCALES
from joblib import Parallel, delayed
from scipy import stats

import wordcost

ALPHA, REJECTED, COVERED, FULL_SIZE = 0.05, (0.025, 0.075), 0.92, 400
EVERY_DESIGN = DESIGNS | OTHER_TESTS
LEVELS = {"token": ["text_id", "position"], "word type": ["form"], "sentence": ["text_id", "sentence"]}
SEEDS_IN_A_STUDY = 10


def run(study, jobs=1):
    """One study, in a folder and a cache that are thrown away."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        os.environ["WORDCOST_CACHE"] = folder
        return wordcost.run({"format": 2, "show_text": False} | study, out=folder, jobs=jobs, report=False)


def trials(name, seeds):
    """For each seed: whether a null was rejected, a planted effect found, and that effect inside its interval.

    The seeds share their materials, and are run as the measures of one study.
    """
    design, stream = EVERY_DESIGN[name], zlib.crc32(name.encode())
    rows, words, read = design.simulate(np.random.default_rng([stream, 0, seeds[0]]))
    measures = {
        f"{truth}_{seed}": read(np.random.default_rng([stream, 1, seed]), size)
        for seed in seeds
        for truth, size in (("null", 0), ("planted", design.effect))
    }
    corpus = wordcost.Corpus.from_tables(rows.assign(**measures), words=words, simulated=True)
    wordcost.register_corpus("simulated", lambda: corpus)
    keys = {
        "corpora": {"lab": {"name": "simulated"}},
        "measures": dict.fromkeys(measures, design.measure),
        "analysis": design.study["analysis"] | {"measures": list(measures)},
    }
    analyses = run(design.study | keys).analyses
    assert len(analyses) == len(measures), f"An analysis of {name} failed."
    return [outcome(name, null, planted) for null, planted in zip(analyses[::2], analyses[1::2], strict=True)]


def outcome(name, null, planted):
    design, stored = EVERY_DESIGN[name], planted.to_dict()

    def first(analysis, field):
        rows = analysis["factorial"][field] if design.term else analysis[field]
        return next(row for row in rows if not design.term or row["term"] == design.term)

    tests = design.field if name in OTHER_TESTS else "terms" if design.term else "tests"
    rejected, found = (first(one, tests)["p_value"] < ALPHA for one in (null.to_dict(), stored))
    if name in OTHER_TESTS:
        return rejected, found, np.nan
    if design.field == "interaction":
        fit = planted.tested_fits["m"]
        interval = fit.contrast({term: 1 for term in fit.fixed["term"] if ":" in term})
    else:
        interval = first(stored, "differences" if design.term else design.field)
    return rejected, found, interval["lower"] <= design.effect * SCALES.get(name, 1) <= interval["upper"]


def placebo_study(level, n, seed, jobs):
    """The placebo check of a random number for each unit, on top of the default baseline."""

    def numbers(words):
        units = words.assign(form=words["word"].str.lower().str.strip(".,")).groupby(LEVELS[level]).ngroup()
        return words.assign(value=np.random.default_rng(seed).normal(size=units.max() + 1)[units])

    wordcost.register_predictor("drawn", numbers, columns=[wordcost.Column(name="value")])
    study = {
        "seed": seed,
        "corpora": {"ucl": {"name": "ucl-eyetracking"}},
        "predictors": {"random": {"kind": "drawn"}},
        "analysis": {"measures": "first_pass", "models": {"random": "+ random_value"}, "placebo": n},
    }
    return run(study, jobs).analyses[0].to_dict()["placebo"][0]


def within(rate, n, least, most):
    """A small sample fails only if a true rate within the bounds would give it less than once in a thousand times."""
    if n >= FULL_SIZE:
        return least <= rate <= most
    return stats.binom.cdf(round(rate * n), n, least) > 0.001 and stats.binom.sf(round(rate * n) - 1, n, most) > 0.001


def judged(name, outcomes):
    """A row of the table, and whether it is within bounds. The tests that have no interval may be conservative."""
    (rejected, found, covered), n = outcomes.mean(axis=0), len(outcomes)
    holds = within(rejected, n, 0 if name in OTHER_TESTS else REJECTED[0], REJECTED[1])
    holds = holds and (name in OTHER_TESTS or within(covered, n, COVERED, 1))
    cells = [name, f"{n:,}", f"{rejected:.2%}", f"{found:.0%}", "" if name in OTHER_TESTS else f"{covered:.2%}"]
    return f"| {' | '.join(cells)} |", holds


def simulated_rows(options):
    seeds = range(options.first, options.first + options.n)
    batches = [seeds[i : i + SEEDS_IN_A_STUDY] for i in range(0, len(seeds), SEEDS_IN_A_STUDY)]
    yield "| design | runs | null rejected | planted effect found | covered |\n|" + " --- |" * 5, True
    together = []
    for name in [name for name in EVERY_DESIGN if re.search(options.only, name)]:
        outcomes = np.concatenate(Parallel(options.jobs)(delayed(trials)(name, seeds) for seeds in batches))
        together += [outcomes] if name in DESIGNS else []
        yield judged(name, outcomes)
    if len(together) > 1:
        yield judged("the corpora and experiments together", np.concatenate(together))


def curve_rows(options):
    yield "| design | runs | null rejected | planted runs | found | covered |\n|" + " --- |" * 6, True
    seeds = range(options.first, options.first + options.n)
    for name, trial in [(name, trial) for name, trial in CURVES.items() if re.search(options.only, name)]:
        nulls = Parallel(options.jobs)(delayed(trial)(run, seed, False) for seed in seeds)
        planted = Parallel(options.jobs)(delayed(trial)(run, seed, True) for seed in seeds[::4])
        rejected, (found, covered) = np.mean(nulls, axis=0)[0], np.mean(planted, axis=0)
        holds = within(rejected, len(nulls), 0, REJECTED[1]) and within(found, len(planted), 0.8, 1)
        line = f"| {name} | {len(nulls)} | {rejected:.2%} | {len(planted)} | {found:.0%} | {covered:.1%} |"
        yield line, holds and within(covered, len(planted), COVERED, 1)


def placebo_rows(options):
    yield "| one random number for each | shuffled by | placebos | significant |\n|" + " --- |" * 4, True
    for level in [level for level in LEVELS if re.search(options.only, level)]:
        check = placebo_study(level, options.n, options.first, options.jobs)
        rate, n = check["share_significant"], check["n_placebos"]
        yield f"| {level} | {check['unit']} | {n} | {rate:.2%} |", within(rate, n, 0, REJECTED[1])


def main():
    parts = {"simulated": simulated_rows, "curves": curve_rows, "placebos": placebo_rows}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=list(parts))
    parser.add_argument("--n", type=int, default=FULL_SIZE, help="Runs of each design.")
    parser.add_argument("--first", type=int, default=0, help="The first seed.")
    parser.add_argument("--only", default="", help="Only the rows whose names match this regular expression.")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    failed = False
    for line, holds in parts[options.part](options):
        print(line if holds else f"{line} OUT OF BOUNDS", flush=True)
        failed |= not holds
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
