"""Predictors that give a factor, and those that need another's columns."""

import pytest
from designs import run, sentences, study
from helpers import quiet

import wordcost
from wordcost import Column, StudyError

pytestmark = quiet
WORDS = wordcost.split_words({"a": "The cat sat.", "b": "NA cat"})


def register_twice():
    wordcost.register_predictor(
        "twice", lambda words, of: words.assign(v=2 * words[of]), columns=[Column(name="v")], needs=lambda of: [of]
    )


def test_a_predictor_runs_after_those_that_it_needs():
    register_twice()
    sections = {"four": {"kind": "twice", "of": "two_v"}, "two": {"kind": "twice", "of": "length"}}
    assert wordcost.score(WORDS, sections, lexical=False)["four_v"].tolist() == [12, 12, 16, 8, 12]


@pytest.mark.parametrize(("of", "message"), [("a_v", "need each other's columns"), ("lenght", "Did you mean 'length'")])
def test_needs_that_cannot_be_met_are_named(of, message):
    register_twice()
    with pytest.raises(StudyError, match=message):
        wordcost.score(WORDS, {"a": {"kind": "twice", "of": "b_v"}, "b": {"kind": "twice", "of": of}})


def test_a_factor_gives_the_difference_of_its_levels_from_the_cache_too(tmp_path):
    def sizes(words):
        return words.assign(size=words["length"].gt(3).map({True: "NA", False: "short"}))

    columns = [Column(name="size", type="factor")]
    wordcost.register_predictor("sizes", sizes, columns=columns, needs=["length"], version="1")
    table = sentences()
    means = table.groupby(table["word"].str.len() > 3)["reading_time"].mean()
    settings = study(tmp_path, table, 1, models={"m": "+ own_size"}) | {"predictors": {"own": {"kind": "sizes"}}}
    for _ in range(2):
        (difference,) = run(settings).analyses[0].to_dict()["differences"]
        assert difference["sides"] == {"own_size": ["NA", "short"]}
        assert difference["estimate"] == pytest.approx(means[False] - means[True])


def test_a_table_and_its_corpus_read_identifiers_alike(tmp_path):
    (tmp_path / "own.csv").write_text("text_id,position,word,v\n7,1,A,1\n7.0,2,cat,2\n", "utf-8")
    own = {"kind": "table", "path": tmp_path / "own.csv", "values": "v"}
    assert wordcost.score(wordcost.split_words({"7": "A cat"}), {"my": own})["my_v"].tolist() == [1, 2]
