"""What wordcost raises for a user's mistake, and how it warns."""

import difflib
import importlib.util
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class WordcostError(Exception):
    """A mistake that the user can mend. The message gives file, line, cause and remedy."""

    def __init__(
        self,
        cause: str,
        *,
        remedy: str = "",
        path: str | os.PathLike[str] | None = None,
        line: int | None = None,
    ) -> None:
        self.cause, self.remedy, self.path, self.line = cause, remedy, path, line
        place = "" if path is None else f"{path}: " if line is None else f"{path}, line {line}: "
        super().__init__(f"{place}{cause} {remedy}".strip())


class InputError(WordcostError):
    """A file or table cannot be read, or contradicts another."""


class StudyError(WordcostError):
    """A study's settings are wrong."""


class ModelError(WordcostError):
    """A formula cannot be understood, fitted or compared."""


class UnavailableError(WordcostError):
    """A download, a language model or an optional dependency cannot be had."""


class WordcostWarning(UserWarning):
    """Something that may change how a result should be read."""


_notes: ContextVar[tuple[list[str], ...]] = ContextVar("notes", default=())


@contextmanager
def noting() -> Iterator[list[str]]:
    """Keep a copy of the warnings given inside the block, for a report."""
    notes: list[str] = []
    token = _notes.set((*_notes.get(), notes))
    try:
        yield notes
    finally:
        _notes.reset(token)


@contextmanager
def muted() -> Iterator[None]:
    """Neither show nor keep the warnings given inside the block."""
    token = _notes.set(())
    try:
        with warnings.catch_warnings(action="ignore", category=WordcostWarning):
            yield
    finally:
        _notes.reset(token)


def warn(message: str, *, quoting: str = "") -> None:
    """Warn the user, on standard error. What is `quoting` a corpus's text follows there, and stays out of reports."""
    for notes in _notes.get():
        if message not in notes:
            notes.append(message)
    warnings.warn(f"{message} {quoting}".strip(), WordcostWarning, stacklevel=3)


def suggest(name: str, known: Iterable[str]) -> str:
    """A remedy for an unknown name: the likely one, or else the choices.

    >>> suggest("lenght", ["length", "position"])
    "Did you mean 'length'?"
    """
    by_folded = {choice.casefold(): choice for choice in known}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.7)
    close = close or [folded for folded in by_folded if folded.endswith(f"_{name.casefold()}")]
    if close:
        return f"Did you mean {by_folded[close[0]]!r}?"
    choices = [choice[:40] for choice in by_folded.values()]
    if not choices:
        return "There is none to choose from."
    return f"Choose from: {', '.join(choices[:30])}{', ...' if len(choices) > 30 else '.'}"


def require_extra(extra: str, purpose: str, *modules: str, advice: str = "") -> None:
    """Stop with the install command if an optional dependency is absent. Imports nothing."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise UnavailableError(
                f"{purpose} needs the package {module}, which is not installed.",
                remedy=f'In wordcost\'s folder, run: pip install ".[{extra}]" {advice}',
            )
