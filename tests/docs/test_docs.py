"""The manual covers every option and public name, and its examples run."""

import inspect
import re
import runpy

import pytest
import typer.main
from helpers import MATERIAL, ROOT, quiet

import wordcost
from wordcost.cli import app
from wordcost.gaze.conventions import Conventions
from wordcost.report.checks.section import every_section
from wordcost.report.sections import figures
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.study import StudyRecord
from wordcost.study.checks.check import every_check
from wordcost.study.spec.measures import MeasureOptions
from wordcost.study.spec.settings import FORMATS, STRICT_ANALYSIS, AnalysisOptions, Exclusions, Robustness, StudyOptions

MANUAL = {path.stem: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")}
# These pages refer to the keys that all raw formats share.
SHARED_KEYS = dict.fromkeys(("eye-trackers", "husain-2014", "grodner-gibson-2005"), MANUAL["raw-files"])
# Each name with its page and its settings. Other tests' and plug-ins' names are not wordcost's to document.
NAMES = [one for names in runpy.run_path(ROOT / "docs/site/reference.py")["CHOICES"].values() for one in names]
STUDY_TABLES = [
    ("Top level", StudyOptions.model_fields),
    ("Formats", STRICT_ANALYSIS),
    ("`[measures.NAME]`", MeasureOptions.model_fields),
    ("`[analysis]`", AnalysisOptions.model_fields),
    ("Further checks", [key for check in every_check() for key in check.model_fields]),
    ("`[analysis.exclude]`", Exclusions.model_fields),
    ("Robustness", Robustness.model_fields),
]


def lacking(names, text):
    return [name for name in names if not re.search(f"`{name}[` ]", text)]


def section(page, heading):
    return re.split(r"\n##+ ", MANUAL[page].split(f"# {heading}\n")[1])[0]


def first_cells(text):
    return " ".join(re.findall(r"^\|([^|]*)\|", text, re.MULTILINE))


def commands(command, words=()):
    yield words, command
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*words, name))


@pytest.mark.parametrize(("heading", "keys"), STUDY_TABLES, ids=[heading for heading, _ in STUDY_TABLES])
def test_every_key_of_a_study_has_a_row_in_its_table(heading, keys):
    assert lacking(keys, first_cells(section("study", heading))) == []


@pytest.mark.parametrize(("name", "page", "kind"), NAMES, ids=[name for name, *_ in NAMES])
def test_every_registered_name_is_documented_with_its_keys(name, page, kind):
    assert re.search(f'[`"]{name}[`"]', MANUAL[page])
    assert lacking(kind.model_fields, MANUAL[page] + SHARED_KEYS.get(page, SHARED_KEYS.get(name, ""))) == []


def test_every_convention_is_documented():
    assert lacking(Conventions.model_fields, MANUAL["eye-tracking"]) == []


def test_every_command_and_flag_is_documented():
    manual = " ".join(MANUAL.values())
    for words, command in commands(typer.main.get_command(app)):
        assert not words or re.search(rf"wordcost {'[^`]*'.join(words)}\b", MANUAL["commands"]), words
        for option in command.params:
            flags = [flag for flag in (*option.opts, *option.secondary_opts) if flag.startswith("--")]
            assert not flags or re.search(rf"({'|'.join(flags)})(?![\w-])", manual), (words, flags)


def test_every_output_is_documented():
    checks = [one.name for one in every_section()]
    fields = [*StudyRecord.model_fields, *(AnalysisRecord.model_fields.keys() - {"checks"}), *checks]
    assert lacking(fields, section("study", "Outputs")) == []
    assert lacking(figures._MAKERS, first_cells(section("report", "Figures"))) == []
    assert lacking(checks, first_cells(section("report", "Tables"))) == []


def test_every_example_study_has_the_newest_format():
    pages = [path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"))]
    examples = [code for text in pages for code in re.findall(r"```toml\n(.*?)```", text, re.DOTALL)]
    studies = [*examples, *(path.read_text("utf-8") for path in MATERIAL.glob("*.toml"))]
    assert set(re.findall(r"^format = ([0-9]+)", "".join(studies), re.MULTILINE)) == {str(FORMATS[-1])}


def test_the_signatures_in_the_manual_are_the_functions_own():
    for name in wordcost.__all__:
        if inspect.isfunction(function := getattr(wordcost, name)):
            listed = re.search(rf"`{name}\(([^)]*)\)`", MANUAL["python"])[1]
            named = [key for key, one in inspect.signature(function).parameters.items() if one.kind != one.VAR_KEYWORD]
            assert [key for key in listed.split(", ") if not key.startswith("*")] == named, name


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
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("*/README.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
