"""Reading a study and checking every key, before any corpus is opened."""

import logging
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordcost.core.errors import ModelError, StudyError
from wordcost.core.options import OptionError, choose, parse_options
from wordcost.core.storage import at_home
from wordcost.corpora.reader import Reader
from wordcost.corpora.registry import parse_reader
from wordcost.files.disk import read_text
from wordcost.gaze.conventions import settle_conventions
from wordcost.gaze.regions import RegionOptions
from wordcost.gaze.registry import parse_regions
from wordcost.models.engines import check_engine
from wordcost.models.formula.expression import parse_expression
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.registry import parse_predictor
from wordcost.predictors.scoring import declared
from wordcost.study.checks.check import Check, every_check
from wordcost.study.spec.language_models import with_language_models
from wordcost.study.spec.measures import MeasureOptions
from wordcost.study.spec.settings import (
    FORMATS,
    STRICT_ANALYSIS,
    About,
    AnalysisOptions,
    Exclusions,
    Robustness,
    StudyOptions,
    overridden_exclusions,
)

log = logging.getLogger("wordcost")
MAX_STUDY_BYTES = 2**20
CORPUS_OVERRIDES = ("predictors", "measures", "regions", "fixations", "analysis", "about")


@dataclass(frozen=True)
class Section:
    """One corpus with the settings that apply to it."""

    name: str
    reader: Reader
    predictors: dict[str, Predictor]
    measures: dict[str, MeasureOptions]
    regions: dict[str, RegionOptions]
    fixations: dict[str, Any]
    analysis: AnalysisOptions
    checks: list[Check]
    robustness: Robustness | None
    about: About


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
        if str(values.get("format", 1)) not in map(str, FORMATS):
            cause = (
                f"This study has format {values['format']!r}, and this wordcost reads formats {FORMATS[0]} to "
                f"{FORMATS[-1]}."
            )
            raise OptionError(cause, remedy="Upgrade wordcost, or correct the number.", keys=("format",))
        options = with_language_models(parse_options(StudyOptions, values))
        for name in [name for group in (options.synthesis.shared if options.synthesis else ()) for name in group]:
            choose(name, options.corpora, "corpus", ("synthesis", "shared"))
    sections = []
    for name in options.corpora:
        with origin.pointing(name):
            sections.append(_section(name, options, folder))
    return Study(options, sections, Path(os.path.normpath(folder / at_home(options.output))), origin)


def _parse(origin: Origin) -> dict[str, Any]:
    try:
        return tomllib.loads(origin.text)
    except (ValueError, RecursionError) as error:  # A number of over 4,300 digits is no TOMLDecodeError.
        cause, _, place = str(error).partition(" (at ")
        line = re.match(r"line ([0-9]+)", place)
        if "overwrite" in cause or "twice" in cause or "Duplicate" in cause:
            cause, remedy = "Duplicate key: this key or section is given twice", "Remove one of the two."
        elif "integer string conversion" in cause:
            cause, remedy = "A number has too many digits", "Correct it, or put it in quotes."
        else:
            remedy = 'Write key = "text", with straight quotes, and / in paths.'
        number = int(line[1]) if line else origin.text.rstrip().count("\n") + 1
        raise StudyError(f"{cause}.", remedy=remedy, path=origin.path, line=number) from None


def _section(name: str, options: StudyOptions, folder: Path) -> Section:
    keys, settings = ("corpora", name), dict(options.corpora[name])
    if not re.fullmatch(r"\w[\w-]*", name):
        raise OptionError(f"A corpus cannot be called {name!r}.", remedy="Use letters, digits, - and _.", keys=keys)
    own = {key: _subsection(settings.pop(key, {}), (*keys, key)) for key in CORPUS_OVERRIDES}
    reader = parse_reader(settings, folder, keys, CORPUS_OVERRIDES)

    def sections(key: str) -> dict[str, dict[str, Any]]:
        return _overridden(getattr(options, key), own[key], (*keys, key))

    predictors = {
        key: parse_predictor(key, one, folder, ("predictors", key)) for key, one in sections("predictors").items()
    }
    if not options.strict:
        predictors = {key: _with_first_defaults(one) for key, one in predictors.items()}
    regions = {key: parse_regions(key, section, folder) for key, section in sections("regions").items()}
    measures = {
        key: parse_options(MeasureOptions, one, keys=("measures", key)) for key, one in sections("measures").items()
    }
    fixations = options.fixations | own["fixations"]
    settle_conventions(fixations, "ucl")
    left_out = [
        column
        for key, section in options.predictors.items()
        if key not in predictors
        for column in declared(key, parse_predictor(key, section, folder, ("predictors", key)))
    ]
    analysis, checks = _analysis(options, own["analysis"], left_out)
    analysis, about = _without_models_of(left_out, analysis, name), own["about"]
    for key in [key for key, value in about.items() if type(value) not in (str, int, float) or value != value]:
        raise OptionError(f"about.{key} is not allowed.", remedy="Give text or a number.", keys=(*keys, "about", key))
    robustness = _robustness(analysis)
    return Section(name, reader, predictors, measures, regions, fixations, analysis, checks, robustness, about)


