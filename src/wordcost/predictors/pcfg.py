"""Exact surprisal and entropy from a probabilistic context-free grammar, saved or estimated on the spot."""

import itertools
import logging
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd
from pydantic import model_validator

from wordcost.annotation.treebank import SUFFIXES
from wordcost.catalogue.treebanks import Treebanks
from wordcost.core.errors import InputError, suggest
from wordcost.core.options import ExistingPath, parse_options
from wordcost.core.tables import WORD_KEY, Column, check_filled
from wordcost.core.text import warn_if_seen
from wordcost.corpora.words import complete_words, sentences_of
from wordcost.files import digest_file
from wordcost.files.header import check_output
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.training import check_language, read_trees, treebank_versions
from wordcost.syntax.analyses import partial_analyses
from wordcost.syntax.estimate import Estimation, estimate_grammar
from wordcost.syntax.grammar import Grammar
from wordcost.syntax.grammar_file import read_grammar, write_grammar

if TYPE_CHECKING:
    from wordcost.syntax.words import WordParser

log = logging.getLogger("wordcost")
MAX_EXPLAINED_TOKENS, MAX_ANALYSES = 100, 1000
_COLUMNS = {
    "surprisal": "Surprisal from the grammar's exact prefix probabilities, within the sentence.",
    "entropy": "Entropy over all complete trees that begin with the sentence so far, after the word.",
    "entropy_reduction": "The fall in the entropy over complete trees across the word, or 0 if it rises.",
    "entropy_change": "The entropy over complete trees after the word, less before it.",
    "syntactic_surprisal": "The part of the grammar's surprisal that is due to the word's possible tags.",
    "lexical_surprisal": "The part of the grammar's surprisal that is due to the word itself, given its possible tags.",
    "unknown": "1 if the grammar reads the word as a class of unknown words.",
}


class PcfgPredictor(Predictor, Estimation):
    """`grammar` is a file; or `treebank` names trees. `tags` is a column of the word table that holds terminals."""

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
        given = " Over tags that were given, which may depend on later words." * bool(self.tags)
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
        if self.tags and self.tags not in words:
            raise InputError(f"The words have no column {self.tags!r}.", remedy=suggest(self.tags, words.columns))
        check_filled(words, [self.tags or "word"], "the words")
        check_language(words, self.loaded.language, "grammar", self.grammar)
        return {self.grammar.name: digest_file(self.grammar)} if self.grammar else treebank_versions(self.treebank)

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Parse every sentence."""
        firsts = words[words["sentence_position"] == 1]
        places = [f"sentence {n} of text {text}" for text, n in zip(firsts["text_id"], firsts["sentence"], strict=True)]
        warn_if_seen(sentences_of(words), self.loaded.sentences, "grammar")
        values = self.parser(words).score(sentences_of(words, self.tags or "word"), places)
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


def train_grammar(
    treebanks: Sequence[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    language: str | None = None,
    terminals: Literal["words", "tags"] = "words",
    parent: bool = False,
    markov: int | None = None,
    functions: bool = False,
    traces: bool = False,
    encoding: str | None = None,
) -> None:
    """Estimate a grammar from treebank files, folders or archives, or from `masc`, `gum` or `sequoia`, and save it."""
    keys = {"terminals": terminals, "parent": parent, "markov": markov, "functions": functions, "traces": traces}
    settings = parse_options(PcfgPredictor, {"treebank": treebanks} | keys)
    check_output(Path(out), [Path(one) for one in settings.treebank], SUFFIXES)
    if language not in (None, "en", "fr"):
        raise InputError(f"Trees cannot be read as {language!r}.", remedy="Give en or fr.")
    trees = read_trees(settings.treebank, encoding)
    log.info("Read %s trees from %s files", f"{len(trees):,}", f"{len({tree.path for tree in trees}):,}")
    write_grammar(estimate_grammar(trees, settings, language), Path(out))


def explain_word(
    words: pd.DataFrame, position: int, *, text_id: str | None = None, top: int = 5, **keys: Any
) -> pd.DataFrame:
    """The `top` partial analyses just before a word and just after it. `keys` are those of a `pcfg` predictor.

    `probability` is each analysis's share of its prefix's probability.
    """
    predictor, words = parse_options(PcfgPredictor, keys), complete_words(words, "en", "the words")
    predictor.prepare(words)
    text_id = words["text_id"].iloc[0] if text_id is None else str(text_id)
    text = words[words["text_id"] == text_id]
    if not 1 <= position <= len(text) or not 1 <= top <= MAX_ANALYSES:
        cause = f"Text {text_id} has {len(text):,} words, and up to {MAX_ANALYSES:,} analyses can be shown."
        raise InputError(cause, remedy="Give a text, position and number within those, counting from 1.")
    prefix = text.iloc[position - text["sentence_position"].iloc[position - 1] : position]
    parser, items = predictor.parser(words), prefix[predictor.tags or "word"].tolist()
    if len(parser.choices(items)) > MAX_EXPLAINED_TOKENS:
        raise InputError(f"Over {MAX_EXPLAINED_TOKENS} tokens lead up to this word.", remedy="Choose an earlier one.")
    parser.score([items], [f"text {text_id}"])  # It warns of a word that cannot be parsed.
    rows = []
    for stop in range(max(len(items) - 1, 1), len(items) + 1):
        parsed, choices = parser.parse(items[:stop]), parser.choices(items[:stop])
        if not choices or len(parsed.tags) < len(choices):
            continue
        choices = [[(tag, 1.0)] for tag in parsed.tags] if parser.commits else choices
        labels = [label for item in items[:stop] for label in parser.tokens(item)]
        found = itertools.islice(partial_analyses(parser.parser.network, choices, labels), top)
        word = prefix[[*WORD_KEY, "word"]].iloc[stop - 1].tolist()
        rows += [
            [*word, rank, 2 ** (weight + parsed.surprisal.sum()), tree] for rank, (weight, tree) in enumerate(found, 1)
        ]
    return pd.DataFrame(rows, columns=[*WORD_KEY, "word", "rank", "probability", "analysis"])
