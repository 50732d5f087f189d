"""Reading times on sentences of the French Treebank, in a table whose columns the user names."""

from dataclasses import replace

from wordcost.annotation.alignment import annotate
from wordcost.annotation.treebank import read_treebank
from wordcost.core.options import ExistingPath
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.formats.table import TableReader
from wordcost.corpora.words import complete_words


class FrenchTreebank(TableReader):
    """`treebank` is a file or folder of XML or bracketed trees. They give the words their sentences and tags."""

    treebank: ExistingPath

    def load(self) -> Corpus:
        """Read the table, and find every text's trees."""
        corpus = super().load()
        words = corpus.words.assign(**annotate(corpus.words, read_treebank(self.treebank), self.path))
        return replace(corpus, words=complete_words(words, self.language, "the words"))
