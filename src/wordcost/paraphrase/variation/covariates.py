"""Lexical variation for each word of a text: how many other ways there were to put it."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial

from wordcost.core.text import Span, bare
from wordcost.paraphrase.variation.counts import Variation, Wordings
from wordcost.paraphrase.variation.fit import Fitting, Judge, Place
from wordcost.paraphrase.variation.text import Text

MEASURES = ("known", "alternatives", "entropy", "surprisal", "reworded", "dominance", "rewords_earlier")
_SMOOTHING = 0.5


class Covariates:
    """A phrase is known if it, or else its lemmas, were seen `min_count` times. A `judge` weighs its context."""

    def __init__(self, texts: Sequence[Text], variation: Variation, judge: Judge | None, min_count: int) -> None:
        self._texts, self._variation, self.judge, self._min_count = texts, variation, judge, min_count
        self._wordings = cache(variation.wordings)
        self._fitting: dict[Place, dict[str, Fitting]] = {}
        self.heads = [(number, (head, head + 1)) for number, text in enumerate(texts) for head in text.heads]

    def measures(self) -> list[list[float]]:
        """For each displayed word, the MEASURES of the word and then of the longest known phrase that covers it."""
        phrases = [(number, self._longest(self._texts[number], span[0])) for number, span in self.heads]
        found = self.in_context([*self.heads, *phrases])
        return [
            [value for place in both for value in self._measures(place, found.get(place))]
            for both in zip(self.heads, phrases, strict=True)
        ]

    def alternatives(self, words: Sequence[str]) -> Iterator[list[tuple[str, float, float]]]:
        """For each of the displayed words, its alternatives from the commonest: spelling, share and chance to fit."""
        found = self.in_context(self.heads)
        for place, word in zip(self.heads, words, strict=True):
            seen, counts = found.get(place, Wordings(0, {}))
            fitting = self._fitting.get(place) or {key: Fitting(key, math.nan) for key in counts}
            ranked = sorted(counts, key=lambda key: (-counts[key], key))
            respelt = partial(self._texts[place[0]].respelt, word, place[1][0])
            yield [(respelt(fitting[key].wording), counts[key] / seen, fitting[key].chance) for key in ranked]

    def out_of_context(self, places: Sequence[Place]) -> dict[Place, Wordings]:
        """Of those phrases that are known."""
        known = {place: self._known(self._texts[place[0]], place[1]) for place in places}
        return {place: self._wordings(own[0], by_lemma=own[1]) for place, own in known.items() if own}

    def in_context(self, places: Sequence[Place]) -> dict[Place, Wordings]:
        """The same, less the alternatives that do not fit. Their occurrences were of other senses, and go too."""
        found = self.out_of_context(places)
        if not self.judge:
            return found
        self._fitting |= self.judge.fitting(self._texts, {k: v for k, v in found.items() if k not in self._fitting})
        for place, (seen, counts) in found.items():
            kept = {key: counts[key] for key in self._fitting[place]}
            unchanged = max(seen - sum(counts.values()), 0)
            found[place] = Wordings(unchanged + sum(kept.values()) or seen, kept)
        return found

    def _known(self, text: Text, span: Span) -> tuple[str, bool, int] | None:
        if all(map(bare, text.tokens[span[0] : span[1]])):
            for by_lemma, key in zip((False, True), text.keys(span), strict=True):
                if (seen := self._variation.seen(key, by_lemma=by_lemma)) >= self._min_count:
                    return key, by_lemma, seen
        return None

    def _longest(self, text: Text, token: int) -> Span:
        """Of two that are as long, the more often seen."""
        seen = {span: found[2] for span in text.around(token) if (found := self._known(text, span))}
        return max(seen, key=lambda span: (span[1] - span[0], seen[span]), default=(token, token + 1))

    def _measures(self, place: Place, wordings: Wordings | None) -> list[float]:
        if not wordings:
            return [0.0] * len(MEASURES)
        variation, text, span = self._variation, self._texts[place[0]], place[1]
        others, dominance = wordings.alternatives, 0.0
        if others:
            rival = max(sorted(others), key=others.__getitem__)
            own, theirs = (variation.seen(key, by_lemma=True) for key in (text.keys(span)[1], rival))
            dominance = math.log2((own + 1) / (theirs + 1))
        earlier = any(text.first_end.get(one, math.inf) <= span[0] and variation.has_content(one) for one in others)
        return [1.0, len(others), *spread(wordings), dominance, float(earlier)]


def spread(wordings: Wordings) -> tuple[float, float, float]:
    """The entropy over a phrase and its alternatives, its own surprisal among them, and the share reworded.

    >>> [round(value, 3) for value in spread(Wordings(8, {"large": 2, "huge": 2}))]
    [1.5, 1.078, 0.5]
    """
    counts = list(wordings.alternatives.values())
    kept = max(wordings.seen - sum(counts), 0)
    entropy = sum(count / wordings.seen * math.log2(wordings.seen / count) for count in (kept, *counts) if count)
    surprisal = math.log2((wordings.seen + _SMOOTHING * (len(counts) + 1)) / (kept + _SMOOTHING))
    return entropy, surprisal, 1 - kept / wordings.seen
