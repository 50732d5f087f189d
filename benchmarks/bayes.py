"""Are the Bayesian fits right? python benchmarks/bayes.py [calibration] [sampler] [seeds]

`calibration` draws parameters from the priors and data from those, and checks that the true values' posterior ranks
are uniform (Talts et al. 2018). `sampler` compares with a Metropolis sampler that shares no code with wordcost, on
the dense likelihood. `seeds` repeats Bayes factors. All data are simulated. The exit status is 1 if a check fails.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from scipy import linalg, stats

import wordcost
from wordcost.models.bayes.posterior import Sampled

FORMULA = "y ~ x + (1 + x | participant) + (1 | item)"
PRIORS = {"(Intercept)": "normal(400, 100)", "x": "normal(0, 20)", "sd": "normal(0, 40)", "sigma": "normal(0, 80)"}
MEANS, SPREADS, SD_SCALES = np.array([400, 0]), np.array([100, 20]), np.array([40, 40, 40, 80])
NAMES = ["intercept", "x", "SD of participants", "SD of their slopes", "SD of items", "residual SD"]


def experiment(random, beta, deviations, correlation, n_participants=8, n_items=8):
    """A Latin square. `deviations` are those of participants, their slopes, items and residuals."""
    participant, item = np.divmod(np.arange(n_participants * n_items), n_items)
    x = (participant + item) % 2 - 0.5
    own = random.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], n_participants) * deviations[:2]
    mean = (
        beta[0]
        + own[participant, 0]
        + (beta[1] + own[participant, 1]) * x
        + random.normal(0, deviations[2], n_items)[item]
    )
    return pd.DataFrame({"participant": participant, "item": item, "x": x, "y": random.normal(mean, deviations[3])})


def calibration(n=200):
    ranks = []
    for seed in range(n):
        random = np.random.default_rng(seed)
        beta, deviations = random.normal(MEANS, SPREADS), np.abs(random.normal(0, SD_SCALES))
        table = experiment(random, beta, deviations, 2 * random.beta(2, 2) - 1)
        sampled = Sampled(wordcost.fit(table, FORMULA), PRIORS, [], seed, effective=200)
        below = sampled.weights @ (sampled.draws.deviations < deviations)
        ranks.append([*(sampled.below(row, value) for row, value in zip(np.eye(2), beta, strict=True)), *below])
    print(f"| of {n} simulations | inside the 95% interval | p of uniform ranks |\n| --- | --- | --- |")
    p_values = [stats.kstest(own, "uniform").pvalue for own in np.transpose(ranks)]
    for name, own, p_value in zip(NAMES, np.transpose(ranks), p_values, strict=True):
        print(f"| {name} | {np.mean(np.abs(own - 0.5) < 0.475):.1%} | {p_value:.2f} |")
    return min(p_values) > 0.01 / len(p_values)


def metropolis(table, random, steps=60_000):
    """Draws of the coefficients and SDs, and each draw's density of a slope of 0, by a random walk over everything."""
    X, y = np.column_stack([np.ones(len(table)), table["x"]]), table["y"].to_numpy()
    same = {name: np.equal.outer(*[table[name].to_numpy()] * 2) for name in ("participant", "item")}

    def log_density(point):
        beta, (a, b, c, sigma), correlation = point[:2], point[2:6], point[6]
        if point[2:6].min() <= 0 or abs(correlation) >= 1:
            return -np.inf, 0
        G = np.array([[a * a, a * b * correlation], [a * b * correlation, b * b]])
        root = linalg.cholesky(
            X @ G @ X.T * same["participant"] + c * c * same["item"] + sigma**2 * np.eye(len(y)), True
        )
        residuals, x = linalg.solve_triangular(root, np.column_stack([y - X @ beta, X[:, 1]]), lower=True).T
        prior = (((beta - MEANS) / SPREADS) ** 2).sum() + ((point[2:6] / SD_SCALES) ** 2).sum()
        precision = x @ x + SPREADS[1] ** -2.0
        at_zero = np.sqrt(precision) * np.exp(-((x @ (residuals + x * beta[1])) ** 2) / precision / 2)
        return np.log1p(-(correlation**2)) - np.log(root.diagonal()).sum() - (
            residuals @ residuals + prior
        ) / 2, at_zero

    point, root, kept = np.array([y.mean(), 0, 30, 30, 30, 50, 0]), np.diag([8, 6, 6, 8, 5, 3, 0.2]), []
    here = log_density(point)
    for step in range(steps):
        if step == steps // 10:
            root, kept = 0.8 * np.linalg.cholesky(np.cov(np.array(kept)[:, :7].T)), []
        there = log_density(moved := point + root @ random.normal(size=7))
        if np.log(random.random()) < there[0] - here[0]:
            point, here = moved, there
        kept.append([*point, here[1]])
    return np.array(kept)


def sampler():
    random = np.random.default_rng(1)
    table = experiment(random, [400, 25], np.array([40, 25, 20, 50]), 0.3)
    draws, sampled = metropolis(table, random), Sampled(wordcost.fit(table, FORMULA), PRIORS, [[1]], 0)
    ours = [*(sampled.summary(row)["mean"] for row in np.eye(2)), *(sampled.weights @ sampled.draws.deviations)]
    print("| posterior mean of | wordcost | Metropolis | difference in posterior SDs |\n" + "| --- " * 4 + "|")
    gaps = (ours - draws[:, :6].mean(axis=0)) / draws[:, :6].std(axis=0)
    for name, own, other, gap in zip(NAMES, ours, draws.mean(axis=0), gaps, strict=False):
        print(f"| {name} | {own:.1f} | {other:.1f} | {gap:.3f} |")
    slope, limits = sampled.summary(np.eye(2)[1]), np.quantile(draws[:, 1], [0.025, 0.975])
    print(
        f"| 95% interval of x | {slope['lower']:.1f} to {slope['upper']:.1f} | {limits[0]:.1f} to {limits[1]:.1f} | |"
    )
    factors = sampled.bayes_factor([1], "x").value, 1 / SPREADS[1] / draws[:, 7].mean()
    print(f"| Bayes factor of x | {factors[0]:.3f} | {factors[1]:.3f} | |")
    return np.abs(gaps).max() < 0.1 and abs(np.log(factors[0] / factors[1])) < 0.05


def seeds():
    print(
        "| planted effect, 32 participants by 24 items | Bayes factors of five seeds | greatest over least |\n"
        + "| --- " * 3
        + "|"
    )
    ratios = []
    for effect in (0, 25, 50, 100, 200):
        table = experiment(np.random.default_rng(2), [400, effect], np.array([40, 25, 20, 50]), 0.3, 32, 24)
        fit = wordcost.fit(table, "y ~ x + (1 + x | participant) + (1 + x | item)")
        factors = [wordcost.posterior(fit, PRIORS, seed=seed)["bayes_factor"][1] for seed in range(5)]
        ratios.append(max(factors) / min(factors))
        print(f"| {effect} ms | {min(factors):.3g} to {max(factors):.3g} | {ratios[-1]:.3f} |")
    return max(ratios) < 1.1


if __name__ == "__main__":
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    parts = {part.__name__: part for part in (calibration, sampler, seeds)}
    sys.exit(not all([parts[name]() for name in sys.argv[1:] or parts]))  # noqa: C419
