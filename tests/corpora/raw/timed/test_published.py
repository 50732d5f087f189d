"""Real laboratories' files give the counts and means that were computed from them independently."""

import io
import json

import pandas as pd
import pytest
from helpers import SHARED, ledger, quiet
from recorded import rows_used

import wordcost
from wordcost import load_corpus, read_raw

pytestmark = [pytest.mark.shared, quiet]
DATA = SHARED / "data" / "experiments"


def right(name, file="expected.json"):
    return json.loads((DATA / name / file).read_text("utf-8"))


def means(rows, by, measure="reading_time"):
    groups = rows.dropna(subset=measure).groupby(by, observed=True)[measure]
    return {key: {"n": len(values), "mean": pytest.approx(values.mean(), abs=6e-4)} for key, values in groups}


def share(value):
    return pytest.approx(value, abs=6e-5)


@pytest.fixture
def read(cli):
    """The table that `wordcost read` prints."""

    def printed(path, *arguments):
        outcome = cli("read", DATA / path, *arguments)
        assert outcome.status == 0
        text = dict.fromkeys(["participant", "item", "condition", "gender_match"], "str")
        return pd.read_csv(io.StringIO(outcome.out), sep="\t", dtype=text, keep_default_na=False, na_values=[""])

    return printed


def trials_of(rows):
    return rows.drop_duplicates(["participant", "text_id", "trial"])


@pytest.mark.parametrize("group", ["mturk", "sona_lab"])
def test_ibex_raw_results(read, tmp_path, group):
    path, truth = f"ibex-prasad/{group}_raw_results.txt.gz", right("ibex-prasad", f"{group}_expected.json")
    rows = read(path, "--format", "ibex", "--pattern", "RRC{item}_{condition}")
    real = rows[rows["label"] != "practice"]
    assert (rows["participant"].nunique(), len(rows)) == (truth["submissions"], truth["controllers_word_rows"])
    assert (len(real), (rows["reading_time"] < 0).sum()) == (
        truth["word_rows_without_practice"],
        truth["negative_times"],
    )
    assert trials_of(rows)["n_questions"].sum() == truth["question_rows"]
    assert trials_of(real)["accuracy"].mean() == share(truth["accuracy_without_practice"])

    def critical(rows):
        return rows[(rows["position"] - 2 * (rows["condition"] == "unreduced")).between(7, 9)]

    assert means(critical(rows), "condition") == truth["disambiguating_words_untrimmed"]
    authors = pd.read_csv(DATA / f"ibex-prasad/{group}_authors.csv.gz", dtype={"participant": "str"})
    columns = ["participant", "label", "position", "reading_time"]
    words = authors.loc[authors["region"] != "Question", ["participant", "sent_id", "sent_pos", "rt"]]
    assert sorted(words.to_numpy().tolist()) == sorted(real[columns].to_numpy().tolist())
    study = rows_used(tmp_path, format="ibex", path=DATA / path, pattern="RRC{item}_{condition}")
    assert ledger(study).get("negative time", 0) == truth["negative_times"]
    assert means(critical(study.table), "condition") == truth["disambiguating_words_untrimmed"]


def test_ibex_results_edited_by_hand(read, tmp_path):
    truth, pattern = right("ibex-sprexp"), "block{item}-{condition=HH|HL|LH|LL}-List{list}"
    rows = read("ibex-sprexp", "--pattern", pattern)
    assert (rows["participant"].nunique(), len(rows)) == (truth["submissions"], truth["word_rows"])
    fillers = trials_of(rows[rows["label"].str.contains("filler")])
    assert (fillers["n_questions"].sum(), fillers["accuracy"].mean()) == (
        truth["filler_questions"],
        share(truth["accuracy"]),
    )
    study = rows_used(tmp_path, format="ibex", path=DATA / "ibex-sprexp", pattern=pattern, keep_fillers=False).table
    for table in (rows, study):
        assert means(table[table["position"] == 6], "condition") == truth["region6_untrimmed"]


def test_pcibex_with_a_controller(read, tmp_path):
    truth, rows = right("pcibex-ibexplorer"), read("pcibex-ibexplorer", "--format", "pcibex")
    assert rows["participant"].nunique() == truth["submissions"]
    assert rows["label"].value_counts().to_dict() == truth["reading_rows"]
    answers = trials_of(rows[rows["label"] != "items-exercise"])["accuracy"].map(
        {1: "answer_correct", 0: "answer_wrong"}
    )
    assert answers.value_counts().to_dict() == truth["answers"]
    items = rows[rows["label"] == "experiment-item"]
    assert means(items, "condition") == truth["item_reading_time_by_condition"]
    # The file logs many words several times, and the means above count each copy. A study counts a word once.
    study = rows_used(tmp_path, format="pcibex", path=DATA / "pcibex-ibexplorer", min_completed=0)
    assert ledger(study) == {"repeated row": rows["repeated"].sum()}
    once = means(items[items["repeated"] == 0], "condition")
    assert means(study.table[study.table["text_id"].str.startswith("experiment-item")], "condition") == once


def test_pcibex_with_key_presses(read, tmp_path):
    truth, rows = right("pcibex-keys"), read("pcibex-keys")
    assert rows["participant"].nunique() == truth["submissions"]
    assert trials_of(rows)["n_questions"].sum() == truth["question_rows"]
    assert means(rows[rows["label"] == "exp"], "type") == truth["exp_segment_time_by_type"]
    keys = {"columns": {"label": "type"}, "pattern": "{item}_{directness}_{tone}", "keep_fillers": False}
    study = rows_used(tmp_path, format="pcibex", path=DATA / "pcibex-keys", **keys).table
    study["type"] = study["item"].astype("str") + "_" + study["condition"].astype("str")
    assert means(study, "type") == truth["exp_segment_time_by_type"]


