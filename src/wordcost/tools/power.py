"""The power of a factorial experiment, before there are any data."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, suggest, warn
from wordcost.core.execution import check_seed
from wordcost.core.options import as_list
from wordcost.core.progress import track
from wordcost.models.fit.model import one_thread
from wordcost.models.inference.power import Power
from wordcost.models.inference.simulation import MAX_SIMULATIONS
from wordcost.models.planning.assumptions import read_design, read_means, read_sds
from wordcost.models.planning.factorial import UNITS, Assumptions, Experiment, Factorial, Term
from wordcost.models.planning.maximal import fit_and_test

_MAX_TRIALS = 2_000_000
# About how many numbers the largest array of a batch of simulations holds.
_BATCH = 500_000


def power_curve(
    factors: Mapping[str, Sequence[str]],
    *,
    participants: int | Sequence[int],
    items: int | Sequence[int],
    means: float | Mapping[str, float],
    sd: Mapping[str, float],
    effects: Mapping[str, float] | None = None,
    between_participants: Sequence[str] = (),
    between_items: Sequence[str] = (),
    transform: Literal["none", "log"] = "none",
    simulations: int = 500,
    alpha: float = 0.05,
    seed: int = 0,
) -> pd.DataFrame:
    """How often each term of a design would be significant, with each number of participants and items.

    Simulated experiments in a Latin square, with no trial lost, get the maximal model by REML and Satterthwaite's F.
    The columns are `term`, `participants`, `items`, `effect` (on the analysed scale; of a term with more than two
    levels, its largest difference), `power`, its 95% Monte Carlo interval from `lower` to `upper`, `n_simulations`,
    and the share of fits that were `singular`.

    Args:
        factors: Each factor's levels. A factor varies within participants and items, unless it is named below.
        participants: The numbers to try, over all groups.
        items: The same for items.
        means: The grand mean in ms; or each cell's, under its levels joined by commas, as in `"hard,short"`.
        sd: The SDs `residual`, `participant` and `item` (intercepts), and of slopes, as in `"participant:clause"`.
            A slope's is the SD of the whole difference between two levels, or between two differences.
            `participant_slopes` and `item_slopes` stand for every slope that is not named.
        effects: With a grand mean, a factor's second level less its first, in ms, averaged over the other factors.
            An interaction, as in `"clause:context"`, is a difference of those differences. Others are 0.
        between_participants: Factors of which each participant has one level.
        between_items: Factors of which each item has one level.
        transform: With `log`, times are lognormal and their logarithms are analysed. Means and effects are still in
            ms, and are those of medians. SDs are in log units.
        simulations: How many for each size.
        alpha: The level of the tests, which are not corrected.
        seed: Fixes the simulations.

    >>> sd = {"residual": 120, "participant": 60, "item": 30, "participant_slopes": 25, "item_slopes": 15}
    >>> curve = power_curve(
    ...     {"clause": ["easy", "hard"]}, participants=[12, 60], items=24, means=400, effects={"clause": 30}, sd=sd
    ... )
    >>> (curve["power"] > 0.8).tolist()
    [False, True]
    """
    between = {"participant": as_list(between_participants), "item": as_list(between_items)}
    design = read_design(factors, between)
    _check_settings(transform, simulations, alpha, seed)
    sizes = [_sizes(own, unit, design) for own, unit in zip((participants, items), UNITS, strict=True)]
    if sizes[0][-1] * sizes[1][-1] > _MAX_TRIALS:
        raise ModelError(f"Over {_MAX_TRIALS:,} trials cannot be simulated.", remedy="Try fewer participants or items.")
    cells = _analysed(read_means(design, means, effects or {}), sd, logged=transform == "log")
    sds = read_sds(design, sd, logged=transform == "log")
    assumed, rows = Assumptions(cells, sd["residual"], sds), []
    with one_thread():
        for n_items, n_participants in track(list(product(*reversed(sizes))), "Simulating"):
            p_values, singular = _simulate(Experiment(design, n_participants, n_items), assumed, simulations, seed)
            for term, own in zip(design.terms(), p_values.T, strict=True):
                about = {"term": ":".join(term), "participants": n_participants, "items": n_items}
                found = vars(Power.of(own, alpha)) | {"singular": singular}
                rows.append(about | {"effect": _effect(design, term, cells)} | found)
    return pd.concat([own for _, own in pd.DataFrame(rows).groupby("term", sort=False)], ignore_index=True)


def _check_settings(transform: str, simulations: int, alpha: float, seed: int) -> None:
    check_seed(seed)
    if transform not in ("none", "log"):
        raise ModelError(f"Unknown transform {transform!r}.", remedy=suggest(transform, ["none", "log"]))
    if not 2 <= simulations <= MAX_SIMULATIONS:
        raise ModelError(f"{simulations} simulations cannot be run.", remedy=f"Ask for 2 to {MAX_SIMULATIONS:,}.")
    if not 0 < alpha < 1:
        raise ModelError(f"alpha cannot be {alpha:g}.", remedy="Give a fraction, such as 0.05.")


def _sizes(given: int | Sequence[int], unit: str, design: Factorial) -> list[int]:
    sizes, n_lists = np.unique(given), design.square.shape[UNITS.index(unit)]
    if sizes.dtype.kind not in "iu":
        raise ModelError(f"The numbers of {unit}s must be whole.", remedy="Give one or more, such as 24 and 48.")
    if sizes[0] < 2 * n_lists:
        cause = f"{sizes[0]} {unit}s are too few for this design, which divides them into {n_lists} groups."
        raise ModelError(cause, remedy=f"Try {2 * n_lists} or more, so that each group has two.")
    return sizes.tolist()


def _analysed(means: np.ndarray, sd: Mapping[str, float], *, logged: bool) -> np.ndarray:
    """The cells' means on the scale of the SDs."""
    if logged and means.min() <= 0:
        raise ModelError(f"A cell's mean is {means.min():g}, which has no logarithm.", remedy="Give the means in ms.")
    if not logged and 0 < (residual := sd.get("residual", 0)) < np.abs(means).max() / 100:
        cause = f"The residual SD of {residual:g} is under a hundredth of a mean."
        raise ModelError(cause, remedy="If the SDs are in log units, ask for the log transform. Or centre the means.")
    return np.log(means) if logged else means


