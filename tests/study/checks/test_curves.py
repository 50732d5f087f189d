"""Shapes, kernels and perplexities, in whole studies."""

import numpy as np
import pandas as pd
import pytest
from designs import only, run, sentences, study, told
from helpers import quiet

import wordcost
from wordcost.study.spec.file import load_study

pytestmark = quiet
PLAIN = {"add_intercepts": False, "participant_slopes": False}


def with_cost(cost):
    table = sentences(n_participants=10, n_texts=30)
    table = table.assign(x=4 * table["x"].abs())
    return table.assign(reading_time=table["reading_time"] + cost(table["x"]))


def test_a_square_is_told_from_a_line(tmp_path):
    results = run(study(tmp_path, with_cost(np.square), models={"x": "+ x"}, shape=True, folds=3, **PLAIN))
    (shape,) = results.to_dict()["analyses"][0]["shape"]
    curve = pd.DataFrame(shape["curve"])
    assert max(shape["gains"], key=lambda gain: gain["gain"])["shape"] == "power 2"
    assert curve["estimate"].to_numpy() == pytest.approx(curve["x"] ** 2 - curve["x"][0] ** 2, abs=6)
    assert "The effect of x bends" in told(results)
    assert results.analyses[0].figures["shape"].draw()


def test_a_line_in_milliseconds_is_a_line_though_the_study_takes_logarithms(tmp_path):
    table = with_cost(lambda x: 60 * x)
    results = run(study(tmp_path, table, models={"x": "+ x"}, shape=True, folds=3, transform="log", **PLAIN))
    (shape,) = results.to_dict()["analyses"][0]["shape"]
    assert shape["p_value"] > 0.05
    assert all(gain["upper"] < 0 for gain in shape["gains"] if gain["shape"] != "smooth")


def test_a_controls_bend_does_not_pass_for_the_predictors(tmp_path):
    table = sentences(n_participants=10, n_texts=40)
    table = table.assign(x=table["z"] + 0.4 * table["x"], reading_time=table["reading_time"] + 15 * table["z"] ** 2)
    keys = {"baseline": "z + (1 | participant)", "models": {"x": "+ x"}, "shape": True, "folds": 3}
    assert only(study(tmp_path, table, **keys, **PLAIN))["shape"][0]["p_value"] > 0.05


def paced(n_participants=12, drift=0):
    """x acts through 20 exp(-2 d), and z not at all. Each time depends on when the earlier words began."""
    table = sentences(n_participants=n_participants, n_texts=12, n_words=30)
    x, times = (table[name].to_numpy().reshape(-1, 30).copy() for name in ("x", "reading_time"))
    times += np.random.default_rng(0).uniform(0, drift, (len(times), 1))
    for i in range(30):
        delays = np.cumsum(times[:, :i][:, ::-1], axis=1)[:, ::-1] / 1000
        times[:, i] += 20 * x[:, i] + (20 * x[:, :i] * np.exp(-2 * delays)).sum(axis=1)
    return table.assign(reading_time=times.ravel())


def kernels_of(settings):
    return {row["predictor"]: row for row in only(settings)["kernels"]}


def assert_is_planted(kernels):
    kernel = pd.DataFrame(kernels["x"]["kernel"]).query("delay == 0 or delay > 0.3")
    assert kernel["estimate"].to_numpy() == pytest.approx(20 * np.exp(-2 * kernel["delay"].to_numpy()), abs=1.5)
    assert kernels["x"]["p_holm"] < 1e-4
    assert kernels["z"]["p_value"] > 0.05


