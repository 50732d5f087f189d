"""Finding the lexicons and bilingual corpora of a language, and saying which are missing."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wordcost.catalogue.paraphrase_resources import DATASETS
from wordcost.core.cache import Arrays, remember
from wordcost.core.errors import InputError, suggest, warn
from wordcost.core.fingerprints import library_versions
from wordcost.core.progress import track
from wordcost.core.storage import digest, digest_file, missing_file
from wordcost.files.disk import check_size
from wordcost.paraphrase.pairs.tokens import check_language
from wordcost.paraphrase.resources.bilingual import Bilingual, load_bilingual
from wordcost.paraphrase.resources.lexicon import Lexicon, compiled
from wordcost.paraphrase.resources.lexicon_files import FORMATS, Entries

log = logging.getLogger("wordcost")
# The French of the Hansards has lost its accents, so it serves as a pivot for English only.
CATALOGUED = {
    "en": ("wordnet", "catvar", "ppdb", "europarl", "hansards", "tatoeba"),
    "fr": ("wolf", "thesaurus", "morphynet", "europarl", "tatoeba"),
}
_BILINGUAL = ("europarl", "hansards", "tatoeba", "parallel")
# For each purpose: resources, and what is lost without some of them and without any.
_NEEDS = {
    "acquisition": (
        (tuple(FORMATS), "The variants system has a smaller lexicon", "The variants system goes by stems alone"),
        (_BILINGUAL, "The pivot system has less bilingual text", "The pivot system finds nothing"),
    ),
    "counts": ((_BILINGUAL, "There are fewer counts from pivoting", "There are no counts from pivoting"),),
    "context": (
        (tuple(FORMATS), "Alternatives are checked with a smaller lexicon", "Alternatives are checked with no lexicon"),
        (_BILINGUAL, "There are fewer counts from pivoting", "There are no counts from pivoting"),
    ),
    "similarity": ((("wordnet", "wolf"), "METEOR has fewer synonyms", "METEOR has no synonyms"),),
}
# Raise one whenever a lexicon or a phrase table would come out differently.
_CACHE_FORMATS = {"lexicon": "4", "pivot": "3"}
_INSTALLED = {"wordnet": "/usr/share/wordnet/data.noun", "thesaurus": "/usr/share/mythes/thes_fr.dat"}


@dataclass(frozen=True)
class Resources:
    """The resources that were found, by name. Each is read when it is first needed."""

    language: str
    paths: Mapping[str, Path]

    @cached_property
    def checksums(self) -> dict[str, str]:
        """By name."""
        return {
            name: digest(*map(digest_file, filter(Path.is_file, sorted(path.rglob("*")) if path.is_dir() else [path])))
            for name, path in self.paths.items()
        }

    @cached_property
    def lexicon(self) -> Lexicon:
        """All the lexical resources in one, which is cached."""
        names = [name for name in self.paths if name in FORMATS]

        def read() -> Arrays:
            entries = Entries()
            for name in track(names, "Reading the lexicons"):
                entries.read(name, self.paths[name])
            return compiled(entries, self.language)

        return Lexicon.unpack(remember("paraphrase", self._key("lexicon", names), read) if names else read())

    @cached_property
    def bilingual(self) -> Bilingual | None:
        """The phrase tables and context vectors, if there is any bilingual corpus."""
        if not (names := [name for name in self.paths if name not in FORMATS]):
            return None
        return load_bilingual([self.paths[name] for name in names], self._key("pivot", names), self.language)

    def _key(self, part: str, names: list[str]) -> str:
        versions = library_versions(["simplemma", "PyStemmer"]).values()
        return digest(
            part, _CACHE_FORMATS[part], self.language, *names, *map(self.checksums.__getitem__, names), *versions
        )


def find_resources(
    language: str, given: Mapping[str, Path] | None = None, *, catalogue: bool = True, purpose: str = "acquisition"
) -> Resources:
    """Those `given` by path and, with `catalogue`, the others that are on this computer. Nothing is downloaded."""
    given, known = given or {}, (*CATALOGUED[check_language(language)], "parallel")
    for name, path in given.items():
        if name not in known:
            raise InputError(f"There is no resource {name!r} for {language!r}.", remedy=suggest(name, known))
        if not path.exists():
            raise missing_file(path)
        for file in path.rglob("*") if path.is_dir() else [path]:
            check_size(file)
    paths: dict[str, Path] = {}
    for names, with_some, with_none in _NEEDS[purpose]:
        found = {name: given.get(name) or (_locate(name) if catalogue else None) for name in known if name in names}
        paths |= {name: path for name, path in found.items() if path}
        if catalogue and (missing := [name for name in found if name not in (*paths, "parallel")]):
            loss = with_some if any(found.values()) else with_none
            warn(f"{loss}, for want of {', '.join(missing)}. Run: wordcost data fetch {' '.join(missing)}")
        elif not any(found.values()):
            log.info("%s, since the catalogue is off.", with_none)
    return Resources(language, paths)


def _locate(name: str) -> Path | None:
    if name not in DATASETS:
        return None
    dataset = DATASETS[name][0]
    if dataset.find(dataset.resources[0].name):
        return dataset.get(dataset.resources[0].name)
    if name == "wordnet" and (folder := os.environ.get("WNSEARCHDIR")):
        return Path(folder) if Path(folder, "data.noun").is_file() else None
    if name in _INSTALLED and (file := Path(_INSTALLED[name])).is_file():
        return file.parent if name == "wordnet" else file
    return None
