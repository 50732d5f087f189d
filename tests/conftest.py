"""Tests that need more than the plain install skip with a reason, unless WORDCOST_REQUIRE names what they need."""

import importlib.util
import os
import shutil
from dataclasses import dataclass

import joblib
import pytest
from helpers import SHARED
from hypothesis import settings

from wordcost.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

NEEDS = {
    "shared": (SHARED.is_dir(), "the public corpora and reference values are absent (set WORDCOST_SHARED)"),
    "neural": (bool(importlib.util.find_spec("transformers")), 'the extra "neural" is not installed'),
    "cluster": (bool(importlib.util.find_spec("distributed")), 'the extra "cluster" is not installed'),
    "pymovements": (bool(importlib.util.find_spec("pymovements")), 'the extra "pymovements" is not installed'),
    "site": (bool(importlib.util.find_spec("myst_nb")), 'the extra "docs" is not installed'),
    "paper": (all(map(shutil.which, ["chromium", "pdflatex", "soffice", "pdftotext"])), "run .ci/paper"),
    "hub": (os.environ.get("WORDCOST_TEST_HUB") == "1", "downloads GPT-2 (set WORDCOST_TEST_HUB=1)"),
    "parse": (bool(importlib.util.find_spec("fr_core_news_md")), "spaCy and its models are not installed"),
    "r": (bool(importlib.util.find_spec("pymer4") and shutil.which("R")), "R and pymer4 are not installed"),
}


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """`-n auto` gives each worker one core, so BLAS must not start threads of its own. Workers inherit the setting."""
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    return min(joblib.cpu_count(), 8)


def pytest_runtest_setup(item):
    for need, (present, reason) in NEEDS.items():
        if item.get_closest_marker(need) and not present:
            (pytest.fail if need in os.environ.get("WORDCOST_REQUIRE", "").split() else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test reads or fills the user's cache, and none can download a corpus unnoticed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORDCOST_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("WORDCOST_DATA", str(SHARED / "data"))
        yield


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a small study's time."""
    monkeypatch.setattr("wordcost.report.document.write_figures", lambda *_: {})
