"""Faults stop a study only in rows that it uses, and an error names the remedy that would work."""

import numpy as np
import pandas as pd
import pytest
from designs import CONTRAST, latin_square, only, run, sentences, study, told
from helpers import ledger, quiet

from wordcost import InputError, ModelError, StudyError

pytestmark = quiet


def test_negative_times_stop_a_study_unless_it_excludes_them(tmp_path):
    table = sentences()
    table.loc[[7, 100], "reading_time"] = [-2080, -161]
    with pytest.raises(InputError, match=r"line 9: reading_time cannot be -2080.*leave such rows out"):
        run(study(tmp_path, table))
    (analysis,) = run(study(tmp_path, table, exclude={"min_duration": 100})).analyses
    assert ledger(analysis) == {"shorter than 100 ms": 2}
    with pytest.raises(InputError, match="cannot be -2080"):
        run(study(tmp_path, table, baseline="prev1_reading_time", exclude={"min_duration": 100}))


def test_a_typing_error_that_was_corrected_midway_stops_only_its_own_experiment(tmp_path):
    table = sentences().assign(experiment=lambda t: np.where(t["text_id"] == "t0", "pilot", "main"))
    table.loc[[2, 62], "word"] = "tpyo"
    with pytest.raises(InputError, match=r"The text differs at text_id t0, position 3.*leave such rows out"):
        run(study(tmp_path, table))
    assert only(study(tmp_path, table, exclude={"unless": {"experiment": "main"}}))["n_rows"] == 8 * 9 * 6


def test_a_contrast_needs_no_weight_for_fillers_that_are_excluded(tmp_path):
    items = latin_square()
    table = pd.concat([items, items.query("item == 0").assign(condition="filler", text_id="f", item=99)])
    options = {"contrasts": CONTRAST, "models": {"hard": "+ hard"}}
    with pytest.raises(StudyError, match="weights easy, hard, and condition has easy, filler, hard"):
        run(study(tmp_path, table, 1, **options))
    results = run(study(tmp_path, table, 1, exclude={"where": {"condition": "filler"}}, **options))
    means = items.groupby("condition")["reading_time"].mean()
    assert results.analyses[0].effects["estimate"][0] == pytest.approx((means["hard"] - means["easy"]) / 2)
    assert "unequal" not in told(results)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"exclude": {"min_duration": 5000}}, "Relax [analysis.exclude]."),
        ({"baseline": "odd", "exclude": {"where": {"position": [1, 3, 5]}}}, "Relax [analysis.exclude]."),
        ({"baseline": "empty", "exclude": {"sentence_first": True}}, "empty is missing on every row. Check where"),
        ({"baseline": "odd + even"}, "No row has all of odd, even. Fill in their values"),
        ({"models": {"m": "+ x"}, "spillover": 6}, "Lower spillover in [analysis]"),
    ],
)
def test_when_no_row_is_left_the_remedy_names_the_cause(tmp_path, options, remedy):
    table = sentences(n_participants=2)
    is_odd = table["position"] % 2 == 1
    table = table.assign(empty=np.nan, odd=table["x"].where(is_odd), even=table["x"].mask(is_odd))
    with pytest.raises(ModelError, match="No row of reading_time is left") as caught:
        run(study(tmp_path, table, **options))
    assert remedy in caught.value.remedy


def test_regressions_exist_only_where_there_was_a_first_pass(tmp_path):
    table = sentences(n_participants=2).rename(columns={"reading_time": "first_pass"})
    table["regression_out"] = np.tile(["1", "0", "0", "0", "-", "None"], 20)
    table.loc[table["position"] == 4, "first_pass"] = 0
    (analysis,) = run(study(tmp_path, table, measures="regression_out", baseline="1")).analyses
    assert (analysis.table["regression_out"].mean(), ledger(analysis)) == (1 / 3, {"no regression_out": 60})


@pytest.mark.parametrize(
    ("declared", "warned"), [({"kind": "duration"}, True), ({"kind": "duration", "unit": "s"}, False), ({}, False)]
)
def test_a_users_own_duration_in_seconds_is_doubted(tmp_path, declared, warned):
    table = sentences().assign(pause=lambda t: t["reading_time"] / 1000)
    results = run(study(tmp_path, table, measures="pause") | {"measures": {"pause": declared}})
    assert ("The times in pause are read as ms" in told(results)) == warned


def test_bounds_are_told_in_the_measures_unit(tmp_path):
    table = sentences().assign(pause=lambda t: t["reading_time"] / 1000)
    settings = study(tmp_path, table, measures="pause", exclude={"max_duration": 0.4})
    (analysis,) = run(settings | {"measures": {"pause": {"kind": "duration", "unit": "s"}}}).analyses
    assert ledger(analysis) == {"longer than 0.4 s": (table["pause"] > 0.4).sum()}
