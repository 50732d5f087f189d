"""Typed settings, checked before any work, with messages that name the key at fault."""

import difflib
import inspect
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo, create_model

from wordcost.core.errors import StudyError, suggest
from wordcost.core.registry import Registry
from wordcost.core.storage import at_home, missing_file


class OptionError(StudyError):
    """A wrong setting. `keys` leads to it, so that a study file can add the line."""

    def __init__(self, cause: str, *, remedy: str = "", keys: tuple[str, ...] = ()) -> None:
        super().__init__(cause, remedy=remedy)
        self.keys = keys


def in_folder(path: Path | str, info: ValidationInfo) -> Path:
    """A path as the study file means it: relative to its own folder."""
    return (info.context or {}).get("folder", Path()) / at_home(path)


def _existing(path: Path, info: ValidationInfo) -> Path:
    path = in_folder(path, info)
    if not path.exists():
        raise missing_file(path)
    return path


ExistingPath = Annotated[Path, AfterValidator(_existing)]


class Options(BaseModel):
    """A frozen group of settings that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, protected_namespaces=())


T = TypeVar("T", bound=Options)


def parse_options(
    kind: type[T],
    values: Mapping[str, Any],
    *,
    folder: Path = Path(),
    keys: tuple[str, ...] = (),
    also: Collection[str] = (),
) -> T:
    """Check settings against their type. `keys` is where they stand in the study, beside the keys `also`."""
    try:
        return kind.model_validate(values, context={"folder": folder})
    except ValidationError as failure:
        # A misspelt key is both unknown and missing; unknown is the one that helps.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    place = list(map(str, error["loc"]))
    while place and (inner := section_type(kind, place[0])) and (len(place) > 1 or error["type"] == "value_error"):
        kind, keys, also = inner, (*keys, place.pop(0)), ()
    key, section = "".join(place[:1]), f" in [{'.'.join(keys)}]" if keys else ""
    if error["type"] == "extra_forbidden":
        cause, remedy = f"Unknown key {key!r}{section}.", suggest(key, [*kind.model_fields, *also])
    elif error["type"] == "missing":
        cause, remedy = f"The key {key!r} is missing{section}.", "Add it."
    elif not key:
        cause, remedy = f"These settings{section} cannot be used.", error["msg"].removeprefix("Value error, ")
    else:
        cause = f"{key} = {error['input']!r}{section} is not allowed."
        remedy = error["msg"].removeprefix("Value error, ").replace("Input", "It").removesuffix(".")
        remedy += "" if remedy.endswith("?") else "."
    raise OptionError(cause, remedy=remedy, keys=(*keys, key) if key else keys)


def section_type(kind: type[Options], key: str) -> Any:
    """The settings that a key holds, if it is a table of its own."""
    annotation = kind.model_fields[key].annotation if key in kind.model_fields else None
    choices = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
    return next((one for one in choices if isinstance(one, type) and issubclass(one, Options)), None)


def choose(name: object, known: Mapping[str, Any], what: str, keys: tuple[str, ...] = ()) -> Any:
    """Look a name up in a registry."""
    if not isinstance(name, str) or name not in known:
        plug_in = " If it is a plug-in's, install that package." if isinstance(known, Registry) else ""
        raise OptionError(f"Unknown {what} {name!r}.", remedy=suggest(str(name), known) + plug_in, keys=keys)
    return known[name]


def check_roles(columns: dict[str, str], roles: Collection[str], *, others: bool = False) -> dict[str, str]:
    """Check the keys of a `columns` setting. With `others`, a key that is no misspelling just renames a column."""
    for key in columns:
        hint = suggest(key, roles)
        if key not in roles and (not others or difflib.get_close_matches(key.lower(), roles, cutoff=0.8)):
            raise ValueError(f"wordcost has no column {key!r}. {hint}")
    return columns


def options_of(function: Callable[..., Any], base: type[T], *, skip: int = 0) -> type[T]:
    """Settings made from a user's function: one key for each parameter. One annotated `Path` is a file."""
    fields: dict[str, Any] = {
        parameter.name: (
            _key_type(parameter.annotation),
            ... if parameter.default is parameter.empty else parameter.default,
        )
        for parameter in list(inspect.signature(function).parameters.values())[skip:]
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }
    return create_model(base.__name__, __base__=base, **fields)


def _key_type(annotation: object) -> Any:
    if annotation in (Path, "Path", "pathlib.Path"):
        return ExistingPath
    return Annotated[Any, AfterValidator(_found_beside)] if re.search(r"\bPath\b", str(annotation)) else Any


def _found_beside(value: Any, info: ValidationInfo) -> Any:
    """For `Path | None`, `list[Path]` and the like: the files beside the study, and anything else as it is."""
    if isinstance(value, list | tuple):
        return [_found_beside(one, info) for one in value]
    places = (in_folder(value, info), Path(value)) if value and isinstance(value, str | Path) else ()
    return next(filter(os.path.exists, places), value)


def as_list(value: Any) -> Any:
    """Let one name or path stand for a list of one."""
    return [value] if isinstance(value, str | os.PathLike) else value
