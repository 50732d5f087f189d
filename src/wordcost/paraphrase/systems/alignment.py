"""The `alignment` system, after GIZA++: statistical alignment of the sentence pairs themselves."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.pairs.side import Side
from wordcost.paraphrase.pairs.tokens import lemma, stem
from wordcost.paraphrase.resources.hmm import Aligner
from wordcost.paraphrase.systems.words import Words

# Chosen on Edinburgh++ train and MTRef dev. More rounds only fit a small corpus's accidents.
_SELF, _ALIKE, _SMOOTHING, _ROUNDS, _LINKED = 30.0, 4.0, 30.0, (1, 2), 0.4


class MonolingualAligner:
    """Trained on stems, and as if each had also been seen paired with itself and with those spelt like it."""

    def __init__(self, pairs: Sequence[Pair], language: str) -> None:
        sides = [Side.of([pair.lower[side] for pair in pairs]) for side in (0, 1)]
        source, target = (side.renamed(stem(lemma(word, language), language) for word in side.words) for side in sides)
        self._aligner = Aligner(source, target)
        words = (
            np.array(side.words, dtype=object)[ids]
            for side, ids in zip((source, target), self._aligner.couples, strict=True)
        )
        likeness = cpdist(*words, scorer=Indel.normalized_similarity, score_cutoff=0.7)
        self._aligner.train(
            prior=np.where(likeness == 1, _SELF, _ALIKE * likeness), smoothing=_SMOOTHING, rounds=_ROUNDS
        )

    def posteriors(self, first: int, last: int) -> np.ndarray:
        """The probability of each link of these pairs, with a row for each direction."""
        return self._aligner.posteriors(first, last).T.copy()


def symmetrised(posteriors: np.ndarray, words: Words) -> np.ndarray:
    """The links that both directions support, between two content words, two function words or two marks."""
    alike = words.across(np.where(words.content, 2, words.tags != "S"))
    return (np.sqrt(posteriors[0] * posteriors[1]) > _LINKED) & alike
