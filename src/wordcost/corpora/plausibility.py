"""Signs that a corpus's rows are well formed and yet not what they claim to be. Each gives one warning."""

import re

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.core.keys import READING_KEY, TRIAL_KEY
from wordcost.core.measures import DURATIONS, MEASURES, OCULOMOTOR

# No usual time, in ms, is outside these.
_SHORTEST, _LONGEST = 10, 50_000
_HIGH_CODES = (999, 9999, 99_999, 999_999, 9_999_999, 32_767, 65_535)
_LOW_CODES = (-99, -999, -9999, -99_999, -32_768)
# These are also honest values of many columns, so they are doubted only among times.
_SMALL_CODES = (-1, -9)
_NOT_MEASURED = (*READING_KEY, *MEASURES, *OCULOMOTOR, "order", "character", "item", "condition", "duration")
_COUNTER = re.compile(
    r"fix(ation)?(index|idx|id|n|no|nr|num|number|order|start)|(fix(ation)?)?(onset(time)?|starttime|timestamp)(ms)?"
)
_EYE = re.compile("eye(used|tracked)?")
_LIST = re.compile("(latin(square)?)?(list|liste|lista)(id|no|nr|num|number)?")


def check_readings(readings: pd.DataFrame) -> None:
    """Warn of what is implausible in a table of word measures."""
    check_unit(readings[readings.columns.intersection(DURATIONS)])
    _check_codes(readings, DURATIONS)
    _check_lists(readings)


def check_scanpaths(fixations: pd.DataFrame) -> None:
    """Warn of what is implausible in a table of fixations, whose trials are each together and in order."""
    check_unit(fixations[["duration"]])
    _check_codes(fixations, ("duration",))
    _check_lists(fixations)
    trial = fixations.groupby(TRIAL_KEY, sort=False).ngroup()
    if message := _two_eyes(fixations, trial) or _repeated(fixations, trial) or _out_of_order(fixations, trial):
        warn(message)


def _named(table: pd.DataFrame, pattern: re.Pattern[str]) -> list[str]:
    return [name for name in table if pattern.fullmatch(re.sub("[^a-z]", "", str(name).lower()))]


def check_unit(times: pd.DataFrame) -> None:
    """Warn if these columns of ms look like seconds or microseconds."""
    positive = times.where(times > 0)
    medians = positive.median()
    short = medians[(medians < _SHORTEST) & (positive % 1 > 0).any()]
    for odd, likely in (
        (short, "seconds, multiply them by 1000"),
        (medians[medians > _LONGEST], "µs, divide them by 1000"),
    ):
        if len(odd):
            warn(
                f"The times in {', '.join(odd.index)} are read as ms, and their median of {odd.iloc[0]:.3g} is not "
                f"plausible. If they are in {likely}."
            )


def _check_codes(table: pd.DataFrame, times: tuple[str, ...]) -> None:
    found = []
    for name in table.select_dtypes("number"):
        if name in times or name not in _NOT_MEASURED:
            values = table[name].dropna().to_numpy(dtype=float)
            found += [
                f"{name} is {code} on {(values == code).sum():,} rows"
                for code in _missing_codes(values, is_time=name in times)
            ]
    if found:
        warn(
            f"These look like codes for a missing value, and are read as numbers: {'; '.join(found)}. "
            "If they are, empty those cells."
        )


def _missing_codes(values: np.ndarray, *, is_time: bool) -> list[int]:
    """Round numbers that stand apart from all the other values. A negative time is a fault, and needs no warning."""
    present = np.isin(values, _HIGH_CODES if is_time else (*_HIGH_CODES, *_LOW_CODES, *_SMALL_CODES))
    others = values[~present & (values != 0)]
    if not present.any() or len(np.unique(others)) < 3:
        return []
    usual = np.median(np.abs(others))

    def stands_apart(code: int, count: int) -> bool:
        if code in _SMALL_CODES:
            return bool(others.min() > _SHORTEST and 50 < usual < 2000)
        if code in _LOW_CODES:
            return bool(others.min() > 0 or (others.min() > code / 2 and count > 1))
        neighbours = (np.abs(others - code) < code / 10).sum()
        return bool(count > neighbours and (code > 10 * usual or (count >= 5 and code > 2 * usual)))

    codes, counts = np.unique(values[present], return_counts=True)
    return [int(code) for code, count in zip(codes, counts, strict=True) if stands_apart(int(code), count)]


