"""The manual covers every option and public name, and its examples run."""

import doctest
import importlib
import re
from pathlib import Path

import pytest
from helpers import ROOT, quiet

import wordcost
from wordcost.corpora import registry as corpora
from wordcost.gaze import registry as regions
from wordcost.gaze.conventions import Conventions
from wordcost.predictors import registry as predictors
from wordcost.study.spec.settings import AnalysisOptions, Exclusions, StudyOptions

PACKAGE = Path(wordcost.__file__).parent
WITH_EXAMPLES = [path.relative_to(PACKAGE.parent) for path in PACKAGE.rglob("*.py") if ">>>" in path.read_text("utf-8")]
MANUAL = {path.stem: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")}
PREDICTOR_PAGES = {"pcfg": "grammars", "anaphora": "anaphora", "discourse": "anaphora", "paraphrase": "paraphrases"}
OPTIONS = [
    *(("study", kind) for kind in (StudyOptions, AnalysisOptions, Exclusions)),
    *(("eye-tracking", kind) for kind in (Conventions, *regions.KINDS.values())),
    *(("corpora", kind) for kind in corpora.READERS.values()),
    *((PREDICTOR_PAGES.get(name, "predictors"), kind) for name, kind in predictors.KINDS.items()),
]


@pytest.mark.parametrize("path", sorted(WITH_EXAMPLES), ids=str)
def test_docstring_examples(path):
    failed, attempted = doctest.testmod(importlib.import_module(".".join(path.with_suffix("").parts)))
    assert attempted > failed == 0


@pytest.mark.parametrize(("page", "kind"), OPTIONS, ids=lambda value: getattr(value, "__name__", value))
def test_every_key_is_documented(page, kind):
    assert [key for key in kind.model_fields if not re.search(f"`{key}[` ]", MANUAL[page])] == []


def test_every_public_name_exists_and_is_documented():
    assert [
        name for name in wordcost.__all__ if not getattr(wordcost, name) or f"`{name}" not in MANUAL["python"]
    ] == []


@quiet
def test_the_python_examples_run(tmp_path, monkeypatch, no_figures, cli):
    monkeypatch.chdir(tmp_path)
    cli("init", "example")
    names = {}
    for code in re.findall(r"```python\n(.*?)```", MANUAL["python"], re.DOTALL):
        exec(code, names)
    assert "vowels_count" in names["results"].analyses[0].fits["vowels"].formula


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
