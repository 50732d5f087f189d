"""Measures on any region, against a fixation-by-fixation reading of the definitions."""

import io

import numpy as np
import pandas as pd
import pytest
from helpers import quiet
from hypothesis import given, settings
from hypothesis import strategies as st

import wordcost

pytestmark = quiet
WORDS = wordcost.split_words({"t": "Then the sailor told her a tale. It was so long."})
STARTS, ENDS = WORDS["start"].tolist(), WORDS["end"].tolist()
FIXATION = st.tuples(st.none() | st.integers(0, ENDS[-1] - 1), st.integers(1, 400))
PATHS = st.lists(st.lists(FIXATION, min_size=1, max_size=14), min_size=1, max_size=3).filter(
    lambda paths: any(place is not None for path in paths for place, _ in path)
)
CONVENTIONS = st.fixed_dictionaries(
    dict.fromkeys(["late_first_pass", "off_text_ends_pass", "off_text_in_go_past"], st.booleans())
)
KINDS = [
    {"kind": "word"},
    {"kind": "sentence"},
    {"kind": "window", "left": 1, "right": 2},
    {"kind": "window", "unit": "characters", "left": 3, "right": 5},
    {"kind": "spillover", "offset": 2},
    {"kind": "leftward"},
]
NAN = np.nan


def corpus_of(paths, words=WORDS):
    rows = [
        (
            f"p{number}",
            "t",
            duration,
            character,
            None if character is None else np.searchsorted(ENDS, character, side="right") + 1,
        )
        for number, path in enumerate(paths)
        for character, duration in path
    ]
    table = pd.DataFrame(rows, columns=["participant", "text_id", "duration", "character", "position"])
    return wordcost.Corpus.from_tables(fixations=table, words=words)


def by_definition(path, low, high, late_first_pass=False, off_text_ends_pass=True, off_text_in_go_past=True):
    sides = [
        "off" if place is None else "left" if place < low else "in" if place < high else "right" for place, _ in path
    ]
    on_text = [side for side in sides if side != "off"]
    inside = [duration for side, (_, duration) in zip(sides, path, strict=True) if side == "in"]
    skipped = "in" not in sides or "right" in sides[: sides.index("in")]
    values = {
        "total": sum(inside) or NAN,
        "n_fixations": len(inside),
        "skipped": skipped,
        "rereading": sum(inside) or NAN,
    }
    values["regression_in"] = "right in" in " ".join(on_text)
    if not inside or (skipped and not late_first_pass):
        return values | dict.fromkeys(
            ["first_fixation", "single_fixation", "first_pass", "right_bounded", "go_past", "regression_out"], NAN
        )
    run, ended, bounded, go_past = [], None, 0, 0
    for side, (_, duration) in list(zip(sides, path, strict=True))[sides.index("in") :]:
        if ended is None and side == "in":
            run.append(duration)
        elif ended is None and (side != "off" or off_text_ends_pass):
            ended = side
        if side == "right":
            break
        bounded += duration * (side == "in")
        go_past += duration * (side != "off" or off_text_in_go_past)
    values |= {"first_fixation": run[0], "single_fixation": run[0] if len(run) == 1 else NAN, "first_pass": sum(run)}
    return values | {
        "right_bounded": bounded,
        "go_past": go_past,
        "regression_out": ended == "left",
        "rereading": sum(inside) - sum(run) or NAN,
    }


def extent(kind, position, path):
    """A region's characters, worked out apart from the package."""
    i, lows = position - 1, [-1, *ENDS]
    if kind["kind"] == "sentence":
        return (-1, ENDS[6]) if position == 1 else (ENDS[6], ENDS[-1])
    if kind.get("unit") == "characters":
        return lows[i] - 3, ENDS[i] + 5
    if kind["kind"] == "leftward":
        passed = [k for k in range(5) if not by_definition(path, lows[i] - k, ENDS[i])["skipped"]]
        return lows[i] - min(passed, default=0), ENDS[i]
    i += kind.get("offset", 0)
    return lows[max(i - kind.get("left", 0), 0)], ENDS[min(i + kind.get("right", 0), len(ENDS) - 1)]


@settings(max_examples=40)
@pytest.mark.parametrize("kind", KINDS, ids=str)
@given(paths=PATHS, conventions=CONVENTIONS)
def test_every_measure_follows_its_definition(kind, paths, conventions):
    table = wordcost.measures(corpus_of(paths), regions=kind, **conventions)
    for row in table.to_dict("records"):
        path = paths[int(row["participant"][1:])]
        expected = {
            name: float(value)
            for name, value in by_definition(path, *extent(kind, row["position"], path), **conventions).items()
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected, nan_ok=True)
    passed = table.dropna(subset="first_pass")[["first_fixation", "first_pass", "right_bounded", "go_past"]]
    assert (passed.diff(axis=1).fillna(0) >= 0).all(axis=None)


