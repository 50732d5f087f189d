"""The corpus readers, on simulated files and on the real ones."""

import numpy as np
import pandas as pd
import pytest
from helpers import MATERIAL, SHARED, quiet, readings

import wordcost
from wordcost import InputError

TABLE = "subj,story,position,word,gaze,group\n007,s,1,NA,200,x\n007,s,2,None,0,x\n7,s,2,None,310,y\n"
COLUMNS = {"participant": "subj", "text_id": "story", "first_pass": "gaze"}
STORIES = SHARED / "data/reading/natural-stories"


def load(tmp_path, content, **options):
    (tmp_path / "t.csv").write_text(content, "utf-8")
    return wordcost.load_corpus("table", **{"path": tmp_path / "t.csv", "language": "en", "columns": COLUMNS} | options)


def test_a_table_with_the_users_own_headers(tmp_path):
    corpus = load(tmp_path, TABLE)
    assert corpus.texts["text"].tolist() == ["NA None"]
    assert corpus.readings[["participant", "group", "skipped"]].to_numpy().tolist() == [
        ["007", "x", 0],
        ["007", "x", 1],
        ["7", "y", 0],
    ]
    np.testing.assert_array_equal(corpus.readings["first_pass"], [200, np.nan, 310])


def test_words_that_nobody_read_come_from_the_texts(tmp_path):
    content = "subj,story,position,word,gaze\np,1,0,One,200\np,1,2,three,210\n"
    with pytest.raises(InputError, match=r"line 3: .*texts option"):
        load(tmp_path, content, first_position=0)
    (tmp_path / "texts.txt").write_text("One two three", "utf-8")
    corpus = load(tmp_path, content, first_position=0, texts=tmp_path / "texts.txt")
    assert (len(corpus.words), corpus.readings["position"].tolist()) == (3, [1, 3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE + "7,s,2,None,1,y\n", r"line 5: Duplicate key.*also on line 4.*trial column"),
        (TABLE + "7,s,1,Na,1,y\n", "line 5: The text differs"),
        (TABLE + ",s,1,NA,1,y\n", "line 5: A cell in column 'subj' cannot be empty"),
        (TABLE + "7,s,1,NA,-1,y\n", "line 5: first_pass cannot be -1"),
        (TABLE + "7,s,1.5,NA,1,y\n", "line 5: .*not a whole number"),
        (TABLE.replace("gaze", "gazes"), "no column 'gaze'. Did you mean 'gazes'"),
        (TABLE.replace("position", "zone"), r"no column 'position'.*columns = \{ position"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_table_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content)


def test_a_corpus_can_be_made_from_data_frames():
    table = readings()
    assert len(wordcost.Corpus.from_tables(table).readings) == len(table)
    with pytest.raises(InputError, match="participant p1 is not in the participants"):
        wordcost.Corpus.from_tables(table, participants=pd.DataFrame({"participant": ["p0"]}))


def simulated_stories(folder, early, effect=0.02):
    """Files in the authors' layout. Returns the true time of each reader and word."""
    random = np.random.default_rng(0)
    words = wordcost.read_words(MATERIAL / "texts-en.txt").rename(columns={"text_id": "item", "position": "zone"})
    words[["word", "zone", "item"]].to_csv(folder / "all_stories.tok", sep="\t", index=False)
    lengths = words["word"].str.len().groupby(words["item"])
    load = sum(weight * lengths.shift(lag).fillna(4) for lag, weight in enumerate([1, 1.1, 0.5]))
    times = [
        words.assign(WorkerId=f"w{i}", correct=6, RT=random.lognormal(5.5 + effect * load, 0.15).round())
        for i in range(20)
    ]
    true = pd.concat(times, ignore_index=True)
    stored = true.assign(RT=true.groupby(["WorkerId", "item"])["RT"].shift(-1).fillna(900)) if early else true
    stored[["WorkerId", "correct", "item", "zone", "RT", "word"]].to_csv(
        folder / "processed_RTs.tsv", sep="\t", index=False
    )
    return true.set_index(["WorkerId", "item", "zone"])["RT"]


@quiet
@pytest.mark.parametrize("early", [False, True])
def test_natural_stories_tells_which_alignment_it_has(tmp_path, early):
    true = simulated_stories(tmp_path, early)
    corpus = wordcost.load_corpus("natural-stories", path=tmp_path)
    times = corpus.readings.set_index(["participant", "text_id", "position"])["reading_time"]
    assert times.tolist() == true[times.index].tolist()
    assert len(true) - len(times) == corpus.dropped[0][1] == 160 * early


@quiet
def test_natural_stories_does_not_guess_an_unclear_alignment(tmp_path):
    simulated_stories(tmp_path, early=True, effect=0)
    with pytest.raises(InputError, match='alignment = "original"'):
        wordcost.load_corpus("natural-stories", path=tmp_path)
    assert wordcost.load_corpus("natural-stories", path=tmp_path, alignment="original").readings["position"].min() == 2


@pytest.mark.shared
def test_natural_stories_gives_the_authors_word_means_one_word_later():
    corpus = wordcost.load_corpus("natural-stories")
    rows = corpus.readings.merge(corpus.trials).query("100 < reading_time < 3000 and accuracy > 0.8")
    ours = rows.groupby(["text_id", "position"])["reading_time"].agg(["size", "mean"]).reset_index()
    theirs = pd.read_csv(STORIES / "spr/processed_wordinfo.tsv", sep="\t", quoting=3, dtype={"item": str})
    both = ours.merge(theirs.assign(text_id=theirs["item"], position=theirs["zone"] + 1))
    assert len(both) == len(ours) == 10_256 - 10 - 3
    np.testing.assert_allclose(both[["size", "mean"]], both[["nItem", "meanItemRT"]])
    assert len(corpus.readings) + sum(rows for _, rows in corpus.dropped) == 1_013_377


@quiet
@pytest.mark.shared
@pytest.mark.parametrize(("shift", "note"), [(0, "moved one word later"), (1, "already")])
def test_the_alignment_of_real_times_is_told_without_their_checksum(tmp_path, shift, note):
    times = pd.read_csv(STORIES / "spr/data_natural_spr.tsv.gz", sep="\t", quoting=3, keep_default_na=False).query(
        "subj % 2 == 0"
    )
    words = pd.read_csv(STORIES / "all_stories.tok", sep="\t", quoting=3, keep_default_na=False)
    times = times.assign(zone=times["word_n"] + shift, WorkerId=times["subj"]).drop(columns=["word", "word_n", "subj"])
    times.merge(words).to_csv(tmp_path / "processed_RTs.tsv", sep="\t", index=False)
    words.to_csv(tmp_path / "all_stories.tok", sep="\t", index=False)
    assert note in wordcost.load_corpus("natural-stories", path=tmp_path).notes[0]


@pytest.mark.shared
def test_ucl_has_its_published_counts_and_the_words_that_were_shown():
    eyes, paced = (wordcost.load_corpus(name) for name in ("ucl-eyetracking", "ucl-self-paced"))
    assert [len(table) for table in (eyes.texts, eyes.words, eyes.trials, eyes.readings)] == [205, 1931, 8607, 81_109]
    assert [len(table) for table in (paced.texts, paced.words, paced.readings)] == [361, 4957, 353_584]
    assert (eyes.readings["skipped"].sum(), paced.participants["native"].sum()) == (28_039, 70)
    assert paced.texts.set_index("text_id")["text"]["43"].startswith("Sott ")
