"""DA1 files with each layout of regions, with texts, and damaged."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from helpers import SHARED, ledger, quiet
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost import InputError, WordcostWarning

DATA = SHARED / "data" / "experiments"
# Item 5 in condition 2, whose regions start at 0, 7 and 14: "The dog/ barked/ loudly."
TRIAL = [(-1, -1, 90), (2, 0, 200), (7, 0, 210), (6, 0, 100), (13, 0, 150), (14, 0, 300)]
CNT = "5 2 3 0 7 14 22\n6 1 3 0 4 9 15\n"
TEXTS = "item,condition,text\n5,2,The dog barked loudly.\n"


def line(fixations=TRIAL, order=1, condition=2, item=5):
    cells, clock = [order, condition, item, 9000, 7, 0, 0, len(fixations)], 0
    for character, row, duration in fixations:
        cells += [character, row, clock, clock + duration]
        clock += duration + 25
    return " ".join(map(str, cells)) + "\n"


@pytest.fixture
def keys(tmp_path):
    def write(trials=None, areas=CNT, texts=None, **others):
        files = {"path": ("p1.da1", trials or line()), "areas": ("r.txt", areas), "texts": ("texts.csv", texts)}
        for key, (name, content) in files.items():
            if content:
                others[key] = tmp_path / name
                others[key].write_text(content, "utf-8")
        return others

    return write


def load(keys):
    return wordcost.load_corpus("da1", language="en", **keys)


def positions(keys):
    return wordcost.read_raw(format="da1", table="fixations", **keys)["position"].fillna(0).tolist()


def printed(outcome):
    assert outcome.status == 0, outcome.err
    return pd.read_csv(io.StringIO(outcome.out), sep="\t", dtype={"participant": str, "condition": str})


@pytest.mark.parametrize(
    "areas",
    [
        CNT,
        "2 5 4 0 0 7 0 14 0 22 0\n",
        "\t5\t 2\t0\t3\t0\t7\t14\t22\r\n",
        "5 2 3 0 7 14\n",
        "item,cond\n5,2,3,0,7,14,22,,\n",
    ],
    ids=["cnt", "reg", "lines", "starts", "spreadsheet"],
)
def test_every_layout_gives_the_same_measures(keys, areas):
    table = wordcost.measures(load(keys(areas=areas)))
    assert table[["first_fixation", "first_pass", "go_past", "right_bounded", "total"]].to_numpy().tolist() == [
        [200, 200, 200, 200, 300],
        [210, 210, 460, 360, 360],
        [300, 300, 300, 300, 300],
    ]


def test_landing_positions_count_from_the_boundary(keys):
    assert wordcost.measures(load(keys()))["landing_position"].tolist() == [2, 0, 0]


def test_the_command_prints_each_table(keys, cli):
    given = keys(line() + line(order=3, condition=1, item=6))
    arguments = ("read", given["path"], "--format", "da1")
    assert printed(cli(*arguments))["duration"].tolist() == [duration for *_, duration in TRIAL] * 2
    assert printed(cli(*arguments, "--areas", given["areas"], "--table", "readings"))["total"].sum() == 2 * 960
    trials = printed(cli(*arguments, "--table", "trials"))
    assert trials[["participant", "item", "condition", "presentation_order", "field_5"]].to_numpy().tolist() == [
        ["p1", 5, "2", 1, 7],
        ["p1", 6, "1", 3, 7],
    ]
    assert "Name these items' .cnt or .reg file" in cli(*arguments, "--table", "readings").err


@pytest.mark.parametrize(
    ("areas", "others", "expected"),
    [
        ("5 2 0 2 0 7 14\n5 2 1 2 2 8 12\n", {}, [1, 2, 3, 4, 4]),
        ("2 5 4 0 0 7 0 8 1 12 1\n", {}, [1, 2, 2, 3, 3]),
        ("5 2 3 0 7 168 172\n", {"line_length": 160}, [1, 2, 2, 3, 3]),
    ],
)
def test_regions_on_several_lines(keys, areas, others, expected):
    trial = line([(6, 0, 200), (30, 0, 200), (0, 1, 200), (8, 1, 200), (12, 1, 200)])
    assert positions(keys(trial, areas, **others)) == expected


def test_a_region_that_crosses_lines_has_no_landing_position(keys):
    table = wordcost.measures(load(keys(areas="2 5 4 0 0 7 0 8 1 12 1\n")))
    assert "landing_position" not in table
    assert table["total"].tolist()[:2] == [300, 660]


def test_fixations_outside_the_regions_are_told_of(keys):
    with pytest.warns(WordcostWarning, match="1 fixations are before the first region or below the last"):
        assert positions(keys(line([(3, 0, 200), (3, 1, 200), (3, -1, 200)]))) == [1, 0, 0]
    beyond = line([(15, 0, 200), (30, 0, 200)])
    with pytest.warns(WordcostWarning, match="1 fixations lie beyond their text's end"):
        assert positions(keys(beyond)) == [3, 3]
    assert positions(keys(beyond, last_boundary="start")) == [3, 4]


def test_bad_lines_are_counted_and_cost_no_others(keys):
    backwards = line([(2, 0, 200), (8, 0, 0)], order=2)
    trials = "Subject 1\n" + line() + line() + backwards + line(item=99) + line([], order=4) + line(order=5)[:-9]
    with pytest.warns(WordcostWarning, match="Of 4 trials, 2 get no measures"):
        corpus = load(keys(trials, CNT + "7 1 3 0 4\n"))
    assert dict(corpus.dropped) == {
        "line that is not a trial": 1,
        "trial that is repeated": 1,
        "fixation that does not end after its start": 1,
        "trial without its stated number of fixations": 1,
        "row of regions that cannot be read": 1,
        "trial without areas or regions": 1,
        "trial without fixations": 1,
    }
    assert corpus.fixations.groupby("trial", observed=True)["duration"].sum().to_dict() == {"1": 1050, "2": 200}


@quiet
@pytest.mark.parametrize("second", ["5 2 1 2 0 8\n", "5 2 2 2 0 8 12\n"], ids=["damaged", "absent"])
def test_a_text_with_a_bad_line_of_regions_has_none(keys, second):
    areas = f"5 2 0 2 0 7 22\n{second}6 1 0 2 0 7 22\n"
    assert load(keys(line() + line(condition=1, item=6), areas)).trials["text_id"].tolist() == ["6-1"]


@pytest.mark.parametrize(
    ("areas", "message"),
    [
        ("2 5 3 0 7 14 22\n", "the other way round"),
        ("8 1 3 0 7 14 22\n", "no regions for any trial, such as item 5 in condition 2"),
        (CNT + "5 2 3 0 8 14 22\n", "line 3: Item 5 in condition 2 has other regions on line 1"),
        ("5 2 3 0 14 7 22\n", "boundaries are out of order"),
        ("E2I5L0 The dog barked\n", "not regions"),
        ("5 2 2 1 7 22\n", "fit the layouts cnt and lines alike"),
    ],
)
def test_regions_that_would_mislead_are_refused(keys, areas, message):
    with pytest.raises(InputError, match=message):
        load(keys(areas=areas))


def test_keys_settle_what_the_files_leave_open(keys):
    expected = [0, 1, 2, 1, 2, 3]
    assert positions(keys(areas="2 5 3 0 7 14 22\n", areas_start_with="condition")) == expected
    assert positions(keys(areas="5 2 2 1 7 22\n", layout="cnt")) == [0, 1, 2, 1, 2, 2]
    shorter = line().replace(" 7 0 0 6 ", " 6 ")
    assert positions(keys(shorter, header_fields=5)) == expected
    with pytest.raises(InputError, match="header_fields"):
        load(keys(shorter))


def test_with_texts_the_positions_are_words(keys):
    corpus = load(keys(texts=TEXTS))
    assert corpus.words[["word", "segment"]].to_numpy().tolist() == [
        ["The", 1],
        ["dog", 1],
        ["barked", 2],
        ["loudly.", 3],
    ]
    assert corpus.fixations["character"].tolist()[1:] == [2, 7, 6, 13, 14]
    assert wordcost.measures(corpus)["total"].tolist() == [200, 100, 360, 300]
    assert wordcost.measures(corpus, regions="span")["go_past"].tolist() == [200, 460, 300]


def test_a_boundary_after_the_space_leaves_it_to_the_word_before(keys):
    marked = TEXTS.replace("dog barked ", "dog /barked/ ")
    for way in ({"areas": "5 2 3 0 8 14 22\n", "texts": TEXTS}, {"areas": None, "texts": marked, "region_mark": "/"}):
        assert wordcost.measures(load(keys(**way)), regions="span")["total"].tolist() == [510, 150, 300]


def test_texts_of_several_lines(keys):
    given = keys(line([(5, 0, 200), (0, 1, 210), (7, 1, 220)]), None, TEXTS.replace("dog ", r"dog\n"))
    corpus = load(given)
    assert corpus.words["line"].tolist() == [1, 1, 2, 2]
    assert corpus.fixations[["position", "character"]].to_numpy().tolist() == [[2, 5], [3, 8], [4, 15]]


def test_a_text_that_does_not_fit_its_regions_is_refused(keys):
    with pytest.raises(InputError, match="a region starts within the word 'horse'"):
        load(keys(texts=TEXTS.replace("dog", "horse")))


@given(
    st.lists(st.integers(1, 12), min_size=2, max_size=6),
    st.lists(st.tuples(st.integers(-1, 80), st.integers(50, 600)), min_size=1, max_size=12),
)
@quiet
def test_a_fixation_is_in_the_last_region_that_starts_at_or_before_it(tmp_path_factory, sizes, fixations):
    folder, bounds = tmp_path_factory.mktemp("da1"), [0, *np.cumsum(sizes)]
    (folder / "p.da1").write_text(line([(x, 0, duration) for x, duration in fixations]), "utf-8")
    (folder / "r.cnt").write_text(" ".join(map(str, [5, 2, len(sizes), *bounds])), "utf-8")
    expected = [sum(start <= x for start in bounds[:-1]) for x, _ in fixations]
    assert positions({"path": folder, "areas": folder / "r.cnt"}) == expected


@quiet
def test_a_study_of_a_folder_counts_bad_lines_in_its_ledger(tmp_path, no_figures):
    random = np.random.default_rng(0)
    areas = "".join(f"{item} {condition} 2 0 7 14\n" for item in range(1, 9) for condition in (1, 2))
    (tmp_path / "r.cnt").write_text(areas, "utf-8")
    for participant in range(8):
        lines = []
        for item in range(1, 9):
            condition, (first, second) = 1 + (participant + item) % 2, random.integers(190, 210, 2)
            lines.append(line([(2, 0, first), (9, 0, second + 100 * condition)], item, condition, item))
        (tmp_path / f"s{participant}.DA1").write_text("".join(lines)[: -9 if participant == 0 else None], "utf-8")
    (tmp_path / "empty.DA1").touch()
    study = {
        "format": 2,
        "corpora": {"lab": {"format": "da1", "path": tmp_path, "areas": tmp_path / "r.cnt", "language": "en"}},
        "analysis": {"measures": ["first_pass"], "factors": {"kind": {"easy": ["1"], "hard": ["2"]}}},
    }
    results = wordcost.run(study, out=tmp_path / "out")
    analysis = results.analyses[-1]
    means = analysis.table.groupby("kind", observed=True)["first_pass"].mean()
    assert len(analysis.table) == 63
    assert means["hard"] - means["easy"] == pytest.approx(100, abs=5)
    reason = "trial without its stated number of fixations"
    assert f"{reason} (1)" in (tmp_path / "out" / "report.html").read_text("utf-8")
    study["analysis"] = {"measures": ["total"], "models": {"m": "+ condition"}}
    assert ledger(wordcost.run(study, out=tmp_path / "out").analyses[0])[reason] == 1
    for keys in ({"analysis": {"models": {"m": "+ length"}}}, {"predictors": {"own": {"kind": "discourse"}}}):
        with pytest.raises(wordcost.WordcostError, match="needs the words, which the files lack"):
            wordcost.run(study | keys, out=tmp_path / "out")


@pytest.mark.shared
@pytest.mark.parametrize(
    ("path", "areas"),
    [
        ("da1-oz", "ozcnt.txt.gz"),
        ("da1-sideeye/robodoc.DA1", "robodocDA1.reg"),
        ("da1-sideeye/timdrop.DA1", "timdropDA1.cnt"),
    ],
)
def test_real_files_give_their_counts_and_means(cli, path, areas):
    folder = DATA / path.split("/")[0]
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    table = printed(cli("read", DATA / path, "--format", "da1", "--areas", folder / areas, "--table", "fixations"))
    corpus = load({"path": DATA / path, "areas": folder / areas})
    assert table["participant"].nunique() == (12 if path == "da1-oz" else 1)
    for rows in (table, corpus.fixations.merge(corpus.trials)):
        for participant, own in rows.groupby("participant", observed=True):
            known = expected[f"{participant}.DA1"]
            counts = [own.groupby(["text_id", "trial"], observed=True).ngroups, len(own), own["position"].isna().sum()]
            assert counts == [known["trials"], known["fixations"], known["negative_xy"]]
            means = own.groupby("condition")["duration"].agg(n="size", mean="mean").round(3)
            assert means.to_dict("index") == known["duration_by_condition"]


@pytest.mark.shared
def test_the_measures_are_sideeyes(cli):
    folder = DATA / "da1-sideeye"
    ours = printed(cli("read", folder / "timdrop.DA1", "--areas", folder / "timdropDA1.cnt", "--table", "readings"))
    theirs = pd.read_csv(folder / "timdrop_sideeye_output.csv")
    assert len(ours) == 55
    assert (
        ours[["item", "region"]].to_numpy().tolist()
        == (theirs[["item_id", "region_number"]] + [0, 1]).to_numpy().tolist()
    )
    names = {"first_fixation": "first_fixation_duration", "first_pass": "first_pass", "go_past": "go_past"}
    for name, header in (names | {"right_bounded": "right_bounded_time", "total": "total_time"}).items():
        assert ours[name].fillna(0).tolist() == theirs[header].fillna(0).tolist(), name
