"""CPU seconds and peak memory of whole studies: python benchmarks/studies.py [rerun] [demo] [stories] [placebos]

`stories` and `placebos` need GPT-2. A first run, which is not timed, puts its values in your cache.
"""

import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from command import whole_command

from wordcost.core.storage import cache_folder

STORIES = Path(__file__).parents[1] / "analyses" / "natural-stories" / "study.toml"
PLACEBOS = """
format = 2
corpora.ucl.name = "ucl-eyetracking"
predictors.gpt2 = { kind = "language-model", model = "openai-community/gpt2" }

[analysis]
measures = ["first_pass"]
models.surprisal = "+ gpt2_surprisal"
"""


def show(name, runs):
    seconds, peaks = zip(*runs, strict=True)
    print(f"| {name} | {statistics.median(seconds):.2f} | {max(peaks):,.0f} |", flush=True)


def run(study, folder):
    return whole_command("run", study, "--out", folder / "out", cpu=True)


def keep_only_predictors(folder):
    """Move to a new cache, with the values of predictors and nothing else."""
    shutil.copytree(cache_folder() / "predictors", folder / "cache" / "predictors")
    os.environ["WORDCOST_CACHE"] = str(folder / "cache")


def rerun(folder):
    """The two commands take turns, so that both meet the same load."""
    x, noise = np.random.default_rng(0).normal(size=(2, 40))
    pd.DataFrame({"rt": 300 + 10 * x + 20 * noise, "x": x, "reader": np.arange(40) % 5}).to_csv(folder / "rows.csv")
    whole_command("init", folder)
    fit = ("fit", folder / "rows.csv", "rt ~ x + (1 | reader)")
    rounds = [(whole_command(*fit, cpu=True), run(folder / "study.toml", folder)) for _ in range(6)]
    fits, reruns = zip(*rounds[1:], strict=True)
    show("`wordcost fit` on 40 rows", fits)
    show("The study that `init` writes, unchanged, with its report", reruns)


def demo(folder):
    os.environ["WORDCOST_CACHE"] = str(folder / "cache")
    show("The demo, from an empty cache", [whole_command("demo", "--out", folder / "out", cpu=True)])


def stories(folder):
    run(STORIES, folder)
    keep_only_predictors(folder)
    show("Natural Stories, with its predictors cached", [run(STORIES, folder)])


def placebos(folder):
    study = folder / "study.toml"
    study.write_text(PLACEBOS, "utf-8")
    run(study, folder)
    keep_only_predictors(folder)
    study.write_text(f"{PLACEBOS}placebo = 200\n", "utf-8")
    show("UCL first-pass times with 200 placebos, predictors cached", [run(study, folder)])


if __name__ == "__main__":
    parts, cache = {part.__name__: part for part in (rerun, demo, stories, placebos)}, cache_folder()
    print("| command | CPU seconds | peak MB |\n| --- | --- | --- |")
    for name in sys.argv[1:] or parts:
        os.environ["WORDCOST_CACHE"] = str(cache)
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
