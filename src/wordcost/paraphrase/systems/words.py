"""What is known of the words of a sentence pair, one by one and across the two sides."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.pairs.tokens import lemma
from wordcost.paraphrase.resources.grammar import load_grammar
from wordcost.paraphrase.resources.lexicon import Lexicon, Relation
from wordcost.paraphrase.systems.edits import OTHER, SAME, equal, match_kinds


@dataclass(frozen=True)
class Words:
    """Lists have one entry for each side; matrices are source by target tokens."""

    pair: Pair
    language: str
    lexicon: Lexicon

    @cached_property
    def lemmas(self) -> list[list[str]]:
        """Dictionary forms."""
        return [[lemma(word, self.language) for word in side] for side in self.pair.lower]

    @cached_property
    def tags(self) -> list[list[str]]:
        """Possible parts of speech."""
        grammar = load_grammar(self.language)
        return [[grammar.tags(word, self.lexicon.tags) for word in side] for side in self.pair.lower]

    @cached_property
    def content(self) -> list[np.ndarray]:
        """Which are content words."""
        grammar = load_grammar(self.language)
        return [np.array([not grammar.closed_tag(word) for word in side]) for side in self.pair.lower]

    @cached_property
    def kinds(self) -> np.ndarray:
        """As the edits see them."""
        return match_kinds(self.pair, self.language)

    @cached_property
    def same(self) -> np.ndarray:
        """The same but for case."""
        return self.kinds == SAME

    @cached_property
    def same_lemma(self) -> np.ndarray:
        """The same but for inflection."""
        return equal(*self.lemmas) | self.same

    @cached_property
    def family(self) -> np.ndarray:
        """The same but for inflection and derivation."""
        return self.same_lemma | (self.kinds != OTHER) | self.related(self.lexicon.families).any(axis=0)

    @cached_property
    def synonyms(self) -> np.ndarray:
        """In each direction."""
        return self.related(self.lexicon.synonyms)

    def related(self, relation: Relation) -> np.ndarray:
        """Whether the source word leads to the target word, and the reverse, by form or by lemma."""
        if not relation:
            return np.zeros((2, *self.kinds.shape), dtype=bool)
        ones, others = (
            [(word,) if word == base else (word, base) for word, base in zip(side, bases, strict=True)]
            for side, bases in zip(self.pair.lower, self.lemmas, strict=True)
        )
        return np.stack([relation.between(ones, others), relation.between(others, ones).T])
