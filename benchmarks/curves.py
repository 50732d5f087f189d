"""Whole studies of a kernel, a shape and a pooled effect, for truth.py.

Each takes a function that runs a study, a seed, and whether to plant an effect. It returns whether the uncorrected test
found one, and the share of the truth's points that lie inside their 95% intervals.
"""

import numpy as np
from designs import corpus, drifting, kernel

import wordcost

ALPHA = 0.05
ANALYSIS = {"baseline": "(1 | participant) + (1 | region_id)", "spillover": 0, "models": {"x": "+ x"}}
# The mixed model's own test is not what is measured here, so it is kept cheap.
UNTESTED = {"participant_slopes": False, "item_slopes": False, "reml": False}


def _named(name, rows, words, times):
    built = wordcost.Corpus.from_tables(rows.assign(reading_time=times), words=words, simulated=True)
    wordcost.register_corpus(name, lambda: built)
    return {"name": name}


def _inside(points, truth):
    return np.mean([point["lower"] <= value <= point["upper"] for point, value in zip(points, truth, strict=True)])


def drift(run, seed, is_planted):
    random, effect = np.random.default_rng([1, seed, is_planted]), 10 * is_planted
    rows, words, read = drifting(random)
    corpora = {"lab": _named("simulated", rows, words, read(random, effect))}
    analysis = ANALYSIS | UNTESTED | {"add_intercepts": False, "kernels": True}
    (found,) = run({"corpora": corpora, "analysis": analysis}).analyses[0].to_dict()["kernels"]
    seen = [point for point in found["kernel"] if not 0 < point["delay"] < found["shortest_delay"]]
    return found["p_value"] < ALPHA, _inside(seen, [effect * kernel(point["delay"]) for point in seen])


def bend(run, seed, is_planted):
    random, effect = np.random.default_rng([2, seed, is_planted]), 15 * is_planted
    rows, words, read = corpus(random, tested="bend", n_texts=20)
    corpora = {"lab": _named("simulated", rows, words, read(random, effect))}
    analysis = ANALYSIS | {"add_intercepts": False, "shape": True, "folds": 3, "participant_slopes": is_planted}
    (found,) = run({"corpora": corpora, "analysis": analysis | {"item_slopes": False}}).analyses[0].to_dict()["shape"]
    x = np.array([point["x"] for point in found["curve"]])
    truth = 8 * x + effect * x**2
    return found["p_value"] < ALPHA, _inside(found["curve"][1:], (truth - truth[0])[1:])


def pooled(run, seed, is_planted):
    """Seven corpora of word means. Three have the same texts, and so the same true slope and the same odd words."""
    random, effect = np.random.default_rng([3, seed, is_planted]), 15 * is_planted
    corpora = {}
    for number, copies in enumerate((3, 1, 1, 1, 1)):
        words = corpus(random, n_readers=1)[1]
        means = 300 + random.normal(effect, 4) * words["x"] + random.normal(0, 15, len(words))
        for name in (f"lab{number}{copy}" for copy in range(copies)):
            corpora[name] = _named(name, words[["text_id", "position"]], words, random.normal(means, 8))
    analysis = ANALYSIS | {"add_intercepts": False}
    found = run({"corpora": corpora, "analysis": analysis}).synthesis.iloc[0]
    return found["p_value"] < ALPHA, _inside([found], [effect])


CURVES = {
    "kernel: each reader's speed drifts": drift,
    "shape: each reader bends their own way": bend,
    "pooled effect: three of seven corpora share texts": pooled,
}
