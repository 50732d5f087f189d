"""The join, the ledger, and the models that a study fits."""

import json
import re
import tomllib

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, ledger, quiet, readings, small_study
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import wordcost
from wordcost import Column, StudyError, WordcostWarning

pytestmark = [quiet, pytest.mark.usefixtures("no_figures")]
RANDOM = "(1 | participant) + (1 | region_id)"


def analysed(folder, table=None, **analysis):
    return wordcost.run(small_study(folder, table, **analysis)).analyses[0]


def test_a_study_gives_the_fit_of_a_table_joined_by_hand(tmp_path):
    table = readings().sample(frac=0.8, random_state=0)
    words = readings().drop_duplicates(["text_id", "position"]).assign(length=lambda t: t["word"].str.len())
    before = words.assign(position=words["position"] + 1, prev1_length=words["length"])
    by_hand = table.merge(words[["text_id", "position", "length"]]).merge(
        before[["text_id", "position", "prev1_length"]]
    )
    by_hand = by_hand[~by_hand["word"].str.contains("[.,]")]
    expected = wordcost.fit(
        by_hand, "reading_time ~ length + prev1_length + (1 | participant) + (1 | text_id:position)"
    )
    analysis = analysed(tmp_path, table, baseline=RANDOM, models={"long": "+ length"}, exclude={"punctuation": True})
    assert analysis.fits["long"].log_likelihood == pytest.approx(expected.log_likelihood)
    assert analysis.fits["baseline"].n_rows == len(by_hand)
    assert ledger(analysis)["no value for prev1_length"] == (table["position"] == 1).sum()
    total = expected.contrast({"length": 1, "prev1_length": 1})
    assert analysis.effects.iloc[0][list(total)].tolist() == pytest.approx(list(total.values()), rel=1e-3)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sets(st.sampled_from(["sentence_first", "sentence_last", "punctuation", "digits"])), st.integers(200, 280))
def test_rows_read_are_rows_used_and_rows_excluded(tmp_path, flags, shortest):
    result = analysed(
        tmp_path, exclude=dict.fromkeys(flags, True) | {"min_duration": shortest, "outlier_sd": 2}
    ).to_dict()
    assert result["n_rows_read"] == len(readings()) == result["n_rows"] + sum(line["rows"] for line in result["ledger"])
    assert result["ledger"][0]["rows"] == (readings()["reading_time"] < shortest).sum()


