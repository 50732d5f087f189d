"""Progress bars, on standard error and only for a person who is watching."""

import logging
import multiprocessing
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")
# A terminal has room for one display, so a loop inside a loop adds its bar to the one that is open.
_open: list[Any] = []


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the items under a bar that vanishes at the end. `total` is needed only if they have no length."""
    if not (sys.stderr and sys.stderr.isatty()) or multiprocessing.parent_process():
        yield from items
        return
    with _display() as display:
        task = display.add_task(description, total=total)
        try:
            yield from display.track(items, total, task_id=task)
        finally:
            display.remove_task(task)


@contextmanager
def _display() -> Iterator[Any]:
    if _open:
        yield _open[0]
        return
    from rich import console, progress

    terminal = sys.stderr
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    label = progress.TextColumn("{task.description}", markup=False)
    display = progress.Progress(
        label, *columns, console=console.Console(file=terminal), transient=True, redirect_stdout=False
    )
    handlers: list[Any] = [h for h in logging.getLogger("wordcost").handlers if getattr(h, "stream", None) is terminal]
    with display:
        _open.append(display)
        try:
            for handler in handlers:  # rich has replaced sys.stderr with a stream that prints above the bars.
                handler.setStream(sys.stderr)
            yield display
        finally:
            _open.clear()
            for handler in handlers:
                handler.setStream(terminal)
