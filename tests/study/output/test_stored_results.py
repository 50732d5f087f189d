"""Results load again, and are replaced together or not at all."""

import json
import threading
from pathlib import Path

import pandas as pd
import pytest
from designs import experiment, latin_square, run, sentences, study
from helpers import quiet

import wordcost
from wordcost import InputError, Results, UnavailableError
from wordcost.study.output.writing import replace_outputs

pytestmark = [quiet, pytest.mark.usefixtures("no_figures")]
STUDY = """format = 2
table_formats = ["csv", "tex"]
[corpora.lab]
path = "times.csv"
language = "en"
[analysis]
baseline = "(1 | participant)"
models = { x = "+ x", z = "+ z" }
spillover = 0
add_intercepts = false
held_out = true
folds = 2
"""


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_loaded_results_are_those_that_were_run(tmp_path):
    fresh = run(experiment(tmp_path, latin_square(), placebo=19, participant_slopes=False, item_slopes=False))
    loaded = Results.load(fresh.folder)
    assert (loaded.to_dict(), repr(loaded)) == (fresh.to_dict(), repr(fresh))
    (new,), (old,) = loaded.analyses, fresh.analyses
    pd.testing.assert_frame_equal(new.table, old.table)
    for kind in ("fits", "tested_fits"):
        pd.testing.assert_frame_equal(getattr(new, kind)["hard"].fixed, getattr(old, kind)["hard"].fixed)


def test_without_show_text_the_numbers_load_and_the_rows_do_not(tmp_path):
    fresh = run(study(tmp_path, sentences(), models={"x": "+ x"}) | {"show_text": False})
    (loaded,) = Results.load(fresh.folder / "results.json").analyses
    pd.testing.assert_frame_equal(loaded.effects, fresh.analyses[0].effects)
    with pytest.raises(UnavailableError, match="show_text = false"):
        _ = loaded.table


def test_a_report_written_later_is_the_one_that_a_run_writes(cli, tmp_path):
    sentences().to_csv(tmp_path / "times.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY, "utf-8")
    assert cli("run", tmp_path / "study.toml", "--out", tmp_path / "at once").status == 0
    assert cli("run", tmp_path / "study.toml", "--out", tmp_path / "later", "--no-report").status == 0
    assert {Path(name).suffix for name in files(tmp_path / "later")} == {".json", ".parquet"}
    (tmp_path / "times.csv").unlink()
    assert cli("report", tmp_path / "later").status == 0
    later, at_once = files(tmp_path / "later"), files(tmp_path / "at once")
    assert later.keys() == at_once.keys()
    assert [name for name in later if later[name] != at_once[name] and name != "results.json"] == []


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no such file"), ("{", "not JSON"), ("[]", "not wordcost's results"), ('{"format": 9}', "Upgrade")],
)
def test_other_files_give_one_message(cli, tmp_path, content, message):
    if content:
        (tmp_path / "results.json").write_text(content, "utf-8")
    outcome = cli("report", tmp_path)
    assert outcome.status == 2
    assert message in outcome.err


def test_a_file_that_cannot_be_replaced_leaves_all_as_they_were(tmp_path, monkeypatch):
    folder = run(study(tmp_path, sentences())).folder
    before, replace = files(folder), Path.replace
    held = folder / "tables" / "lab-word-reading_time-words.parquet"

    def as_on_windows(source, target):
        if held in (source, target):
            raise PermissionError(13, "It is used by another process")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(InputError, match="the earlier results are left as they were") as caught:
        run(study(tmp_path, sentences(1)))
    assert (caught.value.path, files(folder)) == (held, before)


def test_two_runs_into_one_folder_take_turns(tmp_path, monkeypatch):
    record, folder = run(study(tmp_path, sentences()))._record, tmp_path / "shared"
    waiting = threading.Event()
    monkeypatch.setattr("wordcost.study.output.writing.log.warning", lambda *_: waiting.set())

    def write(staging, name):
        (staging / "tables").mkdir()
        (staging / "tables" / f"{name}.csv").write_text(name, "utf-8")

    second = threading.Thread(
        target=replace_outputs, args=(folder, record.changed(title="second"), lambda staging: write(staging, "second"))
    )

    def first(staging):
        write(staging, "first")
        second.start()
        assert waiting.wait(20)
        assert (staging / "tables" / "first.csv").exists()

    replace_outputs(folder, record.changed(title="first"), first)
    second.join()
    stored = json.loads((folder / "results.json").read_text("utf-8"))
    assert (stored["title"], sorted(files(folder))) == ("second", ["results.json", "tables/second.csv"])


def test_a_report_from_loaded_results_keeps_the_users_own_files(tmp_path):
    folder = run(study(tmp_path, sentences()) | {"table_formats": ["md"]}).folder
    (folder / "tables" / "mine.csv").write_text("mine", "utf-8")
    wordcost.Results.load(folder).write_report()
    assert {"tables/mine.csv", "report.html", "tables/lab-word-reading_time-rows.parquet"} <= files(folder).keys()
