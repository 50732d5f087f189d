"""Questions about one sentence's dependency parse."""

from functools import lru_cache

import simplemma

from wordcost.anaphora.mentions.lexicon import Lexicon, spelling
from wordcost.annotation.documents import Utterance
from wordcost.core.text import fold

NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")
CLAUSES = ("advcl", "acl", "ccomp", "csubj", "parataxis")
_TITLES = {"m", "mm", "mme", "mlle", "monsieur", "madame", "mademoiselle", "mgr", "monseigneur"}
_TITLES |= {"duc", "duchesse", "comte", "comtesse", "marquis", "marquise", "baron", "baronne", "chevalier", "vicomte"}


class Parse:
    """A sentence, or if it is not `complete` the part that has been read. Relations lose their subtypes."""

    def __init__(self, sentence: Utterance, lexicon: Lexicon, *, complete: bool = True) -> None:
        self.tokens, self.lexicon, self.complete = sentence.tokens, lexicon, complete
        self.words = [_spelling(token.form) for token in self.tokens]
        self.tags = [token.tag for token in self.tokens]
        self.heads = [token.head for token in self.tokens]
        self.relations = [token.relation.partition(":")[0] for token in self.tokens]
        self.children: list[list[int]] = [[] for _ in self.tokens]
        for i, head in enumerate(self.heads):
            if head >= 0:
                self.children[head].append(i)

    def lemma(self, i: int) -> str:
        """In lower case; from a dictionary if the file gave none."""
        return fold(self.tokens[i].lemma) or self.dictionary_lemma(i)

    def dependents(self, i: int, *relations: str) -> list[int]:
        """The children that have one of these relations."""
        return [child for child in self.children[i] if self.relations[child] in relations]

    def ancestors(self, i: int) -> list[int]:
        """From the head upwards."""
        found = []
        while (i := self.heads[i]) >= 0:
            found.append(i)
        return found

    def subject(self, i: int) -> int:
        """A predicate's subject, which it may share with the predicate above it; or -1."""
        while i >= 0:
            if subjects := self.dependents(i, "nsubj"):
                return subjects[0]
            if self.relations[i] not in ("conj", "xcomp", "advcl"):
                break
            i = self.heads[i]
        return -1

    def is_relative(self, i: int) -> bool:
        """Whether a word is a relative pronoun."""
        head = self.heads[i]
        opens = self.words[i] == "that" and head > i and self.tokens[head].relation == "acl:relcl"
        return opens or self.lexicon.other_pronouns.get(self.words[i]) == "relative"

    def continues_name(self, i: int) -> bool:
        """Whether a French parser has split this word off a name: Mlle de *Hautefort*, la reine *Anne*, celle-*ci*."""
        head, lexicon = self.heads[i], self.lexicon
        if lexicon.language != "fr" or lexicon.format < 2 or not 0 <= head < i:
            return False
        between, before = self.words[head + 1 : i], self.words[head].rstrip(".")
        if self.words[i].lstrip("-") in ("ci", "là"):
            return True
        if not self.tokens[i].form.istitle() or self.relations[i] not in ("nmod", "appos"):
            return False
        if not between:
            return lexicon.kinds.get(before) == "person" or before in lexicon.genders
        return (
            between[0] in ("de", "d'", "du")
            and len(between) < 3
            and (before in _TITLES or before in lexicon.first_names)
        )

    def dictionary_lemma(self, i: int) -> str:
        """The lemma from the spelling alone, for when a wrong tag may have led to a wrong one."""
        return _lemma(self.words[i], self.lexicon.language)

    def head_of(self, start: int, end: int) -> int:
        """The token of a span whose head is outside it: the first noun among them, or else the first word."""
        if end - start == 1:
            return start
        roots = [i for i in range(start, end) if not start <= self.heads[i] < end]
        if not self.tags[start]:
            return next((i for i in roots if self.words[i] not in self.lexicon.determiners), start)
        for wanted in (("NOUN", "PROPN"), ("PRON", "NUM"), ("VERB", "ADJ")):
            for i in roots:
                if self.tags[i] in wanted:
                    return i
        return roots[0]

    def feature(self, i: int, name: str) -> str:
        """The value of a morphological feature, or the empty string."""
        return self.tokens[i].features.partition(f"{name}=")[2].partition("|")[0]


_spelling = lru_cache(maxsize=2**16)(spelling)


@lru_cache(maxsize=2**16)
def _lemma(word: str, language: str) -> str:
    return simplemma.lemmatize(word, lang=language).lower() if word.strip() else word
