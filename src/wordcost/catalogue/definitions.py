"""Each corpus and resource is one TOML file: wordcost's own under `entries`, and a user's anywhere."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from wordcost.catalogue.downloads import Dataset, Resource
from wordcost.core.errors import InputError
from wordcost.core.options import OptionError, Options, as_list, parse_options
from wordcost.files.disk import read_text

KINDS = ("treebanks", "reading", "coreference", "paraphrase")
_ENTRIES = Path(__file__).parent / "entries"

Checksum = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
# These name places in the cache, and must not lead out of it.
FileName = Annotated[str, Field(pattern=r"^[^./\\:][^/\\:]*$")]
FolderName = Annotated[str, Field(pattern=r"^[\w-][\w.-]*(/[\w-][\w.-]*)*$")]


class FileSection(Options):
    """`[[files]]`: one download. The keys are those of `Resource`."""

    name: FileName
    url: str = Field(pattern="^https?://")
    sha256: Checksum
    others: dict[FileName, Checksum] = {}
    members: tuple[str, ...] = ()
    gather: str = ""


class ColumnSection(Options):
    """What one of a corpus's own columns means."""

    label: str = ""
    unit: str = ""
    description: str = ""
    incremental: bool = False


class NormsSection(Options):
    """`[norms]`: how the entry's only file is read as a table of values for each word."""

    encoding: str | None = None
    columns: dict[str, str] = {}


class CorpusSection(Options):
    """`[corpora.NAME]`: a study's section of that name, with the corpus's conventions and default exclusions.

    `headers` are like `columns`, but each is used only where the file has it, and there may be several to try.
    `measures` are defaults for a study's, and `declared` gives the keys of a `Column` for the corpus's own predictors.
    """

    model_config = ConfigDict(extra="allow")

    format: str = "table"
    conventions: str | None = None
    exclude: dict[str, Any] = {}
    headers: dict[str, Annotated[tuple[str, ...], BeforeValidator(as_list)]] = {}
    about: dict[str, str | float] = {}
    measures: dict[str, dict[str, Any]] = {}
    declared: dict[str, ColumnSection] = {}

    @property
    def settings(self) -> dict[str, Any]:
        """The format's own keys."""
        return dict(self.model_extra or {})


class Definition(Options):
    """A definition file. `references` are keys of the report's bibliography, and `aliases` further names."""

    title: str
    licence: str = ""
    citation: str = ""
    references: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    folder: FolderName | None = None
    files: tuple[FileSection, ...] = ()
    corpora: dict[str, CorpusSection] = {}
    norms: NormsSection | None = None

    @model_validator(mode="after")
    def _one_name_each(self) -> "Definition":
        if len({file.name for file in self.files}) < len(self.files):
            raise ValueError("Two of the files have the same name.")
        return self

    def dataset(self, name: str) -> Dataset:
        """Its downloads."""
        resources = tuple(
            Resource(file.name, file.url, file.sha256, tuple(file.others.items()), file.members, file.gather)
            for file in self.files
        )
        folder = self.folder or "reading/" + re.sub(r"[^\w-]", "_", name)
        return Dataset(name, self.title, folder, self.licence, self.citation, resources)


def read_definition(path: Path) -> Definition:
    """Read and check a definition file."""
    try:
        settings = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not TOML ({error}).", remedy="Correct it.", path=path) from None
    try:
        # Each part is checked on its own, so that a message names the key within it.
        files, corpora = settings.get("files"), settings.get("corpora")
        for file in files if isinstance(files, list) else ():
            parse_options(FileSection, file, keys=("files",))
        for name, section in corpora.items() if isinstance(corpora, dict) else ():
            parse_options(CorpusSection, section, keys=("corpora", name))
        return parse_options(Definition, settings)
    except OptionError as error:
        raise InputError(error.cause, remedy=error.remedy, path=path) from None


@cache
def entries(*kinds: str) -> dict[str, Path]:
    """The names and files of wordcost's own definitions: of these kinds, or of all."""
    return {path.stem: path for kind in kinds or KINDS for path in sorted((_ENTRIES / kind).glob("*.toml"))}


@cache
def definition(name: str) -> Definition:
    """One of wordcost's own definitions."""
    return read_definition(entries()[name])


def dataset(name: str) -> Dataset:
    """The downloads of one of wordcost's own definitions."""
    return definition(name).dataset(name)


def study_names(name: str) -> tuple[str, ...]:
    """What a study calls an entry in order to have its files."""
    entry, kind = definition(name), entries()[name].parent.name
    if kind == "treebanks":
        return entry.aliases or (name,)
    if kind == "coreference" or entry.norms:
        return (name,)
    return tuple(corpus for corpus, section in entry.corpora.items() if section.format != "ucl")


class Catalogue(Mapping[str, tuple[Dataset, tuple[str, ...]]]):
    """The entries that can be downloaded, each with the names by which a study calls it. A file is read when used."""

    def __init__(self, *kinds: str) -> None:
        self.kinds = kinds

    def __getitem__(self, name: str) -> tuple[Dataset, tuple[str, ...]]:
        if name not in entries(*self.kinds) or not definition(name).files:
            raise KeyError(name)
        return dataset(name), study_names(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in entries(*self.kinds) if definition(name).files)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def _cited() -> dict[str, tuple[str, tuple[str, ...]]]:
    return {
        called: (entry.title, entry.references)
        for name in entries("reading", "treebanks", "coreference")
        if (entry := definition(name)).references
        for called in (name, *entry.aliases, *entry.corpora)
    }


def cited_as(name: str) -> tuple[str, tuple[str, ...]] | None:
    """The title and the bibliography's keys of a corpus or resource, by the name that a study gives it.

    >>> cited_as("ucl-self-paced"), cited_as("table")
    (('the UCL corpus', ('frank2013',)), None)
    """
    return _cited().get(name)
