"""Studies of public experiments, against the same sums and exclusions done by hand."""

import ast

import numpy as np
import pandas as pd
import pytest
from designs import run, study
from helpers import SHARED, ledger, quiet

pytestmark = [quiet, pytest.mark.shared]
EXPERIMENTS = SHARED / "data" / "experiments"
TRIAL = ["participant", "text_id"]


def with_spans(folder, table, words, format, **analysis):
    spans = words.groupby("text_id")["position"].agg(first="min", last="max")
    spans.to_csv(folder / "spans.csv")
    regions = {"critical": {"kind": "span", "path": folder / "spans.csv"}}
    return study(folder, table, format, baseline=None, **analysis) | {"regions": regions}


def test_bounds_by_word_keep_prasads_garden_path_effect(tmp_path):
    names = {"sent_id": "text_id", "sent_pos": "position", "rt": "reading_time", "sentence_type": "condition"}
    table = pd.read_csv(EXPERIMENTS / "ibex-prasad" / "sona_lab_authors.csv.gz").query("region != 'Question'")
    table = table.rename(columns=names).assign(item=lambda t: t["text_id"].str.split("_").str[0])
    words, table = table.query("region == 'Disambig_region'"), table.drop(columns="region")
    words = words[words.groupby(TRIAL)["position"].transform("size") == 3]
    regions = words.groupby(["condition", *TRIAL])["reading_time"].agg(["sum", "min", "max"])
    kept = {1: regions.query("100 <= sum <= 2000"), 2: regions.query("min >= 100 and max <= 2000")}
    exclude, differences = {"min_duration": 100, "max_duration": 2000}, {}
    for format, expected in kept.items():
        (analysis,) = run(with_spans(tmp_path, table, words, format, exclude=exclude)).analyses
        means = analysis.table.groupby("condition")["reading_time"].mean()
        assert means.to_dict() == pytest.approx(expected.groupby("condition")["sum"].mean().to_dict())
        differences[format] = means["reduced"] - means["unreduced"]
    assert differences == pytest.approx({1: 140.6, 2: 232.9}, abs=0.1)


def test_no_maze_region_with_a_wrong_choice_is_kept(tmp_path):
    trials = pd.read_csv(EXPERIMENTS / "maze-jspsych" / "trials.csv.gz").query("type == 'NP' and item <= 8")
    lists = {new: trials[old].map(ast.literal_eval) for old, new in (("words", "word"), ("rt", "reading_time"))}
    table = pd.DataFrame(lists | {"correct": trials["correct"].map(ast.literal_eval)}).assign(
        participant=trials["workerid"], text_id=trials["item"].astype(int), trial=np.arange(len(trials)) + 1
    )
    table = table.explode([*lists, "correct"])
    table["position"] = table.groupby("trial").cumcount().to_numpy() + 1
    words = table.query("4 <= position <= 6")
    right = words.groupby("trial")["correct"].agg(["min", "first"]).sum()
    (analysis,) = run(with_spans(tmp_path, table, words, 1, exclude={"unless": {"correct": 1}})).analyses
    assert len(analysis.table) == right["min"] < right["first"]


def test_regressions_in_mouse_tracking_are_a_share_of_first_passes(tmp_path):
    files = sorted((EXPERIMENTS / "motr-russian").glob("reader_*.csv.gz"))
    table = pd.concat([pd.read_csv(file).assign(participant=file.name[:10]) for file in files])
    settings = study(tmp_path, table, measures="regression_out", baseline="1")
    columns = {"position": "word_nr", "first_pass": "gaze_duration", "regression_out": "FPReg"}
    columns["text_id"] = ["part", "item_id", "cond_id"]
    settings["corpora"]["lab"] |= {"language": "ru", "first_position": 0, "columns": columns}
    (analysis,) = run(settings).analyses
    assert (len(analysis.table), ledger(analysis)) == (6176, {"no regression_out": 9873 - 6176})
    assert analysis.table["regression_out"].mean() == pytest.approx(0.0670, abs=5e-5)
