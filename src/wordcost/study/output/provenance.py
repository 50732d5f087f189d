"""What a study ran on: the checksums of its inputs, its settings and its software."""

import math
import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wordcost.catalogue.downloads import content_digest
from wordcost.core.fingerprints import library_versions, table_digest
from wordcost.core.options import Options
from wordcost.core.storage import digest, digest_file
from wordcost.core.version import __version__
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.registry import CATALOGUE, READERS
from wordcost.gaze.registry import KINDS as REGION_KINDS
from wordcost.predictors.predictor import declared
from wordcost.predictors.registry import KINDS
from wordcost.study.spec.file import Section, Study

_LIBRARIES = (
    *("numpy", "scipy", "pandas", "formulaic", "wordfreq", "statsmodels", "pymer4"),
    *("numba", "scikit-learn", "simplemma", "spacy", "torch", "transformers"),
)


def software(study: Study) -> dict[str, str]:
    """The versions of all that can change a number."""
    versions = {"wordcost": __version__, "python": platform.python_version()} | library_versions(_LIBRARIES)
    if any("pymer4" in (section.analysis.engine, section.analysis.check_engine) for section in study.sections):
        from wordcost.models.engines.with_lme4 import r_versions

        versions |= r_versions()
    return versions


def provenance(section: Section, corpus: Corpus, *, show_text: bool) -> dict[str, Any]:
    """The reader, predictors and region sets of one corpus, with the checksums of all that they read."""
    reader = _kind(section.reader, READERS)
    files = _files(section.reader)
    for dataset, readers in CATALOGUE.values():
        for resource in dataset.resources if reader in readers else ():
            if path := dataset.find(resource.name, getattr(section.reader, "path", None)):
                files.append({"key": dataset.name, "name": resource.name, "sha256": content_digest(path)})
    if not show_text:  # A corpus's files are often named after its participants.
        files = [file if file["key"] in CATALOGUE else file | {"name": None} for file in files]
    tables = {name: getattr(corpus, name) for name in ("words", "readings", "fixations", "trials", "participants")}
    return {
        "reader": reader,
        "files": files,
        "tables": {name: table_digest(table) for name, table in tables.items() if table is not None},
        "fixations": None if corpus.fixations is None else {"conventions": corpus.conventions} | section.fixations,
        "predictors": {
            name: _described(one, KINDS) | {"columns": [column.name for column in declared(name, one)]}
            for name, one in section.predictors.items()
        },
        "regions": {
            name: _described(one, REGION_KINDS) | ({} if show_text else {"settings": {}, "given": {}})
            for name, one in section.regions.items()
        },
    }


def _described(options: Options, kinds: Mapping[str, Any]) -> dict[str, Any]:
    settings = {"settings": options.model_dump(), "given": options.model_dump(exclude_unset=True)}
    return {"kind": _kind(options, kinds)} | _plain(settings) | {"files": _files(options)}


def _kind(options: Options, kinds: Mapping[str, Any]) -> str | None:
    return next((name for name, kind in kinds.items() if kind is type(options)), None)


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


def _files(value: Any, key: str = "") -> list[dict[str, Any]]:
    """Every path among some settings, however deep."""
    if isinstance(value, Options | Mapping):
        return [file for name, one in dict(value).items() for file in _files(one, f"{key}.{name}".lstrip("."))]
    if isinstance(value, list | tuple):
        return [file for one in value for file in _files(one, key)]
    return (
        [{"key": key, "name": value.name, "sha256": _checksum(value)}]
        if isinstance(value, Path) and value.exists()
        else []
    )


def _checksum(path: Path) -> str:
    if not path.is_dir():
        return digest_file(path)
    inside = [file for file in sorted(path.iterdir()) if file.is_file() and not file.name.startswith(".")]
    return digest(*map(digest_file, inside))
