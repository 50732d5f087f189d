"""What a study ran on: the checksums of its inputs, its settings and its software."""

import math
import platform
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from wordcost.catalogue.downloads import content_digest
from wordcost.core.fingerprints import library_versions, table_digest
from wordcost.core.options import Options
from wordcost.core.storage import digest, digest_file
from wordcost.corpora.registry import READERS
from wordcost.gaze.conventions import settle_conventions
from wordcost.gaze.registry import KINDS as REGION_KINDS
from wordcost.predictors.predictor import Predictor, Versions
from wordcost.predictors.registry import KINDS
from wordcost.predictors.scoring import declared
from wordcost.results.corpus import ColumnRecord, CorpusRecord, FileRecord, MethodRecord, PredictorRecord, SectionRecord
from wordcost.study.spec.file import Study
from wordcost.study.stages.corpus_run import CorpusRun
from wordcost.version import __version__

_LIBRARIES = (
    *("numpy", "scipy", "pandas", "formulaic", "wordfreq", "statsmodels", "pymer4"),
    *("numba", "scikit-learn", "simplemma", "spacy", "torch", "transformers"),
)
_TABLES = ("words", "readings", "fixations", "trials", "participants")


def software(study: Study) -> dict[str, str]:
    """The versions of all that can change a number."""
    versions = {"wordcost": __version__, "python": platform.python_version()} | library_versions(_LIBRARIES)
    engines = {
        e for one in study.sections for e in (one.analysis.engine, *(e for c in one.checks for e in c.engines()))
    }
    if "pymer4" in engines:
        from wordcost.models.engines.with_lme4 import r_versions

        versions |= r_versions()
    return versions


def describe_corpus(run: CorpusRun) -> CorpusRecord:
    """The reader, predictors and region sets of one corpus, with the checksums of all that they read."""
    section, corpus, scorer, show_text = run.section, run.corpus, run.scorer, run.study.options.show_text
    # A user's own files are often named after their participants.
    files = [file if show_text else file.changed(name=None) for file in _files(section.reader)]
    files += [
        FileRecord(key=key, name=name, sha256=content_digest(path)) for key, name, path in section.reader.public_files()
    ]
    used = {planned.join.variable(name).column for planned in run.analyses for name in planned.plan.needed}
    regions = {name: _section(one, _region_kind(one)) for name, one in section.regions.items()}
    return CorpusRecord(
        name=section.name,
        languages=corpus.texts["language"].unique().tolist(),
        n_texts=len(corpus.texts),
        n_words=len(corpus.words),
        n_participants=corpus.n_participants,
        simulated=corpus.simulated,
        citation=corpus.citation,
        licence=corpus.licence,
        columns=[
            ColumnRecord(
                **asdict(column), citations=scorer.built_in[name].cited_works([name]) if name in scorer.built_in else []
            )
            for name, column in run.columns.items()
            if name not in scorer.built_in or name in scorer.computed
        ],
        inputs={name: versions for name, versions in scorer.versions.items() if versions},
        notes=[*corpus.notes, *run.notes],
        reader=READERS.name_of(type(section.reader)),
        files=files,
        tables={name: table_digest(table) for name in _TABLES if (table := getattr(corpus, name)) is not None},
        fixations=None if corpus.fixations is None else _conventions(section.fixations, corpus.conventions),
        predictors={
            name: PredictorRecord(
                **dict(_section(one, KINDS.name_of(type(one)))),
                columns=list(declared(name, one)),
                method=describe_method(name, one, used, scorer.versions[name] or {}),
            )
            for name, one in section.predictors.items()
        },
        regions=regions if show_text else {name: one.changed(settings={}, given={}) for name, one in regions.items()},
    )


def _conventions(given: dict[str, Any], preset: str) -> dict[str, Any]:
    """A preset's name does not tell whether a late first pass counts, since that depends on who chose the preset."""
    return {"conventions": preset, "late_first_pass": settle_conventions(given, preset).late_first_pass} | given


def describe_method(name: str, predictor: Predictor, used: set[str], versions: Versions) -> MethodRecord:
    """What the methods say of a predictor, given the columns that models read."""
    method = predictor.describe_method(
        [column.removeprefix(f"{name}_") for column in used if column.startswith(f"{name}_")], versions
    )
    return MethodRecord(
        source=method.source, citations=method.citations, settings=_plain(method.settings), revision=method.revision
    )


def _section(options: Options, kind: str | None) -> SectionRecord:
    settings, given = options.model_dump(), options.model_dump(exclude_unset=True)
    return SectionRecord(kind=kind, settings=_plain(settings), given=_plain(given), files=_files(options))


def _region_kind(options: Options) -> str:
    return next(name for name, kind in REGION_KINDS.items() if kind is type(options))


def _plain(value: Any) -> Any:
    """A setting as JSON holds it. A path keeps its last part only, so that a study can be moved and shared."""
    if isinstance(value, Mapping):
        return {str(key): _plain(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(one) for one in value]
    if isinstance(value, Path) or (isinstance(value, str) and Path(value).is_absolute()):
        return Path(value).name
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if value is None or isinstance(value, str | int | float) else f"a {type(value).__name__}"


def _files(value: Any, key: str = "") -> list[FileRecord]:
    """Every path among some settings, however deep."""
    if isinstance(value, Options | Mapping):
        return [file for name, one in dict(value).items() for file in _files(one, f"{key}.{name}".lstrip("."))]
    if isinstance(value, list | tuple):
        return [file for one in value for file in _files(one, key)]
    return (
        [FileRecord(key=key, name=value.name, sha256=_checksum(value))]
        if isinstance(value, Path) and value.exists()
        else []
    )


def _checksum(path: Path) -> str:
    if not path.is_dir():
        return digest_file(path)
    inside = [file for file in sorted(path.iterdir()) if file.is_file() and not file.name.startswith(".")]
    return digest(*map(digest_file, inside))
