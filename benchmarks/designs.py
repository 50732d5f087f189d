"""Simulated corpora and experiments with a planted truth, for truth.py.

A design's function draws materials. It returns the rows to be read, the words, and `read(random, effect)`, which draws
new participants, new effects of items and words, and a measure. That has the planted `effect` on average, while
participants and items differ in it whether or not it is zero.
"""

import dataclasses
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import special

KEY = ["text_id", "position"]
MEASURES = {"time": {"kind": "duration", "combine": "sum"}, "residual": {"combine": "sum"}, "yes or no": {}}
UNITS = {"token": KEY, "type": ["word"], "sentence": ["text_id", "sentence"], "text": ["text_id"]}


@dataclasses.dataclass(frozen=True)
class Design:
    """`study` holds the keys of the study beyond its corpus. The interval to check is the first row under `field`.

    In a factorial design, the test and the interval are those of `term`.
    """

    simulate: Callable[[np.random.Generator], tuple[pd.DataFrame, pd.DataFrame, Callable]]
    study: dict
    effect: float
    field: str = "effects"
    term: str = ""
    measure: dict = dataclasses.field(default_factory=lambda: MEASURES["time"])


def _normal_by(rows):
    """A function that draws a normal effect for each level of some columns."""
    codes = cache(lambda *columns: rows.groupby(list(columns), sort=False).ngroup().to_numpy())
    return lambda random, sd, *columns: random.normal(0, sd, codes(*columns).max() + 1)[codes(*columns)]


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
    materials,
    *,
    level="token",
    n_readers=20,
    n_texts=10,
    n_sentences=2,
    length=6,
    lag=0.0,
    missing=0.0,
    tested="x",
    log=False,
    draw=None,
):
    """Every reader reads every text. Words, their types and sentences all have effects of their own.

    `x` varies at `level`, and `lag` of its effect falls on the next word. `tested` may be `x`, the readers' `group`,
    their product, or a `bend` in the effect of x. `draw` makes a response of another family from the linear predictor.
    """
    words = _words(materials, n_texts, n_sentences, length)
    words["x"] = _normal_by(words)(materials, 1, *UNITS[level])
    hidden = words.assign(before=words.groupby("text_id")["x"].shift(fill_value=0))
    hidden["word_before"] = words.groupby("text_id")["word"].shift(fill_value="")
    rows = pd.DataFrame({"participant": np.arange(n_readers)}).merge(hidden, how="cross")
    rows["group"] = np.where(rows["participant"] % 2, "second", "first")
    # Easy words are skipped more often, and some readers lose far more than others.
    lost = missing * special.expit(-rows["x"] + _normal_by(rows)(materials, 1, "participant")) * 2
    rows = rows[materials.random(len(rows)) >= lost]
    x, before, side = rows["x"].to_numpy(), rows["before"].to_numpy(), rows["participant"].to_numpy() % 2 - 0.5
    normal_by = _normal_by(rows)

    def read(random, effect):
        by = partial(normal_by, random)
        passage = by(12, *UNITS[level]) if level in ("sentence", "text") else 0
        # Whatever else makes a word hard spills over too.
        passage += by(8, "word_before") if lag and level == "type" else 0
        slope, spill = by(6, "participant"), by(4, "participant") if lag else 0
        parts = {
            "x": ((1 - lag) * effect + slope) * x + (lag * effect + spill) * before,
            "group": (effect + by(15, "text_id")) * side,
            "x:group": (8 + slope + (1 - lag) * effect * side) * x
            + (8 * lag + spill + lag * effect * side) * before
            + by(12, *KEY) * side,
            "bend": (8 + slope) * x + (effect + by(5, "participant")) * (x**2 - 1),
        }
        mean = by(10, *KEY) + by(12, "word") + passage + by(30, "participant") + parts[tested]
        if draw:
            return draw(random, mean, side)
        time = random.normal(mean, 40)
        return np.exp(5.8 + time / 300) if log else 500 + time

    return rows[["participant", *KEY, "group"]], words, read


