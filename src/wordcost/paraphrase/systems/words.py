"""What is known of the words of some sentence pairs, one by one and across the two sides of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from wordcost.paraphrase.pairs.grid import Boxes, Grid
from wordcost.paraphrase.pairs.phrases import MAX_PHRASE, Pair
from wordcost.paraphrase.pairs.side import Side
from wordcost.paraphrase.pairs.tokens import lemma, stem
from wordcost.paraphrase.resources.grammar import load_grammar, tag_mask
from wordcost.paraphrase.resources.lexicon import Lexicon

SAME, OTHER = 0, 2


@dataclass(frozen=True)
class Words:
    """Arrays have an entry for each token of the `grid`, or for each cell."""

    pairs: Sequence[Pair]
    language: str
    lexicon: Lexicon
    _related: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def grid(self) -> Grid:
        """How the tokens and cells are numbered."""
        return Grid.of(self.pairs)

    @cached_property
    def forms(self) -> Side:
        """The tokens in lower case."""
        return Side.of(pair.lower[side] for side in (0, 1) for pair in self.pairs)

    @cached_property
    def lemmas(self) -> Side:
        """Dictionary forms."""
        return self.forms.renamed(lemma(word, self.language) for word in self.forms.words)

    def each(self, function: Callable[[str], object], dtype: type) -> np.ndarray:
        """A function of the lower-case word, for each token."""
        return np.array(list(map(function, self.forms.words)), dtype=dtype)[self.forms.ids]

    @cached_property
    def tags(self) -> np.ndarray:
        """Possible parts of speech, as letters."""
        return self.each(partial(load_grammar(self.language).tags, known=self.lexicon.tags), object)

    @cached_property
    def masks(self) -> np.ndarray:
        """The same as bits."""
        return np.fromiter(map(tag_mask, self.tags), dtype=np.int16)

    @cached_property
    def content(self) -> np.ndarray:
        """Which tokens are content words."""
        return ~self.each(load_grammar(self.language).closed_tag, bool)

    @cached_property
    def phrases(self) -> np.ndarray:
        """By length less one and first token, the words from there on; empty where the sentence ends too soon."""
        return self._spelt(self.forms)

    @cached_property
    def lemma_phrases(self) -> np.ndarray:
        """The same in lemmas."""
        return self._spelt(self.lemmas)

    def _spelt(self, side: Side) -> np.ndarray:
        words = np.array(side.words, dtype=object)
        spelt, spaced = np.full((MAX_PHRASE, len(side.ids)), "", dtype=object), (" " + words)[side.ids]
        spelt[0] = words[side.ids]
        for step in range(1, MAX_PHRASE):
            starts = np.flatnonzero(self.grid.room > step)
            spelt[step, starts] = spelt[step - 1, starts] + spaced[starts + step]
        return spelt

    def texts(self, boxes: Boxes, *, by_lemma: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The source and target phrase of each box."""
        spelt, (a, b, c, d) = self.lemma_phrases if by_lemma else self.phrases, boxes.T
        return spelt[b - a - 1, a], spelt[d - c - 1, c]

    def rewordings(self, boxes: Boxes) -> Boxes:
        """Those boxes whose sides differ in more than case."""
        return boxes[np.not_equal(*self.texts(boxes))]

    def across(self, values: np.ndarray) -> np.ndarray:
        """For each cell, whether its two tokens have the same value."""
        return values[self.grid.rows] == values[self.grid.columns]

    @cached_property
    def same(self) -> np.ndarray:
        """The same but for case."""
        return self.across(self.forms.ids)

    @cached_property
    def kinds(self) -> np.ndarray:
        """As the edits see them: the SAME, 1 if they have one stem, or OTHER."""
        stems = self.forms.renamed(stem(word, self.language) for word in self.forms.words)
        return OTHER - self.across(stems.ids).astype(np.int8) - self.same

    @cached_property
    def same_lemma(self) -> np.ndarray:
        """The same but for inflection."""
        return self.across(self.lemmas.ids)

    @cached_property
    def family(self) -> np.ndarray:
        """The same but for inflection and derivation."""
        return self.same_lemma | (self.kinds != OTHER) | self.related_either_way("families")

    @cached_property
    def entries(self) -> np.ndarray:
        """For each distinct word, its row of the lexicon and its lemma's."""
        bases = [lemma(word, self.language) for word in self.forms.words]
        return np.column_stack([self.lexicon.numbers(self.forms.words), self.lexicon.numbers(bases)])

    def related_either_way(self, name: str) -> np.ndarray:
        """For each cell, whether either word leads to the other."""
        return np.logical_or(*self.related(name))

    def related(self, name: str) -> np.ndarray:
        """Whether the source word leads to the target word, and the reverse, by form or by lemma."""
        if name not in self._related:
            ones, others = self.forms.ids[self.grid.rows], self.forms.ids[self.grid.columns]
            self._related[name] = self.lexicon.between(name, self.entries, ones, others)
        return self._related[name]
