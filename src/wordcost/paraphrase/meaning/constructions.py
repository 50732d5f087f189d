"""Syntactic paraphrases: the same words in another construction, such as the passive."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np
from rapidfuzz.distance import Prefix

from wordcost.core.text import Span
from wordcost.paraphrase.meaning.contrasts import Contrasts
from wordcost.paraphrase.meaning.patterns import Match, Matcher, Rule, load_rules
from wordcost.paraphrase.pairs.phrases import Box
from wordcost.paraphrase.resources.grammar import load_grammar
from wordcost.paraphrase.systems.words import Words

_LINKED, _LEAST, _SHARED_START = 0.2, 0.3, 4
# By its box, a construction's name and the mean chance of the links that tie its parts.
Constructions = dict[Box, tuple[str, float]]


def find_constructions(words: Words, link_chances: np.ndarray, contrasts: Contrasts) -> Constructions:
    """The longest match around each linked couple of content words, whatever its length."""
    search = _Search(words, Matcher(words), link_chances, contrasts)
    longest: dict[frozenset[int], tuple[int, Box, str, float]] = {}
    for rule, anchors in search.candidates():
        for box, chance in search.joined(rule, *anchors):
            found = box[1] - box[0] + box[3] - box[2], box, rule.name, chance
            longest[frozenset(anchors)] = max(longest.get(frozenset(anchors), found), found)
    return {box: (name, chance) for _, box, name, chance in longest.values()}


@dataclass(frozen=True)
class _Search:
    words: Words
    matcher: Matcher
    chances: np.ndarray
    contrasts: Contrasts

    @cached_property
    def _partners(self) -> list[dict[int, float]]:
        """For each token, those that it is linked to, with the chances."""
        grid, cells = self.words.grid, np.flatnonzero(self._linked)
        partners: list[dict[int, float]] = [{} for _ in grid.owner]
        for i, j, chance in zip(*(part.tolist() for part in (*grid.ends(cells), self.chances[cells])), strict=True):
            partners[i][j] = partners[j][i] = chance
        return partners

    @cached_property
    def _linked(self) -> np.ndarray:
        """The validator seldom links words that have moved far, so related words count as linked too."""
        words, cases = self.words, load_grammar(self.words.language).cases
        case = words.each(lambda word: cases.get(word, -1), int)
        starts = words.lemmas.renamed(word[: _SHARED_START + 1] for word in words.lemmas.words)
        alike = words.family | words.across(starts.ids) | (words.across(case) & (case >= 0)[words.grid.rows])
        return (self.chances > _LINKED) | alike

    def candidates(self) -> Iterator[tuple[Rule, tuple[int, int]]]:
        """Each rule, with tokens around which its first and its second pattern may fit."""
        words, possible = self.words, cache(self.matcher.possible)
        grid = words.grid
        rows, columns = grid.ends(np.flatnonzero(self._linked & words.content[grid.rows] & words.content[grid.columns]))
        near = np.array([grid.along(words.forms.ids, step, -1) for step in range(-2, 3)])
        same = near[:, rows] == near[:, columns]
        for rule in load_rules(words.language):
            # Where the same words stand on each side that the rule looks at, nothing has moved.
            looks = (
                [bool(rule.one.before or rule.other.before)] * 2
                + [False]
                + [bool(rule.one.after or rule.other.after)] * 2
            )
            moved = ~same[looks].all(axis=0) & ~(same[2] & (1 in rule.derived))
            for ones, others in ((rows, columns), (columns, rows)):
                kept = moved & possible(rule.one)[ones] & possible(rule.other)[others]
                yield from ((rule, anchors) for anchors in zip(ones[kept].tolist(), others[kept].tolist(), strict=True))

    def joined(self, rule: Rule, anchor: int, counterpart: int) -> Iterator[tuple[Box, float]]:
        """The matches of the two patterns whose parts correspond."""
        if 1 in rule.derived and not self._derived(anchor, counterpart):
            return
        others = self.matcher.matches(rule.other, counterpart)
        for one, other in product(self.matcher.matches(rule.one, anchor) if others else (), others):
            if one.keys() == other.keys() and (chance := self._tied(rule, one, other)) >= _LEAST:
                source, target = sorted((one[0], other[0]))
                yield (*source, *target), chance

    def _tied(self, rule: Rule, one: Match, other: Match) -> float:
        """The mean chance of the links between their parts, or 0 if any part has no counterpart."""
        parts = [(number, one[number], other[number]) for number in one if number]
        if not all(self._within(a, b) and self._within(b, a) for _, a, b in parts):
            return 0
        if not all(self._derived(a[0], b[0]) for number, a, b in parts if number in rule.derived):
            return 0
        forms = self.words.phrases[0]
        if any(self.matcher.classes[a[0]] == "P" and forms[a[0]] != forms[b[0]] for _, a, b in parts):
            return 0
        if self.contrasts.negates(forms[slice(*one[0])]) != self.contrasts.negates(forms[slice(*other[0])]):
            return 0
        names = self.contrasts.names_in(self.words.pairs[self.words.grid.owner[one[0][0]]])
        if any(self.contrasts.opposed(tuple(forms[slice(*a)]), tuple(forms[slice(*b)]), names) for _, a, b in parts):
            return 0
        return float(np.mean([max(self._partners[a[1] - 1].get(j, 0) for j in range(*b)) for _, a, b in parts]))

    def _within(self, span: Span, counterpart: Span) -> bool:
        """Whether its last word is linked into its counterpart, and no content word only elsewhere."""
        inside = range(*counterpart)
        bound = [k for k in range(span[0], span[1] - 1) if self._partners[k] and self.matcher.classes[k] in "WM"]
        return all(any(j in inside for j in self._partners[k]) for k in (span[1] - 1, *bound))

    def _derived(self, one: int, other: int) -> bool:
        words, tokens = self.words, [min(one, other), max(one, other)]
        cell = words.grid.cells(*map(np.array, tokens))
        bases, (short, long) = words.lemma_phrases[0, tokens], sorted(words.phrases[0, tokens], key=len)
        related = words.family[cell] or Prefix.similarity(*bases) >= max(_SHARED_START, min(map(len, bases)) / 2)
        return bool(related) and long not in (short, f"{short}s")
