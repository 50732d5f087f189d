"""Formulas mean what they mean in R, and can run nothing."""

import numpy as np
import pandas as pd
import pytest
from helpers import crossed, quiet
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost import ModelError
from wordcost.models.formula.design import Coder
from wordcost.models.formula.terms import parse_formula

FIXED_PARTS = [
    "x * f",
    "f:x",
    "0 + f + x",
    "x + f - 1",
    "f/x",
    "(x + z + f)^2",
    "x * z - x:z",
    "f * factor(kind)",
    "z:f + f + x",
    "log(z + 5) + I(x^2) + I(-x^3/2)",
    "scale(x) + scale(z, scale = FALSE)",
    "poly(x, 3)",
    "ns(x, df = 4) + bs(z, 5)",
    "ns(x, 2):f",
    'relevel(f, ref = "b")',
    "C(f, sum) * x",
    "C(f, contr.helmert)",
    'I(x > 0) + I(f == "a")',
    "0 + x:f",
    "x %in% f",
    "(x + z)/f",
    "-1 + f * x",
    "x/z/f",
    "(x + z):f + z",
    "x * z * f - x:z:f",
    "z + x:z + 0 + 1",
    "f:factor(kind) + f",
]
HOSTILE = [
    "y ~ __import__('os').system('touch {}')",
    "y ~ I(open('{}', 'w'))",
    'y ~ x + system("touch {}")',
    'y ~ x + (1 | file.create("{}"))',
    'y ~ x + (file.create("{}") | participant)',
    'file.create("{}") ~ x',
    "y ~ {{open('{}', 'w')}}",
    'y ~ `file.create`("{}")',
    'y ~ x; file.create("{}")',
    'y ~ C(f, file.create("{}"))',
    'y ~ base::file.create("{}")',
    "y ~ x.__class__('{}')",
]
ENGINES = ["native", "statsmodels", pytest.param("pymer4", marks=pytest.mark.r)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("(x | g)", ["(1 + x | g)"]),
        ("(0 + x | g) + (x - 1 | h)", ["(0 + x | g)", "(0 + x | h)"]),
        ("(x * z || g)", ["(1 | g)", "(0 + x | g)", "(0 + z | g)", "(0 + x:z | g)"]),
        ("(1 | a/b/c)", ["(1 | c:b:a)", "(1 | b:a)", "(1 | a)"]),
        ("(1 | a:`b c`)", ["(1 | a:`b c`)"]),
    ],
)
def test_random_terms_expand_as_in_lme4(written, meant):
    assert list(map(str, parse_formula(f"y ~ {written}").random)) == meant


def test_factors_get_treatment_contrasts_in_alphabetical_order():
    table = pd.DataFrame({"y": 1.0, "f": ["b", "C", "a"], "first.run": [1, 2, 3]})
    design = Coder(parse_formula("y ~ f * first.run")).design(table)
    assert design.names == ["(Intercept)", "fb", "fC", "first.run", "fb:first.run", "fC:first.run"]
    assert design.X.tolist() == [[1, 1, 0, 1, 1, 0], [1, 0, 1, 2, 0, 2], [1, 0, 0, 3, 0, 0]]


def test_successive_differences_estimate_the_steps_between_levels():
    table = crossed()
    steps = table.groupby("f")["y"].mean()[["a", "b", "C"]].diff().dropna()
    np.testing.assert_allclose(wordcost.fit(table, "y ~ C(f, sdif)").fixed["estimate"][1:], steps)


@pytest.mark.r
@pytest.mark.parametrize("right", FIXED_PARTS)
def test_the_design_matrix_is_that_of_r(right):
    import rpy2.robjects as ro

    table = crossed()
    ro.r("library(splines)")
    columns = {name: ro.FloatVector(table[name]) for name in ("x", "z", "kind")}
    factor = ro.r["factor"](ro.StrVector(table["f"]), levels=ro.StrVector(["a", "b", "C"]))
    theirs = ro.r["model.matrix"](ro.Formula(f"~ {right}"), ro.DataFrame(columns | {"f": factor}))
    design = Coder(parse_formula(f"y ~ {right}")).design(table)
    assert design.names == list(theirs.colnames)
    np.testing.assert_allclose(design.X, np.array(list(theirs)).reshape(-1, len(table)).T, atol=1e-9)


@quiet
@pytest.mark.parametrize("right", FIXED_PARTS)
def test_new_rows_are_coded_like_the_fitted_ones(right):
    table = crossed()
    fit = wordcost.fit(table, f"y ~ {right} + (1 | participant)")
    np.testing.assert_allclose(fit.predict(table.iloc[[7, 3]]), fit.predict().iloc[[7, 3]])


def test_a_natural_spline_is_straight_beyond_the_data():
    fit = wordcost.fit(crossed(), "y ~ ns(x, 4)")
    assert np.diff(fit.predict(pd.DataFrame({"x": [10, 20, 30]})), 2) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("formula", HOSTILE)
def test_a_formula_cannot_run_code(tmp_path, formula, engine):
    with pytest.raises(ModelError, match="In the formula"):
        wordcost.fit(crossed(), formula.format((tmp_path / "ran").as_posix()), engine=engine)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("engine", ENGINES)
