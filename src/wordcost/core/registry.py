"""Things that a study names: wordcost's own, those of installed plug-ins, and those that a script registers."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from importlib import metadata
from typing import TypeVar

from wordcost.core.errors import StudyError, UnavailableError, WordcostError

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """Nothing is imported until its name is looked up.

    Each of `built_in` is `module:attribute`, or a function that makes the thing. A plug-in's entry point in `group`
    names a module that registers the entry's name when it is imported.
    """

    def __init__(self, plural: str, built_in: Mapping[str, str | Callable[[], T]], group: str) -> None:
        self.plural, self.built_in, self.group = plural, built_in, group
        self._loaded: dict[str, T] = {}

    def add(self, name: str, value: T) -> None:
        """Register a user's own, in place of any earlier one of theirs."""
        if name in self.built_in:
            raise StudyError(f"{name!r} is one of wordcost's own {self.plural}.", remedy="Choose another name.")
        self._loaded[name] = value

    def name_of(self, value: T) -> str | None:
        """The name under which something was looked up."""
        return next((name for name, known in self._loaded.items() if known is value), None)

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            if source := self.built_in.get(name):
                self._loaded[name] = pkgutil.resolve_name(source) if isinstance(source, str) else source()
            else:
                self._load_plug_in(self._entry_points[name])
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self.built_in or name in self._loaded or name in self._entry_points

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.built_in, *self._loaded, *self._entry_points]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @cached_property
    def _entry_points(self) -> dict[str, metadata.EntryPoint]:
        return {entry.name: entry for entry in metadata.entry_points(group=self.group)}

    def _load_plug_in(self, entry: metadata.EntryPoint) -> None:
        remedy = f"Mend or uninstall the package {entry.dist.name if entry.dist else entry.module}."
        try:
            entry.load()
        except WordcostError:
            raise
        except Exception as error:  # A plug-in may raise anything.
            cause = f"The plug-in {entry.value} cannot be loaded ({type(error).__name__}: {error})."
            raise UnavailableError(cause, remedy=remedy) from error
        if entry.name not in self._loaded:
            raise UnavailableError(f"The plug-in {entry.value} did not register {entry.name!r}.", remedy=remedy)


def subclasses_in(package: str, base: type[T]) -> list[type[T]]:
    """The classes of a kind that a package's modules define."""
    names = [f"{package}.{found.name}" for found in pkgutil.iter_modules(importlib.import_module(package).__path__)]
    members = [(name, one) for name in names for one in vars(importlib.import_module(name)).values()]
    return [
        one for name, one in members if isinstance(one, type) and one.__module__ == name and base in one.__mro__[1:]
    ]
