"""Effects of condition that are predicted from the fillers, in whole studies of simulated readers."""

import numpy as np
import pandas as pd
import pytest
from helpers import MATERIAL, quiet

import wordcost
from wordcost.report.checks.prediction import PredictionSection
from wordcost.study.output.loading import read_results

pytestmark = quiet
COSTS = (6, 3)
EXTRA_BITS = 5
# Words 5 and 6 are the region, and the first has the extra bits, so all of their spill-over falls inside it.
DUE_TO_BITS = EXTRA_BITS * sum(COSTS)


def simulated(seed=0, gap=0, n_participants=24, n_items=16, n_fillers=24, noise=25):
    """Times that rise with `bits`. Hard versions have more of those on word 5, and take `gap` ms longer there too."""
    random = np.random.default_rng(seed)
    known = wordcost.read_words(MATERIAL / "texts-en.txt")["word"]
    vocabulary = known[known.str.isalpha() & known.str.islower()].unique()
    texts, position = [], np.arange(1, 10)
    for number in range(n_items + n_fillers):
        text = pd.DataFrame({"position": position, "word": random.choice(vocabulary, 9), "bits": random.gamma(4, 2, 9)})
        text = text.assign(own=random.normal(0, 5, 9), segment=1 + (position > 4) + (position > 6), number=number)
        if number >= n_items:
            texts.append(text.assign(text_id=f"filler{number}", kind="filler"))
            continue
        for condition, bits in (("easy", 0), ("hard", random.normal(EXTRA_BITS, 1))):
            version = text.assign(bits=text["bits"] + bits * (position == 5), kind="target")
            texts.append(version.assign(text_id=f"{number}{condition}", item=str(number), condition=condition))
    table = pd.concat(texts).merge(pd.DataFrame({"participant": range(n_participants)}), how="cross")
    is_hard, reader = table["condition"] == "hard", table["participant"]
    earlier = table.groupby(["participant", "text_id"])["bits"].shift(fill_value=8)
    table["reading_time"] = (
        random.normal(300, 30, n_participants)[reader]
        + random.normal(COSTS[0], 1, n_participants)[reader] * table["bits"]
        + COSTS[1] * earlier
        + 3 * table["word"].str.len()
        + gap * (is_hard & (table["position"] == 5))
        + table.pop("own")
        + random.normal(0, noise, len(table))
    )
    return table[table["condition"].isna() | (is_hard == (reader + table["number"]) % 2)]


def settings(folder, table, only="2", **analysis):
    table.to_csv(folder / "times.csv", index=False)
    keys = {"models": {"condition": "+ condition"}, "prediction": "bits", "exclude": {"unless": {"kind": "target"}}}
    return {
        "format": 2,
        "figure_formats": ["png"],
        "table_formats": ["csv"],
        "corpora": {"lab": {"format": "table", "path": str(folder / "times.csv"), "language": "en", "simulated": True}},
        "regions": {"part": {"kind": "span", "only": only}},
        "analysis": keys | analysis,
    }


def analysed(folder, table, **keys):
    wordcost.run(settings(folder, table, **keys), out=folder / "out", report=False)
    return stored(folder / "out")


def stored(folder):
    return read_results(folder / "results.json").analyses[0]


def by_kind(analysis, difference="hard − easy"):
    return {row.kind: row for row in analysis.checks["prediction"] if row.difference in ("", difference)}


def covers(row, value):
    return row.lower < value < row.upper


def test_an_effect_that_is_all_due_to_the_predictor_is_recovered(tmp_path):
    rows = by_kind(analysed(tmp_path, simulated()))
    assert covers(rows["cost"], sum(COSTS))
    assert rows["cost"].upper - rows["cost"].lower < 2
    assert all(covers(rows[kind], DUE_TO_BITS) for kind in ("observed", "predicted", "alone"))
    assert rows["predicted"].upper - rows["predicted"].lower < 16
    assert covers(rows["gap"], 0)
    assert rows["cost"].n_rows + sum(one.rows for one in rows["cost"].ledger) == 24 * 24 * 9


def test_an_effect_that_is_not_shows_its_gap_in_ms_whatever_the_transform_and_is_reported(tmp_path):
    wordcost.run(settings(tmp_path, simulated(gap=60), transform="log"), out=tmp_path / "out")
    analysis = stored(tmp_path / "out")
    rows = by_kind(analysis)
    assert covers(rows["predicted"], DUE_TO_BITS)
    assert covers(rows["gap"], 60)
    assert rows["gap"].lower > 40
    assert rows["gap"].estimate == pytest.approx(rows["observed"].estimate - rows["predicted"].estimate)
    (sentence,) = PredictionSection().findings(analysis.checks["prediction"], analysis)
    assert sentence.endswith("which is reliable.")
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert all(text in page for text in ("Predicted and observed effects", "a gap of", "van Schijndel"))
    assert list((tmp_path / "out" / "figures").glob("*prediction.png"))


def test_the_numbers_are_those_of_fits_by_hand(tmp_path):
    table = simulated(1, n_participants=12, n_fillers=12)
    analysis = analysed(tmp_path, table)
    rows = by_kind(analysis)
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
    table = simulated()
    table["segment"] = 1 + (table["position"] > 5) + (table["position"] > 6)
    assert covers(by_kind(analysed(tmp_path, table))["predicted"], EXTRA_BITS * COSTS[1])


def test_contrasts_and_a_second_factor_give_each_simple_effect(tmp_path):
    table = simulated()
    table["group"] = np.where(table["number"] % 4 < 2, "p", "q")
    table["reading_time"] += 80 * table.eval("group == 'q' and condition == 'hard' and position == 5")
    contrasts = {"ease": {"condition": {"easy": 1, "hard": -1}}}
    analysis = analysed(tmp_path, table, contrasts=contrasts, models={"both": "+ ease * group"})
    gaps = [by_kind(analysis, f"easy − hard{where}")["gap"] for where in ("", ", for p", ", for q")]
    assert [covers(gap, value) for gap, value in zip(gaps, (-40, 0, -80), strict=True)] == [True] * 3
    assert not covers(gaps[1], -40)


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
