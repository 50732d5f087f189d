"""An installed plug-in reaches the command line."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from designs import sentences

FILES = {
    "lab_corpus.py": """
from pathlib import Path
import pandas as pd
import wordcost

def read(path: Path):
    return wordcost.Corpus.from_tables(pd.read_json(path), simulated=True, citation="Our lab")

wordcost.register_corpus("our-lab", read)
""",
    "lab_vowels.py": """
import wordcost

def vowels(words, letters="aeiou"):
    return words.assign(count=words["word"].str.count(f"[{letters}]"))

wordcost.register_predictor("vowels", vowels, columns=[wordcost.Column(name="count", unit="vowel")], version="1")
""",
    "lab_unused.py": "raise RuntimeError('a plug-in is imported only when a study names it')",
    "lab-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: lab\nVersion: 1.0\n",
    "lab-1.0.dist-info/entry_points.txt": """
[wordcost.corpora]
our-lab = lab_corpus
[wordcost.predictors]
vowels = lab_vowels
unused = lab_unused
""",
}
STUDY = """format = 1
[corpora.lab]
name = "our-lab"
path = "times.json"
[predictors.v]
kind = "{kind}"
letters = "ae"
[analysis]
baseline = "1"
spillover = 0
models.vowels = "+ v_count"
"""


@pytest.fixture
def run_with(tmp_path):
    site = tmp_path / "site"
    for name, content in FILES.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(content, "utf-8")
    sentences().to_json(tmp_path / "times.json")
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))

    def run(kind):
        (tmp_path / "study.toml").write_text(STUDY.format(kind=kind), "utf-8")
        command = [sys.executable, "-m", "wordcost", "run", tmp_path / "study.toml", "--no-report"]
        environment = os.environ | {"PYTHONPATH": path, "PYTHONIOENCODING": "utf-8"}
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    return run


def test_a_study_uses_a_plug_ins_corpus_and_predictor(run_with, tmp_path):
    outcome = run_with("vowels")
    assert outcome.returncode == 0, outcome.stderr
    results, table = json.loads((tmp_path / "results" / "results.json").read_text("utf-8")), sentences()
    slope = np.polyfit(table["word"].str.count("[ae]"), table["reading_time"], 1)[0]
    assert results["analyses"][0]["effects"][0]["estimate"] == pytest.approx(slope)
    assert (results["corpora"][0]["reader"], results["corpora"][0]["citation"]) == ("our-lab", "Our lab")


def test_a_plug_in_that_cannot_be_loaded_gives_one_message(run_with):
    outcome = run_with("unused")
    assert (outcome.returncode, "Traceback" in outcome.stderr) == (2, False)
    assert "Mend or uninstall the package lab." in outcome.stderr
