"""Putting an alternative into a word's slot, by part of speech, inflection and gender, by the words before it."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix
from simplemma import is_known

from wordcost.core.text import Span
from wordcost.paraphrase.pairs.tokens import Tokens, lemma
from wordcost.paraphrase.resources.grammar import OPEN, load_grammar
from wordcost.paraphrase.variation.text import Text

_REACH, _COMMON_WORDS = 3, 50_000


class Substitution(NamedTuple):
    """`tokens` in place of a `span`. `agreement` is the share of the slot's possible parts of speech that they have."""

    span: Span
    tokens: Tokens
    agreement: float


class Slots:
    """`tags` is a lexicon's, and `seen` gives the count of a phrase as it is spelt."""

    def __init__(self, language: str, tags: Mapping[str, str], seen: Callable[[str], int]) -> None:
        self._language, self._grammar, self._known, self._seen = language, load_grammar(language), tags, seen
        self._rules = tomllib.loads((Path(__file__).parent / "rules" / f"{language}.toml").read_text("utf-8"))
        self._follows = {word: tags for words, tags in self._rules["follows"].items() for word in words.split()}
        self._filled, self._readings = cache(self._fill), cache(self._read)

    def substitute(self, text: Text, span: Span, alternative: str) -> Substitution | None:
        """An alternative, which is in lemmas, as it would stand there. The words that it repeats are left alone."""
        own, other = text.lemmas[slice(*span)], tuple(alternative.split(" "))
        lead = Prefix.similarity(own, other)
        tail = Postfix.similarity(own[lead:], other[lead:])
        start, end, other = span[0] + lead, span[1] - tail, other[lead : len(other) - tail]
        if start == end or not other or any(map(text.is_name, range(start, end))):
            return None
        before = text.tokens[text.widened((start, end), _REACH)[0] : start]
        selected = frozenset(name for name, words in self._rules["selected"].items() if {*before} & {*words.split()})
        previous = before[-1] if before and self._grammar.closed_tag(before[-1]) else ""
        previous = before[-1] if before and before[-1] in self._follows else previous
        filled = self._filled(previous, selected, text.tokens[start:end], other)
        # A word with two lemmas, such as *reçu*, comes back as itself.
        return Substitution((start, end), *filled) if filled and filled[0] != text.tokens[start:end] else None

    def _fill(self, previous: str, selected: frozenset[str], own: Tokens, other: Tokens) -> tuple[Tokens, float] | None:
        closed = self._grammar.closed_tag
        if closed(own[-1]) != closed(other[-1]) or (len(other) > 1 and not self._seen(" ".join(other))):
            return None
        if previous in self._rules["liaison"].split() and len({self._has_vowel(side[0]) for side in (own, other)}) > 1:
            return None
        if closed(own[0]) or closed(other[0]):
            # Such a phrase has no head to inflect: *in fact* can stand for an adverb, and *until* for *till*.
            classes = [closed(side[0]) or self._grammar.tags(side[0], self._known) for side in (own, other)]
            alike = classes[0] == classes[1] or (len(own) != len(other) and {"P", "R"} == set(classes))
            plain = all(lemma(word, self._language) == word for word in own)
            return (other, 1.0) if alike and plain and classes[0] in ("P", "C", "R") else None
        if any(lemma(word, self._language) != word for word in own[1:]):
            return None
        wanted = self._wanted(own[0], previous, selected)
        for form in self._forms(other[0], own[0]):
            readings = self._readings(form)
            shared = [tag for tag, features in wanted.items() if features <= readings.get(tag, frozenset())]
            if "N" in shared and self._gender(own[0]) != self._gender(form):
                shared.remove("N")
            if shared:
                return (form, *other[1:]), len(shared) / len(wanted)
        return None

    def _forms(self, base: str, model: str) -> Iterator[str]:
        """A lemma and its common forms; and then rarer ones, made with the ending of another word."""
        yield base
        if lemma(model, self._language) != model:
            yield from _common_forms(self._language).get(base, ())
            made = (base[: len(base) - cut] + model[-size:] for size in range(6, 0, -1) for cut in range(3))
            yield from (form for form in made if is_known(form, self._language) and lemma(form, self._language) == base)

    def _has_vowel(self, word: str) -> bool:
        return bool(re.match(self._rules["vowel"], word))

    def _read(self, form: str) -> dict[str, frozenset[str]]:
        """What a form can be, as each of its parts of speech."""
        both, tags = f"{form} {lemma(form, self._language)}", self._grammar.tags(form, self._known)
        readings = {
            tag: next((names for pattern, names in self._rules["forms"][tag] if re.search(pattern, both)), "")
            for tag in OPEN
            if tag in tags
        }
        return {tag: frozenset(names.split()) for tag, names in readings.items() if names}

    def _wanted(self, form: str, previous: str, selected: frozenset[str]) -> dict[str, frozenset[str]]:
        """All that a form may be in this slot. An alternative has to be able to be all of it, as one part of speech."""
        allowed = self._follows.get(previous) or self._follows.get(
            previous and self._grammar.closed_tag(previous), OPEN
        )
        readings = self._readings(form)
        fitting = {tag: features for tag, features in readings.items() if tag in allowed} or readings
        if self._rules["genders"] and not self._known and "N" in fitting and self._grammar.words.get(previous) == "D":
            fitting = {
                "N": fitting["N"]
            }  # With no lexicon any word could be an adjective, and gender would go unchecked.
        return {
            tag: features & selected or features.difference(self._rules["selected"]) or features
            for tag, features in fitting.items()
        }

    def _gender(self, noun: str) -> int:
        """By the determiners that it was seen with, or else by its ending."""
        base = lemma(noun, self._language)
        counts = [sum(self._seen(f"{word} {base}") for word in words.split()) for words in self._rules["genders"]]
        return counts.index(max(counts)) if any(counts) else int(bool(re.search(self._rules["feminine"], base)))


@cache
def _common_forms(language: str) -> dict[str, list[str]]:
    """Each lemma's forms, from the commonest."""
    from wordfreq import top_n_list

    forms: dict[str, list[str]] = {}
    for word in top_n_list(language, _COMMON_WORDS):
        forms.setdefault(lemma(word, language), []).append(word)
    return forms
