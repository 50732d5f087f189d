"""Regions in a study, and designed experiments."""

import numpy as np
import pandas as pd
import pytest
from helpers import ledger, quiet, readings, small_study

import wordcost
from wordcost import Column, StudyError

pytestmark = [quiet, pytest.mark.usefixtures("no_figures")]
RULES = ["sum", "mean", "min", "max", "first", "last", "anchor"]
BASELINE = "length + (1 | participant)"


def with_regions(folder, regions, table=None, **analysis):
    return small_study(folder, table, **{"baseline": BASELINE, "models": {}} | analysis) | {"regions": regions}


def test_predictors_combine_by_their_rule_and_lags_lie_outside_the_region(tmp_path):
    def squares(words):
        return words.assign(**dict.fromkeys(RULES, words["position"] ** 2))

    wordcost.register_predictor("squares", squares, columns=[Column(name=rule, combine=rule) for rule in RULES])
    regions = {"around": {"kind": "window", "words": ["harbour", "baker", "map"], "left": 1, "right": 2}}
    study = with_regions(tmp_path, regions, baseline="prev1_p_sum + next2_p_sum + (1 | participant)")
    (analysis,) = wordcost.run(study | {"predictors": {"p": {"kind": "squares"}}}).analyses
    row = analysis.table.iloc[0]
    assert (analysis.id, row["word"], row["length"]) == (
        "lab-around-reading_time",
        "harbour",
        len("theharbouratseven,"),
    )
    assert row[[f"p_{rule}" for rule in RULES]].tolist() == [126, 31.5, 16, 49, 16, 49, 25]
    assert (row["prev1_p_sum"], row["next2_p_sum"], row["reading_time"]) == (
        9,
        81,
        readings()["reading_time"][3:7].sum(),
    )
    assert ledger(analysis) == {"no value for prev1_p_sum": 8}


def test_a_spillover_region_has_the_next_words_time_and_the_anchors_predictors(tmp_path):
    study = with_regions(
        tmp_path, {"next": {"kind": "spillover", "pronouns": True}}, baseline=None, exclude={"punctuation": True}
    )
    (analysis,) = wordcost.run(study).analyses
    assert analysis.table.iloc[0][["word", "length", "next1_length", "reading_time"]].tolist() == [
        "it",
        2,
        3,
        readings()["reading_time"][9],
    ]
    assert analysis.table["word"].str.isalpha().all()


def test_word_measures_give_sums_and_refuse_the_rest(tmp_path):
    table = readings().assign(
        first_pass=lambda t: t["reading_time"], total=lambda t: t["reading_time"].where(t["position"] != 2, 0)
    )
    sentences = wordcost.measures(wordcost.Corpus.from_tables(table.drop(index=20)), regions={"kind": "sentence"})
    assert sentences["total"][0] == table["total"][:12].sum()
    assert sentences["reading_time"].isna().tolist()[:3] == [False, True, False]
    with pytest.raises(
        StudyError, match="first_pass of the regions 's' is not a sum over their words, and needs fixations"
    ):
        wordcost.run(with_regions(tmp_path, {"s": {"kind": "sentence"}}, table, measures="first_pass"))
    with pytest.raises(wordcost.InputError, match="need fixations"):
        wordcost.run(with_regions(tmp_path, {"s": {"kind": "leftward"}}))


def test_spans_from_a_table_may_overlap_and_are_checked(tmp_path):
    corpus, path = wordcost.Corpus.from_tables(readings()), tmp_path / "spans.csv"
    path.write_text("text_id,first,last,anchor,label\n1,1,2,2,subject\n1,2,5,3,clause\n", "utf-8")
    table = wordcost.measures(corpus, regions={"kind": "span", "path": path}).head(2)
    times = readings()["reading_time"]
    assert table[["word", "label", "reading_time"]].to_numpy().tolist() == [
        ["ferry", "subject", times[:2].sum()],
        ["left", "clause", times[1:5].sum()],
    ]
    for row, message in (("1,3,2", "line 2: .*is after"), ("1,3,999", "line 2: .*position 999 is not in")):
        path.write_text(f"text_id,first,last\n{row}\n", "utf-8")
        with pytest.raises(wordcost.InputError, match=message):
            wordcost.measures(corpus, regions={"kind": "span", "path": path})