@settings(max_examples=25)
@given(PATHS)
def test_a_region_of_one_word_is_that_word(paths):
    corpus = corpus_of(paths)
    words = wordcost.measures(corpus).drop(columns=["region_set", "start"])
    assert words["total"].sum() == sum(duration for path in paths for place, duration in path if place is not None)
    for unit in ("words", "characters"):
        window = wordcost.measures(corpus, regions={"kind": "window", "unit": unit, "left": 0, "right": 0})
        pd.testing.assert_frame_equal(window[words.columns], words)


def test_oculomotor_covariates():
    table = wordcost.measures(corpus_of([[(1, 200), (11, 200), (6, 200), (15, 200)]]))
    np.testing.assert_array_equal(table["landing_position"][:4], [1, NAN, 2, -1])
    np.testing.assert_array_equal(table["launch_distance"][:4], [NAN, NAN, 8, 10])
    np.testing.assert_array_equal(table["previous_fixated"][:4], [NAN, 1, 0, 1])


def test_regions_and_passes_stop_at_a_screen_and_unread_screens_have_no_rows():
    words = WORDS.assign(screen=[1] * 3 + [2] * 4 + [3] * 4, line=[1, 1, 2] + [1] * 8)
    corpus = corpus_of([[(0, 100), (10, 100), (17, 50), (6, 70)]], words)
    assert wordcost.measures(corpus)["position"].tolist() == [1, 2, 3, 4, 5, 6, 7]
    window = wordcost.measures(corpus, regions={"kind": "window", "words": "sailor"})
    assert window[["start", "end", "first_pass"]].to_numpy().tolist() == [[5, 15, 170]]
    assert wordcost.measures(corpus, regions={"kind": "window", "words": "sailor", "stop_at": "line"})["start"][0] == 9


def test_a_leftward_region_reports_the_extent_that_each_reader_needed():
    table = wordcost.measures(
        corpus_of([[(22, 90)], [(18, 80)], [(10, 70)]]), regions={"kind": "leftward", "words": ["HER"]}
    )
    np.testing.assert_array_equal(table[["start", "first_pass"]], [[21, 90], [18, 80], [21, NAN]])


@pytest.mark.parametrize(
    ("options", "totals"),
    [
        ({}, [260, 1330]),
        ({"merge_below": 80, "drop_below": 80}, [260, 1300]),
        ({"drop_below": 80, "drop_above": 1000}, [200, NAN]),
        ({"drop_blinks": True}, [260, 30]),
    ],
)
def test_cleaning(options, totals):
    corpus = corpus_of([[(1, 200), (2, 60), (5, 30), (7, 1300)]])
    corpus = wordcost.Corpus.from_tables(fixations=corpus.fixations.assign(blink=[0, 0, 0, 1]), words=WORDS)
    np.testing.assert_array_equal(wordcost.measures(corpus, **options)["total"][:2], totals)


def test_the_command_line_orders_fixations_and_tells_rereadings_apart(cli, tmp_path):
    rows = ["007;NA;a;2;1;100,5", "007;NA;a;1;2;200", "007;NA;a;10;;50", "007;NA;a;11;3;300", "007;NA;b;1;1;400"]
    (tmp_path / "f.csv").write_text("Participant;text_id;trial;order;position;ms\n" + "\n".join(rows), "utf-8")
    out = cli("measures", tmp_path / "f.csv", "--column", "duration=ms").out
    table = pd.read_csv(io.StringIO(out), sep="\t", dtype=str, keep_default_na=False)
    assert list(table)[:12] == [
        "participant",
        "text_id",
        "trial",
        "region_set",
        "region",
        "position",
        "first_fixation",
        "first_pass",
        "right_bounded",
        "go_past",
        "total",
        "skipped",
    ]
    assert table[["trial", "go_past", "total", "skipped"]].to_numpy().tolist()[:4] == [
        ["a", "", "100.5", "1"],
        ["a", "350.5", "200", "0"],
        ["a", "300", "300", "0"],
        ["b", "400", "400", "0"],
    ]
    assert (len(table), table["participant"][0], table["text_id"][0]) == (6, "007", "NA")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("p,t,2,0,100", "line 3: A fixation's position cannot be 0"),
        ("p,t,2,1.5,100", "line 3: A fixation's position cannot be 1.5"),
        ("p,t,2,999999999,100", "line 3: A fixation's position"),
        ("p,t,2,1,-5", "line 3: A fixation's duration cannot be -5"),
        ("p,t,2,1,", "line 3: A fixation's duration"),
        ("p,t,1,2,100", "line 3: Duplicate key"),
    ],
)
def test_an_impossible_fixation_is_refused_with_its_line(cli, tmp_path, row, message):
    (tmp_path / "f.csv").write_text(f"participant,text_id,order,position,duration\np,t,1,1,200\n{row}\n", "utf-8")
    outcome = cli("measures", tmp_path / "f.csv")
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
