"""What the explorer is given to show, against calculations made here."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from designs import latin_square, study
from helpers import MATERIAL, quiet, readings, small_study

import wordcost
from wordcost.study.excerpts import choosing

pytestmark = [quiet, pytest.mark.usefixtures("no_figures")]
ANNOTATION = MATERIAL / "coreference-en.conllu"


def shown(folder):
    page = (folder / "report.html").read_text("utf-8")
    (corpus,) = json.loads(re.search('<script type="application/json">(.*?)</script>', page)[1])["corpora"]
    return corpus


def numbers(packed):
    return np.array(packed.replace("NA", "nan").split(), dtype=float)


def run(settings, **keys):
    return wordcost.run(settings | {"table_formats": ["md"]} | keys)


def test_each_word_has_its_own_value_and_the_mean_of_the_readings_that_were_used(tmp_path):
    corpus = shown(run(small_study(tmp_path, exclude={"max_duration": 300, "sentence_first": True})).folder)
    words = wordcost.read_words(MATERIAL / "texts-en.txt").query("text_id in ['1', '2', '3']").reset_index()
    assert [word for text in corpus["texts"] for word in text["words"].split("\t")] == words["word"].tolist()
    (tested, length, _), (times,) = corpus["predictors"], corpus["measures"]
    assert numbers(tested["values"]).tolist() == words["sentence_position"].tolist()
    assert (length["label"], length["unit"]) == ("Word length", "characters")
    assert numbers(length["values"]).tolist() == words["word"].str.len().tolist()
    rows = words.reset_index(names="place").merge(readings(), on=["text_id", "position"])
    expected = rows.query("reading_time <= 300 and sentence_position > 1").groupby("place")["reading_time"]
    assert numbers(times["first"]).tolist() == expected.mean().index.tolist()
    assert numbers(times["mean"]) == pytest.approx(expected.mean(), abs=0.051)
    assert numbers(times["n"]).tolist() == expected.size().tolist()
    assert (corpus["left_out"], corpus["simulated"]) == ("", True)


def test_a_pronouns_candidates_are_those_behind_its_cost(tmp_path):
    predictors = {"pronoun": {"kind": "anaphora", "annotation": ANNOTATION, "model_format": 2}}
    corpus = shown(run(small_study(tmp_path, models={"cost": "+ pronoun_entropy"}), predictors=predictors).folder)
    words = wordcost.read_words(MATERIAL / "texts-en.txt").query("text_id in ['1', '2', '3']").reset_index(drop=True)
    entropies = corpus["predictors"][0]["values"].split()
    assert [one["word"] for one in corpus["pronouns"]] == [i for i, value in enumerate(entropies) if value != "-"]
    assert len(corpus["pronouns"]) > 5
    for pronoun in corpus["pronouns"][::4]:
        word = words.loc[pronoun["word"]]
        explained = wordcost.explain_pronoun(words, word["position"], text_id=word["text_id"], annotation=ANNOTATION)
        assert float(entropies[pronoun["word"]]) == pytest.approx(explained.costs["entropy"], rel=1e-3)
        entities = explained.candidates.query("resolver == 'entity'").dropna(subset="mention")
        best = entities.nlargest(1, "probability").iloc[0]
        name, probability, first, last = pronoun["candidates"][0]
        assert (name, probability) == (best["referent"], pytest.approx(best["probability"], abs=1e-4))
        assert best["mention"] in " ".join(words["word"][first : last + 1])
        shares = [*(one[1] for one in pronoun["candidates"]), pronoun["others"], pronoun["none"]]
        assert sum(shares) == pytest.approx(1, abs=1e-3)


def test_an_experiment_shows_every_region_whether_or_not_it_is_tested(tmp_path):
    table = latin_square()
    spans = pd.DataFrame({"label": ["subject", "verb"], "first": [1, 4], "last": [3, 5]})
    table[["text_id"]].drop_duplicates().merge(spans, how="cross").to_csv(tmp_path / "spans.csv", index=False)
    settings = study(tmp_path, table, factors="condition", critical_regions="verb")
    corpus = shown(run(settings, regions={"parts": {"kind": "span", "path": tmp_path / "spans.csv"}}).folder)
    (times,), first = corpus["measures"], corpus["texts"][0]["label"]
    assert first.startswith("0easy (easy): The old man")
    assert times["labels"][:2] == ["subject", "verb"]
    assert (numbers(times["first"])[:4].tolist(), numbers(times["last"])[:4].tolist()) == ([0, 3, 6, 9], [2, 4, 8, 10])
    own = table.query("text_id == '0easy'").groupby("position")["reading_time"].mean()
    assert numbers(times["mean"])[:2] == pytest.approx([own.loc[1:3].sum(), own.loc[4:5].sum()], abs=0.51)


@pytest.mark.parametrize("room", [100, 800])
def test_a_corpus_that_does_not_fit_is_cut_and_the_page_says_where(tmp_path, monkeypatch, room):
    monkeypatch.setattr(choosing, "MAX_VALUES", room)
    predictors = {"ngram": {"kind": "ngram", "train": MATERIAL / "training-en.txt"}}
    corpus = shown(run(small_study(tmp_path), predictors=predictors).folder)
    n_words = sum(len(text["words"].split("\t")) for text in corpus["texts"])
    packed = [*(one["values"] for one in corpus["predictors"]), *map(corpus["measures"][0].get, ("first", "mean", "n"))]
    assert room / 2 <= n_words + len(" ".join(packed).split()) <= room
    total, n_texts = len(readings(n_participants=1)), len(corpus["texts"])
    assert f"the first {n_words} of {total} words, from {n_texts} of 3 texts." in corpus["left_out"]
    assert "that no model uses" in corpus["left_out"]


def test_a_private_study_has_no_explorer(tmp_path):
    results = run(small_study(tmp_path), show_text=False)
    assert results.to_dict()["excerpts"] == []
    assert 'id="explorer"' not in (results.folder / "report.html").read_text("utf-8")


def test_it_is_written_again_from_results_json_alone_and_from_that_of_an_earlier_version(tmp_path, cli):
    folder = run(small_study(tmp_path)).folder
    before, stored = shown(folder), json.loads((folder / "results.json").read_text("utf-8"))
    for path in [folder / "report.html", *folder.glob("tables/*")]:
        path.unlink()
    assert cli("report", folder).status == 0
    assert shown(folder) == before
    del stored["excerpts"]
    (folder / "results.json").write_text(json.dumps(stored), "utf-8")
    assert cli("report", folder).status == 0
    earlier = shown(folder)
    assert before["predictors"][0]["values"].startswith(earlier["predictors"][0]["values"])
    assert "the first 120 of" in earlier["left_out"]
