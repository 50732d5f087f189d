"""Every corpus and format that a study can name."""

import os
import pkgutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from wordcost.catalogue.definitions import Catalogue, definition, entries, read_definition
from wordcost.core.errors import InputError, suggest
from wordcost.core.options import OptionError, choose, options_of, parse_options
from wordcost.core.registry import Registry
from wordcost.core.storage import at_home
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.defined import defined_reader
from wordcost.corpora.reader import Reader

# The code that reads each layout of files. What is true of one corpus is in its definition, in the catalogue.
_FORMATS = {
    name: f"wordcost.corpora.formats.{code}"
    for name, code in {
        "ucl-eyetracking": "ucl:UclEyeTracking",
        "ucl-self-paced": "ucl:UclSelfPaced",
        "natural-stories": "natural_stories:NaturalStories",
        "table": "table:TableReader",
        "archived": "archived:Archived",
        "popeye": "exports:PopEye",
        "feta": "exports:Feta",
        "eyelink-areas": "exports:AreaReport",
        "french-treebank": "french_treebank:FrenchTreebank",
        "fixations": "areas:Fixations",
        "ucl": "ucl:UclFixations",
        "eyelink": "eyelink:EyeLink",
        "onestop": "eyelink:OneStop",
        "copco": "eyelink:CopCo",
        "grodner-gibson-2005": "grodner_gibson:GrodnerGibson",
        "dundee": "dundee:Dundee",
        "potsdam": "published:Potsdam",
        "hindi": "published:Hindi",
        "geco": "published:Geco",
        "meco": "published:Meco",
        "meco-means": "word_means:MecoMeans",
        "ucl-means": "word_means:UclMeans",
        "pymovements": "from_pymovements:Readings",
        "pymovements-fixations": "from_pymovements:Fixations",
    }.items()
}
RAW_FORMATS = {
    name: f"wordcost.corpora.raw.{code}"
    for name, code in {
        "ibex": "timed.ibex:Ibex",
        "pcibex": "timed.ibex:PcIbex",
        "linger": "timed.linger:Linger",
        "jspsych": "timed.jspsych:JsPsych",
        "psychopy": "timed.psychopy:PsychoPy",
        "dmdx": "timed.dmdx:Dmdx",
        "motr": "timed.motr:Motr",
        "asc": "asc:Asc",
        "da1": "da1:Da1",
    }.items()
}
_FORMATS |= RAW_FORMATS


def _built_in(entry: str, name: str) -> type[Reader]:
    section = definition(entry).corpora[name]
    return defined_reader(pkgutil.resolve_name(_FORMATS[section.format]), definition(entry), section, entries()[entry])


_DEFINED = {name: partial(_built_in, entry, name) for entry in entries("reading") for name in definition(entry).corpora}
READERS: Registry[type[Reader]] = Registry("corpora", {**_FORMATS, **_DEFINED}, "wordcost.corpora")
CATALOGUE = Catalogue()


def parse_reader(section: Mapping[str, Any], folder: Path, keys: tuple[str, ...], also: tuple[str, ...] = ()) -> Reader:
    """The reader for a `[corpora.NAME]` section. With neither `name` nor `format`, it is a table."""
    settings = dict(section)
    given = [key for key in ("name", "format") if key in settings]
    if len(given) > 1:
        raise OptionError("A corpus has a name or a format, not both.", remedy="Remove one.", keys=(*keys, "format"))
    key = given[0] if given else "format"
    kind = choose(settings.pop(key, "table"), READERS, "corpus or format", (*keys, key))
    return parse_options(kind, settings, folder=folder, keys=keys, also=("name", "format", *also))


def load_corpus(name: str, **options: Any) -> Corpus:
    r"""Read a public corpus, or files in some format.

    Args:
        name: A public corpus (`ucl-eyetracking`), a format (`table`, `fixations`, `eyelink`), or a registered corpus.
        **options: The keys of its `[corpora.NAME]` section in a study, such as `path`, `language` and `columns`.

    >>> from pathlib import Path
    >>> _ = Path("times.csv").write_text("subject,text_id,position,word,RT\np1,a,1,Dogs,310\np1,a,2,bark.,420\n")
    >>> load_corpus("table", path="times.csv", language="en", columns={"participant": "subject", "reading_time": "RT"})
    <Corpus: 1 participants, 1 texts, 2 words, 2 readings>
    """
    corpus = parse_options(choose(name, READERS, "corpus or format"), options).load()
    corpus.raise_faults()
    return corpus


def register_corpus(name: str, function: Callable[..., Corpus] | str | os.PathLike[str]) -> None:
    r"""Let studies and `load_corpus` name a corpus of your own.

    Args:
        name: What a study gives as the corpus's `name`.
        function: A function that returns a `Corpus`; its parameters become the keys of the study's section. Or the
            path of a TOML definition, whose section `[corpora.NAME]` of that name, or whose only one, is used.

    >>> from pathlib import Path
    >>> from wordcost import load_corpus
    >>> _ = Path("pilot.csv").write_text("participant,text_id,position,word,total\np1,a,1,Dogs,310\n")
    >>> _ = Path("pilot.toml").write_text('''
    ... title = "our pilot"
    ... [corpora.pilot]
    ... path = "pilot.csv"
    ... language = "en"
    ... exclude = { min_duration = 80 }
    ... ''')
    >>> register_corpus("pilot", "pilot.toml")
    >>> load_corpus("pilot").exclude
    {'min_duration': 80}
    """
    if isinstance(function, str | os.PathLike):
        READERS.add(name, _from_file(name, at_home(function).absolute()))
    else:
        READERS.add(name, _from_function(name, function))


def _from_file(name: str, path: Path) -> type[Reader]:
    defined = read_definition(path)
    if name not in defined.corpora and len(defined.corpora) != 1:
        remedy = suggest(name, defined.corpora) if defined.corpora else "Add it."
        raise InputError(f"There is no section [corpora.{name}].", remedy=remedy, path=path)
    section = defined.corpora.get(name) or next(iter(defined.corpora.values()))
    if section.format not in READERS.built_in:
        raise InputError(f"Unknown format {section.format!r}.", remedy=suggest(section.format, _FORMATS), path=path)
    return defined_reader(READERS[section.format], defined, section, path)


def _from_function(name: str, function: Callable[..., Corpus]) -> type[Reader]:
    class Custom(Reader):
        def load(self) -> Corpus:
            corpus = function(**dict(self))
            if not isinstance(corpus, Corpus):
                raise InputError(
                    f"The reader of {name!r} returned no Corpus.", remedy="Return Corpus.from_tables(...)."
                )
            return corpus

    return options_of(function, Custom)
