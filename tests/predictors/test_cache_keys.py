"""A predictor is scored again when something that it depends on has changed, and only then."""

import pkgutil
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from designs import run, sentences, study
from helpers import MATERIAL, quiet

import wordcost
from wordcost import Column, InputError
from wordcost.core.fingerprints import dependencies
from wordcost.paraphrase.resources.finding import find_resources
from wordcost.predictors.registry import KINDS, parse_predictor

pytestmark = quiet
PACKAGE = Path(wordcost.__file__).parent


@pytest.fixture
def calls(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDCOST_CACHE", str(tmp_path / "cache"))
    made = []

    def weighted(words, file: Path | None = None, weights=None):
        made.append(1)
        return words.assign(v=words["position"] * (float(file.read_text("utf-8")) if file else np.sum(weights)))

    wordcost.register_predictor("weighted", weighted, columns=[Column(name="v")], version="1")
    return made


def first_value(folder, table=None, **keys):
    settings = study(folder, sentences() if table is None else table, baseline="w_v")
    return run(settings | {"predictors": {"w": {"kind": "weighted", **keys}}}).analyses[0].table["w_v"][0]


def test_an_optional_file_counts_by_its_content_and_not_by_its_place(tmp_path, calls):
    file = tmp_path / "weight.txt"
    for weight in (2, 3):
        file.write_text(str(weight), "utf-8")
        assert first_value(tmp_path, file=str(file)) == weight
    assert (first_value(tmp_path, file=file.rename(tmp_path / "moved.txt")), len(calls)) == (3, 2)


@pytest.mark.parametrize("container", [pd.Series, np.array, list])
def test_a_long_setting_counts_by_every_value(tmp_path, calls, container):
    weights = np.zeros(2000)
    for middle in (1, 2, 2):
        weights[1000] = middle
        assert first_value(tmp_path, weights=container(weights.copy())) == middle
    assert len(calls) == 2


def test_other_reading_times_rescore_no_text(tmp_path, calls):
    for table in (sentences(), sentences().assign(reading_time=lambda t: t["reading_time"] + 1)[60:]):
        first_value(tmp_path, table, weights=[1])
    assert len(calls) == 1


@pytest.mark.parametrize("kind", KINDS.built_in)
def test_editing_a_reader_a_fit_or_the_report_rescores_no_text(kind):
    module = pkgutil.resolve_name(KINDS.built_in[kind]).__module__
    files = {file.relative_to(PACKAGE).as_posix() for file in dependencies(module)[0]}
    assert f"{module.removeprefix('wordcost.').replace('.', '/')}.py" in files
    assert [name for name in files if name.startswith(("corpora/formats", "models", "report", "study", "gaze"))] == []


def test_a_predictor_that_has_loaded_its_model_has_the_same_key():
    keys = {"kind": "nodes", "syntax": {"treebank": MATERIAL / "trees-en.mrg"}}
    words, predictor = wordcost.split_words("It rained."), parse_predictor("n", keys)
    before = predictor.value_fingerprint(words, {})
    assert predictor.syntax.loaded.rules
    assert predictor.value_fingerprint(words, {}) == before


def test_editing_the_neural_code_rescores_a_language_model_and_no_ngram():
    neural = PACKAGE / "language" / "networks" / "neural.py"
    assert neural in dependencies("wordcost.predictors.language_model")[0]
    assert neural not in dependencies("wordcost.predictors.ngram")[0]


@pytest.mark.parametrize(
    ("kind", "key"),
    [("ngram", "train"), ("semantic", "train"), ("paraphrase", "counts"), ("paraphrase", "pairs"), ("pcfg", "grammar")],
)
def test_an_oversized_file_is_refused_before_it_is_hashed(tmp_path, kind, key):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(2**32)
    words, section = wordcost.split_words("A cat."), {"kind": kind, key: tmp_path / "huge.txt"}
    assert KINDS[kind]
    started = time.process_time()
    with pytest.raises(InputError, match="over the limit"):
        wordcost.score(words, {"my": section}, lexical=False)
    assert time.process_time() - started < 2


def test_an_oversized_paraphrase_resource_is_refused_before_it_is_hashed(tmp_path):
    with (tmp_path / "data.noun").open("wb") as file:
        file.truncate(2**32)
    with pytest.raises(InputError, match="over the limit"):
        find_resources("en", {"wordnet": tmp_path}, catalogue=False)
