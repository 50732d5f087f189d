"""What every corpus reader is: settings, and a way to load the corpus that they describe."""

from wordcost.corpora.corpus import Corpus
from wordcost.options import Options


class Reader(Options):
    """The keys of a `[corpora.NAME]` section."""

    def load(self) -> Corpus:
        """Read and check the corpus."""
        raise NotImplementedError
