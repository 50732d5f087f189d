"""Simulated corpora and experiments with a planted truth, for truth.py.

Each design draws new materials and new readers. Its function returns the corpus's tables. The last column of the
readings has the planted `effect` on average, while participants and items differ in it whether or not that is zero.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

KEY = ["text_id", "position"]


@dataclass(frozen=True)
class Design:
    """`study` holds the keys of the study beyond its corpus. The interval to check is the first row under `field`."""

    simulate: Callable[[np.random.Generator, float], tuple[pd.DataFrame, pd.DataFrame]]
    study: dict
    effect: float
    field: str = "effects"


def _by(rows, random, sd, *columns):
    """A normal effect for each level of the columns."""
    codes = rows.groupby(list(columns), sort=False).ngroup().to_numpy()
    return random.normal(0, sd, codes.max() + 1)[codes]


def _words(random, n_texts, n_sentences, length):
    """Texts over a Zipfian vocabulary of made-up words."""
    n, weights = n_texts * n_sentences * length, 1 / np.arange(2, 122)
    types = random.choice(len(weights), n, p=weights / weights.sum())
    place = np.arange(n) % (n_sentences * length)
    return pd.DataFrame(
        {
            "text_id": [f"t{text}" for text in np.arange(n) // (n_sentences * length)],
            "position": place + 1,
            "sentence": place // length + 1,
            "word": ["w" + "".join(chr(97 + int(digit)) for digit in str(one)) for one in types],
        }
    )


def corpus(
    random,
    effect,
    *,
    level="token",
    n_readers=20,
    n_texts=10,
    n_sentences=2,
    length=6,
    lag=0.0,
    missing=0.0,
    tested="x",
    link=None,
):
    """Every reader reads every text. Words, their types and sentences all have effects of their own.

    `x` varies at `level`, and `lag` of its effect falls on the next word. `tested` may be `x`, the readers' `group`,
    their product, or a `bend` in the effect of x.
    """
    words = _words(random, n_texts, n_sentences, length)
    units = {"token": KEY, "type": ["word"], "sentence": ["text_id", "sentence"], "text": ["text_id"]}
    words["x"] = _by(words, random, 1, *units[level])
    passage = _by(words, random, 12, *units[level]) if level in ("sentence", "text") else 0
    hidden = words.assign(own=_by(words, random, 10, *KEY) + _by(words, random, 12, "word") + passage)
    hidden["before"] = words.groupby("text_id")["x"].shift(fill_value=0)
    rows = pd.DataFrame({"participant": np.arange(n_readers)}).merge(hidden, how="cross")
    rows["group"] = np.where(rows["participant"] % 2, "second", "first")
    x, side = rows["x"], rows["participant"] % 2 - 0.5
    slope, spill = _by(rows, random, 6, "participant"), _by(rows, random, 4, "participant") if lag else 0
    parts = {
        "x": ((1 - lag) * effect + slope) * x + (lag * effect + spill) * rows["before"],
        "group": (effect + _by(rows, random, 15, "text_id")) * side,
        "x:group": (8 + slope + (1 - lag) * effect * side) * x
        + (8 * lag + spill + lag * effect * side) * rows["before"]
        + _by(rows, random, 12, *KEY) * side,
        "bend": (8 + slope) * x + (effect + _by(rows, random, 5, "participant")) * (x**2 - 1),
    }
    mean = rows["own"] + _by(rows, random, 30, "participant") + parts[tested]
    if link == "logit":
        rows["hit"] = (random.random(len(rows)) < special.expit(mean / 30)).astype(int)
    elif link == "log":
        rows["reading_time"] = np.exp(5.8 + random.normal(mean, 40) / 300)
    else:
        rows["reading_time"] = random.normal(500 + mean, 40)
    # Easy words are skipped more often, and some readers lose far more than others.
    lost = missing * special.expit(-x + _by(rows, random, 1, "participant")) * 2
    kept = rows[random.random(len(rows)) >= lost]
    return kept.filter(["participant", *KEY, "group", "reading_time", "hit"]), words


def rivals(random, effect, *, level="token"):
    """Two correlated predictors, `x` and `z`. The slope of x is greater by `effect`."""
    readings, words = corpus(random, 10 + effect, level=level)
    unit = KEY if level == "token" else ["word"]
    words["z"] = 0.5 * words["x"] + np.sqrt(0.75) * _by(words, random, 1, *unit)
    z = readings[KEY].merge(words, how="left")["z"].to_numpy()
    slope = 10 + _by(readings, random, 6, "participant")
    return readings.assign(reading_time=readings["reading_time"] + slope * z), words


def experiment(
    random,
    effect,
    *,
    levels=("a", "b"),
    signs=(-0.5, 0.5),
    others=(),
    n_readers=24,
    n_items=24,
    between=None,
    width=1,
    missing=0.0,
    measure="reading_time",
):
    """A Latin square, unless conditions go `between` participants or items. The effect is on a region of `width` words.

    `signs` says how much of the effect each condition has. `others` are the signs of effects that are always there.
    """
    trials = pd.DataFrame({"participant": np.arange(n_readers)}).merge(
        pd.DataFrame({"item": range(n_items)}), how="cross"
    )
    number = (trials[between] if between else trials["participant"] + trials["item"]).to_numpy() % len(levels)
    trials["condition"], trials["text_id"] = (
        np.array(levels)[number],
        trials["item"].astype(str) + np.array(levels)[number],
    )
    trials["mean"] = _by(trials, random, 40, "participant") + _by(trials, random, 25, "item")
    for size, weights in [(effect, signs), *((30, other) for other in others)]:
        varying = _by(trials, random, 30, "participant") + _by(trials, random, 30, "item")
        trials["mean"] += (size + varying) * np.array(weights)[number]
    if len(levels) == 3:
        trials["mean"] += _by(trials, random, 15, "participant", "condition") + _by(trials, random, 15, "text_id")
    layout = pd.DataFrame({"position": range(1, width + 2), "segment": [1] + [2] * width})
    rows = trials.merge(layout, how="cross").assign(word="word")
    # The effect falls on the region's last word, and not on its anchor.
    on_last = np.where(rows["position"] == width + 1, rows["mean"], 0)
    rows[measure] = random.normal(on_last, 60 / np.sqrt(width)) + (600 if measure == "reading_time" else 0)
    if measure == "wrong":
        rows[measure] = (random.random(len(rows)) < special.expit(on_last / 50)).astype(int)
    words = rows[[*KEY, "word", "segment", "item", "condition"]].drop_duplicates(KEY).astype({"item": str})
    kept = rows[random.random(len(rows)) >= missing]
    return kept[["participant", *KEY, measure]], words


def _corpus(effect, model="+ x", field="effects", analysis=None, **how):
    keys = {"baseline": "(1 | participant) + (1 | region_id)", "spillover": int("lag" in how), "models": {"m": model}}
    return Design(partial(corpus, **how), {"analysis": keys | (analysis or {})}, effect, field)


def _experiment(effect, model="+ condition", analysis=None, **how):
    regions = {"regions": {"critical": {"kind": "span", "only": "2"}}}
    keys = {"models": {"m": model}} | (analysis or {})
    return Design(partial(experiment, **how), regions | {"analysis": keys}, effect, "differences")


_CELLS = ("aa", "ab", "ba", "bb")
_FIRST, _SECOND = (-0.5, -0.5, 0.5, 0.5), (-0.5, 0.5, -0.5, 0.5)
_TWO_BY_TWO = {
    "baseline": "first + second + (1 | participant) + (1 | item)",
    "contrasts": {
        name: {"condition": dict(zip(_CELLS, np.sign(signs).tolist(), strict=True))}
        for name, signs in (("first", _FIRST), ("second", _SECOND))
    },
}
_GROUPS = {"baseline": "x + group + (1 | participant) + (1 | region_id)"}
_IN_GROUPS = {"tested": "group", "n_texts": 30, "n_sentences": 1}
_PLUS_MINUS = {"contrasts": {"c": {"condition": {"a": -1, "b": 1}}}}

DESIGNS = {
    "corpus: a predictor of tokens": _corpus(8),
    "corpus: a predictor of word types": _corpus(8, level="type"),
    "corpus: a predictor of sentences": _corpus(8, level="sentence"),
    "corpus: a predictor of texts": _corpus(8, level="text", n_texts=20, n_sentences=1),
    "corpus: spill-over": _corpus(8, lag=0.4),
    "corpus: a third of the rows missing": _corpus(8, missing=0.33),
    "corpus: six participants": _corpus(8, n_readers=6, n_texts=30),
    "corpus: log times": _corpus(8, link="log", analysis={"transform": "log"}),
    "corpus: a scaled predictor": _corpus(8, "+ scale(x)"),
    "corpus: groups of participants": _corpus(20, "+ group", "differences", **_IN_GROUPS),
    "corpus: twelve participants in two groups": _corpus(20, "+ group", "differences", **_IN_GROUPS, n_readers=12),
    "corpus: predictor by group": _corpus(8, "+ x:group", "interaction", _GROUPS, tested="x:group"),
    "corpus: predictor by group, with spill-over": _corpus(
        8, "+ x:group", "interaction", _GROUPS, tested="x:group", lag=0.4
    ),
    "experiment: Latin square": _experiment(30),
    "experiment: coded +1 and -1": _experiment(30, "+ c", _PLUS_MINUS),
    "experiment: eight participants": _experiment(30, n_readers=8),
    "experiment: eight items": _experiment(30, n_items=8),
    "experiment: between participants": _experiment(30, between="participant", n_readers=12),
    "experiment: between items": _experiment(30, between="item"),
    "experiment: a region of three words, rows missing": _experiment(30, width=3, missing=0.08),
    "experiment: residual times over a region": _experiment(30, width=3, measure="residual"),
    "experiment: 2 × 2 interaction": _experiment(
        30,
        "+ first:second",
        _TWO_BY_TWO,
        levels=_CELLS,
        signs=(0.25, -0.25, -0.25, 0.25),
        others=(_FIRST, _SECOND),
        n_readers=64,
        n_items=32,
    ),
    "experiment: yes or no": _experiment(30, measure="wrong", n_readers=64, n_items=32),
}
# What a planted effect comes to on the scale of the model, where that is not ms.
SCALES = {"corpus: log times": 1 / 300, "experiment: yes or no": 1 / 50}

_RIVALS = {"baseline": "(1 | participant) + (1 | region_id)", "spillover": 0, "models": {"x": "+ x", "z": "+ z"}}
_PLAIN = {"participant_slopes": False, "add_intercepts": False, "reml": False}
_BEND = {"linearity": True, "participant_slopes": True}
# Designs for the tests that have no interval of the planted effect, by the field of results.json that holds them.
OTHER_TESTS = {
    "rivals: two predictors of tokens": Design(rivals, {"analysis": _RIVALS | _PLAIN}, 12, "rivals"),
    "rivals: two predictors of word types": Design(
        partial(rivals, level="type"), {"analysis": _RIVALS | _PLAIN}, 12, "rivals"
    ),
    "linearity: each reader bends their own way": _corpus(6, field="linearity", analysis=_BEND, tested="bend"),
}
