"""Held-out gain, the bootstrap, power, and tests of single predictors."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import SHARED, crossed, quiet
from scipy import integrate, special, stats

import wordcost

pytestmark = quiet
RANDOM = "(1 | participant) + (1 | item)"


@pytest.mark.shared
def test_the_gain_that_wilcox_et_al_report_for_meco():
    table = pd.read_csv(SHARED / "data/reading/meco/wilcox2023_merged_en.csv.gz").query("model == 'monot_all'")
    frequencies = table[["freq", "prev_freq", "prev2_freq"]]
    table = table[(np.isfinite(frequencies) & (frequencies > 0)).all(axis=1)].dropna()
    baseline = "gaze_rt ~ freq + len + prev_freq + prev_len + prev2_freq + prev2_len"
    result = wordcost.held_out_gain(
        table, baseline, baseline + " + surp + prev_surp + prev2_surp", by=None, shuffle=False
    )
    assert result.n_units == 2077
    assert result.gain == pytest.approx(0.01147713, abs=1e-8)


def test_held_out_gain_and_its_test_by_hand():
    table, formulas = crossed(), [f"y ~ {RANDOM}", f"y ~ scale(z) + {RANDOM}"]
    totals = []
    for text in range(4):
        held, scores = table["text_id"] == text, []
        for formula in formulas:
            fit = wordcost.fit(table[~held], formula)
            unseen = fit.random.set_index("group")["sd"]["item"]
            scores.append(
                stats.norm(fit.predict(table[held]), np.hypot(fit.sigma, unseen)).logpdf(table["y"][held]).sum()
            )
        totals.append(scores[1] - scores[0])
    swapped = np.array(list(product([1, -1], repeat=4))) @ totals
    result = wordcost.held_out_gain(table, *formulas)
    assert result.gain == pytest.approx(sum(totals) / len(table), abs=1e-5)
    assert (result.p_value, result.smallest_p, result.n_folds) == (np.mean(swapped >= swapped[0]), 1 / 16, 4)


def test_held_out_probabilities_average_over_unseen_levels():
    table, formulas = crossed(n_items=12, n_participants=30), ["hit ~ 1", "hit ~ (1 | item)"]
    gain = 0
    for text in range(2):
        held = table["text_id"] == text
        fit = wordcost.fit(table[~held], formulas[1], family="binomial")
        mean, sd = fit.fixed["estimate"][0], fit.random["sd"][0]
        p = integrate.quad(lambda u, m=mean, s=sd: special.expit(m + s * u) * stats.norm.pdf(u), -9, 9)[0]
        y = table["hit"][held]
        gain += (stats.bernoulli(p).logpmf(y) - stats.bernoulli(table["hit"][~held].mean()).logpmf(y)).sum()
    assert wordcost.held_out_gain(table, *formulas, family="binomial").gain == pytest.approx(
        gain / len(table), abs=1e-4
    )


def test_a_real_effect_gains_and_cores_do_not_matter():
    table, formulas = crossed(n_items=120), [f"y ~ {RANDOM}", f"y ~ x + {RANDOM}"]
    result = wordcost.held_out_gain(table, *formulas)
    assert result.p_value == result.smallest_p == 1e-4
    assert wordcost.held_out_gain(table, *formulas, jobs=2) == result


def test_a_true_null_is_rejected_at_the_nominal_rate():
    ratio, permutation = [], []
    for seed in range(200):
        table, formulas = crossed(seed, 6, 48), ["y ~ x + (1 | item)", "y ~ x + z + (1 | item)"]
        ratio.append(wordcost.compare(wordcost.fit_all(table, formulas))["p_value"][1])
        if seed < 60:
            permutation.append(wordcost.held_out_gain(table, *formulas, folds=3).p_value)
    assert 3 <= sum(p <= 0.05 for p in ratio) <= 19
    assert sum(p <= 0.05 for p in permutation) <= 5


def test_the_bootstrap_agrees_with_the_standard_errors_and_repeats():
    fit = wordcost.fit(crossed(0, 25), "y ~ x + (x | participant)")
    table = wordcost.bootstrap(fit, n=150)
    assert table["std_error"][:2].tolist() == pytest.approx(fit.fixed["std_error"].tolist(), rel=0.2)
    assert table["estimate"][2:].tolist() == pytest.approx([*fit.random["sd"], fit.sigma])
    assert ((table["lower"] < table["estimate"]) & (table["estimate"] < table["upper"])).all()
    pd.testing.assert_frame_equal(wordcost.bootstrap(fit, n=4), wordcost.bootstrap(fit, n=4, jobs=2))


def test_the_bootstrap_test_is_the_exact_one_for_least_squares():
    small, large = wordcost.fit_all(crossed()[:12], ["y ~ x", "y ~ x + z"]).values()
    assert wordcost.bootstrap_test(small, large, n=600) == pytest.approx(large.fixed["p_value"][2], abs=0.05)
    with pytest.raises(wordcost.ModelError, match="not a special case"):
        wordcost.bootstrap_test(large, small)


@pytest.mark.parametrize("n_participants", [20, 80])
def test_power_is_what_the_normal_approximation_gives(n_participants):
    fit = wordcost.fit(crossed(0, 20), "y ~ x + (1 | participant)")
    error = fit.fixed["std_error"][1]
    result = wordcost.power(fit, {"x": 1.2 * error}, levels={"participant": n_participants}, n=200)
    assert result.power == pytest.approx(stats.norm.cdf(1.2 * np.sqrt(n_participants / 20) - 1.96), abs=0.09)
    assert [result.lower, result.upper] == pytest.approx(
        stats.binomtest(round(result.power * 200), 200).proportion_ci()
    )


def test_a_unique_contribution_drops_lags_and_interactions_too():
    table = crossed().assign(prev1_x=lambda t: t["x"].shift().fillna(0))
    full = wordcost.fit(table, f"y ~ x * z + prev1_x + {RANDOM}", reml=True)
    row = wordcost.unique_contributions(full).set_index("predictor").loc["x"]
    expected = wordcost.compare(wordcost.fit_all(table, [f"y ~ z + {RANDOM}", full.formula])).iloc[1]
    assert (row["df"], row["chi_square"]) == (3, pytest.approx(expected["chi_square"]))


def test_splines_tell_a_curve_from_a_line():
    table = crossed().assign(w=lambda t: np.random.default_rng(5).normal(size=len(t)))
    fit = wordcost.fit(table.assign(y=table["y"] + table["w"] ** 2), "y ~ x + w + (x | participant) + (1 | item)")
    result = wordcost.linearity(fit).set_index("predictor")
    assert result["df"].tolist() == [3, 3]
    assert result["p_value"]["w"] < 1e-6 < 0.05 < result["p_value"]["x"]


def test_a_rare_level_in_one_fold_is_scored_as_the_commonest_and_a_frequent_one_is_refused():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"item": np.arange(400) // 100, "x": random.normal(size=400), "tag": ["a", "a", "b", "a"] * 100}
    )
    table["y"] = table["x"] + random.normal(size=400)

    def gain(n_odd):
        odd = table.assign(tag=table["tag"].mask(table.index < n_odd, "c"))
        return wordcost.held_out_gain(odd, "y ~ tag", "y ~ tag + x", by="item", folds=4).gain

    assert gain(1) == pytest.approx(gain(0), abs=0.01)
    with pytest.raises(wordcost.ModelError, match="level 'c', which the fit never saw"):
        gain(50)
