"""The two promises: a program written against a release keeps working, and what it stored keeps opening."""

import gzip
import importlib.util
import json
import shutil
from pathlib import Path

import pytest
from helpers import quiet
from promises.outputs import COMMANDS, copy_inputs, fields, parsed, returned
from promises.surface import REQUIRED, broken, surface

import wordcost

pytestmark = quiet
RELEASES = sorted((Path(__file__).parent / "releases").iterdir())


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path_factory):
    """A folder with the inputs, and with all that a release wrote from them."""
    folder = tmp_path_factory.mktemp("release")
    copy_inputs(folder)
    shutil.copytree(request.param, folder, dirs_exist_ok=True)
    (folder / "results.json").write_bytes(gzip.decompress((folder / "results.json.gz").read_bytes()))
    return folder


@pytest.fixture(autouse=True)
def inside(stored, monkeypatch):
    monkeypatch.chdir(stored)


@pytest.fixture(scope="module")
def rerun(stored):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wordcost.report.document.write_figures", lambda *_: {})
        return wordcost.run(stored / "study.toml")


def read(name):
    return json.loads(Path(name).read_text("utf-8"))


def promised(tree):
    """A tree of fields, less the versions of extras that are not installed here, which no release would give."""
    absent = {name for name in ("spacy", "torch", "transformers") if not importlib.util.find_spec(name)}
    return {
        key: promised({name: inner for name, inner in one.items() if key != "versions" or name not in absent})
        for key, one in tree.items()
    }


def differences(old, new, path=""):
    """The old values that have changed. Optimisers stop at slightly different places on other machines."""
    if isinstance(old, dict):
        kept = [key for key in old if key not in ("seconds", "notes")]
        return [one for key in kept for one in differences(old[key], new.get(key), f"{path}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [one for i, pair in enumerate(zip(old, new, strict=True)) for one in differences(*pair, f"{path}/{i}")]
    return [] if new == (pytest.approx(old, rel=2e-3, abs=1e-4) if isinstance(old, float) else old) else [path]


def test_names_arguments_flags_and_keys_stay():
    assert broken(read("surface.json"), surface()) == []


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, "/f/x is gone"),
        ({"x": {"default": 2, "place": 0}}, "/f/x/default was 1 and is 2"),
        ({"x": {"default": 1}}, "/f/x/place is gone"),
        ({"x": {"default": 1, "place": 0}, "y": {"default": REQUIRED}}, "/f/y is new and required"),
    ],
)
def test_a_broken_promise_is_noticed(change, fault):
    assert broken({"f": {"x": {"default": 1, "place": 0}}}, {"f": change}) == [fault]


@pytest.mark.parametrize("name", COMMANDS)
def test_stored_models_open_and_commands_print_the_same(name):
    assert differences(read("printed.json")[name], parsed(COMMANDS[name])) == []


def test_functions_return_the_same_fields(rerun):
    assert broken(promised(read("returned.json")), returned(rerun)) == []


def test_a_stored_study_gives_its_fields_and_numbers_again(rerun):
    old, new = read("results.json"), read("results/results.json")
    assert broken(promised(fields(old)), fields(new)) == []
    assert broken(promised(fields(read("manifest.json"))), fields(read("results/manifest.json"))) == []
    assert {name for name in old["files"] if not name.startswith("figures/")} <= set(new["files"])
    for key in ("id", "ledger", "models", "paired_models", "comparison", "tests", "effects", "unique_contributions"):
        assert differences(*([analysis[key] for analysis in side["analyses"]] for side in (old, new)), key) == []
    assert differences(old["robustness"], new["robustness"]) == []


def test_stored_results_load_and_give_a_report(cli, tmp_path, no_figures):
    shutil.copy("results.json", tmp_path)
    old, loaded = read("results.json"), wordcost.Results.load(tmp_path)
    assert differences({key: value for key, value in old.items() if key != "files"}, loaded.to_dict()) == []
    assert loaded.analyses[0].effects["estimate"][0] == old["analyses"][0]["effects"][0]["estimate"]
    assert cli("report", tmp_path).status == 0
    assert old["title"] in (tmp_path / "report.html").read_text("utf-8")
    assert differences(old["analyses"], read(tmp_path / "results.json")["analyses"]) == []