def _check_lists(table: pd.DataFrame) -> None:
    """People who were numbered from 1 in each list look like one person who read several lists."""
    for name in _named(table, _LIST):
        trials = table.filter([*TRIAL_KEY, "item", name]).drop_duplicates().dropna()
        if "item" in trials:  # The lists of different experiments in one session have different items.
            lists = trials.groupby(["participant", "item"], observed=True)[name].nunique().groupby("participant").max()
        else:
            lists = trials.groupby("participant", observed=True)[name].nunique()
        if (lists > 1).any():
            warn(
                f"{(lists > 1).sum():,} of {len(lists):,} participants have several values of {name}. If different "
                f'people were given the same number, write columns = {{ participant = ["{name}", "..."] }} with your '
                "own column of participants, so that they are told apart."
            )
            return


def _two_eyes(fixations: pd.DataFrame, trial: pd.Series) -> str | None:
    """A tracker may change eyes once, between screens. It does not go to and fro, or give each half of one screen."""
    for name in _named(fixations, _EYE):
        eye = pd.Series(pd.factorize(fixations[name])[0], index=fixations.index).replace(-1, np.nan)
        by_screen = eye.groupby([trial, fixations.get("screen", trial)])
        changes = (by_screen.diff().abs() > 0).groupby([trial, fixations.get("screen", trial)]).sum()
        if (changes > 2).any() or (changes > 0).mean() > 0.5:
            return (
                f"{name} changes within {(changes > 0).sum():,} trials. If both eyes were recorded, every fixation is "
                "counted twice: keep the rows of one eye."
            )
    return None


def _repeated(fixations: pd.DataFrame, trial: pd.Series) -> str | None:
    """Rows that copy the row before, or the row half a trial before. By chance, about one in a hundred does."""
    rows = fixations.filter(["duration", "position", "character"]).fillna(-1).to_numpy(dtype=float)
    by_trial, index = trial.groupby(trial), np.arange(len(trial))
    place, size = by_trial.cumcount().to_numpy(), by_trial.transform("size").to_numpy()
    again = (place > 0) & (rows == rows[index - 1]).all(axis=1)
    mirrored = (place < size // 2) | ((size % 2 == 0) & (rows == rows[index - size // 2]).all(axis=1))
    doubled = pd.Series(mirrored & (size >= 6)).groupby(trial.to_numpy()).transform("all").to_numpy()
    # Made-up times that never vary say nothing.
    varied = fixations["duration"].groupby(trial).transform("nunique").to_numpy() >= 3
    copies = pd.Series(again & varied).groupby(fixations["participant"].to_numpy())
    suspect = ((copies.transform("mean") > 0.3) & (copies.transform("sum") >= 3)).to_numpy()
    count = ((again & suspect) | (doubled & varied & (place >= size // 2))).sum()
    if not count:
        return None
    return (
        f"{count:,} of {len(trial):,} fixations repeat an earlier row's word and duration, and each counts as a new "
        "fixation. If they are duplicates, samples or the other eye, keep one row for each fixation."
    )


def _out_of_order(fixations: pd.DataFrame, trial: pd.Series) -> str | None:
    steps = fixations["position"].dropna().groupby(trial).diff()
    for name in _named(fixations.select_dtypes("number"), _COUNTER):
        backwards = fixations[name].groupby(trial).diff() < 0
        # A counter may start again on each screen, but that leaves the eyes' regressions in place.
        if backwards.mean() > 0.1 or (backwards.any() and not (steps < 0).any()):
            return (
                f"The fixations are not in the order of their column {name}. If that is their order in time, "
                f'write columns = {{ order = "{name}" }}.'
            )
    if (steps == 0).sum() >= 20 and not (steps < 0).any():
        return (
            f"None of the {len(trial):,} fixations is a regression, as if they were sorted by word. "
            "Put them in time order, or give that in a column named order."
        )
    return None
