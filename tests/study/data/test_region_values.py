"""A region's measure and its exclusions depend on all its words."""

import numpy as np
import pandas as pd
import pytest
from designs import critical, experiment, latin_square, only, run, study, told
from helpers import ledger, quiet

import wordcost
from wordcost import StudyError

pytestmark = quiet
BOTH = pytest.mark.parametrize("format", [1, 2])
NO_MODELS = {"models": {}}


def by_trial(analysis, name):
    return analysis.table.astype({"participant": str, "text_id": str}).set_index(["participant", "text_id"])[name]


def with_mistakes():
    """One wrong choice on the region's first word, two on its last, and one outside it."""
    table = latin_square().assign(correct=1)
    table.loc[[2, 10, 16, 18], "correct"] = 0
    return table


@BOTH
def test_a_users_own_measure_is_combined_as_declared_or_refused(tmp_path, format):
    table = latin_square().assign(residual=lambda t: t["reading_time"] - 400)
    settings = experiment(tmp_path, table, format, measures="residual")
    with pytest.raises(StudyError, match=r"nothing says how it combines .* Add \[measures.residual\] with combine"):
        run(settings)
    means = critical(table)["residual"].sum().groupby("condition").mean()
    (difference,) = only(settings | {"measures": {"residual": {"combine": "sum"}}})["differences"]
    assert difference["estimate"] == pytest.approx(means["hard"] - means["easy"])


@pytest.mark.parametrize(
    ("combine", "reduction", "family"),
    [("all", "min", "binomial"), ("sum", "sum", "gaussian"), ("mean", "mean", "gaussian")],
)
def test_a_yes_or_no_of_words_gets_the_family_of_what_it_adds_up_to(tmp_path, combine, reduction, family):
    table = with_mistakes()
    table.loc[2, "correct"] = 1  # So the anchors alone do not show that it is a yes or no.
    settings = experiment(tmp_path, table, measures="correct", baseline="1", **NO_MODELS)
    (analysis,) = run(settings | {"measures": {"correct": {"combine": combine}}}).analyses
    expected = critical(table)["correct"].agg(reduction).droplevel("condition")
    assert by_trial(analysis, "correct").to_dict() == pytest.approx(expected.to_dict())
    assert analysis.fits["baseline"].family == family


def test_a_column_that_is_only_the_anchors_is_not_passed_off_as_the_regions(tmp_path):
    table = latin_square().assign(cost=lambda t: t["position"] * t["item"], difficulty=lambda t: t["item"] % 3)
    warning = "cost differs between the words of the regions 'critical', and the models get only its value on each"
    assert warning in told(run(experiment(tmp_path, table, 1, models={"m": "+ cost"})))
    assert "differs between" not in told(run(experiment(tmp_path, table, 1, models={"m": "+ hard + difficulty"})))


def test_bounds_apply_to_each_word_from_format_2_on(tmp_path):
    table, bounds = latin_square(effect=250), {"min_duration": 100, "max_duration": 1400}
    table.loc[[3, 10], "reading_time"] = [40, 1500]
    times = critical(table)["reading_time"].agg(["sum", "min", "max"]).droplevel("condition")
    old = run(experiment(tmp_path, table, 1, exclude=bounds, **NO_MODELS))
    assert by_trial(old.analyses[0], "reading_time").to_dict() == times.query("100 <= sum <= 1400")["sum"].to_dict()
    assert "cut off the slow end of a slow condition" in told(old)
    assert "Conditions lose unequal shares" in told(old)
    for format, exclude in ((2, bounds), (1, bounds | {"bounds": "word"})):
        new = run(experiment(tmp_path, table, format, exclude=exclude, **NO_MODELS))
        kept = times.query("min >= 100 and max <= 1400")["sum"]
        assert by_trial(new.analyses[0], "reading_time").to_dict() == kept.to_dict()
        assert ledger(new.analyses[0]) == {"a word shorter than 100 ms": 1, "a word longer than 1400 ms": 1}
        assert "slow end" not in told(new)
        assert "unequal" not in told(new)


@BOTH
@pytest.mark.parametrize(
    ("exclude", "lost"),
    [
        ({"unless": {"correct": 1}}, 3),
        ({"where": {"correct": 0}}, 3),
        ({"unless_all": {"correct": 1}}, 3),
        ({"where_any": {"correct": 0}}, 3),
        ({"unless_any": {"correct": 1}}, 0),
        ({"where_all": {"correct": 0}}, 0),
        ({"min_accuracy": 1}, 3),
    ],
)
def test_a_wrong_choice_on_any_word_counts_against_the_region(tmp_path, format, exclude, lost):
    table = with_mistakes().assign(accuracy=lambda t: t["correct"])
    assert only(experiment(tmp_path, table, format, exclude=exclude, **NO_MODELS))["n_rows"] == 12 * 8 - lost


def test_a_participants_accuracy_is_over_all_trials_whatever_the_regions(tmp_path):
    items = latin_square().assign(accuracy=lambda t: ~t["participant"].eq("p1") | t["item"].gt(2))
    fillers = items.assign(
        condition="filler", text_id=items["item"].astype(str), accuracy=items["participant"].ne("p0")
    )
    table = pd.concat([items, fillers]).astype({"accuracy": int})
    assert table.groupby("participant")["accuracy"].mean()[["p0", "p1"]].tolist() == [8 / 16, 13 / 16]
    options = {"exclude": {"min_participant_accuracy": 0.75}} | NO_MODELS
    for settings in (experiment, study):
        kept = run(settings(tmp_path, table, **options)).analyses[0].table["participant"]
        assert set(table["participant"]) - set(kept) == {"p0"}


def test_the_ledger_by_condition_adds_up_and_names_an_unequal_loss(tmp_path):
    table = latin_square().assign(correct=1)
    table.loc[(table["condition"] == "hard") & (table["item"] < 2), "correct"] = 0
    table.loc[3, "reading_time"] = np.nan
    results = run(experiment(tmp_path, table, exclude={"unless": {"correct": 1}}, **NO_MODELS))
    easy, hard = results.analyses[0].to_dict()["ledger_by_condition"]
    assert easy == {
        "condition": "easy",
        "n_rows_read": 48,
        "n_rows": 47,
        "ledger": [{"reason": "no reading_time", "rows": 1}],
    }
    assert (hard["n_rows"], hard["ledger"]) == (36, [{"reason": "correct is not 1", "rows": 12}])
    assert "25.0% of “hard” and 2.1% of “easy”, mostly as “correct is not 1”" in told(results)


def test_a_table_of_regions_says_which_columns_are_only_the_anchors():
    table = latin_square().assign(residual=lambda t: t["reading_time"] - 400, age=lambda t: t["item"] + 20)
    with pytest.warns(wordcost.WordcostWarning, match=r"only its anchor word's value of residual\. "):
        wordcost.measures(wordcost.Corpus.from_tables(table), regions="sentence")