def _effect(design: Factorial, term: Term, means: np.ndarray) -> float:
    """For two levels, the second less the first. Otherwise the size of the largest difference, or that of those."""
    others = tuple(axis for axis, name in enumerate(design.levels) if name not in term)
    values = means.reshape([len(own) for own in design.levels.values()]).mean(axis=others)
    is_single = values.size == 2 ** len(term)
    for axis, size in enumerate(values.shape):
        first, second = np.triu_indices(size, 1)
        values = values.take(second, axis) - values.take(first, axis)
    return round(float(values.item() if is_single else np.abs(values).max()), 9) + 0.0


def _simulate(experiment: Experiment, assumed: Assumptions, n: int, seed: int) -> tuple[np.ndarray, float]:
    """The p-values of the fits that converged, and the share of those that were singular."""
    tests = [fit_and_test(experiment, experiment.simulate(assumed, own)) for own in _streams(experiment, n, seed)]
    p_values = np.concatenate([one.p_values[one.converged] for one in tests])
    size = f"With {experiment.n_participants} participants and {experiment.n_items} items"
    if not len(p_values):
        raise ModelError(f"{size}, no fit converged.", remedy="Check that all the SDs are in the same unit.")
    if len(p_values) < n:
        warn(f"{size}, {n - len(p_values):,} of {n:,} fits did not converge, and are left out.")
    return p_values, float(np.concatenate([one.singular[one.converged] for one in tests]).mean())


def _streams(experiment: Experiment, n: int, seed: int) -> Iterator[list[np.random.Generator]]:
    """In batches. Each simulation has its own stream, so a point does not depend on which others are asked for."""
    step = max(_BATCH // max(experiment.cells.size, experiment.design.square.size**2 * 4), 1)
    for start in range(0, n, step):
        yield [np.random.default_rng([seed, *experiment.cells.shape, i]) for i in range(start, min(start + step, n))]
