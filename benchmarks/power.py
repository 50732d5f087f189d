"""Are power curves quick and right? python benchmarks/power.py [speed] [agreement] [null]

`speed` times `wordcost power` for ten points of 500 simulations. `agreement` gives the same simulated experiments to
`wordcost.fit`. `null` counts how often a true null is rejected. The exit status is 1 if a check fails.
"""

import os
import subprocess
import sys
import time
import warnings

import numpy as np
import pandas as pd

import wordcost
from wordcost.models.planning.assumptions import read_design, read_sds
from wordcost.models.planning.factorial import UNITS, Assumptions, Experiment
from wordcost.models.planning.maximal import fit_and_test

SD = {"residual": 150, "participant": 60, "item": 30, "participant_slopes": 25, "item_slopes": 15}
TWO_BY_TWO = {"a": ["x", "y"], "b": ["p", "q"]}
# Each design's factors, those between participants and between items, and its numbers of participants and items.
DESIGNS = {
    "2 × 2": (TWO_BY_TWO, [], [], 40, 32),
    "2 × 2, small": (TWO_BY_TWO, [], [], 10, 16),
    "3 × 2, b between participants": ({"a": ["x", "y", "z"], "b": ["p", "q"]}, ["b"], [], 36, 24),
    "2 × 2, b between items": (TWO_BY_TWO, [], ["b"], 30, 24),
}
MOST_SECONDS = 300


def speed():
    sizes = ["--participants", ",".join(map(str, range(10, 101, 10))), "--items", "32", "--simulations", "500"]
    design = ["--factor", "a=1,2", "--factor", "b=1,2", "--mean", "400", "--effect", "a=30", "--effect", "a:b=40"]
    sds = [word for name, value in SD.items() for word in ("--sd", f"{name}={value}")]
    subprocess.run([sys.executable, "-m", "wordcost", "power", *design, *sizes, *sds], check=True)
    seconds = os.times().children_user + os.times().children_system
    print(f"5,000 simulations: {seconds:.1f} s of CPU, of {MOST_SECONDS} allowed")
    return seconds < MOST_SECONDS


def agreement(n=50):
    passed = True
    for name, (factors, of_participants, of_items, *size) in DESIGNS.items():
        design = read_design(factors, {"participant": of_participants, "item": of_items})
        experiment = Experiment(design, *size)
        assumed = Assumptions(400 + 12.0 * np.arange(len(design.cells)), 150, read_sds(design, SD, logged=False))
        responses = experiment.simulate(assumed, [np.random.default_rng([1, i]) for i in range(n)])
        quick = fit_and_test(experiment, responses).p_values
        participant, item = np.indices(size).reshape(2, -1)
        table = pd.DataFrame(np.array(design.cells)[experiment.cells.ravel()], columns=list(factors))
        slopes = {unit: " * ".join(f for f in factors if f not in design.between[unit]) for unit in UNITS}
        formula = "y ~ a * b" + "".join(f" + ({own} | {unit})" for unit, own in slopes.items())
        started, table = time.process_time(), table.assign(participant=participant, item=item)
        fits = [wordcost.fit(table.assign(y=y.ravel()), formula, reml=True) for y in responses]
        each, full = (time.process_time() - started) / n, np.array([fit.terms["p_value"] for fit in fits])
        gaps, changed = np.abs(quick - full), int(((quick < 0.05) != (full < 0.05)).sum())
        print(
            f"{name}: of {gaps.size} p-values, the largest difference is {gaps.max():.1e}, and {changed} verdicts "
            f"differ. wordcost.fit takes {1000 * each:.0f} ms."
        )
        passed &= bool(gaps.max() < 0.005)
    return passed


def null(n=2000):
    passed = True
    for name, (factors, of_participants, of_items, participants, items) in DESIGNS.items():
        between = {"between_participants": of_participants, "between_items": of_items}
        curve = wordcost.power_curve(
            factors, participants=participants, items=items, means=400, sd=SD, simulations=n, **between
        )
        rates = ", ".join(f"{row.term} {row.power:.1%}" for row in curve.itertuples())
        print(f"{name}: {rates}, of {curve['n_simulations'].min():,}")
        passed &= bool((curve["power"] < 0.05 + 3 * np.sqrt(0.05 * 0.95 / n)).all())
    return passed


if __name__ == "__main__":
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    checks = {"speed": speed, "agreement": agreement, "null": null}
    results = [checks[name]() for name in sys.argv[1:] or checks]
    sys.exit(not all(results))
