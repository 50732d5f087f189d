"""What eye trackers and their software export: written here in small, and the real files."""

import io
import runpy

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, SHARED, quiet

import wordcost
from wordcost import InputError

pytestmark = quiet
READING = SHARED / "data" / "reading"
REPORT = """RECORDING_SESSION_LABEL\tTRIAL_INDEX\tstory\tCURRENT_FIX_INDEX\tCURRENT_FIX_DURATION\t\
CURRENT_FIX_INTEREST_AREA_ID\t\
CURRENT_FIX_INTEREST_AREA_LABEL\tCURRENT_FIX_BLINK_AROUND
"a"\t3\t1\t1\t200\t{}\t"{}"\tNONE
"a"\t3\t1\t2\t90\t.\t.\tNONE
"a"\t3\t1\t3\t150\t{}\t"{}"\tAFTER
"""


def eyelink(folder, cells, **options):
    (folder / "report.xls").write_text(REPORT.format(*cells), "utf-16")
    (folder / "texts.txt").write_text("Go on home.", "utf-8")
    options = {
        "path": folder / "report.xls",
        "texts": folder / "texts.txt",
        "language": "en",
        "columns": {"text_id": "story"},
    } | options
    return wordcost.measures(wordcost.load_corpus("eyelink", **options))


@pytest.mark.parametrize(("cells", "unit"), [((1, "Go", 3, "home."), "word"), ((2, "o", 9, "."), "character")])
def test_areas_may_be_words_or_characters(tmp_path, cells, unit):
    table = eyelink(tmp_path, cells, area_unit=unit)
    np.testing.assert_array_equal(table[["go_past", "blink"]], [[200, 0], [np.nan, 0], [150, 1]])
    assert unit == "word" or table["landing_position"].dropna().tolist() == [1, 4]


@pytest.mark.parametrize(("cells", "unit"), [((1, "Go", 2, "home."), "word"), ((2, "o", 6, "h"), "character")])
def test_a_label_that_is_not_the_texts_stops_the_run(tmp_path, cells, unit):
    with pytest.raises(InputError, match=r"report\.xls, line 4: "):
        eyelink(tmp_path, cells, area_unit=unit)


def test_a_trial_in_two_files_is_refused(tmp_path):
    with pytest.raises(InputError, match="trial 3 of text 1 is also in"):
        eyelink(tmp_path, (1, "Go", 3, "home."), path=[tmp_path / "report.xls"] * 2)


def printed(outcome):
    return pd.read_csv(io.StringIO(outcome.out), sep="\t", keep_default_na=False, na_values=[""])


@pytest.mark.shared
@pytest.mark.parametrize("named", [True, False])
def test_ucls_fixations_give_its_published_measures(cli, named):
    columns = ["participant=subj_nr", "text_id=sent_nr", "position=word_pos", "duration=fix_duration"]
    flags = ["--format", "ucl"] if named else [f"--column={column}" for column in columns]
    ours = printed(cli("measures", READING / "ucl/eyetracking.fix.txt.gz", *flags))
    theirs = pd.read_csv(READING / "ucl/eyetracking.RT.txt.gz", sep="\t", quoting=3)
    both = ours.merge(
        theirs, left_on=["participant", "text_id", "position"], right_on=["subj_nr", "sent_nr", "word_pos"]
    )
    assert len(both) == len(ours) == 81_109
    found = both[["first_fixation", "first_pass", "right_bounded", "go_past"]].fillna(0)
    np.testing.assert_array_equal(found, both[["RTfirstfix", "RTfirstpass", "RTrightbound", "RTgopast"]])


@pytest.mark.shared
def test_onestops_fixations_give_its_published_measures(cli):
    folder = READING / "onestop-sample"
    ours = printed(cli("measures", folder / "fixations.csv.gz", "--format", "onestop", "--conventions", "onestop"))
    theirs = pd.read_csv(folder / "ia.csv.gz", na_values=".").assign(position=lambda table: table["IA_ID"] + 1)
    both = ours.merge(theirs.rename(columns={"participant_id": "participant", "unique_paragraph_id": "text_id"}))
    names = {
        "first_fixation": "FIRST_FIXATION_DURATION",
        "first_pass": "FIRST_RUN_DWELL_TIME",
        "go_past": "REGRESSION_PATH_DURATION",
    }
    names |= {
        "total": "DWELL_TIME",
        "skipped": "SKIP",
        "n_fixations": "FIXATION_COUNT",
        "regression_in": "REGRESSION_IN",
    }
    assert len(both) == len(ours) == 2614
    np.testing.assert_array_equal(
        both[list(names)].fillna(0), both[[f"IA_{name}" for name in names.values()]].fillna(0)
    )
    strict = wordcost.measures(wordcost.load_corpus("onestop", path=folder / "fixations.csv.gz"))
    areas = wordcost.load_corpus("eyelink-areas", path=folder / "ia.csv.gz", language="en").readings
    key = ["participant", "text_id", "position"]
    np.testing.assert_array_equal(
        *(table.sort_values(key)[["first_pass", "go_past", "total"]] for table in (strict, areas))
    )
    assert strict["first_pass"].isna().sum() == 834 + 410


