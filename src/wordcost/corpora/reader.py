"""What every corpus reader is: settings, and a way to load the corpus that they describe."""

from wordcost.core.options import Options
from wordcost.corpora.corpus import Corpus


class Reader(Options):
    """The keys of a `[corpora.NAME]` section."""

    def load(self) -> Corpus:
        """Read and check the corpus."""
        raise NotImplementedError
