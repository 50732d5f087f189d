"""The defaults that format 2 brought, and the warnings of format 1, which keeps its own."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from designs import critical, experiment, latin_square, only, run, sentences, study, told
from helpers import quiet
from scipy import stats

pytestmark = quiet
BY_REGION = "(1 | participant) + (1 | region_id)"


@pytest.mark.parametrize(
    ("name", "unit", "group", "called"),
    [("by_type", "word", "word_form", "word type"), ("by_sentence", "text_id", "text_id", "text")],
)
def test_what_is_constant_in_a_unit_is_tested_against_those_units(tmp_path, name, unit, group, called):
    """The units differ by 30 ms of their own, and the truth is a regression on their means."""
    table = sentences(1, n_texts=15, n_words=12)
    codes = table.groupby(unit).ngroup()
    table["reading_time"] += np.random.default_rng(0).normal(0, 30, 15)[codes]
    means = smf.ols(f"reading_time ~ {name}", table.groupby(unit)[["reading_time", name]].mean()).fit()
    old, new = (run(study(tmp_path, table, f, baseline=BY_REGION, models={"m": f"+ {name}"})) for f in (1, 2))
    assert f"no intercept by {called}, which overstates the evidence. Add (1 | {group}), or set format = 2" in told(old)
    assert old.analyses[0].effects["std_error"][0] < means.bse[name] / 2
    assert "overstates" not in told(new)
    assert f"(1 | {group})" in new.analyses[0].fits["baseline"].formula
    assert new.analyses[0].effects["std_error"][0] == pytest.approx(means.bse[name], rel=0.05)


def test_a_sentence_of_a_longer_text_gets_its_own_intercept(tmp_path):
    table = sentences().assign(sentence=lambda t: t["text_id"].str[1:].astype(int) + 1, text_id="story")
    table["position"] += 6 * (table["sentence"] - 1)
    assert "(1 | sentence_id)" in only(study(tmp_path, table, models={"m": "+ by_sentence"}))["models"][0]["formula"]


def test_a_latin_square_is_tested_with_slopes_by_participant_and_item(tmp_path):
    """In a balanced design, the effect's variance follows from those of the participants' and the items' effects."""
    table = latin_square(n_participants=16, n_items=12, effect=0)
    old, new = (run(experiment(tmp_path, table, format)) for format in (1, 2))
    assert old.analyses[0].tested_fits["hard"].formula.endswith("hard + (1 | participant) + (1 | item)")
    assert "no slope by participant for hard" in told(old)
    assert "no slope by item for hard" in told(old)
    fit = new.analyses[0].tested_fits["hard"]
    assert fit.formula.endswith("hard + (1 + hard | participant) + (1 + hard | item)")
    slopes = fit.random.query("term == 'hard'")
    variance = (slopes["sd"] ** 2 / slopes["n_levels"]).sum() + fit.sigma**2 / critical(table).ngroups
    assert new.analyses[0].effects["std_error"][0] == pytest.approx(variance**0.5, rel=0.01)
    assert old.analyses[0].effects["std_error"][0] < 0.7 * variance**0.5


def test_power_allows_for_the_other_tests_from_format_2_on(tmp_path):
    """With no random effects the test is Student's, whose power is known."""
    table, models = sentences(n_participants=2), {"x": "+ x", "z": "+ z", "type": "+ by_type"}
    plain = {"participant_slopes": False, "item_slopes": False, "add_intercepts": False}
    options = {"baseline": "participant", "models": models, "power": {"x": 4.5}, "simulations": 200} | plain
    error = smf.ols("reading_time ~ participant + x", table).fit().bse["x"]
    for format, alpha in ((1, 0.05), (2, 0.05 / 3)):
        analysis = only(study(tmp_path, table, format, **options))
        (row,) = analysis["power"]
        assert row["alpha"] == pytest.approx(alpha)
        assert row["lower"] < stats.nct.sf(stats.t.isf(alpha / 2, 117), 117, 4.5 / error) < row["upper"]
        assert any("Power is for an uncorrected test" in note for note in analysis["notes"]) == (format == 1)


def test_a_difference_between_twelve_participants_is_students_t_test(tmp_path):
    table = sentences(n_participants=12, n_texts=2).assign(group=lambda t: t["participant"].str[1:].astype(int) % 2)
    means = table.groupby(["group", "participant"])["reading_time"].mean()
    student = stats.ttest_ind(means[1], means[0])
    options = {"models": {"m": "+ group"}, "item_slopes": False}
    old, new = (run(study(tmp_path, table, format, **options)) for format in (1, 2))
    assert "With 12 participants, tests by maximum likelihood overstate the evidence. Set format = 2" in told(old)
    assert old.analyses[0].comparison["p_value"].min() < student.pvalue
    (test,) = new.analyses[0].to_dict()["tests"]
    expected = (student.statistic**2, 10, student.pvalue)
    assert (test["statistic"], test["df_denominator"], test["p_value"]) == pytest.approx(expected, rel=1e-3)
    interval = new.analyses[0].effects.iloc[0][["lower", "upper"]].tolist()
    assert interval == pytest.approx(list(student.confidence_interval()), rel=1e-3)
    assert f"F(1, 10.0) = {student.statistic**2:.1f}" in told(new)


def test_a_yes_or_no_under_the_users_own_name_has_its_own_family(tmp_path):
    table = sentences().assign(right=lambda t: (np.random.default_rng(0).logistic(t["x"]) > 0).astype(int))
    plain = {"participant_slopes": False, "item_slopes": False, "add_intercepts": False}
    options = {"measures": ["right", "reading_time"], "baseline": "1", "models": {"x": "+ x"}} | plain
    old, new = (run(study(tmp_path, table, format, **options)) for format in (1, 2))
    declared = run(study(tmp_path, table, 1, **options) | {"measures": {"right": {"kind": "yes_no"}}})
    assert "right holds only 0 and 1, and is fitted as if it were a normal quantity" in told(old)
    assert old.analyses[0].effects["estimate"][0] == pytest.approx(smf.ols("right ~ x", table).fit().params["x"])
    logit = smf.logit("right ~ x", table).fit(disp=0).params["x"]
    for results in (new, declared):
        assert [analysis.fits["x"].family for analysis in results.analyses] == ["binomial", "gaussian"]
        assert results.analyses[0].effects["estimate"][0] == pytest.approx(logit, rel=1e-4)
        assert "holds only 0 and 1" not in told(results)
