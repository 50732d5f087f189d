"""Families, smooths, means and Bayes factors as whole studies: they find what was planted, and nothing else."""

import subprocess

import numpy as np
import pytest
from designs import experiment, latin_square, run, sentences, study, told
from helpers import quiet

import wordcost
from wordcost.report.formats.refit import write_refit
from wordcost.report.methods.section import methods
from wordcost.report.sections.figures import figures
from wordcost.report.sections.tables import tables
from wordcost.report.style.prose import prose

pytestmark = quiet
MODELS = {"real": "+ x", "idle": "+ z"}
PER_WORD = "offset(log(n)) + (1 | participant)"
KEYS = {
    "lognormal": {"family": "lognormal", "weights": "n"},
    "gamma": {"family": "gamma", "dispersion": "~ n"},
    "reciprocal": {"transform": "reciprocal", "df": "kenward-roger"},
    "dispersion": {"dispersion": "~ n"},
    "poisson": {"family": "poisson", "measures": "count", "baseline": PER_WORD},
    "negative_binomial": {"family": "negative_binomial", "measures": "count", "baseline": PER_WORD},
    "ordinal": {"family": "ordinal", "measures": "rating"},
    "smooth": {"models": {"real": "+ s(x, bs = 'cr', k = 5)", "idle": "+ s(z, bs = 'cr', k = 5)"}},
}


def planted(folder, **keys):
    table, random = sentences(), np.random.default_rng(1)
    n = 1 + table["position"] % 3
    table = table.assign(
        n=n,
        reading_time=table["reading_time"] + 15 * table["x"],
        count=random.poisson(2 * n * np.exp(0.3 * table["x"])),
        rating=np.searchsorted([-1.5, 0, 1.5], random.logistic(table["x"])) + 1,
    )
    return study(folder, table, **{"models": MODELS} | keys) | {
        "measures": {"count": {"kind": "count"}, "rating": {"kind": "count"}}
    }


@pytest.mark.parametrize("name", KEYS)
def test_a_study_finds_the_planted_effect_and_no_other(tmp_path, name):
    results = run(planted(tmp_path, held_out=True, folds=2, **KEYS[name]))
    (analysis,), said = results.analyses, told(results)
    assert "“real” fits better than the baseline" in said
    assert "no reliable difference between “idle” and the baseline" in said
    assert analysis.to_dict()["held_out"][0]["p_value"] < 0.05
    assert tables(analysis._record)["tests"].rows
    assert "Holm" in " ".join(map(prose, methods(results._record)["Statistical analysis"]))
    stored = wordcost.Results.load(tmp_path / "results").analyses[0].fits["real"]
    assert stored.log_likelihood == pytest.approx(analysis.fits["real"].log_likelihood)
    if name in ("lognormal", "gamma", "reciprocal"):
        assert 12 < float(said.split("(about ")[1].split(" ms")[0]) < 18


def test_a_tested_smooth_gets_a_curve_for_each_participant(tmp_path):
    record = run(planted(tmp_path, models={"real": "+ s(x, k = 5)"})).analyses[0]._record
    assert all('s(x, participant, bs = "fs", k = 5)' in fit.formula for fit in record.paired_models)
    assert record.term_effects[0].kind == "curve" or record.effects
    smooths = tables(record)["smooths"]
    assert (smooths.records[0].term, smooths.rows[0][1]) == ("s(x)", "a curve over x")


@pytest.mark.r
@pytest.mark.parametrize("name", KEYS)
def test_the_r_script_refits_every_family(tmp_path, name):
    plain = {
        "participant_slopes": False,
        "item_slopes": False,
        "models": {"real": KEYS[name].get("models", MODELS)["real"]},
    }
    settings = planted(tmp_path, **KEYS[name] | plain)
    results = run(settings)
    write_refit(results.analyses[0]._record, results.analyses[0].table, tmp_path)
    done = subprocess.run(["Rscript", next(tmp_path.glob("*.R"))], capture_output=True, text=True, check=False)
    assert "The log-likelihoods agree" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("effect", [60, 0])
