"""Pooling, against metafor and against its definition."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import SHARED, quiet
from hypothesis import given
from hypothesis import strategies as st

import wordcost

REFERENCE = SHARED / "reference" / "model-families"
TABLE = pd.DataFrame(
    {"estimate": [2.1, 3.4, 1.2, 4.9, 3.0], "std_error": [0.3, 0.4, 0.6, 0.5, 0.2], "task": list("aabbb")}
)
tables = st.lists(st.tuples(st.floats(-50, 50), st.floats(0.05, 20)), min_size=2, max_size=12).map(
    lambda rows: pd.DataFrame(rows, columns=["estimate", "std_error"])
)


@pytest.mark.shared
@pytest.mark.parametrize("name", ["knapp-hartung", "z", "moderator", "no-variance"])
def test_the_command_matches_metafor(name, cli):
    case = next(
        one for one in json.loads((REFERENCE / "expected.json").read_text()) if one["name"] == f"pooling-{name}"
    )
    flags = {"z": ["--no-knapp-hartung"], "moderator": ["--moderator", "method"]}.get(name, [])
    outcome = cli("pool", REFERENCE / case["table"], "--json", *flags)
    found = json.loads(outcome.out)
    spread, coefficients = found["moderators"] or found, found["coefficients"] or [found]
    for key in ("tau2", "tau2_lower", "tau2_upper", "i2", "q", "q_df", "q_p_value", "log_likelihood"):
        assert spread[key] == pytest.approx(case[key], rel=1e-5, abs=0), key
    for ours, theirs in zip(coefficients, case["fixed"], strict=True):
        assert ours.get("term", "(Intercept)") == theirs.pop("term")
        assert [ours[key] or 0 for key in theirs] == pytest.approx([value or 0 for value in theirs.values()], rel=1e-5)
    if "prediction" in case:
        assert [found["prediction_lower"], found["prediction_upper"]] == pytest.approx([*case["prediction"].values()])
        assert found["weights"] == pytest.approx(case["weights"], rel=1e-5)
    assert ("too narrow" in outcome.err) == (name == "no-variance")


@quiet
@given(tables)
def test_no_variance_has_a_higher_restricted_likelihood(table):
    y, v = table["estimate"].to_numpy(), table["std_error"].to_numpy() ** 2

    def likelihood(tau2):
        w = 1 / (v + tau2)
        return np.log(w).sum() - np.log(w.sum()) - w @ (y - w @ y / w.sum()) ** 2

    assert likelihood(wordcost.pool(table).tau2) >= max(map(likelihood, [0, *np.geomspace(1e-4, 1e5, 300)])) - 1e-6


@quiet
@given(tables, st.floats(0.01, 100))
def test_a_change_of_unit_or_order_changes_nothing_else(table, factor):
    one, other = wordcost.pool(table, floor=True), wordcost.pool(table[::-1] * factor, floor=True)
    assert [other.lower, other.upper] == pytest.approx([one.lower * factor, one.upper * factor], rel=1e-5, abs=1e-6)


def test_copies_of_a_row_that_are_marked_as_shared_add_nothing():
    copied = pd.concat([TABLE.assign(texts=["x", None, None, None, None]), *[TABLE[:1].assign(texts="x")] * 3])
    plain, pooled = wordcost.pool(TABLE), wordcost.pool(copied, shared="texts")
    assert (pooled.n_estimates, pooled.n_independent, sum(pooled.weights)) == (8, 5, pytest.approx(100))
    assert [pooled.lower, pooled.upper] == pytest.approx([plain.lower, plain.upper])


@pytest.mark.parametrize(
    ("rows", "flags", "told"),
    [
        ("1,0.5\n2,0\n", [], "line 3"),
        ("1,0.5\n,1\n3,1\n", [], "no estimate"),
        ("1,0.5\n", [], "Give from 2"),
        ("1,0.5\nmuch,1\n", [], "is not a number"),
        ("1,0.5\n2,1\n", ["--moderator", "task"], "no column 'task'"),
        ("1,0.5\n2,1\n", ["--correlation", "2"], "from 0 to 1"),
    ],
)
def test_a_mistake_gets_one_message(rows, flags, told, tmp_path, cli):
    (path := tmp_path / "slopes.csv").write_text(f"estimate,std_error\n{rows}")
    outcome = cli("pool", path, *flags)
    assert (outcome.status, outcome.out) == (2, "")
    assert told in outcome.err


def test_the_printed_form_has_the_moderators(tmp_path, cli):
    TABLE.to_csv(tmp_path / "slopes.csv", index=False)
    assert "taskb" in cli("pool", tmp_path / "slopes.csv", "--moderator", "task").out


def test_a_table_that_names_several_units_is_refused():
    table = pd.DataFrame({"estimate": [1, 2, 3], "std_error": 1, "unit": ["ms", "ms", "nats"]})
    with pytest.raises(wordcost.InputError, match="holds 'ms' and 'nats'"):
        wordcost.pool(table)
