"""Reading measures for any stretches of text, from fixations in time order."""

import numpy as np

from wordcost.gaze.conventions import Conventions


def expand_ranges(begins: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every member of several ranges: which range it is in, and its value.

    >>> [part.tolist() for part in expand_ranges(np.array([5, 0, 2]), np.array([2, 0, 1]))]
    [[0, 0, 2], [5, 6, 2]]
    """
    owner = np.repeat(np.arange(len(begins)), counts)
    return owner, np.arange(len(owner)) + (begins - np.cumsum(counts) + counts)[owner]


class Scanpaths:
    """The fixations of many viewings (one trial's reading of one screen), each viewing's together and in order.

    `place` is a word's position or a character's offset, and NaN off the text. A region is the places from `low`
    up to, but not including, `high`, in one viewing; regions may overlap.
    """

    def __init__(self, viewing: np.ndarray, place: np.ndarray, duration: np.ndarray, conventions: Conventions) -> None:
        on_text = ~np.isnan(place)
        self.rows, self.conventions = np.flatnonzero(on_text), conventions
        self.viewing, self.duration = viewing[on_text], duration[on_text]
        # One axis for all viewings, each to the right of the one before, so that a search ends with its viewing.
        self._stride = int(place[on_text].max(initial=0)) + 4
        self.x = self._axis(self.viewing, place[on_text].astype(np.int64))
        self._furthest = np.maximum.accumulate(self.x)
        self._by_place = np.argsort(self.x, kind="stable")
        self._clock = np.r_[0, np.cumsum(duration if conventions.off_text_in_go_past else duration * on_text)]
        self._viewings = viewing

    def _axis(self, viewing: np.ndarray, place: np.ndarray) -> np.ndarray:
        return viewing.astype(np.int64) * self._stride + np.clip(place + 1, 0, self._stride - 1)

    def reach(self, viewing: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The furthest place fixated before the eyes first came to `high` or beyond; below -1 if there is none."""
        before = np.searchsorted(self._furthest, self._axis(viewing, high)) - 1
        return np.where(before >= 0, self._furthest[before] - viewing.astype(np.int64) * self._stride - 1, -2)

    def measure(
        self, viewing: np.ndarray, low: np.ndarray, high: np.ndarray, blink: np.ndarray | None
    ) -> dict[str, np.ndarray]:
        """Every measure of each region. `entry` and `launch` are the rows of its first fixation and the one before."""
        a, b, n = self._axis(viewing, low), self._axis(viewing, high), len(viewing)
        region, index, counts = self._fixations_in(a, b)
        begins = np.cumsum(counts) - counts
        fixated = counts > 0
        first = np.where(fixated, np.r_[index, 0][begins], 0)
        skipped = ~fixated | (self._furthest[first] >= b)
        has_pass = fixated if self.conventions.late_first_pass else ~skipped

        def total(weights: np.ndarray) -> np.ndarray:
            return np.bincount(region, weights, n)

        def if_passed(values: np.ndarray) -> np.ndarray:
            return np.where(has_pass, values, np.nan)

        # The first pass is the unbroken run that starts with the first fixation.
        serial = self.rows if self.conventions.off_text_ends_pass else np.arange(len(self.x))
        in_pass = serial[index] - serial[first][region] == np.arange(len(index)) - begins[region]
        durations, pass_length = self.duration[index], total(in_pass).astype(np.int64)
        leaves = np.searchsorted(self._furthest, b)
        late = np.flatnonzero(has_pass & skipped)
        leaves[late] = self._next_beyond(first[late], b[late])
        stop = np.minimum(
            np.r_[self.rows, len(self._clock) - 1][leaves], np.searchsorted(self._viewings, viewing, side="right")
        )
        everything = total(durations)
        later = total(durations * ~(in_pass & has_pass[region]))
        after = np.minimum(first + pass_length, len(self.x) - 1)
        went_left = (self.x[after] < a) & (serial[after] - serial[first] == pass_length)
        came_from_right = (index > 0) & (self.x[index - 1] >= b[region])
        launched = (
            has_pass
            & (first > 0)
            & (self.viewing[first - 1] == viewing)
            & (self.rows[first] - self.rows[first - 1] == 1)
        )
        measures = {
            "first_fixation": if_passed(self.duration[first]),
            "first_pass": if_passed(total(durations * in_pass)),
            "right_bounded": if_passed(total(durations * (index < leaves[region]))),
            "go_past": if_passed((self._clock[stop] - self._clock[self.rows[first]]).round(6)),
            "total": np.where(fixated, everything, np.nan),
            "skipped": skipped.astype(float),
            "single_fixation": if_passed(np.where(pass_length == 1, self.duration[first], np.nan)),
            "rereading": np.where(later > 0, later, np.nan),
            "n_fixations": counts,
            "regression_out": if_passed(went_left),
            "regression_in": 1.0 * (total(came_from_right) > 0),
            "entry": np.where(has_pass, self.rows[first], -1),
            "launch": np.where(launched, self.rows[first] - 1, -1),
        }
        return measures if blink is None else measures | {"blink": 1.0 * (total(blink[self.rows[index]] > 0) > 0)}

    def _fixations_in(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every pair of a region and a fixation in it, by region and then by time; and each region's count."""
        ordered = self.x[self._by_place]
        begins = np.searchsorted(ordered, a)
        counts = np.searchsorted(ordered, b) - begins
        region, ranks = expand_ranges(begins, counts)
        index = self._by_place[ranks]
        return region, np.sort(region * len(self.x) + index, kind="stable") - region * len(self.x), counts

    def _next_beyond(self, start: np.ndarray, bound: np.ndarray) -> np.ndarray:
        """The first fixation from `start` on at `bound` or beyond, by jumps of halving length."""
        if not len(start):
            return start
        maxima = [np.r_[self.x, np.iinfo(np.int64).max]]
        while 2 ** len(maxima) <= np.bincount(self.viewing).max():
            step = 2 ** (len(maxima) - 1)
            maxima.append(np.r_[np.maximum(maxima[-1][:-step], maxima[-1][step:]), maxima[-1][-step:]])
        for level in reversed(range(len(maxima))):
            start = start + 2**level * (maxima[level][start] < bound)
        return start