def test_code_in_a_column_name_or_a_level_stays_text(tmp_path, engine):
    code = f'file.create("{(tmp_path / "ran").as_posix()}")'
    table = crossed().rename(columns={"x": code}).replace({"f": {"a": code}})
    fit = wordcost.fit(table, f"y ~ `{code}` + f + (1 | participant)", engine=engine)
    assert fit.fixed["term"][1] == f"`{code}`"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("x + z", "no response"),
        ("y ~ x +", "ends too early"),
        ("y ~ x + 1 | g", "out of place"),
        ("y ~ x^2", r"inside I\(\)"),
        ("y ~ lgo(x)", "Did you mean 'log10'|Did you mean 'log'|Choose from"),
        ("y ~ log(x, 2)", "wrong arguments"),
        ("y ~ y + x", "both sides"),
        ("y ~ " + "(" * 100 + "x" + ")" * 100, "deeply nested"),
        ("y ~ " + "*".join(f"x{i}" for i in range(40)), "over 5,000 terms"),
        ("y ~ " + "+".join(f"x{i}" for i in range(5000)), "over 2,000 parts"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_formula_says_why(formula, message):
    with pytest.raises(ModelError, match=message):
        parse_formula(formula)


PIECES = [
    "x",
    "f",
    "item",
    "1",
    "0",
    "2",
    *"+-*/:^|(),",
    "||",
    "log(",
    "I(",
    "ns(",
    "C(",
    "factor(",
    '"a"',
    "==",
    "df =",
]


@quiet
@given(st.lists(st.sampled_from(PIECES), max_size=9))
def test_no_formula_crashes(pieces):
    try:
        assert np.isfinite(wordcost.fit(crossed(), "y ~ " + " ".join(pieces)).log_likelihood)
    except ModelError as error:
        assert error.remedy  # noqa: PT017


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("z * (x - 1)", ["z", "x", "z:x"]),
        ("(0 + f):x", ["fa:x", "fb:x", "fC:x"]),
        ("(x + z - 1)^2", ["x", "z", "x:z"]),
        ("z:(1 + x)", ["(Intercept)", "z:x"]),
        ("x %in% (z + kind)", ["(Intercept)", "x:z:kind"]),
        ("0 + bs(z, degree = 2)", ["bs(z, degree = 2)1", "bs(z, degree = 2)2"]),
        ("relevel(f, 3)", ["(Intercept)", "relevel(f, 3)a", "relevel(f, 3)b"]),
        ("x + I(z > 2.50) - I(z > 2.5)", ["(Intercept)", "x"]),
    ],
)
def test_brackets_and_arguments_give_the_columns_that_r_gives(right, names):
    assert Coder(parse_formula(f"y ~ {right}")).design(crossed()).names == names


def test_a_bracketed_minus_one_removes_a_random_intercept():
    assert list(map(str, parse_formula("y ~ ((z - 1) | item)").random)) == ["(0 + z | item)"]


def test_scale_takes_a_number_as_that_number():
    table = crossed()
    design = Coder(parse_formula("y ~ 0 + scale(z, center = 1, scale = 1) + scale(z, 2, 4)")).design(table)
    np.testing.assert_allclose(design.X, np.c_[table["z"] - 1, (table["z"] - 2) / 4])


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("bs(z, 4, 2)", "wrong arguments"),
        ("s(z, bs = x)", "lacks this basis"),
        ("te(x, z, bs = x)", "lacks this basis"),
        ("bs(z, degree = 1, degree = 2)", "an argument twice"),
        ("factor(C(f, sum))", "outermost"),
        ('relevel(C(f, sum), "b")', "outermost"),
        ("relevel(relevel(f, 2), 2)", "reference level twice"),
    ],
)
def test_a_call_that_would_mean_something_else_in_r_is_refused(right, message):
    with pytest.raises(ModelError, match=message):
        wordcost.fit(crossed(), f"y ~ {right}")


def test_accented_levels_sort_with_their_letters():
    table = pd.DataFrame({"y": 1.0, "f": ["zèle", "œuf", "Île", "âge", "haie", "pré"]})
    assert Coder(parse_formula("y ~ 0 + f")).design(table).names == ["fâge", "fhaie", "fÎle", "fœuf", "fpré", "fzèle"]


def test_parquet_keeps_the_order_of_levels(tmp_path):
    table = crossed().astype({"f": pd.CategoricalDtype(["b", "C", "a"], ordered=True)})
    table.to_parquet(tmp_path / "t.parquet")
    for formula in ("y ~ f", "y ~ C(f, helmert)"):
        ours, expected = (wordcost.fit(one, formula).fixed for one in (tmp_path / "t.parquet", table))
        pd.testing.assert_frame_equal(ours, expected)


def test_a_level_called_none_stays_in_a_factor(tmp_path):
    table = crossed().replace({"f": {"a": "1", "b": "3", "C": "None"}})
    table.to_csv(tmp_path / "t.csv", index=False)
    terms = wordcost.fit(tmp_path / "t.csv", "y ~ factor(f)").fixed["term"]
    assert terms.tolist() == ["(Intercept)", "factor(f)3", "factor(f)None"]


def test_a_group_spelt_two_ways_is_one_and_nan_is_none(tmp_path):
    table, formula = crossed(), "y ~ x + (1 | participant)"
    spelt = [f"{one}.0" if row % 2 else str(one) for row, one in enumerate(table["participant"])]
    table.assign(participant=["nan", "<NA>", *spelt[2:]]).to_csv(tmp_path / "t.csv", index=False)
    with pytest.warns(wordcost.WordcostWarning, match="participant: 2"):
        fit = wordcost.fit(tmp_path / "t.csv", formula)
    assert fit.log_likelihood == pytest.approx(wordcost.fit(table[2:], formula).log_likelihood)
