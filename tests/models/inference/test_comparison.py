"""Comparing and diagnosing fits."""

import json

import numpy as np
import pytest
import statsmodels.formula.api as smf
from helpers import crossed, quiet
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.outliers_influence import variance_inflation_factor

import wordcost
from wordcost import ModelError, WordcostWarning


def test_the_comparison_is_that_of_statsmodels():
    table, formulas = crossed(), ["y ~ x", "y ~ x + z + f"]
    ours = wordcost.compare(wordcost.fit_all(table, formulas))
    small, large = (smf.ols(formula, table).fit() for formula in formulas)
    assert ours.loc[1, ["chi_square", "p_value", "df"]].tolist() == pytest.approx(large.compare_lr_test(small))
    # lme4 counts the residual variance as a parameter, and statsmodels does not.
    assert ours["aic"].tolist() == pytest.approx([small.aic + 2, large.aic + 2])
    assert ours["bic"][0] == pytest.approx(small.bic + np.log(len(table)))
    assert ours["akaike_weight"][0] == pytest.approx(1 / (1 + np.exp((small.aic - large.aic) / 2)))


@quiet
@pytest.mark.parametrize(
    ("small", "large", "nested"),
    [
        ("x", "z + scale(x)", True),
        ("x", "ns(x, 3)", True),
        ("x", "z + f", False),
        ("(x || participant)", "(x | participant)", True),
        ("(x | participant)", "x + z + (x || participant)", False),
        ("(1 | item)", "x + (1 | participant)", False),
        ("(1 | sentence)", "(1 | sentence/item)", True),
    ],
)
def test_only_nested_models_get_a_test(small, large, nested):
    table = wordcost.compare(wordcost.fit_all(crossed(0, 60, 90), [f"y ~ {large}", f"y ~ {small}"]))
    assert table["p_value"].notna().tolist() == [nested, False]


def test_a_row_that_one_model_cannot_use_leaves_all():
    table = crossed()
    table.loc[:4, "z"] = np.nan
    with pytest.warns(WordcostWarning, match=r"5 of \d+ rows lack a value \(z: 5\)"):
        fits = wordcost.fit_all(table, {"small": "y ~ x", "large": "y ~ x + z"})
    assert fits["small"].log_likelihood == pytest.approx(wordcost.fit(table[5:], "y ~ x").log_likelihood)


def test_wrong_comparisons_are_refused():
    table, formula = crossed(), "y ~ x + (1 | item)"
    plain, restricted = wordcost.fit(table[1:], formula), wordcost.fit(table[1:], formula, reml=True)
    for one, other, message in [
        (plain, wordcost.fit(table[:-1], formula), "different rows"),
        (plain, wordcost.fit(table[1:], "log(y + 20) ~ x + (1 | item)"), "responses differ"),
        (plain, restricted, "REML"),
        (restricted, wordcost.fit(table[1:], "y ~ scale(x) + (1 | item)", reml=True), "REML"),
    ]:
        with pytest.raises(ModelError, match=message):
            wordcost.compare([one, other])
    wider = wordcost.fit(table[1:], formula + " + (1 | participant)", reml=True)
    assert wordcost.compare([restricted, wider])["df"][1] == 1


@settings(max_examples=12)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_is_that_of_statsmodels(values):
    expected = multipletests(values[::-1], method="holm", is_sorted=False)[1][::-1]
    np.testing.assert_allclose(wordcost.holm([*values, np.nan]), [*expected, np.nan])


def test_aliased_and_constant_columns_are_named_and_left_out():
    table = crossed().assign(sum=lambda t: t["x"] + t["z"], one=7)
    with pytest.warns(WordcostWarning):
        fit = wordcost.fit(table, "y ~ x + z + sum + one + f + (1 | item)")
    assert [note.split()[:3] for note in fit.notes] == [["sum", "is", "aliased"], ["one", "is", "constant,"]]
    assert fit.aic == pytest.approx(wordcost.fit(table, "y ~ x + z + f + (1 | item)").aic)


