"""The contributors' recipes, followed on a copy of the package."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import MATERIAL, ROOT

import wordcost

FILES = re.findall(r"```(\w+)\n# (\S+)\n(.*?)```", (ROOT / "docs/contributing.md").read_text("utf-8"), re.DOTALL)
# Drawing takes most of a small study's time.
COMMAND = "import wordcost.cli, wordcost.report.document as d; d.write_figures = lambda *_: {}; wordcost.cli.main()"
ADDITIONS = """
format = 2
corpora.public = { name = "garden", simulated = true }
corpora.wide = { format = "wide", path = "wide.csv", language = "en", simulated = true }
predictors.seen = { kind = "repetition", ceiling = 3 }

[analysis]
baseline = "length + (1 | participant)"
models.seen = "+ seen_count"
outliers = 2
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def simulated_times():
    words = wordcost.read_words(MATERIAL / "texts-en.txt")[["text_id", "position", "word"]].head(100)
    times = words.merge(pd.DataFrame({"participant": list("abcdefgh")}), how="cross")
    return times.assign(reading_time=np.random.default_rng(0).normal(350, 40, len(times)).round())


def install(plug_in, site):
    """What pip would leave."""
    project = tomllib.loads((plug_in / "pyproject.toml").read_text("utf-8"))["project"]
    shutil.copytree(plug_in / "my_lab", site / "my_lab")
    write(site / "my_lab-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1\n")
    lines = [
        line
        for group, entries in project["entry-points"].items()
        for line in (f"[{group}]", *map(" = ".join, entries.items()))
    ]
    write(site / "my_lab-1.dist-info/entry_points.txt", "\n".join(lines))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, times = tmp_path_factory.mktemp("recipes"), simulated_times()
    shutil.copytree(Path(wordcost.__file__).parent, folder / "src/wordcost")
    table = times.to_csv(index=False)
    write(folder / "times.csv", table)
    write(folder / "data/reading/garden/times.csv", table)
    wide = times.pivot(index=["text_id", "position", "word"], columns="participant", values="reading_time")
    write(folder / "wide.csv", wide.to_csv())
    write(folder / "additions.toml", ADDITIONS)
    for language, name, code in FILES:
        if language == "text":
            before, found, after = (folder / name).read_text("utf-8").partition('"table": ')
            write(folder / name, before + code + found + after)
        else:
            write(folder / name, code.replace("0" * 64, hashlib.sha256(table.encode()).hexdigest()))
    install(folder / "my-lab", folder / "src")

    def study(name):
        variables = os.environ | {"PYTHONPATH": str(folder / "src"), "WORDCOST_DATA": str(folder / "data")}
        subprocess.run([sys.executable, "-c", COMMAND, "run", name], cwd=folder, env=variables, check=True)
        stored, page = ((folder / "results" / file).read_text("utf-8") for file in ("results.json", "report.html"))
        return json.loads(stored)["analyses"], page

    return study


def test_a_new_corpus_format_predictor_and_check_reach_the_report(run):
    (public, wide), page = run("additions.toml")
    assert public["n_rows_read"] == wide["n_rows_read"] == 800
    assert public["effects"][0]["predictor"] == "seen_count"
    assert public["effects"][0]["estimate"] == pytest.approx(wide["effects"][0]["estimate"], abs=1e-3)
    assert 0.02 < wide["outliers"][0]["share"] < 0.08
    for words in ("Large residuals", "beyond 2 SD were counted", "counts of the earlier words", "Authors (year)"):
        assert words in page


def test_a_plug_in_reaches_the_command_line(run):
    (analysis,), page = run("study.toml")
    assert (analysis["n_rows_read"], analysis["effects"][0]["predictor"]) == (800, "vowels_count")
    assert "came from a count of the letters" in page
