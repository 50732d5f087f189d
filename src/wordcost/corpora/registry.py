"""Every corpus and format that a study can name."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from wordcost.catalogue import coreference, paraphrase_resources
from wordcost.catalogue.downloads import Dataset
from wordcost.catalogue.treebanks import TREEBANKS
from wordcost.core.errors import InputError, StudyError
from wordcost.core.options import OptionError, choose, options_of, parse_options
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.formats.dundee import Dundee
from wordcost.corpora.formats.exports import AreaReport, Feta, PopEye
from wordcost.corpora.formats.eyelink import CopCo, EyeLink, OneStop
from wordcost.corpora.formats.french_treebank import FrenchTreebank
from wordcost.corpora.formats.natural_stories import NATURAL_STORIES, NaturalStories
from wordcost.corpora.formats.table import FixationReader, TableReader
from wordcost.corpora.formats.ucl import UCL, UclEyeTracking, UclFixations, UclSelfPaced
from wordcost.corpora.reader import Reader

READERS: dict[str, type[Reader]] = {
    "ucl-eyetracking": UclEyeTracking,
    "ucl-self-paced": UclSelfPaced,
    "natural-stories": NaturalStories,
    "table": TableReader,
    "popeye": PopEye,
    "feta": Feta,
    "eyelink-areas": AreaReport,
    "french-treebank": FrenchTreebank,
    "fixations": FixationReader,
    "ucl": UclFixations,
    "eyelink": EyeLink,
    "onestop": OneStop,
    "copco": CopCo,
    "dundee": Dundee,
}
_BUILT_IN = frozenset(READERS)
CATALOGUE: dict[str, tuple[Dataset, tuple[str, ...]]] = {
    **{dataset.name: (dataset, (name,)) for name, dataset in TREEBANKS.items()},
    "ucl": (UCL, ("ucl-eyetracking", "ucl-self-paced")),
    "natural-stories": (NATURAL_STORIES, ("natural-stories",)),
    **coreference.DATASETS,
    **paraphrase_resources.DATASETS,
}


def parse_reader(section: Mapping[str, Any], folder: Path, keys: tuple[str, ...], also: tuple[str, ...] = ()) -> Reader:
    """The reader for a `[corpora.NAME]` section. With neither `name` nor `format`, it is a table."""
    settings = dict(section)
    given = [key for key in ("name", "format") if key in settings]
    if len(given) > 1:
        raise OptionError("A corpus has a name or a format, not both.", remedy="Remove one.", keys=(*keys, "format"))
    kind = choose(settings.pop(given[0]), READERS, "corpus or format", (*keys, given[0])) if given else TableReader
    return parse_options(kind, settings, folder=folder, keys=keys, also=("name", "format", *also))


def load_corpus(name: str, **options: Any) -> Corpus:
    """Read a public corpus, or a format, with the options that a study would give it."""
    return parse_options(choose(name, READERS, "corpus or format"), options).load()


def register_corpus(name: str, function: Callable[..., Corpus]) -> None:
    """Let studies name a corpus of your own. The function's parameters become the section's keys."""
    if name in _BUILT_IN:
        raise StudyError(f"{name!r} is one of wordcost's own corpora.", remedy="Choose another name.")

    class Custom(Reader):
        def load(self) -> Corpus:
            corpus = function(**dict(self))
            if not isinstance(corpus, Corpus):
                raise InputError(
                    f"The reader of {name!r} returned no Corpus.", remedy="Return Corpus.from_tables(...)."
                )
            return corpus

    READERS[name] = options_of(function, Custom)
