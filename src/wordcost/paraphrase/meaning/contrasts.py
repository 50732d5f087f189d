"""Telling sameness from contrast. Two phrases can fill one slot and yet be opposites, or rivals within one class."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, product

import numpy as np
import simplemma
from rapidfuzz.distance import Indel

from wordcost.core.text import bare
from wordcost.paraphrase.meaning.word_lists import Places, load_lists
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.pairs.tokens import Tokens, folded, lemmas, stem
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.resources.grammar import load_grammar
from wordcost.paraphrase.resources.rows import row_numbers

ALIKE, UNKNOWN, OPPOSED = 1, 0, -1
_TRANSLATED_ALIKE = 0.002


class Contrasts:
    """It goes by the shipped lists, affixes, numbers and capitals; and by whatever resources there are."""

    def __init__(self, resources: Resources) -> None:
        self._language, self._lexicon, self._bilingual = resources.language, resources.lexicon, resources.bilingual
        self._lists, self._grammar = load_lists(self._language), load_grammar(self._language)
        self._phrases, self.relation = cache(self._phrases_opposed), cache(self._relation)

    def opposed(self, one: Tokens, other: Tokens, names: frozenset[str] = frozenset()) -> bool:
        """Whether two lower-case phrases exclude one another. `names` are those of their words that are names.

        >>> contrasts = Contrasts(Resources("en", {}))
        >>> [contrasts.opposed(("rose",), other) for other in (("fell",), ("went", "up"), ("did", "not", "fall"))]
        [True, False, False]
        """
        return self._phrases(one, other, names)

    def rivals(self, one: str, other: str) -> bool:
        """The same for two phrases whose capitals were not kept, so that the dictionary has to say what is a name."""
        sides = tuple(one.split(" ")), tuple(other.split(" "))
        return self._phrases(*sides, frozenset(word for word in chain(*sides) if _is_name(word, self._language)))

    def negates(self, words: Iterable[str]) -> bool:
        """Whether any of these lower-case words is a negation."""
        return not self._lists.negations.isdisjoint(words)

    def names_in(self, pair: Pair) -> frozenset[str]:
        """The names of both its sentences."""
        return self.names(pair.source) | self.names(pair.target)

    def names(self, sentence: Tokens) -> frozenset[str]:
        """A sentence's names, in lower case. Capitals say nothing at its start, or if it is set as a title."""
        words = list(zip(sentence, folded(sentence), strict=True))
        content = [(word, lower) for word, lower in words if lower[0].isalpha() and not self._grammar.closed_tag(lower)]
        capitalised = [(word, lower) for word, lower in content if word[0].isupper()]
        is_title = len(capitalised) == len(content) > 3
        opening = {word for k, (word, _) in enumerate(words) if not k or words[k - 1][0] in '.!?:"“«'}
        return frozenset(
            lower for word, lower in capitalised if not (is_title or word in opening) or _is_name(word, self._language)
        )

    def _phrases_opposed(self, one: Tokens, other: Tokens, names: frozenset[str]) -> bool:
        negations, negated = self._lists.negations, self.negates(one) != self.negates(other)
        if whole := self._listed(" ".join(one), " ".join(other)):
            return whole == OPPOSED
        ones, others = ([word for word in side if bare(word) and word not in negations] for side in (one, other))
        verdict = self._compare(ones, others, names)
        return verdict == (ALIKE if negated else OPPOSED)

    def _compare(self, ones: list[str], others: list[str], names: frozenset[str]) -> int:
        """Two phrases are opposed by two of their words, neither of which has its like in the other phrase."""
        # *Un* is a number only against another.
        values = self._lists.number(ones), self._lists.number(others)
        if None in values and all(self._grammar.closed_tag(word) != "M" for word in ones + others):
            values = None, None
        if values != (None, None):
            ones, others = ([word for word in side if self._lists.number([word]) is None] for side in (ones, others))
            # Twelve months are a year: with other units, other numbers prove nothing.
            if values[0] != values[1]:
                return UNKNOWN if None in values or self._compare(ones, others, names) == OPPOSED else OPPOSED
        content = [[word for word in side if not self._grammar.closed_tag(word)] for side in (ones, others)]
        if all(side and names.issuperset(side) for side in content):
            return self._compare_names(*content)
        if whole := self.relation(" ".join(ones), " ".join(others)) if ones and others else UNKNOWN:
            return whole
        relations = {couple: self.relation(*couple) for couple in product(ones, others)}
        matched = {word for couple, relation in relations.items() if relation == ALIKE for word in couple}
        if any(relation == OPPOSED and matched.isdisjoint(couple) for couple, relation in relations.items()):
            return OPPOSED
        lone = [[word for word in side if self._grammar.closed_tag(word) != "D"] for side in (ones, others)]
        if (
            lone == content
            and matched.isdisjoint(lone[0])
            and len(lone[0]) == len(lone[1]) == 1
            and self._suspect(*chain(*lone))
        ):
            return OPPOSED
        return ALIKE if matched and matched.issuperset(content[0] + content[1]) else UNKNOWN

    def _compare_names(self, ones: Sequence[str], others: Sequence[str]) -> int:
        """Names differ unless one is another spelling or a part of the other, or a resource ties them."""
        ones, others = ([part for word in side for part in word.split("-") if part] for side in (ones, others))
        shared = set(ones) & set(others)
        ones, others = ([word for word in side if word not in shared] for side in (ones, others))
        if not (ones and others):
            return ALIKE
        whole = " ".join(ones), " ".join(others)
        relations = [self.relation(*couple) for couple in (whole, *product(ones, others))]
        if relation := next(filter(None, relations), UNKNOWN):
            return relation
        shortened = any(_abbreviates(one, other) for one, other in ((ones, others), (others, ones)))
        tied = any(_spelt_alike(*couple) or self._tied(*couple) for couple in (whole, *product(ones, others)))
        return UNKNOWN if shortened or tied else OPPOSED

    def _relation(self, one: str, other: str) -> int:
        """Of two words or set phrases, by the first source that knows."""
        bases = lemmas(one, self._language), lemmas(other, self._language)
        if listed := self._listed(one, other):
            return listed
        if bases[0] == bases[1] or stem(one, self._language) == stem(other, self._language):
            return ALIKE
        if self._lists.reversed_by_affix(one, other):
            return (
                ALIKE if self._related("synonyms", one, other, all) and self._translated_alike(one, other) else OPPOSED
            )
        if self._related("synonyms", one, other):
            return ALIKE
        return OPPOSED if self._related("opposites", one, other) or self._opposed_through_base(one, other) else UNKNOWN

    def _suspect(self, one: str, other: str) -> bool:
        """Weaker evidence: two things of one kind, or synonyms of opposites, that nothing ties together."""
        kinds = [self._lexicon.domains.get(lemmas(word, self._language)) for word in (one, other)]
        hinted = (kinds[0] and kinds[0] == kinds[1]) or self._opposed_through_synonyms(one, other)
        return bool(hinted) and not self._tied(one, other)

    def _listed(self, one: str, other: str) -> int:
        if one == other:
            return ALIKE
        strict = [self._lists.places(word) for word in (one, other)]
        loose = (own | self._lists.made_from(word) for own, word in zip(strict, (one, other), strict=True))
        return _relation_of(*strict) or _relation_of(*loose) if all(strict) else UNKNOWN

    def _opposed_through_base(self, one: str, other: str) -> bool:
        """*Unhappy* against *glad*, by way of *happy*."""
        return any(
            self._listed(negative.removeprefix(prefix), plain) == ALIKE
            for negative, plain in ((one, other), (other, one))
            for nothing, prefix in self._lists.prefixes
            if not nothing and negative.startswith(prefix) and not self._lists.places(negative)
        )

    def _opposed_through_synonyms(self, one: str, other: str) -> bool:
        """Whether the listed words that mean the one are opposed to those that mean the other, and none is shared."""
        ones, others = (
            self._lists.places(word)
            or frozenset().union(
                *map(self._lists.places, self._lexicon.related("synonyms", lemmas(word, self._language)))
            )
            for word in (one, other)
        )
        return _relation_of(ones, others) == OPPOSED

    def _related(self, name: str, one: str, other: str, combine: Callable[[Iterable[bool]], bool] = any) -> bool:
        ones, others = ({word, lemmas(word, self._language)} for word in (one, other))
        return combine(
            any(not self._lexicon.related(name, word).isdisjoint(targets) for word in sources)
            for sources, targets in ((ones, others), (others, ones))
        )

    def _translated_alike(self, one: str, other: str) -> bool:
        if not self._bilingual:
            return False
        table = self._bilingual.lemmas
        rows = row_numbers(table.rows, (lemmas(word, self._language) for word in (one, other)))
        return bool(np.max(table.probabilities(rows[:1], rows[1:])) > _TRANSLATED_ALIKE)

    def _tied(self, one: str, other: str) -> bool:
        """Whether a resource hints that they may mean the same."""
        return any(self._related(name, one, other) for name in ("near", "families")) or self._translated_alike(
            one, other
        )


def _relation_of(ones: Places, others: Places) -> int:
    if ones & others:
        return ALIKE
    return UNKNOWN if {number for number, _ in ones}.isdisjoint(number for number, _ in others) else OPPOSED


@cache
def _is_name(word: str, language: str) -> bool:
    """Whether the dictionary has it with a capital, or not at all."""
    return simplemma.lemmatize(word, language)[0].isupper()


def _abbreviates(short: Sequence[str], long: Sequence[str]) -> bool:
    letters, rest = re.sub(r"\W", "", "".join(short)), iter("".join(long))
    return long[0].startswith(letters[:1]) and all(letter in rest for letter in letters) and len(letters) <= 5


def _spelt_alike(one: str, other: str) -> bool:
    """As two transcriptions of a name are, or a country and its adjective."""
    plain = [unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode() for word in (one, other)]
    consonants = [re.sub(r"(.)\1+", r"\1", re.sub(r"[aeiouyh\W]", "", word)) for word in plain]
    return Indel.normalized_similarity(*plain) >= 0.8 or (consonants[0] == consonants[1] and len(consonants[0]) > 1)
