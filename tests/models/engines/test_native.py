"""The native engine against dense linear algebra on the definition of the likelihood."""

import numpy as np
import pytest
from helpers import crossed, quiet
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, optimize, special, stats

import wordcost
from wordcost.models.engines.native import couplings, dense, layout, products
from wordcost.models.engines.native.elimination import Elimination
from wordcost.models.engines.native.laplace import Laplace
from wordcost.models.engines.native.parameters import Parameters
from wordcost.models.families import FAMILIES
from wordcost.models.fit.model import Model
from wordcost.models.fit.result import rebuild
from wordcost.models.formula.terms import parse_formula

pytestmark = quiet
STRUCTURES = [
    "(1 | item)",
    "(x | participant) + (1 | item)",
    "(x + z || participant) + (1 | item)",
    "(1 | participant) + (x | item) + (1 | kind)",
    "(x | item) + (x | sentence) + (z | text_id) + (1 | participant)",
    "(1 | participant/sentence) + (x | item) + (1 | sentence)",
]


@pytest.fixture(params=["dense", "sparse", "bundled", "thin", "tiled", "scattered"])
def storage(request, monkeypatch):
    """Small designs take the paths that large ones would."""
    monkeypatch.setattr(products, "_SPARSE_BELOW", 2 if request.param == "sparse" else 0)
    monkeypatch.setattr(products, "_THIN_BELOW", 2 if request.param == "thin" else 0)
    monkeypatch.setattr(layout, "_WORTH_BUNDLING", 0 if request.param in ("bundled", "thin") else 10**9)
    monkeypatch.setattr(couplings, "_WORTH_HALVING", 0 if request.param == "bundled" else 10**9)
    if request.param in ("tiled", "scattered"):
        monkeypatch.setattr(layout, "_LARGE_DENSE", 0)
        monkeypatch.setattr(products, "_TILED_BELOW", 2)
        monkeypatch.setattr(couplings, "_IN_SPARSE", 1e9 if request.param == "tiled" else 0)
        monkeypatch.setattr(dense, "_SLAB_CELLS", 100)


def wide(Z, codes):
    """One column for each level and effect."""
    return (np.eye(codes.max() + 1)[codes][:, :, None] * Z[:, None, :]).reshape(len(Z), -1)


def dense_parts(fit):
    model, estimate = rebuild(fit), fit._fitted.estimate
    blocks = model.design.blocks
    G = linalg.block_diag(
        *(np.kron(np.eye(len(b.levels)), S) for b, S in zip(blocks, estimate.covariances, strict=True))
    )
    return model.design.X, np.hstack([wide(block.Z, block.codes) for block in blocks]), G, model.y


@pytest.mark.parametrize("reml", [False, True])
@pytest.mark.parametrize("random", STRUCTURES)
def test_likelihood_estimates_and_modes_are_those_of_the_normal_distribution(storage, random, reml):
    fit = wordcost.fit(crossed(), f"y ~ x + z + {random}", reml=reml)
    X, Z, G, y = dense_parts(fit)
    V = Z @ G @ Z.T + fit.sigma**2 * np.eye(len(y))
    information = X.T @ np.linalg.solve(V, X)
    beta = np.linalg.solve(information, X.T @ np.linalg.solve(V, y))
    expected = (
        stats.multivariate_normal(X @ beta, V).logpdf(y) - reml * np.linalg.slogdet(information / (2 * np.pi))[1] / 2
    )
    modes = G @ Z.T @ np.linalg.solve(V, y - X @ beta)
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(expected, abs=1e-6)
    np.testing.assert_allclose(fit.fixed["estimate"], beta, atol=1e-7)
    np.testing.assert_allclose(fit.fixed["std_error"], np.sqrt(np.diag(np.linalg.inv(information))), rtol=1e-6)
    np.testing.assert_allclose(fit.modes()["mode"], modes, atol=1e-6)
    np.testing.assert_allclose(fit.residuals(), y - X @ beta - Z @ modes, atol=1e-6)