def test_an_experiment_gets_its_means_and_its_bayes_factor(tmp_path, effect):
    keys = {"means": "condition", "term_tests": True, "bayes": True, "priors": {"condition": "normal(0, 0.1)"}}
    keys |= {"models": {"hard": "+ condition"}, "contrasts": {}, "family": "lognormal"}
    results = run(experiment(tmp_path, latin_square(effect=effect, n_items=12), **keys))
    record, stored = results.analyses[0]._record, results.to_dict()["analyses"][0]
    assert stored["means"][2]["response_lower"] < -effect < stored["means"][2]["response_upper"]
    if effect:
        about = float(told(results).split("(about ")[1].split(" ms")[0])
        assert about == pytest.approx(-stored["means"][2]["response_estimate"], abs=0.6)
    assert stored["term_tests"][0]["p_value"] == pytest.approx(stored["tests"][0]["p_value"])
    assert stored["bayes"][0]["bayes_factor"] > 10 if effect else stored["bayes"][0]["bayes_factor"] < 1 / 3
    assert f"times as likely under {'“hard”' if effect else 'the baseline'} as" in told(results)
    assert {"means", "bayes"} <= set(figures(record)) & set(tables(record))


def test_means_of_a_contrast_have_its_levels_names(tmp_path):
    rows = run(experiment(tmp_path, latin_square(), means="condition")).to_dict()["analyses"][0]["means"]
    assert [row["label"] for row in rows] == ["easy", "hard", "easy - hard"]


def test_every_models_terms_are_tested(tmp_path):
    rows = run(planted(tmp_path, term_tests=True)).to_dict()["analyses"][0]["term_tests"]
    assert [(row["model"], row["term"]) for row in rows] == [("real", "x"), ("idle", "z")]
    assert "(1 + z | participant)" in rows[1]["formula"]


def test_a_cached_check_gives_its_warnings_again(tmp_path):
    settings = planted(tmp_path, models={"real": "+ x"}, bayes=True, participant_slopes=False, intervals="profile")
    for _ in range(2):
        results = run(settings)
        assert "No prior was given for x" in told(results)
    assert tables(results.analyses[0]._record)["profile_intervals"].rows


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"weights": "nn"}, "no column 'nn'"),
        ({"dispersion": "~ (1 | participant)"}, "fixed terms only"),
        ({"family": "poisson", "weights": "n"}, "takes no weights"),
        ({"df": "kenward-roger", "reml": False}, "reml = true"),
        ({"means": "group"}, "No model has the factors"),
        ({"bayes": True, "priors": {"y": "normal(0, 1)"}}, "has a term 'y'"),
        ({"bayes": True, "family": "gamma"}, "no Bayesian fit for the gamma"),
        ({"priors": {"x": "normal(0, 1)"}}, "bayes = true"),
        ({"bayes": True, "priors": {"x": "flat"}}, "flat prior"),
    ],
)
def test_mistakes_in_the_keys_are_named(tmp_path, keys, message):
    with pytest.raises(wordcost.StudyError, match=message):
        run(planted(tmp_path, **keys))


def test_the_lag_of_a_predictor_of_word_types_gets_an_intercept_by_the_earlier_type(tmp_path):
    settings = study(tmp_path, sentences(), models={"type": "+ by_type", "token": "+ x"}, spillover=1)
    analysis = run(settings | {"show_text": False}).analyses[0]
    has_it = {(fit.test, "(1 | prev1_word_form)" in fit.formula) for fit in analysis._record.paired_models}
    assert has_it == {("type", True), ("token", False)}
    assert analysis.table["prev1_word_form"].astype(str).str.startswith("[form").all()
    assert "no intercept by the word type 1 before" in told(run(settings | {"format": 1}))


def test_participants_who_lose_most_of_their_rows_are_pointed_out(tmp_path):
    table = sentences()
    settings = {"models": {"x": "+ x"}, "exclude": {"min_duration": 100}}
    assert "participants keep under" not in told(run(study(tmp_path, table, **settings)))
    table.loc[(table["participant"] == "p0") & (table["text_id"] > "t1"), "reading_time"] = 60
    assert "1 of 8 participants keep under 50% of their rows" in told(run(study(tmp_path, table, **settings)))
