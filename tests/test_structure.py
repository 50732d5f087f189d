"""The rules of the package's layout that the import linter cannot state."""

import ast
from collections import Counter
from pathlib import Path

import wordcost
from wordcost.models.families import FAMILIES

PACKAGE = Path(wordcost.__file__).parent
TREES = {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}


def test_no_folder_holds_more_than_16_modules():
    modules = [path for root in (PACKAGE, Path(__file__).parent) for path in root.rglob("*.py")]
    sizes = Counter(path.parent for path in modules if path.name != "__init__.py")
    assert [folder for folder, size in sizes.items() if size > 16] == []


def asks_for_binomial(node):
    """A declaration may name its family. A comparison, a flag or a table of cases may not."""
    if isinstance(node, ast.Compare | ast.MatchValue | ast.Dict):
        parts = filter(None, node.keys) if isinstance(node, ast.Dict) else [node]
        return any(isinstance(one, ast.Constant) and one.value == "binomial" for p in parts for one in ast.walk(p))
    return any("binomial" in str(getattr(node, key, "")).lower() for key in ("id", "attr", "arg"))


def test_nothing_outside_models_asks_whether_a_model_is_binomial():
    assert "binomial" in FAMILIES
    for code in ("family == 'binomial'", "fit.binomial", "family is BINOMIAL", "{'binomial': 1}[family]"):
        assert any(map(asks_for_binomial, ast.walk(ast.parse(code))))
    outside = {name: tree for name, tree in TREES.items() if not name.startswith("models/")}
    assert [name for name, tree in outside.items() if any(map(asks_for_binomial, ast.walk(tree)))] == []


def annotations(tree):
    for node in ast.walk(tree):
        yield from filter(None, (getattr(node, key, None) for key in ("annotation", "returns")))


def test_no_result_passes_between_stages_as_an_untyped_dictionary():
    stages = ("study/plan/", "study/stages/", "study/checks/", "report/sections/", "report/checks/")
    found = [
        (name, text)
        for name, tree in TREES.items()
        if name.startswith((*stages, "report/document", "report/formats/"))
        for text in map(ast.unparse, annotations(tree))
        if text == "dict" or "[str, Any]" in text or "[str, object]" in text
    ]
    assert found == []