def drifting(materials, *, n_readers=20, n_texts=4, n_sentences=8, length=8):
    """Self-paced reading in which each reader's speed drifts, and `x` acts through `kernel` in proportion to `effect`.

    Each time is drawn after those before it, since they decide how long ago the earlier words were.
    """
    words = _words(materials, n_texts, n_sentences, length)
    words["x"] = materials.normal(size=len(words))
    rows = pd.DataFrame({"participant": np.arange(n_readers)}).merge(words, how="cross")
    by, shape = _normal_by(rows), (n_readers * n_texts, n_sentences * length)
    x = rows["x"].to_numpy().reshape(shape)

    def read(random, effect):
        level = (400 + by(random, 30, "participant") + by(random, 10, *KEY) + by(random, 12, "word")).reshape(shape)
        size = (effect + by(random, 3, "participant")).reshape(shape)[:, 0]
        times, onsets, drift = np.zeros(shape), np.zeros(shape), random.normal(0, 40, shape[0])
        for i in range(shape[1]):
            onsets[:, i], drift = times.sum(axis=1) / 1000, 0.98 * drift + random.normal(0, 8, shape[0])
            felt = (x[:, : i + 1] * kernel(onsets[:, [i]] - onsets[:, : i + 1])).sum(axis=1)
            times[:, i] = random.normal(level[:, i] + drift + size * felt, 50).clip(50)
        return times.ravel()

    return rows[["participant", *KEY]], words, read


def kernel(delay):
    """It rises to 1 at 0.3 s, and has all but gone at 2 s."""
    return (delay + 0.1) / 0.4 * np.exp(1 - (delay + 0.1) / 0.4)


def rivals(materials, *, level="token"):
    """Two correlated predictors, `x` and `z`. The slope of x is greater by `effect`."""
    rows, words, with_x = corpus(materials, level=level)
    words["z"] = 0.5 * words["x"] + np.sqrt(0.75) * _normal_by(words)(materials, 1, *UNITS[level])
    z, by = rows[KEY].merge(words, how="left")["z"].to_numpy(), _normal_by(rows)
    return rows, words, lambda random, effect: with_x(random, 10 + effect) + (10 + by(random, 6, "participant")) * z


