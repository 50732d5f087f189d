"""Many independent tasks, on one core, on several or on a cluster, with the same results."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import Any, TypeVar

from wordcost.core.cluster import connected, on_cluster
from wordcost.core.errors import ModelError, UnavailableError, WordcostError, WordcostWarning, noting, warn
from wordcost.core.progress import track

T = TypeVar("T")
R = TypeVar("R")
# A task's number, its result or its error, and its warnings.
Outcome = tuple[int, Any, list[str]]
_ATTEMPTS = 3


def check_jobs(jobs: int) -> None:
    """Stop unless this is a number of processes."""
    if jobs != -1 and not 1 <= jobs <= 1024:
        raise ModelError(f"jobs cannot be {jobs}.", remedy="Give a number of cores, or -1 for all.")


def check_seed(seed: int) -> None:
    """Stop unless this can start a stream of random numbers."""
    if seed < 0:
        raise ModelError(f"A seed cannot be {seed}.", remedy="Give a whole number from 0.")


def spread(work: Callable[[T], R], items: Iterable[T], jobs: int, description: str) -> list[R]:
    """`work` on each item, in order: on the cluster if one is connected, else in `jobs` processes (-1: every core)."""
    check_jobs(jobs)
    tasks = list(enumerate(items))
    if len(tasks) < 2 or (jobs == 1 and not connected()):
        return [work(item) for _, item in track(tasks, description)]
    attempt = partial(_attempt, work)
    finished = on_cluster(attempt, tasks) if connected() else _on_cores(attempt, tasks, jobs)
    outcomes = sorted(track(finished, description, len(tasks)), key=lambda outcome: outcome[0])
    for _, result, notes in outcomes:
        for note in notes:
            warn(note)
        if isinstance(result, WordcostError):
            raise result
    return [result for _, result, _ in outcomes]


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