@pytest.mark.parametrize("name", ["linger-husain", "linger-vslk"])
def test_linger(read, name):
    truth, rows = right(name), read(name, "--format", "linger")
    assert (rows["participant"].nunique(), len(rows)) == (truth["participants"], truth["reading_rows"])
    assert len(rows) + trials_of(rows)["n_questions"].sum() == truth["fields"]["8"]
    trials = trials_of(rows[rows["experiment"] != "practice"])
    assert trials["n_questions"].sum() == truth["question_rows_without_practice"]
    assert trials["accuracy"].mean() == share(truth["accuracy"])
    region = " " + rows["segment"].fillna("") if name == "linger-husain" else ""
    cells = means(rows, rows["experiment"] + region + " " + rows["condition"].fillna("-"))
    assert {key: cells[key] for key in truth["means_untrimmed"]} == truth["means_untrimmed"]


def test_linger_in_a_study(tmp_path):
    study = rows_used(tmp_path, format="linger", path=DATA / "linger-vslk", experiment="colin").table
    truth = right("linger-vslk")["means_untrimmed"]
    assert means(study, "condition") == {condition: truth[f"colin {condition}"] for condition in "abc"}


def test_husain_2014(tmp_path):
    study = rows_used(tmp_path, {"kind": "span", "only": ["RCVerb"]}, name="husain-2014").table
    truth = right("linger-husain")["means_untrimmed"]
    assert means(study, "condition") == {condition: truth[f"RC1 RCVerb {condition}"] for condition in "abcd"}
    assert (load_corpus("husain-2014").participants["participant_accuracy"] < 0.7).sum() == 5


def test_grodner_gibson_2005(tmp_path):
    study = rows_used(tmp_path, name="grodner-gibson-2005").table
    table = pd.read_csv(DATA / "grodner-gibson-2005/experiment-1.tsv.gz", sep="\t")
    ours = study[["participant", "item", "condition", "position", "reading_time"]].astype({"reading_time": int})
    theirs = table[["subject", "item", "condition", "word_position", "rawRT"]]
    assert sorted(ours.astype("str").to_numpy().tolist()) == sorted(theirs.astype("str").to_numpy().tolist())
    verbs = study.groupby(["condition", "position"], observed=True)["reading_time"].mean().round(1)
    assert (len(study), verbs["subjgap", 4], verbs["objgap", 6]) == (10_331, 369.1, 471.4)
    accuracy = table.groupby(["subject", "item"])["qcorrect"].first().mean()
    assert load_corpus("grodner-gibson-2005").trials["accuracy"].mean() == pytest.approx(accuracy)


def test_maze_in_jspsych(read, tmp_path):
    truth, rows = right("maze-jspsych"), read("maze-jspsych", "--format", "jspsych")
    assert (rows["participant"].nunique(), len(trials_of(rows))) == (
        truth["participants"],
        truth["trial_types"]["maze"],
    )
    assert (len(rows), (rows["correct"] == 0).sum()) == (truth["word_rows"], truth["wrong_choices"])
    chosen = rows[(rows["correct"] == 1) & (rows["position"] > 1)]
    assert means(chosen, chosen["label"].fillna("unlabelled")) == truth["rt_correct_not_first_word_untrimmed"]
    # A study also leaves out the first word of a second sentence, whose distractor is x-x-x, and one time of 0.
    study = rows_used(tmp_path, format="jspsych", path=DATA / "maze-jspsych").table
    assert means(study, "condition") == means(chosen.query("distractor != 'x-x-x' and reading_time > 0"), "condition")
    assert means(study, "condition")["NP"] == truth["rt_correct_not_first_word_untrimmed"]["NP"]


def test_someone_who_took_part_twice_is_named():
    with pytest.warns(wordcost.WordcostWarning, match="^1 participants .* took part twice.*: 65"):
        load_corpus("jspsych", path=DATA / "maze-jspsych", language="en")


def test_maze_in_dmdx(read, tmp_path):
    truth, rows = right("maze-dmdx"), read("maze-dmdx")
    assert (rows["participant"].nunique(), len(rows)) == (truth["subjects"], truth["rows"])
    study = rows_used(tmp_path, format="dmdx", path=DATA / "maze-dmdx", keep_first_word=True)
    assert (rows["correct"] == 0).sum() == ledger(study)["wrong choice"] == truth["negative"]
    for table in (rows[rows["correct"] == 1], study.table):
        assert table["reading_time"].mean() == pytest.approx(truth["mean_positive"], abs=6e-4)


def test_motr(tmp_path):
    truth, rows = right("motr-russian"), read_raw(DATA / "motr-russian")
    assert (rows["participant"].nunique(), len(rows)) == (truth["files"], truth["rows"])
    assert (rows["regression_out"].count(), rows["regression_out"].mean()) == (truth["first_pass_rows"], share(0.0670))
    study = rows_used(tmp_path, measure="first_pass", format="motr", path=DATA / "motr-russian", language="ru").table
    study = study.merge(rows[["text_id", "gender_match"]].drop_duplicates())
    for table in (rows, study):
        assert means(table, table["gender_match"].astype("str"), "first_pass") == truth["gaze_by_match"]
