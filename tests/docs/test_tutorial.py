"""The tutorial, followed step by step."""

import html
import re
import subprocess
from pathlib import Path

import pytest
from helpers import ROOT, quiet

from wordcost.study.spec.file import load_study

pytestmark = quiet
STEPS, LAST = (ROOT / "docs/tutorial.md").read_text("utf-8").split("## 6.")
BLOCK = re.compile(r"```(\w+)\n(.*?)```|^> ([^\n]*)", re.DOTALL | re.MULTILINE)


@pytest.fixture
def follow(tmp_path, monkeypatch, cli):
    def steps(*, skip=()):
        names, study = {}, Path("study.toml")
        for language, code, quoted in BLOCK.findall(STEPS):
            if quoted:
                assert quoted in html.unescape(Path("results/report.html").read_text("utf-8"))
            elif language == "python":
                exec(code, names)
            elif language == "toml":
                study.write_text((study.read_text() if study.exists() else "") + code)
            elif language == "sh":
                assert cli(*code.split()[1:]).status == 0
            elif language not in skip:
                Path("paper.tex").write_text(code)
                subprocess.run(["pdflatex", "-halt-on-error", "paper"], check=True, capture_output=True)
        return names

    monkeypatch.chdir(tmp_path)
    return steps


def test_the_tutorial_finds_the_planted_effect(follow, no_figures):
    effect = follow(skip=["latex"])["analysis"].effects.iloc[0]
    assert effect["lower"] < -8 < effect["upper"] < 0
    assert Path("figure-1.pdf").stat().st_size > 1000
    first, rest = BLOCK.search(LAST)[2].split("\n", 1)
    study = Path("study.toml").read_text().replace("[analysis.models]", f"[analysis.models]\n{first}")
    Path("study.toml").write_text(study + rest)
    assert load_study("study.toml").sections[0].analysis.against == {"surprisal": "frequency"}


@pytest.mark.paper
def test_the_tutorials_paper_compiles(follow, monkeypatch):
    from wordcost.report.sections import figures

    only = {name: figures._MAKERS[name] for name in ("partial_effects", "curve")}
    monkeypatch.setattr(figures, "_MAKERS", only)
    follow()
    assert "sentence" in subprocess.check_output(["pdftotext", "paper.pdf", "-"], text=True)
