"""Node counts and embedding depth, from given trees or from a grammar's parses."""

from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from wordcost.annotation.cleaning import clean_tree, language_of, nodes
from wordcost.annotation.documents import Document, Draft, Mention, Utterance
from wordcost.annotation.documents import Token as Placed
from wordcost.annotation.placing import letters, place
from wordcost.catalogue.treebanks import Treebanks
from wordcost.core.columns import Column
from wordcost.core.errors import warn
from wordcost.core.keys import WORD_KEY
from wordcost.core.progress import track
from wordcost.corpora.words import sentences_of, texts_of
from wordcost.predictors.knowledge.parsed import token_starts, word_rows
from wordcost.predictors.pcfg import PcfgPredictor, sentence_places
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.training import read_trees, treebank_versions
from wordcost.syntax.nodes import COUNTS, node_counts, spans_of

if TYPE_CHECKING:
    from wordcost.syntax.words import WordParser

MAX_TOKENS = 200
# Tags of punctuation that are spelt with letters.
_MARKS = ("-LRB-", "-RRB-", "-LQ-", "-RQ-", "HYPH", "PONCT")
_PHRASES = ("that the word opens", "that the word closes", "whose first child the word completes")
_COLUMNS = [
    *(
        Column(name=name, unit="node", description=f"The phrases {what}.")
        for name, what in zip(COUNTS, _PHRASES, strict=True)
    ),
    Column(
        name="depth",
        unit="fragment",
        description="The fragments that a left-corner parser holds after the word, with phrases branching right.",
        combine="last",
    ),
    Column(name="depth_fall", unit="fragment", description="The fall in that depth across the word, or 0."),
]
_NAMES = [column.name for column in _COLUMNS]


class NodesPredictor(Predictor):
    """`trees` are the texts' own; or `syntax` holds the keys of a `pcfg` predictor, whose grammar parses them."""

    method_phrase: ClassVar[str] = "the constituency trees of the sentences"
    trees: Treebanks = []
    syntax: PcfgPredictor | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.trees) == bool(self.syntax):
            raise ValueError('Give either trees (files) or a grammar, as in syntax = { treebank = "masc" }.')
        return self

    def declare(self) -> list[Column]:
        """Only the expectations are incremental: a finished tree knows the words to come."""
        if not self.syntax:
            return _COLUMNS
        expected = [
            Column(
                name=f"expected_{name}",
                unit="node",
                description=f"The phrases {what}, averaged over all the grammar's analyses of the sentence so far.",
                incremental=not self.syntax.tags,
            )
            for name, what in zip(COUNTS, _PHRASES, strict=True)
        ]
        return [*_COLUMNS, *expected]

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """Those that define the measures that were used."""
        used = ["schuler2010" if name.startswith("depth") else "brennan2016" for name in columns]
        return [*super().cited_works(columns), *used]

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files, once every text has been found among the trees."""
        if self.syntax:
            return self.syntax.prepare(words)
        self._placed(words)
        return treebank_versions(self.trees)

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Counts add up over a word's tokens, and its depth is that after the last."""
        rows, values = self._parsed(words, self.syntax) if self.syntax else self._given(words)
        by_word = pd.DataFrame(values, columns=[column.name for column in self.declare()]).groupby(rows)
        table = by_word.sum().where(by_word.count().eq(by_word.size(), axis=0))
        return words[WORD_KEY].join(table.assign(depth=by_word["depth"].last()))

    def _placed(self, words: pd.DataFrame) -> dict[str, Document]:
        """The texts' trees, as sentences whose mentions are the phrases."""
        trees, drafts, sentences = (
            read_trees(self.trees),
            defaultdict[object, Draft](lambda: Draft("")),
            defaultdict(list),
        )
        language = language_of(trees)
        for given in trees:
            if tree := clean_tree(given, language):
                forms = [node.word for node in nodes(tree) if node.word]
                tokens = tuple(Placed(form, *drafts[given.path].write(form)) for form in forms)
                sentences[given.path].append(Utterance(tokens, tuple(Mention(*span) for span in spans_of(tree))))
        documents = [Document("", "".join(drafts[path].pieces), tuple(own)) for path, own in sentences.items()]
        return place(texts_of(words).set_index("text_id")["text"].to_dict(), documents, ", ".join(map(str, self.trees)))

    def _given(self, words: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        documents = self._placed(words)
        counts = [
            node_counts([phrase[:2] for phrase in sentence.mentions], [bool(letters(t.form)) for t in sentence.tokens])
            for document in documents.values()
            for sentence in document.sentences
        ]
        return word_rows(words, token_starts(documents)), np.vstack([np.zeros((0, len(_NAMES))), *counts])

    def _parsed(self, words: pd.DataFrame, syntax: PcfgPredictor) -> tuple[np.ndarray, np.ndarray]:
        parser, places = syntax.parser(words), sentence_places(words)
        sentences = sentences_of(words, syntax.tags or "word")
        parser.check_lengths(sentences, places, MAX_TOKENS)
        values = [_sentence_values(parser, sentence) for sentence in track(sentences, "Finding the best trees")]
        if failed := [place for place, own in zip(places, values, strict=True) if np.isnan(own[:, 0]).any()]:
            warn(
                f"{len(failed):,} of {len(sentences):,} sentences have no tree in the grammar, and so no node counts "
                f"or depth. The first is {failed[0]}."
            )
        n_tokens = [len(parser.terminals(word)) for sentence in sentences for word in sentence]
        return np.repeat(words.index, n_tokens), np.vstack(values)


def _sentence_values(parser: "WordParser", words: list[str]) -> np.ndarray:
    from wordcost.syntax.analyses import best_tree  # Importing the compiler takes a second.

    choices = parser.choices(words)
    is_word = [bool(letters(token)) and token not in _MARKS for word in words for token in parser.tokens(word)]
    spans = best_tree(parser.parser.network, choices)
    counts = np.full((len(choices), len(_NAMES)), np.nan) if spans is None else node_counts(spans, is_word)
    return np.hstack([counts, parser.parser.expected_counts(choices, commit=parser.commits).round(10)])
