"""Effects of condition that are predicted from the fillers, in whole studies of simulated readers."""

import tomllib

import numpy as np
import pytest
from garden_paths import COSTS, DUE_TO_BITS, EXTRA_BITS, analysed, by_kind, covers, settings, simulated, stored
from helpers import MATERIAL, ROOT, SHARED, quiet

import wordcost
from wordcost.report.checks.prediction import PredictionSection

pytestmark = quiet
SMALL = {"n_participants": 8, "n_items": 8, "n_fillers": 12}
TWO = {"condition": ["easy", "hard"]}


def test_a_planted_gap_is_found_in_ms_whatever_the_transform_and_is_reported(tmp_path):
    table = simulated(gap=60).replace({"condition": {"hard": "$hard$ <b>"}})
    study = settings(tmp_path, table, factors={"condition": ["easy", "$hard$ <b>"]}, transform="log")
    wordcost.run(study, out=tmp_path / "out")
    analysis = stored(tmp_path / "out")
    rows = by_kind(analysis, "$hard$ <b> − easy")
    assert covers(rows["predicted"], DUE_TO_BITS)
    assert rows["cost"].upper - rows["cost"].lower < 2
    assert rows["predicted"].upper - rows["predicted"].lower < 16
    assert covers(rows["gap"], 60)
    assert rows["gap"].lower > 40
    assert rows["gap"].estimate == pytest.approx(rows["observed"].estimate - rows["predicted"].estimate)
    (sentence,) = PredictionSection().findings(analysis.checks["prediction"], analysis)
    assert sentence.endswith("which is reliable.")
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert all(text in page for text in ("Predicted and observed effects", "a gap of", "van Schijndel"))
    assert "$hard$ <b>" not in page
    (figure,) = (tmp_path / "out" / "figures").glob("*prediction.svg")
    assert "$hard$ &lt;b&gt; − easy" in figure.read_text("utf-8")


def test_an_effect_that_is_all_predictable_has_no_gap_and_the_numbers_of_fits_by_hand(tmp_path):
    table = simulated(1, n_participants=12, n_fillers=12)
    analysis = analysed(tmp_path, table)
    rows = by_kind(analysis)
    truth = {"cost": sum(COSTS), "gap": 0} | dict.fromkeys(["observed", "predicted", "alone"], DUE_TO_BITS)
    assert [kind for kind, value in truth.items() if not covers(rows[kind], value)] == []
    assert rows["cost"].n_rows + sum(one.rows for one in rows["cost"].ledger) == 12 * 12 * 9
    words = wordcost.score(table.drop_duplicates(["text_id", "position"])[["text_id", "position", "word", "bits"]])
    words = words.join(words.groupby("text_id")[["bits", "length", "log_frequency"]].shift().add_prefix("prev1_"))
    table = table.drop(columns=["word", "bits"]).merge(words, on=["text_id", "position"])
    table = table.assign(region_id=table["text_id"] + table["position"].astype("str"), word_form=table["word"])
    fit = wordcost.fit(table.query("kind == 'filler' and position > 1"), rows["cost"].formula, reml=True)
    assert rows["cost"].lower == pytest.approx(fit.contrast({"bits": 1, "prev1_bits": 1})["lower"], rel=1e-3)
    targets = table.query("kind == 'target' and segment == 2").drop_duplicates("region_id")
    sums = fit.predict(targets, random=False).groupby([targets["item"], targets["condition"]]).sum().unstack()
    differences = sums["hard"] - sums["easy"]
    assert rows["predicted"].estimate == pytest.approx(differences.mean(), rel=1e-4)
    assert differences.sem() < rows["predicted"].std_error
    (own,) = analysis.differences
    assert (rows["observed"].lower, rows["observed"].upper) == pytest.approx((own.lower, own.upper), rel=1e-3)


def test_spill_over_is_predicted_in_the_region_after(tmp_path):
    table = simulated(**SMALL)
    table["segment"] = 1 + (table["position"] > 5) + (table["position"] > 6)
    assert covers(by_kind(analysed(tmp_path, table))["predicted"], EXTRA_BITS * COSTS[1])


def test_contrasts_and_a_second_factor_give_each_simple_effect(tmp_path):
    table = simulated(n_participants=12, n_fillers=12)
    table["group"] = np.where(table["number"] % 4 < 2, "p", "q")
    table["reading_time"] += 80 * table.eval("group == 'q' and condition == 'hard' and position == 5")
    contrasts = {"ease": {"condition": {"easy": 1, "hard": -1}}}
    analysis = analysed(tmp_path, table, contrasts=contrasts, models={"both": "+ ease * group"})
    gaps = [by_kind(analysis, f"easy − hard{where}")["gap"] for where in ("", ", for p", ", for q")]
    assert [covers(gap, value) for gap, value in zip(gaps, (-40, 0, -80), strict=True)] == [True] * 3
    assert not covers(gaps[1], -40)


