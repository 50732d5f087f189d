"""Line assignment, on readers whose true lines are known."""

import io
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, SHARED, quiet
from hypothesis import given, settings
from hypothesis import strategies as st
from passages import SCENES, Scene, experiment

import wordcost
from wordcost import InputError, WordcostError, WordcostWarning, assign_lines
from wordcost.corpora.boxes import Page
from wordcost.gaze.lines import weights
from wordcost.report.scanpaths import trial_figure

SMALL = Scene(lines=4, columns=50, noise=0.05)


def accuracy(assigned):
    return (assigned["line"].fillna(0) == assigned["true_line"]).mean()


def nearest_line(fixations, scene):
    return (((fixations["y"] - 100) // scene.spacing + 1).clip(1, scene.lines) == fixations["true_line"]).mean()


@pytest.fixture
def files(tmp_path):
    def write(fixations, areas):
        fixations.to_csv(tmp_path / "fixations.csv", index=False)
        areas.drop(columns="true_line").to_csv(tmp_path / "areas.csv", index=False)
        return tmp_path / "fixations.csv", tmp_path / "areas.csv"

    return write


@pytest.mark.parametrize(
    "name",
    [
        "ordinary",
        "offset up to 1.2 lines",
        "drift up to 1.5 lines",
        "slope up to 1.5 lines",
        "right to left",
        "read twice",
    ],
)
@quiet
def test_simulated_readers_are_followed(name):
    fixations, areas = experiment(SCENES[name], 6, 0)
    assigned = assign_lines(fixations, areas)
    assert accuracy(assigned) > max(0.97, nearest_line(fixations, SCENES[name]) - 0.01)
    right = assigned[assigned["line"].fillna(0) == assigned["true_line"]]
    assert (right["position"] == right["true_position"]).all()


@given(st.integers(0, 1000), st.sampled_from([0.25, 1, 4]), st.integers(-2000, 2000), st.booleans())
@settings(max_examples=15)
@quiet
def test_the_screens_size_and_the_texts_direction_do_not_matter(seed, scale, shift, mirrored):
    fixations, areas = experiment(SMALL, 1, seed)
    across = -scale if mirrored else scale
    left, right = np.sort(areas[["left", "right"]].to_numpy() * across + shift).T
    moved = assign_lines(
        fixations.assign(x=fixations["x"] * across + shift, y=fixations["y"] * scale + shift),
        areas.assign(left=left, right=right, top=areas["top"] * scale + shift, bottom=areas["bottom"] * scale + shift),
    )
    assert moved[["line", "position"]].equals(assign_lines(fixations, areas)[["line", "position"]])


def test_rows_keep_their_order_and_trials_do_not_affect_each_other():
    fixations, areas = experiment(SMALL, 3, 1)
    fixations["order"] = np.arange(len(fixations))
    shuffled = assign_lines(fixations.sample(frac=1, random_state=0), areas.sample(frac=1, random_state=0))
    assert shuffled.index.equals(fixations.sample(frac=1, random_state=0).index)
    apart = pd.concat(assign_lines(one, areas) for _, one in fixations.groupby("text_id"))
    assert shuffled.sort_index().equals(apart)


def test_a_glance_away_and_a_lost_gaze_are_discarded():
    fixations, areas = experiment(SMALL, 1, 2)
    fixations.loc[5, "y"], fixations.loc[12, "x"], fixations.loc[20, ["x", "y"]] = 900, np.nan, 1e8
    assigned = assign_lines(fixations, areas)
    assert assigned.index[assigned["line"].isna()].tolist() == [5, 12, 20]
    assert assigned["position"].isna().equals(assigned["line"].isna())
    assert assign_lines(fixations, areas, discard=False)["line"].isna().sum() == 1


@pytest.mark.parametrize(
    ("scene", "why"), [(replace(SMALL, noise=0.5), "scatter"), (replace(SMALL, lines=8, share_read=0.25), "unread")]
)
def test_doubtful_trials_are_flagged(scene, why):
    with pytest.warns(WordcostWarning, match="1 of 1 trials are doubtful"):
        assigned = assign_lines(*experiment(scene, 1, 3))
    assert assigned["doubtful"].eq(1).all()
    assert why in assigned["doubt"].iloc[0]


@quiet
@pytest.mark.parametrize("n_fixations", [0, 1, 2, 3])
def test_a_trial_may_have_few_fixations(n_fixations):
    fixations, areas = experiment(replace(SMALL, offset=0, drift=0, slope=0), 1, 4)
    assert assign_lines(fixations[:n_fixations], areas)["line"].tolist() == [1] * n_fixations


def test_each_screen_has_lines_of_its_own():
    fixations, areas = experiment(SMALL, 2, 5)
    apart = assign_lines(fixations, areas)
    areas = areas.assign(screen=areas["text_id"].astype(int), text_id="a", position=range(1, len(areas) + 1))
    joined = assign_lines(fixations.assign(screen=fixations["text_id"].astype(int), text_id="a"), areas)
    assert joined["line"].equals(apart["line"])
    assert (joined["position"] - apart["position"]).unique().tolist() == [0, (areas["screen"] == 1).sum()]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f, a: (f.assign(duration=f["duration"] / 1000), a), "too short to be ms"),
        (lambda f, a: (f.assign(text_id="other"), a), "no areas for text_id other"),
        (lambda f, a: (f.drop(columns="y"), a), "no column 'y'"),
        (lambda f, a: (f, a.assign(top=a["bottom"], bottom=a["top"])), "top < bottom"),
        (lambda f, a: (f, a.assign(position=1)), "Duplicate key"),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(InputError, match=message):
        assign_lines(*change(*experiment(SMALL, 1, 0)))


def test_the_command_prints_the_same_rows_and_draws_each_trial(files, cli, tmp_path):
    fixations, areas = experiment(SMALL, 2, 6)
    fixations.loc[5, "y"] = 900
    path, boxes = files(fixations.assign(participant="007"), areas)
    outcome = cli("lines", path, "--areas", boxes, "--draw", tmp_path / "trials.pdf")
    table, written = (
        pd.read_csv(one, sep=sep, dtype=str) for one, sep in ((io.StringIO(outcome.out), "\t"), (path, ","))
    )
    assert table[written.columns].equals(written)
    assert table["line"].fillna("").tolist() == written["true_line"].mask(written.index == 5, "").tolist()
    assert b"/Count 2" in (tmp_path / "trials.pdf").read_bytes()
    assert "--areas" in cli("lines", path).err
    assert (
        "no trial to draw" in cli("lines", path, "--areas", boxes, "--draw", tmp_path / "b.pdf", "--only-doubtful").err
    )


def test_a_fixation_may_have_a_start_and_an_end_for_its_duration(files):
    fixations, areas = experiment(SMALL, 1, 6)
    end = fixations["duration"].cumsum()
    path, boxes = files(fixations.assign(start=end - fixations["duration"], end=end).drop(columns="duration"), areas)
    corpus = wordcost.load_corpus("fixations", path=path, areas=boxes, language="en")
    assert corpus.fixations["duration"].tolist() == pytest.approx(fixations["duration"].tolist())


def test_letters_that_the_font_lacks_get_one_warning(tmp_path):
    fixations, areas = experiment(SMALL, 1, 7)
    areas["word"] = areas["word"].str.len().map(lambda n: "字" * n)
    with pytest.warns(wordcost.WordcostWarning, match="lacks some letters") as raised:
        wordcost.draw_lines(assign_lines(fixations, areas), areas, tmp_path / "trials.pdf")
    assert len(raised) == 1


def test_the_figure_has_the_fixations_before_and_after():
    fixations, areas = experiment(SMALL, 1, 7)
    fixations.loc[5, "y"] = 900
    before, after = trial_figure(assign_lines(fixations, areas), Page(areas)).axes
    kept = fixations.drop(index=5)
    assert np.allclose(before.collections[0].get_offsets(), kept[["x", "y"]])
    assert np.allclose(after.collections[0].get_offsets()[:, 1], 100 + 45 * (kept["true_line"] - 0.5))
    assert [len(axes.collections[1].get_offsets()) for axes in (before, after)] == [1, 0]
    assert [text.get_text() for text in after.texts] == areas["word"].tolist()


@quiet
def test_a_study_assigns_lines_and_can_exclude_doubtful_trials(files, tmp_path):
    fixations, areas = experiment(replace(SMALL, offset=0.7), 4, 8)
    noisy = fixations.assign(participant="4", y=fixations["y"] + np.random.default_rng(0).normal(0, 25, len(fixations)))
    readers = [
        fixations.assign(participant=str(n), duration=fixations["duration"] + n * fixations.index % 7)
        for n in (1, 2, 3)
    ]
    path, boxes = files(pd.concat([*readers, noisy]), areas)
    analysis = {"measures": ["total"], "baseline": "1 + (1 | participant)", "models": {"m": "+ length"}}
    study = {
        "format": 2,
        "corpora": {"lab": {"format": "fixations", "path": path, "areas": boxes, "language": "en"}},
        "fixations": {"assign_lines": True},
        "analysis": analysis
        | {
            "exclude": {
                "where": {"doubtful": [1]},
            },
            "spillover": 0,
        },
    }
    table = wordcost.run(study, out=tmp_path / "out", report=False).analyses[0].table
    assert set(table["participant"]) == {"1", "2", "3"}
    ours = table[table["participant"] == "1"].astype({"text_id": "str"}).set_index(["text_id", "position"])["total"]
    assert ours.to_dict() == readers[0].groupby(["text_id", "true_position"])["duration"].sum().to_dict()


def test_without_assignment_a_fixation_goes_to_the_word_under_it(files):
    fixations, areas = experiment(replace(SMALL, offset=0, drift=0, slope=0), 1, 9)
    path, boxes = files(fixations.assign(y=fixations["y"] + 45), areas)
    corpus = wordcost.load_corpus("fixations", path=path, areas=boxes, language="en")
    lines = corpus.fixations["position"].map(areas.set_index("position")["true_line"])
    assert lines.fillna(5).tolist() == (fixations["true_line"] + 1).tolist()
    with pytest.raises(WordcostError, match="needs the fixations' x and y"):
        wordcost.measures(fixations.assign(position=fixations["true_position"]), assign_lines=True)


def test_the_shipped_weights_say_what_they_are():
    stored = json.loads(weights.SHIPPED.read_text("utf-8"))
    assert stored["format"] == weights.FORMAT
    assert "Carr" in stored["trained_on"]
    assert json.loads(weights.shipped().to_json(stored["trained_on"], stored["fingerprint"])) == stored


@pytest.mark.shared
def test_held_out_passages_agree_with_lines_assigned_by_hand():
    command = [sys.executable, ROOT / "benchmarks" / "lines.py", SHARED / "data" / "experiments" / "lines-carr"]
    first = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split("\n")[0]
    figures = dict(part.split() for part in first.split(": ")[1].split(";")[0].split(", "))
    assert float(figures["mean"]) >= 98
    assert float(figures["worst"]) >= 85
