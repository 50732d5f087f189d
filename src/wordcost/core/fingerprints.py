"""Checksums of what a result depends on: code, libraries, tables and settings."""

import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from wordcost.core.storage import digest, digest_file

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
# The catalogue only finds files, and those count by their content.
_NO_DEPENDENCY = "wordcost.catalogue"
_DISTRIBUTIONS = {
    "sklearn": ("scikit-learn",),
    "Stemmer": ("pystemmer",),
    "docx": ("python-docx",),
    "transformers": ("transformers", "tokenizers"),
}


class NoFingerprintError(TypeError):
    """A value's content cannot be read, so nothing computed from it may be cached."""


@cache
def _version(name: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=name)), None)


def library_versions(names: Iterable[str]) -> dict[str, str]:
    """The versions of those that are installed."""
    return {name: version for name in names if (version := _version(name))}


def _source(module: str) -> Path | None:
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


@cache
def _imports(file: Path) -> list[str]:
    """Every module that a file may import, in functions too. A name from a module may be a module itself."""
    found = []
    for origin, names, plain in _IMPORT.findall(file.read_text("utf-8")):
        found += [plain] if plain else [origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))]
    return found


def dependencies(*modules: str) -> tuple[set[Path], set[str]]:
    """The files of wordcost that these modules can reach, with the data beside them; and the libraries."""
    files: set[Path] = set()
    libraries, waiting = set(), set(modules)
    while waiting:
        module = waiting.pop()
        top = module.partition(".")[0]
        if top != "wordcost":
            libraries |= set() if top in sys.stdlib_module_names else set(_DISTRIBUTIONS.get(top, [top]))
        elif not module.startswith(_NO_DEPENDENCY) and (file := _source(module)) and file not in files:
            files.add(file)
            waiting.update(_imports(file))
    return files | {data for folder in {file.parent for file in files} for data in _data(folder)}, libraries


def _data(folder: Path) -> list[Path]:
    inner = [one for one in folder.iterdir() if one.is_dir() and not (one / "__init__.py").exists()]
    return [file for one in inner if one.name != "__pycache__" for file in one.rglob("*") if file.is_file()]


@cache
def code_fingerprint(*modules: str) -> str:
    """Changes when any code that these modules can run does, and not when other code does."""
    files, libraries = dependencies(*modules)
    return digest(*(file.read_bytes() for file in sorted(files)), repr(library_versions(sorted(libraries))))


def package_fingerprint() -> str:
    """Changes when any of wordcost's code does, or any library that it uses."""
    names = [file.relative_to(_PACKAGE.parent).with_suffix("").parts for file in sorted(_PACKAGE.rglob("*.py"))]
    return code_fingerprint(*(".".join(parts).removesuffix(".__init__") for parts in names))


def table_digest(table: pd.DataFrame) -> str:
    """A checksum of a table's names and values."""
    return digest(*map(str, table.columns), pd.util.hash_pandas_object(table, index=False).to_numpy().data)


def content_fingerprint(value: object) -> str:
    """A checksum of a setting. A file counts by its content and not by its place, so that a study can be moved."""
    match value:
        case None | bool() | int() | float() | str() | bytes() | np.generic():
            parts = [repr(value)]
        case Path() if value.is_dir():
            inside = [file for file in sorted(value.rglob("*")) if file.is_file()]
            parts = [part for file in inside for part in (file.relative_to(value).as_posix(), digest_file(file))]
        case Path():
            parts = [digest_file(value) if value.exists() else str(value)]
        case pd.DataFrame() | pd.Series():
            table = pd.DataFrame(value)
            parts = [content_fingerprint([list(table.columns), table.index.tolist(), table.to_numpy().tolist()])]
        case np.ndarray() | pd.Index():
            parts = [content_fingerprint(value.tolist())]
        case BaseModel():
            # What a model has worked out and kept is no setting.
            settings = {name: getattr(value, name) for name in type(value).model_fields} | (value.model_extra or {})
            parts = [content_fingerprint(settings)]
        case Mapping():
            parts = [content_fingerprint(item) for item in value.items()]
        case list() | tuple():
            parts = list(map(content_fingerprint, value))
        case set() | frozenset():
            parts = sorted(map(content_fingerprint, value))
        case _:
            raise NoFingerprintError(type(value).__name__)
    return digest(type(value).__name__, *parts)
