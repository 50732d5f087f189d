"""How work is run: on one core, on several or on a cluster, with the same results."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from wordcost.core.cluster import connect, on_cluster
from wordcost.core.errors import ModelError, UnavailableError, WordcostError, WordcostWarning, noting, warn
from wordcost.core.progress import track

T = TypeVar("T")
R = TypeVar("R")
# A task's number, its result or its error, and its warnings.
Outcome = tuple[int, Any, list[str]]
_ATTEMPTS = 3


@dataclass(frozen=True)
class Execution:
    """Tasks run in `jobs` processes (-1: one on each core), or on the Dask cluster that `client` is connected to."""

    jobs: int = 1
    client: Any = None

    def __post_init__(self) -> None:
        if self.jobs != -1 and not 1 <= self.jobs <= 1024:
            raise ModelError(f"jobs cannot be {self.jobs}.", remedy="Give a number of cores, or -1 for all.")

    @contextmanager
    def on(self, scheduler: str | None) -> Iterator["Execution"]:
        """The same, but with the cluster at this address, if one is given."""
        if scheduler is None:
            yield self
            return
        with connect(scheduler) as client:
            yield replace(self, client=client)

    def map(self, work: Callable[[T], R], items: Iterable[T], description: str) -> list[R]:
        """`work` on each item, in order, under a progress bar."""
        tasks = list(enumerate(items))
        if len(tasks) < 2 or self == ONE_CORE:
            return [work(item) for _, item in track(tasks, description)]
        attempt = partial(_attempt, work)
        finished = on_cluster(self.client, attempt, tasks) if self.client else _on_cores(attempt, tasks, self.jobs)
        outcomes = sorted(track(finished, description, len(tasks)), key=lambda outcome: outcome[0])
        for _, result, notes in outcomes:
            for note in notes:
                warn(note)
            if isinstance(result, WordcostError):
                raise result
        return [result for _, result, _ in outcomes]


ONE_CORE = Execution()


def check_seed(seed: int) -> None:
    """Stop unless this can start a stream of random numbers."""
    if seed < 0:
        raise ModelError(f"A seed cannot be {seed}.", remedy="Give a whole number from 0.")


def _attempt(work: Callable[[T], Any], task: tuple[int, T]) -> Outcome:
    """Warnings and errors go home with the result, so that they come in the same order as on one core."""
    with noting() as notes, warnings.catch_warnings(action="ignore", category=WordcostWarning):
        try:
            return task[0], work(task[1]), notes
        except WordcostError as error:
            return task[0], error, notes


def _on_cores(attempt: Callable[[tuple[int, T]], Outcome], tasks: list[tuple[int, T]], jobs: int) -> Iterator[Outcome]:
    """One worker's death takes down joblib's whole pool, so a new pool gets the tasks that remain."""
    from joblib import Parallel, delayed

    remaining, failures = dict(tasks), 0
    while remaining:
        try:
            pool = Parallel(n_jobs=jobs, return_as="generator_unordered")
            for outcome in pool([delayed(attempt)(task) for task in remaining.items()]):
                del remaining[outcome[0]]
                failures = 0
                yield outcome
        except BrokenExecutor:
            failures += 1
            if failures == _ATTEMPTS:
                raise UnavailableError(
                    f"A worker process died {_ATTEMPTS} times in a row, perhaps for lack of memory.",
                    remedy="Run again with fewer jobs.",
                ) from None
