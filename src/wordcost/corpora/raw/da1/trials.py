"""The lines of a DA1 file: each is a trial, with its fixations in characters and lines."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

_SEPARATOR = re.compile(r"[\s,;\"]+")
_WHOLE = re.compile(r"(-?[0-9]{1,12})(?:\.0*)?")


def numbered_rows(text: str) -> Iterator[tuple[int, list[int] | None]]:
    """Each line that is neither empty nor a comment, and its whole numbers; None if it holds anything else."""
    for number, line in enumerate(text.split("\n"), 1):
        cells = [cell for cell in _SEPARATOR.split(line) if cell]
        if cells and not cells[0].startswith("#"):
            values = [int(found[1]) for cell in cells if (found := _WHOLE.fullmatch(cell))]
            yield number, values if len(values) == len(cells) else None


@dataclass(frozen=True)
class Trial:
    """`fields` are those that depend on the program. A fixation is its character, line, start and end."""

    order: int
    condition: int
    item: int
    fields: list[int]
    fixations: np.ndarray


def read_trials(text: str, n_fields: int, dropped: Counter[str]) -> list[Trial]:
    """The trials that are whole. The last of the `n_fields` before the fixations is their number."""
    trials, seen = [], set[tuple[int, ...]]()
    for _, row in numbered_rows(text):
        if row is None:
            dropped["line that is not a trial"] += 1
        elif len(row) < n_fields or len(row) != n_fields + 4 * row[n_fields - 1]:
            # Part of a trial would give too short a total time, and skips that never happened.
            dropped["trial without its stated number of fixations"] += 1
        elif tuple(row) in seen:
            dropped["trial that is repeated"] += 1
        else:
            seen.add(tuple(row))
            fixations = np.array(row[n_fields:], dtype=np.int64).reshape(-1, 4)
            has_duration = fixations[:, 3] > fixations[:, 2]
            dropped["fixation that does not end after its start"] += int((~has_duration).sum())
            trials.append(Trial(row[0], row[1], row[2], row[3 : n_fields - 1], fixations[has_duration]))
    return trials
