"""Which lags a model gets."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from designs import only, run, sentences, study
from helpers import quiet

pytestmark = [quiet, pytest.mark.parametrize("format", [1, 2])]
PLAIN = {"participant_slopes": False, "item_slopes": False, "add_intercepts": False, "reml": False, "spillover": 1}


def test_an_interaction_takes_no_credit_for_a_lag_that_both_groups_share(tmp_path, format):
    table = sentences().assign(group=lambda t: np.where(t["participant"] < "p4", "L1", "L2"))
    table["before"] = table.groupby(["participant", "text_id"])["x"].shift()
    table["reading_time"] += 15 * table["x"] + 15 * table["before"].fillna(0)
    options = {"baseline": "x + group", "models": {"m": "+ x:group"}} | PLAIN
    (test,) = only(study(tmp_path, table.drop(columns="before"), format, **options))["tests"]
    small, large = (smf.ols(f"reading_time ~ (x + before) {sign} group", table).fit() for sign in "+*")
    assert (test["chi_square"], test["p_value"], test["df"]) == pytest.approx(large.compare_lr_test(small), rel=1e-5)
    assert test["p_value"] > 0.05


@pytest.mark.parametrize(
    ("model", "spillover", "added"),
    [
        ("+ x", 1, "x prev1_x"),
        ("+ x - prev1_x", 1, "x"),
        ("- prev1_x + x", 1, "x"),
        ("+ x - prev1_x", 2, "x prev2_x"),
        ("+ x * z - prev1_x", 1, "x z x:z prev1_z"),
        ("+ x * z", 1, "x z x:z prev1_x prev1_z prev1_x:prev1_z"),
    ],
)
def test_a_lag_that_is_removed_stays_out(tmp_path, format, model, spillover, added):
    settings = study(tmp_path, sentences(), format, models={"m": model}, **PLAIN | {"spillover": spillover})
    fit = run(settings).analyses[0].fits["m"]
    assert sorted(fit.fixed["term"][1:]) == sorted(added.split())


@pytest.mark.parametrize(
    ("baseline", "model", "lag"),
    [
        ("scale(x) + group", "+ x:group", "scale(prev1_x)"),
        ("x + group", "+ I(x * group)", "prev1_x"),
        ("x", "+ I(x^2)", "prev1_x"),
        ("x", "+ I(x > 0)", "prev1_x"),
    ],
)
def test_a_part_gets_its_lag_however_it_is_written(tmp_path, format, baseline, model, lag):
    table = sentences().assign(group=lambda t: (t["participant"] < "p4").astype(int), x=lambda t: t["x"] + 1)
    table["reading_time"] += 15 * table.groupby(["participant", "text_id"])["x"].shift(fill_value=0)
    analysis = only(study(tmp_path, table, format, baseline=baseline, models={"m": model}, **PLAIN))
    assert analysis["tests"][0]["p_value"] > 0.01
    assert lag in analysis["models"][0]["formula"]
