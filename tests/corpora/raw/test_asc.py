"""ASC files as Experiment Builder and EyeTrack write them, whole and damaged."""

import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from helpers import SHARED, ledger, quiet
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost import InputError, WordcostError, WordcostWarning

DATA = SHARED / "data" / "experiments"
WORDS = ("The", "dog", "barked.")


def areas(words=WORDS, top=100):
    return "".join(
        f"0 RECTANGLE\t{n}\t{100 * n - 120}\t{top}\t{100 * n - 20}\t{top + 60}\t{word}\t\r\n"
        for n, word in enumerate(words, 1)
    )


def fix(start, duration, x, y=None, eye="R"):
    y = 130 + start % 7 if y is None else y
    sample = f"{start}\t  {x}\t {y}\t 900.0\t...\n"
    return f"{sample}EFIX {eye}   {start}\t{start + duration - 1}\t{duration}\t  {x}\t  {y}\t   900\n"


def builder(number=0, events=None, file="p1/aoi/IA_1.ias", **variables):
    """The text appears at 1000 and goes at 3000."""
    events = fix(1010, 200, 30) + fix(1240, 210, 130) + fix(1480, 220, 230) if events is None else events
    return (
        f"MSG\t500 TRIALID {number}\nSTART\t600 \tRIGHT\tSAMPLES\tEVENTS\nMSG\t984 -16 SENTENCE\n"
        f"MSG\t984 -16 !V IAREA FILE ../../runtime/dataviewer/{file}\n{events}MSG\t3000 0 DONE\nEND\t4000 \tSAMPLES\n"
        + "".join(f"MSG\t4010 !V TRIAL_VAR {name} {value}\n" for name, value in variables.items())
        + "MSG\t4020 TRIAL_RESULT 0\n"
    )


def eyetrack(label, lines, events="", ending="MSG\t3000 ENDBUTTON 7\n"):
    letters = [(c, 10 * column, 65 * row) for row, text in enumerate(lines) for column, c in enumerate(text)]
    boxes = "".join(
        f"MSG\t510 REGION CHAR {n} 1 {c} {x} {y} {x + 10} {y + 55}\nMSG\t510 DELAY 1 MS\n"
        for n, (c, x, y) in enumerate(letters)
    )
    return f"MSG\t500 TRIALID {label}\n{boxes}START\t600 \tRIGHT\nMSG\t1000 SYNCTIME\n{events}{ending}END\t3001\n"


@pytest.fixture
def write(tmp_path):
    def files(text, name="p1.asc", encoding="utf-8", **ias):
        (folder := tmp_path / "runtime" / "dataviewer" / "p1" / "aoi").mkdir(parents=True, exist_ok=True)
        for stem, content in ({"IA_1": areas()} | ias).items():
            (folder / f"{stem}.ias").write_bytes(content.encode(encoding))
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(f"** CONVERTED FROM x.edf\n    12 -4 0.5\n{text}".encode(encoding))
        return tmp_path / name

    return files


def load(path, **keys):
    return wordcost.load_corpus("asc", path=path, language="en", **keys)


def totals(path, **keys):
    return wordcost.measures(load(path, **keys))["total"].fillna(0).tolist()


def printed(outcome):
    assert outcome.status == 0, outcome.err
    return pd.read_csv(io.StringIO(outcome.out), sep="\t", dtype={"participant": str})


def test_the_command_prints_each_table(write, cli):
    path = write(
        builder(0, item=7, condition="long one", word="dog", ACCURACY=1, code="007") + builder(1, ACCURACY=".")
    )
    assert printed(cli("read", path))["first_pass"].tolist() == [200, 210, 220] * 2
    assert printed(cli("read", path, "--table", "fixations"))["position"].tolist() == [1, 2, 3] * 2
    trials = wordcost.read_raw(path, table="trials")
    assert trials.loc[0, ["item", "condition", "var_word", "accuracy", "code", "onset"]].tolist() == [
        "7",
        "long one",
        "dog",
        1,
        "007",
        1000,
    ]
    assert trials["trial"].tolist() == ["1", "2"]
    assert np.isnan(trials.loc[1, "accuracy"])


