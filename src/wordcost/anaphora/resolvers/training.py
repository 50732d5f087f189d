"""Estimating both resolvers from documents with gold chains."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, cast

import numpy as np

from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.resolvers import constraints, gathering
from wordcost.anaphora.resolvers.attending import Attend
from wordcost.anaphora.resolvers.bayesian import ANY_MENTION
from wordcost.anaphora.resolvers.features import GENDER_CLASH
from wordcost.anaphora.resolvers.logit import PENALTIES, Choice, fit_logit
from wordcost.anaphora.resolvers.model import MODES, LanguageModel, Model, Stages, Training, checksum, mode_name
from wordcost.anaphora.resolvers.pairs import fit_pairs, training_pairs
from wordcost.anaphora.resolvers.reading import Reader
from wordcost.anaphora.resolvers.resolver import Chooser
from wordcost.anaphora.resolvers.stop import Stop
from wordcost.annotation.documents import Document
from wordcost.core.errors import InputError
from wordcost.core.storage import digest

WINDOW = 30
# A plain logit is too cautious in close choices, and too sure in clear ones, where a chain may already be wrong. This
# mixture calibrated the top choice on a quarter of the training documents, held out, in both languages.
SHARPNESS = [(0.7, 1.8), (0.3, 0.6)]
# The English neural model is right more often than that allows. This was the best of four on six texts of LitBank.
_SHARPNESS_BESIDE_ATTENTION = {"en": [(0.8, 1.8), (0.2, 0.6)]}
_PRIOR = {GENDER_CLASH: -3.0} | constraints.ASSUMED | gathering.ASSUMED
# Beside attention the other features did best with tighter priors, on held-out English training documents.
_BESIDE_ATTENTION = {"en": (15.0, 40.0)}
# Mentions are several times as many as pronouns, and so many are enough to learn which comes next.
_MOST_MENTIONS = 8000


def train(
    documents: Sequence[Document],
    lexicon: Lexicon,
    *,
    source: str = "",
    window: int = WINDOW,
    without: Collection[str] = (),
    modes: Collection[str] = MODES,
    attention: tuple[LanguageModel, Attend] | None = None,
) -> Model:
    """Fit the pair model, and the entity model for each of `modes`, with a language model's `attention` if given.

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
    fixed = constraints.FIXED[lexicon.language]
    penalties = _BESIDE_ATTENTION.get(lexicon.language, PENALTIES) if attention else PENALTIES
    language_model, attend = attention or (None, None)
    fitted = dict.fromkeys(MODES, Stages(before={}, after={}))
    for gold, incremental in _needed(modes):
        whole = fitted[mode_name(gold_chains=gold or not incremental, incremental=False)].after
        cut = fitted[mode_name(gold_chains=True, incremental=True)].after
        choose = None if gold else Chooser(whole, cut, SHARPNESS)
        reader = Reader(lexicon, window, incremental, choose, training=True, attend=attend)
        stops = (stop for document in documents for stop in reader.stops(document))
        fitted[mode_name(gold_chains=gold, incremental=incremental)] = _fit(stops, without, fixed, penalties)
    checksums = list(map(checksum, documents))
    training = Training(source=source, n_pronouns=n_pronouns, fingerprint=digest(*checksums), documents=checksums)
    has_all = set(modes) == set(MODES)
    next_mention, production = _fit_bayesian(documents, Reader(lexicon, window), without) if has_all else ({}, {})
    return Model(
        format=cast(Any, lexicon.format),
        language=cast(Any, lexicon.language),
        training=training,
        window=window,
        without=cast(Any, sorted(without)),
        pair=fit_pairs(pairs),
        entity=fitted,
        next_mention=next_mention,
        production=production,
        attention=language_model,
        sharpness=_SHARPNESS_BESIDE_ATTENTION.get(lexicon.language, SHARPNESS) if attention else SHARPNESS,
    )


def _needed(modes: Collection[str]) -> list[tuple[bool, bool]]:
    """Whether chains are gold and whether reading is incremental, for these modes and those that they rest on."""
    steps = [(True, False), (True, True), (False, False), (False, True)]
    asked = [step for step in steps if mode_name(gold_chains=step[0], incremental=step[1]) in modes]
    return [
        (gold, cut)
        for gold, cut in steps
        if any((gold, cut) == step or (not step[0] and cut <= step[1]) for step in asked)
    ]


def _fit(
    stops: Iterable[Stop], without: Collection[str], fixed: Mapping[str, float], penalties: tuple[float, float]
) -> Stages:
    before, after = [], []
    for stop in stops:
        # Where wrong chains have hidden the referent, "no antecedent" would be the only right answer, and is not true.
        if stop.anaphoric is not None and not (stop.anaphoric and stop.right[-1]):
            features = list(map(list.__add__, stop.before, stop.after))
            before.append(_expecting(stop))
            after.append(Choice(stop.contexts, features, stop.right, stop.attention))
    return Stages(before=_fit_weights(before, without, fixed), after=_fit_weights(after, without, fixed, penalties))


def _expecting(stop: Stop) -> Choice:
    right = stop.right
    return Choice((), stop.expected, [*right[: len(stop.mentioned)], right[-1]])


def _fit_weights(
    choices: list[Choice],
    without: Collection[str],
    fixed: Mapping[str, float],
    penalties: tuple[float, float] = PENALTIES,
) -> dict[str, float]:
    return fit_logit(choices, without=without, prior={**_PRIOR, **fixed}, fixed=fixed, penalties=penalties)


def _fit_bayesian(
    documents: Sequence[Document], reader: Reader, without: Collection[str]
) -> tuple[dict[str, float], dict[str, float]]:
    """Which entity comes next, and whether as a pronoun. Meaning bears only on the first (Kehler & Rohde 2013)."""
    n_mentions = sum(len(sentence.mentions) for document in documents for sentence in document.sentences)
    entities, forms = [], []
    for document in documents:
        for stop, is_pronoun in reader.next_mentions(document, 1 + n_mentions // _MOST_MENTIONS):
            entities.append(choice := _expecting(stop))
            features = choice.options[list(choice.right).index(True)]
            forms.append(Choice((), [[*features, ANY_MENTION], []], [is_pronoun, not is_pronoun]))
    return _fit_weights(entities, without, constraints.FIXED[reader.lexicon.language]), fit_logit(
        forms, without=[*without, "coherence"]
    )
