"""What the report says of rival models, and of a contrast."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from designs import critical, experiment, latin_square, run, sentences, study, told
from helpers import quiet
from scipy import stats

import wordcost
from wordcost.report.sections.cautions import which_fits

pytestmark = quiet
RIVALS = {"models": {"x": "+ x", "z": "+ z"}}


def planted(x, z):
    table = sentences(2, n_texts=12)
    return table.assign(reading_time=table["reading_time"] + x * table["x"] + z * table["z"])


@pytest.mark.parametrize("format", [1, 2])
def test_equally_good_predictors_cannot_be_told_apart_whatever_their_aics(tmp_path, format):
    results = run(study(tmp_path, planted(15, 15), format, **RIVALS))
    assert sorted(results.analyses[0].comparison["delta_aic"])[1] > 2
    assert "cannot be told apart" in told(results).splitlines()[0]
    assert "fits best" not in told(results)


@pytest.mark.parametrize("format", [1, 2])
def test_a_better_predictor_wins_its_paired_test(tmp_path, format):
    said = told(run(study(tmp_path, planted(30, 5), format, **RIVALS))).splitlines()[0]
    assert said.startswith("“x” fits best")
    assert said.endswith("A paired test confirms its lead over “z”.")


def test_the_paired_test_is_vuongs_with_errors_clustered_by_participant_and_sentence(tmp_path, no_figures):
    table = planted(30, 20).assign(word=lambda t: np.where(t["position"] % 2, "odd", "even"))
    results = wordcost.run(study(tmp_path, table, 1, baseline="1", against={"x": "z"}, **RIVALS))
    fits = [smf.ols(f"reading_time ~ {name}", table).fit() for name in "xz"]
    one, other = (stats.norm.logpdf(fit.resid, 0, fit.scale**0.5) for fit in fits)
    groups = np.column_stack([table.groupby(unit).ngroup() for unit in ("participant", "text_id")])
    mean = smf.ols("gain ~ 1", table.assign(gain=one - other)).fit(
        cov_type="cluster", cov_kwds={"groups": groups}, use_t=True
    )
    (rival,) = results.analyses[0].to_dict()["rivals"]
    expected = [mean.params.iloc[0], mean.bse.iloc[0], *mean.conf_int().iloc[0], mean.pvalues.iloc[0]]
    assert [rival[key] for key in ("gain", "std_error", "lower", "upper", "p_value")] == pytest.approx(expected, 1e-3)
    assert f"a gain of {1000 * rival['gain']:.3g} nats in 1,000 rows, 95% CI" in told(results)
    assert "clustered by participant and sentence" in (results.folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize(("hard", "easy"), [(1, -1), (0.5, -0.5), (0, 1)])
def test_a_contrast_is_told_as_the_difference_between_conditions_with_its_coding(tmp_path, format, hard, easy):
    table = latin_square()
    means = critical(table)["reading_time"].sum().groupby("condition").mean()
    contrasts = {"hard": {"condition": {"hard": hard, "easy": easy}}}
    said = told(run(experiment(tmp_path, table, format, contrasts=contrasts)))
    (low, lower), (high, higher) = sorted([(hard, "hard"), (easy, "easy")])
    size = f"{means[higher] - means[lower]:.1f}".replace("-", "−")
    assert f"{higher} (coded {high:+g}) less {lower} (coded {low:+g}), is {size} ms".replace("-", "−") in said


def test_the_methods_say_that_a_regions_time_is_a_sum(tmp_path, no_figures):
    results = wordcost.run(experiment(tmp_path, latin_square()))
    assert "from the sum over each region's words" in (results.folder / "methods" / "methods.md").read_text("utf-8")
    assert run(study(tmp_path, sentences(), models={"x": "+ x"})).analyses[0].to_dict()["measure_combine"] is None


def test_a_singular_refit_goes_by_its_test(tmp_path):
    record = run(study(tmp_path, sentences(), models={"x": "+ x"})).analyses[0]._record
    refit = next(fit for fit in record.paired_models if fit.name == "baseline")
    assert which_fits(record, lambda fit: fit is refit) == "A fit in a test of “x”"
    assert which_fits(record, lambda fit: fit is record.models[0]) == "A fit of the baseline"
