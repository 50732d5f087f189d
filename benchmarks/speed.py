"""The native engine beside lme4 on real corpora, and its growth with the number of rows.

Both run on one thread. lme4 has its default settings and gives no degrees of freedom; the native time is that
of the whole `wordcost.fit` call, with them.
"""

import argparse
import statistics
import subprocess
import time
import tracemalloc
import warnings
from io import StringIO

import numpy as np
import pandas as pd
from peer import Job, lme4

import wordcost

FIXED = "length + prev1_length + log_frequency + position"
SLOPES = "(1 + length + prev1_length + log_frequency | participant) + (1 | item)"


def corpus_table(name, measure):
    corpus = wordcost.load_corpus(name)
    words = wordcost.score(corpus.words)
    words = words.assign(
        prev1_length=words.groupby("text_id")["length"].shift(),
        item=words["text_id"] + "_" + words["position"].astype(str),
        sentence=words["text_id"] + "_" + words["sentence"].astype(str),
        word_type=words["word"].str.lower().str.strip(".,"),
    )
    keys = ["participant", "text_id", "trial"]
    table = corpus.readings.merge(corpus.trials, on=keys).merge(words, on=["text_id", "position"])
    return table.dropna(subset=[measure, "prev1_length"])


def real_jobs():
    eyes = corpus_table("ucl-eyetracking", "skipped").assign(order=lambda table: table["presentation_order"] / 100)
    read = eyes.dropna(subset="first_pass")
    stories = corpus_table("natural-stories", "reading_time").query("100 < reading_time < 3000 and accuracy > 0.8")
    export = "write.csv(lme4::InstEval, row.names = FALSE)"
    lectures = pd.read_csv(StringIO(subprocess.check_output(["Rscript", "-e", export], text=True)))
    first_pass = f"first_pass ~ {FIXED} + "
    return [
        Job("UCL, three slopes by participant", read, first_pass + SLOPES),
        Job("UCL, intercepts", read, first_pass + "(1 | participant) + (1 | item)"),
        Job("UCL, slope by item", read, first_pass + "order + (1 | participant) + (1 + order | item)"),
        Job("UCL, nested", read, first_pass + "(1 | participant) + (1 | sentence/item)"),
        Job("UCL, three factors", read, first_pass + "(1 | participant) + (1 | item) + (1 | word_type)"),
        Job("UCL, trials and items", read, first_pass + "(1 | participant/text_id) + (1 | item)"),
        Job("UCL, binomial", eyes, "skipped ~ length + log_frequency + (1 | participant) + (1 | item)", "binomial"),
        Job("InstEval", lectures, "y ~ service + (1 | s) + (1 | d) + (1 | dept)"),
        Job("Natural Stories, intercepts", stories, f"reading_time ~ {FIXED} + (1 | participant) + (1 | item)"),
    ]


def native(job, runs):
    """The median CPU time, and the fit."""
    times = []
    for _ in range(runs):
        started = time.process_time()
        fit = wordcost.fit(job.table, job.formula, family=job.family)
        times.append(time.process_time() - started)
    return statistics.median(times), fit


def beside_lme4(only):
    print("| shape | rows | lme4 (s) | native (s) | ratio | log-likelihood, native less lme4 |\n" + "| --- " * 6 + "|")
    for job in real_jobs():
        if only in job.name:
            ((likelihood, theirs),) = lme4([job])
            ours, fit = native(job, 3)
            gain = fit.log_likelihood - likelihood
            print(f"| {job.name} | {fit.n_rows:,} | {theirs:.1f} | {ours:.2f} | {theirs / ours:.1f} | {gain:.4f} |")


def simulated(n_participants, n_items):
    random = np.random.default_rng(0)
    participant, item = np.nonzero(random.random((n_participants, n_items)) < 0.5)
    x = random.normal(size=(n_items, 4))[item]
    slopes = random.normal(3, 2, (n_participants, 4))[participant]
    y = random.normal(0, 30, n_participants)[participant] + random.normal(0, 20, n_items)[item]
    y = random.normal(y + (x * slopes).sum(axis=1), 80)
    table = pd.DataFrame(x, columns=FIXED.split(" + ")).assign(participant=participant, item=item, y=y)
    return Job(f"{n_participants} × {n_items:,}", table, f"y ~ {FIXED} + {SLOPES}")


def growth():
    print("\n| simulated participants × items | rows | seconds | peak MB | times the first |\n" + "| --- " * 5 + "|")
    first = None
    for shape in [(40, 5000), (40, 50_000), (126, 15_800), (400, 5000)]:
        job = simulated(*shape)
        seconds, fit = native(job, 5)
        tracemalloc.start()
        native(job, 1)
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        first = first or (seconds, peak)
        ratios = f"{seconds / first[0]:.1f} time, {peak / first[1]:.1f} memory"
        print(f"| {job.name} | {fit.n_rows:,} | {seconds:.2f} | {peak:.0f} | {ratios} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the shapes whose name contains this; or 'growth'")
    only = parser.parse_args().only
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    if only != "growth":
        beside_lme4(only)
    if only in ("", "growth"):
        growth()
