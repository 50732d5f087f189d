"""A hidden Markov model whose state is the line being read and the tracker's vertical error."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import softmax

from wordcost.gaze.lines.layout import Trial
from wordcost.gaze.lines.moves import transitions

# The errors that are considered. These, and all lengths below but the span, are in line spacings.
_ERRORS = np.linspace(-2.4, 2.4, 49)
# How far the error wanders in one saccade: a little always, and more in proportion to the share of a line crossed.
_WANDER, _WANDER_ACROSS = 0.06, 0.15
_JUMP, _JUMP_SIZE = 0.01, 0.35
# A trial's error keeps near one centre, or roams. Each regime is a centre and the reach around it.
_REGIMES = ((-0.8, 0.22), (-0.4, 0.22), (0, 0.22), (0.4, 0.22), (0.8, 0.22), (0, 0.8))
_USUAL_CENTRE = 0.5
# An account that leaves text unread, over a span of characters between fixations, has probably merged two lines.
_SPAN, _UNREAD_COST = 20, 5
# The density of a fixation that is on no line.
_STRAY = 0.01
_LEAST_NOISE, _USUAL_NOISE = 0.08, 0.15
_SIZES = np.linspace(0, 1, 11)
_KNOTS = np.linspace(0, 1, 5)


@dataclass(frozen=True)
class Track:
    """For each fixation: the `chances` of each line, and the `error` that the other fixations suggest there.

    `level` is its height less the tilt of the lines, and `noise` is the trial's scatter, both in line spacings.
    `merit` is the log probability of this account of the trial, up to a constant.
    """

    chances: np.ndarray
    error: np.ndarray
    level: np.ndarray
    noise: float
    merit: float

    @property
    def lines(self) -> np.ndarray:
        """Each fixation's likeliest line, from 0."""
        return self.chances.argmax(axis=1)

    def misses(self, trial: Trial) -> np.ndarray:
        """How far each fixation is from its line, once the tracker's error is allowed for."""
        return np.abs(self.level - trial.layout.height[self.lines] - self.error)


def follow(trial: Trial, weights: np.ndarray) -> Track:
    """Follow a reader through the page. The lines' tilt is guessed from short saccades, then from the lines found."""
    layout, basis, moves = trial.layout, _tilts(trial), transitions(trial, weights)
    rise, short = np.diff(trial.y), np.abs(np.diff(trial.x)) < min(20, layout.width / 3)
    noise = max(_LEAST_NOISE, 1.05 * float(np.median(np.abs(rise[short])))) if short.sum() > 5 else _USUAL_NOISE
    tilt = _robust_fit(np.diff(basis, axis=0)[short], rise[short], 1.4 * noise)
    lines = max(_smooth(trial, trial.y - basis @ tilt, moves, noise), key=lambda account: account.merit).lines
    # Each line has an offset of its own, so that slow drift is not taken for tilt.
    design = np.c_[basis, 0.3 * np.eye(len(layout.height))[lines], np.ones(len(lines))]
    tilt = _robust_fit(design, trial.y - layout.height[lines], 1.4 * noise)[: len(tilt)]
    accounts = _smooth(trial, trial.y - basis @ tilt, moves, noise)
    shares = softmax([account.merit for account in accounts])
    return replace(accounts[shares.argmax()], chances=np.tensordot(shares, [one.chances for one in accounts], 1))


def _tilts(trial: Trial) -> np.ndarray:
    """Shapes that a line may take, each at a usual size: a slope, bumps, and a slope that grows down the page."""
    layout = trial.layout
    across = np.clip((trial.x - layout.start.min()) / (layout.end.max() - layout.start.min()), 0, 1)
    down = np.clip((trial.y - layout.height.mean()) / max(np.ptp(layout.height), 4), -0.6, 0.6)
    bumps = np.maximum(0, 1 - np.abs(across[:, None] - _KNOTS) / _KNOTS[1])
    return np.c_[0.6 * (across - 0.3), 0.1 * bumps, 0.5 * (across - 0.3) * down]


