"""Every public function documents each argument, and has an example that runs as a reader would paste it."""

import doctest
import importlib
import inspect
import re
from pathlib import Path

import pytest

import wordcost
from wordcost.corpora.registry import READERS
from wordcost.predictors.registry import KINDS

PACKAGE = Path(wordcost.__file__).parent
WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in PACKAGE.rglob("*.py")
    if ">>>" in path.read_text("utf-8")
)
PUBLIC = {name: getattr(wordcost, name) for name in wordcost.__all__}
CLASSES = {name: one for name, one in PUBLIC.items() if inspect.isclass(one)}


def arguments(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


METHODS = {
    f"{name}.{key}": method
    for name, kind in CLASSES.items()
    for key in vars(kind)
    if not key.startswith("_") and inspect.isroutine(method := getattr(kind, key)) and arguments(method)
}
# Column is the one class that users call.
CALLED = {name: one for name, one in PUBLIC.items() if inspect.isfunction(one)} | METHODS | {"Column": wordcost.Column}
SHOWN = CALLED | {name: kind for name, kind in CLASSES.items() if ">>>" in kind.__doc__}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Examples write files and register names."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORDCOST_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("WORDCOST_DATA")
    for registry in (READERS, KINDS):
        monkeypatch.setattr(registry, "_loaded", dict(registry._loaded))


def check(example):
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > failed == 0, example.name


@pytest.mark.parametrize("name", CALLED)
def test_each_argument_is_documented(name):
    documented = re.findall(r"^    \**(\w+): \S", inspect.getdoc(CALLED[name]).partition("Args:")[2], re.MULTILINE)
    assert documented == arguments(CALLED[name])


@pytest.mark.parametrize("name", SHOWN)
def test_each_example_runs_with_only_its_own_name_imported(name):
    text, imported = inspect.getdoc(SHOWN[name]), name.partition(".")[0]
    example = doctest.DocTestParser().get_doctest(text, {imported: PUBLIC[imported]}, name, None, 0)
    assert name in CLASSES or any(f"{name.rpartition('.')[2]}(" in line.source for line in example.examples)
    check(example)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_other_examples_run(module):
    public = {f"{one.__module__}.{one.__qualname__}" for one in SHOWN.values()}
    examples = [one for one in doctest.DocTestFinder().find(importlib.import_module(module)) if one.examples]
    assert examples
    for example in examples:
        if example.name not in public:
            check(example)