def test_a_planted_kernel_is_recovered_though_words_are_excluded_and_rows_out_of_order(tmp_path):
    table = paced().sample(frac=1, random_state=0).assign(odd=lambda rows: rows["position"] % 2)
    keys = {"models": {"both": "+ x + z"}, "kernels": True, "exclude": {"where": {"odd": 1}}, "spillover": 1}
    settings = study(tmp_path, table, **keys, **PLAIN)
    assert_is_planted(kernels := kernels_of(settings))
    assert (kernels["x"]["n_responses"], kernels["x"]["n_cuts"]) == (len(table) / 2, 0)
    assert kernels["x"]["area"]["estimate"] == pytest.approx(10, abs=1.5)
    assert run(settings).analyses[0].figures["kernels"].draw()


def test_changes_in_a_readers_speed_do_not_take_up_the_kernels_tail(tmp_path):
    found = kernels_of(study(tmp_path, paced(60, drift=150), models={"x": "+ x"}, kernels=True, **PLAIN))["x"]
    assert found["area"]["lower"] < 10 * (1 - np.exp(-2 * found["seconds"])) < found["area"]["upper"] < 15


def test_fixations_are_events_in_the_order_in_which_they_happened(tmp_path):
    table = paced()
    backwards = table.assign(position=31 - table["position"] + (table["position"] % 2) * -2 + 1)
    words = backwards[["text_id", "position", "word", "x", "z"]].drop_duplicates()
    fixations = backwards.rename(columns={"reading_time": "duration"})[
        ["participant", "text_id", "position", "duration"]
    ]
    wordcost.register_corpus("gazes", lambda: wordcost.Corpus.from_tables(fixations=fixations, words=words))
    settings = study(tmp_path, table, measures="total", models={"both": "+ x + z"}, kernels=True, **PLAIN)
    assert_is_planted(kernels := kernels_of(settings | {"corpora": {"lab": {"name": "gazes"}}}))
    assert kernels["x"]["events"] == "fixations"


def test_a_missing_time_cuts_the_history(tmp_path):
    table = paced()
    table.loc[(table["position"] == 10) & (table["participant"] == "p0"), "reading_time"] = np.nan
    assert kernels_of(study(tmp_path, table, models={"x": "+ x"}, kernels=True, **PLAIN))["x"]["n_cuts"] == 12


def test_measures_of_words_have_no_onsets(tmp_path):
    table = sentences().rename(columns={"reading_time": "first_pass"})
    with pytest.raises(wordcost.StudyError, match="when each word was read"):
        run(study(tmp_path, table, models={"x": "+ x"}, kernels=True))


def test_perplexity_is_two_to_the_mean_surprisal(tmp_path):
    table = with_cost(lambda x: 5 * x).assign(z=lambda rows: 6 + rows["z"])
    results = run(study(tmp_path, table, models={"a": "+ x", "b": "+ z"}, perplexity=["x", "z"], **PLAIN))
    good, bad = results.to_dict()["analyses"][0]["perplexity"]
    assert [good["perplexity"], bad["perplexity"]] == pytest.approx([2 ** table["x"].mean(), 2 ** table["z"].mean()])
    assert good["gain"] > 0.05 > bad["gain"]
    assert results.analyses[0].figures["perplexity"].draw()


def test_a_list_of_language_models_stands_for_their_predictors_and_models(tmp_path):
    settings = study(tmp_path, sentences(), models={"x": "+ x"})
    settings["corpora"]["other"] = settings["corpora"]["lab"] | {"predictors": {"gpt2": False}}
    listed = {"models": ["openai-community/gpt2", "EleutherAI/pythia-70m"], "context": "sentence"}
    lab, other = load_study(settings | {"language_models": listed}).sections
    assert lab.analysis.models == {"x": "+ x", "gpt2": "+ gpt2_surprisal", "pythia-70m": "+ pythia_70m_surprisal"}
    assert {one.context for one in lab.predictors.values()} == {"sentence"}
    assert [check.perplexity for check in other.checks if hasattr(check, "perplexity")] == [["pythia_70m_surprisal"]]
    with pytest.raises(wordcost.StudyError, match="would be called gpt2"):
        load_study(settings | {"language_models": ["gpt2", "mine/gpt2"]})
