"""What the labels and the logged columns of some trials suggest about their design."""

import re
from collections import Counter
from itertools import product
from math import prod

import pandas as pd

from wordcost.corpora.raw.labels import NOT_FACTORS, RESERVED, columns_of
from wordcost.models.formula.contrasts import alphabetical, level_name
from wordcost.study.data.factors import MOST_LEVELS
from wordcost.study.spec.factors import MAX_FACTORS

# A factor's levels, each with the conditions that have it.
Levels = dict[str, list[str]]
_MARKS = "[-_. ]"
_MOST_TRIED = 30


def n_varied(design: pd.DataFrame) -> int:
    """How many rows are of an item that has several conditions, where conditions also recur over items."""
    if not {"item", "condition"} <= set(design):
        return 0
    design = design[["item", "condition"]].dropna()
    is_varied = design.groupby("item")["condition"].transform("nunique") > 1
    return int((is_varied & (design.groupby("condition")["item"].transform("nunique") > 1)).sum())


def guess_pattern(trials: pd.DataFrame) -> str | None:
    """The pattern under which most trials are versions of an item, of which each participant sees only one.

    >>> labels = ["gp1_short", "gp2_long", "gp1_long", "gp2_short"]
    >>> guess_pattern(pd.DataFrame({"participant": list("aabb"), "label": labels}))
    'gp{item}_{condition}'
    """
    labels = trials["label"].astype("str")
    tried = Counter(pattern for label in labels.dropna().unique() for pattern in _patterns(label))

    def merit(pattern: str) -> tuple[int, int]:
        design = columns_of(labels, [pattern]).assign(participant=trials["participant"])
        return n_varied(design.drop_duplicates(["participant", "item"], keep=False)), len(pattern)

    best = max((pattern for pattern, _ in tried.most_common(_MOST_TRIED)), key=merit, default=None)
    return best if best and merit(best)[0] else None


def _patterns(label: str) -> list[str]:
    """Any number in the label may be the item, with the condition after it or before it."""
    patterns = []
    for number in () if re.search("[{}*]", label) else re.finditer(r"\d+", label):
        before, after = label[: number.start()], label[number.end() :]
        if rest := re.fullmatch(f"({_MARKS}*+).+", after):
            patterns.append(f"{before}{{item}}{rest[1]}{{condition}}")
            if tail := re.search(f"(?i)({_MARKS}(?:list|group){_MARKS}?)[^-_. ]+$", after[len(rest[1]) :]):
                patterns.append(f"{patterns[-1]}{tail[1]}{{list}}")
        if rest := re.fullmatch(f".+?({_MARKS}*)", before):
            patterns.append(f"{{condition}}{rest[1]}{{item}}{after}")
    return patterns


def guess_logged_factors(trials: pd.DataFrame) -> dict[str, list[str]]:
    """The logged columns that tell the versions of every item apart, with their levels, if they are fully crossed."""
    if "item" not in trials or n_varied(trials) or (items := trials.dropna(subset="item")).empty:
        return {}

    def is_factor(values: pd.Series) -> bool:
        by = {key: values.groupby(items[key]).nunique() for key in ("text_id", "item", "participant")}
        is_within = (by["item"] > 1).all() and (by["participant"] > 1).any()
        return values.notna().all() and values.nunique() <= MOST_LEVELS and (by["text_id"] == 1).all() and is_within

    names = [name for name in items if name not in (*RESERVED, *NOT_FACTORS) and is_factor(items[name])]
    factors = {name: sorted(map(level_name, items[name].unique()), key=alphabetical) for name in names}
    is_crossed = len(items[names].drop_duplicates()) == prod(map(len, factors.values()))
    return factors if is_crossed and len(factors) <= MAX_FACTORS else {}


def factors_of_conditions(trials: pd.DataFrame) -> dict[str, list[str]]:
    """Several columns, from a pattern or a log, if each of their combinations is one condition; else none."""
    if "item" not in trials or len(factors := guess_logged_factors(trials.drop(columns="condition"))) < 2:
        return {}
    cells = trials.dropna(subset="item")[["condition", *factors]].drop_duplicates()
    return factors if len(cells) == cells["condition"].nunique() == prod(map(len, factors.values())) else {}


def guess_factors(conditions: list[str]) -> list[Levels]:
    """Several factors, if the conditions' names are every combination of their parts; else none.

    >>> guess_factors(["long_obj", "long_subj", "short_obj", "short_subj"])[1]
    {'obj': ['long_obj', 'short_obj'], 'subj': ['long_subj', 'short_subj']}
    """
    parts = [tuple(re.split(_MARKS, condition)) for condition in conditions]
    if len(set(map(len, parts))) > 1:
        return []
    places = [sorted(set(own), key=alphabetical) for own in zip(*parts, strict=True)]
    if prod(map(len, places)) != len(conditions) or set(product(*places)) != set(parts):
        return []
    factors = [
        {level: [name for name, own in zip(conditions, parts, strict=True) if own[i] == level] for level in levels}
        for i, levels in enumerate(places)
        if len(levels) > 1
    ]
    return factors if 1 < len(factors) <= MAX_FACTORS else []
