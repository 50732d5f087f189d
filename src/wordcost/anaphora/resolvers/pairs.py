"""Seminck's (2016) mention-pair model: eleven features, a logistic regression, and the entropy of its decisions."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import special

from wordcost.anaphora.mentions.phrases import UNKNOWN, Phrase
from wordcost.anaphora.resolvers.stop import Stop
from wordcost.core.text import plain_marks

PAIR_WINDOW = 10
PAIR_FEATURES = (
    "candidate in a prepositional phrase",
    "pronoun in a prepositional phrase",
    "candidate starts with a demonstrative",
    "candidate is an indefinite noun",
    "same number",
    "same gender",
    "same part of speech",
    "mentions in between",
    "edit distance",
    "words before the candidate",
    "words before the pronoun",
)
INTERCEPT = "intercept"


def pair_cost(probabilities: Sequence[float] | np.ndarray) -> float:
    """The entropy of independent pair decisions over its maximum, from 0 to 1: their mean binary entropy.

    >>> round(pair_cost([0.7, 0.2, 0.1]), 2), pair_cost([])
    (0.69, nan)
    """
    p = np.asarray(probabilities, dtype=float)
    return float((special.entr(p) + special.entr(1 - p)).mean() / np.log(2)) if len(p) else float("nan")


def pair_features(stop: Stop, text: str, language: str, window: int) -> np.ndarray:
    """One row for each of the `window` mentions before the pronoun, from the closest back. Unknown equals unknown."""
    pronoun = stop.pronoun
    spelt = plain_marks(text[slice(*pronoun.offsets)])
    rows = [
        (
            candidate.prepositional,
            pronoun.prepositional,
            candidate.form in ("demonstrative", "demonstrative pronoun"),
            candidate.form == "indefinite",
            candidate.number == pronoun.number,
            _gender(candidate, language) == pronoun.gender,
            candidate.is_pronominal,
            between,
            Levenshtein.distance(plain_marks(text[slice(*candidate.offsets)]), spelt),
            candidate.start,
            pronoun.start,
        )
        for between, candidate in enumerate(stop.mentions[:window])
    ]
    return np.array(rows, dtype=float).reshape(-1, len(PAIR_FEATURES))


def _gender(phrase: Phrase, language: str) -> str:
    """English nouns show no gender, but a single thing is "it"."""
    is_it = language == "en" and phrase.number != "plural" and phrase.kind not in ("person", UNKNOWN)
    return "neuter" if is_it and phrase.gender == UNKNOWN else phrase.gender


def training_pairs(stop: Stop, text: str, language: str) -> Iterator[tuple[np.ndarray, bool]]:
    """Soon et al. (2001): the closest antecedent is positive, and every mention in between negative."""
    chains = [mention.chain for mention in stop.mentions]
    if stop.anaphoric and stop.pronoun.chain in chains:
        closest = chains.index(stop.pronoun.chain)
        for between, row in enumerate(pair_features(stop, text, language, closest + 1)):
            yield row, between == closest


def fit_pairs(pairs: Sequence[tuple[np.ndarray, bool]]) -> dict[str, float]:
    """scikit-learn's logistic regression, with its default penalty."""
    from sklearn.linear_model import LogisticRegression

    features, labels = zip(*pairs, strict=True)
    fitted = LogisticRegression(solver="newton-cholesky").fit(np.array(features), labels)
    weights = np.r_[fitted.intercept_, fitted.coef_[0]].round(5).tolist()
    return dict(zip((INTERCEPT, *PAIR_FEATURES), weights, strict=True))


def pair_probabilities(features: np.ndarray, weights: Mapping[str, float]) -> np.ndarray:
    """Each candidate's own probability of being coreferent; they need not add up to 1."""
    return special.expit(weights[INTERCEPT] + features @ [weights[name] for name in PAIR_FEATURES])


def closest_above_half(probabilities: np.ndarray) -> int | None:
    """Her rule of resolution.

    >>> closest_above_half(np.array([0.2, 0.6, 0.9])), closest_above_half(np.array([0.5]))
    (1, None)
    """
    return next(iter(np.flatnonzero(probabilities > 0.5).tolist()), None)
