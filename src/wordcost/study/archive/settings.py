"""The study file as an archive holds it, with no path of the author's computer."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from wordcost.core.errors import StudyError
from wordcost.core.options import Options
from wordcost.core.storage import at_home
from wordcost.study.spec.file import CORPUS_OVERRIDES, Study

Settings = dict[str, Any]
Keys = tuple[str, ...]
_SECTIONS_WITH_FILES = ("corpora", "predictors", "regions")


def corpus_file(corpus: str) -> str:
    """Its place in the archive."""
    return f"data/{corpus}/corpus.json"


def predictor_file(corpus: str, predictor: str) -> str:
    """Its place in the archive."""
    return f"data/{corpus}/predictors/{predictor}.json"


def given_settings(study: Study) -> Settings:
    """The keys that the study gave, with any list of language models written out."""
    return study.options.model_dump(exclude_unset=True, exclude={"language_models", "output"}) | (
        {"synthesis": False} if study.options.synthesis is None else {}
    )


def reading_the_archive(settings: Settings, study: Study, packed: Collection[str]) -> Settings:
    """The same study, over the stored values of every predictor and the stored tables of the `packed` corpora."""
    general: Settings = {}
    corpora = {}
    for section in study.sections:
        keys = dict(settings["corpora"][section.name])
        if section.name in packed:
            own = {key: value for key, value in keys.items() if key in CORPUS_OVERRIDES}
            keys = {"format": "archived", "path": corpus_file(section.name)} | own
        stored = {name: {"kind": "archived", "path": predictor_file(section.name, name)} for name in section.predictors}
        general = general | {name: one for name, one in stored.items() if name in settings.get("predictors", {})}
        corpora[section.name] = keys | ({"predictors": keys.get("predictors", {}) | stored} if stored else {})
    general = {name: general.get(name, keys) for name, keys in settings.get("predictors", {}).items()}
    return settings | {"corpora": corpora} | ({"predictors": general} if general else {})


def with_paths(settings: Settings, study: Study, place: Callable[[Keys, Path], str]) -> Settings:
    """The settings with `place`'s name for each of the study's own files, given the keys that lead to it."""
    folder = study.origin.path.parent if study.origin.path else Path()
    known = input_files(study)

    def moved(value: Any, keys: Keys) -> Any:
        if isinstance(value, Mapping):
            return {key: moved(one, (*keys, key)) for key, one in value.items()}
        if isinstance(value, list | tuple):
            return [moved(one, (*keys, str(number))) for number, one in enumerate(value, 1)]
        if isinstance(value, str | os.PathLike):
            path = folder / at_home(value)
            is_outside = at_home(value).is_absolute() and os.path.lexists(at_home(value).parent)
            if path in known or is_outside or isinstance(value, os.PathLike):
                return place(keys, path)
        return value

    return settings | {key: moved(settings[key], (key,)) for key in _SECTIONS_WITH_FILES if key in settings}


def input_files(study: Study) -> set[Path]:
    """The files and folders that its settings name."""
    return set(_paths([(one.reader, one.predictors, one.regions) for one in study.sections]))


def about_columns(settings: Settings, corpus: str) -> str:
    """As one text, all the settings in which the study can name a column of this corpus."""
    parts = (settings, settings["corpora"][corpus])
    return " ".join(_texts([part.get(key, {}) for part in parts for key in ("analysis", "measures", "regions")]))


def _texts(value: object) -> list[str]:
    if isinstance(value, Mapping | list | tuple):
        return [text for part in (value.items() if isinstance(value, Mapping) else value) for text in _texts(part)]
    return [str(value)]


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Options | Mapping | list | tuple):
        for part in value if isinstance(value, list | tuple) else dict(value).values():
            yield from _paths(part)


def as_toml(settings: Settings) -> str:
    """TOML has no null, so a key whose value is None is left out."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: plain(one) for key, one in value.items() if one is not None}
        return value

    try:
        return tomli_w.dumps(plain(settings), multiline_strings=True)
    except TypeError as error:
        cause = f"The study has a setting that a study file cannot hold ({error})."
        raise StudyError(cause, remedy="Save such a value in a file, and give its path.") from None