def experiment(
    materials,
    *,
    levels=("a", "b"),
    signs=(-0.5, 0.5),
    others=(),
    idle=(),
    n_readers=24,
    n_items=24,
    between=None,
    width=1,
    missing=0.0,
    kind="time",
):
    """A Latin square, unless conditions go `between` participants or items. The effect is on a region of `width` words.

    `signs` says how much of the effect each condition has. `others` are the signs of effects that are always there, and
    `idle` of those that are zero on average. In a 2 × 2, `between="groups"` puts the first factor between participants.
    """
    trials = pd.DataFrame({"participant": np.arange(n_readers)}).merge(
        pd.DataFrame({"item": range(n_items)}), how="cross"
    )
    reader, item = trials["participant"].to_numpy(), trials["item"].to_numpy()
    mixed = 2 * (reader % 2) + (reader // 2 + item) % 2
    number = {None: reader + item, "participant": reader, "item": item, "groups": mixed}[between] % len(levels)
    trials["condition"], trials["text_id"] = (
        np.array(levels)[number],
        trials["item"].astype(str) + np.array(levels)[number],
    )
    layout = pd.DataFrame({"position": range(1, width + 2), "segment": [1] + [2] * width})
    rows = trials.assign(number=number).merge(layout, how="cross").assign(word="word")
    words = rows[[*KEY, "word", "segment", "item", "condition"]].drop_duplicates(KEY).astype({"item": str})
    rows = rows[materials.random(len(rows)) >= missing]
    normal_by = _normal_by(rows)

    def read(random, effect):
        by = partial(normal_by, random)
        mean = by(40, "participant") + by(25, "item")
        for size, weights in [(effect, signs), *((30, other) for other in others), *((0, one) for one in idle)]:
            mean += (size + by(30, "participant") + by(30, "item")) * np.array(weights)[rows["number"]]
        # The effect falls on the region's last word, and not on its anchor.
        mean *= rows["position"].to_numpy() == width + 1
        if kind == "yes or no":
            return (random.random(len(rows)) < special.expit(mean / 50)).astype(int)
        return random.normal(mean, 60 / np.sqrt(width)) + (600 if kind == "time" else 0)

    return rows[["participant", *KEY]], words, read


def _corpus(effect, model="+ x", field="effects", analysis=None, **how):
    keys = {"baseline": "(1 | participant) + (1 | region_id)", "spillover": int("lag" in how), "models": {"m": model}}
    return Design(partial(corpus, **how), {"analysis": keys | (analysis or {})}, effect, field)


def _experiment(effect, model="+ condition", analysis=None, **how):
    regions = {"regions": {"critical": {"kind": "span", "only": "2"}}}
    keys = {"models": {"m": model}} | (analysis or {})
    measure = MEASURES[how.get("kind", "time")]
    return Design(partial(experiment, **how), regions | {"analysis": keys}, effect, "differences", measure=measure)


def _factorial(effect, term, factors, **how):
    study = {"regions": {"critical": {"kind": "span", "only": "2"}}, "analysis": {"factors": factors}}
    return Design(partial(experiment, **how), study, effect, "factorial", term, MEASURES[how.get("kind", "time")])


_CELLS = ("aa", "ab", "ba", "bb")
_FIRST, _SECOND = (-0.5, -0.5, 0.5, 0.5), (-0.5, 0.5, -0.5, 0.5)
_TWO_BY_TWO = {
    "baseline": "first + second + (1 | participant) + (1 | item)",
    "contrasts": {
        name: {"condition": dict(zip(_CELLS, np.sign(signs).tolist(), strict=True))}
        for name, signs in (("first", _FIRST), ("second", _SECOND))
    },
}
_BOTH = (0.25, -0.25, -0.25, 0.25)
_FACTORS = {"first": {"a": ["aa", "ab"], "b": ["ba", "bb"]}, "second": {"a": ["aa", "ba"], "b": ["ab", "bb"]}}
_GROUPS = {"baseline": "x + group + (1 | participant) + (1 | region_id)"}
_SCALED_IN_GROUPS = {"baseline": "scale(x) + group + (1 | participant) + (1 | region_id)"}
_IN_GROUPS = {"tested": "group", "n_texts": 30, "n_sentences": 1}
_PLUS_MINUS = {"contrasts": {"c": {"condition": {"a": -1, "b": 1}}}}

DESIGNS = {
    "corpus: a predictor of tokens": _corpus(8),
    "corpus: a predictor of word types": _corpus(8, level="type"),
    "corpus: a predictor of sentences": _corpus(8, level="sentence"),
    "corpus: a predictor of texts": _corpus(8, level="text", n_texts=20, n_sentences=1),
    "corpus: spill-over": _corpus(8, lag=0.4),
    "corpus: word types, with spill-over": _corpus(8, level="type", lag=0.4),
    "corpus: a third of the rows missing": _corpus(8, missing=0.33),
    "corpus: six participants": _corpus(8, n_readers=6, n_texts=30),
    "corpus: log times": _corpus(8, log=True, analysis={"transform": "log"}),
    "corpus: a scaled predictor": _corpus(8, "+ scale(x)"),
    "corpus: groups of participants": _corpus(20, "+ group", "differences", **_IN_GROUPS),
    "corpus: twelve participants in two groups": _corpus(20, "+ group", "differences", **_IN_GROUPS, n_readers=12),
    "corpus: predictor by group": _corpus(8, "+ x:group", "interaction", _GROUPS, tested="x:group"),
    "corpus: predictor by group, with spill-over": _corpus(
        8, "+ x:group", "interaction", _GROUPS, tested="x:group", lag=0.4
    ),
    "corpus: scaled predictor by group, with spill-over": _corpus(
        8, "+ x:group", "interaction", _SCALED_IN_GROUPS, tested="x:group", lag=0.4
    ),
    "experiment: Latin square": _experiment(30),
    "experiment: coded +1 and -1": _experiment(30, "+ c", _PLUS_MINUS),
    "experiment: eight participants": _experiment(30, n_readers=8),
    "experiment: eight items": _experiment(30, n_items=8),
    "experiment: between participants": _experiment(30, between="participant", n_readers=12),
    "experiment: between items": _experiment(30, between="item"),
    "experiment: a region of three words, rows missing": _experiment(30, width=3, missing=0.08),
    "experiment: residual times over a region": _experiment(30, width=3, kind="residual"),
    "experiment: 2 × 2 interaction": _experiment(
        30,
        "+ first:second",
        _TWO_BY_TWO,
        levels=_CELLS,
        signs=_BOTH,
        others=(_FIRST, _SECOND),
        n_readers=64,
        n_items=32,
    ),
    "experiment: yes or no": _experiment(30, kind="yes or no", n_readers=64, n_items=32),
}
_CROSSED = {"factors": _FACTORS, "levels": _CELLS, "n_readers": 32, "n_items": 32}
_INTERACTION = _CROSSED | {"term": "first × second", "signs": _BOTH, "others": (_FIRST, _SECOND)}
DESIGNS |= {
    "factorial: a main effect in a 2 × 2": _factorial(
        30, "first", **_CROSSED, signs=_FIRST[::-1], others=(_SECOND, _BOTH)
    ),
    "factorial: the interaction of a 2 × 2": _factorial(40, **_INTERACTION),
    "factorial: a 2 × 2 with groups, and rows missing": _factorial(40, **_INTERACTION, between="groups", missing=0.1),
    "factorial: three levels": _factorial(
        30, "condition", "condition", levels=("a", "b", "c"), signs=(0.5, -0.5, 0), idle=[(0.3, 0.3, -0.6)]
    ),
    "factorial: yes or no": _factorial(30, "condition", "condition", signs=(0.5, -0.5), kind="yes or no", n_readers=40),
}
# For each family: its draws, the unit of its linear predictor in ms, and the kind of its measure.
_FAMILIES = {
    "lognormal": (lambda random, mean, _: random.lognormal(5.8 + mean / 300, 0.13), 300, "duration"),
    "gamma": (lambda random, mean, _: random.gamma(50, 6 * np.exp(mean / 300)), 300, "duration"),
    "poisson": (lambda random, mean, _: random.poisson(3 * np.exp(mean / 100)), 100, "count"),
    "negative_binomial": (lambda random, mean, _: random.poisson(random.gamma(5, np.exp(mean / 100))), 100, "count"),
    "ordinal": (lambda random, mean, _: np.searchsorted([-2, -0.7, 0.7, 2], random.logistic(mean / 30)), 30, "count"),
}
DESIGNS |= {
    f"family: {name}": dataclasses.replace(
        _corpus(8, draw=draw, n_readers=30, n_texts=6), measure={"kind": kind, "family": name}
    )
    for name, (draw, _, kind) in _FAMILIES.items()
}
DESIGNS |= {
    "family: a dispersion formula": _corpus(
        8, analysis={"dispersion": "~ group"}, draw=lambda random, mean, side: random.normal(500 + mean, 40 + 40 * side)
    ),
    "experiment: eight participants, Kenward-Roger": _experiment(30, analysis={"df": "kenward-roger"}, n_readers=8),
}
# What a planted effect comes to on the scale of the model, where that is not ms.
SCALES = {"corpus: log times": 1 / 300, "experiment: yes or no": 1 / 50, "factorial: yes or no": 1 / 50}
SCALES |= {f"family: {name}": 1 / unit for name, (_, unit, _) in _FAMILIES.items()}
# Beside scale(x), R's rules make the coefficient of x:group the first group's slope less the second's.
SCALES["corpus: scaled predictor by group, with spill-over"] = -1

_RIVALS = {"baseline": "(1 | participant) + (1 | region_id)", "spillover": 0, "models": {"x": "+ x", "z": "+ z"}}
_PLAIN = {"participant_slopes": False, "add_intercepts": False, "reml": False}
_BEND = {"linearity": True, "participant_slopes": True}
# Designs for the tests that have no interval of the planted effect, by the field of results.json that holds them.
OTHER_TESTS = {
    "rivals: two predictors of tokens": Design(rivals, {"analysis": _RIVALS | _PLAIN}, 12, "rivals"),
    "rivals: two predictors of word types": Design(
        partial(rivals, level="type"), {"analysis": _RIVALS | _PLAIN}, 12, "rivals"
    ),
    "held-out gain: each reader has their own slope": _corpus(
        8, field="held_out", analysis={"held_out": True, "folds": 5}
    ),
    "smooth: each reader bends their own way": _corpus(
        6, "+ s(x, k = 6)", "tests", {"baseline": "x + (1 | participant) + (1 | region_id)"}, tested="bend"
    ),
    "linearity: each reader bends their own way": _corpus(6, field="linearity", analysis=_BEND, tested="bend"),
}