@pytest.mark.parametrize("keep", [0.8, 1])
@pytest.mark.parametrize("random", STRUCTURES)
def test_the_gradient_is_the_derivative(storage, random, keep):
    model = Model(crossed(keep=keep), parse_formula(f"y ~ x + {random}"), family=FAMILIES["gaussian"], reml=False)
    arranged = layout.Layout(model.design.blocks, len(model.y))
    parameters, sums = Parameters(arranged), products.cross_products(arranged, model.design.X)
    theta, seed = np.random.default_rng(1).normal(size=parameters.size), np.array([[2, 0.5], [0.5, 1]])

    def value(theta):
        done = Elimination(sums, parameters.unpack(theta))
        return done.log_determinant + (seed * done.reduced).sum()

    expected = [(value(theta + step) - value(theta - step)) / 2e-5 for step in 1e-5 * np.eye(len(theta))]
    found = parameters.pack(Elimination(sums, parameters.unpack(theta)).gradient(seed)[0])
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("random", STRUCTURES)
def test_the_laplace_gradient_is_the_derivative(storage, random):
    model = Model(crossed(), parse_formula(f"hit ~ x + {random}"), family=FAMILIES["binomial"], reml=False)
    laplace = Laplace(model.scaling.problem(model.y, inference=False)[0])
    x = np.random.default_rng(1).normal(size=laplace.parameters.size + 2) / 2
    steps = 1e-4 * np.eye(len(x))
    expected = [(laplace.evaluate(x + step).deviance - laplace.evaluate(x - step).deviance) / 2e-4 for step in steps]
    np.testing.assert_allclose(laplace.evaluate(x).gradient, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("theta", [0, 1e-4, 0.1, 1, 30])
def test_pooled_levels_give_the_sums_of_the_levels_themselves(monkeypatch, theta):
    table = crossed(0, 60, 600, keep=1)
    table = table[table["participant"] <= table["item"] % 60]
    model = Model(
        table, parse_formula("y ~ x + (1 | item) + (x | participant)"), family=FAMILIES["gaussian"], reml=False
    )
    arranged, lambdas = layout.Layout(model.design.blocks, len(table)), [np.array([[theta]]), np.eye(2)]
    pooled = products.cross_products(arranged, model.design.X)
    assert pooled.couplings[0].basis.shape[1] < 30
    monkeypatch.setattr(products, "_POOL_BYTES", 0)
    one, other = (Elimination(sums, lambdas) for sums in (pooled, products.cross_products(arranged, model.design.X)))
    assert one.log_determinant == pytest.approx(other.log_determinant, abs=1e-8)
    np.testing.assert_allclose(one.reduced, other.reduced, atol=1e-8)
    assert one.gradient(np.eye(2))[0][0] == pytest.approx(other.gradient(np.eye(2))[0][0], abs=1e-7)


def test_the_binomial_likelihood_is_laplaces_approximation():
    fit = wordcost.fit(crossed(), "hit ~ x + (1 | participant) + (1 | item)", family="binomial")
    X, Z, G, y = dense_parts(fit)
    U, fixed = Z @ np.sqrt(G), X @ fit.fixed["estimate"].to_numpy()
    mode = optimize.minimize(
        lambda u: u @ u / 2 - special.log_expit((2 * y - 1) * (fixed + U @ u)).sum(), np.zeros(len(G))
    )
    mean = special.expit(fixed + U @ mode.x)
    curvature = U.T @ (U * (mean * (1 - mean))[:, None]) + np.eye(len(G))
    assert fit.log_likelihood == pytest.approx(-mode.fun - np.linalg.slogdet(curvature)[1] / 2, abs=1e-4)
    np.testing.assert_allclose(fit.predict(), mean, atol=1e-4)


def test_a_balanced_design_gives_the_paired_t_test():
    table = crossed(n_items=2, keep=1, n_participants=15)
    row = wordcost.fit(table, "y ~ item + (1 | participant)", reml=True).fixed.iloc[1]
    expected = stats.ttest_rel(table["y"][1::2], table["y"][::2])
    assert row[["statistic", "df", "p_value"]].tolist() == pytest.approx(
        [expected.statistic, 14, expected.pvalue], rel=1e-3
    )
    assert row[["lower", "upper"]].tolist() == pytest.approx(expected.confidence_interval(), rel=1e-3)


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(-6, 6), st.sampled_from([0, 1e4]))
def test_units_origin_and_row_order_do_not_change_the_fit(seed, power, shift):
    table, formula = crossed(seed), "y ~ x + (x | participant) + (1 | item)"
    moved = table.assign(x=(table["x"] + shift) * 10.0**power).sample(frac=1, random_state=seed)
    one, other = wordcost.fit(table, formula), wordcost.fit(moved, formula)
    assert other.log_likelihood == pytest.approx(one.log_likelihood, abs=1e-5)
    assert other.fixed["statistic"][1] == pytest.approx(one.fixed["statistic"][1], rel=1e-3)
    assert other.singular == one.singular


def test_a_zero_variance_is_not_accepted_where_the_likelihood_rises_from_it(monkeypatch):
    table, formula = crossed(), "y ~ x + (x | participant) + (1 | item)"
    best = wordcost.fit(table, formula).log_likelihood
    monkeypatch.setattr(Parameters, "start", lambda self, *_: np.zeros(self.size))
    assert wordcost.fit(table, formula).log_likelihood == pytest.approx(best, abs=1e-5)


def test_a_search_that_stops_short_says_so(monkeypatch):
    from wordcost.models.engines.native.search import Search

    monkeypatch.setattr(Search, "_quasi_newton", lambda self, origin, known: origin)
    monkeypatch.setattr(
        Search, "at", lambda self, x: self._evaluate(np.full(len(x), 5.0) + (x - 5) * (abs(x - 5) < 0.01))
    )
    fit = wordcost.fit(crossed(), "y ~ x + (1 | participant)")
    assert not fit.converged
    assert "did not converge" in repr(fit)


def test_nested_factors_and_trials_stay_out_of_the_dense_block():
    formula = parse_formula("y ~ (1 | participant:sentence) + (1 | item) + (1 | text_id) + (1 | participant)")
    model = Model(crossed(n_items=600), formula, family=FAMILIES["gaussian"], reml=False)
    assert layout.Layout(model.design.blocks, len(model.y)).n_dense == 12
