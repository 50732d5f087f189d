"""The quick fit of a Latin square against the general engine, and the simulations against their assumptions."""

import numpy as np
import pandas as pd
import pytest
from helpers import quiet
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost.models.planning.assumptions import read_design, read_means, read_sds
from wordcost.models.planning.deviance import Roots, derivatives, deviance
from wordcost.models.planning.factorial import UNITS, Assumptions, Experiment
from wordcost.models.planning.maximal import fit_and_test
from wordcost.models.planning.strata import stratify

SD = {"residual": 100, "participant": 60, "item": 30, "participant_slopes": 40, "item_slopes": 30}


def design_of(sizes, of_participants="", of_items=""):
    factors = {name: [f"{name}{k}" for k in range(size)] for name, size in zip("abc", sizes, strict=False)}
    return read_design(factors, {"participant": list(of_participants), "item": list(of_items)})


def simulated(experiment, n, sd=SD):
    design = experiment.design
    assumed = Assumptions(400 + 15.0 * np.arange(len(design.cells)), sd["residual"], read_sds(design, sd, logged=False))
    return experiment.simulate(assumed, [np.random.default_rng(i) for i in range(n)])


@quiet
@pytest.mark.parametrize(
    ("sizes", "of_participants", "of_items", "n_participants", "n_items"),
    [
        ((2, 2), "", "", 24, 16),
        ((2, 2), "", "", 10, 17),
        ((3,), "", "", 20, 18),
        ((3, 2), "b", "", 21, 18),
        ((2, 2), "b", "a", 12, 9),
        ((2, 2), "b", "b", 14, 16),
        ((2,), "a", "", 15, 8),
    ],
)
def test_the_p_values_are_those_of_the_general_engine(sizes, of_participants, of_items, n_participants, n_items):
    design = design_of(sizes, of_participants, of_items)
    experiment = Experiment(design, n_participants, n_items)
    responses = simulated(experiment, 3)
    tests = fit_and_test(experiment, responses)
    participant, item = np.nonzero(experiment.cells >= 0)
    table = pd.DataFrame(np.array(design.cells)[experiment.cells[participant, item]], columns=list(design.levels))
    slopes = {unit: " * ".join(f for f in design.levels if f not in design.between[unit]) or "1" for unit in UNITS}
    formula = f"y ~ {' * '.join(design.levels)}" + "".join(f" + ({own} | {unit})" for unit, own in slopes.items())
    assert tests.converged.all()
    for y, p_values, singular in zip(responses, tests.p_values, tests.singular, strict=True):
        fit = wordcost.fit(table.assign(participant=participant, item=item, y=y[participant, item]), formula, reml=True)
        assert p_values == pytest.approx(fit.terms["p_value"].to_numpy(), rel=5e-3)
        assert singular == fit.singular


def test_the_derivatives_are_those_of_the_deviance():
    experiment = Experiment(design_of((2, 2), "b"), 13, 9)
    strata, parameters = stratify(experiment, simulated(experiment, 1) / 100)[0], Roots([2, 4, 1])
    x = np.random.default_rng(0).uniform(0.2, 1, (1, 14))
    gradient, hessian = derivatives(strata, parameters, x)
    for k, step in enumerate(1e-5 * np.eye(14)):
        up, down = (deviance(strata, parameters.unpack(x + sign * step)) for sign in (1, -1))
        assert gradient[0, k] == pytest.approx((up - down)[0] / 2e-5, rel=1e-4, abs=1e-4)
        up, down = (derivatives(strata, parameters, x + sign * step)[0] for sign in (1, -1))
        assert hessian[0, k] == pytest.approx((up - down)[0] / 2e-5, rel=1e-4, abs=1e-4)


@given(
    st.lists(st.integers(2, 3), min_size=1, max_size=2), st.sets(st.sampled_from("ab")), st.sets(st.sampled_from("ab"))
)
def test_every_unit_meets_each_of_its_cells_equally_often(sizes, of_participants, of_items):
    names = set("ab"[: len(sizes)])
    design = design_of(sizes, of_participants & names, of_items & names)
    for unit, lists in zip(UNITS, (design.square, design.square.T), strict=True):
        for cells in lists:
            met = pd.DataFrame(np.array(design.cells)[cells[cells >= 0]], columns=list(design.levels))
            assert met.nunique().tolist() == [
                1 if name in design.between[unit] else len(own) for name, own in design.levels.items()
            ]
            assert met.value_counts().tolist() == [1] * met.nunique().prod()


@quiet
@pytest.mark.parametrize(
    ("sizes", "slope", "weights"),
    [((2, 2), "a", [-0.5, -0.5, 0.5, 0.5]), ((2, 2), "b:a", [1, -1, -1, 1]), ((3,), "a", [0, -1, 1])],
)
@pytest.mark.parametrize("unit", UNITS)
def test_a_slopes_sd_is_that_of_the_whole_difference(sizes, slope, weights, unit):
    size = (3000, 12) if unit == "participant" else (12, 3000)
    experiment = Experiment(design_of(sizes), *size)
    (y,) = simulated(experiment, 1, {"residual": 1e-6, unit: 50, f"{unit}:{slope}": 20})
    differences = (y * np.array(weights)[experiment.cells]).sum(axis=1 - UNITS.index(unit)) / (12 / len(weights))
    assert differences.std() == pytest.approx(20, rel=0.05)


def test_effects_are_differences_and_differences_of_those():
    means = read_means(design_of((2, 2)), 400, {"a": 30, "b:a": 40})
    assert means.tolist() == [395, 375, 405, 425]
    given = {"a1, b1": 425, "a0,b0": 395, "a0,b1": 375, "a1,b0": 405}
    assert read_means(design_of((2, 2)), given, {}).tolist() == means.tolist()
