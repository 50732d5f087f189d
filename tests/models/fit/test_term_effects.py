"""A term's effect does not depend on how it is coded."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import SHARED, crossed, quiet

import wordcost

pytestmark = quiet
TABLE = crossed().assign(g=lambda t: np.where(t["kind"] < 2, "low", "high"))
RANDOM = "(1 | participant) + (1 | item)"
FAMILIES = SHARED / "reference" / "model-families"


def brute_force(fit, **values):
    """The mean prediction over the other factors' levels, with the other numbers at their means."""
    grid = {"f": ["a", "b", "C"], "g": ["low", "high"], "x": [TABLE["x"].mean()], "z": [TABLE["z"].mean()]}
    grid |= {name: [value] for name, value in values.items()}
    return fit.predict(pd.DataFrame(product(*grid.values()), columns=list(grid)), random=False).mean()


def test_a_scaled_predictor_has_the_slope_of_the_plain_one():
    plain = wordcost.fit(TABLE, f"y ~ x + f + {RANDOM}").fixed.set_index("term").loc["x"]
    effect = wordcost.fit(TABLE, f"y ~ scale(x) + f + {RANDOM}").effect("scale(x)")
    names = ["estimate", "std_error", "df", "lower", "upper"]
    assert effect.kind == "slope"
    assert effect.table().iloc[0][names].tolist() == pytest.approx(plain[names].tolist(), rel=1e-3)


@pytest.mark.parametrize(
    ("fixed", "term", "kind", "size"),
    [
        ("ns(x, 3) + f + z", "x", "curve", 41),
        ("poly(x, 2) * g + z", "x:g", "curve", 82),
        ("C(f, sum) + x + g", "f", "means", 3),
        ("f * g + x * z", "f", "means", 3),
        ("C(f, helmert) * g + log(z)", "f:g", "means", 6),
    ],
)
def test_curves_and_means_are_averaged_predictions(fixed, term, kind, size):
    fit = wordcost.fit(TABLE, f"y ~ {fixed} + {RANDOM}")
    effect = fit.effect(term)
    assert (effect.kind, len(effect.at)) == (kind, size)
    expected = [brute_force(fit, **at) for at in effect.at.to_dict("records")]
    assert effect.estimate == pytest.approx(expected)


def test_an_interactions_slopes_are_those_of_a_nested_coding():
    nested = smf.ols("y ~ f + f:x", TABLE).fit()
    effect = wordcost.fit(TABLE, "y ~ scale(x) * C(f, sum)", reml=True).effect("x:f")
    names = [f"f[{level}]:x" for level in effect.at["f"]]
    assert effect.estimate == pytest.approx(nested.params[names].to_numpy())
    assert effect.covariance == pytest.approx(nested.cov_params().loc[names, names].to_numpy(), abs=1e-8)


def test_an_empty_cell_has_no_mean():
    table = TABLE.query("not (f == 'a' and g == 'low')")
    cells = wordcost.fit(table, "y ~ f * g").effect("f:g").table().set_index(["f", "g"])["estimate"]
    assert cells.dropna().to_dict() == pytest.approx(table.groupby(["f", "g"])["y"].mean().to_dict())


@pytest.mark.shared
@pytest.mark.parametrize("name", ["means-2x2", "means-2x3", "means-2x2-binomial"])
def test_means_are_those_of_emmeans(name):
    case = next(one for one in json.loads((FAMILIES / "expected.json").read_text("utf-8")) if one["name"] == name)
    fit = wordcost.fit(FAMILIES / case["table"], case["formula"], family=case["family"], reml=case["reml"])
    for key, factors in (("cells", case["options"]["means"]), ("margin", case["options"]["means"][1:])):
        theirs = pd.DataFrame(case["means"][key]).set_index(factors).astype(float)
        ours = fit.effect(":".join(factors)).table().set_index(factors).loc[theirs.index]
        assert ((ours["estimate"] - theirs["estimate"]).abs() < 0.01 * theirs["std_error"]).all()
        np.testing.assert_allclose(ours["std_error"], theirs["std_error"], rtol=0.01)
        np.testing.assert_allclose(ours["df"], theirs["df"], rtol=0.02)
