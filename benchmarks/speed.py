"""The native engine beside lme4, glmmTMB and mgcv on real corpora.

All run on one thread. The peers have their default settings, and lme4 gives no degrees of freedom; the native time is
that of the whole `wordcost.fit` call, with them.
"""

import argparse
import re
import statistics
import subprocess
import time
import warnings
from io import StringIO

import pandas as pd
from peer import Job, in_r

import wordcost

FIXED = "length + prev1_length + log_frequency + position"
SLOPES = "(1 + length + prev1_length + log_frequency | participant) + (1 | item)"
ONE_SLOPE = "(1 + log_frequency | participant) + (1 | item)"
SMOOTH = "log(first_pass) ~ length + s(log_frequency, bs = 'cr') + s(participant, bs = 're') + s(item, bs = 're')"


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
        Job("UCL, Gamma, a slope by participant", read, first_pass + ONE_SLOPE, "gamma", peer="glmmTMB"),
        Job(
            "UCL, a smooth and intercepts",
            read.assign(participant="p" + read["participant"].astype(str)),
            SMOOTH,
            reml=True,
            peer="mgcv",
        ),
    ]


def native(job):
    """The median CPU time of five, and the fit."""
    times = []
    for _ in range(5):
        started = time.process_time()
        fit = job.fit()
        times.append(time.process_time() - started)
    return statistics.median(times), fit


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the shapes whose names match this regular expression")
    only = parser.parse_args().only
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    print(
        "| shape | rows | peer | peer (s) | native (s) | ratio | log-likelihood, native less peer |\n"
        + "| --- " * 7
        + "|"
    )
    for job in [job for job in real_jobs() if re.search(only, job.name)]:
        ((likelihood, theirs),), (ours, fit) = in_r([job]), native(job)
        # bam rounds its covariates, and its score has other constants.
        gain = "" if job.peer == "mgcv" else f"{fit.log_likelihood - likelihood:.4f}"
        cells = [job.name, f"{fit.n_rows:,}", job.peer, f"{theirs:.1f}", f"{ours:.2f}", f"{theirs / ours:.1f}", gain]
        print(f"| {' | '.join(cells)} |", flush=True)
