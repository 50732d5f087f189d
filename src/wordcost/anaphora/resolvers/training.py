"""Estimating both resolvers from documents with gold chains."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, cast

import numpy as np

from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.resolvers.features import CAUSE_FAVOURED, GENDER_CLASH
from wordcost.anaphora.resolvers.logit import Choice, fit_logit
from wordcost.anaphora.resolvers.model import MODES, Model, Stages, Training, checksum, mode_name
from wordcost.anaphora.resolvers.pairs import fit_pairs, training_pairs
from wordcost.anaphora.resolvers.reading import Reader, Stop
from wordcost.anaphora.resolvers.resolver import Chooser
from wordcost.annotation.documents import Document
from wordcost.core.errors import InputError
from wordcost.core.storage import digest

WINDOW = 30
# The fitted weights are too cautious about pronouns that have an antecedent. This factor gave the lowest calibration
# error on them in cross-validation on GUM's training documents.
SHARPNESS = 1.15
# Corpora hold too few biased verbs before "because", and too few rivals of known gender, to settle these weights.
# They start from the direction that experiments find (Garvey & Caramazza 1974), at sizes that are assumptions.
_PRIOR = {CAUSE_FAVOURED: 0.5, GENDER_CLASH: -3.0}


def train(
    documents: Sequence[Document],
    lexicon: Lexicon,
    *,
    source: str = "",
    window: int = WINDOW,
    without: Collection[str] = (),
    modes: Collection[str] = MODES,
) -> Model:
    """Fit the pair model, and the entity model for each of `modes`.

    Weights for its own chains are fitted to the chains that the weights for gold chains build, mistakes and all.
    """
    pairs: list[tuple[np.ndarray, bool]] = []
    n_pronouns = 0
    for document in documents:
        for stop in Reader(lexicon, 0).stops(document):
            if stop.is_target and stop.anaphoric:
                pairs += training_pairs(stop, document.text, lexicon.language)
                n_pronouns += 1
    if len({label for _, label in pairs}) < 2:
        cause = f"There is too little to learn from: {n_pronouns} pronouns with an antecedent, and no choice to make."
        raise InputError(cause, remedy=f"Give more text with coreference, and check that it is in {lexicon.language}.")
    fitted = dict.fromkeys(MODES, Stages(before={}, after={}))
    for gold, incremental in _needed(modes):
        whole = fitted[mode_name(gold_chains=gold or not incremental, incremental=False)].after
        choose = None if gold else Chooser(whole, fitted[mode_name(gold_chains=True, incremental=True)].after)
        reader = Reader(lexicon, window, incremental, choose, training=True)
        stops = (stop for document in documents for stop in reader.stops(document))
        fitted[mode_name(gold_chains=gold, incremental=incremental)] = _fit(stops, without)
    checksums = list(map(checksum, documents))
    training = Training(source=source, n_pronouns=n_pronouns, fingerprint=digest(*checksums), documents=checksums)
    return Model(
        language=cast(Any, lexicon.language),
        training=training,
        window=window,
        without=cast(Any, sorted(without)),
        pair=fit_pairs(pairs),
        entity={mode: _sharpened(stages) for mode, stages in fitted.items()},
    )


def _sharpened(stages: Stages) -> Stages:
    return Stages(**{stage: {name: round(SHARPNESS * one, 3) for name, one in own.items()} for stage, own in stages})


def _needed(modes: Collection[str]) -> list[tuple[bool, bool]]:
    """Whether chains are gold and whether reading is incremental, for these modes and those that they rest on."""
    steps = [(True, False), (True, True), (False, False), (False, True)]
    asked = [step for step in steps if mode_name(gold_chains=step[0], incremental=step[1]) in modes]
    return [
        (gold, cut)
        for gold, cut in steps
        if any((gold, cut) == step or (not step[0] and cut <= step[1]) for step in asked)
    ]


def _fit(stops: Iterable[Stop], without: Collection[str]) -> Stages:
    before, after = [], []
    for stop in stops:
        if stop.anaphoric is not None:
            right = stop.right
            before.append(Choice((), stop.before, right))
            after.append(Choice(stop.contexts, list(map(list.__add__, stop.before, stop.after)), right))
    return Stages(
        before=fit_logit(before, without=without, prior=_PRIOR), after=fit_logit(after, without=without, prior=_PRIOR)
    )
