"""Studies of several corpora, and kernels beside mgcv's.

    python benchmarks/corpora.py [languages] [kernels] [five] [cluster]

`languages` needs MECO's means. The others need Natural Stories and the extra neural; `kernels` also needs Rscript with
mgcv, and `cluster` the extra of that name. Predictors are cached first, and fits and figures never are.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from command import whole_command

import wordcost
from wordcost.core.storage import cache_folder
from wordcost.study.checks.kernels import Kernels
from wordcost.study.spec.file import load_study
from wordcost.study.stages.corpus_run import CorpusRun

ANALYSES = Path(__file__).parents[1] / "analyses"
FLAGSHIP = tomllib.loads((ANALYSES / "flagship" / "study.toml").read_text("utf-8"))
PREDICTORS = {name: FLAGSHIP["predictors"][name] for name in ("gpt2", "trigram", "syntax")}
COLUMNS = ["gpt2_surprisal", "gpt2_entropy", "trigram_surprisal", "syntax_surprisal", "syntax_entropy_reduction"]
FIVE = {
    "format": 2,
    "corpora": {name: {"name": corpus["name"]} for name, corpus in FLAGSHIP["corpora"].items()},
    "predictors": PREDICTORS,
    "analysis": {"models": {name: f"+ {name}" for name in COLUMNS}, "held_out": True},
}
FOUR, LAGS, READERS_FOR_BAM = ["length", "log_frequency", *COLUMNS[:2]], 8, 20
BAM = """
d <- read.csv(commandArgs(TRUE)[1]); m <- function(name) as.matrix(d[paste0(name, "_", 0:7)])
names <- c("mask", "length", "log_frequency", "gpt2_surprisal", "gpt2_entropy")
data <- c(list(rt = d$rt, reader = factor(d$participant), lag = m("lag")), sapply(names, m, simplify = FALSE))
f <- reformulate(c(sprintf("s(lag, by = %s, bs = 'cr', k = 5)", names), "s(reader, bs = 're')"), "rt")
library(mgcv); cat(sum(system.time(bam(f, data = data))[1:2]))
"""


def without_fits(study, folder):
    """Score its texts, and then work in a cache that holds nothing else."""
    loaded = load_study(study)
    for section in loaded.sections:
        CorpusRun(section, loaded).score()
    shutil.copytree(cache_folder(), folder / "cache", ignore=shutil.ignore_patterns("fits", "figures", "attention"))
    os.environ["WORDCOST_CACHE"] = str(folder / "cache")


def languages(folder):
    os.environ["WORDCOST_CACHE"] = str(folder / "cache")
    seconds, peak = whole_command("run", ANALYSES / "eleven-languages", "--out", folder / "out", cpu=True)
    print(f"eleven languages: {seconds:.1f} s of CPU, {peak:.0f} MB")


def timed_kernels(folder, **analysis):
    """The whole study's CPU seconds, those of its kernels, and its analysis."""
    run, seconds = Kernels.run, []

    def timed(*arguments):
        started = time.process_time()
        rows = run(*arguments)
        seconds.append(time.process_time() - started)
        return rows

    study = FIVE | {"corpora": {"stories": {"name": "natural-stories"}}, "predictors": {"gpt2": PREDICTORS["gpt2"]}}
    plain = {"baseline": "(1 | participant)", "spillover": 0, "add_intercepts": False, "participant_slopes": False}
    study["analysis"] = plain | {"models": {"four": "+ " + " + ".join(FOUR)}, "kernels": True} | analysis
    Kernels.run, started = timed, time.process_time()
    (found,) = wordcost.run(study, out=folder / "out", report=False).analyses
    Kernels.run = run
    return time.process_time() - started, seconds[0], found


def kernels(folder):
    without_fits(FIVE | {"corpora": {"stories": {"name": "natural-stories"}}}, folder)
    whole, own, analysis = timed_kernels(folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(analysis.table):,} rows: kernels {own:.1f} s, whole study {whole:.1f} s of CPU, {peak:.0f} MB")
    readers = analysis.table["participant"].unique()[:READERS_FOR_BAM].tolist()
    _, own, analysis = timed_kernels(folder, exclude={"unless": {"participant": readers}})
    rows = analysis.table.sort_values(["participant", "text_id", "position"])
    trials = rows.groupby(["participant", "text_id"], observed=True)
    rows["lag"], rows["mask"] = (trials["reading_time"].cumsum() - rows["reading_time"]) / 1000, 1.0
    rows[FOUR] -= rows[FOUR].mean()
    trials, wide = rows.groupby(["participant", "text_id"], observed=True), {}
    for k in range(LAGS):
        wide |= {f"{name}_{k}": trials[name].shift(k) for name in ("mask", *FOUR)}
        wide[f"lag_{k}"] = rows["lag"] - trials["lag"].shift(k)
    table = pd.DataFrame(wide).fillna(0).assign(rt=rows["reading_time"], participant=rows["participant"])
    table.to_csv(folder / "lags.csv", index=False)
    peer = float(subprocess.check_output(["Rscript", "-e", BAM, folder / "lags.csv"], text=True))
    print(f"{len(rows):,} rows: kernels {own:.2f} s, bam {peer:.1f} s of CPU, {peer / own:.1f} times as long")


def numbers(value):
    if isinstance(value, dict):
        return [number for key, one in value.items() if key != "seconds" for number in numbers(one)]
    if isinstance(value, list):
        return [number for one in value for number in numbers(one)]
    return [value] if isinstance(value, float) else []


def five(folder):
    without_fits(FIVE, folder)
    started = time.perf_counter()
    results = wordcost.run(FIVE, out=folder / "out", jobs=2)
    print(f"five corpora by five predictors, on two cores: {time.perf_counter() - started:.0f} s")
    (Path(tempfile.gettempdir()) / "five-corpora.json").write_text(json.dumps(numbers(results.to_dict())))


def cluster(folder):
    """Run it after `five`, whose numbers it compares with."""
    from distributed import LocalCluster

    without_fits(FIVE, folder)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as local:
        found = numbers(
            wordcost.run(FIVE, out=folder / "out", scheduler=local.scheduler_address, report=False).to_dict()
        )
    expected = json.loads((Path(tempfile.gettempdir()) / "five-corpora.json").read_text())
    print(f"on a cluster: {len(found):,} numbers, which differ by at most {np.abs(np.subtract(found, expected)).max()}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    usual = str(cache_folder())
    for part in (languages, kernels, five, cluster):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            os.environ["WORDCOST_CACHE"] = usual
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
