"""Which of a phrase's alternatives fit one of its occurrences, in sense and in slot."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from wordcost.core.text import Span
from wordcost.paraphrase.systems.embeddings import Encoder
from wordcost.paraphrase.validation.link_features import Features
from wordcost.paraphrase.variation.counts import Variation, Wordings
from wordcost.paraphrase.variation.fit_features import Candidate, from_both_sides, from_counts, from_lexicon
from wordcost.paraphrase.variation.slots import Slots
from wordcost.paraphrase.variation.text import Text

WEIGHTS = Path(__file__).parent / "rules" / "weights.json"
# At these chances, four in five of the labelled alternatives fitted in cross-validation.
_MIN_FIT = {"en": 0.75, "fr": 0.8}
# Below this chance, an encoder hardly ever saves an alternative, so it is not asked.
_HOPELESS = 0.25
# The weights hold for a bilingual corpus in which so many phrases are common, and say nothing of a small one.
_LARGE = 5_000
# A text's number, and a phrase of it.
Place = tuple[int, Span]


class Fitting(NamedTuple):
    """An alternative as it would stand in the text, and the chance that it can. That is NaN if nothing tells."""

    wording: str
    chance: float


class Judge:
    """A logistic regression for each combination of sources. With none at all, the slot alone decides."""

    def __init__(self, variation: Variation, encoder: Encoder | None, min_fit: float | None) -> None:
        self._resources, self._encoder = variation.resources, encoder
        self._min_fit = _MIN_FIT[variation.language] if min_fit is None else min_fit
        bilingual = self._resources.bilingual
        self._bilingual = bilingual if bilingual and len(bilingual.contexts.phrases) >= _LARGE else None
        lexicon = self._resources.lexicon
        self._slots = Slots(variation.language, lexicon.tags, partial(variation.seen, by_lemma=False))

    def candidates(self, texts: Sequence[Text], known: Mapping[Place, Wordings]) -> dict[tuple[Place, str], Candidate]:
        """The alternatives that can take the slot."""
        found = {}
        for place, (seen, alternatives) in known.items():
            text, most = texts[place[0]], max(alternatives.values(), default=0)
            for alternative, count in alternatives.items():
                if change := self._slots.substitute(text, place[1], alternative):
                    found[place, alternative] = Candidate(text, change, count / seen, count / most)
        return found

    def evidence(self, candidates: Sequence[Candidate]) -> dict[str, Features]:
        """By source, less the encoder. The thesaurus is weighed only beside the bilingual corpora."""
        bilingual, lexicon = self._bilingual, self._resources.lexicon
        if not bilingual:
            return {}
        from_thesaurus = {"lexicon": from_lexicon(candidates, lexicon)} if lexicon.has("synonyms") else {}
        return {"counts": from_counts(candidates, bilingual)} | from_thesaurus

    def fitting(self, texts: Sequence[Text], known: Mapping[Place, Wordings]) -> dict[Place, dict[str, Fitting]]:
        """For each occurrence, the alternatives that fit, by their lemmas."""
        fitting: dict[Place, dict[str, Fitting]] = {place: {} for place in known}
        if found := self.candidates(texts, known):
            chances = self._chances(list(found.values())).tolist()
            for ((place, alternative), candidate), chance in zip(found.items(), chances, strict=True):
                if not chance < self._min_fit:
                    fitting[place][alternative] = Fitting(" ".join(candidate.change.tokens), chance)
        return fitting

    def _chances(self, candidates: list[Candidate]) -> np.ndarray:
        sources = self.evidence(candidates)
        chances = self._weighed(sources) if sources else np.full(len(candidates), np.nan)
        if self._encoder and (open_ := ~(chances < _HOPELESS)).any():
            sources = {name: {key: values[open_] for key, values in own.items()} for name, own in sources.items()}
            read = from_both_sides(list(compress(candidates, open_)), self._encoder, self._bilingual)
            chances[open_] = self._weighed(sources | {"encoder": read})
        return chances

    def _weighed(self, sources: Mapping[str, Features]) -> np.ndarray:
        weights = json.loads(WEIGHTS.read_text("utf-8"))[self._resources.language]["+".join(sources)]
        terms = [weights[name] * values for features in sources.values() for name, values in features.items()]
        return expit(weights["intercept"] + np.sum(terms, axis=0))
