"""Running tasks on a Dask cluster."""

import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import metadata
from typing import Any, TypeVar

from wordcost.core.errors import UnavailableError, require_extra
from wordcost.version import __version__

T = TypeVar("T")
R = TypeVar("R")
log = logging.getLogger("wordcost")
TIMEOUT_SECONDS = 10


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the Dask scheduler at this address."""
    require_extra("cluster", "A Dask cluster", "distributed")
    from distributed import Client

    try:
        client = Client(address, timeout=TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UnavailableError(
            f"No Dask scheduler answers at {address!r} ({str(error).strip()}).",
            remedy="Give the address that `dask scheduler` prints, as in tcp://HOST:8786.",
        ) from None
    try:
        _check_workers(client)
        yield client
    finally:
        client.close()


def _check_workers(client: Any) -> None:
    versions = client.run(metadata.version, "wordcost", on_error="return")
    if not versions:
        log.warning("The cluster has no worker yet, so the fits will wait for one.")
    for worker, version in versions.items():
        if version != __version__:
            found = f"wordcost {version}" if isinstance(version, str) else "no wordcost"
            raise UnavailableError(
                f"The worker at {worker} has {found}.", remedy=f"Install wordcost {__version__} on every worker."
            )


def on_cluster(client: Any, work: Callable[[T], R], items: list[T]) -> Iterator[R]:
    """`work` on each item, as they finish. The scheduler gives a dead worker's tasks to another."""
    from distributed import KilledWorker, as_completed

    # The data travel once, as a task and not by `scatter`, which a worker's death would lose for good.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(_Parcel(work), pure=False)
        futures = [client.submit(_open, shared, _Parcel(item), pure=False) for item in items]
    try:
        for future in as_completed(futures, loop=client.loop):
            yield future.result()
    except (KilledWorker, CancelledError, OSError) as error:
        raise UnavailableError(
            f"The cluster could not finish the work ({type(error).__name__}).",
            remedy="Check that the scheduler is running and that its workers have enough memory, and run again.",
        ) from None


class _Parcel:
    """Dask would look inside a tuple or a list for tasks and keys."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def __call__(self) -> "_Parcel":
        return self


def _open(work: _Parcel, item: _Parcel) -> Any:
    return work.content(item.content)