def _robust_fit(design: np.ndarray, values: np.ndarray, scale: float) -> np.ndarray:
    """Coefficients with standard normal priors, under errors with heavy tails."""
    coefficients = np.zeros(design.shape[1])
    for _ in range(6):
        weighted = design.T / (scale**2 + (values - design @ coefficients) ** 2 / 2)
        coefficients = np.linalg.solve(weighted @ design + np.eye(len(coefficients)), weighted @ values)
    return coefficients


def _bell(distance: np.ndarray, scale: float | np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * (distance / scale) ** 2) / scale


@cache
def _wandering(centre: float, reach: float) -> np.ndarray:
    """For saccades of each of the `_SIZES`, the probability of each error given the one before."""
    spread = np.hypot(_WANDER, _WANDER_ACROSS * _SIZES)[:, None, None]
    change = _ERRORS - centre - (_ERRORS[:, None] - centre) * np.exp(-0.5 * (spread / reach) ** 2)
    steps = (1 - _JUMP) * _bell(change, spread) + _JUMP * _bell(change, _JUMP_SIZE)
    return steps / steps.sum(axis=2, keepdims=True)


def unread(trial: Trial, lines: np.ndarray) -> float:
    """How many characters lie far from every fixation on their line."""
    total = 0.0
    for line, (start, end) in enumerate(zip(trial.layout.start, trial.layout.end, strict=True)):
        stops = np.r_[start - _SPAN / 2, np.sort(np.clip(trial.x[lines == line], start, end)), end + _SPAN / 2]
        total += np.maximum(np.diff(stops) - _SPAN, 0).sum()
    return total


def _smooth(trial: Trial, level: np.ndarray, moves: np.ndarray, noise: float) -> list[Track]:
    """The forward-backward algorithm, under each of the `_REGIMES` at once."""
    layout, n = trial.layout, len(level)
    miss = level[:, None, None] - layout.height[:, None] - _ERRORS
    spread = 1 + (miss / noise) ** 2 / 5
    near = 1 / (spread * spread * spread * noise)  # Student's t with 5 degrees of freedom.
    fit = near * np.exp(-np.minimum(layout.beyond(trial.x) ** 2 / 32, 5))[:, :, None] + _STRAY
    centres, reaches = np.array(_REGIMES).T[:, :, None, None]
    wandering = np.stack([_wandering(*regime) for regime in _REGIMES], axis=1)
    sizes = np.rint(np.minimum(np.abs(np.diff(trial.x)) / layout.width, 1) / _SIZES[1]).astype(int)
    lines = np.arange(len(layout.height))
    # `others` is what all fixations but one say about its state: first the earlier ones, then the later too.
    others, totals = np.empty((n, len(_REGIMES), *fit.shape[1:])), np.empty((n, len(_REGIMES), 1, 1))
    others[0] = np.where(lines == 0, 1, 0.02)[:, None] * _bell(_ERRORS - centres, 1.5 * reaches)
    for i in range(n):
        state = others[i] * fit[i]
        totals[i] = state.sum(axis=(1, 2), keepdims=True)
        if i < n - 1:
            others[i + 1] = moves[i].mT @ state @ wandering[sizes[i]] / totals[i]
    after = np.where(lines == lines[-1], 1, 0.1)[:, None]
    evidence = np.log(totals[:-1]).sum(axis=(0, 2, 3)) + np.log((state * after).sum(axis=(1, 2)))
    for i in range(n - 1, -1, -1):
        others[i] *= after
        if i:
            after = moves[i - 1] @ (after * fit[i]) @ wandering[sizes[i - 1]].mT / totals[i]
    chances, errors = np.einsum("nsle,nle->snl", others, fit), others.sum(axis=2)
    chances, error = chances / chances.sum(axis=2, keepdims=True), (errors @ _ERRORS / errors.sum(axis=2)).T
    left_out = np.array([unread(trial, own.argmax(axis=1)) for own in chances])
    merit = evidence - 0.5 * (centres.ravel() / _USUAL_CENTRE) ** 2 - _UNREAD_COST * np.log1p(left_out / _SPAN)
    return [Track(chances[i], error[i], level, noise, merit[i]) for i in range(len(_REGIMES))]
