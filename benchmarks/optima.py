"""Is the native optimum ever worse than a peer's, on simulated designs that are meant to be awkward?

The peer is lme4, or with --families, for the families that lme4 lacks and for dispersion formulas, glmmTMB.
"""

import argparse
import sys
import warnings

import numpy as np
import pandas as pd
from peer import Job, in_r

import wordcost

STRUCTURES = [
    "(1 | a)",
    "(1 | a) + (1 | b)",
    "(1 + x1 | a)",
    "(1 + x1 | a) + (1 | b)",
    "(1 + x1 + x2 | a) + (1 | b)",
    "(1 + x1 + x2 || a) + (1 | b)",
    "(1 + x1 | a) + (1 + x2 | b)",
    "(1 + x1 + x2 | a) + (1 + x1 | b)",
    "(1 + f | a) + (1 | b)",
    "(0 + x1 | a) + (1 | b)",
    "(1 | a/c)",
    "(1 + x1 | a/c) + (1 | b)",
    "(1 | a) + (1 | b) + (1 | c)",
    "(1 + x1 + x2 + x3 | a)",
]


def effects(random, n_levels, width):
    """Some variances are zero, and some correlations are all but 1."""
    sd = random.choice([0, 0.1, 0.5, 1, 3], width)
    shared = random.choice([0, 0.5, 0.99, 1])
    common = random.normal(size=(n_levels, 1)) * random.choice([-1, 1], width)
    return sd * (np.sqrt(shared) * common + np.sqrt(1 - shared) * random.normal(size=(n_levels, width)))


def design(seed, families=False):
    """Unbalanced groups, many of them tiny, and columns that differ in scale by up to a million."""
    random = np.random.default_rng(seed)
    sizes = {"a": random.choice([3, 5, 8, 15, 30]), "b": random.choice([3, 6, 12, 40]), "c": random.choice([2, 3])}
    n = int(max(7 * sizes["a"], 3 * sizes["b"], 30) * random.choice([1, 2, 5]))
    x = random.normal(size=(n, 3))
    x[:, 1] += random.choice([0, 2]) * x[:, 0]
    table = pd.DataFrame(x * 10.0 ** random.integers(-3, 4, 3), columns=["x1", "x2", "x3"])
    table["x2"] += random.choice([0, 5]) * table["x2"].std()
    table["f"] = random.choice(["p", "q", "r"], n)
    signal = x @ [0.5, -0.3, 0]
    for name, size in sizes.items():
        codes = random.choice(size, n, p=random.dirichlet(np.full(size, random.choice([0.5, 5]))))
        codes[:2] = 0, 1
        table[name] = [f"{name}{code}" for code in codes]
        signal += (effects(random, size, 3)[codes] * np.column_stack([np.ones(n), x[:, :2]])).sum(axis=1)
    formula = f"y ~ x1 + x2 + f + {STRUCTURES[seed % len(STRUCTURES)]}"
    if families:
        return other_family(seed, table, formula, signal / signal.std(), random)
    if seed % 5 == 4:
        return Job(str(seed), table.assign(y=(random.logistic(signal / 2) > 0).astype(int)), formula, "binomial")
    y = random.normal(signal) * 10.0 ** random.integers(-2, 4)
    return Job(str(seed), table.assign(y=y), formula, reml=bool(random.integers(2)))


def other_family(seed, table, formula, signal, random):
    """Skewed times and counts, from nearly constant to very wide. Some have a dispersion formula."""
    family = ("gamma", "negative_binomial", "poisson", "lognormal", "gamma")[seed % 5]
    eta, size = signal * random.choice([0.2, 0.5, 1]), random.choice([1, 4, 30]) * np.where(table["f"] == "p", 2, 1)
    draws = {
        "gamma": lambda: random.gamma(size, 300 * np.exp(eta) / size),
        "lognormal": lambda: random.lognormal(5.5 + eta, size**-0.5),
        "poisson": lambda: random.poisson(random.choice([0.5, 3, 20]) * np.exp(eta)),
        "negative_binomial": lambda: random.poisson(random.gamma(size, 4 * np.exp(eta) / size)),
    }
    dispersion = "~ f" if seed % 5 >= 3 else None
    return Job(str(seed), table.assign(y=draws[family]()), formula, family, peer="glmmTMB", dispersion=dispersion)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", type=int, default=280)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--families", action="store_true")
    options = parser.parse_args()
    jobs = [design(seed, options.families) for seed in range(options.first_seed, options.first_seed + options.designs)]
    rows = []
    for job, (theirs, _) in zip(jobs, in_r(jobs, thorough=True), strict=True):
        with warnings.catch_warnings(action="ignore", category=wordcost.WordcostWarning):
            fit = job.fit()
        rows.append((job.name, job.family, job.formula, fit.log_likelihood - theirs, fit.converged, fit.singular))
    table = pd.DataFrame(rows, columns=["seed", "family", "formula", "gain", "converged", "singular"])
    compared = table[np.isfinite(table["gain"])]
    worse = compared[(compared["gain"] < -0.01) & compared["converged"]]
    print(f"{len(table)} simulated designs {table['family'].value_counts().to_dict()}")
    print(f"{jobs[0].peer} gave a fit for {len(compared)}; the native fit is singular in {table['singular'].sum()}")
    print(f"native says that it did not converge: {(~table['converged']).sum()}")
    print(f"native better than the peer's best by over 0.01: {(compared['gain'] > 0.01).sum()}")
    print(f"native worse by over 0.01, and silent: {len(worse)}")
    print(f"largest shortfall of a converged fit: {-compared.loc[compared['converged'], 'gain'].min():.6f}")
    if len(worse):
        print(worse.to_string(index=False))
    sys.exit(len(worse) > 0 or len(compared) < 0.7 * len(table))


if __name__ == "__main__":
    main()