def test_variables_name_the_text_and_the_design(write):
    path = write(builder(para=4, sentence=1, kind="a", who="anna"))
    corpus = load(path, columns={"text_id": ["para", "sentence"], "condition": "kind", "participant": "who"})
    assert corpus.trials[["participant", "text_id", "condition"]].to_numpy().tolist() == [["anna", "4-1", "a"]]
    with pytest.raises(WordcostError, match="Did you mean 'para'"):
        load(path, columns={"item": "parra"})


def test_one_identifier_never_has_two_texts(write):
    path = write(builder(id=1) + builder(1, file="p1/aoi/IA_2.ias", id=1), IA_2=areas(["The", "cat", "hissed."]))
    with pytest.warns(WordcostWarning, match="other words in some trials"):
        corpus = load(path, columns={"text_id": "id"})
    assert corpus.texts[["text_id", "text"]].to_numpy().tolist() == [
        ["1", "The dog barked."],
        ["1~2", "The cat hissed."],
    ]


@pytest.mark.parametrize(
    ("beyond_display", "expected", "n_lost"),
    [("trim", [100, 210, 50], 2), ("drop", [0, 210, 0], 4), ("keep", [500, 410, 300], None)],
)
def test_only_the_time_that_the_text_was_shown_counts(write, beyond_display, expected, n_lost):
    path = write(
        builder(
            events=fix(650, 200, 31)
            + fix(800, 300, 30)
            + fix(1240, 210, 130)
            + fix(2950, 300, 230)
            + fix(3300, 200, 130)
        )
    )
    keys = {"onset": "SENTENCE", "offset": "DONE", "beyond_display": beyond_display}
    assert totals(path, **keys) == expected
    assert dict(load(path, **keys).dropped).get("fixation before or after its text was shown") == n_lost
    assert wordcost.read_raw(path, table="fixations", **keys)["duration"].sum() == 1210


@pytest.mark.parametrize(("key", "given", "meant"), [("onset", "SENTENSE", "SENTENCE"), ("offset", "done", "DONE")])
def test_a_misspelt_message_is_refused(write, key, given, meant):
    with pytest.raises(WordcostError, match=f"Did you mean '{meant}'"):
        load(write(builder()), **{key: given})


def test_a_question_in_the_same_recording_is_not_reading(write):
    reading, answering = fix(1010, 200, 30), fix(2100, 300, 130)
    question = "MSG\t2000 !V IAREA FILE runtime/dataviewer/p1/aoi/IA_2.ias\n"
    path = write(builder(events=reading + question + answering), IA_2=areas(["Did", "the", "dog", "bark?"]))
    assert totals(path, onset="SENTENCE") == [200, 0, 0]
    with pytest.warns(WordcostWarning, match="several sets of areas"):
        load(path)
    with pytest.warns(WordcostWarning, match="the screen is drawn again"):
        load(write(builder(events=reading + "MSG\t2000 0 !V DRAW_LIST q.vcl\n" + answering)))


def test_a_boundary_change_does_not_end_the_trial(write):
    events = fix(1010, 200, 30) + "MSG\t1220 !V IAREA FILE runtime/dataviewer/p1/aoi/IA_2.ias\n" + fix(1240, 210, 130)
    path = write(
        builder(events=events),
        IA_1=areas(["The", "bqg", "barked", "twice."]),
        IA_2=areas(["The", "dog", "barked", "twice."]),
    )
    assert wordcost.measures(load(path))[["word", "total"]].dropna().to_numpy().tolist() == [["The", 200], ["dog", 210]]


