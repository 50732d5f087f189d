"""Lexical variation for each word of a text: how many other ways there were to put it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise

from wordcost.core.text import Span, bare
from wordcost.paraphrase.pairs.phrases import MAX_PHRASE
from wordcost.paraphrase.pairs.tokens import folded, lemma, tokenise
from wordcost.paraphrase.resources.grammar import load_grammar
from wordcost.paraphrase.variation.counts import Variation, Wordings

MIN_COUNT = 5
MEASURES = ("known", "alternatives", "entropy", "surprisal", "reworded", "dominance", "rewords_earlier")
_SMOOTHING = 0.5


@dataclass(frozen=True)
class _Text:
    """Its tokens, their lemmas and sentences, and where each lemma phrase first ends."""

    tokens: Sequence[str]
    lemmas: Sequence[str]
    sentences: Sequence[int]
    first_end: dict[str, int]

    def keys(self, span: Span) -> tuple[str, str]:
        return " ".join(self.tokens[span[0] : span[1]]), " ".join(self.lemmas[span[0] : span[1]])

    def around(self, token: int) -> Iterator[Span]:
        """The phrases that cover a token and stay in its sentence."""
        for start in range(max(token - MAX_PHRASE + 1, 0), token + 1):
            for end in range(token + 1, min(start + MAX_PHRASE, len(self.tokens)) + 1):
                if self.sentences[start] == self.sentences[end - 1]:
                    yield start, end


class Covariates:
    """A phrase is known if it, or else its lemmas, were seen `min_count` times."""

    def __init__(self, variation: Variation, min_count: int = MIN_COUNT) -> None:
        self._variation, self._min_count = variation, min_count
        self._wordings = cache(variation.wordings)

    def of_text(self, words: Sequence[str], sentences: Sequence[int]) -> list[list[float]]:
        """For each displayed word, the MEASURES of the word and then of the longest known phrase that covers it."""
        language = self._variation.language
        # Each word is cut alone, so that what follows it on the screen has no say.
        parts = [folded(tokenise(word, language)) for word in words]
        tokens, edges = [token for own in parts for token in own], [0, *accumulate(map(len, parts))]
        bases = [lemma(token, language) for token in tokens]
        first_end: dict[str, int] = {}
        for end in range(len(tokens), 0, -1):
            first_end.update((" ".join(bases[start:end]), end) for start in range(max(end - MAX_PHRASE, 0), end))
        text = _Text(tokens, bases, [one for one, own in zip(sentences, parts, strict=True) for _ in own], first_end)
        heads = [max(range(a, b), key=lambda k: self._weight(tokens[k])) for a, b in pairwise(edges)]
        return [[*self._measures(text, (k, k + 1)), *self._measures(text, self._longest(text, k))] for k in heads]

    def _weight(self, token: str) -> tuple[bool, bool, int]:
        """A displayed word stands for its content token: *école* in *l'école,*."""
        return not load_grammar(self._variation.language).closed_tag(token), bool(bare(token)), len(token)

    def _known(self, text: _Text, span: Span) -> tuple[str, bool, int] | None:
        if all(map(bare, text.tokens[span[0] : span[1]])):
            for by_lemma, key in zip((False, True), text.keys(span), strict=True):
                if (seen := self._variation.seen(key, by_lemma=by_lemma)) >= self._min_count:
                    return key, by_lemma, seen
        return None

    def _longest(self, text: _Text, token: int) -> Span:
        """Of two that are as long, the more often seen."""
        seen = {span: found[2] for span in text.around(token) if (found := self._known(text, span))}
        return max(seen, key=lambda span: (span[1] - span[0], seen[span]), default=(token, token + 1))

    def _measures(self, text: _Text, span: Span) -> list[float]:
        if not (known := self._known(text, span)):
            return [0.0] * len(MEASURES)
        variation, wordings = self._variation, self._wordings(known[0], by_lemma=known[1])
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