@pytest.fixture
def experiment(tmp_path):
    """Simulated fixations: 16 items in a Latin square, with 40 ms more on the verb when it is ambiguous."""
    random, conditions = (
        np.random.default_rng(0),
        {"ambiguous": "The horse raced / fell / at dawn.", "plain": "The horse that raced /fell/ at dawn."},
    )
    texts = [(f"{item}{name[0]}", item, name, text) for item in range(16) for name, text in conditions.items()]
    pd.DataFrame(texts, columns=["text_id", "item", "condition", "text"]).to_csv(tmp_path / "items.csv", index=False)
    rows, speeds = [], random.normal(0, 15, 36)
    for participant in range(20):
        for text_id, item, condition, text in (texts[2 * item + (item + participant) % 2] for item in range(16)):
            for position, word in enumerate(text.replace("/", " ").split(), 1):
                mean = (
                    220 + speeds[participant] + speeds[20 + item] + 40 * (word == "fell" and condition == "ambiguous")
                )
                rows.append((participant, text_id, position, round(random.normal(mean, 25))))
    pd.DataFrame(rows, columns=["participant", "text_id", "position", "duration"]).to_csv(
        tmp_path / "fixations.csv", index=False
    )
    files = {"path": tmp_path / "fixations.csv", "texts": tmp_path / "items.csv"}
    return {
        "output": tmp_path / "results",
        "corpora": {"lab": {"format": "fixations", "language": "en", "region_mark": "/", "simulated": True} | files},
        "regions": {
            "part": {"kind": "span", "labels": ["subject", "verb", "end"], "only": ["verb", "end"], "separately": True}
        },
        "analysis": {
            "contrasts": {"ambiguity": {"condition": {"ambiguous": 0.5, "plain": -0.5}}},
            "models": {"ambiguity": "+ ambiguity"},
            "participant_slopes": True,
            "item_slopes": True,
        },
    }


def test_an_experiment_gets_one_model_for_each_marked_region(experiment):
    verb, end = wordcost.run(experiment).analyses
    assert (verb.id, end.id, len(verb.table)) == ("lab-part-verb-first_pass", "lab-part-end-first_pass", 320)
    assert (
        verb.fits["ambiguity"].formula
        == "first_pass ~ 1 + ambiguity + (1 + ambiguity | participant) + (1 + ambiguity | item)"
    )
    means = verb.table.groupby("condition")["first_pass"].mean()
    assert verb.effects["estimate"][0] == pytest.approx(means["ambiguous"] - means["plain"])
    assert verb.effects["lower"][0] < 40 < verb.effects["upper"][0]
    assert end.effects["lower"][0] < 0 < end.effects["upper"][0]


def test_mistakes_in_an_experiments_design_are_named(experiment, tmp_path):
    experiment["analysis"]["contrasts"]["ambiguity"]["condition"] = {"ambiguous": 1, "plane": -1}
    with pytest.raises(StudyError, match="weights ambiguous, plane, and condition has ambiguous, plain"):
        wordcost.run(experiment)
    items = tmp_path / "items.csv"
    items.write_text(items.read_text("utf-8").replace("raced / fell", "raced fell", 1), "utf-8")
    with pytest.raises(StudyError, match="Text 0a has 2 regions, and there are 3 labels"):
        wordcost.run(experiment)


def test_runs_of_unfixated_words_can_be_excluded(tmp_path):
    table = readings().rename(columns={"reading_time": "total"}).assign(first_pass=lambda t: t["total"])
    table.loc[[3, 4, 5, 6, 7, 10, 11, 12, 30], ["total", "first_pass"]] = 0
    (analysis,) = wordcost.run(small_study(tmp_path, table, measures="skipped", exclude={"unfixated_run": 4})).analyses
    assert ledger(analysis) == {"in a run of 4 or more unfixated words": 5}