def test_one_eye_is_used_with_its_own_blinks(write):
    events = "".join(
        fix(1010, 200 + shift, 30, eye=eye) + fix(1400, 250 + shift, 130, eye=eye)
        for eye, shift in (("L", 4), ("R", 0))
    )
    path = write(builder(events=events + "EBLINK L 1700\t1790\t91\n"))
    with pytest.warns(WordcostWarning, match="both eyes, and the right is used"):
        assert load(path).fixations[["duration", "blink"]].to_numpy().tolist() == [[200, 0], [250, 0]]
    assert load(path, eye="left").fixations[["duration", "blink"]].to_numpy().tolist() == [[204, 0], [254, 1]]
    with pytest.warns(WordcostWarning, match="no fixation of the left eye"):
        assert totals(write(builder()), eye="left") == [200, 210, 220]


def test_bad_lines_and_trials_are_counted(write):
    damaged = fix(1010, 200, 30) * 2 + "EFIX R   1300\t14\n" + fix(1500, 100, ".", ".") + fix(1700, 220, 230)
    cut = builder(4).split("MSG\t3000")[0][:-12]
    text = fix(5, 100, 1) + builder(events=damaged) + builder(1, file="p1/aoi/gone.ias") + builder(2, events="")
    text += builder(3).replace("0 DONE", "TRIAL ABORTED") + cut
    with pytest.warns(WordcostWarning) as caught:
        corpus = load(write(text))
    assert "not found, such as runtime/dataviewer/p1/aoi/gone.ias" in str(caught[0].message)
    assert dict(corpus.dropped) == {
        "fixation before the first trial": 1,
        "fixation that is repeated": 1,
        "fixation that cannot be read": 2,
        "trial without areas or regions": 1,
        "trial without fixations": 1,
        "trial that was aborted": 1,
        "trial that is cut off": 1,
    }
    assert corpus.fixations[["duration", "position"]].fillna(0).to_numpy().tolist() == [[200, 1], [100, 0], [220, 3]]


@given(st.integers(0, len(builder())))
@quiet
def test_wherever_a_file_is_cut_no_trial_is_measured_in_part(tmp_path_factory, length):
    folder = tmp_path_factory.mktemp("cut")
    (folder / "IA_1.ias").write_text(areas(), "utf-8")
    (folder / "p.asc").write_text(builder() + builder(1)[:length], "utf-8")
    assert totals(folder / "p.asc") in ([200, 210, 220], [200, 210, 220] * 2)


@quiet
def test_areas_that_were_moved_are_found_in_the_folder_that_is_named(write, tmp_path):
    path = write(builder())
    moved = (tmp_path / "runtime" / "dataviewer").rename(tmp_path / "elsewhere")
    assert wordcost.read_raw(path, table="fixations")["duration"].sum() == 630
    with pytest.raises(InputError, match="Name the folder of the"):
        load(path)
    assert totals(path, areas=moved) == totals(path, areas=moved / "p1" / "aoi") == [200, 210, 220]
    other = write(builder(file="p2/aoi/IA_1.ias"), "p2.asc")
    with pytest.raises(InputError, match="only match for both"):
        load([path, other], areas=moved / "p1" / "aoi")


def test_a_table_of_boxes_serves_as_areas(write, tmp_path):
    path, table = write(builder(file="gone.ias", sentence="s1")), tmp_path / "boxes.csv"
    table.write_text(
        "text_id,position,word,left,top,right,bottom\ns1,1,Dogs,0,100,140,160\ns1,2,bark.,150,100,260,160\n", "utf-8"
    )
    assert totals(path, areas=table, columns={"text_id": "sentence"}) == [410, 220]
    with pytest.raises(InputError, match="no boxes for any trial"):
        load(path, areas=table)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accents_line_ends_and_compression(write, encoding):
    path = write(
        builder(condition="été").replace("\n", "\r\n"), encoding=encoding, IA_1=areas(["Un_", "très_bel", "été"])
    )
    path.write_bytes(gzip.compress(path.read_bytes()))
    corpus = load(path, encoding="cp1252" if encoding == "cp1252" else None)
    assert corpus.words["word"].tolist() == ["Un", "très bel", "été"]
    assert corpus.trials["condition"].tolist() == ["été"]