def _with_first_defaults(predictor: Predictor) -> Predictor:
    kept = {key: value for key, value in predictor.first_defaults.items() if key not in predictor.model_fields_set}
    return predictor.model_copy(update=kept) if kept else predictor


def _analysis(options: StudyOptions, own: dict[str, Any], left_out: list[str]) -> tuple[AnalysisOptions, list[Check]]:
    """`[analysis]` with a corpus's own keys over it, and each further check with the keys that are its own."""
    keys = ("analysis",)
    excluded = (_subsection(part.get("exclude", {}), (*keys, "exclude")) for part in (options.analysis, own))
    given = options.analysis | own | {"exclude": overridden_exclusions(*excluded)}
    if isinstance(given.get("perplexity"), list):
        given["perplexity"] = [column for column in given["perplexity"] if column not in left_out]
    of_checks = [key for check in every_check() for key in check.model_fields]
    general = (STRICT_ANALYSIS if options.strict else {}) | {key: given[key] for key in given if key not in of_checks}
    analysis = parse_options(AnalysisOptions, general, keys=keys, also=of_checks)
    if analysis.factors and not options.strict:
        remedy = "Put format = 2 above the study's first section."
        raise OptionError("A factorial design needs the defaults of format 2.", remedy=remedy, keys=(*keys, "factors"))
    if analysis.critical_regions and not analysis.factors:
        cause, remedy = "Critical regions belong to a factorial design.", "Name the factors, or use only in [regions]."
        raise OptionError(cause, remedy=remedy, keys=(*keys, "critical_regions"))
    parse_options(Exclusions, analysis.exclude, keys=(*keys, "exclude"))
    check_engine(analysis.engine)
    return analysis, [
        parse_options(check, {key: given[key] for key in check.model_fields if key in given}, keys=keys)
        for check in every_check()
    ]


def _without_models_of(columns: list[str], analysis: AnalysisOptions, corpus: str) -> AnalysisOptions:
    """A corpus that leaves a predictor out has no model that reads it, nor any that is tested against such a model."""

    def reads(text: str) -> bool:
        with suppress(ModelError):  # Planning names the fault, with its line.
            return any(variable.column in columns for variable in parse_expression(text).variables())
        return False

    gone = {name for name, text in analysis.models.items() if columns and reads(text)}
    for _ in analysis.against:
        gone |= {name for name, against in analysis.against.items() if against in gone}
    if gone:
        log.info("%s has no model %s, whose predictors it leaves out", corpus, " or ".join(sorted(gone)))
    kept = {
        key: {name: one for name, one in getattr(analysis, key).items() if name not in gone}
        for key in ("models", "against")
    }
    return analysis.model_copy(update=kept)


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
    """Named sections with a corpus's own keys over them; `false` leaves one out.

    A predictor of another kind starts afresh. A new name must bring its kind, or it is a misspelling.
    """
    sections = dict(general)
    for name, value in own.items():
        if value is False or ("kind" not in _subsection(value, (*keys, name)) and keys[-1] != "measures"):
            choose(name, general, f"name under {keys[-1]}", (*keys, name))
        if value is False:
            del sections[name]
        else:
            shared = general.get(name, {})
            is_another = keys[-1] == "predictors" and value.get("kind", shared.get("kind")) != shared.get("kind")
            sections[name] = dict(value) if is_another else shared | dict(value)
    return sections


def _subsection(value: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise OptionError(
            f"{keys[-1]} is a section, not a value.",
            remedy=f"Write [{'.'.join(keys)}] above its keys.",
            keys=keys,
        )
    return dict(value)
