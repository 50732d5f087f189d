"""Many independent fits, on one core or several, with the same results."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from wordcost.errors import ModelError

T = TypeVar("T")
R = TypeVar("R")


def check_jobs(jobs: int) -> None:
    """Stop unless this is a number of processes."""
    if jobs != -1 and not 1 <= jobs <= 1024:
        raise ModelError(f"jobs cannot be {jobs}.", remedy="Give a number of cores, or -1 for all.")


def check_seed(seed: int) -> None:
    """Stop unless this can start a stream of random numbers."""
    if seed < 0:
        raise ModelError(f"A seed cannot be {seed}.", remedy="Give a whole number from 0.")


def spread(work: Callable[[T], R], items: Iterable[T], jobs: int) -> list[R]:
    """`work` on each item, in order. `jobs` is the number of processes; -1 uses every core."""
    check_jobs(jobs)
    if jobs == 1:
        return [work(item) for item in items]
    from joblib import Parallel, delayed

    return Parallel(n_jobs=jobs)(delayed(work)(item) for item in items)
