"""Reading a study and checking every key, before any corpus is opened."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordcost.core.errors import StudyError
from wordcost.core.options import OptionError, choose, parse_options
from wordcost.corpora.reader import Reader
from wordcost.corpora.registry import parse_reader
from wordcost.files.disk import read_text
from wordcost.gaze.conventions import settle_conventions
from wordcost.gaze.regions import RegionOptions
from wordcost.gaze.registry import parse_regions
from wordcost.models.engines import check_engine
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.registry import parse_predictor
from wordcost.study.spec.settings import (
    FORMAT,
    AnalysisOptions,
    Exclusions,
    Robustness,
    StudyOptions,
    overridden_exclusions,
)

MAX_STUDY_BYTES = 2**20
_OVERRIDES = ("predictors", "regions", "fixations", "analysis")


@dataclass(frozen=True)
class Section:
    """One corpus with the settings that apply to it."""

    name: str
    reader: Reader
    predictors: dict[str, Predictor]
    regions: dict[str, RegionOptions]
    fixations: dict[str, Any]
    analysis: AnalysisOptions
    robustness: Robustness | None


@dataclass(frozen=True)
class Origin:
    """Where a study came from, so that an error can point at a line."""

    path: Path | None = None
    text: str = ""

    @contextmanager
    def pointing(self, corpus: str | None = None) -> Iterator[None]:
        """Add the file and line to an error about a key. A corpus's own setting comes before the general one."""
        try:
            yield
        except OptionError as error:
            own = self._line(("corpora", corpus, *error.keys), exact=True) if corpus else None
            raise StudyError(
                error.cause, remedy=error.remedy, path=self.path, line=own or self._line(error.keys)
            ) from None

    def _line(self, keys: tuple[str, ...], *, exact: bool = False) -> int | None:
        section: tuple[str, ...] = ()
        found: dict[tuple[str, ...], int] = {}
        for number, line in enumerate(self.text.split("\n"), 1):
            if match := re.match(r"\s*(?:\[([^\]=]+)\]|([^=#]+)=)", line):
                parts = tuple(part.strip(" \t\"'") for part in (match[1] or match[2]).split("."))
                section, full = (parts, parts) if match[1] else (section, section + parts)
                for length in range(1, len(full) + 1):
                    found.setdefault(full[:length], number)
        lengths = [len(keys)] if exact else range(len(keys), 0, -1)
        return next((found[keys[:length]] for length in lengths if keys[:length] in found), None)


@dataclass(frozen=True)
class Study:
    """A checked study."""

    options: StudyOptions
    sections: list[Section]
    output: Path
    origin: Origin


def load_study(study: str | os.PathLike[str] | Mapping[str, Any]) -> Study:
    """Check a study file, or the same settings as a dictionary."""
    if isinstance(study, Mapping):
        origin, values, folder = Origin(), study, Path()
    else:
        path = Path(study) / "study.toml" if Path(study).is_dir() else Path(study)
        origin, folder = Origin(path, read_text(path, limit=MAX_STUDY_BYTES)), path.parent
        values = _parse(origin)
    with origin.pointing():
        if str(values.get("format", FORMAT)) != str(FORMAT):
            cause = f"This study has format {values['format']!r}, and this wordcost reads format {FORMAT}."
            raise OptionError(cause, remedy="Upgrade wordcost, or correct the number.", keys=("format",))
        options = parse_options(StudyOptions, values)
    sections = []
    for name in options.corpora:
        with origin.pointing(name):
            sections.append(_section(name, options, folder))
    return Study(options, sections, Path(os.path.normpath(folder / options.output.expanduser())), origin)


def _parse(origin: Origin) -> dict[str, Any]:
    try:
        return tomllib.loads(origin.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.match(r"line ([0-9]+)", place)
        if "overwrite" in cause or "twice" in cause or "Duplicate" in cause:
            cause, remedy = "Duplicate key: this key or section is given twice", "Remove one of the two."
        else:
            remedy = 'Write key = "text", with straight quotes, and / in paths.'
        number = int(line[1]) if line else origin.text.rstrip().count("\n") + 1
        raise StudyError(f"{cause}.", remedy=remedy, path=origin.path, line=number) from None


def _section(name: str, options: StudyOptions, folder: Path) -> Section:
    keys, settings = ("corpora", name), dict(options.corpora[name])
    if not re.fullmatch(r"\w[\w-]*", name):
        raise OptionError(f"A corpus cannot be called {name!r}.", remedy="Use letters, digits, - and _.", keys=keys)
    own_predictors, own_regions, own_fixations, own_analysis = (
        _subsection(settings.pop(key, {}), (*keys, key)) for key in _OVERRIDES
    )
    reader = parse_reader(settings, folder, keys, _OVERRIDES)
    predictors = {
        key: parse_predictor(key, section, folder, ("predictors", key))
        for key, section in _overridden(options.predictors, own_predictors, (*keys, "predictors")).items()
    }
    regions = {
        key: parse_regions(key, section, folder)
        for key, section in _overridden(options.regions, own_regions, (*keys, "regions")).items()
    }
    fixations = options.fixations | own_fixations
    settle_conventions(fixations, "ucl")
    general, own = (
        _subsection(part.get("exclude", {}), ("analysis", "exclude")) for part in (options.analysis, own_analysis)
    )
    analysis = parse_options(
        AnalysisOptions,
        options.analysis | own_analysis | {"exclude": overridden_exclusions(general, own)},
        keys=("analysis",),
    )
    parse_options(Exclusions, analysis.exclude, keys=("analysis", "exclude"))
    for engine in filter(None, (analysis.engine, analysis.check_engine)):
        check_engine(engine)
    return Section(name, reader, predictors, regions, fixations, analysis, _robustness(analysis))


def _robustness(analysis: AnalysisOptions) -> Robustness | None:
    if analysis.robustness is None:
        return None
    keys = ("analysis", "robustness")
    robustness = parse_options(Robustness, analysis.robustness, keys=keys)
    for name, own in robustness.exclude.items():
        parse_options(Exclusions, overridden_exclusions(analysis.exclude, own), keys=(*keys, "exclude", name))
    return robustness


def _overridden(
    general: dict[str, dict[str, Any]], own: dict[str, Any], keys: tuple[str, ...]
) -> dict[str, dict[str, Any]]:
    """Named sections with a corpus's own keys over them. A new name must bring its kind, or it is a misspelling."""
    for name in own:
        if "kind" not in _subsection(own[name], (*keys, name)):
            choose(name, general, f"name under {keys[-1]}", (*keys, name))
    return {name: general.get(name, {}) | own.get(name, {}) for name in general | own}


def _subsection(value: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise OptionError(
            f"{keys[-1]} is a section, not a value.",
            remedy=f"Write [{'.'.join(keys)}] above its keys.",
            keys=keys,
        )
    return dict(value)