def test_another_encoding_stops_only_a_message_that_is_used(write):
    assert totals(write("MSG\t1 café\n" + builder(), encoding="cp1252")) == [200, 210, 220]
    with pytest.raises(InputError, match=r"p1.asc: A message is not UTF-8 text: \?t\?. Give its encoding"):
        load(write(builder(condition="été"), encoding="cp1252"))
    for message in ("ENDBUTTON", "QUESTION_ANSWER"):
        with pytest.raises(InputError, match="A message is not UTF-8 text"):
            load(write(builder() + f"MSG\t9000 {message} é\n", encoding="cp1252"))


def test_files_of_one_name_are_different_participants(write, tmp_path):
    paths = [write(builder(), f"{folder}/data.asc") for folder in ("a", "b")]
    assert load(paths).trials["participant"].tolist() == ["a/data", "b/data"]
    (tmp_path / "a" / "lost.asc").touch()
    with pytest.warns(WordcostWarning, match="no trial, and are left out. One is lost.asc"):
        assert load(tmp_path).n_participants == 2


def test_without_trial_messages_each_recording_is_a_trial(write):
    text = (builder() + builder(1)).replace("TRIALID", "begin")
    assert load(write(text), trial_start="begin").trials["label"].tolist() == ["0", "1"]
    with pytest.warns(WordcostWarning, match="each recording counts as a trial"):
        assert totals(write(text)) == [200, 210, 220] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"SR_RESEARCH_1000FILE", "edf2asc"),
        (b"a,b\n1,2\n", "no fixations"),
        (gzip.compress(b"MSG 1 x\n" * 99)[:-9], "damaged"),
    ],
    ids=["edf", "table", "gzip"],
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "p.asc").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load(tmp_path / "p.asc")


@quiet
def test_eyetrack_letters_make_words_and_questions_give_accuracy(write):
    events = fix(1010, 200, 15, 20) + fix(1240, 210, 35, 22) + fix(1480, 220, 25, 90)
    question = eyetrack(
        "E100I4D1", ["Why?"], fix(1010, 90, 5, 20), "MSG\t501 QUESTION_ANSWER 6\nMSG\t3000 ENDBUTTON 7\n"
    )
    path = write(eyetrack("E2I4D0", ["The 12 dogs", "barked."], events) + question)
    corpus = load(path, keep_fillers=False)
    assert corpus.words[["word", "line"]].to_numpy().tolist() == [["The", 1], ["12", 1], ["dogs", 1], ["barked.", 2]]
    assert corpus.fixations[["position", "character"]].to_numpy().tolist() == [[1, 1], [2, 3], [4, 14]]
    assert corpus.trials[["item", "condition", "accuracy"]].to_numpy().tolist() == [["4", "2", 0]]
    with pytest.warns(WordcostWarning, match="Screens with questions"):
        load(path)


def test_a_calibration_without_y_serves_one_line_only(write):
    events = "".join(fix(1000 + 250 * n, 200, 15 + 10 * n, 450) for n in range(4))
    assert totals(write(eyetrack("E1I1D0", ["The dog"], events))) == [400, 400]
    with pytest.warns(WordcostWarning, match="y never changes"), pytest.raises(InputError, match="trial without y"):
        load(write(eyetrack("E1I1D0", ["The dog", "barked."], events)))


def test_marked_texts_give_regions_and_the_design(write, tmp_path):
    path = write(builder() + builder(1, file="p1/aoi/IA_2.ias"), IA_2=areas(["A", "mere", "filler."]))
    (texts := tmp_path / "items.csv").write_text("text_id,item,condition,text\n3b,3,b,The dog / barked.\n", "utf-8")
    with pytest.warns(WordcostWarning, match="trial whose text is not among the texts"):
        corpus = load(path, texts=texts, region_mark="/")
    assert wordcost.measures(corpus, regions="span")["first_pass"].tolist() == [410, 220]
    assert corpus.trials[["item", "condition"]].to_numpy().tolist() == [["3", "b"]]