def test_a_design_gives_its_main_effects_simple_effects_and_interaction(tmp_path):
    table = simulated(gap=80, n_fillers=12, contexts="pq").drop(columns="condition")
    factors = {"hard": {"ease": {"no": "easy", "yes": "hard"}}, "late": {"context": {"no": "p", "yes": "q"}}}
    analysis = analysed(tmp_path, table, factors=factors)
    expected = {
        "hard yes − hard no": (DUE_TO_BITS, 40),
        "hard yes − hard no, for late no": (DUE_TO_BITS, 0),
        "hard yes − hard no, for late yes": (DUE_TO_BITS, 80),
        "late yes − late no": (0, 40),
        "late yes − late no, for hard no": (0, 0),
        "late yes − late no, for hard yes": (0, 80),
        "(hard yes − hard no) × (late yes − late no)": (0, 80),
    }
    assert [row.difference for row in analysis.checks["prediction"] if row.kind == "gap"] == list(expected)
    for difference, (predicted, gap) in expected.items():
        rows = by_kind(analysis, difference)
        assert (rows["predicted"].estimate, rows["gap"].estimate) == pytest.approx((predicted, gap), abs=15)
    interaction = analysis.factorial.differences[-1]
    assert (rows["observed"].lower, rows["observed"].upper) == pytest.approx(
        (interaction.lower, interaction.upper), rel=1e-3
    )


def test_residual_times_change_nothing_since_length_is_part_of_the_prediction(tmp_path):
    table = simulated(**SMALL)
    table.loc[(table["condition"] == "hard") & (table["position"] == 5), "word"] = "extraordinarily"
    plain, residual = (analysed(tmp_path, table, factors=TWO, residual_times=wanted) for wanted in (False, True))
    assert residual.factorial.differences[0].estimate != pytest.approx(plain.factorial.differences[0].estimate, abs=5)
    assert by_kind(residual)["gap"] == by_kind(plain)["gap"]


def test_only_the_analysed_participants_fillers_count_and_never_practice(tmp_path):
    table = simulated(**SMALL | {"n_participants": 10}).fillna({"condition": "Filler-a"})
    table = table.assign(group=(table["participant"] // 4).map({0: "young", 1: "old", 2: "pilot"}))
    table.loc[table["number"] == 8, "condition"] = "practice"
    analysis = analysed(tmp_path, table, factors=TWO | {"group": ["young", "old"]})
    cost = by_kind(analysis)["cost"]
    assert (cost.n_texts, cost.n_rows) == (11, 11 * 8 * 8)
    assert {one.reason: one.rows for one in cost.ledger}["participant is not in the analysis"] == 11 * 2 * 8
    assert any("pools over group" in note for note in analysis.notes)


def test_fillers_can_be_named_and_keep_the_exclusions_that_are_not_about_items(tmp_path):
    table = simulated(n_participants=8, n_fillers=12).fillna({"condition": "none"})
    table.loc[table["number"] == 16, "kind"] = "practice"
    exclude = {"unless": {"kind": "target"}, "where": {"participant": "0"}}
    cost = by_kind(analysed(tmp_path, table, fillers={"kind": "filler"}, exclude=exclude))["cost"]
    assert (cost.n_texts, cost.n_rows) == (11, 11 * 7 * 8)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"prediction": "bit"}, "Did you mean 'bits'"),
        ({"prediction": "kind"}, "not a number for each word"),
        ({"fillers": {"kind": "filer"}}, "Did you mean 'filler'"),
        ({"fillers": {"kind": "filler", "condition": "easy"}}, "has no fillers"),
        ({"prediction": [], "fillers": {"kind": "filler"}}, "fillers is for prediction"),
    ],
)
def test_wrong_keys_stop_the_study(tmp_path, keys, message):
    with pytest.raises(wordcost.StudyError, match=message):
        analysed(tmp_path, simulated(n_participants=4, n_fillers=4), **keys)


@pytest.mark.parametrize(
    ("keys", "note"), [({"only": "1"}, "no earlier words"), ({"fillers": {"kind": "target"}}, "among the analysed")]
)
def test_what_cannot_be_predicted_is_a_note(tmp_path, keys, note):
    analysis = analysed(tmp_path, simulated(n_participants=6, n_fillers=6), **keys)
    assert analysis.checks["prediction"] == []
    assert any(note in one for one in analysis.notes)


def garden_path(folder, spillover=3, **changes):
    """The shipped study, on the raw results of Prasad's laboratory group."""
    study = tomllib.loads((ROOT / "analyses/garden-path/study.toml").read_text("utf-8")) | changes
    study["corpora"]["experiment"]["path"] = str(SHARED / "data/experiments/ibex-prasad/sona_lab_raw_results.txt.gz")
    study["analysis"]["spillover"] = spillover
    wordcost.run(study, out=folder / "out", report=False)
    return by_kind(stored(folder / "out"), "reduced − unreduced")


@pytest.mark.shared
def test_the_shipped_study_reads_raw_results(tmp_path):
    bigrams = {"kind": "ngram", "train": str(MATERIAL / "training-en.txt"), "order": 2}
    rows = garden_path(tmp_path, 0, predictors={"gpt2": bigrams})
    assert rows["cost"].n_texts == 32
    assert rows["cost"].n_rows + sum(one.rows for one in rows["cost"].ledger) == 8904
    # Over the 15 items that have all three words, the plain means differ by 305 ms.
    assert rows["observed"].estimate == pytest.approx(305, abs=15)


@pytest.mark.shared
@pytest.mark.neural
@pytest.mark.hub
def test_gpt2_underpredicts_prasads_garden_path_effect(tmp_path):
    rows = garden_path(tmp_path)
    assert rows["cost"].lower > 0
    assert rows["alone"].lower > 0
    assert rows["gap"].lower > 100
