"""A text that was read, cut into the tokens that paraphrases are made of."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from wordcost.core.text import Span, bare
from wordcost.paraphrase.pairs.phrases import MAX_PHRASE
from wordcost.paraphrase.pairs.tokens import Tokens, folded, lemma, tokenise
from wordcost.paraphrase.resources.grammar import load_grammar


@dataclass(frozen=True)
class Text:
    """Displayed word n has the tokens from `edges[n]` to `edges[n + 1]`. `sentences` has each token's sentence."""

    language: str
    typed: Tokens
    edges: Sequence[int]
    sentences: Sequence[int]

    @classmethod
    def of(cls, words: Sequence[str], sentences: Sequence[int], language: str) -> "Text":
        """Each word is cut alone, so that what follows it on the screen has no say."""
        parts = [tokenise(word, language) for word in words]
        owners = [sentence for sentence, own in zip(sentences, parts, strict=True) for _ in own]
        return cls(language, tuple(token for own in parts for token in own), [0, *accumulate(map(len, parts))], owners)

    @cached_property
    def tokens(self) -> Tokens:
        """In lower case."""
        return folded(self.typed)

    @cached_property
    def lemmas(self) -> Tokens:
        """Dictionary forms."""
        return tuple(lemma(token, self.language) for token in self.tokens)

    @cached_property
    def heads(self) -> list[int]:
        """The token that each displayed word stands for: *école* in *l'école,*."""
        closed = load_grammar(self.language).closed_tag
        weights = [(not closed(token), bool(bare(token)), len(token)) for token in self.tokens]
        return [max(range(start, end), key=weights.__getitem__) for start, end in pairwise(self.edges)]

    @cached_property
    def first_end(self) -> dict[str, int]:
        """Where each phrase of lemmas first ends."""
        ends = range(len(self.tokens), 0, -1)
        return {" ".join(self.lemmas[start:end]): end for end in ends for start in range(max(end - MAX_PHRASE, 0), end)}

    def keys(self, span: Span) -> tuple[str, str]:
        """A phrase by its forms, and by its lemmas."""
        return " ".join(self.tokens[slice(*span)]), " ".join(self.lemmas[slice(*span)])

    def widened(self, span: Span, reach: int) -> Span:
        """With up to so many more tokens on each side, within its sentence."""
        near = range(max(span[0] - reach, 0), min(span[1] + reach, len(self.tokens)))
        own = [token for token in near if self.sentences[token] == self.sentences[span[0]]]
        return own[0], own[-1] + 1

    def around(self, token: int) -> Iterator[Span]:
        """The phrases that cover a token and stay in its sentence."""
        first, last = self.widened((token, token + 1), MAX_PHRASE - 1)
        for start in range(first, token + 1):
            yield from ((start, end) for end in range(token + 1, min(start + MAX_PHRASE, last) + 1))

    def is_name(self, token: int) -> bool:
        """Whether it has a capital that the start of a sentence or a quotation does not explain."""
        opens = not token or self.sentences[token - 1] != self.sentences[token] or self.tokens[token - 1] in "\"'“«:"
        return self.typed[token].istitle() and not opens

    def respelt(self, word: str, head: int, wording: str) -> str:
        """A displayed word, with a wording in place of its head. Punctuation and capitals stay."""
        number, own = bisect(self.edges, head) - 1, self.typed[head]
        wording = wording.replace("' ", "'")
        wording = wording.upper() if own.isupper() and own[1:] else wording.capitalize() if own.istitle() else wording
        before, after = self.typed[self.edges[number] : head], self.typed[head + 1 : self.edges[number + 1]]
        place = word.find(own, sum(map(len, before)))
        return word[:place] + wording + word[place + len(own) :] if place >= 0 else "".join((*before, wording, *after))
