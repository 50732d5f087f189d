"""Every message that a report can hold, as the source has it."""

import ast
import itertools
from pathlib import Path

import jinja2

import wordcost
from wordcost.report.voice.stored import sentences_in

PACKAGE = Path(wordcost.__file__).parent
# The warnings of these reach only the terminal, or a command that writes no report.
NOT_REPORTED = (
    *("cli/", "tools/", "demo/", "report/", "paraphrase/", "core/cache", "models/planning/", "models/pooling/"),
    *("study/archive/", "study/draft/", "study/output/", "language/networks/continuations", "corpora/raw/reading"),
)


def calls(path, names):
    nodes = ast.walk(ast.parse(path.read_text("utf-8")))
    return [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", None) in names]


def messages():
    """Each literal that is given to `say`, `say_n` or `message`: a text, or a singular and a plural."""
    found = []
    for path in sorted(PACKAGE.glob("report/**/*.py")):
        for call in calls(path, ("say", "say_n", "message")):
            found.append([one.value for one in call.args[:2] if isinstance(one, ast.Constant)])
    for path in sorted(PACKAGE.glob("report/**/*.html")):
        for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call):
            if getattr(call.node, "name", None) in ("say", "say_n"):
                found.append([one.value for one in call.args[:2] if isinstance(one, jinja2.nodes.Const)])
    return list(dict.fromkeys(texts[0] if len(texts) == 1 else tuple(texts) for texts in found if texts))


def warnings():
    """Each sentence of each warning that a run may store, with its fields numbered."""
    found = []
    for path in sorted(PACKAGE.rglob("*.py")):
        if not path.relative_to(PACKAGE).as_posix().startswith(NOT_REPORTED):
            for text in [call.args[0] for call in calls(path, ("warn",))]:
                parts = text.values if isinstance(text, ast.JoinedStr) else [text]
                template = "".join(one.value if isinstance(one, ast.Constant) else "\0" for one in parts)
                found += [numbered(one) for one in sentences_in(template) if any(map(str.isalpha, one))]
    return list(dict.fromkeys(found))


def numbered(template):
    numbers = itertools.count()
    return "".join(f"{{{next(numbers)}}}" if mark == "\0" else mark for mark in template)
