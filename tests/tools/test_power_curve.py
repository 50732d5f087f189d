"""Power curves against theory, and their command."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wordcost

SD = {"residual": 150, "participant": 60, "item": 30, "participant_slopes": 60, "item_slopes": 50}
FACTORS = {"clause": ["subject", "object"], "context": ["short", "long"]}
ONE = {"clause": FACTORS["clause"]}


def curve(factors=FACTORS, **keys):
    return wordcost.power_curve(factors, **{"participants": 24, "items": 16, "means": 400, "sd": SD} | keys)


@pytest.mark.parametrize("between", [[], ["clause"]])
def test_power_is_that_of_the_noncentral_t(between):
    sd = SD | ({"participant_slopes": 0} if between else {})
    keys = {"effects": {"clause": 35}, "between_participants": between, "simulations": 1500}
    (found,) = curve(ONE, participants=60, items=40, sd=sd, **keys).itertuples()
    by_participant, by_item, noise = (4 * 60**2 if between else 60**2) / 60, 50**2 / 40, 4 * 150**2 / 2400
    variance = by_participant + by_item + noise
    df = variance**2 / ((by_participant + noise) ** 2 / 58 + (by_item + noise) ** 2 / 38)
    assert found.power == pytest.approx(stats.nct.sf(stats.t.isf(0.025, df), df, 35 / variance**0.5), abs=0.035)


def test_a_true_null_is_rejected_at_about_the_level():
    found = curve(effects={"clause": 200}, simulations=600).set_index("term")
    assert found["effect"].to_dict() == {"clause": 200, "context": 0, "clause:context": 0}
    assert found["power"]["clause"] == 1
    assert found["power"].iloc[1:].between(0.02, 0.07).all()
    assert (found["n_simulations"] == 600).all()


def test_a_point_does_not_depend_on_the_others_but_on_the_seed():
    keys = {"effects": {"clause": 50}, "simulations": 200}
    several = curve(ONE, participants=[36, 12, 24], **keys)
    assert several["power"].is_monotonic_increasing
    assert several.iloc[1].equals(curve(ONE, **keys).iloc[0].rename(1))
    assert not several.equals(curve(ONE, participants=[36, 12, 24], seed=1, **keys))


def test_the_log_scale_is_the_same_model_of_the_logarithms():
    means, sd = {"subject": 400, "object": 450}, {name: value / 500 for name, value in SD.items()}
    logged = curve(ONE, means=means, sd=sd, transform="log", simulations=100)
    by_hand = curve(ONE, means={cell: np.log(mean) for cell, mean in means.items()}, sd=sd, simulations=100)
    assert logged.equals(by_hand)
    assert logged["effect"][0] == pytest.approx(np.log(450 / 400))


def test_an_sd_that_is_not_given_is_named():
    with pytest.warns(wordcost.WordcostWarning, match="No SD is given for item:clause, so 0"):
        curve(ONE, sd={name: SD[name] for name in SD if name != "item_slopes"}, simulations=2)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"effects": {"claus": 1}}, "Did you mean 'clause'"),
        ({"effects": {"clause:context": 1, "context:clause": 2}}, "repeats"),
        ({"effects": {"clause": float("nan")}}, "not a number"),
        ({"factors": {"a": ["x", "y", "z"]}, "effects": {"a": 1}}, "mean of each cell"),
        ({"factors": {"a": ["x", "x"]}}, "two or more levels"),
        ({"means": {"subject,short": 400}}, "'subject,long' has no mean"),
        ({"means": {"short,subject": 400}}, "no cell 'short,subject'"),
        ({"means": {"subject,short": 400}, "effects": {"clause": 1}}, "already fix"),
        ({"sd": SD | {"residul": 1}}, "Did you mean 'residual'"),
        ({"sd": SD | {"item": -1}}, "cannot be -1"),
        ({"sd": {"item": 1}}, "residual SD is missing"),
        ({"sd": SD | {"item:clause": 9}, "between_items": ["clause"]}, "does not vary within items"),
        ({"transform": "log"}, "looks like ms"),
        ({"sd": {"residual": 0.3}}, "ask for the log transform"),
        ({"participants": 7}, "Try 8 or more"),
        ({"items": []}, "must be whole"),
        ({"participants": 10**6}, "cannot be simulated"),
        ({"alpha": 5}, "alpha cannot"),
    ],
)
def test_assumptions_that_cannot_be_meant_are_refused(keys, message):
    with pytest.raises(wordcost.ModelError, match=message):
        curve(**keys)


def test_the_command_prints_the_same_table_and_draws_it(cli, tmp_path):
    sds = [word for name, value in SD.items() for word in ("--sd", f"{name}={value}")]
    common = ["power", "--factor", "$a$=x,y", "--participants", "12", "--items", "8,16", "--simulations", 50, *sds]
    outcome = cli(*common, "--mean", "x=400", "--mean", "y=460", "--figure", tmp_path / "power.svg")
    expected = curve(
        {"$a$": ["x", "y"]}, participants=12, items=[8, 16], means=430, effects={"$a$": 60}, simulations=50
    )
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(outcome.out), sep="\t"), expected, check_dtype=False)
    assert all(text in (tmp_path / "power.svg").read_text("utf-8") for text in ("$a$", "Simulated data", "60.0 ms"))
    for wrong in (["--mean", "4OO"], ["--mean", "400", "--effect", "30"], ["--mean", "400", "--items", "8-16"]):
        assert cli(*common, *wrong).status == 2
