"""Published corpora of word measures. GECO, PoTeC, Provo and MECO's joint table are simulated in their layouts."""

import pandas as pd
import pytest
from helpers import SHARED, quiet

import wordcost

READING = SHARED / "data" / "reading"
ROWS = pd.DataFrame(
    [(who, i, word) for who in (1, 2, 3) for i, word in enumerate(["Es", "ist", "null", "true."], 1)],
    columns=["who", "i", "word"],
).assign(time=lambda rows: 200 + 7 * rows.index, late=lambda rows: (rows["i"] == 2).astype(int))


def assert_is_read(corpus):
    """The second word was first reached by a regression."""
    assert corpus.texts["text"].tolist() == ["Es ist null true."]
    assert corpus.readings["total"].tolist() == ROWS["time"].tolist()
    assert corpus.readings["first_pass"].fillna(0).tolist() == (ROWS["time"] * (1 - ROWS["late"])).tolist()
    assert corpus.n_participants == 3


def renamed(**columns):
    return pd.DataFrame({name: ROWS.get(value, value) for name, value in columns.items()})


def write_potec(folder):
    table = renamed(reader_id="who", text_id="b0", word_index_in_text="i", word_with_punct="word", FPRT="time")
    table = table.assign(word=ROWS["word"].str.strip("."), TFT=ROWS["time"], FPF=1 - ROWS["late"], trial=4)
    folder.mkdir(parents=True)
    for who, rows in table.groupby("reader_id"):
        rows.to_csv(folder / f"reader{who}_b0_merged.tsv", sep="\t", index=False)
    return folder


def test_provo(tmp_path):
    table = renamed(Participant_ID="who", Text_ID=7, IA_ID="i", TRIAL_INDEX="who", IA_SKIP="late", Word="NA")
    table = table.assign(IA_LABEL=ROWS["word"] + " ", IA_FIRST_RUN_DWELL_TIME=ROWS["time"], IA_DWELL_TIME=ROWS["time"])
    table.to_csv(tmp_path / "provo.csv", index=False)
    assert_is_read(wordcost.load_corpus("provo", path=tmp_path / "provo.csv"))


def test_geco(tmp_path):
    table = renamed(PP_NR="who", PART=1, TRIAL=5, WORD_ID_WITHIN_TRIAL="i", WORD="word", WORD_GAZE_DURATION="time")
    table = table.assign(WORD_TOTAL_READING_TIME=ROWS["time"], WORD_SKIP=0, WORD_FIRST_FIX_PROGRESSIVE=1 - ROWS["late"])
    table.assign(WORD_GO_PAST_TIME=".").to_excel(tmp_path / "geco.xlsx", index=False)
    assert_is_read(corpus := wordcost.load_corpus("geco", path=tmp_path / "geco.xlsx"))
    assert corpus.texts["text_id"].tolist() == ["1-5"]


def test_potec_is_a_folder_whose_mistakes_are_traced_to_their_file(tmp_path):
    folder = write_potec(tmp_path / "merged")
    assert_is_read(wordcost.load_corpus("potec", path=folder))
    path = folder / "reader2_b0_merged.tsv"
    path.write_text(path.read_text().replace("\t235\t", "\tlong\t", 1))
    with pytest.raises(wordcost.InputError, match=r"reader2_b0_merged.tsv, line 3"):
        wordcost.load_corpus("potec", path=folder)


@pytest.mark.pymovements
def test_a_data_set_of_pymovements(tmp_path):
    with pytest.raises(wordcost.InputError, match="download = true"):
        wordcost.load_corpus("pymovements", dataset="PoTeC", path=tmp_path, language="de")
    write_potec(tmp_path / "precomputed_reading_measures")
    assert_is_read(wordcost.load_corpus("pymovements", dataset="PoTeC", path=tmp_path, language="de"))
    (tmp_path / "precomputed_events").mkdir()
    (tmp_path / "texts.txt").write_text("Es ist null true.")
    fixations = renamed(word_index_in_text="i", fixation_duration="time")[:4]
    fixations.to_csv(tmp_path / "precomputed_events" / "reader9_1_uncorrected_fixations.tsv", sep="\t", index=False)
    keys = {"dataset": "PoTeC", "path": tmp_path, "language": "de", "texts": tmp_path / "texts.txt"}
    assert wordcost.load_corpus("pymovements-fixations", **keys).fixations["participant"].tolist() == ["9"] * 4


def test_meco_chooses_a_sample_closes_an_empty_area_and_drops_a_trial_of_another_text(tmp_path):
    table = renamed(uniform_id="who", itemid=1, trialid=1, ianum="i", ia="word", dur="time", lang="ge")
    table = table.assign(**{"firstrun.dur": ROWS["time"], "firstrun.skip": ROWS["late"]})
    stray, empty = table[:4].assign(uniform_id=4, ia=list("abcd")), table[2:3].assign(ia="")
    table.loc[2:3, "ianum"] += 1
    pd.concat([table, empty, stray, stray.assign(lang="en")]).to_csv(path := tmp_path / "joint.csv", index=False)
    with pytest.raises(wordcost.InputError, match="holds 2 samples"):
        wordcost.load_corpus("meco", path=path, language="de")
    with pytest.warns(wordcost.WordcostWarning, match="4 rows are left out"):
        assert_is_read(corpus := wordcost.load_corpus("meco", path=path, language="de", sample="ge"))
    assert [rows for _, rows in corpus.dropped] == [1, 4]


@pytest.mark.shared
def test_meco_reads_a_real_sample_as_popeye_does():
    keys = {"path": READING / "meco" / "l2_english_turkish_readers.csv.gz", "language": "en"}
    ours, plain = (wordcost.load_corpus(name, **keys).readings for name in ("meco", "popeye"))
    assert ours["first_pass"].equals(plain["first_pass"])


@quiet
@pytest.mark.shared
def test_the_hindi_corpus_from_its_r_file():
    corpus, table = wordcost.load_corpus("hindi"), pd.read_csv(READING / "hindi-potsdam-allahabad" / "hindi.csv.gz")
    kept = table[(table["expt"] + "-" + table["item"].astype(str)).isin(corpus.texts["text_id"])]
    assert (len(corpus.texts), len(kept) + sum(rows for _, rows in corpus.dropped)) == (150, 79_943)
    assert corpus.readings["first_pass"].sum() == kept.query("FFP == 1")["FPRT"].sum()


@pytest.mark.filterwarnings("ignore:.*The fit is singular")
@pytest.mark.shared
def test_the_n400_is_the_default_measure_of_the_ucl_means(tmp_path):
    analysis = {"models": {"rating": "+ rating_mean"}, "spillover": 0}
    settings = {"format": 2, "corpora": {"ucl": {"name": "ucl-word-means"}}, "analysis": analysis}
    (found,) = wordcost.run(settings, out=tmp_path, report=False).to_dict()["analyses"]
    assert (found["measure_label"], found["n_rows_read"]) == ("N400 amplitude", 1726)
    assert found["tests"][0]["p_value"] < 0.001