@pytest.mark.parametrize("formula", ["y ~ f", "y ~ (1 | f)"])
def test_levels_that_look_alike_get_a_warning(formula):
    table = crossed()
    table.loc[0, "f"] = "c."
    with pytest.warns(WordcostWarning) as caught:
        wordcost.fit(table, formula)
    assert "2 levels of f differ from another only in case or punctuation" in str(caught[0].message)


def test_variance_inflation_and_standardised_effects():
    table = crossed().assign(twin=lambda t: t["x"] + t["z"] / 10)
    with pytest.warns(WordcostWarning, match="variance inflation"):
        fixed = wordcost.fit(table, "y ~ x + twin + kind").fixed
    X = table.assign(one=1)[["one", "x", "twin", "kind"]].to_numpy()
    assert fixed["vif"][1:].tolist() == pytest.approx([variance_inflation_factor(X, i) for i in (1, 2, 3)])
    assert fixed["per_sd"][3] == pytest.approx(fixed["estimate"][3] * table["kind"].std())


@pytest.mark.parametrize("random", ["1", "(1 | participant)"])
def test_separation_is_reported(random):
    table = crossed()
    table.loc[table["f"] == "b", "hit"] = 1
    with pytest.warns(WordcostWarning, match="separate the 0s from the 1s"):
        assert not wordcost.fit(table, f"hit ~ f + {random}", family="binomial").converged


@quiet
def test_simplification_is_asked_for_stepwise_and_shared():
    table, formulas = crossed(4), [f"y ~ {fixed} + (x + z | participant) + (1 | item)" for fixed in ("z", "z + x")]
    assert wordcost.fit(table, formulas[1]).singular
    small, large = wordcost.fit_all(table, formulas, simplify=True).values()
    assert "correlations" in large.simplifications[0]
    assert "(0 + z | participant) was removed" in large.simplifications[1]
    assert not (small.singular or large.singular)  # noqa: PT018
    assert large.formula == small.formula.replace("~ z", "~ z + x")


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ xx", "no column 'xx'"),
        ("f ~ x", "not a column of numbers"),
        ("log(x) ~ z", "undefined on"),
        ("y ~ (1 | item:participant)", "cannot be told from the residuals"),
        ("y ~ (1 | one)", "only one level"),
        ("y ~ (one | item)", "slope of one by item"),
        ("one ~ x", "exactly"),
        ("y ~ slip", "numbers stored as text, such as '12ms'"),
    ],
)
def test_a_model_that_cannot_be_fitted_says_why(formula, message):
    table = crossed().assign(one=1, slip=lambda t: t["item"].astype(str).replace("12", "12ms"))
    with pytest.raises(ModelError, match=message):
        wordcost.fit(table, formula)


def test_fit_prints_the_fields_of_the_contract(cli, tmp_path):
    crossed().to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    result = json.loads(cli("fit", tmp_path / "t.csv", "y ~ (1 | item)", "y ~ x + (1 | item)", "--json").out)
    fields = "formula engine log_likelihood aic bic n_parameters converged singular seconds fixed random"
    assert set(fields.split()) <= set(result["models"][0])
    assert {"term", "estimate", "std_error", "df", "statistic", "p_value"} <= set(result["models"][0]["fixed"][0])
    assert result["models"][1]["aic"] == pytest.approx(wordcost.fit(crossed(), "y ~ x + (1 | item)").aic)
    assert (result["n_rows"], result["comparison"][1]["df"]) == (len(crossed()), 1)
    assert "akaike_weight" in cli("fit", tmp_path / "t.csv", "y ~ 1", "y ~ x").out


def test_a_slip_in_a_file_gives_one_message_and_status_2(cli, tmp_path):
    (tmp_path / "t.csv").write_text("y,x\n1,1\n2,2\n4,three\n3,4\n", "utf-8")
    outcome = cli("fit", tmp_path / "t.csv", "y ~ x")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert "t.csv, line 4: The value 'three' in column 'x' is not a number" in outcome.err
