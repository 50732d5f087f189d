"""Exact surprisal and entropy from a probabilistic context-free grammar, saved or estimated on the spot."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import pandas as pd
from pydantic import model_validator

from wordcost.catalogue.treebanks import Treebanks
from wordcost.core.columns import Column
from wordcost.core.errors import InputError, suggest
from wordcost.core.keys import WORD_KEY, check_filled
from wordcost.core.options import ExistingPath
from wordcost.core.storage import digest_file
from wordcost.core.text import warn_if_seen
from wordcost.corpora.words import sentences_of
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.training import check_language, read_trees, treebank_versions
from wordcost.syntax.estimate import Estimation, estimate_grammar
from wordcost.syntax.grammar import Grammar
from wordcost.syntax.grammar_file import read_grammar

if TYPE_CHECKING:
    from wordcost.syntax.words import WordParser

_COLUMNS = {
    "surprisal": "Surprisal from the grammar's exact prefix probabilities, within the sentence.",
    "entropy": "Entropy over all complete trees that begin with the sentence so far, after the word.",
    "entropy_reduction": "The fall in the entropy over complete trees across the word, or 0 if it rises.",
    "entropy_change": "The entropy over complete trees after the word, less before it.",
    "syntactic_surprisal": "The part of the grammar's surprisal that is due to the word's possible tags.",
    "lexical_surprisal": "The part of the grammar's surprisal that is due to the word itself, given its possible tags.",
    "unknown": "1 if the grammar reads the word as a class of unknown words.",
}
_DEFINED_IN = dict.fromkeys(["entropy", "entropy_reduction", "entropy_change"], "hale2006") | dict.fromkeys(
    ["syntactic_surprisal", "lexical_surprisal"], "roark2009"
)


def sentence_places(words: pd.DataFrame) -> list[str]:
    """Where each sentence is, for messages."""
    firsts = words[words["sentence_position"] == 1]
    return [f"sentence {n} of text {text}" for text, n in zip(firsts["text_id"], firsts["sentence"], strict=True)]


class PcfgPredictor(Predictor, Estimation):
    """`grammar` is a file; or `treebank` names trees. `tags` is a column of the word table that holds terminals."""

    method_phrase: ClassVar[str] = "the prefix probabilities of a probabilistic context-free grammar"
    method_citations: ClassVar[tuple[str, ...]] = ("hale2001", "stolcke1995")
    grammar: ExistingPath | None = None
    treebank: Treebanks = []
    tags: str | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.grammar) == bool(self.treebank):
            raise ValueError("Give either grammar (a file) or treebank.")
        if self.grammar and (keys := self.model_fields_set.intersection(Estimation.model_fields)):
            raise ValueError(f"{min(keys)} is about estimating a grammar, so it goes with treebank.")
        return self

    @cached_property
    def loaded(self) -> Grammar:
        """The grammar."""
        return read_grammar(self.grammar) if self.grammar else estimate_grammar(read_trees(self.treebank), self)

    def declare(self) -> list[Column]:
        """Tags that the user gives may have been chosen with the following words in sight."""
        given = " Over tags that were given, which may depend on later words." if self.tags else ""
        return [
            Column(
                name=name,
                unit="" if name == "unknown" else "bit",
                description=description + given,
                combine="last" if name == "entropy" else "sum",
                incremental=not self.tags,
            )
            for name, description in _COLUMNS.items()
        ]

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files."""
        check_filled(words.filter(self.word_columns(words)), [self.tags or "word"], "the words")
        check_language(words, self.loaded.language, "grammar", self.grammar)
        return {self.grammar.name: digest_file(self.grammar)} if self.grammar else treebank_versions(self.treebank)

    def word_columns(self, words: pd.DataFrame) -> list[str]:
        """The tags too."""
        if self.tags and self.tags not in words:
            raise InputError(f"The words have no column {self.tags!r}.", remedy=suggest(self.tags, words.columns))
        return list(dict.fromkeys([*super().word_columns(words), self.tags or "word"]))

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """Those that define the measures that were used."""
        return [*super().cited_works(columns), *(key for name, key in _DEFINED_IN.items() if name in columns)]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Parse every sentence."""
        warn_if_seen(sentences_of(words), self.loaded.sentences, "grammar")
        values = self.parser(words).score(sentences_of(words, self.tags or "word"), sentence_places(words))
        return words[WORD_KEY].join(values.set_axis(words.index))

    def parser(self, words: pd.DataFrame) -> "WordParser":
        """The parser for these words."""
        from wordcost.syntax.words import WordParser  # Importing the compiler takes a second.

        language = check_language(words, self.loaded.language, "grammar", self.grammar)
        parser = WordParser(self.loaded, language, tagged=bool(self.tags))
        if parser.commits and words["word"].isin(parser.parser.network.lexicon).mean() > 0.5:
            cause = "The text is made of the grammar's tags, which would be read as words and tagged again."
            raise InputError(cause, remedy='Say so, with --tags word or tags = "word".')
        return parser