def test_lines_are_assigned_in_spite_of_drift(write, cli):
    lines = ["Several sparrows gathered on the fence", "while the farmer scattered some grain"]
    places = [(x, 60 + 65 * row + x / 50) for row in (0, 1) for x in range(30, 380, 70)]
    path = write(eyetrack("E1I1D0", lines, "".join(fix(1000 + 190 * n, 170, x, y) for n, (x, y) in enumerate(places))))
    assert printed(cli("lines", path))["line"].tolist() == [1] * 5 + [2] * 5
    table = wordcost.measures(load(path), assign_lines=True)
    assert table["n_fixations"].groupby(table["position"] > 6).sum().tolist() == [5, 5]
    with pytest.warns(WordcostWarning, match="set assign_lines = true"):
        assert wordcost.measures(load(path))["n_fixations"][:6].sum() == 0


@quiet
def test_a_study_of_a_folder(write, tmp_path):
    random = np.random.default_rng(0)
    for participant in range(8):
        trials = []
        for item in range(8):
            condition, times = (participant + item) % 2, random.integers(190, 210, 3)
            events = fix(1010, times[0], 30) + fix(1300, times[1], 130) + fix(1600, times[2] + 100 * condition, 230)
            trials.append(builder(item, events, item=item, condition="ab"[condition]))
        write("".join(trials)[: -150 if participant == 0 else None], f"s{participant}.asc")
    corpus = {"format": "asc", "path": tmp_path, "language": "en", "columns": {"text_id": ["item", "condition"]}}
    analysis = {"measures": ["first_pass"], "factors": {"kind": {"easy": ["a"], "hard": ["b"]}}}
    study = {"format": 2, "corpora": {"lab": corpus}, "analysis": analysis}
    results = wordcost.run(study, out=tmp_path / "out", report=False)
    last = results.analyses[-1]
    means = last.table.groupby("kind", observed=True)["first_pass"].mean()
    assert len(last.table) == 63
    assert means["hard"] - means["easy"] == pytest.approx(100, abs=5)
    assert "trial that is cut off (1)" in json.dumps(results.to_dict())
    study["analysis"] = {"measures": ["total"], "baseline": "1 + (1 | participant)", "models": {"m": "+ condition"}}
    by_word = wordcost.run(study, out=tmp_path / "out", report=False).analyses[0]
    assert ledger(by_word)["trial that is cut off"] == 1


@pytest.mark.shared
def test_experiment_builders_real_files(cli):
    folder = DATA / "asc-builder"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    fixations, trials = (printed(cli("read", folder, "--table", name)) for name in ("fixations", "trials"))
    corpus = load(folder, beyond_display="keep", columns={"text_id": ["paranum", "sennum"]})
    assert len(corpus.texts) == 16
    for name, known in expected.items():
        assert trials.query("participant == @name")["n_blinks"].agg(["size", "sum"]).tolist() == [
            known["trials"],
            known["blinks"],
        ]
        for table in (fixations, corpus.fixations.merge(corpus.trials)):
            own = table[table["participant"] == name]
            assert own.groupby("presentation_order").size().tolist() == known["fixations_by_trial"]
            assert round(own["duration"].mean(), 3) == known["mean_duration"]
    authors = pd.read_csv(folder / "001_authors_fixations.csv").to_numpy()
    assert (fixations[["presentation_order", "start", "x", "y", "duration"]][:255].to_numpy() == authors).all()


@pytest.mark.shared
def test_eyetracks_real_file(cli):
    folder = DATA / "asc-eyetrack"
    fixations, trials = (printed(cli("read", folder, "--table", name)) for name in ("fixations", "trials"))
    durations = fixations.groupby("label")["duration"].agg(fixations="size", total_duration="sum")
    found = (
        trials.set_index("label")[["n_areas", "n_blinks"]].set_axis(["characters", "blinks"], axis=1).join(durations)
    )
    assert found.fillna(0).to_dict("index") == json.loads((folder / "expected.json").read_text("utf-8"))