def test_each_exclusion_counts_its_own_rows(tmp_path):
    table = readings().assign(line=lambda t: (t["position"] - 1) // 10, accuracy=1.0, blink=0)
    table.loc[table["participant"] == "p2", "accuracy"] = 0.5
    table.loc[(table["participant"] == "p3") & (table["text_id"] == "1"), "accuracy"] = 0.6
    table.loc[table.index[-3:], ["blink", "reading_time"]] = [[1, 300], [0, 5000], [0, 700]]
    people = pd.DataFrame({"participant": table["participant"].unique(), "native": [False] + [True] * 7})
    people.to_csv(tmp_path / "people.csv", index=False)
    exclude = {
        "where": {"participant": "p1"},
        "unless": {"native": True},
        "min_participant_accuracy": 0.7,
        "min_accuracy": 0.7,
    }
    study = small_study(
        tmp_path, table, exclude=exclude | {"max_duration": 2000, "blinks": True, "line_first": True, "outlier_sd": 6}
    )
    study["corpora"]["lab"]["participants"] = tmp_path / "people.csv"
    each = table[table["participant"] == "p0"]
    first_text, starts = each[each["text_id"] == "1"], each[each["position"] % 10 == 1]
    counts = list(ledger(wordcost.run(study).analyses[0]).values())
    line_starts = 5 * len(starts) - (starts["text_id"] == "1").sum() - (table["position"].iloc[-3:-1] % 10 == 1).sum()
    assert counts == [len(each), len(each), len(each), len(first_text), 1, 1, line_starts, 1]


def test_slopes_go_into_every_model_and_their_absence_is_flagged(tmp_path):
    table = readings().assign(age=lambda t: t["participant"].str[1].astype(int))
    options = {"baseline": "(1 | participant)", "models": {"long": "+ length", "old": "+ age"}}
    with pytest.warns(WordcostWarning) as caught:
        analysed(tmp_path, table, **options)
    told = re.findall(r"The model '(\w+)' has no ([a-z ]+?)(?: for|,)", " ".join(str(w.message) for w in caught))
    assert sorted(told) == [
        ("long", "intercept by region"),
        ("long", "intercept by word type"),
        ("long", "slope by participant"),
        ("old", "slope by region"),
    ]
    fits = analysed(tmp_path, table, **options, participant_slopes=True).fits
    assert {fit.formula.split(" + ", 1)[1].split("(")[1] for fit in fits.values()} == {
        "1 + length + prev1_length | participant)"
    }
    assert "prev1_age" not in fits["old"].formula


def test_each_comparison_can_have_its_own_reference_and_slopes(tmp_path):
    models = {"long": "+ length", "both": "+ length + log_frequency"}
    options = {"baseline": RANDOM, "spillover": 0, "participant_slopes": "per_comparison", "against": {"both": "long"}}
    analysis = analysed(tmp_path, models=models, held_out=True, **options)
    result = analysis.to_dict()
    for test, (fixed, added) in zip(result["tests"], [("1", "length"), ("length", "log_frequency")], strict=True):
        small, large = (
            wordcost.fit(analysis.table, f"reading_time ~ {terms} + (1 + {added} | participant) + (1 | region_id)")
            for terms in (fixed, f"{fixed} + {added}")
        )
        assert (test["df"], test["aic_gain"]) == (1, pytest.approx(small.aic - large.aic, abs=1e-3))
        effect = analysis.effects.set_index("model").loc[test["model"]]
        assert effect["std_error"] == pytest.approx(large.contrast({added: 1})["std_error"], rel=1e-3)
    assert (
        analysis.comparison["against"][1:].tolist()
        == [row["against"] for row in result["held_out"]]
        == ["baseline", "long"]
    )
    assert analysis.comparison["p_holm"][1:].tolist() == wordcost.holm([t["p_value"] for t in result["tests"]]).tolist()
    assert all("(1 | participant)" in fit.formula for fit in analysis.fits.values())
    for against, message in (({"both": "lng"}, "Did you mean 'long'"), ({"both": "both"}, "is the same as 'both'")):
        with pytest.raises(StudyError, match=message):
            analysed(tmp_path, baseline=RANDOM, models=models, against=against)


@pytest.mark.parametrize("show_text", [True, False])
def test_a_study_can_keep_to_where_a_predictor_applies_and_control_for_the_form(tmp_path, show_text):
    def articles(words):
        return words.assign(cost=words["position"] % 9, applies=words["word"].str.lower().isin(["the", "a", "and"]))

    wordcost.register_predictor(
        "few", articles, columns=[Column(name="cost", applies="applies"), Column(name="applies")]
    )
    options = {"baseline": f"word_form + {RANDOM}", "exclude": {"unless": {"my_applies": True}}, "spillover": 0}
    study = small_study(tmp_path, models={"cost": "+ my_cost"}, **options)
    (analysis,) = wordcost.run(study | {"predictors": {"my": {"kind": "few"}}, "show_text": show_text}).analyses
    assert len(analysis.table) == articles(readings())["applies"].sum()
    forms = ["and", "the"] if show_text else ["[form 2]", "[form 3]"]
    assert analysis.fits["cost"].fixed["term"][1:].tolist() == [*(f"word_form{form}" for form in forms), "my_cost"]
    assert "my_applies" not in analysis.fits["cost"].formula


def test_a_predictor_that_applies_to_some_words_loses_no_rows(tmp_path):
    def long_words(words, least=6):
        is_long = words["word"].str.len() >= least
        cost = words["position"].where(is_long & (words["word"] != "harbour"))
        return words.assign(cost=cost, is_long=is_long)[::-1]

    wordcost.register_predictor(
        "long", long_words, columns=[Column(name="cost", applies="is_long"), Column(name="is_long")]
    )
    study = small_study(tmp_path, spillover=0, models={"cost": "+ my_cost"}) | {"predictors": {"my": {"kind": "long"}}}
    (analysis,) = wordcost.run(study).analyses
    assert ledger(analysis) == {"no value for my_cost": 8}
    assert analysis.table["my_cost"].eq(analysis.table["position"] * analysis.table["my_is_long"]).all()
    assert all("my_is_long" in fit.formula for fit in analysis.fits.values())


def test_corpora_stay_apart_and_p_values_are_corrected_over_all(tmp_path):
    wordcost.register_corpus("simulated", lambda seed: wordcost.Corpus.from_tables(readings(seed), simulated=True))
    study = small_study(tmp_path, baseline=RANDOM, models={"long": "+ length"})
    study["corpora"]["other"] = {"name": "simulated", "seed": 1, "analysis": {"transform": "log"}}
    raw, logged = (analysis.to_dict() for analysis in wordcost.run(study).analyses)
    assert (raw["transform"], logged["models"][0]["formula"][:17]) == ("none", "log(reading_time)")
    tests = [raw["comparison"][1], logged["comparison"][1]]
    assert [test["p_holm"] for test in tests] == wordcost.holm([test["p_value"] for test in tests]).tolist()


def test_skipping_is_binomial_and_keeps_the_rows_with_no_duration(tmp_path):
    table = readings().rename(columns={"reading_time": "first_pass"})
    table.loc[np.random.default_rng(0).random(len(table)) < 1 / table["word"].str.len(), "first_pass"] = 0
    study = small_study(tmp_path, table, measures=["first_pass", "skipped"], exclude={"min_duration": 80})
    times, skips = wordcost.run(study).analyses
    assert (len(times.table), len(skips.table)) == ((table["first_pass"] > 0).sum(), len(table))
    assert skips.fits["baseline"].family == "binomial"
    assert skips.fits["baseline"].contrast({"length": 1})["upper"] < 0


def test_a_column_that_means_two_things_is_refused(tmp_path):
    table = readings()
    assert analysed(tmp_path, table.assign(length=table["word"].str.len())).table["length"].max() > 5
    with pytest.raises(StudyError, match="'length' is a column of the predictors and of the readings"):
        analysed(tmp_path, table.assign(length=table["word"].str.strip(".,").str.len()))


@pytest.mark.parametrize("engine", ["statsmodels", pytest.param("pymer4", marks=pytest.mark.r)])
def test_every_further_check_reaches_the_results_and_the_report(tmp_path, engine):
    checks = {
        "held_out": True,
        "held_out_unit": "sentence",
        "unique_contributions": True,
        "linearity": True,
        "bootstrap": True,
    }
    options = {
        "baseline": "(1 | participant)",
        "models": {"long": "+ length"},
        "power": {"length": 5},
        "simulations": 20,
    }
    analysis = analysed(tmp_path, **checks, **options, check_engine=engine)
    result = json.loads((tmp_path / "results/results.json").read_text("utf-8"))["analyses"][0]
    rows = analysis.table.assign(
        unit=analysis.table["text_id"].astype(str) + "." + analysis.table["sentence"].astype(str)
    )
    expected = wordcost.held_out_gain(rows, *(fit.formula for fit in analysis.fits.values()), by="unit")
    assert result["held_out"][0]["gain"] == pytest.approx(expected.gain)
    assert result["unique_contributions"][0]["chi_square"] == pytest.approx(result["tests"][0]["chi_square"])
    assert (result["linearity"][0]["df"], result["power"][0]["power"], len(result["bootstrap"])) == (6, 1, 5)
    assert (result["engine_check"][0]["engine"], result["engine_check"][0]["agrees"]) == (engine, True)
    page = (tmp_path / "results/report.html").read_text("utf-8")
    for heading in (
        "Held-out gain",
        "Unique contributions",
        "Are the effects linear?",
        "Parametric bootstrap",
        "Power",
        "Second engine",
    ):
        assert f"<summary>{heading}</summary>" in page


def test_a_second_engine_that_refuses_costs_no_results(tmp_path):
    result = analysed(tmp_path, participant_slopes=True, check_engine="statsmodels").to_dict()
    assert result["engine_check"] == []
    assert "cannot express" in result["notes"][0]


@pytest.mark.neural
@pytest.mark.hub
@pytest.mark.shared
def test_the_ucl_check(tmp_path):
    study = {
        "corpora": {"ucl": {"name": "ucl-eyetracking"}},
        "predictors": {"gpt2": {"kind": "language-model", "model": "openai-community/gpt2"}},
        "analysis": {
            "baseline": f"length * log_frequency + prev1_length * prev1_log_frequency + sentence_position + {RANDOM}",
            "models": {"surprisal": "+ gpt2_surprisal"},
        },
    }
    (analysis,) = wordcost.run(study, out=tmp_path).analyses
    assert (analysis.ledger["rows"].tolist(), len(analysis.table)) == ([28_039, 4535, 6865, 1187], 40_483)
    assert analysis.comparison["log_likelihood"].tolist() == pytest.approx([-248121.22, -248061.97], abs=0.01)
    assert analysis.fits["surprisal"].fixed["estimate"][[6, 7]].tolist() == pytest.approx([1.968, 2.682], abs=0.001)
    assert analysis.comparison["delta_aic"][0] == pytest.approx(114.5, abs=0.05)
    study["analysis"]["participant_slopes"] = True
    (with_slopes,) = wordcost.run(study, out=tmp_path, report=False).analyses
    assert with_slopes.comparison["delta_aic"][0] == pytest.approx(64.0, abs=0.05)


@pytest.mark.neural
@pytest.mark.hub
@pytest.mark.shared
def test_the_committed_report_is_what_the_study_gives(tmp_path, no_figures):
    study = tomllib.loads((ROOT / "analyses" / "ucl" / "study.toml").read_text("utf-8"))
    study["analysis"] |= {"held_out": False, "linearity": False}  # Slow, and not compared here.
    found = wordcost.run(study, out=tmp_path).to_dict()["analyses"]
    stored = wordcost.Results.load(ROOT / "reports" / "ucl").to_dict()["analyses"]
    assert [analysis["ledger"] for analysis in found] == [analysis["ledger"] for analysis in stored]
    gains = [[analysis["tests"][0]["aic_gain"] for analysis in side] for side in (found, stored)]
    assert gains[0] == pytest.approx(gains[1], abs=0.02)