@pytest.mark.shared
def test_every_difference_from_copcos_tables_is_accounted_for():
    steps, n_rows = runpy.run_path(str(ROOT / "analyses/copco/compare.py"))["compare"](READING / "copco")
    first, *_, last = steps.values()
    assert (n_rows, set(last.values())) == (67_898, {0})
    assert first["total"] < 0.012 * n_rows
    report = (ROOT / "reports/copco/agreement.md").read_text("utf-8")
    assert all(
        f"| {step} | {' | '.join(f'{n:,}' for n in counts.values())} |" in report for step, counts in steps.items()
    )


@pytest.mark.shared
def test_character_areas_are_not_taken_for_words():
    with pytest.raises(InputError, match="areas are characters"):
        wordcost.load_corpus("eyelink", path=READING / "copco/FIX_report_P09.txt.gz", language="da")
    with pytest.raises(InputError, match="areas are characters"):
        wordcost.load_corpus("eyelink-areas", path=READING / "copco/IA_report_P09.txt.gz", language="da")


@pytest.mark.shared
def test_popeyes_table_has_no_first_pass_on_a_skipped_word():
    corpus = wordcost.load_corpus("popeye", path=READING / "meco/l2_english_turkish_readers.csv.gz", language="en")
    table = corpus.readings
    assert (len(table), corpus.n_participants, len(corpus.texts)) == (25_938, 25, 12)
    assert (table["total"].isna().sum(), table["first_pass"].isna().sum()) == (5377, 5377 + 4794)
    assert not (table["go_past"] < table["first_pass"]).any()
    assert (table["launch_distance"] + table["landing_position"] - table["firstfix.sac.in"]).abs().median() == 0
    assert not corpus.texts["text"].str.contains("anti- ").any()


@pytest.mark.shared
def test_the_feta_sample():
    (path,) = (READING / "feta-sample").glob("*.tsv")
    corpus = wordcost.load_corpus("feta", path=path)
    table = corpus.readings
    assert (len(corpus.words), corpus.words["screen"].max(), table["total"].isna().sum()) == (249, 3, 61)
    assert table["Average_pupil_diameter"][0] == 2.73945
    assert not (table["first_fixation"] > table["first_pass"]).any()
    assert "s’est" in set(corpus.words["word"])


@pytest.mark.shared
def test_wider_regions_recover_more_skipped_pronouns():
    table, _ = runpy.run_path(str(ROOT / "analyses/ucl-regions/skipping.py"))["recovery"]()
    assert 0 == table["recovered"][0] < table["recovered"][1] < table["recovered"][2] < table["recovered"][3] < 1
    assert f"| {table['recovered'][2]:.1%} |" in (ROOT / "reports/ucl-regions/recovery.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("characters", "landings"),
    [([0, 5, 10], [0, 0, 3]), ([0, 5, 7], [0, 0, 0]), ([0, 4, 5], [0, 0, -1])],
    ids=["single spaces", "either", "as spaced"],
)
def test_characters_beside_punctuation_in_a_row_of_its_own(characters, landings):
    words = pd.DataFrame({"text_id": "a", "position": [1, 2, 3], "word": ["Well", ",", "stay"]})
    fixations = words.drop(columns="word").assign(participant="p", duration=200, character=characters)
    corpus = wordcost.Corpus.from_tables(fixations=fixations, words=words)
    assert wordcost.measures(corpus)["landing_position"].tolist() == landings


def test_popeye_joins_a_hyphenated_word_once(tmp_path):
    areas = pd.DataFrame({"subid": "p", "itemid": 1, "ianum": range(1, 5), "ia": ["well‑", "known", "pre-", ","]})
    areas.assign(**{"firstrun.skip": 0, "firstrun.dur": 200}).to_csv(tmp_path / "a.csv", index=False)
    corpus = wordcost.load_corpus("popeye", path=tmp_path / "a.csv", language="en")
    assert corpus.words["start"].tolist() == [0, 5, 11, 15]
